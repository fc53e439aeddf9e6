"""A report as JSON, as CSV, and as a block of settings."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import lru_cache
from typing import TextIO

from scrapy_charset.audit.report.advice import advice_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.summary import unmended_labels
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.safe_text import spreadsheet_cell

# Parsing every example would double the time of a large report; --domain shows any domain's.
DOMAINS_WITH_EXAMPLES = 1000

_CHANGE_COLUMNS = ("domain", "began", "stopped", "garbled_before", "garbled_after")


def write_json(report: Report, out: TextIO) -> None:
    head: dict[str, object] = {"runs": report.runs, "totals": report.totals}
    if report.changes is not None:
        head["changes"] = [asdict(change) for change in report.changes]
    # A domain to a line: readable, and several times faster than indenting.
    encode = json.JSONEncoder(check_circular=False).encode
    lines = (
        encode(d.to_dict(rank < DOMAINS_WITH_EXAMPLES)) for rank, d in enumerate(report.domains)
    )
    out.write(f'{encode(head)[:-1]}, "domains": [\n')
    out.write(",\n".join(lines))
    out.write("\n]}\n")


def write_csv(report: Report, out: TextIO) -> None:
    csv.writer(out).writerows(
        _pattern_rows(report) if report.changes is None else _change_rows(report)
    )


def _pattern_rows(report: Report) -> Iterator[Iterable[object]]:
    yield ("domain", "host", "responses", *Pattern._fields, "advice", "example_url")
    for domain in report.domains:
        name = spreadsheet_cell(domain.name)
        for entry in domain.worst_first():
            host, url = spreadsheet_cell(entry.host), spreadsheet_cell(entry.first_url())
            yield (name, host, entry.responses, *_pattern_cells(entry.pattern), url)


@lru_cache(maxsize=4096)
def _pattern_cells(pattern: Pattern) -> list[str]:
    return [spreadsheet_cell(value) for value in (*pattern, advice_for(pattern))]


def _change_rows(report: Report) -> Iterator[Iterable[object]]:
    yield _CHANGE_COLUMNS
    for c in report.changes or ():
        findings = (" ".join(c.began), " ".join(c.stopped))
        yield (spreadsheet_cell(c.domain), *findings, c.garbled_before, c.garbled_after)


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
