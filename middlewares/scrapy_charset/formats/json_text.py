"""The walker for JSON and JSON Lines, in responses and in tables. It reads broken JSON too."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, in_value
from scrapy_charset.formats.json_keys import Key, root_of

# JSON in a string of JSON in a string: deeper than this, it is read as text.
MOST_LAYERS = 4

# A line that opens an object ends a string, so that one cut line does not upset the others.
_CONTENT = r'[^"\n]*+(?:\n(?!\{)[^"\n]*+)*+'
_STRING_OR_MEMBER = rf'"({_CONTENT})"?(?:\s*+(:)\s*+(?:"({_CONTENT})"?)?)?'
_STRING, _KEY, _MEMBER = 1, 2, 3
_TOKEN = re.compile(rf"{_STRING_OR_MEMBER}|[\[\]{{}}]")
_TOKEN_OR_COMMA = re.compile(rf"{_STRING_OR_MEMBER}|[\[\]{{}},]")
_ESCAPE = re.compile(r"(\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt])")
# It may stand in a callback, or behind a guard such as `for(;;);`.
_START = re.compile(
    r"""\s*(?:[\w$.]{1,80}\(|\)\]\}',?|(?:for|while) ?\((?:;;|1)\);)?\s*
        (?: \{\s*" | \[\s*(?:["{\[] | (?:(?:-?[\d.]+|null|true|false)\s*,\s*){1,200}["{\[\d]) )""",
    re.VERBOSE,
)
_ANY_STRING = re.compile(f'"{_CONTENT}"?')
_MAY_START = re.compile(r"[^{\[]{0,90}+[{\[]")
_QUOTES = re.compile(r'(?:(?<!\\)\\++)?"++')
# Outside its strings, JSON has no tags and no sentences.
_TEXT = re.compile(r"<|[^\x00-\x7f\ufeff]|[a-zA-Z]{2} +[a-zA-Z]{2}")
SAMPLE = 2048


def starts_as_json(text: str) -> bool:
    return _START.match(text) is not None


def is_json(text: str) -> bool:
    """Unlike `[[Main]] page`, it also goes on as JSON."""
    return starts_as_json(text) and not _TEXT.search(_ANY_STRING.sub('""', _masked(text[:SAMPLE])))


def _masked(text: str) -> str:
    """As long as it was, but each quote that is left opens or closes a string."""
    return text.replace("\\\\", "\0\0").replace('\\"', "\0\1") if '\\"' in text else text


def strings_in(text: str, root: Key) -> Iterator[tuple[int, int, Key]]:
    """The start and end of each string that is a value, between its quotes, and its key."""
    key = holder = root
    holders: list[Key] = []
    # Only a layout that knows some members beforehand gives names to the places in a list.
    for token in (_TOKEN_OR_COMMA if root.members else _TOKEN).finditer(_masked(text)):
        kind = token.lastindex
        if kind is None:
            if (mark := token[0]) in "{[":
                holders.append(holder)
                holder = key
                key = key.first
            elif mark == ",":
                key = key.next
            else:
                key, holder = holder, holders.pop() if holders else root
            continue
        if kind != _STRING:
            if not (member := holder.members.get(token[1])):
                member = holder.member(value_of(text[token.start(1) : token.end(1)]))
                holder.members[token[1]] = member
            key = member
        if kind != _KEY and not key.is_kept:
            start, end = token.span(kind)
            yield start, end, key


def value_of(content: str) -> str:
    """Of a string, from what stands between its quotes."""
    if "\\" in content:
        with suppress(ValueError):
            return str(json.decoder.scanstring(f'{content}"', 0, False)[0])  # type: ignore[attr-defined]
    return content


def prose(text: str, start: int, end: int, layer: int = 0) -> Iterator[Field]:
    document = text[start:end]
    for first, last, key in strings_in(document, root_of(document)):
        yield from in_cell(text, start + first, start + last, Syntax.JSON, key.word, layer=layer)


def in_cell(
    text: str, start: int, end: int, syntax: Syntax, name: str, quote: str = '"', layer: int = 0
) -> Iterator[Field]:
    """The fields of a string or a cell. Exports often hold a whole JSON value in one.

    `quote` is how a cell writes a quote.
    """
    if layer < MOST_LAYERS and _MAY_START.match(text, start, end):
        raw = text[start:end]
        pieces = (
            _ESCAPE.split(raw) if syntax is Syntax.JSON else re.split(f"({re.escape(quote)})", raw)
        )
        read = pieces.copy()
        read[1::2] = [value_of(p) if syntax is Syntax.JSON else '"' for p in pieces[1::2]]
        if is_json(inner := "".join(read)):
            return _in_inner_json(text, start, pieces, read, inner, layer + 1)
    return in_value(text, start, end, syntax, name)


def _in_inner_json(
    text: str, start: int, pieces: list[str], read: list[str], inner: str, layer: int
) -> Iterator[Field]:
    """`pieces` are as they are written from `start` on, and each is `read` as a part of `inner`."""
    written_at = list(accumulate(map(len, pieces), initial=start))
    read_at = list(accumulate(map(len, read), initial=0))

    def in_text(place: int) -> int:
        index = bisect_right(read_at, place) - 1
        return written_at[index] + place - read_at[index]

    for field in prose(inner, 0, len(inner), layer):
        first, last = in_text(field.start), in_text(field.end)
        # A quote is escaped once for each layer, so no repair may take one away.
        for quotes in _QUOTES.finditer(text, first, last):
            yield field._replace(start=first, end=quotes.start())
            first = quotes.end()
        yield field._replace(start=first, end=last)
