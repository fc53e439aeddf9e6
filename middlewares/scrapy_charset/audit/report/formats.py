"""A report as JSON, as CSV, and as a block of settings."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TextIO

from scrapy_charset.audit.report.advice import advice_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.comparison import Change, Comparison
from scrapy_charset.audit.report.declared import matrix_of, unmended_labels
from scrapy_charset.audit.report.summary import Domain, Profile
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.safe_text import spreadsheet_cell

_encode = json.JSONEncoder(check_circular=False).encode


def write_json(report: Report, out: TextIO) -> None:
    """A domain to a line. What many domains share is encoded once, which halves the time."""
    head: dict[str, object] = {"runs": report.runs, "totals": report.totals}
    if report.comparison:
        head["trends"] = [trend.to_dict() for trend in report.comparison.trends]
        head["changes"] = [change._asdict() for change in report.comparison.changes]
    head["matrix"] = [cell._asdict() for cell in matrix_of(report.patterns)]
    patterns = {pattern: _members(described(pattern)) for pattern in report.patterns}
    profiles: dict[int, str] = {}

    def line(domain: Domain) -> str:
        is_detailed = domain.name in report.detailed
        entries = ", ".join(
            f'{{"host": {_encode(entry.host)}, "responses": {entry.responses}, '
            f"{patterns[entry.pattern]}"
            + (f', "examples": {_encode(entry.examples())}}}' if is_detailed else "}")
            for entry in domain.entries
        )
        key = id(domain.profile)
        members = profiles.get(key) or profiles.setdefault(key, _profile_members(domain.profile))
        if history := report.histories.get(domain.name):
            runs = [{"run": run, **counts._asdict()} for run, counts in history.items()]
            members += f', "history": {_encode(runs)}'
        return f'{{"domain": {_encode(domain.name)}, {members}, "patterns": [{entries}]}}'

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


def _profile_members(profile: Profile) -> str:
    named = {"findings": profile.findings, "statuses": profile.statuses}
    return _members(profile.counts._asdict() | named)


def _members(record: dict[str, Any]) -> str:
    return _encode(record)[1:-1]


def write_csv(report: Report, out: TextIO) -> None:
    rows = _change_rows(report.comparison) if report.comparison else _pattern_rows(report)
    csv.writer(out).writerows(rows)


def _pattern_rows(report: Report) -> Iterator[Iterable[object]]:
    yield ("domain", "host", "responses", *Pattern._fields, "advice", "example_url")
    for domain in report.domains:
        name = spreadsheet_cell(domain.name)
        for entry in domain.entries:
            host, url = spreadsheet_cell(entry.host), spreadsheet_cell(entry.first_url())
            yield (name, host, entry.responses, *_pattern_cells(entry.pattern), url)


@lru_cache(maxsize=4096)
def _pattern_cells(pattern: Pattern) -> list[str]:
    return [spreadsheet_cell(value) for value in (*pattern, advice_for(pattern))]


def _change_rows(comparison: Comparison) -> Iterator[Iterable[object]]:
    def cells(change: Change) -> tuple[object, ...]:
        name, began, stopped, *garbled = change
        return spreadsheet_cell(name), " ".join(began), " ".join(stopped), *garbled

    yield (*Change._fields, "direction", "summary")
    changes = {change.domain: change for change in comparison.changes}
    for trend in comparison.trends:
        plain = Change(trend.domain, [], [], trend.before.garbled, trend.after.garbled)
        change = changes.pop(trend.domain, plain)
        yield (*cells(change), trend.direction, spreadsheet_cell(trend.summary()))
    yield from ((*cells(change), "", "") for change in changes.values())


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
