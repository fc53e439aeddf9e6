"""Repair the prose of a document or a string, and say what state it is in."""

from scrapy_charset.formats.fields import is_one_field
from scrapy_charset.formats.prose import Format, prose_of
from scrapy_charset.options import DEFAULTS, Options
from scrapy_charset.provenance import Finding, RepairedText, Step
from scrapy_charset.repair.batch import FieldBatch, rewritten
from scrapy_charset.repair.group import Context
from scrapy_charset.repair.screening import oddity_of
from scrapy_charset.repair.tally import Tally

MOST_PASSES = 4
# Fields are searched together up to this size, which bounds the memory for a large document.
CHARACTERS_AT_ONCE = 200_000

_TEXT, _UNREADABLE = Format.TEXT, Finding.UNREADABLE


def repair_text(text: str, language: str | None = None) -> RepairedText:
    """Undo the mojibake in a string from any source. `language` is a hint, such as "pt-BR".

    >>> repair_text("CafÃ©").text
    'Café'
    >>> repair_text("S?o Paulo, Bras?lia").status
    <Status.LOST: 'lost'>
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be str, not {type(text).__name__}; resolve() takes bytes")
    check_language(language)
    text = str.__str__(text)  # compiled code takes no subclass, and lxml gives one
    if not oddity_of(text):
        return RepairedText(text)
    return repair_prose(text, _TEXT, language, DEFAULTS)


def check_language(language: object) -> None:
    if language is not None and not isinstance(language, str):
        raise TypeError(f"language must be a tag such as 'pt-BR', not {type(language).__name__}")


def repair_prose(
    text: str, form: Format, language: str | None, options: Options, may_change: bool = True
) -> RepairedText:
    """Unless it `may_change` the text, what could be restored is reported as unreadable."""
    context = Context(options, language, may_change)
    result = _one_pass(text, form, context, None)
    for _ in range(MOST_PASSES - 1):
        if not (result.repairs and _may_change_again(text, result, form)):
            break
        if (again := _one_pass(result.text, form, context, result)).text == result.text:
            break
        result = again
    return result


def _may_change_again(text: str, result: RepairedText, form: Format) -> bool:
    """A repair changes what the other fields are evidence for, and can move the edges of lines."""
    if _UNREADABLE in result.findings:
        return True
    if result.lost_characters and Step.SURROGATES in [repair.step for repair in result.repairs]:
        return True  # half a pair has become a loss, which may explain the character before it
    return form is _TEXT and oddity_of(result.text) > 0 and not is_one_field(text)


def _one_pass(
    text: str, form: Format, context: Context, earlier: RepairedText | None
) -> RepairedText:
    tally, fields = Tally(earlier), prose_of(text, form)
    pieces = []
    copied = written = 0
    while True:
        batch = FieldBatch(text)
        is_full = batch.take(fields, CHARACTERS_AT_ONCE)
        if context.may_change or not tally.is_unreadable:
            batch.repair(context)
        end = batch.end if is_full else len(text)
        damage = rewritten(text, copied, end, batch.damaged())
        tally.add(damage, written)
        pieces.append(damage.text)
        if not is_full:
            return tally.result("".join(pieces))
        copied, written = end, written + len(damage.text)
