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


def starts_as_json(text: str) -> bool:
    return _START.match(text) is not None


def prose(text: str, start: int, end: int) -> Iterator[Field]:
    for found in _STRING.finditer(text, start, end):
        if found.lastindex in (2, 3):
            yield from in_value(text, *found.span(found.lastindex), Syntax.JSON, found[1] or "")
