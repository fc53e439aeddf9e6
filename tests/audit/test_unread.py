"""Responses that are no pages, from a real crawl to the report."""

from dataclasses import replace

from tests.audit.stores import BUSY, HONEST, PACKED, UNSURE, visit
from tests.crawling import command, fetch, report


def test_a_crawl_counts_binary_and_unanswered_responses(serve, tmp_path):
    pages = {
        "/": HONEST,
        "/packed": PACKED,
        "/file": replace(PACKED, content_type="application/gzip"),
    }
    pages |= {"/busy": BUSY, "/blank": replace(BUSY, body=b"", content_type=None)}
    settings = {"CHARSET_AUDIT": tmp_path / "a.db", "RETRY_ENABLED": False}
    fetch(serve(pages), lambda response: None, settings)
    totals = report(tmp_path / "a.db")["totals"]
    assert (totals["responses"], totals["binary"], totals["unanswered"]) == (1, 1, 2)
    assert command("report", tmp_path / "a.db", "--fail-on", "binary").returncode == 1


def test_show_keeps_only_the_pages_that_are_asked_for_in_every_format(tmp_path):
    visit(store := tmp_path / "a.db", shop=[UNSURE, HONEST], news=[HONEST], zip=[PACKED])
    for kind in ("table", "json", "csv", "html"):
        text = command("report", store, "--show", "unsure,binary", "--format", kind).stdout
        urls = ("shop.com/0", "zip.com/0", "shop.com/1", "news.com")
        assert [url in text for url in urls] == [True, True, False, False]
    assert "there are none" in command("report", store, "--show", "lost").stdout
