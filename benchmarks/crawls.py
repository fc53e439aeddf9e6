"""What the add-on costs a real crawl on loopback."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.scores import Slices
from benchmarks.slices import Case
from benchmarks.tables import show
from crawler.demo_site.server import Page, Site
from scrapy_charset import resolve
from scrapy_charset.audit.page_log import PageLog
from scrapy_charset.audit.recorder import Recorder

CRAWLED_PAGES = 2000
LONG_CRAWL = 20_000
ROUNDS = 4
ADD_ON = {"ADDONS": {"scrapy_charset.Addon": 100}}

_START_UP = """
import time, scrapy.crawler, scrapy.core.engine
import scrapy.downloadermiddlewares.retry, scrapy.extensions.feedexport  # on in every crawl
from benchmarks.processes import resident_megabytes
start, before = time.perf_counter(), resident_megabytes()
from scrapy_charset import Addon, resolve
resolve("<p>Новый рынок</p>".encode("koi8-r")), resolve("<p>marché</p>".encode())
print(time.perf_counter() - start, resident_megabytes() - before)
"""


def _crawl(cases: list[Case], count: int, settings: dict[str, Any]) -> dict[str, Any]:
    with Site(
        {f"/{n}": Page(case.body, case.content_type) for n, case in enumerate(cases)}
    ) as site:
        arguments = [site.url(), str(len(cases)), str(count), json.dumps(settings)]
        return dict(
            json.loads(
                subprocess.check_output([sys.executable, "-m", "benchmarks.spider", *arguments])
            )
        )


def crawl_cost(slices: Slices) -> None:
    rows = []
    for name in ("honest-utf8", "honest-legacy", "unlabelled", "both-lie"):
        cases = slices[name]
        # Taken in turns, so that a slow minute falls on both.
        pairs = [
            [_crawl(cases, CRAWLED_PAGES, s)["cpu"] for s in ({}, ADD_ON)] for _ in range(ROUNDS)
        ]
        stock, ours = map(min, zip(*pairs, strict=True))
        recording = _recording_seconds(cases) / ours
        rows.append(
            [name, f"{stock:.2f}", f"{ours:.2f}", f"{ours / stock:.3f}", f"{recording:.2%}"]
        )
    show(["CPU seconds", "stock", "with the add-on", "ratio", "store and log add"], rows)


def _recording_seconds(cases: list[Case]) -> float:
    """Timed apart, writer thread included: it is less than two crawls differ by chance.

    Each language and encoding is a host, as on the web.
    """
    pages = [(case, resolve(case.body, case.content_type)) for case in cases]
    for _, resolution in pages:
        assert resolution.text  # the selector has decoded it anyway
    with TemporaryDirectory() as folder:
        start = time.process_time()
        recorder = Recorder(str(Path(folder, "audit.db")))
        log = PageLog(Path(folder, "pages.jsonl"))
        for number in range(CRAWLED_PAGES):
            case, resolution = pages[number % len(pages)]
            recorder.record(
                f"{case.page.language}.{case.page.truth}.example",
                case.page.url,
                case.body,
                resolution,
            )
            log.note(case.page.url, "kept", resolution.provenance)
        recorder.close()
        log.close()
        return time.process_time() - start


def crawl_memory(slices: Slices) -> None:
    cases = [
        case
        for name in ("honest-utf8", "both-lie", "double-field", "mixed")
        for case in slices[name][:50]
    ]
    with TemporaryDirectory() as folder:
        ours = ADD_ON | {
            "CHARSET_AUDIT": str(Path(folder, "audit.db")),
            "CHARSET_ITEM_FIELD": "origin",
        }
        rows = [
            [name, *_crawl(cases, LONG_CRAWL, s)["megabytes"]]
            for name, s in (("stock", {}), ("add-on and audit", ours))
        ]
    show(["MB in use after", *(f"{LONG_CRAWL * n // 4:,} pages" for n in range(1, 5))], rows)


def start_up() -> None:
    runs = [subprocess.check_output([sys.executable, "-c", _START_UP]).split() for _ in range(9)]
    seconds, megabytes = (median(map(float, column)) for column in zip(*runs, strict=True))
    show(
        ["Added to a Scrapy process", "ms", "MB"],
        [["import, and two first pages", f"{seconds * 1000:.0f}", f"{megabytes:.0f}"]],
    )
