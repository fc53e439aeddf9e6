"""A field is a stretch of prose: a line of a text node, a value or a cell, less its addresses."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from scrapy_charset.formats.addresses import is_named_address, is_sentence, url_end
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.formats.reading import SHORT, lines_of
from scrapy_charset.kernels.vocabulary import (
    FIELD,
    IN_TEXT,
    LIKE_ADDRESS,
    OPEN_URL,
    RUNNING_TEXT,
    VERBATIM,
    WHOLE_VALUE,
)

if TYPE_CHECKING:
    from scrapy_charset.kernels.lines import Lines

# Most values of a table or a feed are plain ASCII, and are not worth a call of the kernel.
_TELLING = pattern(r"[^\x01-\x19\x1b-%'->@-\[\]-\x7f]")


class Field(NamedTuple):
    """A `verbatim` field is code, or is shown as it is. It is prose only on a misread page."""

    start: int
    end: int
    syntax: Syntax = Syntax.TEXT
    verbatim: bool = False


STYLES = {syntax | shown: (syntax, bool(shown)) for syntax in Syntax for shown in (0, VERBATIM)}
# Several times as fast as Field().
new_tuple = tuple.__new__


def in_text(text: str) -> Iterator[Field]:
    """The fields of running text."""
    return _in_part(text, 0, RUNNING_TEXT, IN_TEXT)


def in_value(text: str, start: int, end: int, syntax: Syntax, name: str) -> Iterator[Field]:
    """The fields of a value, which may be an address as a whole."""
    if not _TELLING.search(text, start, end) or is_named_address(value := text[start:end], name):
        return iter(())
    return _in_part(value, start, WHOLE_VALUE, int(syntax))


def is_one_field(text: str) -> bool:
    size = len(text)
    rows = lines_of(text).split(0, size, IN_TEXT, False) if size <= SHORT else None
    return rows == [(0, size, FIELD, IN_TEXT)]


def _in_part(part: str, offset: int, kind: int, style: int) -> Iterator[Field]:
    fields = in_row(part, lines_of(part), 0, len(part), kind, style, offset)
    return fields if len(part) > SHORT else iter(list(fields))


def in_row(
    text: str, lines: "Lines", start: int, end: int, kind: int, style: int, offset: int = 0
) -> Iterator[Field]:
    """The fields of a stretch that the kernel has not finished with."""
    syntax, verbatim = STYLES[style]
    while kind != FIELD:
        if kind == OPEN_URL:
            start = url_end(text, lines, start, end, syntax)
        elif kind == LIKE_ADDRESS and not is_sentence(text[start:end]):
            return
        rows, kind = lines.split(start, end, style, kind == WHOLE_VALUE), FIELD
        for start, stop, kind, _ in rows:
            if kind == FIELD:
                yield new_tuple(Field, (offset + start, offset + stop, syntax, verbatim))
