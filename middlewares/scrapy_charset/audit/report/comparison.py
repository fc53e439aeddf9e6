"""What has changed from one run to another."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from scrapy_charset.audit.report.causes import Cause, causes_of
from scrapy_charset.audit.report.chance import Shares, is_beyond_chance, threshold_for
from scrapy_charset.audit.report.summary import Counts, Domain
from scrapy_charset.audit.store.records import UNANSWERED, Outcome
from scrapy_charset.explanation import counted
from scrapy_charset.provenance import Finding, Status
from scrapy_charset.safe_text import printable

# The gravest first. A domain's trend is that of the first which has risen, or else has fallen.
MEASURES = ("lost", "binary", "garbled")


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    NEW = "new"
    DOWN = "down"
    GONE = "gone"


# The headings under which a report lists domains, in order.
GROUPS = {
    "more-lost": "Worse, with more text lost",
    "more-binary": "Worse, with more responses that are no text",
    "more-garbled": "Worse for stock Scrapy",
    Direction.DOWN: "Down",
    Direction.GONE: "Gone",
    Direction.BETTER: "Better",
    Direction.NEW: "New, with garbled or lost pages",
}


class Change(NamedTuple):
    """Findings that began or stopped, on however few pages."""

    domain: str
    began: list[str]
    stopped: list[str]
    garbled_before: int
    garbled_after: int
    run_before: str


@dataclass(frozen=True, slots=True)
class Trend:
    """`before` is from the `run_before`, which `is_older` if the domain missed the usual one."""

    domain: str
    direction: Direction
    measure: str
    before: Counts
    after: Counts
    run_before: str | None
    is_older: bool = False
    changed: tuple[Cause, ...] = ()
    corrected: int = 0

    @property
    def group(self) -> str:
        return f"more-{self.measure}" if self.direction is Direction.WORSE else self.direction

    def summary(self) -> str:
        return printable(" ".join(self._sentences()))

    def _sentences(self) -> Iterator[str]:
        before, after = self.before, self.after
        if self.direction is Direction.NEW:
            yield f"Not read in the earlier run. {self._share(after)} pages are {self.measure}."
        elif self.direction in (Direction.DOWN, Direction.GONE):
            yield from self._on_absence()
        else:
            what = "Binary responses" if self.measure == "binary" else f"{self.measure} pages"
            yield f"{what.capitalize()} went from {self._share(before)} to {self._share(after)}."
            yield from (cause.sentence() for cause in self.changed)
            if self.group == "more-garbled":
                most = "all" if self.corrected == after.garbled else f"{self.corrected:,}"
                yield f"scrapy-charset corrects {most} of them."
            if self.is_older:
                yield f"This is since run {self.run_before}, the last that read the domain."

    def _on_absence(self) -> Iterator[str]:
        after = self.after
        if after.unanswered:
            errors = counted(after.unanswered, "request")
            yield f"The server answered {errors} with an error, such as 503 or 429."
        if after.binary:
            yield f"It sent {counted(after.binary, 'binary response')} as text."
        if self.direction is Direction.GONE:
            yield "No response was recorded."
        else:
            yield f"Pages read: {after.responses:,}." if after.responses else "No page was read."
        if self.run_before is not None:
            yield f"Run {self.run_before} read {counted(self.before.responses, 'page')}."

    def _share(self, counts: Counts) -> str:
        whole = counts.answers if self.measure == "binary" else counts.responses
        return f"{getattr(counts, self.measure):,} of {whole:,}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "domain": self.domain,
            "direction": str(self.direction),
            "measure": self.measure,
            "run_before": self.run_before,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "changed": [cause._asdict() for cause in self.changed],
            "summary": self.summary(),
        }


class Comparison(NamedTuple):
    """The `missing` domains are down or gone. Too little of them was read to give a trend."""

    trends: list[Trend]
    missing: list[Trend]
    changes: list[Change]

    def going(self, direction: Direction) -> list[Trend]:
        return [trend for trend in self.trends if trend.direction is direction]

    def groups(self) -> dict[str, list[Trend]]:
        groups: dict[str, list[Trend]] = {group: [] for group in GROUPS}
        for trend in chain(self.trends, self.missing):
            groups[trend.group].append(trend)
        return {group: trends for group, trends in groups.items() if trends}


class _Pair(NamedTuple):
    """Unless it `is_full`, one of its runs did not count unsure pages and unread responses."""

    old: Domain
    new: Domain
    is_full: bool

    def tests(self) -> tuple[Shares, Shares, Shares]:
        """One for each of the MEASURES."""
        old, new = self.old.counts, self.new.counts
        return (
            Shares(old.lost, old.responses, new.lost, new.responses),
            Shares(old.binary, old.answers, new.binary, new.answers) if self.is_full else _NO_TEST,
            Shares(old.garbled, old.responses, new.garbled, new.responses),
        )


_NO_TEST = Shares(0, 0, 0, 0)


def compare(
    before: Mapping[str, Domain],
    after: list[Domain],
    run: str = "",
    full_runs: Collection[str] = (),
) -> Comparison:
    """The domains `before` have answered. They are from the `run`, or from one before it."""
    pairs = [
        _Pair(old, new, old.run in full_runs and new.run in full_runs)
        for new in after
        if (old := before.get(new.name))
    ]
    tests = [pair.tests() for pair in pairs]
    threshold = threshold_for(chain.from_iterable(tests))
    moved = {s for s in set(chain.from_iterable(tests)) if is_beyond_chance(s, threshold)}
    trends = [
        _trend(pair, moved, run)
        for pair, shares in zip(pairs, tests, strict=True)
        if not moved.isdisjoint(shares)
    ]
    trends.sort(key=lambda trend: (list(GROUPS).index(trend.group), -_pages_moved(trend)))
    explained = {trend.domain for trend in trends if trend.measure == "binary"}
    missing = [
        trend
        for trend in _missing(before, after, full_runs, threshold)
        if trend.domain not in explained
    ]
    missing.sort(key=lambda trend: (trend.direction, -trend.before.responses))
    trends += _newcomers([domain for domain in after if domain.name not in before])
    return Comparison(trends, missing, list(_changes(pairs)))


def _trend(pair: _Pair, moved: set[Shares], run: str) -> Trend:
    old, new, _ = pair
    found = [test for test in zip(pair.tests(), MEASURES, strict=True) if test[0] in moved]
    shares, measure = max(found, key=lambda test: test[0].has_risen)
    return Trend(
        new.name,
        Direction.WORSE if shares.has_risen else Direction.BETTER,
        measure,
        old.counts,
        new.counts,
        old.run,
        old.run != run,
        tuple(causes_of(old, new, measure, shares.has_risen)),
        sum(
            entry.responses
            for entry in new.entries
            if entry.pattern.stock == Outcome.GARBLED and entry.pattern.status != Status.LOST
        ),
    )


def _pages_moved(trend: Trend) -> float:
    expected = getattr(trend.before, trend.measure) / trend.before.answers * trend.after.answers
    return float(abs(getattr(trend.after, trend.measure) - expected))


def _missing(
    before: Mapping[str, Domain], after: list[Domain], full_runs: Collection[str], threshold: float
) -> Iterator[Trend]:
    for new in after:
        if not (now := new.counts).unanswered and now.responses:
            continue
        old = before.get(new.name)
        was = old.counts if old else Counts()
        errors = Shares(
            was.unanswered,
            was.unanswered + was.answers,
            now.unanswered,
            now.unanswered + now.answers,
        )
        is_failing = (
            now.unanswered > now.answers
            and (old and old.run in full_runs)
            and errors.has_risen
            and is_beyond_chance(errors, threshold)
        )
        if is_failing or (not now.responses and (was.responses or not now.binary)):
            yield Trend(new.name, Direction.DOWN, UNANSWERED, was, now, old.run if old else None)
    names = {domain.name for domain in after}
    for name, old in before.items():
        if name not in names:
            yield Trend(name, Direction.GONE, "responses", old.counts, Counts(), old.run)


def _newcomers(domains: list[Domain]) -> Iterator[Trend]:
    """A new domain with nothing wrong is no news."""
    for domain in domains:
        counts = domain.counts
        if counts.garbled or counts.lost:
            measure = "lost" if counts.lost >= counts.garbled else "garbled"
            yield Trend(domain.name, Direction.NEW, measure, Counts(), counts, None)


def _changes(pairs: list[_Pair]) -> Iterator[Change]:
    for old, new, is_full in pairs:
        was, now = old.profile.findings.keys(), new.profile.findings.keys()
        if was != now and old.counts.responses and new.counts.responses:
            uncounted = set() if is_full else {Finding.UNSURE}
            began, stopped = sorted(now - was - uncounted), sorted(was - now - uncounted)
            if began or stopped:
                garbled = old.counts.garbled, new.counts.garbled
                yield Change(new.name, began, stopped, *garbled, old.run)
