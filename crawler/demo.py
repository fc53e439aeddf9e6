"""Crawl the demo site, and show each page as stock Scrapy reads it and as we do: `make demo`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from scrapy import signals
from scrapy.utils.project import get_project_settings

from crawler.demo_site.hosts import demo_sites
from crawler.items import Notice
from scrapy_charset.cli.main import main as scrapy_charset
from scrapy_charset.safe_text import printable
from scrapy_charset.versions import crawler_process


def crawl(store: str) -> list[Notice]:
    items: list[Notice] = []

    def collect(item: Notice) -> None:
        items.append(item)

    settings = get_project_settings()
    settings.setdict({"CHARSET_AUDIT": store, "LOG_LEVEL": "WARNING"}, "cmdline")
    with demo_sites() as sites:
        process = crawler_process(settings)
        crawler = process.create_crawler("notices")
        crawler.signals.connect(collect, signals.item_scraped)
        process.crawl(crawler, urls=",".join(site.url() for site in sites))
        process.start()
    return sorted(items, key=lambda item: item.url)


def show(item: Notice) -> None:
    record = item.charset_provenance or {}
    notes = ", ".join([record["encoding"], record["status"], *record["findings"]])
    print(f"{item.url}  ({notes})")
    print(f"  stock Scrapy:   {printable(item.stock_title)}")
    print(f"  scrapy-charset: {printable(item.title)}\n")


def main(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    report = Path(mkdtemp(prefix="demo-", dir=folder), "report.html")
    with TemporaryDirectory() as scratch:
        store = str(Path(scratch, "audit.db"))
        for item in crawl(store):
            show(item)
        status = scrapy_charset(["report", store]) or scrapy_charset(
            ["report", store, "-o", str(report)]
        )
    print(f"\nThe HTML report is {report}")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "build")))
