"""Repair the prose of a document or a string, and say what state it is in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scrapy_charset.document import oddity
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.fields import Field, is_one_field
from scrapy_charset.formats.prose import Format, prose_of
from scrapy_charset.options import Options
from scrapy_charset.repair.layers import Context, repair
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
    result = repair_prose(text, Format.TEXT, language, _DEFAULTS)
    # A repair can move the edges of fields, so the result is looked at as a second call would.
    for _ in range(MOST_PASSES - 1):
        if not result.repairs or not oddity(result.text) or is_one_field(text):
            break
        if not (again := repair_prose(result.text, Format.TEXT, language, _DEFAULTS)).repairs:
            break
        inferred = result.inferred_characters + again.inferred_characters
        result = replace(
            again, repairs=result.repairs + again.repairs, inferred_characters=inferred
        )
    return result


def check_language(language: object) -> None:
    if language is not None and not isinstance(language, str):
        raise TypeError(f"language must be a tag such as 'pt-BR', not {type(language).__name__}")


def repair_prose(
    text: str, form: Format, language: str | None, options: Options, may_change: bool = True
) -> RepairedText:
    """Unless it `may_change` the text, what could be restored is reported as unreadable."""
    output, context = _Output(text), Context(options, language, may_change)
    for fields in _batches(prose_of(text, form)):
        # A field that is repeated is searched once, and is no more evidence than it was at first.
        keys = [(text[start:end], syntax, verbatim) for start, end, syntax, verbatim in fields]
        spans = {key: Span(*key) for key in dict.fromkeys(keys)}
        prose = [span for key, span in spans.items() if not key[2]]
        if may_change or not output.tally.is_unreadable:
            repair(prose, [span for key, span in spans.items() if key[2]], context)
        output.add(fields, [spans[key] for key in keys])
    return output.finish()


def _batches(fields: Iterable[Field]) -> Iterator[list[Field]]:
    batch, size = [], 0
    for field in fields:
        batch.append(field)
        size += field.end - field.start
        if size > CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


class _Output:
    """The document with its changed fields written back, and the tally of what was found."""

    def __init__(self, text: str) -> None:
        self._text, self.tally = text, Tally()
        self._edits: list[tuple[int, int, str]] = []
        self._shift = 0

    def add(self, fields: list[Field], spans: list[Span]) -> None:
        for field, span in zip(fields, spans, strict=True):
            self.tally.add(span, not field.verbatim, field.start + self._shift)
            if span.steps:
                self._edits.append((field.start, field.end, span.raw))
                self._shift += len(span.raw) - len(span.received)

    def finish(self) -> RepairedText:
        return self.tally.result(edited(self._text, self._edits))
