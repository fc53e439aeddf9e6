import json
import resource
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

from crawler.demo_site.server import Page
from scrapy_charset import provenance_of, resolve
from scrapy_charset.audit.page_log import PageLog
from scrapy_charset.components.settings import SettingError
from tests.audit.stores import HONEST, LYING
from tests.crawling import Fetcher, crawl, fetch

UTF8 = "text/html; charset=utf-8"
PAGES = {
    "/honest": HONEST,
    "/lying": LYING,
    "/repaired": Page("<p>CafÃ© crÃ¨me: ann@example.com</p>".encode(), UTF8),
    "/lost": Page("<p>Caf\ufffd</p>".encode(), UTF8),
}


def lines_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


@pytest.mark.parametrize(
    ("policy", "actions"),
    [("keep", ["kept"]), ("drop", ["dropped"]), ("retry", ["retried", "retried", "kept"])],
)
def test_each_troubled_page_has_a_line_with_what_was_done(serve, tmp_path, policy, actions):
    site, log = serve(PAGES), tmp_path / "new/pages.jsonl"
    records, _ = fetch(site, provenance_of, {"CHARSET_LOG": log, "CHARSET_LOST_POLICY": policy})
    by_path = {path: [x for x in lines_of(log) if x["url"] == site.url(path)] for path in PAGES}
    assert {path: [line["action"] for line in lines] for path, lines in by_path.items()} == {
        "/honest": [],
        "/lying": ["kept"],
        "/repaired": ["kept"],
        "/lost": actions,
    }
    [line] = by_path["/lying"]
    assert records["/lying"].to_dict().items() <= line.items()
    assert abs(datetime.now(UTC) - datetime.fromisoformat(line["time"])).total_seconds() < 600
    assert "ann@" not in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_line_has_the_query_but_no_user_name_or_password(serve, tmp_path):
    url = serve(PAGES).url("/lying?id=7&from=a@b")
    urls = [url.replace("//", "//ann:hunter%402@")]
    settings = {"CHARSET_LOG": tmp_path / "pages.jsonl"}
    crawl(Fetcher, settings, urls=urls, read=provenance_of, meta={}, values={})
    assert [line["url"] for line in lines_of(tmp_path / "pages.jsonl")] == [url]


def append(path, name, lines=3000, largest_file=None):
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    log, provenance = PageLog(path), resolve(LYING.body, LYING.content_type).provenance
    for number in range(lines):
        log.note(f"http://{name}.example/{number}", "kept", provenance)
    return log.close()


def test_several_processes_append_whole_lines_after_one_that_was_killed(tmp_path):
    (log := tmp_path / "pages.jsonl").write_text('{"url": "http://cut')
    with ProcessPoolExecutor(4) as pool:
        assert list(pool.map(append, [log] * 4, "abcd")) == [0] * 4
    _, *lines = log.read_text().splitlines()
    assert len(lines) == len({json.loads(line)["url"] for line in lines}) == 12_000


def test_a_disk_that_fills_up_leaves_whole_lines_and_a_count_of_the_rest(tmp_path):
    with ProcessPoolExecutor(1) as pool:
        unwritten = pool.submit(append, tmp_path / "log", "a", largest_file=1_000_000).result()
    assert 0 < len(lines_of(tmp_path / "log")) == 3000 - unwritten < 3000


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_does_not_stop_the_crawl(serve):
    texts, stats = fetch(serve(PAGES), lambda response: response.text, {"CHARSET_LOG": "/dev/full"})
    assert (len(texts), stats["charset/log/unwritten"]) == (4, 3)


def test_another_kind_of_file_is_not_appended_to(serve, tmp_path):
    (mine := tmp_path / "items.csv").write_text("a,b\n")
    with pytest.raises(SettingError, match=r"CHARSET_LOG.*not a JSON Lines file"):
        fetch(serve(PAGES), provenance_of, {"CHARSET_LOG": mine})
    assert mine.read_text() == "a,b\n"
