"""How a CSV file is laid out: its delimiter, and the title and header above its data."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from scrapy_charset.formats.addresses import is_address
from scrapy_charset.formats.csv_text import delimiter_of

SAMPLE_ROWS = 50
LONGEST_NAME = 100

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
# A year can be the name of a column.
_NUMBER = re.compile(r"\s*(?!(?:19|20)\d\d\s*$)[-+]?\d+(?:[.,]\d+)*\s*")


class Dialect(NamedTuple):
    delimiter: str
    skips_spaces: bool

    def reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.skips_spaces, strict=True
        )


def dialect_of(start: str, is_tsv: bool) -> Dialect:
    if named := _SEPARATOR_LINE.match(start):  # Excel's own way to say it
        delimiter = named[1]
    else:
        delimiter = delimiter_of(start)
        delimiter = "\t" if is_tsv and ("\t" in start or delimiter not in start) else delimiter
    sample = start[:8192]
    return Dialect(delimiter, sample.count(f'{delimiter} "') > sample.count(f'{delimiter}"'))


def header_among(rows: Sequence[list[str]]) -> int:
    """The index of the first row that is no title: it fills the table's width, more or less."""
    widths = Counter(len(cells) for cells in rows[:SAMPLE_ROWS] if any(cells[1:]))
    if widths.total() * 2 < len([cells for cells in rows[:SAMPLE_ROWS] if any(cells)]) // 2:
        widths.clear()  # one column, in which a few values hold the delimiter
    if len(rows) < 3 and not any(cell for cells in rows[:1] for cell in cells[1:]):
        widths.clear()  # a title would leave no row below the header
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    for index, cells in enumerate(rows[:SAMPLE_ROWS]):
        filled = sum(map(bool, map(str.strip, cells)))
        if 2 * filled >= width and (width == 1 or any(cells[1:])):
            return index
    return 0


def may_be_names(cells: list[str]) -> bool:
    return not any(
        _NUMBER.fullmatch(cell) or len(cell) > LONGEST_NAME or is_address(cell, 0, len(cell))
        for cell in cells
    )
