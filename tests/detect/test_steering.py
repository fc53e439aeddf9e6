"""Hints, forced encodings, and the codec that the record names."""

import codecs

import pytest

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import Options, resolve

TURKISH = NOTICES["tr"].html()


@pytest.mark.parametrize("hint", ["windows-1254", "tr", "tr-TR"])
def test_a_hint_decides_where_the_bytes_cannot(hint):
    body, label = "<p>Aydın</p>".encode("cp1254").replace(b"Ayd", b"X"), "text/html; charset=latin1"
    assert resolve(body, label).text == "<p>Xýn</p>"
    assert resolve(body, label, options=Options(hint=hint)).text == "<p>Xın</p>"


@pytest.mark.parametrize("hint", ["windows-1254", "tr", "utf-16le"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "koi8-r"])
def test_the_bytes_overrule_a_hint(hint, encoding):
    text = NOTICES["ru"].html()
    found = resolve(text.encode(encoding, "replace"), options=Options(hint=hint))
    assert NOTICES["ru"].title in found.text


def test_a_hint_wins_over_utf8_that_is_valid_by_chance_but_not_over_true_utf8():
    options = Options(hint="windows-1250")
    assert resolve("PÍŠE,VÝŠKA,MŮŽE".encode("cp1250"), options=options).text == "PÍŠE,VÝŠKA,MŮŽE"
    assert resolve("Café".encode(), options=options).provenance.encoding == "UTF-8"


def test_repair_stays_on_under_a_hint():
    assert resolve("<p>CafÃ©</p>".encode(), options=Options(hint="cp1254")).text == "<p>Café</p>"


def test_a_hint_that_names_nothing_is_an_error():
    with pytest.raises(ValueError, match="hint: 'klingon' is neither an encoding nor a language"):
        Options(hint="klingon")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (TURKISH.encode("cp1254"), "clean"),
        (b"plain", "clean"),
        (TURKISH.encode("utf-16"), "lost"),
        (TURKISH.encode("utf-16-be"), "lost"),
        (TURKISH.encode(), "lost"),
        (encode(NOTICES["ja"].html(), "Shift_JIS"), "lost"),
    ],
)
def test_a_forced_page_is_lost_if_its_bytes_refute_the_encoding(body, status):
    provenance = resolve(body, options=Options(encoding="windows-1254")).provenance
    assert (provenance.encoding, provenance.status) == ("windows-1254", status)
    assert provenance.confidence == (status == "clean")
    assert ("does not fit" in provenance.explain()) == (status == "lost")


@pytest.mark.parametrize(
    ("text", "written", "label", "codec"),
    [
        (NOTICES["th"].title, "cp874", "tis-620", "cp874"),
        ("髙橋さんの店", "cp932", "shift_jis", "cp932"),
        ("市场今天开门", "gbk", "gb2312", "gb18030"),
        ("市場今天開門", "big5", "big5", "cp950"),
        ("佢哋喺香港", "big5hkscs", "big5", "big5hkscs"),
        ("“Café”", "cp1252", "latin1", "cp1252"),
        ("Café", "utf-8-sig", "utf-8", "utf-8-sig"),
        ("Café", "utf-16", "utf-16", "utf-16"),
    ],
)
def test_python_reads_the_body_with_the_codec(text, written, label, codec):
    body = text.encode(written)
    record = resolve(body, f"text/plain; charset={label}").provenance.to_dict()
    assert codecs.lookup(record["codec"]) == codecs.lookup(codec)
    assert body.decode(record["codec"]) == text
