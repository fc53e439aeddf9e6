"""A report as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from typing import Any, TextIO

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from scrapy_charset.audit.report.advice import advice_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.summary import Domain
from scrapy_charset.audit.store.records import OTHER_LABELS, Pattern
from scrapy_charset.decoding import says_latin1
from scrapy_charset.provenance import Finding
from scrapy_charset.safe_text import printable
from scrapy_charset_aliases import mend

# Every domain gets its counts and advice; samples for all would make the file slow to open.
DETAILED_DOMAINS = 500
DETAILED_PATTERNS = 20
MATRIX_SIZE = 12
LISTED_CHANGES = 500


def write_html(report: Report, out: TextIO) -> None:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["number"] = "{:,}".format
    script = (files(__package__) / "templates" / "report.js").read_text("utf-8")
    notes: dict[Pattern, int] = {}
    rows = [_row(domain, notes) for domain in report.domains]
    findings = {str(f): report.totals[f] for f in Finding if report.totals[f]}
    page = environment.get_template("report.html").render(
        report=report,
        findings=Counter(findings).most_common(),
        matrix=_matrix(report.patterns),
        listed_changes=LISTED_CHANGES,
        data={
            "rows": rows,
            "notes": [[pattern.findings, advice_for(pattern)] for pattern in notes],
            "details": [_details(domain) for domain in report.domains[:DETAILED_DOMAINS]],
        },
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    out.write(page)


def _row(domain: Domain, notes: dict[Pattern, int]) -> list[Any]:
    """report.js names the columns. Domains share few patterns, so each is written once."""
    patterns = [notes.setdefault(entry.pattern, len(notes)) for entry in domain.worst_first()]
    return [printable(domain.name), *domain.counts(), patterns]


def _details(domain: Domain) -> list[Any]:
    return [
        _visible(entry.to_dict(with_examples=True))
        for entry in domain.worst_first()[:DETAILED_PATTERNS]
    ]


def _visible(value: Any) -> Any:
    """Controls are part of what a garbled sample looks like, so they are spelled out."""
    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_visible(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _matrix(patterns: Counter[Pattern]) -> dict[str, Any]:
    """Pages by what they declare first, and what they are in."""
    cells: Counter[tuple[str, str]] = Counter()
    wrong: set[tuple[str, str]] = set()
    for pattern, pages in patterns.items():
        declared, finding = _declared(pattern)
        cells[declared, pattern.encoding] += pages
        if finding in pattern.findings.split():
            wrong.add((declared, pattern.encoding))

    def commonest(axis: int) -> list[str]:
        totals: Counter[str] = Counter()
        for cell, pages in cells.items():
            totals[cell[axis]] += pages
        return [name for name, _ in totals.most_common(MATRIX_SIZE)]

    rows, columns = commonest(0), commonest(1)
    left_out = sum(pages for (d, t), pages in cells.items() if d not in rows or t not in columns)
    return {
        "declared": rows,
        "actual": columns,
        "cells": cells,
        "wrong": wrong,
        "left_out": left_out,
    }


def _declared(pattern: Pattern) -> tuple[str, Finding | None]:
    for raw, finding in (
        (pattern.header, Finding.HEADER_WRONG),
        (pattern.meta, Finding.META_WRONG),
    ):
        if raw == OTHER_LABELS:
            return raw, finding
        if encoding := mend(raw).encoding:
            return "ISO-8859-1" if says_latin1(raw, encoding) else encoding, finding
    return "(junk label)" if pattern.header or pattern.meta else "(nothing)", None
