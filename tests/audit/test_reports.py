import csv
import io

import pytest

from crawler.demo_site.hosts import page
from scrapy_charset import Finding, Options, resolve
from scrapy_charset.audit.report.advice import MEANINGS
from tests.audit.stores import HONEST, LYING, record
from tests.crawling import command, report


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


def test_a_forced_report_that_fails_leaves_the_old_file(store, tmp_path):
    (output := tmp_path / "report.html").write_text("mine")
    done = command("report", store, "-o", output, "--force", largest_file=4096)
    assert (done.returncode, output.read_text()) == (2, "mine")
    assert sorted(tmp_path.iterdir()) == [store, output]


def test_wrongly_declared_pages_count_once(tmp_path):
    both = page("ru", "windows-1251", "latin1", "koi8-r")
    record(tmp_path / "a.db", [("http://a.example/", p) for p in (both, LYING, HONEST)])
    found = report(tmp_path / "a.db")
    assert (found["totals"]["mislabelled"], found["domains"][0]["mislabelled"]) == (2, 2)


def test_an_empty_store_says_what_to_check(tmp_path):
    record(tmp_path / "a.db", [])
    for kind in ("table", "html"):
        assert (
            "No page was recorded" in command("report", tmp_path / "a.db", "--format", kind).stdout
        )
    assert report(tmp_path / "a.db")["domains"] == []


def test_every_finding_is_explained():
    assert set(Finding) <= set(MEANINGS)
