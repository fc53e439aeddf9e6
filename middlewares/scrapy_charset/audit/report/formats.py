"""A report as JSON, as CSV, and as a block of settings."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TextIO

from scrapy_charset.audit.report.advice import Hint, advice_for, hint_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.comparison import Change, Comparison
from scrapy_charset.audit.report.declared import matrix_of, unmended_labels
from scrapy_charset.audit.report.summary import Domain, Entry, Profile
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.provenance import Finding
from scrapy_charset.safe_text import spreadsheet_cell

_encode = json.JSONEncoder(check_circular=False).encode


def write_json(report: Report, out: TextIO) -> None:
    """A domain to a line. What many domains share is encoded once, which halves the time."""
    head: dict[str, object] = {"runs": report.runs, "totals": report.totals}
    if report.comparison:
        head["trends"] = [trend.to_dict() for trend in report.comparison.trends]
        head["missing"] = [trend.to_dict() for trend in report.comparison.missing]
        head["changes"] = [change._asdict() for change in report.comparison.changes]
    head["matrix"] = [cell._asdict() for cell in matrix_of(report.patterns)]
    patterns = {pattern: _members(described(pattern)) for pattern in report.patterns}
    profiles: dict[int, str] = {}

    def member(entry: Entry, domain: Domain, hint: Hint | None) -> str:
        members = patterns[entry.pattern]
        if hint:
            members = _members(described(entry.pattern) | {"advice": _advice(entry.pattern, hint)})
        if domain.name in report.detailed:
            members += f', "examples": {_encode(entry.examples())}'
        return f'{{"host": {_encode(entry.host)}, "responses": {entry.responses}, {members}}}'

    def line(domain: Domain) -> str:
        hint = hint_for(domain)
        pages: list[str] = []
        unread: list[str] = []
        for entry in domain.entries:
            (unread if entry.pattern.is_unread else pages).append(member(entry, domain, hint))
        key = id(domain.profile)
        members = profiles.get(key) or profiles.setdefault(key, _profile_members(domain.profile))
        if history := report.histories.get(domain.name):
            runs = [{"run": run, **found.counts._asdict()} for run, found in history.items()]
            members += f', "history": {_encode(runs)}'
        members += f', "patterns": [{", ".join(pages)}], "unread": [{", ".join(unread)}]'
        return f'{{"domain": {_encode(domain.name)}, {members}}}'

    out.write(f'{{{_members(head)}, "domains": [')
    out.writelines(f"{',' * bool(n)}\n{line(domain)}" for n, domain in enumerate(report.domains))
    out.write("\n]}\n")


def described(pattern: Pattern) -> dict[str, Any]:
    return pattern._asdict() | {
        "header": pattern.header or None,
        "meta": pattern.meta or None,
        "findings": pattern.findings.split(),
        "advice": advice_for(pattern),
    }


def _advice(pattern: Pattern, hint: Hint | None) -> str:
    advice = advice_for(pattern)
    return (
        f"{advice} {hint.reason} {hint.line}"
        if hint and Finding.UNSURE in pattern.findings
        else advice
    )


def _profile_members(profile: Profile) -> str:
    named = {"findings": profile.findings, "statuses": profile.statuses}
    return _members(profile.counts._asdict() | named)


def _members(record: dict[str, Any]) -> str:
    return _encode(record)[1:-1]


def write_csv(report: Report, out: TextIO) -> None:
    rows = _change_rows(report.comparison) if report.comparison else _pattern_rows(report)
    csv.writer(out).writerows(rows)


def _pattern_rows(report: Report) -> Iterator[Iterable[object]]:
    """Unread responses have a column of their own, so that `responses` adds up to the pages."""
    yield (
        "domain",
        "host",
        "responses",
        *Pattern._fields,
        "advice",
        "example_url",
        "sample",
        "unread",
    )
    for domain in report.domains:
        name, hint = spreadsheet_cell(domain.name), hint_for(domain)
        for entry in domain.entries:
            example, unread = entry.first_example(), entry.responses * entry.pattern.is_unread
            yield (
                name,
                spreadsheet_cell(entry.host),
                entry.responses - unread,
                *_pattern_cells(entry.pattern, hint),
                spreadsheet_cell(example.get("url")),
                _sample_cell(example),
                unread,
            )


def _sample_cell(example: dict[str, Any]) -> str:
    """Only the text that a person must judge."""
    if readings := example.get("readings"):
        return spreadsheet_cell(" | ".join(f"{name}: {text}" for name, text in readings.items()))
    return spreadsheet_cell(example["lost"]) if "lost" in example else ""


@lru_cache(maxsize=4096)
def _pattern_cells(pattern: Pattern, hint: Hint | None) -> list[str]:
    return [spreadsheet_cell(value) for value in (*pattern, _advice(pattern, hint))]


def _change_rows(comparison: Comparison) -> Iterator[Iterable[object]]:
    def cells(change: Change, *of_trend: str) -> Iterable[object]:
        name, began, stopped, *garbled, run = change
        texts = name, " ".join(began), " ".join(stopped)
        return *map(spreadsheet_cell, texts), *garbled, *map(spreadsheet_cell, (*of_trend, run))

    yield (*Change._fields[:-1], "direction", "summary", "measure", "run_before")
    changes = {change.domain: change for change in comparison.changes}
    for trend in (*comparison.trends, *comparison.missing):
        garbled = trend.before.garbled, trend.after.garbled
        plain = Change(trend.domain, [], [], *garbled, trend.run_before or "")
        yield cells(
            changes.pop(trend.domain, plain), trend.direction, trend.summary(), trend.measure
        )
    yield from (cells(change, "", "", "") for change in changes.values())


def write_aliases(report: Report, out: TextIO) -> None:
    """An alias holds for every site, so a label whose pages disagree is left as a comment."""
    out.write("CHARSET_ALIASES = {\n")
    for raw, encodings in unmended_labels(report.patterns).items():
        seen = ", ".join(f"{pages:,} in {name}" for name, pages in encodings.most_common())
        if len(encodings) == 1:
            out.write(f"    {raw!a}: {next(iter(encodings))!a},  # pages: {seen}\n")
        else:
            out.write(f"    # {raw!a} fits no one encoding (pages: {seen or 'all ASCII'})\n")
    out.write("}\n")
