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
    by_domain,
    pattern_totals,
    ranked,
    totals_of,
)
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import Pattern, Row, StoreError, retry_while_locked

LATEST = "latest"
# Samples and histories for all domains would make a large report slow. --domain gives any other's.
DETAILED_DOMAINS = 1000
HISTORY_RUNS = 30

History = dict[str, Counts]


@dataclass(frozen=True)
class Report:
    """With a `comparison`, the `runs` are the two compared, and `domains` the later one's."""

    runs: list[str]
    domains: list[Domain]
    comparison: Comparison | None = None
    is_drill_down: bool = False
    histories: dict[str, History] = field(default_factory=dict)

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
        return {
            *(domain.name for domain in self.domains[:DETAILED_DOMAINS]),
            *(trend.domain for trend in islice(trends, DETAILED_DOMAINS)),
        }


class Stores:
    """Several stores, read as one. A store that is named twice counts once."""

    def __init__(self, locations: Sequence[str]) -> None:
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
) -> Report:
    """`compared` names two runs, or is empty for the latest two."""
    stores, names = Stores(locations), DomainNames()
    hosts = _hosts_of(domain, stores) if domain else None
    known = list(stores.runs)
    if compared is None:
        past = list(dict.fromkeys(map(stores.run_named, runs))) or known
        # The latest run comes first, so that its samples are the ones that are kept.
        domains = ranked(by_domain(stores.rows(reversed(past), hosts), names).values())
        report = Report(past, domains, None, bool(domain))
    else:
        pair = list(map(stores.run_named, compared)) or known[-2:]
        if len(pair) != 2:
            raise StoreError(
                f"a comparison needs two runs, not {len(pair)}; --run latest shows one"
            )
        before, after = (by_domain(stores.rows([run], hosts), names) for run in pair)
        if not compared:
            _add_from_earlier_runs(before, after, known[-HISTORY_RUNS:-2], stores, names)
        domains = ranked(after.values())
        report = Report(pair, domains, compare(before, domains), bool(domain))
        past = known[: max(map(known.index, pair)) + 1]
    if with_histories and len(past) > 1:
        hosts = hosts or {host for host in stores.hosts() if names[host] in report.detailed}
        for run in [run for run in known if run in past][-HISTORY_RUNS:]:
            for name, found in by_domain(stores.rows([run], hosts), names).items():
                report.histories.setdefault(name, {})[run] = found.counts
    return report


def _add_from_earlier_runs(
    before: dict[str, Domain],
    after: dict[str, Domain],
    runs: list[str],
    stores: Stores,
    names: DomainNames,
) -> None:
    """A site that was down last night is compared with the last night on which it was up."""
    if runs and (missing := after.keys() - before.keys()):
        hosts = {host for host in stores.hosts() if names[host] in missing}
        for run in reversed(runs):
            before |= by_domain(stores.rows([run], hosts), names) if hosts else {}
            hosts = {host for host in hosts if names[host] not in before}


def _hosts_of(domain: str, stores: Stores) -> set[str]:
    wanted = domain.lower().strip(".")
    with suppress(UnicodeError):  # what is no domain matches no host
        wanted = wanted.encode("idna").decode()
    hosts = {host for host in stores.hosts() if host == wanted or host.endswith(f".{wanted}")}
    if not hosts:
        raise StoreError(f"no pages of {domain} were recorded")
    return hosts
