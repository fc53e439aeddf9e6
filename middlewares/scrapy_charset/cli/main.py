"""Arguments, and the exit statuses. docs/commands.md describes them."""

import argparse
import csv
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from scrapy_charset.audit.store.records import StoreError
from scrapy_charset.cli.outcome import Exit, UsageError, complain
from scrapy_charset.options import OptionError
from scrapy_charset.provenance import Finding
from scrapy_charset.sources.source import SourceError

PROBE_FAILURES = (*map(str, Finding), "repaired", "lost")
COUNTS = (*PROBE_FAILURES, "garbled", "mislabelled", "binary")
FAILURES = (*COUNTS, "worse", "more-lost")
SHOWN = (*COUNTS, "guessed", "unanswered")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Output that is piped on is data, and is UTF-8 whatever the locale.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    if options.command != "crawl":  # Scrapy sets up its own logging
        logging.basicConfig(format="scrapy-charset: %(message)s")
    try:
        # Each command imports its own libraries, so that probe starts without Scrapy.
        status = int(import_module(f"scrapy_charset.cli.{options.command}").run(options))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.BROKEN_PIPE
    except (UsageError, StoreError, OptionError, SourceError, OSError) as error:
        complain(f"error: {error}")
        return Exit.USAGE
    except KeyboardInterrupt as interruption:
        complain(f"interrupted: {str(interruption) or 'nothing was written'}")
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(Exit.INTERRUPTED)  # a usual exit waits for threads, which may be stuck
    return status


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")
    return float(text)


def _some_of(choices: Sequence[str], text: str) -> list[str]:
    names = text.lower().split(",")
    if not set(names) <= set(choices):
        raise argparse.ArgumentTypeError(f"{text!r}: choose from {', '.join(choices)}")
    return names


def _column_names(text: str) -> list[str]:
    """As a row of CSV, so that a name with a comma can be put in quotes."""
    cells = next(csv.reader(text.splitlines(keepends=True), skipinitialspace=True), [])
    if not (names := [name for cell in cells if (name := cell.strip())]):
        raise argparse.ArgumentTypeError(f"{text!r} names no column")
    return names


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(parser.prog, version(parser.prog))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scrapy-charset",
        description="Find the true charset of pages and files, and audit sites.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )

    crawl = command("crawl", "audit sites, with no Scrapy project")
    crawl.add_argument(
        "urls",
        nargs="+",
        metavar="URL_OR_FILE",
        help="a file is a list of URLs, or a log whose lost pages are fetched again",
    )
    crawl.add_argument(
        "--log", metavar="FILE", help="append a line for each repaired, lost or mislabelled page"
    )
    crawl.add_argument(
        "-o",
        "--output",
        metavar="ITEMS",
        help="write URLs, titles, text and provenance to a new .jsonl, .json or .csv file",
    )
    crawl.add_argument(
        "--max-pages",
        type=_positive,
        metavar="N",
        help="stop after N pages in all (default: 500, or the number of URLs if that is more)",
    )
    crawl.add_argument(
        "--delay",
        type=_seconds,
        default=0.25,
        metavar="SECONDS",
        help="wait between requests to one site (default: 0.25)",
    )

    report = command("report", "rank the domains in audit stores")
    report.add_argument("stores", nargs="+", metavar="STORE", help="a file, or a redis:// URL")
    report.add_argument(
        "--format",
        choices=("table", "json", "csv", "html"),
        help="default: by the name of --output, else table",
    )
    report.add_argument("-o", "--output", metavar="FILE", help="write to a new file")
    report.add_argument("--force", action="store_true", help="let --output replace a file")
    report.add_argument(
        "--domain", metavar="D", help="only this domain or host, with every pattern and its samples"
    )
    report.add_argument(
        "--limit", type=_positive, default=20, metavar="N", help="rows in the table (default: 20)"
    )
    report.add_argument(
        "--show",
        type=partial(_some_of, SHOWN),
        action="extend",
        default=[],
        metavar="FINDING",
        help="only the pages with this finding, or under this column, with their examples",
    )
    report.add_argument(
        "--fail-on",
        type=partial(_some_of, FAILURES),
        action="extend",
        default=[],
        metavar="FINDING",
        help="exit with 1 if a page has this finding, or is garbled, mislabelled, repaired, "
        "lost or binary; with --compare, 'worse' does so if a domain got worse, and 'more-lost' "
        "if it has more lost pages",
    )
    runs = report.add_mutually_exclusive_group()
    runs.add_argument(
        "--run", action="append", default=[], help="only this run, or 'latest'; may be repeated"
    )
    runs.add_argument(
        "--compare",
        nargs="*",
        metavar="RUN",
        help="show what got worse or better between two runs (default: the latest two)",
    )
    runs.add_argument("--list-runs", action="store_true", help="list the runs, oldest first")
    report.add_argument(
        "--aliases",
        action="store_true",
        help="print the unmended labels as a CHARSET_ALIASES block",
    )

    probe = command("probe", "judge and mend files, tables, URLs and web archives")
    probe.add_argument("inputs", nargs="+", metavar="PATH_OR_URL", help="or - for standard input")
    probe.add_argument("--format", choices=("table", "jsonl", "csv"), default="table")
    probe.add_argument(
        "--explain", action="store_true", help="show the evidence and the runners-up"
    )
    probe.add_argument("--out", metavar="DIR", help="write UTF-8 copies under this folder")
    probe.add_argument(
        "--changes",
        metavar="FILE",
        help="list each repaired or lost value of a table in a new file",
    )
    probe.add_argument(
        "--no-header", action="store_true", help="the first row of a CSV file or a sheet is data"
    )
    probe.add_argument(
        "--columns",
        type=_column_names,
        action="extend",
        default=[],
        metavar="A,B",
        help="judge and mend only these columns of a table",
    )
    probe.add_argument(
        "--fail-on",
        type=partial(_some_of, PROBE_FAILURES),
        action="extend",
        default=[],
        metavar="FINDING",
        help="exit with 1 also if a document has this finding, such as unsure, or is repaired",
    )
    steering = probe.add_mutually_exclusive_group()
    steering.add_argument(
        "--hint", help="the likely encoding or language, which the bytes can overrule"
    )
    steering.add_argument("--encoding", help="force this encoding, and repair nothing")
    machines = probe.add_mutually_exclusive_group()
    machines.add_argument(
        "--jobs",
        type=_positive,
        metavar="N",
        help="processes for large batches and tables (default: one for each core)",
    )
    machines.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    for recording in (crawl, probe):
        recording.add_argument(
            "--audit", metavar="STORE", help="record in this file or redis:// URL"
        )
        recording.add_argument("--run", help="the name of this run in the store")
        recording.add_argument(
            "--no-repair", action="store_true", help="decode, and repair nothing"
        )
        recording.add_argument(
            "--bom", action="store_true", help="start CSV files with a byte order mark, for Excel"
        )
    return parser
