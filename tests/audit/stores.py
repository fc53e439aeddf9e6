"""Fill a store without a crawl."""

from crawler.demo_site.hosts import page
from scrapy_charset import resolve
from scrapy_charset.audit.recorder import Recorder

LYING, HONEST = page("zh", "GBK", "ISO-8859-1"), page("de", "UTF-8", "utf-8")
HOSTILE_LABELS = [
    "</script><img src=x onerror=alert(1)>",
    "=cmd|'/c calc'!A1",
    "\x1b[2J[red]x[/blue]",
    "@SUM(1)",
]


def record(store, pages, run="run"):
    """`pages` holds (url, Page) pairs. Returns how many could not be written."""
    recorder = Recorder(str(store), run)
    for url, served in pages:
        host = url.split("/")[2].rpartition("@")[2]
        recorder.record(host, url, served.body, resolve(served.body, served.content_type, url))
    return recorder.close()


def night(store, run, **domains):
    """Each domain has that many garbled pages of 40, or is given as (garbled, pages)."""
    pages = []
    for name, count in domains.items():
        garbled, total = count if isinstance(count, tuple) else (count, 40)
        pages += [
            (f"http://{name}.com/{n}", LYING if n < garbled else HONEST) for n in range(total)
        ]
    record(store, pages, run)
