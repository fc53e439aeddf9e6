import gzip
import json
import logging
import threading
import zlib

import brotli
import pytest
from frostwork.encoding import declared_encoding
from scrapy import Spider
from scrapy.exceptions import StopDownload
from scrapy.settings import Settings
from scrapy.signals import bytes_received

from crawler.demo_site.hosts import HOSTS, page
from crawler.demo_site.server import Page
from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import LostPage, original_body, provenance_of, resolve, signals
from scrapy_charset.components import scheduling
from scrapy_charset.components.settings import read_settings
from scrapy_charset.repair import text as repairing
from scrapy_charset.versions import has_detector
from tests.cases import FAULTS, body_of, mistakes
from tests.crawling import ROOT, crawl, fetch, report, scrapy_process

LYING = page("ru", "windows-1251", "iso-8859-1")
RIGHT_TEXT, GARBLED_TEXT = NOTICES["ru"].html(), LYING.body.decode("latin-1")
DAMAGED = HOSTS["127.0.0.5"]


def text_of(response):
    return response.text


def test_reported_faults_come_out_right_in_a_crawl(serve):
    site = serve({f"/{f['id']}": Page(body_of(f), f["content_type"]) for f in FAULTS})
    texts, stats = fetch(site, text_of)
    assert {f["id"]: wrong for f in FAULTS if (wrong := mistakes(f, texts[f"/{f['id']}"]))} == {}
    assert stats["charset/responses"] == len(FAULTS)


def test_the_middleware_works_without_the_add_on(serve):
    settings = {"ADDONS": {}, "DOWNLOADER_MIDDLEWARES": {"scrapy_charset.CharsetMiddleware": 585}}
    assert fetch(serve({"/": LYING}), text_of, settings)[0]["/"] == RIGHT_TEXT


def test_listing_the_middleware_beside_the_add_on_does_not_run_it_twice(serve):
    settings = {"DOWNLOADER_MIDDLEWARES": {"scrapy_charset.CharsetMiddleware": 585}}
    assert fetch(serve({"/": LYING}), text_of, settings)[1]["charset/responses"] == 1


def test_honest_and_binary_responses_are_passed_on_untouched(serve):
    class Witness:
        def process_response(self, request, response, spider=None):
            request.meta["downloaded"] = response
            return response

    pages = {
        "/utf8": page("ja", "UTF-8", "utf-8"),
        "/legacy": page("zh", "GBK", None, "gb2312"),
        "/marked": Page(b"\xef\xbb\xbf" + page("de", "UTF-8").body),
        "/png": Page(b"\x89PNG\r\n\x1a\n\xe9", "text/html"),
        "/pdf": Page(b"%PDF-1.4 \xe9", "application/pdf"),
        "/download": Page("текст".encode("utf-16"), "application/octet-stream"),
    }
    seen, _ = fetch(
        serve(pages),
        lambda r: (r.meta["downloaded"] is r, bool(provenance_of(r))),
        {"DOWNLOADER_MIDDLEWARES": {Witness: 586}},
    )
    assert list(map(seen.get, pages)) == [(True, True)] * 3 + [(True, False)] * 3


def test_an_unlabelled_response_spares_scrapy_its_detector(serve, monkeypatch):
    monkeypatch.setattr("scrapy.http.TextResponse._body_inferred_encoding", None)
    site = serve(
        {
            "/legacy": page("ru", "KOI8-R"),
            "/escaped": Page(encode(NOTICES["ja"].html(), "ISO-2022-JP"), None),
        }
    )
    assert fetch(site, lambda response: response.encoding)[0] == {
        "/legacy": "koi8-r",
        "/escaped": "iso2022_jp",
    }


def test_a_large_body_is_resolved_too(serve):
    assert (
        fetch(serve({"/": Page(LYING.body * 5000, LYING.content_type)}), text_of)[0]["/"]
        == RIGHT_TEXT * 5000
    )


def test_an_unexpected_failure_is_logged_and_counted_and_the_response_goes_on(
    serve, monkeypatch, caplog
):
    monkeypatch.setattr(scheduling, "start_resolving", lambda *_, **__: 1 / 0)
    texts, stats = fetch(serve({"/": LYING}), text_of)
    assert (texts["/"], stats["charset/errors"]) == (GARBLED_TEXT, 1)
    assert "ZeroDivisionError" in caplog.text


def test_a_panic_is_such_a_failure_too(serve, monkeypatch):
    monkeypatch.setattr(scheduling, "start_resolving", lambda *_, **__: declared_encoding(b"<meta"))
    texts, stats = fetch(serve({"/": LYING}), text_of)
    assert (texts["/"], stats["charset/errors"]) == (GARBLED_TEXT, 1)


@pytest.mark.parametrize("codec", ["utf-8", "cp1251"])
def test_a_body_that_is_cut_off_in_a_meta_tag_can_be_read(serve, codec):
    text = RIGHT_TEXT + "<meta"
    seen, stats = fetch(
        serve({"/": Page(text.encode(codec))}),
        lambda r: (r.text, r.css("title::text").get(), r.replace(encoding=None).text),
    )
    assert seen["/"] == (text, NOTICES["ru"].title, text)
    assert "charset/errors" not in stats


def test_repair_is_never_run_on_the_reactor_and_a_sound_page_needs_no_thread(serve, monkeypatch):
    def watched(function, threads):
        def call(*arguments, **keywords):
            threads.append(threading.current_thread())
            return function(*arguments, **keywords)

        return call

    repairs, hops = [], []
    monkeypatch.setattr(repairing, "repair_prose", watched(repairing.repair_prose, repairs))
    monkeypatch.setattr(scheduling, "result_of", watched(scheduling.result_of, hops))
    fetch(serve({"/": page("ru", "UTF-8", "utf-8")}), id)
    assert hops == []
    fetch(serve(DAMAGED), id)
    assert len(repairs) >= len(DAMAGED)
    assert threading.main_thread() not in repairs


def test_sound_pages_do_not_wait_for_damaged_ones(serve, monkeypatch):
    def stuck(*arguments, **keywords):
        waits.append(all_sound_read.wait(10))
        return repair_prose(*arguments, **keywords)

    def read(response):
        unread.discard(response.url.rpartition("/")[2])
        if not unread:
            all_sound_read.set()

    honest = page("ru", "UTF-8", "utf-8")
    sound = {
        "small": honest,
        "large": Page(honest.body * 1000, honest.content_type),
        "rewritten": page("ru", "windows-1251", None, "utf-8"),
    }
    pages = {f"/{n}": DAMAGED["/cut"] for n in range(40)} | {f"/{n}": p for n, p in sound.items()}
    unread, waits, all_sound_read = set(sound), [], threading.Event()
    repair_prose = repairing.repair_prose
    monkeypatch.setattr(repairing, "repair_prose", stuck)
    fetch(serve(pages), read, {"CONCURRENT_REQUESTS": 64, "CONCURRENT_REQUESTS_PER_DOMAIN": 8})
    assert waits == [True] * 40


def test_a_dropped_page_says_what_is_wrong_with_it():
    def message(text):
        provenance = resolve(text.encode(), "text/plain; charset=utf-8", repair=False).provenance
        return str(LostPage("http://127.0.0.1/", provenance))

    assert message("Un caf\ufffd noir").endswith("has lost characters: 1")
    assert message(GARBLED_TEXT).endswith("has damage that could not be repaired")


@pytest.mark.parametrize(
    ("settings", "meta", "text", "source"),
    [
        ({}, {"charset_encoding": "koi8-r"}, LYING.body.decode("koi8-r"), "override"),
        (
            {"CHARSET_DOMAIN_ENCODINGS": {"127.0.0.1": "cp866"}},
            {},
            LYING.body.decode("cp866"),
            "override",
        ),
        (
            {"CHARSET_DOMAIN_ENCODINGS": {"127.0.0.1": "cp866"}},
            {"charset_encoding": "cp1251"},
            RIGHT_TEXT,
            "override",
        ),
        ({}, {"charset_encoding": "klingon"}, RIGHT_TEXT, "detector"),
        ({}, {"charset_skip": True}, GARBLED_TEXT, None),
        ({"CHARSET_ENABLED": False}, {}, GARBLED_TEXT, None),
        ({"CHARSET_AUDIT_ONLY": True}, {}, GARBLED_TEXT, "detector"),
        ({"CHARSET_ALLOW_ENCODINGS": ["latin1"]}, {}, GARBLED_TEXT, "header"),
        ({"CHARSET_DENY_ENCODINGS": "koi8-r,latin1"}, {}, RIGHT_TEXT, "detector"),
        ({"CHARSET_ALIASES": {"ISO-8859-1": "cp1251"}}, {}, RIGHT_TEXT, "header"),
    ],
    ids=lambda value: str(value)[:40] if isinstance(value, dict) else "",
)
def test_controls(serve, settings, meta, text, source):
    seen, _ = fetch(
        serve({"/": LYING}),
        lambda r: (r.text, provenance_of(r) and provenance_of(r).source),
        settings,
        meta,
    )
    assert seen["/"] == (text, source)


def test_a_forced_encoding_beats_a_byte_order_mark(serve):
    site = serve({"/": Page(b"\xef\xbb\xbf<p>\xc3\xa9</p>")})
    assert fetch(site, text_of, meta={"charset_encoding": "latin1"})[0]["/"] == "<p>Ã©</p>"


def test_a_domains_encoding_holds_for_its_subdomains_only():
    config = read_settings(Settings({"CHARSET_DOMAIN_ENCODINGS": {"Example.com": "gbk"}}))
    assert [config.options_for(host).encoding for host in ("a.example.com", "notexample.com")] == [
        "GBK",
        None,
    ]


def test_a_byte_order_mark_outranks_a_domains_encoding_and_a_forced_status_is_true(serve):
    text = "<p>Türkçe öğrenmek için çalışıyoruz. Yarın görüşürüz.</p>"
    codecs = ("cp1254", "utf-8-sig", "utf-16", "utf-8", "utf-16-le")
    seen, _ = fetch(
        serve({f"/{codec}": Page(text.encode(codec)) for codec in codecs}),
        lambda r: (r.text == text, provenance_of(r).source, provenance_of(r).status),
        {"CHARSET_DOMAIN_ENCODINGS": {"127.0.0.1": "windows-1254"}},
    )
    assert [seen[f"/{codec}"] for codec in codecs] == [
        (True, "override", "clean"),
        (True, "bom", "clean"),
        (True, "bom", "clean"),
        (False, "override", "lost"),
        (False, "override", "lost"),
    ]


UNSURE = Page("<p>ğ</p>".encode("cp1254"))


def test_an_unsure_page_is_counted_and_logged(serve, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    _, stats = fetch(serve({"/": UNSURE}), id, {"CHARSET_LOG": tmp_path / "log"})
    assert "unsure" in json.loads((tmp_path / "log").read_text())["findings"]
    assert stats["charset/finding/unsure"] == 1
    assert "Unsure of the encoding: 1 response" in caplog.text


@pytest.mark.parametrize("hint", ["windows-1254", "tr"])
def test_a_domains_hint_settles_a_doubt_and_leaves_the_rest_to_the_bytes(serve, hint):
    site = serve({"/doubt": UNSURE, "/russian": LYING, "/garbled": Page("<p>CafÃ©</p>".encode())})
    assert fetch(site, text_of, paths=["/doubt"])[0]["/doubt"] != "<p>ğ</p>"
    assert fetch(site, text_of, {"CHARSET_DOMAIN_HINTS": {"127.0.0.1": hint}})[0] == {
        "/doubt": "<p>ğ</p>",
        "/russian": RIGHT_TEXT,
        "/garbled": "<p>Café</p>",
    }


def test_the_rule_of_the_nearest_domain_holds():
    settings = {
        "CHARSET_DOMAIN_ENCODINGS": {"example.jp": "sjis", "a.new.example.jp": "euc-jp"},
        "CHARSET_DOMAIN_HINTS": '{"new.example.jp": "ja"}',
    }
    options = read_settings(Settings(settings)).options_for
    assert [(o.encoding, o.hint) for o in map(options, ("example.jp", "b.new.example.jp"))] == [
        ("Shift_JIS", None),
        (None, "ja"),
    ]
    assert options("a.new.example.jp").encoding == "EUC-JP"


def test_a_binary_response_that_claims_to_be_text_is_counted_and_logged(serve, tmp_path, caplog):
    png, text = b"\x89PNG\r\n\x1a\n\xe9", RIGHT_TEXT.encode()
    claiming = {
        "/gzip": Page(gzip.compress(text)),
        "/deflate": Page(zlib.compress(text)),
        "/br": Page(brotli.compress(text), "application/json"),
        "/image": Page(png),
        "/Content-Encoding": Page(bytes(range(256)), headers=(("Content-Encoding", "sdch"),)),
        "/corrupt": Page(bytes(range(256))),
    }
    honest = {"/a.png": Page(png, "image/png"), "/a.xml.gz": Page(gzip.compress(text), "text/xml")}
    site = serve(claiming | honest)
    seen, stats = fetch(site, lambda r: (r.body, provenance_of(r)), {"CHARSET_LOG": tmp_path / "l"})
    assert seen == {path: (page.body, None) for path, page in site.pages.items()}
    assert (stats["charset/binary"], stats["charset/binary/called_text"]) == (8, 6)
    lines = [json.loads(line) for line in (tmp_path / "l").read_text().splitlines()]
    assert sorted(line["url"] for line in lines) == sorted(map(site.url, claiming))
    for line in lines:
        assert line["status"] == "binary"
        assert f" {line['url'].rpartition('/')[2]}" in line["cause"]
        assert f"{line['url']} claims to be text and is binary: {line['cause']}" in caplog.text


def test_the_audit_counts_binary_and_unanswered_responses_apart(serve, tmp_path):
    pages = {
        "/": LYING,
        "/gzipped": Page(gzip.compress(LYING.body)),
        "/a.png": Page(b"\x89PNG\r\n\x1a\n", "image/png"),
        "/busy": Page(b"", "application/octet-stream", 503),
    }
    fetch(serve(pages), id, {"CHARSET_AUDIT": tmp_path / "audit.db", "RETRY_TIMES": 1})
    totals = report(tmp_path / "audit.db")["totals"]
    assert (totals["responses"], totals["binary"], totals["unanswered"]) == (1, 1, 2)


def test_a_download_that_the_spider_stops_is_lost_and_is_never_dropped(serve):
    class Stopper:
        @classmethod
        def from_crawler(cls, crawler):
            crawler.signals.connect(stop, bytes_received)
            return cls()

    def stop():
        raise StopDownload(fail=False)

    seen, _ = fetch(
        serve({"/long": Page(b"<p>Text</p>" * 100_000), "/short": Page(b"<p>Text</p>")}),
        lambda r: (provenance_of(r).status, "truncated" in provenance_of(r).findings),
        {"EXTENSIONS": {Stopper: 0}, "CHARSET_LOST_POLICY": "drop"},
    )
    assert seen == {"/long": ("lost", True), "/short": ("clean", False)}


def test_repair_can_be_turned_off(serve):
    seen, _ = fetch(serve(DAMAGED), lambda r: r.body == original_body(r), {"CHARSET_REPAIR": False})
    assert seen == dict.fromkeys(DAMAGED, True)


def test_a_lost_page_is_kept_dropped_or_retried(serve):
    def outcome(policy, **settings):
        site = serve(DAMAGED)
        seen, stats = fetch(site, id, {"CHARSET_LOST_POLICY": policy, **settings})
        assert stats["charset/status/lost"] == 1
        assert isinstance(seen["/mixed"], int)
        return type(seen["/cut"]), len(site.requests) - len(DAMAGED)

    assert outcome("keep") == (int, 0)
    assert outcome("drop") == (LostPage, 0)
    assert outcome("drop", CHARSET_AUDIT_ONLY=True) == (int, 0)
    assert outcome("retry", RETRY_TIMES=2) == (int, 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHARSET_REPAIR", "perhaps"),
        ("CHARSET_ALIASES", {"x": "klingon"}),
        ("CHARSET_ALIASES", ["x"]),
        ("CHARSET_ALLOW_ENCODINGS", ["uft-8"]),
        ("CHARSET_DENY_ENCODINGS", 7),
        ("CHARSET_DOMAIN_ENCODINGS", {"https://example.com/": "gbk"}),
        ("CHARSET_DOMAIN_ENCODINGS", {"example.com": "utf-7"}),
        ("CHARSET_DOMAIN_HINTS", {"example.com": "klingon"}),
        ("CHARSET_DOMAIN_HINTS", {"example.com": None}),
        ("CHARSET_DOMAIN_HINTS", {"example.com/a": "ja"}),
        ("CHARSET_LOST_POLICY", "mourn"),
        ("CHARSET_ITEM_FIELD", True),
        ("CHARSET_KEY_FIELDS", {"name": "name"}),
        ("CHARSET_AUDIT", "postgres://127.0.0.1/audit"),
        ("CHARSET_AUDIT", "False"),
        ("CHARSET_AUDIT", "redis://127.0.0.1:1/x"),
        ("CHARSET_REPAIRS", False),
    ],
)
def test_a_bad_setting_stops_the_crawl_and_is_named(name, value):
    with pytest.raises(ValueError, match=f"Bad setting {name}: "):
        crawl(Spider, {name: value})


def test_a_bad_setting_fails_the_scrapy_command(serve):
    site = serve({"/": LYING})
    process = scrapy_process(
        "crawl",
        "notices",
        "-a",
        f"urls={site.url()}",
        cwd=ROOT,
        settings={"CHARSET_LOST_POLICY": "mourn"},
    )
    assert "Bad setting CHARSET_LOST_POLICY" in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert site.requests == []


def test_stats_signal_and_log_show_what_happened(serve, caplog):
    class Listener:
        @classmethod
        def from_crawler(cls, crawler):
            crawler.signals.connect(heard, signals.charset_resolved)
            return cls()

    def heard(provenance, response):
        encodings.append((provenance.encoding, provenance_of(response) is provenance))

    encodings = []
    caplog.set_level(logging.INFO)
    site = serve(
        {"/1": LYING, "/2": LYING, "/3": LYING, "/junk": page("ru", "windows-1251", "\x1b[2Jodd")}
    )
    _, stats = fetch(site, id, {"EXTENSIONS": {Listener: 0}})
    garbled = 3 if has_detector() else 4  # without one, Scrapy is sure to misread /junk
    assert encodings == [("windows-1251", True)] * 4
    assert {
        key.removeprefix("charset/"): n for key, n in stats.items() if key.startswith("charset/")
    } == {
        "responses": 4,
        "relabelled": 4,
        "garbled_by_scrapy": garbled,
        "status/clean": 4,
        "source/detector": 4,
        "encoding/windows-1251": 4,
        "finding/header-wrong": 3,
        "finding/label-unknown": 1,
        "finding/undeclared": 1,
    }
    assert caplog.text.count("127.0.0.1 shows header-wrong") == 1
    summary = f'Worst domains: "127.0.0.1" ({garbled})\nLabels not mended: "\\x1b[2Jodd" (1)'
    assert summary in caplog.text
    assert "\x1b[2J" not in caplog.text


def test_a_range_keeps_its_bytes_and_is_never_dropped(serve):
    whole = "<p>Crème brûlée à Genève, crème fraîche à Sète</p>".encode()
    parts = {"/1": whole[:6], "/2": whole[6:-8], "/3": whole[-8:]}
    site = serve(
        {path: Page(part, "text/html; charset=utf-8", 206) for path, part in parts.items()}
    )
    bodies, _ = fetch(site, lambda response: response.body, {"CHARSET_LOST_POLICY": "drop"})
    assert bodies == parts
