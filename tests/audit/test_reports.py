import csv
import io
import json
import re

import pytest

from crawler.demo_site.hosts import page
from crawler.demo_site.server import Page
from crawler.demo_site.texts import NOTICES
from scrapy_charset import Finding, Options, resolve
from scrapy_charset.audit.recorder import pattern_of
from scrapy_charset.audit.report.advice import MEANINGS, advice_for, hint_for
from scrapy_charset.audit.report.building import build_report
from scrapy_charset.audit.report.formats import write_json
from tests.audit.stores import BUSY, DESTROYED, HONEST, LYING, PACKED, UNSURE, record, visit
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


def test_unsure_pages_have_a_count_examples_and_a_hint_in_every_format(tmp_path):
    visit(store := tmp_path / "a.db", shop=[UNSURE] * 2 + [HONEST], news=[LYING])
    found = report(store)
    assert (found["totals"]["unsure"], found["domains"][1]["unsure"]) == (2, 2)
    [pattern, _], line = found["domains"][1]["patterns"], '{"shop.com": "windows-1251"}'
    assert pattern["advice"].endswith(f"CHARSET_DOMAIN_HINTS = {line}")
    readings = pattern["examples"][0]["readings"]
    assert len(readings) > 1
    assert readings == {name: "ğ".encode("cp1254").decode(name) for name in readings}
    for kind, options in (("table", ["--limit", 1]), ("csv", []), ("html", [])):
        text = command("report", store, "--format", kind, *options).stdout
        text = text.replace('""', '"').replace('\\"', '"')
        assert [
            part for part in ("http://shop.com/0", "KOI8-R", "П", line) if part not in text
        ] == []
    assert command("report", store, "--fail-on", "unsure").returncode == 1
    assert command("report", store, "--fail-on", "unsure", "--domain", "news.com").returncode == 0
    [only] = build_report([str(store)], shown=["unsure"]).domains
    assert (only.name, only.counts.responses) == ("shop.com", 2)


@pytest.mark.parametrize(
    ("others", "hints"),
    [
        ({"www": page("ru", "KOI8-R")}, {"shop.com": "KOI8-R"}),
        ({"www": Page(b"<p>Plain</p>", "text/html; charset=latin1")}, {"shop.com": "windows-1251"}),
        ({"zh": LYING}, {"www.shop.com": "windows-1251"}),
    ],
)
def test_the_hint_follows_the_sure_pages_and_spares_hosts_in_other_encodings(
    tmp_path, others, hints
):
    pages = [(f"http://{host}.shop.com/", p) for host, p in (("www", UNSURE), *others.items())]
    record(tmp_path / "a.db", pages)
    exec(hint_for(build_report([str(tmp_path / "a.db")]).domains[0]).line, settings := {})
    assert settings["CHARSET_DOMAIN_HINTS"] == hints
    [hint] = hints.values()
    assert resolve(UNSURE.body, options=Options(hint=hint)).provenance.encoding == hint


def test_binary_and_unanswered_responses_are_counted_apart_from_pages(tmp_path):
    visit(store := tmp_path / "a.db", shop=[PACKED] * 3 + [BUSY] * 2 + [HONEST], zip=[PACKED])
    found = report(store)
    shop, totals = found["domains"][0], found["totals"]
    assert (totals["responses"], totals["binary"], totals["unanswered"]) == (1, 4, 2)
    assert (shop["responses"], shop["binary"], len(shop["patterns"])) == (1, 3, 1)
    assert shop["unread"][0]["examples"][0]["url"] == "http://shop.com/0"
    rows = list(csv.DictReader(io.StringIO(command("report", store, "--format", "csv").stdout)))
    assert [sum(int(row[name]) for row in rows) for name in ("responses", "unread")] == [1, 6]
    assert "Not read: 4 binary, 2 unanswered." in command("report", store).stdout
    assert "1 page" in command("report", store, "--list-runs").stdout
    for kind in ("table", "html"):
        done = command("report", store, "--domain", "zip.com", "--format", kind)
        assert (done.returncode, "Content-Encoding" in done.stdout) == (0, True)


FILLER = "<p>Ein schöner Tag. Wirklich?</p>" * 10_000


@pytest.mark.parametrize(
    ("served", "sample"),
    [
        (DESTROYED, "????? ????? ? ???????"),
        (Page(f"{FILLER}<p>S?o Paulo, Bras?lia</p>".encode()), "S?o Paulo, Bras?lia"),
        (Page(f"{FILLER}<a href='/?key=1'>Caf\ufffd</a>".encode()), "Caf\ufffd"),
        (Page("<p>ann@example.com, Caf\ufffd</p>".encode()), "…, Caf\ufffd"),
        (Page(LYING.body + b"<p>S?o Paulo, Bras?lia", LYING.content_type), "S?o Paulo, Bras?lia"),
    ],
    ids=["destroyed", "far down", "replaced", "masked", "also garbled"],
)
def test_a_lost_page_has_a_sample_of_its_loss(tmp_path, served, sample):
    visit(tmp_path / "a.db", shop=[served])
    [domain] = build_report([str(tmp_path / "a.db")]).domains
    assert domain.profile.tones == {"lost": 1}
    assert domain.entries[0].examples()[0]["lost"] == sample


def test_the_worst_domains_by_every_count_have_samples(tmp_path):
    others = {"lost": [DESTROYED], "unsure": [UNSURE], "binary": [PACKED], "big": [HONEST] * 3}
    visit(tmp_path / "a.db", **{f"site{n:04}": [LYING] for n in range(1100)}, **others)
    write_json(build_report([str(tmp_path / "a.db")]), out := io.StringIO())
    domains = json.loads(out.getvalue())["domains"]
    bare = {d["domain"] for d in domains if "examples" not in (d["patterns"] + d["unread"])[0]}
    assert bare == {f"site{n}.com" for n in range(1000, 1100)}


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16", "utf-32", "cp866", "cp855", "utf-8"])
@pytest.mark.parametrize("header", [None, "latin1", "utf-16le", "utf8-x"])
@pytest.mark.parametrize("meta", [None, "koi8-r", "utf-8"])
def test_the_advice_for_a_page_asks_for_one_encoding(codec, header, meta):
    body = NOTICES["ru"].html(meta).encode(codec, "ignore")
    provenance = resolve(body, header and f"text/html; charset={header}").provenance
    asked = set(re.findall(r"`(?:;? ?charset=)?(.*?)`", advice_for(pattern_of(provenance))))
    assert asked <= {"ibm866" if codec == "cp866" else "utf-8"}
    assert asked or not provenance.findings
