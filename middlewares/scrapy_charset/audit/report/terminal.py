"""A report as tables for a terminal."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table

from scrapy_charset.audit.report.advice import NO_PAGES, advice_for, hint_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.comparison import GROUPS, Comparison
from scrapy_charset.audit.report.summary import (
    MISLABELLED,
    Counts,
    Domain,
    Entry,
    tone_of,
    worst_by,
)
from scrapy_charset.audit.store.records import UNANSWERED, Outcome
from scrapy_charset.explanation import counted
from scrapy_charset.safe_text import printable

# Where there is no terminal to fit, lines need not be cramped.
FILE_WIDTH = 120
WIDTH_FOR_FINDINGS = 100
ADVICE_PER_TONE = 3
NEEDS_A_LOOK = ("lost", "binary", "unsure")
BEYOND_THE_LIMIT = 3

_SELDOM = ("binary", UNANSWERED)


def write_table(report: Report, out: TextIO, limit: int) -> None:
    # Without markup, a label such as "[red]" is only text.
    console = Console(
        file=out,
        markup=False,
        emoji=False,
        highlight=False,
        width=None if out.isatty() else FILE_WIDTH,
    )
    if report.comparison:
        console.print(printable(report.heading))
    if not report.totals["responses"] and not report.shown:
        console.print(NO_PAGES)
    if report.comparison:
        _trends(console, report.comparison, limit, bool(report.totals["responses"]))
        _changes(console, report.comparison, report.runs[0], limit)
        return
    if report.shown:
        console.print(
            f"Only {report.filter}: {'' if report.domains else 'there are none.'}".strip()
        )
    if not report.domains:
        return
    shown = report.domains[:limit]
    _domains(console, report, shown)
    _more(console, len(report.domains) - limit)
    # The ranking is by garbled pages, so those that need a person can be far down.
    beyond = worst_by(NEEDS_A_LOOK, report.domains[limit:], min(limit, BEYOND_THE_LIMIT))
    for domain in {domain.name: domain for domain in (*shown, *beyond)}.values():
        _advise(console, domain, report.is_drill_down or bool(report.shown), limit)
    totals = report.totals
    console.print(
        f"\n{counted(totals['responses'], 'page')} on {counted(len(report.domains), 'domain')}. "
        f"Stock Scrapy garbles {totals['garbled']:,} and has to guess at {totals['guessed']:,}; "
        f"{totals['repaired']:,} repaired, {totals['lost']:,} lost, {totals['unsure']:,} unsure."
    )
    if totals["binary"] or totals["unanswered"]:
        console.print(
            f"Not read: {totals['binary']:,} binary, {totals['unanswered']:,} unanswered."
        )


def _domains(console: Console, report: Report, shown: list[Domain]) -> None:
    """A narrow terminal does without the least telling columns, so that domains stay whole."""
    names = [name for name in Counts._fields[1:] if report.totals[name] or name not in _SELDOM]
    if console.width < FILE_WIDTH:
        names = [name for name in names if name not in (MISLABELLED, UNANSWERED)]
    is_wide = console.width >= WIDTH_FOR_FINDINGS
    headings = ["Domain", ">Pages", *(f">{name.capitalize()}" for name in names)]
    table = _table(*headings, *["Findings"] * is_wide)
    for domain in shown:
        findings = sorted(domain.profile.findings.items(), key=lambda found: -found[1])
        listed = ", ".join(f"{name} {pages:,}" for name, pages in findings) or "-"
        counts = (f"{getattr(domain.counts, name):,}" for name in ("responses", *names))
        table.add_row(printable(domain.name), *counts, *[listed] * is_wide)
    console.print(table)


def _table(*headings: str) -> Table:
    columns = (
        Column(h.lstrip(">"), justify="right" if h[0] == ">" else "left", overflow="fold")
        for h in headings
    )
    return Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )


def _more(console: Console, hidden: int) -> None:
    if hidden > 0:
        console.print(f"... and {hidden:,} more; --limit shows them.")


def _advise(console: Console, domain: Domain, in_full: bool, limit: int) -> None:
    entries = domain.entries
    if in_full:
        for entry in entries[:limit]:
            _describe(console, entry)
        _more(console, len(entries) - limit)
    elif harmful := [e for e in entries if tone_of(e.pattern) not in (Outcome.RIGHT, UNANSWERED)]:
        console.print(f"\n{printable(domain.name)}", style="bold")
        firsts: dict[str, dict[str, Entry]] = {}
        for entry in harmful:
            tone = tone_of(entry.pattern)
            firsts.setdefault(tone, {}).setdefault(advice_for(entry.pattern), entry)
        for tone, advised in firsts.items():
            for advice, entry in list(advised.items())[:ADVICE_PER_TONE]:
                examples = entry.examples()[:1] if tone in NEEDS_A_LOOK else []
                _print_lines(console, [advice, *chain.from_iterable(map(_example, examples))])
    if hint := hint_for(domain):
        # The setting is to be pasted, so it has a line of its own, which is never wrapped.
        console.print(_indented("\n" * in_full + hint.reason))
        console.print(f"    {hint.line}", soft_wrap=True)


def _indented(text: str) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)


def _print_lines(console: Console, lines: list[str]) -> None:
    for line in lines:
        console.print(_indented(printable(line)))


def _describe(console: Console, entry: Entry) -> None:
    pattern = entry.pattern
    if pattern.is_unread:
        title, lines = f"{entry.responses:,} {pattern.status} {pattern.header}".strip(), []
    else:
        how = "forced to" if pattern.is_wrongly_forced else "in"
        title = f"{counted(entry.responses, 'page')} {how} {pattern.encoding}"
        lines = [
            f"header: {pattern.header or '-'}   meta: {pattern.meta or '-'}   "
            f"status: {pattern.status}   stock Scrapy: {pattern.stock}"
        ]
    console.print(f"\n{printable(f'{entry.host}: {title}')}", style="bold")
    examples = chain.from_iterable(map(_example, entry.examples()))
    _print_lines(console, [*lines, advice_for(pattern), *examples])


def _example(example: dict[str, Any]) -> Iterator[str]:
    yield example["url"] + " (shortened)" * example["shortened"]
    if readings := example.get("readings"):
        yield from (f"  As {name}: {text}" for name, text in readings.items())
    elif example["scrapy"] != example["resolved"]:
        yield f"  Scrapy reads: {example['scrapy']}"
        yield f"  It should be: {example['resolved']}"
    if example.get("lost"):
        yield f"  Lost: {example['lost']}"


def _trends(console: Console, comparison: Comparison, limit: int, has_pages: bool) -> None:
    if has_pages and not comparison.trends:
        console.print("No domain got worse or better by more than chance.")
    for group, trends in comparison.groups().items():
        console.print(f"\n{GROUPS[group]}: {counted(len(trends), 'domain')}", style="bold")
        _print_lines(console, [f"{trend.domain}: {trend.summary()}" for trend in trends[:limit]])
        _more(console, len(trends) - limit)


def _changes(console: Console, comparison: Comparison, run: str, limit: int) -> None:
    if not (changes := comparison.changes):
        return
    console.print("\nFindings that began or stopped, even on a single page:")
    table = _table("Domain", "Began", "Stopped", ">Garbled before", ">Garbled after")
    for c in changes[:limit]:
        findings = (", ".join(c.began) or "-", ", ".join(c.stopped) or "-")
        since = "" if c.run_before == run else f" (since run {c.run_before})"
        table.add_row(
            printable(c.domain + since), *findings, f"{c.garbled_before:,}", f"{c.garbled_after:,}"
        )
    console.print(table)
    _more(console, len(changes) - limit)
