"""A report as tables for a terminal."""

from typing import TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table

from scrapy_charset.audit.report.advice import NO_PAGES, advice_for
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.comparison import Comparison, Direction
from scrapy_charset.audit.report.summary import Counts, Domain, Entry
from scrapy_charset.audit.store.records import Outcome
from scrapy_charset.explanation import counted
from scrapy_charset.safe_text import printable

# Where there is no terminal to fit, lines need not be cramped.
FILE_WIDTH = 120
ADVICE_PER_DOMAIN = 3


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
        console.print(printable("From run {} to run {}:".format(*report.runs)))
    if not report.domains:
        console.print(NO_PAGES)
        return
    if report.comparison:
        _trends(console, report.comparison, limit)
        _changes(console, report.comparison, limit)
        return
    shown = report.domains[:limit]
    counted_columns = (f">{name.capitalize()}" for name in Counts._fields[1:])
    table = _table("Domain", ">Pages", *counted_columns, "Findings")
    for domain in shown:
        findings = sorted(domain.profile.findings.items(), key=lambda found: -found[1])
        listed = ", ".join(f"{name} {pages:,}" for name, pages in findings)
        table.add_row(printable(domain.name), *(f"{n:,}" for n in domain.counts), listed or "-")
    console.print(table)
    _more(console, len(report.domains) - limit)
    for domain in shown:
        _advise(console, domain, report.is_drill_down, limit)
    totals = report.totals
    console.print(
        f"\n{counted(totals['responses'], 'page')} on {counted(len(report.domains), 'domain')}. "
        f"Stock Scrapy garbles {totals['garbled']:,} and has to guess at {totals['guessed']:,}; "
        f"{totals['repaired']:,} repaired, {totals['lost']:,} lost."
    )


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
    elif domain.counts.garbled or domain.counts.guessed or domain.counts.lost:
        harmful = (
            e.pattern
            for e in entries
            if e.pattern.stock != Outcome.RIGHT or e.pattern.status == "lost"
        )
        console.print(f"\n{printable(domain.name)}", style="bold")
        for advice in list(dict.fromkeys(map(advice_for, harmful)))[:ADVICE_PER_DOMAIN]:
            console.print(_indented(advice))


def _indented(text: str) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)


def _describe(console: Console, entry: Entry) -> None:
    pattern = entry.pattern
    title = f"{entry.host}: {counted(entry.responses, 'page')} in {pattern.encoding}"
    console.print(f"\n{printable(title)}", style="bold")
    lines = [
        f"header: {pattern.header or '-'}   meta: {pattern.meta or '-'}   "
        f"status: {pattern.status}   stock Scrapy: {pattern.stock}",
        advice_for(pattern),
    ]
    for example in entry.examples():
        lines.append(example["url"] + " (shortened)" * example["shortened"])
        if example["scrapy"] != example["resolved"]:
            lines += (
                f"  Scrapy reads: {example['scrapy']}",
                f"  It should be: {example['resolved']}",
            )
    console.print(_indented("\n".join(map(printable, lines))))


def _trends(console: Console, comparison: Comparison, limit: int) -> None:
    if not comparison.trends:
        console.print("No domain got worse or better by more than chance.")
    for direction in Direction:
        if trends := comparison.going(direction):
            title = f"\n{direction.capitalize()}: {counted(len(trends), 'domain')}"
            console.print(title, style="bold")
            for trend in trends[:limit]:
                console.print(_indented(f"{printable(trend.domain)}: {trend.summary()}"))
            _more(console, len(trends) - limit)


def _changes(console: Console, comparison: Comparison, limit: int) -> None:
    if not (changes := comparison.changes):
        return
    console.print("\nFindings that began or stopped, even on a single page:")
    table = _table("Domain", "Began", "Stopped", ">Garbled before", ">Garbled after")
    for c in changes[:limit]:
        findings = (", ".join(c.began) or "-", ", ".join(c.stopped) or "-")
        table.add_row(
            printable(c.domain), *findings, f"{c.garbled_before:,}", f"{c.garbled_after:,}"
        )
    console.print(table)
    _more(console, len(changes) - limit)
