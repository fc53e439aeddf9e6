"""Real processes that share a SQLite store, or find it locked."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest

from scrapy_charset.audit import background
from scrapy_charset.audit.recorder import Recorder
from scrapy_charset.audit.store import records
from scrapy_charset.audit.store.location import open_store
from tests.audit.stores import LYING, record
from tests.crawling import interrupted, report, scrapy_process

TRY_TO_WRITE = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"


@pytest.fixture
def locked(store):
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield store


def test_checking_a_store_keeps_the_locks_of_this_process(locked):
    open_store(str(locked)).check()
    other = subprocess.run([sys.executable, "-c", TRY_TO_WRITE, locked], capture_output=True)
    assert b"database is locked" in other.stderr


def test_the_last_write_and_the_one_before_it_share_one_wait(locked, monkeypatch):
    """On a clock that each try moves by a second, so that a busy machine changes nothing."""
    seconds = 0

    def write(store, batch):
        nonlocal seconds
        recorder_is_made.wait()
        recorder._closing.wait()
        seconds += 1
        raise records.StoreLocked("locked")

    recorder_is_made = Event()
    clock = SimpleNamespace(monotonic=lambda: seconds)
    monkeypatch.setattr(records, "time", clock)
    monkeypatch.setattr(background, "time", clock)
    monkeypatch.setattr(type(open_store(str(locked))), "write", write)
    recorder = Recorder(str(locked))
    recorder_is_made.set()
    recorder.record_unanswered("a.example", "http://a.example/", 503)
    assert recorder.close() == 1
    assert records.LOCK_SECONDS <= seconds <= records.LOCK_SECONDS + 2


def two_crawlers(store):
    def write(name):
        pages = [(f"http://{name}{n}.example/", LYING) for n in range(20)]
        return sum(record(store, pages) for _ in range(25))

    with ThreadPoolExecutor(2) as pool:
        return sum(pool.map(write, "ab"))


def test_processes_with_two_crawlers_each_leave_a_sound_store(tmp_path):
    store = tmp_path / "audit.db"
    with ProcessPoolExecutor(3) as pool:
        assert list(pool.map(two_crawlers, [store] * 3)) == [0] * 3
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert report(store)["totals"]["responses"] == 3 * 2 * 25 * 20


def after(seconds, condition=lambda: True):
    """True from some `seconds` after the `condition` first held."""
    start = []

    def is_due():
        if not start and condition():
            start.append(time.monotonic())
        return bool(start) and time.monotonic() > start[0] + seconds

    return is_due


@pytest.mark.parametrize("pages_left", [0, 1])
def test_ctrl_c_ends_a_crawl_whose_store_is_locked(serve, locked, tmp_path, pages_left):
    site = serve({"/": LYING, "/later": LYING})
    urls = [site.url(), site.url("/later")][: 1 + pages_left]
    status, errors = interrupted(
        *("crawl", *urls, "--audit", locked, "-o", tmp_path / "items.json", "--delay", 3),
        when=after(0.5, lambda: len(site.requests) > 1),
    )
    assert (status, errors.count("Pages not written to the audit store: 1")) == (130, 1)
    assert len(json.loads((tmp_path / "items.json").read_text("utf-8"))) == 1


def test_ctrl_c_ends_a_scrapy_crawl_whose_store_is_locked(serve, locked):
    site = serve({"/": LYING})
    spider = Path(__file__).with_name("fleet_spider.py")
    process = scrapy_process(
        "runspider", spider, "-a", f"urls={site.url()}", settings={"CHARSET_AUDIT": locked}
    )
    is_due = after(1, lambda: site.requests)
    while process.poll() is None and not is_due():
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "'charset/audit/unwritten': 1" in process.communicate(timeout=10)[1]


def test_ctrl_c_ends_a_report_and_a_probe_whose_store_is_locked(locked, tmp_path):
    output, page = tmp_path / "report.html", tmp_path / "page.html"
    status, errors = interrupted("report", locked, "-o", output, when=after(3))
    assert (status, f"{output} was not written" in errors, output.exists()) == (130, True, False)
    page.write_bytes(LYING.body)
    status, errors = interrupted("probe", page, "--audit", locked, when=after(3))
    assert (status, "Pages not written to the audit store: 1" in errors) == (130, True)
