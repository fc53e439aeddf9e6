"""scrapy-charset crawl"""

import sys
from argparse import Namespace
from io import BufferedReader
from pathlib import Path
from typing import cast

from scrapy_charset.audit.page_log import check_log
from scrapy_charset.audit.report.terminal import write_table
from scrapy_charset.audit.store.location import create_store
from scrapy_charset.cli.outcome import Exit, UsageError, complain
from scrapy_charset.cli.progress import Progress
from scrapy_charset.components.site_crawl import EXPORTERS, Plan, SiteCrawl
from scrapy_charset.components.site_spider import site_of
from scrapy_charset.explanation import counted
from scrapy_charset.masking import without_credentials
from scrapy_charset.sources.source import Problem
from scrapy_charset.sources.url_lists import UrlList, read_url_list

TABLE_ROWS = 50
USUAL_PAGES = 500
SHOWN_ERRORS = 10
# A word that ends like this is a file that is missing, not a site.
_FILE_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".jl", ".log", ".list", ".lst")


def run(arguments: Namespace) -> Exit:
    starts, single_pages = _addresses(arguments.urls)
    if not (starts or single_pages):
        print("The log names no lost page, so nothing is fetched or written.")
        return Exit.OK
    given = len(starts) + len(single_pages)
    plan = Plan(
        starts,
        single_pages,
        max_pages=arguments.max_pages or max(USUAL_PAGES, given),
        output=_checked_output(arguments),
        with_bom=arguments.bom,
        settings={
            "DOWNLOAD_DELAY": arguments.delay,
            "CHARSET_AUDIT": arguments.audit,
            "CHARSET_AUDIT_RUN": arguments.run,
            "CHARSET_LOG": _checked_log(arguments),
            "CHARSET_REPAIR": not arguments.no_repair,
        },
    )
    if arguments.audit:
        create_store(arguments.audit)
    progress = Progress()

    def show_progress(pages: int) -> None:
        progress.show(f"Crawled {counted(pages, 'page')} of at most {plan.max_pages:,}")

    def show_error(number: int, message: str) -> None:
        if number <= SHOWN_ERRORS or message.startswith("Pages not written"):
            progress.clear()
            complain(without_credentials(message))

    crawl = SiteCrawl(plan, show_progress, show_error)
    crawl.run()
    progress.clear()
    for url, reason in crawl.failures.items():
        complain(without_credentials(f"cannot crawl {url}: {reason}"))
    for note in crawl.binary_notes[:SHOWN_ERRORS]:
        complain(note)
    if (report := crawl.report()).domains:
        write_table(report, sys.stdout, TABLE_ROWS)
    if crawl.binary:
        print(f"Called text, but binary: {counted(crawl.binary, 'response')}.")
    if crawl.is_interrupted:
        raise KeyboardInterrupt(f"the crawl is partial, after {counted(crawl.pages, 'page')}")
    if crawl.errors:
        complain(f"{counted(crawl.errors, 'error')}, so the crawl is partial")
    elif not crawl.pages and not crawl.failures:
        complain("no page was fetched")
    return Exit.INCOMPLETE if crawl.failures or crawl.errors or not crawl.pages else Exit.OK


def _addresses(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Those to crawl from, and those to fetch alone."""
    starts: list[str] = []
    single_pages: list[str] = []
    for argument in arguments:
        if not _names_a_file(argument):
            starts.append(_checked_url(argument))
            continue
        found = _read(argument)
        urls = found.urls.items()
        if found.is_log:
            single_pages += (url for url, _ in urls if site_of(url))
        else:
            starts += (_checked_url(url, f"{argument}, line {line}: ") for url, line in urls)
    return starts, single_pages


def _names_a_file(argument: str) -> bool:
    if "://" in argument:
        return False
    is_path = argument.startswith((".", "/")) or argument.lower().endswith(_FILE_ENDINGS)
    has_host = "." in Path(argument).parts[0].strip(".") if "/" in argument else False
    return argument == "-" or Path(argument).is_file() or (is_path and not has_host)


def _read(name: str) -> UrlList:
    with cast(BufferedReader, sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
        found = read_url_list(name, stream)
    if isinstance(found, Problem):
        raise UsageError(f"{name}: {found.reason}")
    if found.broken_lines:
        lines = ", ".join(map(str, found.broken_lines[:SHOWN_ERRORS]))
        complain(f"{name}: passed over lines that are not from a CHARSET_LOG: {lines}")
    # A night with no trouble leaves an empty log.
    is_log = found.is_log or name.lower().endswith((".jsonl", ".jl", ".log"))
    if not found.urls and (found.broken_lines or not is_log):
        raise UsageError(f"{name} names no page to fetch")
    return found


def _checked_url(given: str, place: str = "") -> str:
    url = given if "://" in given else f"https://{given}"
    if not site_of(url) or any(mark in url.split("/")[2].rpartition("@")[2] for mark in ' \t,;"'):
        raise UsageError(f"{place}{without_credentials(given)!r} is not an http or https URL")
    return url


def _checked_log(arguments: Namespace) -> str | None:
    try:
        if arguments.log:
            check_log(Path(arguments.log), arguments.audit)
    except ValueError as error:
        raise UsageError(f"--log: {error}") from None
    return cast(str | None, arguments.log)


def _checked_output(arguments: Namespace) -> Path | None:
    if arguments.output is None:
        return None
    output = Path(arguments.output)
    if output.suffix.lower() not in EXPORTERS:
        raise UsageError(f"{output}: the name must end in {', '.join(EXPORTERS)}")
    others = {Path(name).resolve() for name in (arguments.audit, arguments.log) if name}
    if output.exists() or output.resolve() in others:
        raise UsageError(f"-o {output}: that name is taken; choose another")
    return output
