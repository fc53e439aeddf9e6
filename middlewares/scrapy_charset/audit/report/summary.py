"""Rows from stores, merged and ranked by domain."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from scrapy_charset.audit.domains import registrable_domain
from scrapy_charset.audit.report.advice import advice_for
from scrapy_charset.audit.store.records import (
    ASCII,
    MOST_EXAMPLES,
    OTHER_LABELS,
    Outcome,
    Pattern,
    Row,
)
from scrapy_charset.provenance import Finding
from scrapy_charset_aliases import mend

_decode = json.JSONDecoder().raw_decode
_pattern = lru_cache(maxsize=4096)(Pattern)


@dataclass(slots=True)
class Entry:
    """The pages of one host that follow one pattern."""

    host: str
    pattern: Pattern
    responses: int
    example_lines: str

    def examples(self) -> list[dict[str, str]]:
        found = json.loads(f"[{','.join(filter(None, self.example_lines.splitlines()))}]")
        return list({example["url"]: example for example in found}.values())[:MOST_EXAMPLES]

    def first_url(self) -> str:
        line = self.example_lines.lstrip().partition("\n")[0]
        return str(_decode(line)[0]["url"]) if line else ""

    def to_dict(self, with_examples: bool) -> dict[str, Any]:
        details = {"host": self.host, "responses": self.responses, **_describe(self.pattern)}
        return details | {"examples": self.examples()} if with_examples else details


@lru_cache(maxsize=4096)
def _describe(pattern: Pattern) -> dict[str, Any]:
    return pattern._asdict() | {
        "header": pattern.header or None,
        "meta": pattern.meta or None,
        "findings": pattern.findings.split(),
        "advice": advice_for(pattern),
    }


@dataclass(slots=True)
class Domain:
    name: str
    responses: int = 0
    garbled: int = 0
    guessed: int = 0
    flawed: int = 0
    entries: list[Entry] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.responses += entry.responses
        if entry.pattern.findings:
            self.flawed += entry.responses
        if entry.pattern.stock == Outcome.GARBLED:
            self.garbled += entry.responses
        elif entry.pattern.stock == Outcome.GUESSED:
            self.guessed += entry.responses

    def findings(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for entry in self.entries:
            for finding in entry.pattern.findings.split():
                counts[finding] = counts.get(finding, 0) + entry.responses
        return counts

    def statuses(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for entry in self.entries:
            counts[entry.pattern.status] = counts.get(entry.pattern.status, 0) + entry.responses
        return counts

    def counts(self) -> tuple[int, ...]:
        """Pages in all, garbled, guessed, repaired and lost: the columns of every table."""
        statuses = self.statuses()
        repaired, lost = statuses.get("repaired", 0), statuses.get("lost", 0)
        return self.responses, self.garbled, self.guessed, repaired, lost

    def worst_first(self) -> list[Entry]:
        if len(self.entries) == 1:
            return self.entries
        return sorted(
            self.entries,
            key=lambda e: (
                e.pattern.stock != Outcome.GARBLED,
                not e.pattern.findings,
                -e.responses,
                e.host,
                e.pattern,
            ),
        )

    def to_dict(self, with_examples: bool) -> dict[str, Any]:
        return {
            "domain": self.name,
            "responses": self.responses,
            "garbled": self.garbled,
            "guessed": self.guessed,
            "findings": self.findings(),
            "statuses": self.statuses(),
            "patterns": [entry.to_dict(with_examples) for entry in self.worst_first()],
        }


def rank_domains(rows: Iterable[Row]) -> list[Domain]:
    """The domains on which stock Scrapy garbles the most pages come first."""
    entries: dict[tuple[str, Pattern], Entry] = {}
    for row in rows:
        key = (row[1], _pattern(*row[2:8]))
        if entry := entries.get(key):
            entry.responses += row[8]
            entry.example_lines += f"\n{row[9]}"
        else:
            entries[key] = Entry(*key, row[8], row[9])
    domains: dict[str, Domain] = {}
    for entry in entries.values():
        name = registrable_domain(entry.host)
        (domains.get(name) or domains.setdefault(name, Domain(name))).add(entry)
    return sorted(domains.values(), key=lambda d: (-d.garbled, -d.flawed, -d.responses, d.name))


def pattern_totals(domains: list[Domain]) -> Counter[Pattern]:
    totals: Counter[Pattern] = Counter()
    for domain in domains:
        for entry in domain.entries:
            totals[entry.pattern] += entry.responses
    return totals


def overall(totals: Counter[Pattern]) -> Counter[str]:
    """Pages under each finding, status and outcome, and under "responses" for all of them."""
    counts: Counter[str] = Counter()
    for pattern, pages in totals.items():
        counts.update(
            dict.fromkeys(
                ["responses", pattern.status, pattern.stock, *pattern.findings.split()], pages
            )
        )
    return counts


def unmended_labels(totals: Counter[Pattern]) -> dict[str, Counter[str]]:
    """For each label that names no encoding, the encodings that its pages were really in."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pattern, pages in totals.most_common():
        if Finding.LABEL_UNKNOWN in pattern.findings:
            for raw in {pattern.header, pattern.meta} - {"", OTHER_LABELS}:
                if not mend(raw).encoding:
                    found[raw][pattern.encoding] += pages * (pattern.encoding != ASCII)
    return {raw: +encodings for raw, encodings in found.items()}


@dataclass(frozen=True, slots=True)
class Change:
    domain: str
    began: list[str]
    stopped: list[str]
    garbled_before: int
    garbled_after: int


def compare(before: list[Domain], after: list[Domain]) -> list[Change]:
    """Findings that began or stopped. A domain that one run did not visit shows neither."""
    earlier = {domain.name: domain for domain in before}
    changes = []
    for domain in after:
        if old := earlier.get(domain.name):
            was, now = old.findings().keys(), domain.findings().keys()
            if was != now:
                changes.append(
                    Change(
                        domain.name,
                        sorted(now - was),
                        sorted(was - now),
                        old.garbled,
                        domain.garbled,
                    )
                )
    return changes
