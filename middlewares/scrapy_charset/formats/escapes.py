"""Read the escapes in a stretch of prose, and write changes back into it."""

import html
import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from json.encoder import encode_basestring, encode_basestring_ascii

from scrapy_charset.decoding import LOST
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels import vocabulary

# Each `amp;` is one more round of escaping, which feeds and APIs add by mistake.
_REFERENCE = (
    r"&(?:amp;)*+(?:#[0-9]{1,8}+;?|#[xX][0-9a-fA-F]{1,8}+;?|[A-Za-z][A-Za-z0-9]{1,31};)|&amp;"
)
_BARE_NAME = "&[A-Za-z][A-Za-z0-9]{1,31}+"
_JSON_ESCAPE = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r'|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
)
_TWICE_ESCAPED = (
    r"\\\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|u[0-9a-fA-F]{4}|\\\\|\\?/|[bfnrt])"
)
_REPEATED_ESCAPING = pattern("&(?:amp;)+")


class Syntax(IntEnum):
    """Character references are read wherever they may be, because scraped text keeps them."""

    TEXT = vocabulary.IN_TEXT
    JSON = vocabulary.IN_JSON
    INNER_JSON = vocabulary.IN_INNER_JSON  # in a string of JSON that is in a string of JSON
    QUOTED_CELL = vocabulary.IN_QUOTED_CELL
    HTML = vocabulary.IN_HTML  # where old names, such as `&copy`, need no semicolon
    ATTRIBUTE = vocabulary.IN_ATTRIBUTE  # the same, unless a letter, a digit or `=` follows
    RAW_TEXT = vocabulary.IN_RAW_TEXT  # with no escapes, as in `<noframes>`
    ANY = vocabulary.IN_ANY  # for a text whose format is not known yet


_ESCAPES = {
    Syntax.TEXT: pattern(f"({_REFERENCE})"),
    Syntax.JSON: pattern(f"({_JSON_ESCAPE}|{_REFERENCE})"),
    Syntax.INNER_JSON: pattern(f"({_TWICE_ESCAPED}|{_JSON_ESCAPE}|{_REFERENCE})"),
    Syntax.QUOTED_CELL: pattern(f'(""|{_REFERENCE})'),
    Syntax.HTML: pattern(f"({_REFERENCE}|{_BARE_NAME})"),
    Syntax.ATTRIBUTE: pattern(f"({_REFERENCE}|{_BARE_NAME}(?!=))"),
    Syntax.RAW_TEXT: pattern("(?!)"),
    Syntax.ANY: pattern(f"({_JSON_ESCAPE}|{_REFERENCE}|{_BARE_NAME})"),
}
_WITH_OPEN_NAMES = frozenset((Syntax.HTML, Syntax.ANY))


def read(raw: str, syntax: Syntax) -> str:
    """The text that a person sees."""
    return "".join(pieces_of(raw, syntax))


def pieces_of(raw: str, syntax: Syntax) -> list[str]:
    """Of that text. Every second one was an escape."""
    if "&" not in raw and "\\" not in raw and '""' not in raw:
        return [raw]
    return _read(_ESCAPES[syntax].split(raw), syntax)


def _read(pieces: list[str], syntax: Syntax) -> list[str]:
    unescape = _with_rest if syntax in _WITH_OPEN_NAMES else _unescaped
    for number in range(1, len(pieces), 2):
        pieces[number] = unescape(pieces[number])
    return pieces


def escaped_places(pieces: list[str]) -> list[int]:
    """The indexes, in the text as it is read, of the escaped characters beyond ASCII."""
    places, end = [], 0
    for number in range(len(pieces)):
        end += len(pieces[number])
        if number & 1 and not pieces[number].isascii():
            places.append(end - 1)
    return places


def rewrite(raw: str, syntax: Syntax, parts: Iterable[tuple[str, str]]) -> str:
    """`parts` cover the text as it is read, each as (before, after). Only changed ones are written.

    A change may take ASCII characters away, but never adds one that needs an escape.
    """
    pieces = _ESCAPES[syntax].split(raw)
    if len(pieces) == 1:
        return "".join([after for _, after in parts])
    raw_ends = [0, *accumulate(map(len, pieces))]
    text_ends = [0, *accumulate(map(len, _read(pieces, syntax)))]

    def in_raw(place: int) -> int:
        index = bisect_left(text_ends, place)
        return raw_ends[index] - (text_ends[index] - place)

    edits = []
    place = 0
    for before, after in parts:
        if before != after:
            # A part may end in ASCII that only gave it context.
            shared = before[-1:] == after[-1:] and after[-1] < "\x80"
            start, end = in_raw(place), in_raw(place + len(before) - shared)
            new = after[: len(after) - shared]
            if syntax is Syntax.INNER_JSON and "\\\\u" in raw[start:end]:
                new = encode_basestring_ascii(new)[1:-1]
            if syntax in (Syntax.JSON, Syntax.INNER_JSON):
                quoted = encode_basestring_ascii if raw[start:end].isascii() else encode_basestring
                new = quoted(new)[1:-1]
            edits.append((start, end, new))
        place += len(before)
    return edited(raw, edits)


def lost_places(raw: str, syntax: Syntax) -> Iterable[int]:
    """Where U+FFFD stands in `raw`, as itself or as an escape."""
    for found in re.finditer(f"{LOST}|{_ESCAPES[syntax].pattern}", raw):
        if found[0] == LOST or _unescaped(found[0]) == LOST:
            yield found.start()


@lru_cache(maxsize=8192)
def _with_rest(escape: str) -> str:
    """In HTML's text, an old name ends wherever it is complete: `&notit;` is `¬it;`.

    https://html.spec.whatwg.org/#named-character-reference-state
    """
    if (character := _unescaped(escape)) != escape:
        return character
    text = html.unescape(escape)
    return text if escape.endswith(text[1:]) else escape


@lru_cache(maxsize=8192)
def _unescaped(escape: str) -> str:
    """One character, or the escape itself if it stands for no single character."""
    if escape[0] == "\\":
        once = str(json.loads(f'"{escape}"'))
        return _unescaped(once) if len(once) > 1 else once
    if escape == '""':
        return '"'
    innermost = escape if escape == "&amp;" else _REPEATED_ESCAPING.sub("&", escape)
    character = html.unescape(innermost)
    if innermost[1] == "#":
        digits = innermost[2:].rstrip(";").lower()
        code = int(digits[1:], 16) if digits[0] == "x" else int(digits)
        # Half of a pair, which a repair can join, or a control code, which Python drops.
        if 0xD800 <= code < 0xE000 or not character:
            return chr(code)
    return character if len(character) == 1 else escape
