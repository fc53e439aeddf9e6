"""The HTML report, in real browsers."""

import json
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from crawler.demo_site.hosts import HOSTS
from crawler.demo_site.server import Page
from scrapy_charset.audit.report.advice import MEANINGS
from tests.audit.stores import HOSTILE_LABELS, LYING, night, record
from tests.crawling import command, report

ALL = ["shop.co.uk", "example.com", "example.org"]


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def open_report(browser, tmp_path):
    """Any error, dialog or request fails the test."""
    trouble = []
    tab = browser.new_page()
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent.url))

    def open_(*arguments, view=""):
        assert command("report", *arguments, "-o", tmp_path / "report.html").returncode == 0
        tab.goto((tmp_path / "report.html").as_uri() + view)
        return tab

    yield open_
    tab.close()
    assert trouble == []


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
    record(tmp_path / "a.db", pages)
    found, tab = report(tmp_path / "a.db"), open_report(tmp_path / "a.db")

    def numbers(selector):
        return [int(text) for text in tab.locator(selector).all_text_contents()]

    cards = ("responses", "garbled", "mislabelled", "guessed", "repaired", "lost")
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
            f"{cell['encoding']}: {cell['responses']} page"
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


def test_domains_beyond_the_detailed_ones_can_be_found_and_linked_to(tmp_path, open_report):
    record(tmp_path / "wide.db", [(f"http://site{n:04}.com/", LYING) for n in range(1100)])
    tab = open_report(tmp_path / "wide.db", view="#domain=site1099.com")
    assert tab.inner_text("#shown") == "Showing 50 of 1,100."
    assert "send charset=gbk" in tab.inner_text(".detail")


# Playwright drives only its own build of Firefox, so a page around the report does the clicking.
AROUND = b"""<iframe src="/report"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const names = () => [...page.querySelectorAll(".domain button")].map((b) => b.textContent);
  const seen = [names()];
  frames[0].addEventListener("hashchange", () =>
    fetch("/seen", { method: "POST", body: JSON.stringify([...seen, names()]) }));
  page.getElementById("card-guessed").click();
};
</script>"""


def test_it_works_in_firefox(store, serve, firefox, tmp_path):
    html = command("report", store, "--format", "html").stdout.encode()
    site = serve({"/": Page(AROUND), "/report": Page(html)})
    # Firefox's own requests, for updates and the like, end at this server.
    proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
    for scheme in ("http", "ssl"):
        proxy |= {scheme: site.address, f"{scheme}_port": int(site.url("").rpartition(":")[2])}
    lines = (f'user_pref("network.proxy.{k}", {json.dumps(v)});\n' for k, v in proxy.items())
    (tmp_path / "user.js").write_text("".join(lines))
    arguments = [firefox, "--headless", "--no-remote", "--profile", tmp_path, site.url()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, env={"HOME": tmp_path}, **quiet) as process:
        deadline = time.monotonic() + 90
        while "/seen" not in dict(site.requests) and time.monotonic() < deadline:
            time.sleep(0.1)
        process.terminate()
    assert json.loads(dict(site.requests)["/seen"]) == [ALL, ["example.org"]]
