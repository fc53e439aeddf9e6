import random
from math import comb

import pytest

from benchmarks.alarms import nights_with_a_trend
from crawler.demo_site.server import Page
from scrapy_charset.audit.report.chance import Shares, is_beyond_chance
from tests.audit.stores import HONEST, LYING, night, record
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
        "The header's label went from utf-8 to ISO-8859-1. The encoding went from UTF-8 to GBK."
    )
    done = command("report", store, "--compare", "--fail-on", "worse")
    assert (done.returncode, done.stdout.splitlines()[2]) == (1, "Worse: 1 domain")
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
    for run, page in (("monday", LYING), ("tuesday", lost)):
        record(tmp_path / "a.db", [("http://a.example/", page)] * 30, run)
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
