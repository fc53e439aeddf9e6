"""Rows from stores, merged and ranked by domain."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, count
from typing import Any, NamedTuple

from scrapy_charset.audit.domains import registrable_domain
from scrapy_charset.audit.store.records import MOST_EXAMPLES, UNANSWERED, Outcome, Pattern, Row
from scrapy_charset.masking import is_shortened, masked
from scrapy_charset.provenance import WRONG_LABELS, Finding, Status

MISLABELLED = "mislabelled"
# What a reader should see first comes first. Text that is gone is worse than text that we correct.
TROUBLES = (Status.LOST, Status.BINARY, Finding.UNSURE, Outcome.GARBLED)
TONES = (*TROUBLES, Outcome.GUESSED, Outcome.RIGHT, UNANSWERED)

_decode = json.JSONDecoder().raw_decode


class Counts(NamedTuple):
    """The columns of every table. The last two are no pages, and are not among `responses`."""

    responses: int = 0
    garbled: int = 0
    guessed: int = 0
    mislabelled: int = 0
    repaired: int = 0
    lost: int = 0
    unsure: int = 0
    binary: int = 0
    unanswered: int = 0

    @property
    def answers(self) -> int:
        return self.responses + self.binary


@lru_cache(maxsize=4096)
def names_of(pattern: Pattern) -> tuple[str, ...]:
    """Each name under which a page with this pattern is counted."""
    if pattern.is_unread:
        return (pattern.status,)
    findings = pattern.findings.split()
    mislabelled = [] if WRONG_LABELS.isdisjoint(findings) else [MISLABELLED]
    return ("responses", pattern.status, pattern.stock, *findings, *mislabelled)


@lru_cache(maxsize=4096)
def tone_of(pattern: Pattern) -> str:
    """The one name that says the most."""
    return next(filter(names_of(pattern).__contains__, TONES))


def totals_of(patterns: Iterable[tuple[Pattern, int]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for pattern, pages in patterns:
        for name in names_of(pattern):
            totals[name] += pages
    return totals


class Profile(NamedTuple):
    """What some patterns add up to. `flawed` pages have a finding; the `share` is in trouble."""

    counts: Counts
    flawed: int
    findings: dict[str, int]
    statuses: dict[str, int]
    tones: dict[str, int]
    share: float


# In a broad crawl, most domains have a few pages of the same few patterns.
@lru_cache(maxsize=65536)
def _profile(patterns: tuple[tuple[Pattern, int], ...]) -> Profile:
    findings: dict[str, int] = {}
    statuses: dict[str, int] = {}
    tones: dict[str, int] = {}
    counts = dict.fromkeys(Counts._fields, 0)
    flawed = 0
    for pattern, pages in patterns:
        flawed += pages if pattern.findings else 0
        tone = tone_of(pattern)
        tones[tone] = tones.get(tone, 0) + pages
        if not pattern.is_unread:
            statuses[pattern.status] = statuses.get(pattern.status, 0) + pages
        for finding in pattern.findings.split():
            findings[finding] = findings.get(finding, 0) + pages
        for name in names_of(pattern):
            if name in counts:
                counts[name] += pages
    total = Counts(*counts.values())
    share = sum([tones.get(tone, 0) for tone in TROUBLES]) / (total.answers or 1)
    return Profile(total, flawed, findings, statuses, tones, share)


@dataclass(slots=True)
class Entry:
    """The pages of one host that follow one pattern."""

    host: str
    pattern: Pattern
    responses: int
    example_lines: str

    def examples(self) -> list[dict[str, Any]]:
        found = json.loads(f"[{','.join(filter(None, self.example_lines.splitlines()))}]")
        distinct = list({example["url"]: example for example in found}.values())
        # Release 0.1.0 stored its samples unmasked.
        return [
            example
            | {
                "scrapy": masked(example["scrapy"]),
                "resolved": masked(example["resolved"]),
                "shortened": is_shortened(example["url"]),
            }
            for example in distinct[:MOST_EXAMPLES]
        ]

    def first_example(self) -> dict[str, Any]:
        line = self.example_lines.lstrip().partition("\n")[0]
        return _decode(line)[0] if line else {}


@dataclass(slots=True)
class Domain:
    """`entries` has the worst first. `run` is the one that its first row came from."""

    name: str
    entries: list[Entry]
    run: str = ""
    profile: Profile = field(init=False)

    def __post_init__(self) -> None:
        if len(self.entries) > 1:
            self.entries.sort(
                key=lambda e: (_harmlessness(e.pattern), -e.responses, e.host, e.pattern)
            )
        self.profile = _profile(tuple([(e.pattern, e.responses) for e in self.entries]))

    @property
    def counts(self) -> Counts:
        return self.profile.counts


@lru_cache(maxsize=4096)
def _harmlessness(pattern: Pattern) -> int:
    return 2 * TONES.index(tone_of(pattern)) + (not pattern.findings)


class DomainNames(dict[str, str]):
    """Each host's domain, looked up once."""

    def __missing__(self, host: str) -> str:
        name = self[host] = registrable_domain(host)
        return name


def by_domain(rows: Iterable[Row], names: DomainNames) -> dict[str, Domain]:
    patterns: dict[tuple[str, ...], Pattern] = {}
    entries: dict[tuple[str, Pattern], Entry] = {}
    grouped: dict[str, tuple[list[Entry], str]] = {}
    for row in rows:
        host, fields = row[1], row[2:8]
        pattern = patterns.get(fields) or patterns.setdefault(fields, Pattern(*fields))
        if entry := entries.get((host, pattern)):
            entry.responses += row[8]
            if entry.example_lines.count("\n") < MOST_EXAMPLES:
                entry.example_lines += f"\n{row[9]}" if row[9] else ""
        else:
            entry = entries[host, pattern] = Entry(host, pattern, row[8], row[9])
            grouped.setdefault(names[host], ([], row[0]))[0].append(entry)
    return {name: Domain(name, *found) for name, found in grouped.items()}


def ranked(domains: Iterable[Domain]) -> list[Domain]:
    """The domains on which stock Scrapy garbles the most pages come first."""

    def rank(domain: Domain) -> tuple[int, int, int, int, str]:
        counts, flawed = domain.profile[:2]
        others = counts.lost + counts.unsure + counts.binary
        return -counts.garbled, -others, -flawed, -counts.responses, domain.name

    return sorted(domains, key=rank)


def worst_by(names: Iterable[str], domains: list[Domain], most: int) -> Iterator[Domain]:
    """The `most` worst by each name: of a count, of a finding, or "share". Of equals, the first."""
    profiles = [domain.profile for domain in domains]
    columns = dict(
        zip(Counts._fields, zip(*[p.counts for p in profiles], strict=True), strict=False)
    )
    columns["share"] = tuple([profile.share for profile in profiles])
    findings = [profile.findings for profile in profiles]
    for name in names:
        scores = columns.get(name) or [found.get(name, 0) for found in findings]
        places = sorted(compress(count(), scores), key=scores.__getitem__, reverse=True)
        yield from (domains[place] for place in places[:most])


def pattern_totals(domains: Iterable[Domain]) -> Counter[Pattern]:
    totals: Counter[Pattern] = Counter()
    for domain in domains:
        for entry in domain.entries:
            totals[entry.pattern] += entry.responses
    return totals
