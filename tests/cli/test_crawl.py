import csv
import gzip
import json
import subprocess
import sys

import pytest

from crawler.demo_site.hosts import page
from crawler.demo_site.server import Page
from crawler.demo_site.texts import NOTICES
from tests.crawling import ROOT, command, report

LYING = page("ru", "windows-1251", "iso-8859-1")


def index(*links):
    return Page("".join(f'<a href="{link}">.</a>' for link in links).encode())


def test_it_stays_on_the_site_obeys_robots_txt_and_writes_items(serve, tmp_path):
    other = serve({"/": LYING})
    site = serve(
        {
            "/": index("/lying", "/private", "/away", other.url(), "mailto:a@example.com"),
            "/lying": LYING,
            "/private": LYING,
            "/away": Page(b"", None, 302, (("Location", other.url()),)),
            "/robots.txt": Page(b"User-agent: *\nDisallow: /private", "text/plain"),
        }
    )
    items, store = tmp_path / "100% items.jsonl", tmp_path / "audit.db"
    done = command("crawl", site.url(), "-o", items, "--audit", store, "--delay", "0")
    assert (done.returncode, done.stderr) == (0, "")
    assert "send `charset=windows-1251`" in done.stdout
    assert other.requests == []
    assert sorted(target for target, _ in site.requests) == ["/", "/away", "/lying", "/robots.txt"]
    item = json.loads(items.read_text("utf-8").splitlines()[1])
    assert (item["title"], item["text"]) == (NOTICES["ru"].title, " ".join(NOTICES["ru"].sentences))
    assert item["provenance"]["encoding"] == "windows-1251"
    assert report(store)["totals"]["responses"] == 2


def test_a_page_that_was_gzipped_with_no_header_is_named(serve):
    site = serve({"/": Page(gzip.compress(LYING.body))})
    done = command("crawl", site.url(), "--delay", "0")
    assert (
        f"{site.url()} claims to be text and is binary: it is compressed with gzip" in done.stderr
    )
    assert "binary" in done.stdout


def test_max_pages_is_exact(serve):
    site = serve({f"/{n or ''}": index(*(f"/{m}" for m in range(1, 40))) for n in range(40)})
    assert (
        "5 pages on 1 domain"
        in command("crawl", site.url(), "--max-pages", "5", "--delay", "0").stdout
    )
    assert len(site.requests) == 5 + 1  # and robots.txt


def test_a_title_is_no_formula_in_a_csv_file(serve, tmp_path):
    command("crawl", serve({"/": Page(b"<title>=1+1</title>")}).url(), "-o", tmp_path / "items.csv")
    assert (
        next(csv.DictReader((tmp_path / "items.csv").read_text().splitlines()))["title"] == "'=1+1"
    )


def test_a_site_that_does_not_answer_is_reported(free_port):
    done = command("crawl", f"http://127.0.0.1:{free_port}/", "--delay", "0")
    assert (done.returncode, "cannot crawl" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["ftp://127.0.0.1/"],
        ["-o", "mine.json"],
        ["-o", "new.txt"],
        ["--audit", "mine.json"],
        ["--audit", "mine.json/x.db"],
        ["--log", "mine.json"],
        ["--log", "mine.json/log.jsonl"],
        ["--log", "a.db", "--audit", "a.db"],
        ["-o", "mine.json/items.json"],
        ["missing.txt"],
        ["--max-pages", "0"],
    ],
)
def test_bad_arguments_stop_it_before_any_request(serve, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.json").write_text("mine")
    site = serve({"/": LYING})
    assert command("crawl", site.url(), *arguments).returncode == 2
    assert (site.requests, (tmp_path / "mine.json").read_text()) == ([], "mine")


def test_the_demo_shows_both_readings_the_table_and_the_report(tmp_path):
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-m", "crawler.demo", tmp_path], cwd=ROOT, encoding="utf-8"
    )
    assert (
        "stock Scrapy:   Íîâûé ðûíîê ó âîêçàëà\n  scrapy-charset: Новый рынок у вокзала" in output
    )
    assert "Stock Scrapy garbles 8" in output
    assert "/worn  (UTF-8, repaired" in output
    assert "/destroyed  (UTF-8, lost, unreadable)" in output
    assert len(list(tmp_path.glob("*/report.html"))) == 1


def test_a_download_that_fails_midway_is_reported(serve):
    broken = Page(b"not gzip", headers=(("Content-Encoding", "gzip"),))
    done = command(
        "crawl", serve({"/": index("/broken", "/absent"), "/broken": broken}).url(), "--delay", "0"
    )
    assert (done.returncode, "/broken" in done.stderr) == (3, True)
    assert done.stderr.endswith("1 error, so the crawl is partial\n")


def test_a_redis_that_does_not_answer_stops_it_before_any_request(serve, free_port):
    site = serve({"/": LYING})
    done = command("crawl", site.url(), "--audit", f"redis://127.0.0.1:{free_port}/0")
    assert (done.returncode, site.requests) == (2, [])


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_urls_is_read_as_people_save_it(serve, tmp_path, codec):
    site = serve({"/a": index("/c"), "/b": LYING, "/c": LYING})
    text = f'URL\r\n\r\n {site.url("/a")} \r\n# later\r\n"{site.url("/b")}";\r\n\r\n'
    (tmp_path / "urls.txt").write_bytes(text.encode(codec))
    assert command("crawl", tmp_path / "urls.txt", "--delay", "0").returncode == 0
    assert sorted(target for target, _ in site.requests) == ["/a", "/b", "/c", "/robots.txt"]


def test_a_bad_line_in_a_list_is_named(serve):
    site = serve({"/": LYING})
    done = command("crawl", "-", stdin=f"{site.url()}\nnot a site\n".encode())
    assert (done.returncode, "line 2" in done.stderr, site.requests) == (2, True, [])


def test_only_the_lost_pages_of_a_log_are_fetched_again(serve, tmp_path):
    lost = Page('<a href="/lying">Caf\ufffd</a>'.encode(), "text/html; charset=utf-8")
    site = serve({"/": index("/lying", "/lost?id=7"), "/lying": LYING, "/lost": lost})
    log = tmp_path / "pages.jsonl"
    command("crawl", site.url(), "--log", log, "--delay", "0")
    site.requests.clear()
    log.write_bytes(log.read_bytes() + b'{"url": "http://cut')
    done = command("crawl", log, "--delay", "0")
    assert (done.returncode, "lines that are not from a CHARSET_LOG: 3" in done.stderr) == (0, True)
    assert sorted(target for target, _ in site.requests) == ["/lost?id=7", "/robots.txt"]
    log.write_bytes(b"")
    assert command("crawl", log).returncode == 0
