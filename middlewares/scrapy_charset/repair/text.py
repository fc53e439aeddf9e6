"""Repair the prose of a document or a string, and say what state it is in."""

from collections.abc import Iterator

from scrapy_charset.document import oddity
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, is_one_field
from scrapy_charset.formats.prose import Format, prose_of
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding
from scrapy_charset.repair.group import Context
from scrapy_charset.repair.layers import repair
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.tally import RepairedText, Tally

MOST_PASSES = 4
# Fields are searched together up to this size, which bounds the memory for a large document.
CHARACTERS_AT_ONCE = 200_000

_DEFAULTS = Options()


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
    if not oddity(text):
        return RepairedText(text)
    return repair_prose(text, Format.TEXT, language, _DEFAULTS)


def check_language(language: object) -> None:
    if language is not None and not isinstance(language, str):
        raise TypeError(f"language must be a tag such as 'pt-BR', not {type(language).__name__}")


def repair_prose(
    text: str, form: Format, language: str | None, options: Options, may_change: bool = True
) -> RepairedText:
    """Unless it `may_change` the text, what could be restored is reported as unreadable."""
    context = Context(options, language, may_change)
    result = _one_pass(text, form, context)
    for _ in range(MOST_PASSES - 1):
        if not (result.repairs and _may_change_again(text, result, form)):
            break
        if (again := _one_pass(result.text, form, context, result)).text == result.text:
            break
        result = again
    return result


def _may_change_again(text: str, result: RepairedText, form: Format) -> bool:
    """A repair changes what the other fields are evidence for, and can move the edges of lines."""
    if Finding.UNREADABLE in result.findings:
        return True
    return form is Format.TEXT and oddity(result.text) > 0 and not is_one_field(text)


def _one_pass(
    text: str, form: Format, context: Context, earlier: RepairedText | None = None
) -> RepairedText:
    tally = Tally(earlier)
    edits: list[tuple[int, int, str]] = []
    shift = 0
    fields = prose_of(text, form)
    while batch := _next_batch(text, fields):
        spans = list(dict.fromkeys(batch.values()))
        if context.may_change or not tally.is_unreadable:
            prose = [span for span in spans if not span.verbatim]
            repair(prose, [span for span in spans if span.verbatim], context)
        for start, span in batch.items():
            if span.steps or span.is_lost:
                tally.add(span, not span.verbatim, start + shift)
            if span.steps:
                edits.append((start, start + len(span.received), span.raw))
                shift += len(span.raw) - len(span.received)
    return tally.result(edited(text, edits))


def _next_batch(text: str, fields: Iterator[Field]) -> dict[int, Span]:
    """By their starts. A field that is repeated is one span, and no more evidence than at first."""
    batch: dict[int, Span] = {}
    known: dict[tuple[str, Syntax, bool], Span] = {}
    size = 0
    for start, end, syntax, verbatim in fields:
        key = (text[start:end], syntax, verbatim)
        batch[start] = known[key] = known.get(key) or Span(*key)
        if (size := size + end - start) > CHARACTERS_AT_ONCE:
            break
    return batch
