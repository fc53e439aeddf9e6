"""Why a domain has more or fewer garbled or lost pages than it had."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from frostwork.encoding import resolve_label

from scrapy_charset.audit.report.advice import MEANINGS
from scrapy_charset.audit.report.summary import Domain, names_of
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.provenance import Finding, Status

# A fault is named if it has moved at least this many pages for each one of the greatest.
LEAST_PART = 0.25

_LOSSES = (
    Finding.UNREADABLE,
    Finding.REPLACEMENT_CHARACTERS,
    Finding.INVALID_BYTES,
    Finding.TRUNCATED,
)
_FORCED = "forced"
_PARTS = {"header": "header's label", "meta": "document's label", "encoding": "encoding"}


class Cause(NamedTuple):
    """`what` is a part of a pattern, or "forced". A fault that has spread is `after`."""

    what: str
    before: str | None
    after: str | None

    def sentence(self) -> str:
        if self.what in _PARTS:
            part = _PARTS[self.what]
            return f"The {part} went from {self.before or 'none'} to {self.after or 'none'}."
        if self.what == _FORCED:
            more, encoding = ("More", self.after) if self.after else ("Fewer", self.before)
            return f"{more} pages do not fit {encoding}, which you forced."
        if self.after:
            return f"More pages have the finding {self.after}. {MEANINGS[self.after]}"
        return f"Fewer pages have the finding {self.before}."


def causes_of(old: Domain, new: Domain, measure: str, is_worse: bool) -> list[Cause]:
    """Only what can make a page garbled or lost counts, whatever else changed beside it."""
    if measure == Status.BINARY:
        return []
    # The share of pages that each pattern has on the bad night, less that on the good one.
    gains: defaultdict[Pattern, float] = defaultdict(float)
    for domain, sign in ((old, -1), (new, 1)) if is_worse else ((old, 1), (new, -1)):
        for entry in domain.entries:
            if not entry.pattern.is_unread:
                gains[entry.pattern] += sign * entry.responses / domain.counts.responses
    sound = min((p for p in gains if measure not in names_of(p)), key=gains.__getitem__)
    faulty: defaultdict[str, list[Pattern]] = defaultdict(list)
    for pattern in gains:
        for fault in _faults(pattern, measure) if measure in names_of(pattern) else ():
            faulty[fault].append(pattern)
    moved = {fault: sum(map(gains.__getitem__, some)) for fault, some in faulty.items()}
    causes = []
    for fault in sorted(moved, key=moved.__getitem__, reverse=True):
        if moved[fault] <= LEAST_PART * max(moved.values()):
            break
        bad = max(faulty[fault], key=gains.__getitem__)
        if fault in _PARTS:
            values = getattr(sound, fault) or None, getattr(bad, fault) or None
        elif fault == _FORCED:
            values = None, bad.encoding
        else:
            fault, values = "findings", (None, fault)
        if values[0] != values[1]:
            causes.append(Cause(fault, *(values if is_worse else reversed(values))))
    return causes


def _faults(pattern: Pattern, measure: str) -> Iterator[str]:
    """The findings and the parts of a pattern that make its pages garbled, or lost."""
    findings = pattern.findings.split()
    if measure == Status.LOST:
        losses = filter(findings.__contains__, _LOSSES)
        yield from [_FORCED] if pattern.is_wrongly_forced else losses
        return
    repaired = [Finding.INVALID_BYTES] * (pattern.status == Status.REPAIRED)
    damage = [Finding.DOUBLE_ENCODED, Finding.MIXED, Finding.BOM_WRONG, *repaired]
    yield from (found := [finding for finding in damage if finding in findings])
    # Scrapy obeys the first label that it knows, so a later one can do no harm.
    if resolve_label(pattern.header):
        yield from ("header", "encoding") if Finding.HEADER_WRONG in findings else ()
    elif Finding.META_WRONG in findings if resolve_label(pattern.meta) else not found:
        yield from _PARTS
