"""A field is a stretch of prose: a line of a text node, a value or a cell, less its addresses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_charset.formats.addresses import AFTER_FIRST_MARK, is_address, url_end
from scrapy_charset.formats.escapes import Syntax

# In ASCII without one of these, no damage can be seen.
_TELLING_ASCII = "&?\\\x1a"

USUAL_LENGTH = 300


def plain_except(characters: str = "") -> str:
    """For a set in a pattern. One that lists all that is beyond ASCII is slow to compile."""
    left_out = _TELLING_ASCII + characters
    return "".join(f"\\x{code:02x}" for code in range(128) if chr(code) not in left_out)


# Not at a space that may have been a byte of the garbled character before it.
_GAP = re.compile(r" (?<![Â-ðГ] )(?![ \x80-\xbf\u0152-\u02dc\u2013-\u2122])")
_IS_TELLING = re.compile(f"[^{plain_except()}]")
_BREAK = re.compile(rf"[\n:.=(] (?: (?<=\n)\s*+ | {AFTER_FIRST_MARK} )", re.VERBOSE | re.ASCII)


class Field(NamedTuple):
    """A `verbatim` field is code, or is shown as it is. It is prose only on a misread page."""

    start: int
    end: int
    syntax: Syntax = Syntax.TEXT
    verbatim: bool = False


def in_text(
    text: str, start: int, end: int, syntax: Syntax = Syntax.TEXT, verbatim: bool = False
) -> Iterator[Field]:
    """The fields of running text."""
    while found := _BREAK.search(text, start, end):
        yield from _in_line(text, start, found.start(), syntax, verbatim)
        is_url = found["url"] is not None
        start = url_end(text, found.span("url"), end, syntax) if is_url else found.end()
    yield from _in_line(text, start, end, syntax, verbatim)


def is_one_field(text: str) -> bool:
    return len(text) <= 2 * USUAL_LENGTH and not _BREAK.search(text)


def _in_line(text: str, start: int, end: int, syntax: Syntax, verbatim: bool) -> list[Field]:
    """A long line is cut between words, so that each part is judged by itself."""
    fields = []
    while end - start > 2 * USUAL_LENGTH and (gap := _GAP.search(text, start + USUAL_LENGTH, end)):
        if _IS_TELLING.search(text, start, gap.end()):
            fields.append(Field(start, gap.end(), syntax, verbatim))
        start = gap.end()
    if _IS_TELLING.search(text, start, end):
        fields.append(Field(start, end, syntax, verbatim))
    return fields


def in_value(
    text: str,
    start: int,
    end: int,
    syntax: Syntax = Syntax.TEXT,
    name: str = "",
    verbatim: bool = False,
) -> Iterator[Field]:
    """The fields of a value, which may be an address as a whole."""
    if _IS_TELLING.search(text, start, end) and not is_address(text, start, end, name):
        yield from in_text(text, start, end, syntax, verbatim)
