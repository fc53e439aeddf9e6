"""The walker for JSON and JSON Lines, in responses and in tables. It reads broken JSON too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from json.decoder import scanstring  # type: ignore[attr-defined]

from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, in_value
from scrapy_charset.formats.json_keys import Key, root_of
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels.strings import Strings

# JSON in a string of JSON in a string: deeper than this, it is read as text.
MOST_LAYERS = 4

_ESCAPE = pattern(r"(\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt])")
# It may stand in a callback, or behind a guard such as `for(;;);`.
_START = pattern(
    r"""\s*(?:[\w$.]{1,80}\(|\)\]\}',?|(?:for|while) ?\((?:;;|1)\);)?\s*
        (?: \{\s*" | \[\s*(?:["{\[] | (?:(?:-?[\d.]+|null|true|false)\s*,\s*){1,200}["{\[\d]) )""",
    re.VERBOSE,
)
_ANY_STRING = pattern(r'"(?:[^"\\\n]++|\\.|\n(?!\{))*+"?')
_MAY_START = pattern(r"[^{\[]{0,90}+[{\[]")
_QUOTES = pattern(r'(?:(?<!\\)\\++)?"++')
# Outside its strings, JSON has no tags and no sentences.
_TEXT = pattern(r"<|[^\x00-\x7f\ufeff]|[a-zA-Z]{2} +[a-zA-Z]{2}")
SAMPLE = 2048


def starts_as_json(text: str) -> bool:
    return _START.match(text) is not None


def is_json(text: str) -> bool:
    """Unlike `[[Main]] page`, it also goes on as JSON."""
    return starts_as_json(text) and not _TEXT.search(_ANY_STRING.sub('""', text[:SAMPLE]))


def strings_in(text: str, root: Key) -> Iterator[tuple[int, int, Key]]:
    """The start and end of each string that is a value, between its quotes, and its key."""
    # Only a layout that knows some members beforehand gives names to the places in a list.
    kernel, keys = Strings(text.encode("latin-1", "replace"), bool(root.members)), [root]
    while found := kernel.next_strings():
        for number, start, end in zip(found[::3], found[1::3], found[2::3], strict=True):
            if number >= 0:
                if not (key := keys[number]).is_kept:
                    yield start, end, key
            elif start >= 0:
                keys.append(keys[~number].member(value_of(text[start:end])))
            else:
                keys.append(keys[~number].element(end))


def value_of(content: str) -> str:
    """Of a string, from what stands between its quotes."""
    try:
        return value_at(f'{content}"', 0) if "\\" in content else content
    except ValueError:
        return content


def value_at(text: str, start: int) -> str:
    """Of a valid string, from the place after its first quote."""
    return scanstring(text, start, False)[0]  # type: ignore[no-any-return]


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
            fields = _in_inner_json(text, start, pieces, read, inner, layer + 1)
            if syntax is Syntax.JSON:
                return (field._replace(syntax=Syntax.INNER_JSON) for field in fields)
            return fields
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
