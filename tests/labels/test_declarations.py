import pytest

from scrapy_charset import resolve
from tests.cases import rows

RUSSIAN = "<p>Фермеры будут продавать свежий хлеб</p>".encode("cp1251")


def meta_of(body, content_type="text/html"):
    meta = resolve(body, content_type).provenance.meta
    return meta and (meta.raw, meta.encoding)


@pytest.mark.parametrize(
    ("value", "expected"), [row for row in rows("header_values.tsv") if row[1] != "?"]
)
def test_header_values_seen_in_the_wild_are_read(value, expected):
    header = resolve(b"<p>text</p>", value).provenance.header
    assert ((header and header.encoding) or "-") == expected


def test_a_charset_inside_another_parameter_is_no_label():
    assert resolve(b"x", 'text/plain; name="a;charset=gbk"').provenance.header is None


def test_of_repeated_headers_scrapy_obeys_the_last_and_we_hear_all():
    provenance = resolve(
        RUSSIAN, [b"text/html; charset=cp1251", b"text/html; charset=latin1"]
    ).provenance
    assert (provenance.browser_encoding, provenance.encoding, provenance.source) == (
        "windows-1252",
        "windows-1251",
        "header",
    )


def test_a_label_in_a_header_that_browsers_cannot_parse_is_mended():
    provenance = resolve(RUSSIAN, "text/html charset=windows-1251").provenance
    assert (provenance.header.rule, provenance.findings) == ("malformed", ("label-mended",))


@pytest.mark.parametrize(
    "tag",
    [
        b'<meta charset="cp1251">',
        b"<META CHARSET=cp1251>",
        b"<meta\ncharset = 'cp1251' />",
        b"<meta charset=cp1251/>",
        b'<meta content="text/html; charset=cp1251" http-equiv="Content-Type">',
        b"<meta http-equiv=Content-Type content=\"text/html; charset='cp1251'\">",
        b"<meta http-equiv=content-type content=text/html; charset=cp1251>",
        b'<meta httpequiv="ContentType" content="text/html; charset=cp1251">',
        b'<!-- <meta charset="gbk"> --><meta charset="cp1251">',
        b'<!--><meta charset="cp1251">',
        b'<a title="<meta charset=gbk>"></a><meta charset="cp1251">',
        b"<meta <meta charset='cp1251'>",
        b'<meta content="a > b < c" charset="cp1251">',
        b'<meta name="a";charset="cp1251">',
        b'<title>The <script> tag</title><meta charset="cp1251">',
        b'<meta charset="none"><meta charset="cp1251">',
        b"<script>" + b"x<y;" * 50_000 + b'</script><meta charset="cp1251">',
        b'<?xml version="1.0" encoding="cp1251"?>',
    ],
    ids=lambda tag: tag[:50].decode(),
)
def test_a_declaration_is_found_with_its_raw_label(tag):
    assert meta_of(tag + RUSSIAN) == ("cp1251", "windows-1251")


@pytest.mark.parametrize(
    "markup",
    [
        b'<!-- <meta charset="gbk"> -->',
        b'<!-- never closed <meta charset="gbk">',
        b"<script>document.write('<meta charset=gbk>')</script>",
        b'<textarea><meta charset="gbk"></textarea>',
        b'<rss><![CDATA[<p><meta charset="gbk">]]>',
        b'<title><meta charset="gbk"></title>',
        b'<meta name="description" content="how to set charset=gbk">',
        b'{"html": "<meta charset=gbk>"}',
    ],
)
def test_what_only_looks_like_a_declaration_is_passed_over(markup):
    assert meta_of(markup + RUSSIAN) is None


def test_a_tag_that_only_the_prescan_sees_is_reported_if_the_bytes_agree():
    assert meta_of(b"<style><meta charset=cp1251></style>" + RUSSIAN) == ("cp1251", "windows-1251")


def test_a_style_sheet_declares_with_at_charset():
    assert meta_of(b'@charset "koi8-r";\nb{}', "text/css") == ("koi8-r", "KOI8-R")


def test_utf16_in_a_meta_tag_means_utf8_unless_the_page_is_utf16():
    page = '<meta charset="utf-16"><p>café</p>'
    assert meta_of(page.encode()) == ("utf-16", "UTF-8")
    assert resolve(b"\xfe\xff" + page.encode("utf-16-be")).provenance.findings == ()


@pytest.mark.parametrize(
    ("value", "label"),
    [
        ("text/html; charset=koi8-r, text/html; charset=cp1251", "cp1251"),
        ("text/html; charset=cp1251, text/html", "cp1251"),
        ("text/html; charset=cp1251, */*", "cp1251"),
        ("text/plain; charset=koi8-r, text/html", None),
        ('text/html; note="a, text/plain"; charset=cp1251', "cp1251"),
    ],
)
def test_of_values_joined_by_commas_the_last_media_type_and_its_charset_count(value, label):
    provenance = resolve(RUSSIAN, value).provenance
    assert (provenance.header and provenance.header.raw, provenance.encoding) == (
        label,
        "windows-1251",
    )


def test_the_last_media_type_says_where_the_prose_is():
    body = "cafÃ© prÃ¨s".encode()
    assert resolve(body, "text/css, text/plain").text == "café près"
    assert resolve(body, "text/plain, text/css").text == "cafÃ© prÃ¨s"


@pytest.mark.parametrize(
    "ending", [b"<meta", b"<META", b"<meta ", b"<meta charset", b"<meta <meta"]
)
@pytest.mark.parametrize("content_type", [None, "text/html; charset=cp1251"])
def test_a_body_may_end_inside_a_meta_tag(ending, content_type):
    assert resolve(RUSSIAN + ending, content_type).text == (RUSSIAN + ending).decode("cp1251")
