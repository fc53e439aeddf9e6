"""A report as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from encodings.aliases import aliases
from functools import cache
from importlib.resources import files
from operator import attrgetter
from typing import Any, TextIO

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from scrapy_charset.audit.report.advice import MEANINGS, NO_PAGES, hint_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.comparison import GROUPS, Direction
from scrapy_charset.audit.report.declared import Cell, first_declared, matrix_of
from scrapy_charset.audit.report.formats import described
from scrapy_charset.audit.report.summary import TONES, TROUBLES, Domain, names_of, tone_of
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.decoding import python_codec
from scrapy_charset.explanation import counted
from scrapy_charset.provenance import Finding
from scrapy_charset.safe_text import printable

PATTERNS_WITH_SAMPLES = 20
MATRIX_SIZE = 12
LISTED_TRENDS = 10
LISTED_CHANGES = 500
_IN_HISTORY = attrgetter("responses", "garbled", "mislabelled", "lost")


def write_html(report: Report, out: TextIO) -> None:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "number": "{:,}".format,
        "printable": printable,
        "counted": counted,
        "spelled": _spelled,
    }
    script = (files(__package__) / "templates" / "report.js").read_text("utf-8")
    findings = Counter({str(f): report.totals[f] for f in Finding if report.totals[f]})
    page = environment.get_template("report.html").render(
        report=report,
        meanings=MEANINGS,
        no_pages=NO_PAGES,
        directions=Direction,
        titles=GROUPS,
        tones=set(map(tone_of, report.patterns)),
        findings=findings.most_common(),
        matrix=_matrix(matrix_of(report.patterns)),
        listed_trends=LISTED_TRENDS,
        listed_changes=LISTED_CHANGES,
        data=_data(report),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    out.write(page)


def _data(report: Report) -> dict[str, Any]:
    """What report.js reads. Domains share few patterns, so each is written once."""
    numbers = {pattern: number for number, pattern in enumerate(report.patterns)}
    groups = report.comparison.groups() if report.comparison else {}
    encoded = {
        name
        for domain in report.domains
        for entry in domain.entries
        if "xn--" in entry.host
        for name in (domain.name, entry.host)
    }
    return {
        "meanings": MEANINGS,
        "groups": GROUPS,
        "tones": TONES,
        "troubles": TROUBLES,
        "isDrillDown": report.is_drill_down,
        "patterns": [_visible(_pattern(pattern)) for pattern in numbers],
        "domains": [_row(domain, numbers) for domain in report.domains],
        "spelled": _visible([[host, _spelled(host)] for host in sorted(encoded)]),
        "trends": [
            [printable(trend.domain), group, trend.direction, trend.summary()]
            for group, trends in groups.items()
            for trend in trends
        ],
        "hints": [[rank, hint] for rank, d in enumerate(report.domains) if (hint := hint_for(d))],
        "details": [
            [rank, _visible(_details(domain, report))]
            for rank, domain in enumerate(report.domains)
            if domain.name in report.detailed
        ],
    }


def _pattern(pattern: Pattern) -> dict[str, Any]:
    is_in_matrix = not (pattern.is_unread or pattern.is_wrongly_forced)
    return described(pattern) | {
        "names": list(names_of(pattern)),
        "tone": tone_of(pattern),
        "declared": first_declared(pattern)[0] if is_in_matrix else None,
        "codecs": _codec_names(pattern.encoding),
    }


@cache
def _codec_names(encoding: str) -> list[str]:
    """What Python calls it. A browser knows the labels of the web."""
    codec = python_codec(encoding)
    return [codec, *(alias for alias, name in aliases.items() if name == codec)]


def _spelled(host: str) -> str:
    """
    >>> _spelled("www.xn--mnchen-3ya.de"), _spelled("xn--strae-oqa.de")
    ('www.münchen.de', 'straße.de')
    """
    try:  # not the codec "idna", which refuses ß and the other letters that came in 2008
        return ".".join(
            label[4:].encode().decode("punycode") if label.startswith("xn--") else label
            for label in host.split(".")
        )
    except UnicodeError:
        return host


def _row(domain: Domain, numbers: dict[Pattern, int]) -> list[Any]:
    """The name, and for each entry what its host has before the name, its pattern and its pages."""
    row: list[Any] = [printable(domain.name)]
    for entry in domain.entries:
        prefix = printable(entry.host.rpartition(domain.name)[0])
        row += (prefix, numbers[entry.pattern], entry.responses)
    return row


def _details(domain: Domain, report: Report) -> dict[str, Any]:
    """Of a domain's many patterns, the first under each name gets samples, as do the worst."""
    examples, seen = [], set[str]()
    for number, entry in enumerate(domain.entries):
        names = names_of(entry.pattern)
        has_room = report.is_drill_down or number < PATTERNS_WITH_SAMPLES
        examples.append(entry.examples() if has_room or not seen.issuperset(names) else None)
        seen.update(names)
    history = [
        [run, *_IN_HISTORY(found.counts), found.tones]
        for run, found in report.histories.get(domain.name, {}).items()
    ]
    return {"examples": examples, "history": history}


def _visible(value: Any) -> Any:
    """Controls are part of what a garbled sample looks like, so they are spelled out."""
    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_visible(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _matrix(cells: list[Cell]) -> dict[str, Any]:
    declared: Counter[str] = Counter()
    actual: Counter[str] = Counter()
    for cell in cells:
        declared[cell.declared] += cell.responses
        actual[cell.encoding] += cell.responses
    rows, columns = (dict(axis.most_common(MATRIX_SIZE)) for axis in (declared, actual))
    return {
        "declared": rows,
        "actual": columns,
        "cells": {(cell.declared, cell.encoding): cell for cell in cells},
        "left_out": sum(
            c.responses for c in cells if c.declared not in rows or c.encoding not in columns
        ),
    }
