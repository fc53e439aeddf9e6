"""Repair some rows of a table, column by column, and keep the account."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, count, filterfalse
from operator import itemgetter
from typing import Any, NamedTuple

from scrapy_charset.decoding import LOST
from scrapy_charset.formats.addresses import may_be_address, names_addresses
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.keys import invisible_characters, is_nfc
from scrapy_charset.provenance import Status
from scrapy_charset.repair.column import Damaged, repair_column
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.tally import Tally
from scrapy_charset.sources.results import Advance, TableCounts, Task
from scrapy_charset.sources.source import Problem
from scrapy_charset.sources.tables.blocks import as_it_was

# Columns with fewer values than this are no evidence by themselves, so they are judged together.
FEWEST_VALUES = 8
# Keys that are data, such as ids, would make columns without end.
MOST_COUNTED_COLUMNS = 1000
MOST_NAMED_ROWS = 100
# A provenance in an export shows damage on purpose.
_OWN_SAMPLES = ("repairs.before", "repairs.after")
OTHER_COLUMNS, WHOLE_ROW = "(other columns)", "(malformed rows)"


class Column(NamedTuple):
    """`places` has, for each value, the index of its row among the rows at hand."""

    name: str
    values: Sequence[str]
    places: Sequence[int]


class Rows(NamedTuple):
    """For each row at hand: its number in the table, and its first line if the file has lines."""

    numbers: Sequence[int]
    lines: Sequence[int] = ()


class Edit(NamedTuple):
    """`column` and `position` find the value among the columns that were given."""

    place: int
    column: int
    position: int
    text: str


class Mender:
    def __init__(self, name: str, task: Task) -> None:
        self._name, self._task = name, task
        self._changes: list[tuple[int, str]] = []
        self._problems: list[Problem] = []
        self._malformed = 0
        self.recoded: dict[int, dict[str, str]] = {}
        self.has_lost_bytes: Callable[[], bool] = lambda: False
        self.counts, self.tally = TableCounts(), Tally()
        self.is_nfc, self.is_truncated = True, False
        self.invisible: Counter[str] = Counter()

    def mend(self, columns: Sequence[Column], rows: Rows) -> list[Edit]:
        """The values that change, row by row."""
        self.counts.rows = max(self.counts.rows, max(rows.numbers, default=0))
        prose = [_prose_of(column) for column in columns]
        small = [values for values in prose if len(values) < FEWEST_VALUES]
        of_small = self._repair(list(chain.from_iterable(small)))
        found: list[tuple[int, int, int, Damaged]] = []
        for number, (column, values) in enumerate(zip(columns, prose, strict=True)):
            if len(values) < FEWEST_VALUES:
                damaged = {value: of_small[value] for value in values if value in of_small}
            else:
                damaged = self._repair(values)
            if self.has_lost_bytes():  # then the copy of an address or an id is not as it was
                cut = (value for value in column.values if LOST in value and value not in damaged)
                damaged |= {value: Damaged(value, [Span(value, Syntax.TEXT)]) for value in cut}
            self._describe(column.values, damaged)
            indexes = compress(count(), map(damaged.__contains__, column.values)) if damaged else ()
            found += ((column.places[i], number, i, damaged[column.values[i]]) for i in indexes)
        before = self._find_recoded(columns, rows, found) if self.recoded else {}
        edits = []
        for place, number, index, damage in sorted(found):
            value = columns[number].values[index]
            self._note(
                columns[number].name, rows, place, before.get((number, index), value), damage
            )
            if damage.text != value:
                edits.append(Edit(place, number, index, damage.text))
        return edits

    def note_malformed(self, text: str, number: int, line: int, reason: str) -> None:
        """The row is copied as it was, so any damage in it remains."""
        self._malformed += 1
        self.counts.rows = max(self.counts.rows, number)
        if self._malformed <= MOST_NAMED_ROWS or self._task.lists_changes:
            self._problems.append(Problem(self._name, f"line {line}: {reason}; left as it was"))
        text = text.rstrip("\r\n")
        if damage := repair_column([text], self._task.options, may_change=False).get(text):
            self._note(WHOLE_ROW, Rows([number], [line]), 0, text, damage)

    def remark_on_names(self, names: Sequence[str], hint: str = "") -> None:
        for name, damage in repair_column(names, self._task.options, may_change=True).items():
            meant = f" (for {damage.text!r})" if damage.text != name else ""
            self.remark(f"the column name {name!r} is garbled{meant}, and stays as it is{hint}")

    def remark(self, text: str) -> None:
        self._problems.append(Problem(self._name, text, is_remark=True))

    def pending_results(self, share: float | None) -> Iterator[Problem | Advance]:
        yield from self._problems
        lines = [line for _, line in sorted(self._changes, key=itemgetter(0))]
        yield Advance(self._name, share, "".join(lines).encode())
        self._problems, self._changes = [], []

    def last_results(self) -> Iterator[Problem | Advance]:
        if self._malformed > MOST_NAMED_ROWS and not self._task.lists_changes:
            more = f"{self._malformed - MOST_NAMED_ROWS:,} more rows are malformed"
            self._problems.append(Problem(self._name, f"{more}; with --changes, each is named"))
        yield from self.pending_results(1.0)

    def _repair(self, values: Sequence[str]) -> dict[str, Damaged]:
        options = self._task.options
        return repair_column(values, options, options.repair and not options.encoding)

    def _describe(self, values: Sequence[str], damaged: dict[str, Damaged]) -> None:
        texts = list(filterfalse(str.isascii, values))
        if damaged:
            texts = [damaged[text].text if text in damaged else text for text in texts]
        joined = "\n".join(texts)
        self.is_nfc = self.is_nfc and is_nfc(joined)
        self.invisible.update(invisible_characters(joined))

    def _find_recoded(
        self, columns: Sequence[Column], rows: Rows, found: list[tuple[int, int, int, Damaged]]
    ) -> dict[tuple[int, int], str]:
        """Adds the values that decoding has repaired, and gives what each would have been."""
        by_place: dict[int, dict[str, str]] = {}
        for line in [line for line in self.recoded if rows.lines and line >= rows.lines[0]]:
            last = bisect_right(rows.lines, line) - 1
            first = bisect_right(rows.lines, rows.lines[last] - 1)
            for place in range(first, last + 1):
                known = by_place.get(place)
                by_place[place] = known | self.recoded[line] if known else self.recoded[line]
            if line < rows.lines[-1]:
                del self.recoded[line]
        before, listed = {}, {(number, index) for _, number, index, _ in found}
        for number, column in enumerate(columns):
            for index, (value, place) in enumerate(zip(column.values, column.places, strict=True)):
                if place in by_place and (old := as_it_was(value, by_place[place])) != value:
                    before[number, index] = old
                    if (number, index) not in listed:
                        found.append((place, number, index, Damaged(value, [])))
        return before

    def _note(self, column: str, rows: Rows, place: int, before: str, damage: Damaged) -> None:
        status = Status.REPAIRED
        for span in damage.spans:
            self.tally.add(span)
            if span.is_lost:
                status = Status.LOST
        values = self.counts.values
        has_room = len(values) < MOST_COUNTED_COLUMNS or (column, status) in values
        values[column if has_room else OTHER_COLUMNS, status] += 1
        if self._task.lists_changes:
            change = {
                "path": self._name,
                "row": rows.numbers[place],
                "line": rows.lines[place] if rows.lines else None,
                "column": None if column is WHOLE_ROW else column,
                "before": before,
                "after": damage.text,
                "status": str(status),
            }
            self._changes.append((rows.lines[place] if rows.lines else 0, _as_line(change)))


_encode = json.JSONEncoder(check_circular=False, ensure_ascii=False).encode


def _as_line(change: dict[str, Any]) -> str:
    """Letters stay readable. What a terminal or a reader of lines would act on is escaped."""
    line = _encode(change)
    if not line.isprintable():
        line = "".join([c if c.isprintable() else json.dumps(c)[1:-1] for c in line])
    return f"{line}\n"


def _prose_of(column: Column) -> Sequence[str]:
    if column.name.endswith(_OWN_SAMPLES):
        return ()
    if names_addresses(column.name.strip()):
        return list(filterfalse(may_be_address, column.values))
    return column.values
