"""The HTML report, in real browsers."""

import time
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from crawler.demo_site.hosts import HOSTS
from scrapy_charset.audit.report.advice import MEANINGS
from tests.audit.firefox import running_firefox
from tests.audit.stores import (
    DESTROYED,
    HONEST,
    HOSTILE_LABELS,
    LYING,
    PACKED,
    TWICE,
    UNSURE,
    night,
    record,
)
from tests.crawling import command, report

ALL = ["shop.co.uk", "example.com", "example.org"]


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def tab(browser):
    """Any error, dialog or request fails the test."""
    trouble = []
    tab = browser.new_page()
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent.url))
    yield tab
    tab.close()
    assert trouble == []


@pytest.fixture
def open_report(tab, tmp_path):
    def open_(*arguments, view=""):
        assert command("report", *arguments, "-o", tmp_path / "report.html").returncode == 0
        tab.goto((tmp_path / "report.html").as_uri() + view)
        return tab

    return open_


def expect_domains(tab, names):
    expect(tab.locator(".domain button")).to_have_text(names)


def test_it_shows_sorts_and_searches(store, open_report):
    tab = open_report(store)
    assert "garbles 5 of 15 pages" in tab.inner_text(".lead")
    expect_domains(tab, ALL)
    tab.click(".domain button")
    assert "车站旁新开农贸市场" in tab.locator(".samples .right").first.inner_text()
    assert MEANINGS["header-wrong"] in tab.inner_text(".detail")
    tab.click("[data-sort=responses]")
    expect_domains(tab, ["example.com", "shop.co.uk", "example.org"])
    for words, name in (
        ("KOI8", "example.org"),
        ("utf-8", "example.com"),
        ("our-default", "example.org"),
        ("m.shop", "shop.co.uk"),
        ("https://Blog.example.com/a gbk", "example.com"),
    ):
        tab.fill("#search", words)
        expect_domains(tab, [name])


@pytest.mark.parametrize(
    ("control", "names"),
    [
        ("#card-guessed", ["example.org"]),
        ("#card-mislabelled", ["shop.co.uk", "example.com"]),
        ("#findings a:has-text('label-unknown')", ["example.org"]),
        (".tag:has-text('undeclared')", ["example.org"]),
        ("#matrix .fits a", ["example.com"]),
    ],
)
def test_a_filter_can_be_linked_to_and_undone(store, open_report, control, names):
    tab = open_report(store)
    tab.click(control)
    expect_domains(tab, names)
    tab.reload()
    expect_domains(tab, names)
    tab.click("#clear")
    expect_domains(tab, ALL)
    tab.go_back()
    expect_domains(tab, names)


def test_back_undoes_a_whole_search(store, open_report):
    tab = open_report(store)
    tab.type("#search", "koi8")
    expect_domains(tab, ["example.org"])
    tab.go_back()
    expect_domains(tab, ALL)
    expect(tab.locator("#search")).to_have_value("")


def test_every_figure_agrees_with_the_json_report(tmp_path, open_report):
    pages = [(f"http://{host}{path}", p) for host, by in HOSTS.items() for path, p in by.items()]
    record(tmp_path / "a.db", [*pages, ("http://a.example/", UNSURE)])
    found, tab = report(tmp_path / "a.db"), open_report(tmp_path / "a.db")

    def numbers(selector):
        return [int(text) for text in tab.locator(selector).all_text_contents()]

    cards = ("responses", "garbled", "mislabelled", "guessed", "repaired", "lost", "unsure")
    assert numbers(".cards b") == [found["totals"][name] for name in cards]
    for name in set(cards) - {"guessed"}:
        assert numbers(f".domain .{name}.n") == [domain[name] for domain in found["domains"]]
    findings = tab.locator("#findings a span").all_text_contents()
    assert numbers("#findings b") == [found["totals"][name] for name in findings]
    for cell in found["matrix"]:
        title = f"[title='Declared {cell['declared']}, and in {cell['encoding']}']"
        assert numbers(title) == [cell["responses"]]
        tab.click(title)
        expect(tab.locator("#filter")).to_contain_text(
            f"{cell['encoding']} {cell['responses']} page"
        )


def test_a_shortened_address_is_no_link(tmp_path, open_report):
    paths = ("/whole", "/a?id=7", "/b;sid=1")
    record(tmp_path / "a.db", [(f"http://a.example{path}", LYING) for path in paths])
    tab = open_report(tmp_path / "a.db", view="#domain=a.example")
    assert tab.locator("a.address").all_text_contents() == ["http://a.example/whole"]
    assert tab.locator("span.address .tag").all_text_contents() == ["shortened"] * 2


@pytest.mark.parametrize("width", [360, 1280])
def test_a_comparison_leads_to_a_domains_history_at_any_width(tmp_path, open_report, width):
    name = "a-long-name-" * 4 + "shop"
    for run, garbled in (("monday", 2), ("tuesday", 3), ("wednesday", 36)):
        night(tmp_path / "a.db", run, mended=40 - garbled, **{name: garbled})
    tab = open_report(tmp_path / "a.db", "--compare")
    tab.set_viewport_size({"width": width, "height": 700})
    assert tab.inner_text(".lead") == "1 domain got worse, and 1 got better."
    tab.click("#trends ul.worse a")
    expect(tab.locator(".history td:nth-child(3)")).to_have_text(["2", "3", "36"])
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    tab.click("h2.better a")
    expect_domains(tab, ["mended.com"])


def test_strangers_text_stays_text(hostile_store, open_report):
    view = "#domain=evil.example&q=<img src=x>&show=constructor&sort=__proto__"
    tab = open_report(hostile_store, view=view)
    assert HOSTILE_LABELS[0] in tab.inner_text("#domains")
    tab.click("#clear")
    tab.click(".domain button:has-text('=evil')")
    assert tab.locator("img, a[href^=javascript]").count() == 0


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """The address of a report with 1,100 garbled domains, and a few of other kinds."""
    folder = tmp_path_factory.mktemp("wide")
    pages = [(f"http://site{n:04}.com/", LYING) for n in range(1100)]
    pages += [("http://lost.com/", DESTROYED), ("http://zip.com/", PACKED)]
    pages += [("http://xn--mnchen-3ya.de/", UNSURE), ("http://www.shop.com/", HONEST)]
    pages += [("http://www.shop.com/", TWICE)]
    record(folder / "a.db", pages)
    assert command("report", folder / "a.db", "-o", folder / "a.html").returncode == 0
    return (folder / "a.html").as_uri()


def test_an_open_domain_that_is_out_of_its_place_is_marked(tab, wide):
    tab.goto(f"{wide}#domain=site1099.com")
    assert tab.inner_text("#shown") == "Showing 50 of 1,104."
    assert "send charset=gbk" in tab.inner_text(".detail")
    expect(tab.locator(".pinned")).to_contain_text("It is number 1,101 in this order.")
    tab.goto(f"{wide}#domain=site1099.com&show=lost")
    expect(tab.locator(".pinned")).to_contain_text("It does not match the filter.")
    tab.click("text=lost.com")
    expect(tab.locator(".pinned")).to_have_count(0)


def test_lost_unsure_and_binary_domains_show_what_is_wrong(tab, wide):
    for name, shown in (
        ("lost", "????? ?????"),
        ("unsure", 'CHARSET_DOMAIN_HINTS = {"xn--mnchen-3ya.de": "windows-1252"}'),
        ("binary", "http://zip.com/"),
    ):
        tab.goto(wide)
        tab.click(f"#card-{name}")
        expect(tab.locator(".domain .chart i")).to_have_class([name])
        tab.click(".domain button")
        expect(tab.locator(".detail")).to_contain_text(shown)


def test_a_filter_hides_none_of_a_domains_patterns(tab, wide):
    tab.goto(f"{wide}#q=clean+shop&domain=shop.com")
    text = tab.inner_text(".detail")
    assert text.index("Nothing to change") < text.index("outside the filter") < text.index("twice")


def test_search_takes_what_people_paste_and_ignores_advice(tab, wide):
    tab.goto(wide)
    for words, names in (
        ("münchen.de", ["münchen.de"]),
        ("www.shop.com/p/1", ["shop.com"]),
        ("https://www.MÜNCHEN.de:8443/?a=b", ["münchen.de"]),
        ("convert", []),
        ("xn--mnchen", ["münchen.de"]),
        ("www.lost.com", ["lost.com"]),
        ("cp1252 .de", ["münchen.de"]),
        ("cp936 site0007", ["site0007.com"]),
    ):
        tab.fill("#search", words)
        expect_domains(tab, names)


def test_a_link_finds_its_domain_by_any_name_or_says_that_there_is_none(tab, wide):
    for name, opened in (("München.de", "münchen.de"), ("www.shop.com", "shop.com")):
        tab.goto(f"{wide}#domain={name}")
        expect(tab.locator("[aria-expanded=true]")).to_have_text(opened)
        expect(tab.locator("[aria-expanded=true]")).to_be_focused()
    tab.goto(f"{wide}#domain=hop.com")
    expect(tab.locator("#unknown")).to_contain_text("no domain named “hop.com”")
    expect(tab.locator("#unknown")).to_be_in_viewport()


def test_filters_add_up_and_each_can_be_taken_away(tab, wide):
    tab.goto(wide)
    tab.fill("#search", ".com")
    tab.click("[data-sort=name]")
    for control in ("#card-garbled", "#findings a:has-text('double-encoded')", "#matrix .fits a"):
        tab.click(control)
    chips = ["garbled", "double-encoded", "declared UTF-8, in UTF-8", "“.com”"]
    expect(tab.locator("#chips a")).to_have_text(chips)
    expect_domains(tab, ["shop.com"])
    tab.click("#chips a:has-text('double-encoded')")
    tab.click("#card-garbled")
    expect(tab.locator("#chips a")).to_have_text(chips[2:])
    expect_domains(tab, ["lost.com", "shop.com"])


def test_the_keyboard_follows_the_view(tab, wide):
    tab.goto(wide)
    tab.press("#more", "Enter")
    expect(tab.locator("#domain-50")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.locator("[aria-expanded=true]")).to_be_focused()
    tab.press("#findings a:has-text('unreadable')", "Enter")
    expect(tab.locator("#filter")).to_be_focused()
    expect(tab.locator("#filter")).to_be_in_viewport()
    tab.go_back()
    expect(tab.locator("#findings a:has-text('unreadable')")).to_be_focused()
    expect(tab.locator("#findings a:has-text('unreadable')")).to_be_in_viewport()


def go_there_and_back(evaluate, click, back, forward):
    place = "[Math.round(scrollY), document.querySelectorAll('.domain').length, location.hash]"

    def expect_place(wanted):
        deadline = time.monotonic() + 10
        while evaluate(place) != wanted and time.monotonic() < deadline:
            time.sleep(0.05)
        assert evaluate(place) == wanted

    click("#more")
    evaluate("document.getElementById('domain-120').scrollIntoView({block: 'center'})")
    in_list = evaluate(place)
    assert in_list[0] > 3000
    click("#domain-120")
    opened = evaluate(place)
    click(".detail .tag")
    filtered = evaluate(place)
    assert (filtered[0] < 1000, filtered[1]) == (True, 50)
    back()
    expect_place(opened)
    back()
    expect_place(in_list)
    assert evaluate("document.activeElement.id") == "domain-120"
    forward()
    expect_place(opened)


def test_back_keeps_the_place_in_the_list(tab, wide):
    tab.goto(wide)
    go_there_and_back(tab.evaluate, tab.click, tab.go_back, tab.go_forward)


def test_back_keeps_the_place_in_firefox(wide, serve, firefox, tmp_path):
    with running_firefox(firefox, tmp_path / "profile", serve({})) as window:
        window.do("Navigate", url=wide)
        back, forward = partial(window.do, "Back"), partial(window.do, "Forward")
        go_there_and_back(window.evaluate, window.click, back, forward)
