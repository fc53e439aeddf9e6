"""A whole crawl with no Scrapy project, which Ctrl-C ends at once."""

import codecs
import logging
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonItemExporter, JsonLinesItemExporter
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from scrapy_charset.audit.recorder import pattern_of
from scrapy_charset.audit.report.building import Report
from scrapy_charset.audit.report.summary import DomainNames, by_domain, ranked
from scrapy_charset.audit.store.records import Pattern, Row
from scrapy_charset.components.addon import MIDDLEWARE_PRIORITY
from scrapy_charset.components.auditing import is_audited
from scrapy_charset.components.middleware import CharsetMiddleware
from scrapy_charset.components.site_spider import Bounds, SiteSpider
from scrapy_charset.provenance import Provenance
from scrapy_charset.signals import charset_resolved
from scrapy_charset.versions import crawler_process
from scrapy_charset.whole_files import whole_file

EXPORTERS: dict[str, Any] = {
    ".jsonl": JsonLinesItemExporter,
    ".jl": JsonLinesItemExporter,
    ".json": JsonItemExporter,
    ".csv": CsvItemExporter,
}
_SETTINGS = {
    # Bounds comes just after robots.txt.
    "DOWNLOADER_MIDDLEWARES": {Bounds: 110, CharsetMiddleware: MIDDLEWARE_PRIORITY},
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_MAXSIZE": 20 * 1024 * 1024,
    "DOWNLOAD_WARNSIZE": 0,
    "RETRY_TIMES": 1,
    "REDIRECT_MAX_TIMES": 5,
    # Breadth first, so that the budget goes to the pages nearest the start.
    "DEPTH_PRIORITY": 1,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


@dataclass(frozen=True)
class Plan:
    """Links are followed from the `starts`, and not from the `single_pages`."""

    starts: list[str]
    single_pages: list[str]
    max_pages: int
    output: Path | None
    with_bom: bool
    settings: dict[str, Any]


class SiteCrawl(logging.Handler):
    """A handler, because Scrapy logs a failed download or write and goes on."""

    def __init__(
        self, plan: Plan, on_page: Callable[[int], None], on_error: Callable[[int, str], None]
    ) -> None:
        super().__init__(logging.ERROR)
        self._plan, self._on_page, self._on_error = plan, on_page, on_error
        self._counts: Counter[tuple[str, Pattern]] = Counter()
        self.failures: dict[str, str] = {}
        self.binary_notes: list[str] = []
        self.pages = self.errors = self.binary = 0
        self.is_interrupted = False

    def emit(self, record: logging.LogRecord) -> None:
        # Giving up on retries is no error of its own: what failed is reported anyway.
        if record.name != "scrapy.downloadermiddlewares.retry":
            self.errors += 1
            cause = f" ({record.exc_info[1]})" if record.exc_info else ""
            self._on_error(self.errors, f"{record.getMessage()[:300]}{cause}")

    def run(self) -> None:
        plan = self._plan
        agent = {"USER_AGENT": f"scrapy-charset/{version('scrapy-charset')} (charset audit)"}
        logging.root.addHandler(self)
        process = crawler_process(_SETTINGS | agent | plan.settings, logs=False)
        crawler = process.create_crawler(SiteSpider)
        crawler.signals.connect(self._count, charset_resolved)
        with ExitStack() as stack:
            if plan.output:
                stack.enter_context(_exporting(crawler, plan.output, plan.with_bom))
            process.crawl(
                crawler,
                starts=plan.starts,
                single_pages=plan.single_pages,
                max_pages=plan.max_pages,
                for_spreadsheet=bool(plan.output and plan.output.suffix.lower() == ".csv"),
                failures=self.failures,
                on_page=self._note_page,
            )
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, self._interrupt))
            process.start(install_signal_handlers=False)
            if crawler.spider:
                middleware = crawler.get_downloader_middleware(CharsetMiddleware)
                self.binary_notes += middleware.monitor.binary_notes.values()
                self.binary = crawler.stats.get_value("charset/binary/called_text", 0)
                if self.is_interrupted:
                    middleware.auditing.close("shutdown", is_hurried=lambda: True)

    def report(self) -> Report:
        """From memory, so that it needs no store."""
        rows: list[Row] = [("", host, *p, pages, "") for (host, p), pages in self._counts.items()]
        return Report([], ranked(by_domain(rows, DomainNames()).values()))

    def _interrupt(self, *_: object) -> None:
        """Scrapy's own way to stop waits for each download that is under way."""
        reactor: Any = sys.modules["twisted.internet.reactor"]
        self.is_interrupted = True
        reactor.callFromThread(reactor.crash)

    def _note_page(self) -> None:
        self.pages += 1
        self._on_page(self.pages)

    def _count(self, provenance: Provenance, response: Response, request: Request) -> None:
        if response.body and is_audited(request, response):
            self._counts[urlparse_cached(request).hostname or "", pattern_of(provenance)] += 1


@contextmanager
def _exporting(crawler: Crawler, output: Path, with_bom: bool) -> Iterator[None]:
    """Not a feed, which stays unfinished unless the spider closes."""
    with whole_file(output) as file:
        kind = EXPORTERS[output.suffix.lower()]
        file.write(codecs.BOM_UTF8 if with_bom and kind is CsvItemExporter else b"")
        exporter = kind(file, encoding="utf-8", **{"indent": 0} if kind is JsonItemExporter else {})
        exporter.start_exporting()
        crawler.signals.connect(exporter.export_item, signals.item_scraped)
        yield
        exporter.finish_exporting()
