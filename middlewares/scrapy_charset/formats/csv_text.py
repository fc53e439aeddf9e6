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
    """The cells of the first row name the columns."""
    delimiter = delimiter_of(text)
    names: dict[int, str] = {}
    column, last_end, is_first_row = 0, 0, True
    for cell in _cell(delimiter).finditer(text):
        gap, last_end = text[last_end : cell.start()], cell.end()
        if line_start := max(gap.rfind("\n"), gap.rfind("\r")) + 1:
            column, is_first_row = 0, not names
        column += gap.count(delimiter, line_start)
        syntax = Syntax.QUOTED_CELL if cell.lastindex == 1 else Syntax.TEXT
        span = cell.span(cell.lastindex or 0)
        yield from in_value(text, *span, syntax, names.get(column, ""))
        if is_first_row:
            names[column] = text[slice(*span)].strip()
