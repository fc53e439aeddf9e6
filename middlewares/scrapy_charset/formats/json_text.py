"""The tokeniser for JSON and JSON Lines. It needs only the strings, so it never nests."""

import re
from collections.abc import Iterator

from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, in_value

# A line that opens an object ends a string, so that one cut line does not upset the others.
_CONTENT = r'(?:[^"\\\n]++|\\.|\n(?!\{))*+'
_STRING = re.compile(rf'"(?:({_CONTENT})"\s*+:\s*+(?:\[\s*+)?(?:"({_CONTENT})"?)?|({_CONTENT})"?)')
# It may stand in a callback, or behind a guard such as `for(;;);`.
_START = re.compile(
    r"""\s*(?:[\w$.]{1,80}\(|\)\]\}',?|(?:for|while) ?\((?:;;|1)\);)?\s*
        (?: \{\s*" | \[\s*(?:["{\[] | (?:-?[\d.]+|null|true|false)\s*,\s*["{\[\d]) )""",
    re.VERBOSE,
)
_ANY_STRING = re.compile(f'"{_CONTENT}"?')
# Outside its strings, JSON has no tags and no sentences.
_TEXT = re.compile(r"<|[^\x00-\x7f\ufeff]|[a-zA-Z]{2} +[a-zA-Z]{2}")
SAMPLE = 2048


def starts_as_json(text: str) -> bool:
    return _START.match(text) is not None


def is_json(text: str) -> bool:
    """Unlike `[[Main]] page`, it also goes on as JSON."""
    return starts_as_json(text) and not _TEXT.search(_ANY_STRING.sub('""', text[:SAMPLE]))


def prose(text: str, start: int, end: int) -> Iterator[Field]:
    key, last_end = "", start
    for found in _STRING.finditer(text, start, end):
        # The later members of a list stand under its key too.
        if found[1] is not None or (key and text[last_end : found.start()].strip() != ","):
            key = found[1] or ""
        last_end = found.end()
        if found.lastindex in (2, 3):
            yield from in_value(text, *found.span(found.lastindex), Syntax.JSON, key)
