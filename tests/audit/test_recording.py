import itertools
import json
import re
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from operator import itemgetter
from pathlib import Path, PureWindowsPath
from threading import Barrier

import pytest
import redis

from crawler.demo_site.hosts import demo_sites, page
from crawler.demo_site.server import Page
from scrapy_charset import Resolution, resolve
from scrapy_charset.audit import background
from scrapy_charset.audit.recorder import Recorder, pattern_of
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import (
    MOST_EXAMPLES,
    MOST_PATTERNS,
    Batch,
    Pages,
    StoreError,
)
from scrapy_charset.audit.store.sqlite_store import uri_of
from tests.audit.stores import BUSY, PACKED, UNSURE, record
from tests.crawling import command, fetch, report, scrapy_process

WORKER = Path(__file__).with_name("fleet_spider.py")
LYING = page("ru", "windows-1251", "iso-8859-1")


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    return (
        request.getfixturevalue("start_redis")()
        if request.param == "redis"
        else str(tmp_path / "new folder/audit?.db")
    )


def counts(found):
    return {
        d["domain"]: (d["responses"], d["garbled"], d["findings"], d["statuses"])
        for d in found["domains"]
    }


def test_the_counts_match_a_site_with_known_lies(store):
    with demo_sites() as sites:
        urls = ",".join(site.url() for site in sites)
        scrapy_process(
            "runspider", WORKER, "-a", f"urls={urls}", settings={"CHARSET_AUDIT": store}
        ).communicate(timeout=60)
    found = report(store)
    if len({site.address for site in sites}) > 1:
        assert counts(found) == {
            "127.0.0.1": (4, 0, {"undeclared": 1}, {"clean": 4}),
            "127.0.0.2": (
                4,
                0,
                {"label-mended": 2, "label-unknown": 1, "undeclared": 1},
                {"clean": 4},
            ),
            "127.0.0.3": (4, 3, {"header-wrong": 3, "labels-conflict": 2}, {"clean": 4}),
            "127.0.0.4": (
                3,
                2,
                {"header-wrong": 1, "meta-wrong": 2, "labels-conflict": 1},
                {"clean": 3},
            ),
            "127.0.0.5": (
                4,
                2,
                {"double-encoded": 1, "mixed": 1, "invalid-bytes": 1},
                {"clean": 1, "repaired": 2, "lost": 1},
            ),
            "127.0.0.6": (
                3,
                1,
                {"double-encoded": 1, "unreadable": 1},
                {"clean": 1, "repaired": 1, "lost": 1},
            ),
        }
    assert (found["totals"]["responses"], found["totals"]["garbled"]) == (22, 8)


def chain_of_pages(count):
    kinds = [LYING, page("zh", "GBK", "0ff"), page("de", "UTF-8", "utf-8")]
    pages = {}
    for number in range(count):
        links = "".join(
            f'<a href="/{n}">.</a>' for n in range(4 * number + 1, min(4 * number + 5, count))
        )
        kind = kinds[number % 3]
        pages[f"/{number}"] = Page(kind.body.replace(b"<body>", links.encode()), kind.content_type)
    return pages


class ServedToTwo(dict):
    """The first request waits for a second. Workers that make one at a time each get a page."""

    def __init__(self, pages):
        super().__init__(pages)
        self._barrier, self._numbers = Barrier(2, timeout=100), itertools.count()

    def get(self, *arguments):
        if next(self._numbers) < 2:
            self._barrier.wait()
        return super().get(*arguments)


def test_two_scrapy_redis_workers_record_the_totals_of_one_process(serve, start_redis, tmp_path):
    url, site = start_redis(), serve(chain_of_pages(300))
    alone = scrapy_process(
        "runspider",
        WORKER,
        "-a",
        f"urls={site.url('/0')}",
        settings={"CHARSET_AUDIT": tmp_path / "alone.db"},
    )
    alone.communicate(timeout=60)
    fleet = {
        "CHARSET_AUDIT": url,
        "CHARSET_AUDIT_RUN": "fleet",
        "REDIS_URL": url,
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "CONCURRENT_REQUESTS": 1,
        "LOG_LEVEL": "INFO",
    }
    site = serve(ServedToTwo(site.pages))
    starts = [site.url("/0"), site.url("/4")]
    workers = [
        scrapy_process("runspider", WORKER, "-a", f"urls={start}", settings=fleet)
        for start in starts
    ]
    logs = [worker.communicate(timeout=120)[1] for worker in workers]
    shares = [int(re.search(r"'charset/responses': (\d+)", log)[1]) for log in logs]
    assert min(shares) > 0
    assert sum(shares) == 300
    assert counts(report(url)) == counts(report(tmp_path / "alone.db"))
    assert report(url)["runs"] == ["fleet"]


def write_many(store):
    for _ in range(10):
        assert record(store, [("http://a.example/", LYING)] * 5) == 0


def test_several_processes_share_one_store(store):
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(write_many, [store] * 4))
    assert report(store)["totals"]["responses"] == 200


def test_a_killed_crawl_keeps_all_but_its_last_seconds(serve, tmp_path):
    site, store = serve(chain_of_pages(3000)), tmp_path / "audit.db"
    settings = {"CHARSET_AUDIT": store, "DOWNLOAD_DELAY": 0.02, "LOG_LEVEL": "ERROR"}
    process = scrapy_process("runspider", WORKER, "-a", f"urls={site.url('/0')}", settings=settings)
    while len(site.requests) < 30 and process.poll() is None:
        time.sleep(0.05)
    time.sleep(2 * background.FLUSH_SECONDS)
    process.kill()
    process.communicate()
    assert report(store)["totals"]["responses"] >= 29


def test_patterns_and_examples_are_capped_and_no_count_is_lost(store):
    for writer in "ab":
        pages = [
            (f"http://a.example/{n}", page("de", "UTF-8", f"junk{writer}{n // 2}" + "x" * 500))
            for n in range(400)
        ]
        record(store, pages)
    rows = list(open_store(store).rows("run"))
    assert (len(rows), sum(row[8] for row in rows)) == (MOST_PATTERNS + 1, 800)
    assert max(len(row[2]) for row in rows) <= 80
    assert max(len(row[9].splitlines()) for row in rows) == MOST_EXAMPLES


def test_stored_urls_have_no_credentials_or_query_values(tmp_path):
    linking = Page('<a href="/?token=секретный">'.encode("cp1251") + LYING.body, LYING.content_type)
    record(
        tmp_path / "a.db",
        [("https://ann:hunter2@a.example/p;sid=hunter2?key=hunter2&hunter2#hunter2", linking)],
    )
    [example] = report(tmp_path / "a.db")["domains"][0]["patterns"][0]["examples"]
    assert example == {
        "url": "https://a.example/p?key=",
        "scrapy": "Íîâûé ðûíîê ó âîêçàëà",
        "resolved": "Новый рынок у вокзала",
        "shortened": True,
    }
    assert b"hunter2" not in (tmp_path / "a.db").read_bytes()


def test_a_store_that_cannot_be_written_never_stops_the_crawl(serve, tmp_path, free_port, caplog):
    (tmp_path / "file").touch()
    for store in (f"redis://:hunter2@127.0.0.1:{free_port}/0", tmp_path / "file/audit.db"):
        texts, stats = fetch(
            serve({"/": LYING}), lambda response: response.text, {"CHARSET_AUDIT": store}
        )
        assert "Новый рынок" in texts["/"]
        assert stats["charset/audit/unwritten"] == 1
    ours = [r.getMessage() for r in caplog.records if r.name.startswith("scrapy_charset")]
    assert sum("Cannot write the audit store" in message for message in ours) == 2
    assert "hunter2" not in caplog.text


def test_a_full_disk_loses_nothing_that_was_written(tmp_path, monkeypatch):
    store, connect = tmp_path / "audit.db", sqlite3.connect
    record(store, [("http://a.example/", LYING)])

    def on_a_full_disk(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")  # no more pages than it has
        return database

    monkeypatch.setattr(sqlite3, "connect", on_a_full_disk)
    unwritten = record(store, [(f"http://{n}.example/", LYING) for n in range(300)])
    assert unwritten > 0
    assert report(store)["totals"]["responses"] == 301 - unwritten


def test_counts_wait_for_a_store_that_comes_back(start_redis, free_port, monkeypatch):
    monkeypatch.setattr(background, "FLUSH_SECONDS", 0.05)
    recorder = Recorder(f"redis://127.0.0.1:{free_port}/0")
    recorder.record("a.example", "http://a.example/", LYING.body, resolve(LYING.body))
    time.sleep(0.2)
    url = start_redis()
    assert recorder.close() == 0
    assert report(url)["totals"]["responses"] == 1


def test_a_batch_that_is_sent_twice_to_redis_counts_once(start_redis):
    store = open_store(start_redis())
    batch = Batch(
        "run", "now", "writer", 0, {("a.example", pattern_of(resolve(b"x").provenance)): Pages(7)}
    )
    store.write(batch)
    store.write(batch)
    assert [row[8] for row in store.rows("run")] == [7]


def spoil(path, how):
    if how == "text":
        path.write_text("my notes")
        return
    if how != "foreign":
        record(path, [(f"http://{n}.example/", LYING) for n in range(50)])
    if how == "corrupt":
        path.write_bytes(path.read_bytes()[:5000])
        return
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99" if how == "newer" else "CREATE TABLE mine (x)")
    database.close()


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("text", "not a scrapy-charset audit"),
        ("foreign", "not a scrapy-charset audit"),
        ("newer", "format version 99"),
        ("corrupt", "is corrupt"),
    ],
)
def test_a_store_that_is_not_ours_gets_a_clear_error_and_is_left_alone(tmp_path, how, message):
    spoil(path := tmp_path / "audit.db", how)
    before = path.read_bytes()
    done = command("report", path)
    assert (done.returncode, message in done.stderr) == (2, True)
    if how == "corrupt":  # that shows only on writing, when the crawl must go on
        assert record(path, [("http://a.example/", LYING)]) == 1
    else:
        with pytest.raises(StoreError, match=message):
            record(path, [("http://a.example/", LYING)])
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_store_is_not_created_by_a_report(store, tmp_path):
    done = command("report", store)
    assert (done.returncode, "no audit store is there" in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_a_newer_redis_store_is_left_alone(start_redis):
    client = redis.Redis.from_url(url := start_redis())
    client.set("scrapy-charset:audit:version", 99)
    assert record(url, [("http://a.example/", LYING)]) == 1
    assert "format version 99" in command("report", url).stderr
    assert client.dbsize() == 1


def test_a_resumed_crawl_stays_one_run_and_the_next_crawl_is_another(serve, tmp_path):
    site, store = serve(chain_of_pages(60)), tmp_path / "audit.db"
    settings = {"CHARSET_AUDIT": store, "JOBDIR": tmp_path / "job", "CONCURRENT_REQUESTS": 1}

    def start(**more):
        urls = f"urls={site.url('/0')}"
        return scrapy_process("runspider", WORKER, "-a", urls, settings=settings | more)

    first = start(DOWNLOAD_DELAY=0.1)
    while len(site.requests) < 5 and first.poll() is None:
        time.sleep(0.02)
    first.send_signal(signal.SIGINT)
    first.communicate(timeout=60)
    assert report(store)["totals"]["responses"] < 60
    start().communicate(timeout=60)
    found = report(store)
    assert (len(found["runs"]), found["totals"]["responses"]) == (1, len(site.requests))
    start().communicate(timeout=60)
    assert len(report(store)["runs"]) == 2


@pytest.mark.parametrize(
    "secret",
    [
        "ann.lee+news@example.com",
        "ann.lee&#64;example.com",
        "анна@почта.рф",
        "sk_live_4eC39HqLyjWDarjtT1zdp7dc",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
        "123e4567-e89b-12d3-a456-426614174000",
        "session=hunter2",
        "Bearer hunter2",
        "+7 (495) 123-45-67",
    ],
)
def test_samples_are_short_and_hold_no_secret_wherever_they_are_cut(tmp_path, secret):
    words = "Новый рынок у вокзала открыт каждый день"
    texts = [f"{words[:n]} {secret} {words}" for n in range(0, 40, 5)]
    pages = [
        (f"http://site{n}.example/", Page(f"<p>{text}</p>".encode("cp1251"), LYING.content_type))
        for n, text in enumerate(texts)
    ]
    record(tmp_path / "a.db", pages)
    examples = [json.loads(row[9]) for row in open_store(str(tmp_path / "a.db")).rows("run")]
    private = secret.replace("session=", "").replace("Bearer ", "")
    parts = {private[n : n + 4] for n in range(len(private) - 3)}
    assert len(examples) == len(texts)
    for example in examples:
        assert 0 < len(example["resolved"]) <= 48
        assert not [part for part in parts if part in example["resolved"] + example["scrapy"]]


def test_a_page_that_scrapy_reads_rightly_leaves_no_sample(tmp_path):
    record(tmp_path / "a.db", [("http://a.example/", page("de", "UTF-8", "utf-8"))])
    [row] = open_store(str(tmp_path / "a.db")).rows("run")
    assert json.loads(row[9]) == {"url": "http://a.example/", "scrapy": "", "resolved": ""}


def restore(store, release):
    """Gives that release's own report of the store."""
    written = Path(__file__).with_name(release)
    if store.startswith("redis"):
        client = redis.Redis.from_url(store)
        for key, value in json.loads((written / "redis.json").read_text()).items():
            client.hset(key, mapping=value) if isinstance(value, dict) else client.set(key, value)
    else:
        Path(store).parent.mkdir()
        shutil.copy(written / "audit.db", store)
    return json.loads((written / "report.json").read_text())


@pytest.mark.parametrize("release", ["release_0_1_0", "release_0_2_0"])
def test_stores_of_earlier_releases_give_their_counts_and_take_new_runs(store, release):
    def patterns(found):
        return [
            (
                domain["domain"],
                domain["guessed"],
                sorted(str({**p, "examples": len(p["examples"])}) for p in domain["patterns"]),
            )
            for domain in sorted(found["domains"], key=itemgetter("domain"))
        ]

    old, new = restore(store, release), report(store)
    assert (new["runs"], counts(new), patterns(new)) == (old["runs"], counts(old), patterns(old))
    assert old["totals"].items() <= new["totals"].items()
    assert ("ann@example.com" in json.dumps(old)) == (release == "release_0_1_0")
    assert "ann@example.com" not in json.dumps(new)
    record(store, [("http://127.0.0.1/", LYING)], "wednesday")
    assert report(store, "--compare", "tuesday", "latest")["runs"] == ["tuesday", "wednesday"]
    assert report(store)["totals"]["responses"] == old["totals"]["responses"] + 1


def test_what_an_earlier_release_did_not_count_is_no_change(store):
    restore(store, "release_0_2_0")
    same = [("http://127.0.0.7/", served) for served in (UNSURE, PACKED, BUSY, BUSY, BUSY)] * 10
    record(store, same, "wednesday")
    found = report(store, "--compare", "--domain", "127.0.0.7")
    assert [found["totals"][name] for name in ("unsure", "binary", "unanswered")] == [10, 10, 30]
    assert found["trends"] == found["changes"] == found["missing"] == []


def test_what_earlier_releases_read_of_a_store_holds_only_pages(store):
    record(store, [("http://a.example/", served) for served in (LYING, PACKED, BUSY)])
    if store.startswith("redis"):
        pages = redis.Redis.from_url(store).hlen("scrapy-charset:audit:responses")
    else:
        with closing(sqlite3.connect(store)) as database:
            [(pages,)] = database.execute("SELECT sum(responses) FROM patterns")
    assert (pages, len(open_store(store).rows("run"))) == (1, 3)


@pytest.mark.parametrize(
    "path", [r"\\server\share\audit.db", r"\\?\C:\a#1\audit.db", r"C:\50% é\audit.db"]
)
@pytest.mark.skipif(sys.platform == "win32", reason="elsewhere, these are plain names of files")
def test_sqlite_is_given_a_windows_path_as_it_is(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sqlite3.connect(f"{uri_of(PureWindowsPath(path))}?mode=rwc", uri=True).close()
    assert [file.name for file in tmp_path.iterdir()] == [path]


def test_a_sample_that_fails_costs_no_count(tmp_path, caplog):
    recorder = Recorder(str(tmp_path / "a.db"), "run")
    unreadable = Resolution(lambda: 1 / 0, resolve(LYING.body).provenance)
    recorder.record("a.example", "http://a.example/", LYING.body, unreadable)
    assert recorder.close() == 0
    [row] = open_store(str(tmp_path / "a.db")).rows("run")
    assert (row[8], json.loads(row[9])["url"]) == (1, "http://a.example/")
    assert "Could not take a sample" in caplog.text
