import csv
import io

import pytest
from playwright.sync_api import sync_playwright

from crawler.demo_site.hosts import page
from scrapy_charset import Options, resolve
from tests.audit.stores import record
from tests.crawling import command, report

LYING, HONEST = page("zh", "GBK", "ISO-8859-1"), page("de", "UTF-8", "utf-8")
HOSTILE_LABELS = [
    "</script><img src=x onerror=alert(1)>",
    "=cmd|'/c calc'!A1",
    "\x1b[2J[red]x[/blue]",
    "@SUM(1)",
]


@pytest.fixture
def store(tmp_path):
    pages = [
        (f"http://{host}/{n}", LYING)
        for host in ("www.shop.co.uk", "m.shop.co.uk")
        for n in range(2)
    ]
    pages += [("http://news.example.com/", HONEST)] * 9 + [("http://blog.example.com/", LYING)]
    pages += [("http://old.example.org/", page("ru", "KOI8-R", "our-default"))]
    record(tmp_path / "audit.db", pages, "monday")
    return tmp_path / "audit.db"


@pytest.fixture
def hostile_store(tmp_path):
    sample = page("ru", "windows-1251", "latin1")
    sample = type(sample)(
        sample.body.replace(b"<title>", b"<title>&lt;b&gt;\x1b[2J"), sample.content_type
    )
    pages = [("http://evil.example/", page("de", "UTF-8", label)) for label in HOSTILE_LABELS]
    record(
        tmp_path / "hostile.db",
        [*pages, ('javascript://=evil.example/"><script>alert(1)</script>', sample)],
    )
    return tmp_path / "hostile.db"


def test_domains_are_rolled_up_ranked_by_garbled_pages_and_advised(store):
    domains = report(store)["domains"]
    assert [(d["domain"], d["garbled"], d["responses"]) for d in domains] == [
        ("shop.co.uk", 4, 4),
        ("example.com", 1, 10),
        ("example.org", 0, 1),
    ]
    assert (
        domains[0]["patterns"][0]["advice"]
        == "The header says ISO-8859-1 and the pages are GBK: send `charset=gbk`."
    )


def test_stores_are_merged_and_one_named_twice_counts_once(store, tmp_path):
    record(tmp_path / "other.db", [("http://www.shop.co.uk/", LYING)])
    assert (
        report(store, tmp_path / "other.db", f"{tmp_path}/./audit.db")["domains"][0]["responses"]
        == 5
    )


def test_a_domain_can_be_drilled_into(store):
    table = command("report", store, "--domain", "Shop.co.uk").stdout
    assert "m.shop.co.uk: 2 pages in GBK" in table
    assert "It should be: 车站旁新开农贸市场" in table
    assert "example.com" not in table
    assert command("report", store, "--domain", "hop.co.uk").returncode == 2


def test_two_runs_are_compared(store):
    record(
        store,
        [
            ("http://www.shop.co.uk/", HONEST),
            ("http://old.example.org/", LYING),
            ("http://new.example.net/", LYING),
        ],
        "friday",
    )
    changes = {
        c["domain"]: (c["began"], c["stopped"]) for c in report(store, "--compare")["changes"]
    }
    assert changes == {
        "shop.co.uk": ([], ["header-wrong"]),
        "example.org": (["header-wrong"], ["label-unknown", "undeclared"]),
    }
    assert report(store, "--compare", "friday", "monday")["changes"][0]["began"] == ["header-wrong"]
    assert report(store, "--run", "friday")["totals"]["responses"] == 3
    assert [
        line.split()[0] for line in command("report", store, "--list-runs").stdout.splitlines()
    ] == ["monday", "friday"]
    for kind in ("table", "csv", "html"):
        assert "label-unknown" in command("report", store, "--compare", "--format", kind).stdout


def test_unmended_labels_make_a_block_that_can_be_pasted_into_settings(store, hostile_store):
    exec(command("report", store, hostile_store, "--aliases").stdout, settings := {})
    assert settings["CHARSET_ALIASES"]["our-default"] == "KOI8-R"
    options = Options(aliases=settings["CHARSET_ALIASES"])
    assert resolve(b"\xf0", "text/plain; charset=our-default", options=options).text == "П"


@pytest.mark.parametrize(
    ("finding", "status"), [("header-wrong", 1), ("mixed,lost", 0), ("garbled", 1), ("nonsense", 2)]
)
def test_fail_on_sets_the_exit_status(store, finding, status):
    assert command("report", store, "--fail-on", finding).returncode == status


def test_an_output_file_is_replaced_only_when_forced_and_a_store_never(store, tmp_path):
    (output := tmp_path / "report.json").write_text("mine")
    assert (command("report", store, "-o", output).returncode, output.read_text()) == (2, "mine")
    assert command("report", store, "-o", output, "--force").returncode == 0
    assert output.read_text().startswith('{"runs"')
    assert command("report", store, "-o", store, "--force").returncode == 2


def test_strangers_text_stays_inert_in_a_terminal_and_a_spreadsheet(hostile_store):
    table = command("report", hostile_store, "--domain", "evil.example").stdout
    assert "\x1b" not in table + command("report", hostile_store).stdout
    assert "[red]x[/blue]" in table
    cells = [
        cell
        for row in csv.reader(
            io.StringIO(command("report", hostile_store, "--format", "csv").stdout)
        )
        for cell in row
    ]
    assert "'=cmd|'/c calc'!A1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-")) or "\x1b" in cell]


@pytest.fixture
def open_report(chromium, tmp_path):
    """Opens the HTML report of some stores. Any error, dialog or request fails the test."""
    trouble = []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        ).new_page()
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        tab.on(
            "request",
            lambda request: request.url.startswith("file:") or trouble.append(request.url),
        )

        def open_(*stores):
            assert command("report", *stores, "-o", tmp_path / "report.html").returncode == 0
            tab.goto((tmp_path / "report.html").as_uri())
            return tab

        yield open_
    assert trouble == []


def test_the_page_shows_sorts_and_searches_in_a_browser(store, open_report):
    tab = open_report(store)

    def names():
        return tab.locator(".domain button").all_text_contents()

    assert "garbles 5 of 15 pages" in tab.inner_text(".lead")
    assert (names(), tab.locator(".chart").count()) == (
        ["shop.co.uk", "example.com", "example.org"],
        3,
    )
    assert tab.locator("#matrix .wrong").all_text_contents() == ["5"]
    assert "车站旁新开农贸市场" in tab.locator(".samples .right").first.inner_text()
    tab.click("[data-sort=pages]")
    assert names() == ["example.com", "shop.co.uk", "example.org"]
    tab.fill("#search", "KOI8")
    assert names() == ["example.org"]
    tab.click(".domain")
    assert "our-default" in tab.inner_text(".detail")


def test_strangers_text_stays_inert_in_a_browser(hostile_store, open_report):
    tab = open_report(hostile_store)
    tab.locator(".domain").nth(1).click()
    assert HOSTILE_LABELS[0] in tab.inner_text("#domains")
    assert tab.locator("img, a[href^=javascript]").count() == 0


def test_domains_beyond_the_detailed_ones_can_still_be_found(tmp_path, open_report):
    record(tmp_path / "wide.db", [(f"http://site{n:03}.com/", LYING) for n in range(600)])
    tab = open_report(tmp_path / "wide.db")
    assert tab.inner_text("#shown") == "Showing 50 of 600."
    tab.fill("#search", "site599")
    tab.click(".domain")
    assert "send charset=gbk" in tab.inner_text(".detail")
