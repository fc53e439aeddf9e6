"""What has changed from one run to another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from scrapy_charset.audit.report.chance import Shares, is_beyond_chance, threshold_for
from scrapy_charset.audit.report.summary import Counts, Domain, names_of
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.safe_text import printable

MEASURES = ("garbled", "lost")
_PARTS = {
    "header": "header's label",
    "meta": "document's label",
    "encoding": "encoding",
    "findings": "findings",
}


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    NEW = "new"


class Change(NamedTuple):
    """Findings that began or stopped, on however few pages."""

    domain: str
    began: list[str]
    stopped: list[str]
    garbled_before: int
    garbled_after: int


class Cause(NamedTuple):
    what: str
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class Trend:
    domain: str
    direction: Direction
    measure: str
    before: Counts
    after: Counts
    changed: list[Cause]

    def summary(self) -> str:
        def share(counts: Counts) -> str:
            return f"{getattr(counts, self.measure):,} of {counts.responses:,}"

        if self.direction is Direction.NEW:
            return f"Not in the earlier run. {share(self.after)} pages are {self.measure}."
        pages = f"{self.measure.capitalize()} pages"
        sentences = [f"{pages} went from {share(self.before)} to {share(self.after)}."]
        sentences += (
            f"The {_PARTS[what]} went from {before or 'none'} to {after or 'none'}."
            for what, before, after in self.changed
        )
        return printable(" ".join(sentences))

    def to_dict(self) -> dict[str, Any]:
        return {
            "domain": self.domain,
            "direction": str(self.direction),
            "measure": self.measure,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "changed": [cause._asdict() for cause in self.changed],
            "summary": self.summary(),
        }


class Comparison(NamedTuple):
    trends: list[Trend]
    changes: list[Change]

    def going(self, direction: Direction) -> list[Trend]:
        return [trend for trend in self.trends if trend.direction is direction]


def compare(before: Mapping[str, Domain], after: list[Domain]) -> Comparison:
    pairs = [(before[new.name], new) for new in after if new.name in before]
    tests = [_shares(old.counts, new.counts) for old, new in pairs]
    threshold = threshold_for(chain.from_iterable(tests))
    moved = {s for s in set(chain.from_iterable(tests)) if is_beyond_chance(s, threshold)}
    trends = [
        _trend(old, new, moved)
        for (old, new), both in zip(pairs, tests, strict=True)
        if not moved.isdisjoint(both)
    ]
    trends.sort(key=lambda trend: (trend.direction is Direction.BETTER, -_pages_moved(trend)))
    trends += _newcomers([domain for domain in after if domain.name not in before])
    return Comparison(trends, list(_changes(pairs)))


def _shares(old: Counts, new: Counts) -> tuple[Shares, Shares]:
    return (
        Shares(old.garbled, old.responses, new.garbled, new.responses),
        Shares(old.lost, old.responses, new.lost, new.responses),
    )


def _trend(old: Domain, new: Domain, moved: set[Shares]) -> Trend:
    """If one measure has risen and the other has fallen, the domain is worse."""
    tests = zip(_shares(old.counts, new.counts), MEASURES, strict=True)
    found = [(shares.has_risen, measure) for shares, measure in tests if shares in moved]
    is_worse, measure = max(found)
    direction = Direction.WORSE if is_worse else Direction.BETTER
    causes = _causes(old, new, measure, is_worse)
    return Trend(new.name, direction, measure, old.counts, new.counts, causes)


def _pages_moved(trend: Trend) -> float:
    expected = getattr(trend.before, trend.measure) / trend.before.responses * trend.after.responses
    return float(abs(getattr(trend.after, trend.measure) - expected))


def _causes(old: Domain, new: Domain, measure: str, is_worse: bool) -> list[Cause]:
    """How the pattern that has gained the most pages differs from the one that has lost most."""
    gains: dict[Pattern, float] = {}
    for sign, domain in ((-1, old), (1, new)):
        for entry in domain.entries:
            share = entry.responses / domain.counts.responses
            gains[entry.pattern] = gains.get(entry.pattern, 0) + sign * share
    lost_ground, gained = (
        choose((p for p in gains if (measure in names_of(p)) == is_bad), key=gains.__getitem__)
        for choose, is_bad in ((min, not is_worse), (max, is_worse))
    )
    causes = [
        Cause(part, getattr(lost_ground, part) or None, getattr(gained, part) or None)
        for part in _PARTS
        if getattr(lost_ground, part) != getattr(gained, part)
    ]
    # Other findings follow from a label or an encoding that has changed.
    return [cause for cause in causes if cause.what != "findings"] or causes


def _newcomers(domains: list[Domain]) -> Iterator[Trend]:
    """A new domain with nothing wrong is no news."""
    for domain in domains:
        counts = domain.counts
        if counts.garbled or counts.lost:
            measure = "lost" if counts.lost > counts.garbled else "garbled"
            yield Trend(domain.name, Direction.NEW, measure, Counts(), counts, [])


def _changes(pairs: list[tuple[Domain, Domain]]) -> Iterator[Change]:
    for old, new in pairs:
        was, now = old.profile.findings.keys(), new.profile.findings.keys()
        if was != now:
            began, stopped = sorted(now - was), sorted(was - now)
            yield Change(new.name, began, stopped, old.counts.garbled, new.counts.garbled)
