"""What stands above the data of a CSV file or a sheet: titles, and the names of the columns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scrapy_charset.formats.addresses import is_address
from scrapy_charset.formats.patterns import pattern

SAMPLE_ROWS = 50
LONGEST_NAME = 100

# A year can be the name of a column.
_NUMBER = pattern(r"\s*(?!(?:19|20)\d\d\s*$)[-+]?\d+(?:[.,]\d+)*\s*")


class Head(NamedTuple):
    """It counts only rows that are not empty. A column that has no name has its number."""

    titles: int
    has_names: bool
    names: list[str]

    @property
    def rows(self) -> int:
        return self.titles + self.has_names


def head_of(rows: Sequence[list[str]], may_have_names: bool = True) -> Head:
    """From the first rows that are not empty."""
    if not rows:
        return Head(0, False, [])
    top = _first_below_titles(rows[:SAMPLE_ROWS])
    below = list(map(len, rows[top + 1 : SAMPLE_ROWS]))
    if not (may_have_names and _may_be_names(rows[top])):
        return Head(top, False, [str(n + 1) for n in range(max([len(rows[top]), *below]))])
    # A header may lack the names of its last columns.
    cells = rows[top] + [""] * (min(below) - len(rows[top]) if len(below) > 2 else 0)
    return Head(top, True, [cell.strip() or str(n) for n, cell in enumerate(cells, 1)])


def _first_below_titles(rows: Sequence[list[str]]) -> int:
    """The first row that fills the table's width, more or less."""
    widths = Counter(len(cells) for cells in rows if any(cells[1:]))
    if widths.total() * 2 < len(rows) // 2:
        widths.clear()  # one column, in which a few values hold the delimiter
    if len(rows) < 3 and not any(rows[0][1:]):
        widths.clear()  # a title would leave no row below the header
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    for index, cells in enumerate(rows):
        filled = sum(map(bool, map(str.strip, cells)))
        if 2 * filled >= width and (width == 1 or any(cells[1:])):
            return index
    return 0


def _may_be_names(cells: list[str]) -> bool:
    return not any(
        _NUMBER.fullmatch(cell) or len(cell) > LONGEST_NAME or is_address(cell, 0, len(cell))
        for cell in cells
    )
