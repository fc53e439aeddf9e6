"""The walker for CSV and its kin, in responses and in tables."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, count, islice
from typing import NamedTuple

from scrapy_charset.formats import json_text
from scrapy_charset.formats.column_names import SAMPLE_ROWS, Head, head_of
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels.cell_layout import BACKSLASHED, DOUBLED, HOLDS_QUOTES, PLAIN, ROW
from scrapy_charset.kernels.cells import Cells

DELIMITERS = ",\t;|"
SAMPLE = 8192

_NOT_STRUCTURE = pattern(r'"(?:[^"\\]++|\\"(?![,\t;|\r\n])|\\)*+"|&#?\w+;')
_SEPARATOR_LINE = pattern(r'"?sep=([\t !#-/:->@^`|~])"?[\r\n]', re.IGNORECASE)
_ESCAPE = pattern(r'\\[",\t;|\r\n]')


class Row(NamedTuple):
    """It includes its line end. `filled` counts its cells up to the last one with a value."""

    start: int
    end: int
    quoting: int
    filled: int


class Dialect(NamedTuple):
    """`width` is the usual number of cells, if it is known."""

    delimiter: str
    skips_spaces: bool
    width: int = 0


class Values(NamedTuple):
    """Of one column. `cells` has the start, the end and the style of each."""

    texts: list[str]
    cells: "array[int]"


def dialect_of(text: str, is_tsv: bool = False) -> Dialect:
    sample = text[:SAMPLE]
    if named := _SEPARATOR_LINE.match(sample):  # Excel's own way to say it
        delimiter = named[1]
    else:
        delimiter = _commonest_delimiter(sample)
        delimiter = "\t" if is_tsv and ("\t" in sample or delimiter not in sample) else delimiter
    dialect = Dialect(delimiter, sample.count(f'{delimiter} "') > sample.count(f'{delimiter}"'))
    walker = Walker(sample, dialect)
    widths = Counter(
        len(walker.cells_of(row))
        for row in islice(walker.rows(), SAMPLE_ROWS)
        if row.filled > 1 and not _ESCAPE.search(sample, row.start, row.end)
    )
    return dialect._replace(width=max(widths, key=lambda n: (widths[n], n), default=0))


def _commonest_delimiter(sample: str) -> str:
    """The one that most lines hold, and then the most frequent."""
    lines = _NOT_STRUCTURE.sub("", sample).split("\n")
    return max(
        DELIMITERS,
        key=lambda mark: (
            sum(mark in line for line in lines),
            sum(line.count(mark) for line in lines),
        ),
    )


class Walker:
    """It passes over rows that hold no value. A table of rows has the numbers of each `Row`."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self._text, self._dialect = text, dialect
        self._data = text.encode("latin-1", "replace")
        self._cells = self._new_kernel()

    def _new_kernel(self) -> Cells:
        delimiter, skips_spaces, width = self._dialect
        return Cells(self._data, ord(delimiter), skips_spaces, width)

    def rows(self) -> Iterator[Row]:
        kernel = self._new_kernel()
        while some := kernel.next_rows(False):
            yield from rows_in(some)

    def whole_rows(self, may_go_on: bool) -> tuple[int, "array[int]"]:
        """Where they end, and their table."""
        kernel, table = self._new_kernel(), array("q")
        while some := kernel.next_rows(may_go_on):
            table += some
        return kernel.place, table

    def cells_of(self, row: Row) -> list[tuple[int, int, int]]:
        """The start and the end of each value, and how its cell is written."""
        return self._cells.in_row(row.start, row.end, row.quoting)

    def values_of(self, row: Row) -> list[str]:
        return [self._value(*cell, row.quoting) for cell in self.cells_of(row)]

    def columns_of(self, table: "array[int]") -> Iterator[Values]:
        """Without end. A row that ends early has empty values."""
        rest, part = array("q", table), self._text.__getitem__
        while True:
            cells = self._cells.next_column(rest)
            texts = list(map(part, map(slice, cells[::3], cells[1::3])))
            for row in compress(count(), map(HOLDS_QUOTES.__eq__, cells[2::3])):
                start, end, style = cells[3 * row : 3 * row + 3]
                texts[row] = self._value(start, end, style, table[ROW * row + 2])
            yield Values(texts, cells)

    def _value(self, start: int, end: int, style: int, quoting: int) -> str:
        text = self._text[start:end]
        return text.replace(_quote_in(quoting), '"') if style == HOLDS_QUOTES else text

    def written(self, value: str, style: int, quoting: int) -> str:
        """What is to stand in the place of another value."""
        if style != PLAIN:
            return value.replace('"', _quote_in(quoting))
        marks = f"{self._dialect.delimiter}\r\n"
        if quoting == DOUBLED and (value.startswith('"') or any(m in value for m in marks)):
            return '"{}"'.format(value.replace('"', '""'))
        return value

    def head_of(self, rows: Iterable[Row], may_have_names: bool = True) -> Head:
        return head_of(list(map(self.values_of, islice(rows, SAMPLE_ROWS))), may_have_names)


def rows_in(table: "array[int]") -> Iterator[Row]:
    return map(Row, *(table[place::ROW] for place in range(ROW)))


def _quote_in(quoting: int) -> str:
    return '\\"' if quoting == BACKSLASHED else '""'


def prose(text: str) -> Iterator[Field]:
    """The names of columns stay, as JSON's keys do. One row or one column alone has no names."""
    walker = Walker(text, dialect_of(text))
    first = list(islice(walker.rows(), SAMPLE_ROWS))
    head = walker.head_of(first)
    keeps_names = head.has_names and head.rows < len(first) and first[head.titles].filled > 1
    for number, row in enumerate(walker.rows()):
        if keeps_names and number == head.titles:
            continue
        names = iter(head.names if number >= head.rows else ())
        for start, end, style in walker.cells_of(row):
            quote = '"' if style == PLAIN else _quote_in(row.quoting)
            syntax = Syntax.QUOTED_CELL if quote == '""' else Syntax.TEXT
            yield from json_text.in_cell(text, start, end, syntax, next(names, ""), quote)
