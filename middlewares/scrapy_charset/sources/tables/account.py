"""Add up what came of the parts of one table, and say it as results."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from scrapy_charset.provenance import RepairedText, Status
from scrapy_charset.repair.column import repair_values
from scrapy_charset.repair_log import RepairLog
from scrapy_charset.sources.results import Advance, TableCounts, Task
from scrapy_charset.sources.source import Problem
from scrapy_charset.sources.tables.mending import Change, Mended

# Keys that are data, such as ids, would make columns without end.
MOST_COUNTED_COLUMNS = 1000
MOST_NAMED_ROWS = 100
MOST_NAMED_COLUMNS = 30
OTHER_COLUMNS, WHOLE_ROW = "(other columns)", "(malformed rows)"

_encode = json.JSONEncoder(check_circular=False, ensure_ascii=False).encode


class Account:
    def __init__(self, name: str, task: Task) -> None:
        self.name, self.task = name, task
        self.counts = TableCounts()
        self.is_nfc, self.is_truncated = True, False
        self.invisible: Counter[str] = Counter()
        self.damage, self._log = RepairedText(""), RepairLog()
        self._problems: list[Problem] = []
        self._changes: list[str] = []
        self._malformed = self._rows = 0
        self._sheet: dict[str, str] = {}

    def start_sheet(self, name: str) -> None:
        self._sheet, self._rows = {"sheet": name}, 0

    def add(self, part: Mended, counts_on: bool = True) -> None:
        """If it `counts_on`, the part has numbered its rows from 1."""
        rows_before = self._rows if counts_on else 0
        more = max(rows_before + part.rows - self._rows, 0)
        self._rows, self.counts.rows = self._rows + more, self.counts.rows + more
        self._changes += (self._line_for(change, rows_before) for change in part.changes)
        self._count(part)
        self._add_damage(part.damage)
        self.is_nfc &= part.is_nfc
        self.invisible += part.invisible
        room = None if self.task.lists_changes else max(MOST_NAMED_ROWS - self._malformed, 0)
        self._problems += (Problem(self.name, reason) for reason in part.malformed[:room])
        self._malformed += len(part.malformed)

    def remark_on_names(self, names: Sequence[str], hint: str = "") -> None:
        for name, damage in repair_values(names, self.task.options, may_change=True).items():
            meant = f" (for {damage.text!r})" if damage.text != name else ""
            self.remark(f"the column name {name!r} is garbled{meant}, and stays as it is{hint}")

    def remark(self, text: str) -> None:
        self._problems.append(Problem(self.name, text, is_remark=True))

    def pending_results(self, share: float | None) -> Iterator[Problem | Advance]:
        problems, changes = self._problems, self._changes
        self._problems, self._changes = [], []
        yield from problems
        yield Advance(self.name, share, "".join(changes).encode())

    def last_results(self) -> Iterator[Problem | Advance]:
        if self._malformed > MOST_NAMED_ROWS and not self.task.lists_changes:
            more = f"{self._malformed - MOST_NAMED_ROWS:,} more rows are malformed"
            self._problems.append(Problem(self.name, f"{more}; with --changes, each is named"))
        yield from self.pending_results(1.0)

    def _count(self, part: Mended) -> None:
        counts = self.counts
        for (column, status), number in part.counts.items():
            key = (WHOLE_ROW if column is None else column, status)
            has_room = len(counts.values) < MOST_COUNTED_COLUMNS or key in counts.values
            counts.values[key if has_room else (OTHER_COLUMNS, status)] += number
        counts.is_changed |= bool(part.edits)
        counts.chosen |= part.chosen
        counts.names = list(dict.fromkeys(counts.names + part.names))[:MOST_NAMED_COLUMNS]

    def _add_damage(self, more: RepairedText) -> None:
        for repair in more.repairs:
            self._log.add(repair)
        known = self.damage
        self.damage = RepairedText(
            "",
            max(known.status, more.status, key=(Status.CLEAN, Status.REPAIRED, Status.LOST).index),
            tuple(dict.fromkeys(known.findings + more.findings)),
            self._log.repairs,
            known.lost_characters + more.lost_characters,
            known.inferred_characters + more.inferred_characters,
        )

    def _line_for(self, change: Change, rows_before: int) -> str:
        """Letters stay readable. What a terminal or a reader of lines would act on is escaped."""
        line = _encode(
            {
                "path": self.name,
                **self._sheet,
                "row": change.row and rows_before + change.row,
                "line": change.line,
                "column": change.column,
                "before": change.before.text,
                "after": change.after,
                "status": str(change.status),
                **({"encoding": change.before.encoding} if change.before.encoding else {}),
            }
        )
        if not line.isprintable():
            line = "".join([c if c.isprintable() else json.dumps(c)[1:-1] for c in line])
        return f"{line}\n"
