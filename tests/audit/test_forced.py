"""Pages that do not fit the encoding that the user forced, from a real crawl to the report."""

import pytest

from crawler.demo_site.server import Page
from scrapy_charset import Options, resolve
from tests.crawling import command, fetch, report

TEXT = "<p>Işık ve çağrı: Şişli'de güzel bir gün, öğrenciler için.</p>"
FORCED = Options(encoding="windows-1254")


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        (TEXT, "text/html; charset=utf-8"),
        (f"<meta charset=utf-8>{TEXT}", "text/html"),
        (f'["{TEXT}"]', "application/json"),
    ],
)
def test_a_wrongly_forced_encoding_says_nothing_against_the_site(text, content_type):
    found = resolve(text.encode(), content_type, options=FORCED).provenance
    assert (found.status, found.findings, found.browser_garbles) == ("lost", ("unreadable",), None)


def test_a_rightly_forced_encoding_still_shows_a_wrong_label():
    found = resolve(TEXT.encode("cp1254"), "text/html; charset=utf-8", options=FORCED).provenance
    assert (found.findings, found.browser_garbles) == (("header-wrong",), True)


def test_the_report_names_the_forced_encoding_as_the_cause(serve, tmp_path):
    labels = ["utf-8"] * 10 + ["junk"]
    site = serve(
        {f"/{n}": Page(TEXT.encode(), f"text/html; charset={x}") for n, x in enumerate(labels)}
    )
    store = tmp_path / "a.db"
    for forced in ({}, {"127.0.0.1": "windows-1254"}):
        fetch(site, lambda r: None, {"CHARSET_AUDIT": store, "CHARSET_DOMAIN_ENCODINGS": forced})
    found = report(store, "--run", "latest")
    counts = [found["domains"][0][name] for name in ("lost", "garbled", "guessed", "mislabelled")]
    assert (counts, found["matrix"]) == ([11, 0, 0, 0], [])
    for kind in ("table", "json", "csv", "html"):
        text = command("report", store, "--run", "latest", "--format", kind).stdout
        assert "You forced windows-1254 with CHARSET_DOMAIN_ENCODINGS" in text
        assert "CHARSET_DOMAIN_HINTS" in text
        assert not any(x in text for x in ("It should be", "charset=windows", "from its source"))
    assert "windows-1254" not in command("report", store, "--aliases").stdout
    compared = " ".join(command("report", store, "--compare").stdout.split())
    assert "More pages do not fit windows-1254, which you forced." in compared
