"""A report: the chosen runs of some stores, ready for any format."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

from scrapy_charset.audit.report.comparison import Comparison, compare
from scrapy_charset.audit.report.summary import (
    Counts,
    Domain,
    DomainNames,
    Profile,
    by_domain,
    names_of,
    pattern_totals,
    ranked,
    totals_of,
    worst_by,
)
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import Pattern, Row, StoreError, retry_while_locked
from scrapy_charset.provenance import Finding

LATEST = "latest"
# Samples and histories for all domains would make a large report slow. --domain gives any other's.
DETAILED_DOMAINS = 1000
DETAILED_BY_EACH_SCORE = 200
HISTORY_RUNS = 30

History = dict[str, Profile]


@dataclass(frozen=True)
class Report:
    """With a `comparison`, the `runs` are the two compared, and `domains` the later one's.

    If any names are `shown`, it holds only the pages that have one of them.
    """

    runs: list[str]
    domains: list[Domain]
    comparison: Comparison | None = None
    is_drill_down: bool = False
    shown: Sequence[str] = ()
    histories: dict[str, History] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        """Of a comparison."""
        found = self.comparison or Comparison([], [], [])
        runs = {c.run_before for c in found.changes} | {t.run_before for t in found.trends}
        but = ", or with the last run that read the domain" * bool(runs - {self.runs[0], None})
        return "Run {1} compared with run {0}{2}.".format(*self.runs, but)

    @property
    def filter(self) -> str:
        return f"the pages counted as {' or '.join(self.shown)}"

    @cached_property
    def patterns(self) -> Counter[Pattern]:
        return pattern_totals(self.domains)

    @cached_property
    def totals(self) -> Counter[str]:
        return totals_of(self.patterns.items())

    @cached_property
    def detailed(self) -> set[str]:
        """The domains that get samples and a history: the worst, and those that have changed."""
        trends = self.comparison.trends if self.comparison else ()
        scores = filter(self.totals.get, (*Counts._fields, *Finding))
        worst = worst_by((*scores, "share"), self.domains, DETAILED_BY_EACH_SCORE)
        return {
            *(domain.name for domain in self.domains[:DETAILED_DOMAINS]),
            *(domain.name for domain in worst),
            *(trend.domain for trend in islice(trends, DETAILED_DOMAINS)),
        }


class Stores:
    """Several stores, read as one. A store that is named twice counts once."""

    def __init__(self, locations: Sequence[str], shown: Collection[str] = ()) -> None:
        self._shown, self.names = frozenset(shown), DomainNames()
        self._stores = list({s.identity: s for s in map(open_store, locations)}.values())
        starts = [run for store in self._stores for run in retry_while_locked(store.runs).items()]
        # Each run's name and its start, oldest first.
        self.runs: dict[str, str] = {}
        for name, started in sorted(starts, key=lambda run: run[1]):
            self.runs.setdefault(name, started)

    def run_named(self, name: str) -> str:
        if name in self.runs:
            return name
        if name == LATEST and self.runs:
            return list(self.runs)[-1]
        raise StoreError(f"there is no run named {name!r}; --list-runs shows the names")

    def full_runs(self) -> set[str]:
        """A run that an older release wrote a part of is not full."""
        stores = [
            (retry_while_locked(s.runs), retry_while_locked(s.full_runs)) for s in self._stores
        ]
        return self.runs.keys() - {run for runs, full in stores for run in runs if run not in full}

    def domains(self, runs: Iterable[str], hosts: Collection[str] | None) -> dict[str, Domain]:
        rows = self.rows(runs, hosts)
        if self._shown:
            rows = (row for row in rows if not self._shown.isdisjoint(names_of(Pattern(*row[2:8]))))
        return by_domain(rows, self.names)

    def hosts(self) -> set[str]:
        return {host for store in self._stores for host in retry_while_locked(store.hosts)}

    def rows(self, runs: Iterable[str], hosts: Collection[str] | None = None) -> Iterable[Row]:
        for run in runs:
            for store in self._stores:
                yield from retry_while_locked(partial(store.rows, run, hosts))


def build_report(
    locations: Sequence[str],
    runs: Sequence[str] = (),
    domain: str | None = None,
    compared: Sequence[str] | None = None,
    with_histories: bool = False,
    shown: Sequence[str] = (),
) -> Report:
    """`compared` names two runs, or is empty for the latest two. `shown` filters the pages."""
    stores = Stores(locations, shown)
    hosts = _hosts_of(domain, stores) if domain else None
    known = list(stores.runs)
    if compared is None:
        past = list(dict.fromkeys(map(stores.run_named, runs))) or known
        # The latest run comes first, so that its samples are the ones that are kept.
        domains = ranked(stores.domains(reversed(past), hosts).values())
        report = Report(past, domains, None, bool(domain), shown)
    else:
        pair = list(map(stores.run_named, compared)) or known[-2:]
        if len(pair) != 2:
            raise StoreError(
                f"a comparison needs two runs, not {len(pair)}; --run latest shows one"
            )
        domains = ranked(stores.domains(pair[1:], hosts).values())
        earlier = pair[:1] if compared else known[-HISTORY_RUNS:-1]
        pair[0], before = _last_answers(stores, earlier, hosts, domains)
        comparison = compare(before, domains, pair[0], stores.full_runs())
        report = Report(pair, domains, comparison, bool(domain))
        past = known[: max(map(known.index, pair)) + 1]
    if with_histories and len(past) > 1:
        hosts = hosts or {host for host in stores.hosts() if stores.names[host] in report.detailed}
        for run in [run for run in known if run in past][-HISTORY_RUNS:]:
            for name, found in stores.domains([run], hosts).items():
                report.histories.setdefault(name, {})[run] = found.profile
    return report


def _last_answers(
    stores: Stores, runs: list[str], hosts: set[str] | None, after: list[Domain]
) -> tuple[str, dict[str, Domain]]:
    """The last of the runs in which any domain answered, and its domains.

    A site that was down then is taken from the last night on which it was up.
    """

    def answers(run: str) -> dict[str, Domain]:
        return {name: d for name, d in stores.domains([run], hosts).items() if d.counts.answers}

    earlier = reversed(runs)
    last, before = next(
        ((run, found) for run in earlier if (found := answers(run))), (runs[-1], {})
    )
    missing = {domain.name for domain in after} - before.keys()
    if missing and len(runs) > 1:
        hosts = {host for host in hosts or stores.hosts() if stores.names[host] in missing}
        for run in earlier:
            before |= answers(run) if hosts else {}
            hosts = {host for host in hosts if stores.names[host] not in before}
    return last, before


def _hosts_of(domain: str, stores: Stores) -> set[str]:
    wanted = domain.lower().strip(".")
    with suppress(UnicodeError):  # what is no domain matches no host
        wanted = wanted.encode("idna").decode()
    hosts = {host for host in stores.hosts() if host == wanted or host.endswith(f".{wanted}")}
    if not hosts:
        raise StoreError(f"no pages of {domain} were recorded")
    return hosts
