"""scrapy-charset probe"""

import os.path
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from scrapy_charset.cli.listing import start_listing
from scrapy_charset.cli.outcome import Exit, UsageError, complain
from scrapy_charset.cli.progress import Progress
from scrapy_charset.explanation import counted
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Status
from scrapy_charset.safe_text import printable
from scrapy_charset.sources.inputs import is_url
from scrapy_charset.sources.probing import Plan, Probe
from scrapy_charset.sources.results import Advance, Judgement, TableCounts, Task
from scrapy_charset.sources.source import SourceError

SHOWN_COLUMNS = 20


def run(arguments: Namespace) -> Exit:
    probe = Probe(plan := _plan(arguments))
    show = start_listing(arguments.format, arguments.explain)
    shares_terminal = sys.stdout.isatty()
    progress = Progress()
    try:
        with probe:
            for result in probe.results():
                if isinstance(result, Advance):
                    progress.show(printable(result.name), result.share)
                elif isinstance(result, Judgement):
                    if shares_terminal:
                        progress.clear()
                    show(result)
                    progress.show(f"Judged {counted(probe.statuses.total(), 'document')}")
                else:
                    progress.clear()
                    complain(f"{result.name}: {result.reason}")
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_left_undone(probe, plan)) from None
    except (SourceError, OSError) as error:
        if isinstance(error, BrokenPipeError) or not probe.statuses:
            raise
        complain(f"error: {error}; {_left_undone(probe, plan)}")
        return Exit.INCOMPLETE
    finally:
        progress.clear()
    # Only the table is for people; the other formats stay pure.
    summary = "\n".join(
        map(printable, [*_by_column(probe.tables), *_doubts(probe), _closing_line(probe)])
    )
    print(summary, file=sys.stdout if arguments.format == "table" else sys.stderr)
    found = {"lost", *arguments.fail_on} & {*probe.statuses, *probe.findings}
    return Exit.INCOMPLETE if probe.problems else Exit.FOUND if found else Exit.OK


def _plan(arguments: Namespace) -> Plan:
    paths = [name for name in arguments.inputs if name != "-" and not is_url(name)]
    if len(paths) == len(arguments.inputs) and not any(map(os.path.lexists, paths)):
        raise UsageError(f"no such file or folder: {', '.join(paths)}")
    if arguments.bom and not arguments.out:
        raise UsageError("--bom is for copies, so it needs --out")
    changes = Path(arguments.changes) if arguments.changes else None
    store = Path(arguments.audit).resolve() if arguments.audit else None
    if changes and (os.path.lexists(changes) or changes.resolve() == store):
        raise UsageError(f"--changes {changes}: that name is taken; choose another")
    task = Task(
        Options(repair=not arguments.no_repair, encoding=arguments.encoding, hint=arguments.hint),
        is_audited=bool(arguments.audit),
        lists_changes=bool(changes),
        with_bom=arguments.bom,
        has_header=not arguments.no_header,
        columns=tuple(dict.fromkeys(arguments.columns)),
    )
    return Plan(
        arguments.inputs,
        task,
        _checked_folder(arguments.out, paths) if arguments.out else None,
        changes,
        arguments.audit,
        arguments.run,
        arguments.jobs,
        arguments.scheduler,
    )


def _left_undone(probe: Probe, plan: Plan) -> str:
    rest = "anything else was not judged or copied" if plan.out else "anything else was not judged"
    changes = f", and {plan.changes} was not written" if plan.changes else ""
    return f"after {counted(probe.statuses.total(), 'document')}, {rest}{changes}"


def _by_column(tables: TableCounts) -> Iterator[str]:
    if not (tables.rows or tables.values):
        return
    repaired, lost = tables.total(Status.REPAIRED), tables.total(Status.LOST)
    yield f"{counted(tables.rows, 'row')}: {counted(repaired, 'value')} repaired, {lost:,} lost."
    columns = list(dict.fromkeys(column for (column, _), _ in tables.values.most_common()))
    for column in columns[:SHOWN_COLUMNS]:
        repaired, lost = (tables.values[column, s] for s in (Status.REPAIRED, Status.LOST))
        yield f"  {column}: {repaired:,} repaired, {lost:,} lost"
    if len(columns) > SHOWN_COLUMNS:
        yield f"  and {counted(len(columns) - SHOWN_COLUMNS, 'other column')}"


def _closing_line(probe: Probe) -> str:
    statuses, losses = probe.statuses, probe.losses
    shown = [status for status in Status if statuses[status] or status is not Status.BINARY]
    tally = ", ".join(f"{statuses[status]:,} {status}" for status in shown)
    line = f"{counted(statuses.total(), 'document')}: {tally}."
    if probe.problems:
        line += f" {counted(probe.problems, 'error')}, reported above."
    if losses:
        line += f" Obtain again: {_some_of(losses, statuses[Status.LOST])}"
    return line


def _doubts(probe: Probe) -> Iterator[str]:
    if count := probe.findings[Finding.UNSURE]:
        advice = "Check the text; --hint names the likely encoding or language"
        yield f"Unsure of {counted(count, 'document')}: {_some_of(probe.doubts, count)}. {advice}."


def _some_of(names: list[str], count: int) -> str:
    return ", ".join(names) + (f" and {count - len(names):,} more" if count > len(names) else "")


def _checked_folder(name: str, inputs: Iterable[str]) -> Path:
    folder = Path(name).resolve()
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out {name} is not a folder")
    for given in inputs:
        path = Path(given).resolve()
        if folder.is_relative_to(path) or path.is_relative_to(folder):
            raise UsageError(
                f"--out {name} overlaps the input {given}; choose a folder apart from it"
            )
    return folder
