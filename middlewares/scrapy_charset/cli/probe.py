"""scrapy-charset probe"""

import os.path
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from scrapy_charset.audit.recorder import Recorder
from scrapy_charset.audit.store.location import create_store
from scrapy_charset.cli.listing import start_listing
from scrapy_charset.cli.outcome import Exit, UsageError, complain
from scrapy_charset.cli.progress import Progress
from scrapy_charset.explanation import counted
from scrapy_charset.options import Options
from scrapy_charset.provenance import Status
from scrapy_charset.safe_text import printable
from scrapy_charset.sources.inputs import is_url, sources_in
from scrapy_charset.sources.judging import Task, judge_all
from scrapy_charset.sources.source import Problem

# The closing line names this many lost documents; the listing has them all.
NAMED_LOSSES = 50


def run(arguments: Namespace) -> Exit:
    options = Options(repair=not arguments.no_repair, encoding=arguments.encoding)
    paths = [name for name in arguments.inputs if name != "-" and not is_url(name)]
    if len(paths) == len(arguments.inputs) and not any(map(os.path.lexists, paths)):
        raise UsageError(f"no such file or folder: {', '.join(paths)}")
    out = _checked_folder(arguments.out, paths) if arguments.out else None
    if arguments.audit:
        create_store(arguments.audit)
    recorder = Recorder(arguments.audit, arguments.run) if arguments.audit else None
    sources = chain.from_iterable(map(sources_in, arguments.inputs))
    show = start_listing(arguments.format, arguments.explain)
    shares_terminal = sys.stdout.isatty()
    progress = Progress()
    statuses: Counter[Status] = Counter()
    losses: list[str] = []
    problems = 0
    try:
        for result in judge_all(sources, Task(options, out, bool(recorder)), arguments.jobs):
            if isinstance(result, Problem):
                problems += 1
                progress.clear()
                complain(f"{result.name}: {result.reason}")
                continue
            if shares_terminal:
                progress.clear()
            show(result)
            statuses[result.provenance.status] += 1
            if result.provenance.status is Status.LOST and len(losses) < NAMED_LOSSES:
                losses.append(result.name)
            if recorder and result.audit:
                recorder.record_example(*result.audit)
            progress.show(f"Judged {counted(statuses.total(), 'document')}")
    finally:
        progress.clear()
        if recorder and recorder.close():
            problems += 1
    # Only the table is for people; the other formats stay pure.
    print(
        _closing_line(statuses, losses, problems),
        file=sys.stdout if arguments.format == "table" else sys.stderr,
    )
    return Exit.INCOMPLETE if problems else Exit.FOUND if losses else Exit.OK


def _closing_line(statuses: Counter[Status], losses: list[str], problems: int) -> str:
    shown = [status for status in Status if statuses[status] or status is not Status.BINARY]
    tally = ", ".join(f"{statuses[status]:,} {status}" for status in shown)
    line = f"{counted(statuses.total(), 'document')}: {tally}."
    if problems:
        line += f" {counted(problems, 'error')}, reported above."
    if losses:
        more = statuses[Status.LOST] - len(losses)
        line += f" Obtain again: {', '.join(losses)}" + (f" and {more:,} more" if more else "")
    return printable(line)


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
    folder.mkdir(parents=True, exist_ok=True)
    return folder
