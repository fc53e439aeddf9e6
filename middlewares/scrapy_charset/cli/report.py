"""scrapy-charset report"""

import gc
import io
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import TextIO

from scrapy_charset.audit.report.building import Report, build_report, read_stores
from scrapy_charset.audit.report.formats import write_aliases, write_csv, write_json
from scrapy_charset.audit.report.page import write_html
from scrapy_charset.audit.report.terminal import write_table
from scrapy_charset.cli.outcome import Exit, UsageError
from scrapy_charset.explanation import counted
from scrapy_charset.safe_text import printable

_WRITERS = {"json": write_json, "csv": write_csv, "html": write_html}


def run(arguments: Namespace) -> Exit:
    if arguments.aliases and (arguments.format or arguments.compare is not None):
        raise UsageError("--aliases cannot be combined with --format or --compare")
    if arguments.list_runs:
        if any(
            getattr(arguments, name)
            for name in ("format", "output", "domain", "fail_on", "aliases")
        ):
            raise UsageError("--list-runs takes no other option")
        _list_runs(arguments.stores)
        return Exit.OK
    output = _checked_output(arguments)
    gc.disable()  # a large report makes millions of objects and no cycles
    try:
        report = build_report(arguments.stores, arguments.run, arguments.domain, arguments.compare)
        kind = arguments.format or (output.suffix.lower().lstrip(".") if output else "table")
        if output:
            # Rendered in full first, so that a failure leaves no half of a file.
            _write(report, kind, arguments, rendered := io.StringIO(newline=""))
            # Excel takes a CSV file for UTF-8 only if it has a byte order mark.
            encoding = (
                "utf-8-sig" if kind == "csv" and not rendered.getvalue().isascii() else "utf-8"
            )
            with output.open(
                "w" if arguments.force else "x", encoding=encoding, newline=""
            ) as file:
                file.write(rendered.getvalue())
        else:
            _write(report, kind, arguments, sys.stdout)
    finally:
        gc.enable()
    failed = [name for name in arguments.fail_on if report.totals[name]]
    for name in failed:
        print(f"{name}: {counted(report.totals[name], 'page')}", file=sys.stderr)
    return Exit.FOUND if failed else Exit.OK


def _write(report: Report, kind: str, arguments: Namespace, out: TextIO) -> None:
    if arguments.aliases:
        write_aliases(report, out)
    elif kind in _WRITERS:
        _WRITERS[kind](report, out)
    else:
        write_table(report, out, arguments.limit)


def _checked_output(arguments: Namespace) -> Path | None:
    if arguments.output in (None, "-"):
        return None
    output = Path(arguments.output)
    if output.exists():
        if any(Path(store).exists() and output.samefile(store) for store in arguments.stores):
            raise UsageError(f"{output} is one of the stores")
        if not arguments.force:
            raise UsageError(f"{output} exists; choose another name, or pass --force to replace it")
    return output


def _list_runs(stores: list[str]) -> None:
    runs, rows = read_stores(stores)
    pages: Counter[str] = Counter()
    for row in rows:
        pages[row[0]] += row[8]
    for name, started in runs.items():
        print(
            printable(name),
            f"started {printable(started[:19])} UTC",
            counted(pages[name], "page"),
            sep="\t",
        )
