"""Repair some rows of a table, column by column. Any process can do it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count, filterfalse
from operator import itemgetter
from typing import NamedTuple

from scrapy_charset.decoding import LOST
from scrapy_charset.formats.addresses import may_be_address, names_addresses
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.keys import invisible_characters, is_nfc
from scrapy_charset.provenance import RepairedText, Status
from scrapy_charset.repair.batch import Damaged
from scrapy_charset.repair.column import repair_values
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.tally import Tally
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.tables.recoded import Piece, Received, as_received

# Columns with fewer values than this are no evidence by themselves, so they are judged together.
FEWEST_VALUES = 8
# A provenance in an export shows damage on purpose.
_OWN_SAMPLES = ("repairs.before", "repairs.after")
TITLE = "(title)"


class Column(NamedTuple):
    """`places` has, for each value, the index of its row among the rows at hand.

    `word` is the part of a nested name that may say "these are addresses". `short_name` is the
    name within a row, if the rows stand under a key.
    """

    name: str
    values: Sequence[str]
    places: Sequence[int]
    word: str | None = None
    short_name: str | None = None


class Edit(NamedTuple):
    """`column` and `position` find the value among the columns that were given."""

    place: int
    column: int
    position: int
    text: str


class Change(NamedTuple):
    row: int
    line: int | None
    column: str | None
    before: Received
    after: str
    status: Status


@dataclass
class Mended:
    """What came of some rows. A column of None stands for malformed rows as a whole."""

    rows: int = 0
    edits: list[Edit] = field(default_factory=list)
    copy: bytes = b""
    counts: Counter[tuple[str | None, Status]] = field(default_factory=Counter)
    changes: list[Change] = field(default_factory=list)
    malformed: list[str] = field(default_factory=list)
    damage: RepairedText = field(default_factory=lambda: RepairedText(""))
    is_nfc: bool = True
    invisible: Counter[str] = field(default_factory=Counter)
    names: list[str] = field(default_factory=list)
    chosen: set[str] = field(default_factory=set)


class Mender:
    """`locate` gives the number of the row at a place, and its first line if there are lines."""

    def __init__(
        self,
        task: Task,
        locate: Callable[[int], tuple[int, int | None]],
        recoded: Mapping[int, Mapping[str, Piece]] | None = None,
        has_lost_bytes: bool = False,
    ) -> None:
        self._task, self._locate = task, locate
        self._recoded, self._has_lost_bytes = recoded or {}, has_lost_bytes
        self._mended, self._tally = Mended(), Tally()
        # By place, column and position, each with its column's name.
        self._found: list[tuple[tuple[int, int, int], str | None, Received, Damaged]] = []

    def note_malformed(self, text: str, place: int, reason: str) -> None:
        """The row is copied as it was, so any damage in it remains."""
        self._mended.malformed.append(f"line {self._locate(place)[1]}: {reason}; left as it was")
        text = text.rstrip("\r\n")
        if damage := repair_values([text], self._task.options, may_change=False).get(text):
            before = as_received(text, self._recoded.get(place, {})) or Received(text)
            self._found.append(((place, 0, 0), None, before, damage))

    def mend(self, columns: Sequence[Column], rows: int) -> Mended:
        """`rows` is the number of the last row."""
        chosen = {n: column for n, column in enumerate(columns) if self._is_chosen(column)}
        prose = {number: _prose_of(column) for number, column in chosen.items()}
        small = [values for values in prose.values() if len(values) < FEWEST_VALUES]
        of_small = self._repair(list(chain.from_iterable(small)))
        for number, values in prose.items():
            if len(values) < FEWEST_VALUES:
                damaged = {value: of_small[value] for value in values if value in of_small}
            else:
                damaged = self._repair(values)
            self._take(number, chosen[number], damaged)
        for (place, _, _), name, before, damage in sorted(self._found, key=itemgetter(0)):
            self._note(place, name, before, damage)
        self._mended.edits.sort()
        self._mended.rows, self._mended.damage = rows, self._tally.result("")
        return self._mended

    def _is_chosen(self, column: Column) -> bool:
        """The name of a nested column may go on, as `offers` does in `offers.seller`."""
        if not self._task.columns:
            return True
        names = tuple(f"{name.casefold()}." for name in (column.name, column.short_name) if name)
        chosen = {
            wanted
            for wanted in self._task.columns
            for name in names
            if name == f"{wanted.casefold()}."
            or (column.word is not None and name.startswith(f"{wanted.casefold()}."))
        }
        self._mended.chosen |= chosen
        self._mended.names.append(column.name)
        return bool(chosen)

    def _repair(self, values: Sequence[str]) -> dict[str, Damaged]:
        options = self._task.options
        may_change = options.repair and not options.encoding
        return repair_values(values, options, may_change, options.hinted_language)

    def _take(self, number: int, column: Column, damaged: dict[str, Damaged]) -> None:
        values, places = column.values, column.places
        if self._has_lost_bytes:  # then the copy of an address or an id is not as it was
            cut = (value for value in values if LOST in value and value not in damaged)
            damaged |= {value: Damaged(value, [Span(value, Syntax.TEXT)], [0]) for value in cut}
        self._describe(values, damaged)
        received = {
            index: before
            for index in compress(
                count(), map(self._recoded.__contains__, places) if self._recoded else ()
            )
            if (before := as_received(values[index], self._recoded[places[index]]))
        }
        indexes = compress(count(), map(damaged.__contains__, values) if damaged else ())
        for index in received.keys() | indexes:
            value, where = values[index], (places[index], number, index)
            damage = damaged.get(value) or Damaged(value, [], [])
            self._found.append((where, column.name, received.get(index) or Received(value), damage))
            if damage.text != value:
                self._mended.edits.append(Edit(*where, damage.text))

    def _describe(self, values: Sequence[str], damaged: dict[str, Damaged]) -> None:
        texts = list(filterfalse(str.isascii, values))
        if damaged:
            texts = [damaged[text].text if text in damaged else text for text in texts]
        joined = "\n".join(texts)
        self._mended.is_nfc = self._mended.is_nfc and is_nfc(joined)
        self._mended.invisible.update(invisible_characters(joined))

    def _note(self, place: int, column: str | None, before: Received, damage: Damaged) -> None:
        self._tally.add(damage)
        status = Status.LOST if any(span.is_lost() for span in damage.spans) else Status.REPAIRED
        self._mended.counts[column, status] += 1
        if self._task.lists_changes:
            change = Change(*self._locate(place), column, before, damage.text, status)
            self._mended.changes.append(change)


def _prose_of(column: Column) -> Sequence[str]:
    if column.name.endswith(_OWN_SAMPLES):
        return ()
    if names_addresses(column.name if column.word is None else column.word):
        return list(filterfalse(may_be_address, column.values))
    return column.values
