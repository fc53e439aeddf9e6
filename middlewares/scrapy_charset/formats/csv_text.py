"""The tokeniser for CSV and its kin."""

import re
from collections.abc import Iterator
from functools import cache

from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, in_value

DELIMITERS = ",\t;|"
SAMPLE = 8192

_NOT_STRUCTURE = re.compile(r'"[^"]*"|&#?\w+;')


def delimiter_of(text: str) -> str:
    """The one that most lines hold, and then the most frequent."""
    lines = _NOT_STRUCTURE.sub("", text[:SAMPLE]).split("\n")
    return max(
        DELIMITERS,
        key=lambda mark: (
            sum(mark in line for line in lines),
            sum(line.count(mark) for line in lines),
        ),
    )


@cache
def _cell(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf' *+"((?:[^"]++|"")*+)"?|([^{re.escape(delimiter)}\r\n]++)')


def prose(text: str) -> Iterator[Field]:
    for cell in _cell(delimiter_of(text)).finditer(text):
        syntax = Syntax.QUOTED_CELL if cell.lastindex == 1 else Syntax.TEXT
        yield from in_value(text, *cell.span(cell.lastindex or 0), syntax)
