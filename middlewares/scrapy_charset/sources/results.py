"""What to do with each source, and what comes of it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.options import Options
from scrapy_charset.provenance import Provenance, Status
from scrapy_charset.sources.source import Capture, Problem


@dataclass(frozen=True, slots=True)
class Task:
    """Copies go to the folder `drafts`, if there is one. One table may use `jobs` cores."""

    options: Options
    drafts: Path | None = None
    is_audited: bool = False
    lists_changes: bool = False
    with_bom: bool = False
    has_header: bool = True
    columns: tuple[str, ...] = ()
    jobs: int = 1


@dataclass(frozen=True, slots=True)
class Draft:
    """A whole copy that has yet to get its name."""

    path: Path
    copy_path: PurePath


@dataclass(slots=True)
class TableCounts:
    """Of the columns that the task names, the table has those `chosen`. It also has `names`."""

    rows: int = 0
    values: Counter[tuple[str, Status]] = field(default_factory=Counter)
    is_changed: bool = False
    chosen: set[str] = field(default_factory=set)
    names: list[str] = field(default_factory=list)

    def total(self, status: Status) -> int:
        return sum(count for (_, found), count in self.values.items() if found is status)


@dataclass(frozen=True, slots=True)
class Judgement:
    name: str
    provenance: Provenance
    is_nfc: bool
    invisible: dict[str, int]
    audit: tuple[str, Pattern, str | None] | None = None
    draft: Draft | None = None
    capture: Capture | None = None
    table: TableCounts | None = None


@dataclass(frozen=True, slots=True)
class Advance:
    """A `share` of a table has been read. `changes` are its next lines for --changes."""

    name: str
    share: float | None
    changes: bytes = b""


Result = Judgement | Advance | Problem
