"""A report: the chosen runs of some stores, ready for any format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scrapy_charset.audit.report.summary import (
    Change,
    Domain,
    compare,
    overall,
    pattern_totals,
    rank_domains,
)
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import Pattern, Row, StoreError


@dataclass(frozen=True)
class Report:
    """With `changes`, the `runs` are the two that were compared, and `domains` the later one's."""

    runs: list[str]
    domains: list[Domain]
    changes: list[Change] | None = None
    is_drill_down: bool = False

    @cached_property
    def patterns(self) -> Counter[Pattern]:
        return pattern_totals(self.domains)

    @cached_property
    def totals(self) -> Counter[str]:
        return overall(self.patterns)


def read_stores(locations: Sequence[str]) -> tuple[dict[str, str], list[Row]]:
    """The runs with their starts, oldest first, and all rows. A store named twice counts once."""
    runs: dict[str, str] = {}
    rows: list[Row] = []
    for store in {store.identity: store for store in map(open_store, locations)}.values():
        runs |= store.runs()
        rows += store.rows()
    return dict(sorted(runs.items(), key=lambda run: run[1])), rows


def build_report(
    locations: Sequence[str],
    runs: Sequence[str] = (),
    domain: str | None = None,
    compared: Sequence[str] | None = None,
) -> Report:
    """`compared` names two runs, or is empty for the latest two."""
    known, rows = read_stores(locations)
    for run in (*runs, *(compared or ())):
        if run not in known:
            raise StoreError(f"there is no run named {run!r}; --list-runs shows the names")
    if domain:
        wanted = domain.lower().strip(".")
        wanted = wanted if wanted.isascii() else wanted.encode("idna").decode()
        rows = [row for row in rows if row[1] == wanted or row[1].endswith(f".{wanted}")]
        if not rows:
            raise StoreError(f"no pages of {domain} were recorded")

    def ranked(names: Sequence[str]) -> list[Domain]:
        return rank_domains(row for row in rows if row[0] in names)

    if compared is None:
        return Report(
            list(runs or known), ranked(runs) if runs else rank_domains(rows), None, bool(domain)
        )
    pair = list(compared) or list(known)[-2:]
    if len(pair) != 2:
        raise StoreError(f"a comparison needs two runs, not {len(pair)}")
    before, after = ranked(pair[:1]), ranked(pair[1:])
    return Report(pair, after, compare(before, after), bool(domain))
