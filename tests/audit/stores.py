"""Fill a store without a crawl."""

import gzip

from crawler.demo_site.hosts import HOSTS, page
from crawler.demo_site.server import Page
from scrapy_charset import resolve
from scrapy_charset.audit.recorder import Recorder

LYING, HONEST = page("zh", "GBK", "ISO-8859-1"), page("de", "UTF-8", "utf-8")
DESTROYED, TWICE = HOSTS["127.0.0.6"]["/destroyed"], HOSTS["127.0.0.5"]["/double-encoded"]
UNSURE = Page("<p>ğ</p>".encode("cp1254"))
PACKED = Page(gzip.compress(HONEST.body), HONEST.content_type)
BUSY = Page(b"<p>Try later</p>", status=503)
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
        if served.status >= 500:
            recorder.record_unanswered(host, url, served.status)
        else:
            recorder.record(host, url, served.body, resolve(served.body, served.content_type, url))
    return recorder.close()


def visit(store, run="run", **domains):
    """Each domain is given as its pages."""
    pages = [
        (f"http://{name}.com/{n}", p) for name, by in domains.items() for n, p in enumerate(by)
    ]
    record(store, pages, run)


def night(store, run, **domains):
    """Each domain has that many garbled pages of 40, or is given as (garbled, pages)."""
    pages = []
    for name, count in domains.items():
        garbled, total = count if isinstance(count, tuple) else (count, 40)
        pages += [
            (f"http://{name}.com/{n}", LYING if n < garbled else HONEST) for n in range(total)
        ]
    record(store, pages, run)
