"""scrapy-charset report"""

import codecs
import gc
import io
import sys
from argparse import Namespace
from pathlib import Path
from typing import TextIO

from scrapy_charset.audit.report.advice import NO_PAGES
from scrapy_charset.audit.report.building import Report, Stores, build_report
from scrapy_charset.audit.report.comparison import Direction
from scrapy_charset.audit.report.formats import write_aliases, write_csv, write_json
from scrapy_charset.audit.report.page import write_html
from scrapy_charset.audit.report.terminal import write_table
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.cli.outcome import Exit, UsageError
from scrapy_charset.explanation import counted
from scrapy_charset.safe_text import printable
from scrapy_charset.whole_files import whole_file

NAMED_DOMAINS = 20
_TRENDS = (Direction.WORSE, "more-lost")
_WRITERS = {"json": write_json, "csv": write_csv, "html": write_html}


def run(arguments: Namespace) -> Exit:
    if arguments.aliases and (arguments.format or arguments.compare is not None):
        raise UsageError("--aliases cannot be combined with --format or --compare")
    if arguments.show and arguments.compare is not None:
        raise UsageError("--show cannot be combined with --compare")
    if arguments.list_runs:
        if any(
            getattr(arguments, name)
            for name in ("format", "output", "domain", "show", "fail_on", "aliases")
        ):
            raise UsageError("--list-runs takes no other option")
        _list_runs(arguments.stores)
        return Exit.OK
    for name in _TRENDS:
        if name in arguments.fail_on and arguments.compare is None:
            raise UsageError(f"--fail-on {name} needs --compare")
    output = _checked_output(arguments)
    kind = arguments.format or (output.suffix.lower().lstrip(".") if output else "table")
    kind = "html" if kind == "htm" else kind
    gc.disable()  # a large report makes millions of objects and no cycles
    try:
        report = build_report(
            arguments.stores,
            arguments.run,
            arguments.domain,
            arguments.compare,
            with_histories=kind in ("json", "html"),
            shown=arguments.show,
        )
        if output:
            _save(report, kind, arguments, output)
        else:
            _write(report, kind, arguments, sys.stdout)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"{output or 'the report'} was not written") from None
    finally:
        gc.freeze()
        gc.enable()
    failures = _failures(report, arguments.fail_on)
    for failure in failures:
        print(failure, file=sys.stderr)
    return Exit.FOUND if failures else Exit.OK


def _failures(report: Report, names: list[str]) -> list[str]:
    found = [f"{n}: {counted(report.totals[n], 'page')}" for n in names if report.totals[n]]
    if Direction.WORSE in names and not report.totals["responses"]:
        found.append(f"worse: {NO_PAGES}")
    for name in filter(names.__contains__, _TRENDS):
        trends = report.comparison.trends if report.comparison else []
        worse = [trend for trend in trends if name in (trend.direction, trend.group)]
        found += (f"{name}: {printable(t.domain)}: {t.summary()}" for t in worse[:NAMED_DOMAINS])
        if len(worse) > NAMED_DOMAINS:
            found.append(f"{name}: {counted(len(worse), 'domain')} in all")
    return found


def _save(report: Report, kind: str, arguments: Namespace, output: Path) -> None:
    with whole_file(output, may_replace=arguments.force) as file:
        data = io.BytesIO() if kind == "csv" else file
        out = io.TextIOWrapper(data, "utf-8", "backslashreplace", newline="")
        _write(report, kind, arguments, out)
        out.detach()
        if isinstance(data, io.BytesIO):
            # Excel takes a CSV file for UTF-8 only if it has a byte order mark.
            rows = data.getvalue()
            file.writelines([b"" if rows.isascii() else codecs.BOM_UTF8, rows])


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


def _list_runs(locations: list[str]) -> None:
    stores = Stores(locations)
    for name, started in stores.runs.items():
        rows = (row for row in stores.rows([name]) if not Pattern(*row[2:8]).is_unread)
        pages = counted(sum(row[8] for row in rows), "page")
        print(printable(name), f"started {printable(started[:19])} UTC", pages, sep="\t")
