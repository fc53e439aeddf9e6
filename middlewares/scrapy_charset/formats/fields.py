"""A field is a stretch of prose: a line of a text node, a value or a cell, less its addresses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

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
_SLASH = r"(?:\\?/|\\u002[fF]|&\#47;|&\#x2[fF];)"
_QUOTE = r"""(?:\\?["']|\\u002[27]|&quot;|&\#0?3[49];)"""
_REST = r"""(?:[^\s<>"\\&]++|\\\\|\\(?![nrt"]|u00(?:22|3[ceCE]))|&(?!quot;|lt;|gt;))*+"""
# Each starts at a punctuation mark, which the regex engine finds far faster than a word.
_BREAK = re.compile(
    rf"""[\n:.=(] (?:
        (?<=\n) \s*+
      | (?<=[a-zA-Z]:) {_SLASH}{{2}} {_REST}
      | (?<=mailto:) {_REST}
      | (?<=\bwww\.) {_REST}
      | (?<=url\() [^)\n]{{0,2000}}+
      | (?: (?<=href=)|(?<=src=)|(?<=srcset=)|(?<=action=)|(?<=value=)|(?<=name=)|(?<=\bid=) )
        (?: {_QUOTE}++ (?:(?!{_QUOTE})[^\n]){{0,2000}}+ | {_REST} )
    )""",
    re.VERBOSE | re.ASCII,
)
_WHOLE_ADDRESS = re.compile(
    rf"""\s*+(?:
        (?: \.{{0,2}}{_SLASH} | \?(?=[^\s=]++=) ) [^\s]++
      | [a-z][a-z+.-]{{1,15}}:{_SLASH}{{2}} [^\s]*+ (?:\ [^\s]++){{0,8}}? (?<=\.[a-z]{{3}})
      | (?=[^\s]+? (?: [?&][\w\[\]-]{{1,40}}= | @[\w-]{{1,63}}\.\w | {_SLASH}\s*$
                     | \.(?i:html?|php|aspx?|jsp|jpe?g|png|gif|webp|svg|pdf|zip|xml|json|js|css
                            |mp[34]|docx?|xlsx?|csv|txt)\b )) [^\s]++
    )\s*+""",
    re.VERBOSE | re.ASCII,
)
_STARTS_AS_ADDRESS = re.compile(rf"\s*+(?:[a-z][a-z+.-]{{1,15}}:|\.{{1,2}})?{_SLASH}\S", re.ASCII)
_LONGEST_ADDRESS = 2000
_ADDRESS_NAME = re.compile(
    r"(?i)(?:url|uri|href|src|link|path|slug|cursor|token|^loc|guid|(?:\b|_)id|sku)s?$"
)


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
    for found in _BREAK.finditer(text, start, end):
        yield from _in_line(text, start, found.start(), syntax, verbatim)
        start = found.end()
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


def is_address(text: str, start: int, end: int, name: str = "") -> bool:
    """Whether a whole value is an address, by its form or by the `name` that it stands under."""
    if end - start > _LONGEST_ADDRESS:
        return False
    if _WHOLE_ADDRESS.fullmatch(text, start, end):
        return True
    return bool(name) and names_addresses(name) and may_be_address(text[start:end])


def may_be_address(value: str) -> bool:
    """One word, or a URL or a path that has spaces."""
    return " " not in value.strip() or _STARTS_AS_ADDRESS.match(value) is not None


def names_addresses(name: str) -> bool:
    """Whether a key or a column has a name under which addresses stand."""
    return _ADDRESS_NAME.search(name[-8:]) is not None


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
