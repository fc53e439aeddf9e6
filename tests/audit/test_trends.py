import random
from dataclasses import replace
from math import comb

import pytest

from benchmarks.alarms import nights_with_a_trend
from crawler.demo_site.hosts import page
from crawler.demo_site.server import Page
from scrapy_charset.audit.report.building import build_report
from scrapy_charset.audit.report.chance import Shares, is_beyond_chance
from tests.audit.stores import BUSY, DESTROYED, HONEST, LYING, PACKED, TWICE, night, record, visit
from tests.crawling import command, fetch, report


def test_only_changes_beyond_chance_are_trends(tmp_path):
    store = tmp_path / "audit.db"
    night(store, "monday", steady=2, broke=3, mended=38, gone=9, grew=(10, 20))
    night(store, "tuesday", steady=3, broke=36, mended=0, fresh=5, sound=0, grew=(100, 200))
    trends = report(store, "--compare")["trends"]
    assert [(t["domain"], t["direction"]) for t in trends] == [
        ("broke.com", "worse"),
        ("mended.com", "better"),
        ("fresh.com", "new"),
    ]
    assert trends[0]["summary"] == (
        "Garbled pages went from 3 of 40 to 36 of 40. "
        "The header's label went from utf-8 to ISO-8859-1. The encoding went from UTF-8 to GBK. "
        "scrapy-charset corrects all of them."
    )
    done = command("report", store, "--compare", "--fail-on", "worse")
    assert (done.returncode, done.stdout.splitlines()[2]) == (1, "Worse for stock Scrapy: 1 domain")
    assert (
        "broke.com,,,3,36,worse" in command("report", store, "--compare", "--format", "csv").stdout
    )


def test_a_quiet_night_passes_and_worse_needs_a_comparison(tmp_path):
    store = tmp_path / "audit.db"
    night(store, "monday", steady=2, mended=38)
    night(store, "tuesday", steady=3, mended=0)
    assert command("report", store, "--compare", "--fail-on", "worse").returncode == 0
    assert command("report", store, "--fail-on", "worse").returncode == 2
    assert report(store, "--run", "latest")["runs"] == ["tuesday"]


def test_more_lost_pages_are_worse_even_if_fewer_are_garbled(tmp_path):
    lost = Page("<p>Caf\ufffd</p>".encode(), HONEST.content_type)
    for run, served in (("monday", LYING), ("tuesday", lost)):
        record(tmp_path / "a.db", [("http://a.example/", served)] * 30, run)
    [trend] = report(tmp_path / "a.db", "--compare")["trends"]
    assert (trend["direction"], trend["measure"]) == ("worse", "lost")


def test_a_small_change_counts_alone_but_not_among_many_domains(tmp_path):
    others = {f"site{n}": 4 for n in range(50)}
    night(tmp_path / "a.db", "monday", shop=0, **others)
    night(tmp_path / "a.db", "tuesday", shop=8, **others)
    assert report(tmp_path / "a.db", "--compare")["trends"] == []
    assert len(report(tmp_path / "a.db", "--compare", "--domain", "shop.com")["trends"]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_test_is_fishers(seed):
    rng = random.Random(seed)
    for _ in range(300):
        before, after = rng.randint(1, 200), rng.randint(1, 200)
        shares = Shares(rng.randint(0, before), before, rng.randint(0, after), after)
        bad = shares.bad_before + shares.bad_after
        tail = range(shares.bad_after, bad + 1) if shares.has_risen else range(shares.bad_after + 1)
        chance = sum(comb(after, k) * comb(before, bad - k) for k in tail) / comb(
            before + after, bad
        )
        assert is_beyond_chance(shares, chance * 1.001)
        assert not is_beyond_chance(shares, chance * 0.999)


def test_unchanged_domains_raise_an_alarm_on_fewer_than_one_night_in_twenty():
    assert nights_with_a_trend(domains=500, nights=100).any_trend < 5


def test_a_night_with_no_pages_fails_and_hides_no_later_change(tmp_path):
    store = tmp_path / "audit.db"
    night(store, "monday", shop=3)
    night(store, "tuesday")
    done = command("report", store, "--compare", "--fail-on", "worse", "-o", tmp_path / "a.html")
    assert (done.returncode, "No page was recorded" in done.stderr) == (1, True)
    night(store, "wednesday", shop=36)
    assert [trend["direction"] for trend in report(store, "--compare")["trends"]] == ["worse"]


def test_an_outage_is_not_counted_as_sound_pages(serve, tmp_path):
    site = serve({"/": HONEST, "/down": Page(b"<p>Try later</p>", status=503)})
    fetch(site, lambda response: None, {"CHARSET_AUDIT": tmp_path / "a.db"})
    assert report(tmp_path / "a.db")["totals"]["responses"] == 1


def labelled(served, label):
    return replace(served, content_type=f"text/html; charset={label}")


@pytest.mark.parametrize(
    ("sound", "faulty", "causes"),
    [
        (HONEST, labelled(TWICE, "UTF8"), [("findings", None, "double-encoded")]),
        (HONEST, labelled(DESTROYED, "iso-8859-1"), [("findings", None, "unreadable")]),
        # The header wins, so the wrong meta tag is not why the page is garbled.
        (
            page("ru", "windows-1251", "windows-1251"),
            page("ru", "windows-1251", "latin1", "koi8-r"),
            [("header", "windows-1251", "latin1")],
        ),
        (
            page("ru", "windows-1251", "windows-1251", "koi8-r"),
            page("ru", "windows-1251", None, "koi8-r"),
            [("header", "windows-1251", None)],
        ),
        (HONEST, page("de", "windows-1252", "utf-8"), [("encoding", "UTF-8", "windows-1252")]),
    ],
)
def test_a_trend_names_what_did_the_harm_and_nothing_else(tmp_path, sound, faulty, causes):
    store = str(tmp_path / "a.db")
    visit(store, "good", shop=[sound] * 20)
    visit(store, "bad", shop=[faulty] * 20)
    [worse] = build_report([store], compared=["good", "bad"]).comparison.trends
    [better] = build_report([store], compared=["bad", "good"]).comparison.trends
    assert (worse.direction, list(worse.changed)) == ("worse", causes)
    assert (better.direction, list(better.changed)) == ("better", [(w, b, a) for w, a, b in causes])


def test_a_fault_that_was_there_before_is_not_the_cause(tmp_path):
    visit(tmp_path / "a.db", "monday", shop=[LYING] * 30 + [HONEST] * 20)
    visit(tmp_path / "a.db", "tuesday", shop=[LYING] * 31 + [TWICE] * 19)
    [trend] = report(tmp_path / "a.db", "--compare")["trends"]
    assert trend["changed"] == [{"what": "findings", "before": None, "after": "double-encoded"}]


def test_more_lost_alerts_on_lost_text_and_not_on_what_we_correct(tmp_path):
    store = tmp_path / "a.db"
    visit(store, "monday", shop=[HONEST] * 20, news=[HONEST] * 20)
    visit(store, "tuesday", shop=[TWICE] * 20, news=[HONEST] * 19 + [DESTROYED])
    assert command("report", store, "--compare", "--fail-on", "more-lost").returncode == 0
    visit(store, "wednesday", shop=[TWICE] * 20, news=[DESTROYED] * 20)
    done = command("report", store, "--compare", "monday", "latest", "--fail-on", "more-lost")
    assert done.returncode == 1
    assert done.stderr.startswith("more-lost: news.com: Lost pages went from 0 of 20 to 20 of 20.")
    assert "shop.com" not in done.stderr
    assert done.stdout.index("more text lost") < done.stdout.index("news.com")
    assert done.stdout.index("Worse for stock Scrapy") < done.stdout.index("shop.com")
    assert command("report", store, "--fail-on", "more-lost").returncode == 2


def test_a_comparison_names_the_run_that_held_the_domain(tmp_path):
    store = tmp_path / "a.db"
    visit(store, "monday", shop=[HONEST] * 20)
    visit(store, "tuesday", shop=[BUSY] * 20, news=[HONEST])
    visit(store, "wednesday", shop=[LYING] * 20, news=[HONEST])
    found = report(store, "--compare")
    [trend], [change] = found["trends"], found["changes"]
    assert (trend["run_before"], change["run_before"]) == ("monday", "monday")
    assert "since run monday" in trend["summary"]
    assert report(store, "--compare", "--domain", "shop.com")["runs"] == ["monday", "wednesday"]


def test_domains_that_are_gone_or_down_are_named_in_every_format(tmp_path):
    store, usual = tmp_path / "a.db", [HONEST] * 20
    visit(store, "monday", gone=usual, down=usual, failing=usual, up=usual, flaky=usual)
    tonight = {"failing": [HONEST, *[BUSY] * 30], "flaky": [*usual, BUSY]}
    visit(store, "tuesday", down=[BUSY] * 20, up=usual, **tonight)
    found = report(store, "--compare")
    missing = {trend["domain"]: trend["direction"] for trend in found["missing"]}
    assert missing == {"down.com": "down", "failing.com": "down", "gone.com": "gone"}
    assert found["trends"] == found["changes"] == []
    for kind in ("table", "csv", "html"):
        done = command("report", store, "--compare", "--fail-on", "worse", "--format", kind)
        assert done.returncode == 0
        assert "The server answered 20 requests with an error" in done.stdout
        assert "No response was recorded. Run monday read 20 pages." in done.stdout


def test_a_site_that_begins_to_send_binary_is_worse(tmp_path):
    visit(tmp_path / "a.db", "monday", shop=[LYING] * 20)
    visit(tmp_path / "a.db", "tuesday", shop=[PACKED] * 20)
    found = report(tmp_path / "a.db", "--compare")
    assert [(t["direction"], t["measure"]) for t in found["trends"]] == [("worse", "binary")]
    assert found["changes"] == found["missing"] == []
