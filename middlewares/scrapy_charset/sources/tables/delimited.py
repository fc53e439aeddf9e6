"""CSV and TSV. A row with no change is copied letter for letter."""

import csv
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, zip_longest
from operator import attrgetter

from scrapy_charset.sources.source import LARGEST_DOCUMENT
from scrapy_charset.sources.tables.blocks import TextBlocks, whole_lines
from scrapy_charset.sources.tables.dialect import (
    SAMPLE_ROWS,
    Dialect,
    dialect_of,
    header_among,
    may_be_names,
)
from scrapy_charset.sources.tables.mending import Column, Edit, Mender, Rows

TITLE = "(title)"
# Inside a stretch that an open quote has swallowed, a row may have this many lines.
MOST_LINES_AFTER_ERROR = 200

FEWEST_FOR_A_HEADER = 8

_BAD_QUOTES = "a quote is not closed, or has text after it"


class _Records:
    """The rows in some lines. `starts` has one more, for the first line that is in none of them."""

    def __init__(self, lines: list[str], dialect: Dialect, may_go_on: bool) -> None:
        self.cells: list[list[str]] = []
        self.starts = [0]
        self.malformed: dict[int, str] = {}
        self.unquoted: set[int] = set()
        swallowed = 0
        while (first := self.starts[-1]) < len(lines):
            last = (
                min(first + MOST_LINES_AFTER_ERROR, len(lines)) if first < swallowed else len(lines)
            )
            reader = dialect.reader(map(lines.__getitem__, range(first, last)))
            try:
                for cells in reader:
                    self.cells.append(cells)
                    self.starts.append(first + reader.line_num)
            except csv.Error as error:
                if "end of data" in str(error):
                    if may_go_on and last == len(lines):
                        return
                    if last < len(lines) and self.starts[-1] > first:
                        continue
                swallowed = max(swallowed, first + reader.line_num)
                self._add_alone(lines[self.starts[-1]], dialect)

    def _add_alone(self, line: str, dialect: Dialect) -> None:
        """In many TSV files, a quote is just a character."""
        if dialect.delimiter == "\t":
            self.unquoted.add(len(self.cells))
        else:
            self.malformed[len(self.cells)] = _BAD_QUOTES
        self.cells.append(line.rstrip("\r\n").split(dialect.delimiter))
        self.starts.append(self.starts[-1] + 1)


class DelimitedTable:
    def __init__(self, blocks: TextBlocks, mender: Mender, is_tsv: bool, has_header: bool) -> None:
        self._blocks, self._mender, self._has_header = blocks, mender, has_header
        self._dialect = dialect_of(blocks.first_text, is_tsv)
        self._names: list[str] | None = None
        self._rows_before = self._lines_before = 0

    def __iter__(self) -> Iterator[str]:
        """The text of the copy."""
        csv.field_size_limit(LARGEST_DOCUMENT)
        held: list[str] = []
        size = left_over = 0
        for lines in whole_lines(self._blocks):
            held += lines
            size += sum(map(len, lines))
            if size >= min(
                2 * left_over, LARGEST_DOCUMENT
            ):  # or a long row would be read too often
                yield self._mended(held, may_go_on=size <= LARGEST_DOCUMENT)
                size = left_over = sum(map(len, held))
        yield self._mended(held, may_go_on=False)

    def _mended(self, lines: list[str], may_go_on: bool) -> str:
        """Takes the lines that it has dealt with out of `lines`."""
        records = _Records(lines, self._dialect, may_go_on)
        filled = [index for index, cells in enumerate(records.cells) if any(cells)]
        if self._names is None and filled:
            if may_go_on and len(filled) < FEWEST_FOR_A_HEADER:
                return ""
            filled = self._below_header(records, filled, lines)
        width = len(self._names or ())
        numbers = range(self._rows_before + 1, self._rows_before + 1 + len(filled))
        sound, sound_numbers = [], []
        for number, index in zip(numbers, filled, strict=True):
            cells = records.cells[index]
            if len(cells) > width and any(cells[width:]):
                records.malformed.setdefault(index, f"it has {len(cells)} cells, not {width}")
            if index in records.malformed:
                first, end = records.starts[index : index + 2]
                line, reason = self._lines_before + first + 1, records.malformed[index]
                self._mender.note_malformed("".join(lines[first:end]), number, line, reason)
            else:
                sound.append(index)
                sound_numbers.append(number)
        self._mend(records, sound, sound_numbers, self._names or [], lines)
        end = records.starts[-1]
        self._rows_before += len(filled)
        self._lines_before += end
        text = "".join(lines[:end])
        del lines[:end]
        return text

    def _below_header(self, records: _Records, filled: list[int], lines: list[str]) -> list[int]:
        rows = [records.cells[index] for index in filled]
        top = header_among(rows)
        titles = [TITLE] * max(map(len, rows[:top]), default=0)
        self._mend(records, filled[:top], [0] * top, titles, lines)
        below = list(map(len, rows[top + 1 : top + SAMPLE_ROWS]))
        is_header = self._has_header and may_be_names(rows[top])
        # A header may lack the names of its last columns.
        width = max(len(rows[top]), min(below) if len(below) > 2 else 0)
        self._names = [str(n + 1) for n in range(width if is_header else max([width, *below]))]
        if not is_header:
            return filled[top:]
        for index, name in enumerate(rows[top]):
            self._names[index] = name.strip() or self._names[index]
        self._mender.remark_on_names(rows[top], "; if that row is data, pass --no-header")
        return filled[top + 1 :]

    def _mend(
        self,
        records: _Records,
        indexes: list[int],
        numbers: list[int],
        names: list[str],
        lines: list[str],
    ) -> None:
        by_column = zip_longest(*map(records.cells.__getitem__, indexes), fillvalue="")
        places = range(len(indexes))
        columns = [
            Column(name, values, places) for name, values in zip(names, by_column, strict=False)
        ]
        firsts = [self._lines_before + records.starts[index] + 1 for index in indexes]
        edits = self._mender.mend(columns, Rows(numbers, firsts))
        for place, some in groupby(edits, attrgetter("place")):
            first, end = records.starts[indexes[place] : indexes[place] + 2]
            has_quotes = indexes[place] not in records.unquoted
            row = _edited("".join(lines[first:end]), list(some), self._dialect, has_quotes)
            lines[first:end] = [row, *[""] * (end - first - 1)]


@cache
def _cell(dialect: Dialect, has_quotes: bool) -> re.Pattern[str]:
    mark = re.escape(dialect.delimiter)
    quoted = r'("(?:[^"]++|"")*+")' if has_quotes else "((?!))"
    return re.compile(
        rf"{mark}{' *+' * (dialect.skips_spaces and has_quotes)}(?:{quoted}|([^{mark}\r\n]*+))"
    )


def _edited(row: str, edits: list[Edit], dialect: Dialect, has_quotes: bool) -> str:
    match, cells, position = _cell(dialect, has_quotes).match, list[re.Match[str]](), 0
    padded = dialect.delimiter + row
    while len(cells) <= edits[-1].column and (cell := match(padded, position)):
        cells.append(cell)
        position = cell.end()
    for edit in reversed(edits):
        cell, text = cells[edit.column], edit.text
        is_risky = text.startswith('"') or any(c in text for c in f"{dialect.delimiter}\r\n")
        if cell.lastindex == 1 or (has_quotes and is_risky):
            text = '"{}"'.format(text.replace('"', '""'))
        start, end = cell.span(cell.lastindex or 0)
        padded = padded[:start] + text + padded[end:]
    return padded[1:]
