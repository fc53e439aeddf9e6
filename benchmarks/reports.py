"""The report command on a large store, start-up included, and its page in a browser."""

import random
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import SCRAPY_CHARSET, measure
from benchmarks.tables import show
from crawler.demo_site.hosts import HOSTS
from scrapy_charset import resolve
from scrapy_charset.audit.examples import example_of
from scrapy_charset.audit.recorder import pattern_of
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import Batch, Pages

DOMAINS = 100_000
CHANGED_SHARE = 0.01
ROUNDS = 3
_ACTIONS = {
    "filter by a card": 'location.hash = "show=mislabelled"',
    "search": 'location.hash = "q=site4242"',
    "sort by name": 'location.hash = "sort=name"',
}
_TIMED = """async () => {
  const start = performance.now();
  await new Promise((done) => { addEventListener("hashchange", done, { once: true }); %s });
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""


def fill(store: Path) -> None:
    """Two runs. Each domain has two patterns, and about 40 pages that differ from run to run."""
    kinds = [
        (pattern_of(found.provenance), example_of("https://HOST/a", page.body, found))
        for host in HOSTS.values()
        for page in host.values()
        if (found := resolve(page.body, page.content_type))
    ]
    rng = random.Random(1)
    sites = [(f"www.site{number}.com", rng.sample(kinds, 2)) for number in range(DOMAINS)]
    for run in ("1", "2"):
        counts = {
            (host, pattern): Pages(rng.randint(16, 24), [example.replace("HOST", host)])
            for host, usual in sites
            for pattern, example in (
                rng.sample(kinds, 2) if rng.random() < CHANGED_SHARE else usual
            )
        }
        open_store(str(store)).write(Batch(run, run, "", 0, counts))


def report_time() -> None:
    with TemporaryDirectory() as folder:
        fill(store := Path(folder, "audit.db"))
        reading = min(_reading_seconds(store) for _ in range(ROUNDS))
        rows = [["read one run's rows", f"{reading:.1f}", "", ""]]
        for kind in ("table", "json", "csv", "html"):
            output = Path(folder, f"report.{kind}")
            command = (SCRAPY_CHARSET, "report", store, "-o", output, "--force")
            seconds = [
                f"{min(measure(*command, *flags).seconds for _ in range(ROUNDS)):.1f}"
                for flags in (["--run", "latest"], ["--compare"])
            ]
            rows.append([kind, *seconds, f"{output.stat().st_size / 1e6:.1f}"])
        show([f"{DOMAINS:,} domains", "one run, s", "comparison, s", "MB written"], rows)
        print()
        show(["The comparison in Chromium", "seconds"], _in_browser(output))


def _reading_seconds(store: Path) -> float:
    start = time.perf_counter()
    with closing(sqlite3.connect(store)) as database:
        database.execute("SELECT * FROM patterns WHERE run = '2'").fetchall()
    return time.perf_counter() - start


def _in_browser(page: Path) -> list[tuple[str, str]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".domain")
        seconds = {"open": time.perf_counter() - start}
        seconds |= {name: tab.evaluate(_TIMED % action) for name, action in _ACTIONS.items()}
    return [(name, f"{taken:.2f}") for name, taken in seconds.items()]
