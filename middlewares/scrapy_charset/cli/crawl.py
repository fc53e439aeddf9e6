"""scrapy-charset crawl"""

import logging
import sys
from argparse import Namespace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scrapy_charset.audit.recorder import new_run_name
from scrapy_charset.audit.report.building import build_report
from scrapy_charset.audit.report.terminal import write_table
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.cli.outcome import Exit, UsageError, complain
from scrapy_charset.cli.site_spider import Bounds, SiteSpider, site_of
from scrapy_charset.components.middleware import CharsetMiddleware
from scrapy_charset.explanation import counted
from scrapy_charset.versions import crawler_process

TABLE_ROWS = 50
_FEED_FORMATS = {".jsonl": "jsonlines", ".jl": "jsonlines", ".json": "json", ".csv": "csv"}
_SETTINGS = {
    "DOWNLOADER_MIDDLEWARES": {Bounds: 110, CharsetMiddleware: 585},  # just after robots.txt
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
SHOWN_ERRORS = 10


class _Errors(logging.Handler):
    """Scrapy logs a failed download or write and goes on; here each is one line, and is counted."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.count = 0
        # Giving up on retries is no error of its own: what failed is reported anyway.
        self.addFilter(lambda record: record.name != "scrapy.downloadermiddlewares.retry")

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1
        cause = f" ({record.exc_info[1]})" if record.exc_info else ""
        if self.count <= SHOWN_ERRORS:
            complain(f"{record.getMessage()[:300]}{cause}")


def run(arguments: Namespace) -> Exit:
    urls = [url if "://" in url else f"https://{url}" for url in arguments.urls]
    for given, url in zip(arguments.urls, urls, strict=True):
        if not site_of(url) or " " in url.split("/")[2]:
            raise UsageError(f"{given!r} is not an http or https URL")
    if arguments.audit:
        open_store(arguments.audit).check()
    output = _checked_output(arguments.output, arguments.audit)
    with TemporaryDirectory() as scratch:
        store, name = (
            arguments.audit or str(Path(scratch, "audit.db")),
            arguments.run or new_run_name(),
        )
        settings: dict[str, Any] = _SETTINGS | {
            "USER_AGENT": f"scrapy-charset/{version('scrapy-charset')} (charset audit)",
            "DOWNLOAD_DELAY": arguments.delay,
            "CHARSET_AUDIT": store,
            "CHARSET_AUDIT_RUN": name,
            "CHARSET_REPAIR": not arguments.no_repair,
        }
        if output:
            feed = {
                "format": _FEED_FORMATS[output.suffix.lower()],
                "encoding": "utf-8",
                "mode": "append",
                # As a parameter, because versions of Scrapy differ on a "%" in the URI itself.
                "uri_params": lambda *_: {"output": output.resolve().as_uri()},
            }
            settings["FEEDS"] = {"%(output)s": feed}
        logging.root.addHandler(errors := _Errors())
        process = crawler_process(settings, logs=False)
        crawler = process.create_crawler(SiteSpider)
        is_csv = bool(output and output.suffix.lower() == ".csv")
        process.crawl(crawler, urls=urls, max_pages=arguments.max_pages, for_spreadsheet=is_csv)
        process.start()
        spider = crawler.spider
        assert isinstance(spider, SiteSpider)
        spider.progress.clear()
        for url, reason in spider.failures.items():
            complain(f"cannot crawl {url}: {reason}")
        write_table(build_report([store], [name]), sys.stdout, TABLE_ROWS)
    if crawler.stats.get_value("finish_reason") == "shutdown":
        complain("interrupted, so the crawl is partial")
        return Exit.INTERRUPTED
    if errors.count:
        complain(f"{counted(errors.count, 'error')}, so the crawl is partial")
    elif not spider.pages and not spider.failures:
        complain("no page was fetched")
    return Exit.INCOMPLETE if spider.failures or errors.count or not spider.pages else Exit.OK


def _checked_output(name: str | None, store: str | None) -> Path | None:
    if name is None:
        return None
    output = Path(name)
    if output.suffix.lower() not in _FEED_FORMATS:
        raise UsageError(f"{output}: the name must end in {', '.join(_FEED_FORMATS)}")
    if output.exists() or (store and Path(store).resolve() == output.resolve()):
        raise UsageError(f"{output} exists or is the store; choose another name")
    output.parent.mkdir(parents=True, exist_ok=True)
    output.touch(exist_ok=False)  # fails now, rather than after the crawl
    return output
