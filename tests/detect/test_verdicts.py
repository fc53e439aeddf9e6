import codecs
import json
import random

import pytest

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import Options, resolve
from scrapy_charset.decoding import decode

LEGACY = [
    (language, encoding) for language, notice in NOTICES.items() for encoding in notice.encodings
]


def served(language, encoding, header=None, meta=None):
    text = NOTICES[language].html(meta)
    resolution = resolve(
        encode(text, encoding), f"text/html; charset={header}" if header else "text/html"
    )
    assert resolution.text == text
    return resolution.provenance


TOO_RARE = pytest.mark.xfail(strict=True, reason="a few Welsh letters do not outweigh the prior")


@pytest.mark.parametrize(
    ("language", "encoding"),
    [pytest.param(*pair, marks=[TOO_RARE] * (pair[0] == "cy")) for pair in LEGACY],
)
def test_every_encoding_is_found_with_no_label_a_junk_one_or_a_lying_one(language, encoding):
    assert served(language, encoding).source == "detector"
    assert "label-unknown" in served(language, encoding, header="0ff").findings
    if encoding != "hz":  # plain ASCII under any other label
        assert "header-wrong" in served(language, encoding, header="utf-8").findings
        assert served(language, encoding, "utf-8", "iso-8859-1").status == "clean"


@pytest.mark.parametrize(("language", "encoding"), LEGACY)
def test_an_honest_label_stands_even_over_one_word(language, encoding):
    notice = NOTICES[language]
    for word in " ".join([notice.title, *notice.sentences]).split():
        for text in {word, word[:2]}:
            body = encode(f"<p>{text}</p>", encoding)
            assert resolve(body, f"text/html; charset={encoding}").text == f"<p>{text}</p>"


@pytest.mark.parametrize("language", NOTICES)
def test_utf8_is_found_under_a_legacy_label(language):
    for label in ("iso-8859-1", *NOTICES[language].encodings[:1]):
        assert served(language, "UTF-8", header=label).findings == ("header-wrong",)


@pytest.mark.parametrize(
    "encoding", ["windows-1252", "ISO-8859-2", "windows-1251", "KOI8-R", "IBM866"]
)
def test_a_character_table_keeps_its_label(encoding):
    body = b"<pre>" + b" ".join(bytes(range(row, row + 16)) for row in range(0xA0, 0x100, 16))
    assert resolve(body, f"text/html; charset={encoding}").text == decode(body, encoding)


@pytest.mark.parametrize("odd", [b"community\xb9s", b"Oakland \xef 510", b"aggression\xbf try"])
def test_one_odd_byte_does_not_overrule_latin1(odd):
    body = b"<p>We serve the " + odd + b" and the people who live there</p>"
    assert resolve(body, "text/html; charset=iso-8859-1").provenance.source == "header"


def test_a_label_is_wrong_only_if_it_changes_the_text():
    assert served("zh", "GBK", "gb2312", "gb18030").findings == ()
    assert served("de", "windows-1252", "iso-8859-15").encoding == "ISO-8859-15"
    assert resolve(b"<p>plain</p>", "text/html; charset=koi8-r").provenance.findings == ()


def test_header_meta_and_bytes_can_all_differ():
    provenance = served("ja", "EUC-JP", "iso-8859-1", "shift_jis")
    assert provenance.findings == ("header-wrong", "meta-wrong", "labels-conflict")
    assert (provenance.source, provenance.browser_encoding, provenance.browser_garbles) == (
        "detector",
        "windows-1252",
        True,
    )


def test_siblings_are_settled_by_one_byte_deep_in_a_large_page():
    text = (
        "<p>Zażółcić może również żółty pomidor</p>" * 25_000
        + "<p>świeżą</p>"
        + "<p>może</p>" * 999
    )
    for encoding in ("ISO-8859-2", "windows-1250"):
        assert resolve(encode(text, encoding)).provenance.encoding == encoding


def test_hints_settle_what_the_bytes_cannot():
    body = b"<title>\xc5\xb7\xc0\xee</title>"
    assert resolve(body, url="https://example.cn/").provenance.encoding == "GBK"
    assert resolve(b'<html lang="tr"><p>\xfe</p>').text.endswith("ş</p>")
    assert resolve(body, url="https://example.jp/").provenance.encoding == "EUC-JP"


@pytest.mark.parametrize("language", ["en", "ru", "zh", "th"])
@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_utf16_and_utf32_are_found_with_or_without_a_mark(language, codec, mark):
    for text in (NOTICES[language].html(), "\r\n".join(NOTICES[language].sentences)):
        assert resolve((mark + text).encode(codec)).text == text


@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (codecs.BOM_UTF8, "cp1251"),
        (codecs.BOM_UTF16_LE, "utf-8"),
        (codecs.BOM_UTF16_BE, "cp1251"),
        (codecs.BOM_UTF16_BE, "utf-16-le"),
        (codecs.BOM_UTF8, "utf-16-le"),
    ],
)
def test_a_byte_order_mark_can_lie(mark, codec):
    text = NOTICES["ru"].html()
    resolution = resolve(mark + text.encode(codec))
    assert (resolution.text, resolution.provenance.findings) == (text, ("bom-wrong",))


@pytest.mark.parametrize(
    ("language", "codec"),
    [("de", "cp437"), ("el", "cp737"), ("tr", "cp857"), ("cs", "mac_latin2"), ("de", "cp500")],
)
def test_a_declared_encoding_that_the_web_does_not_have_is_used(language, codec):
    assert served(language, codec, header=codec).encoding == codec


def test_such_an_encoding_can_still_be_wrong():
    assert served("ru", "windows-1251", header="cp437").findings[0] == "header-wrong"


def test_utf7_is_named_and_never_obeyed():
    resolution = resolve(b"+ADw-script+AD4-", "text/html; charset=utf-7")
    assert (resolution.text, resolution.provenance.header.encoding) == ("+ADw-script+AD4-", "utf_7")


@pytest.mark.parametrize(
    "text", ["\x1b[31mred\x1b(B\x1b[m", "a ~{ b ~} c {~{}}", "padded" + "\0" * 500, ""]
)
def test_ascii_with_odd_controls_is_still_ascii(text):
    resolution = resolve(text.encode(), "text/plain")
    assert (resolution.text, resolution.provenance.detector, resolution.provenance.source) == (
        text,
        None,
        "default",
    )


@pytest.mark.parametrize("start", [b"\x89PNG\r\n\x1a\n", b"%PDF-1.4 text", b"\x1f\x8b\x08", b""])
def test_binary_bodies_are_called_binary_whatever_their_type(start):
    for seed in range(20):
        resolution = resolve(
            start + random.Random(seed).randbytes(2000), "text/html; charset=utf-8"
        )
        assert (resolution.text, resolution.provenance.status) == ("", "binary")


def test_candidates_can_be_forced_allowed_and_denied():
    body = encode(NOTICES["ru"].html(), "windows-1251")

    def verdict(**options):
        provenance = resolve(body, options=Options(**options)).provenance
        return provenance.encoding, provenance.source

    assert verdict(encoding="koi8-r") == ("KOI8-R", "override")
    assert verdict(allow=["latin1"]) == ("windows-1252", "detector")
    assert verdict(deny=["cp1251"])[0] == "kz1048"  # which has the same Russian letters


def test_the_record_is_plain_json_and_explains_itself():
    provenance = served("zh", "GBK", "zh_cn.gbk", "big5")
    record = provenance.to_dict()
    assert json.loads(json.dumps(record)) == record
    assert record["header"] == {"raw": "zh_cn.gbk", "encoding": "GBK", "rule": "locale-prefix"}
    assert 'The header says "zh_cn.gbk", mended to GBK' in provenance.explain()
    assert 'The document declares "big5", which is wrong.' in provenance.explain()


def test_a_label_stays_inert_in_the_explanation():
    assert resolve(b"x", "text/plain; charset=\x1b[2J\nx").provenance.explain().isprintable()


def test_unlabelled_valid_utf8_stands_however_rare_its_characters():
    assert resolve("<p>١, ٢, ٣, ٤</p>".encode()).provenance.encoding == "UTF-8"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("ﾔﾏﾀﾞ ﾀﾛｳ\nｽｽﾞｷ ﾊﾅｺ\nｻﾄｳ ｲﾁﾛｳ\nﾀﾅｶ ﾕｳｺ\nﾀｶﾊｼ ｹﾝｼﾞ", "Shift_JIS"),
        ("ﾀｶﾊｼ ｹﾝｼﾞ", "Shift_JIS"),
        ("ﾔﾏﾀﾞ ﾀﾛｳ\nｽｽﾞｷ ﾊﾅｺ\nｻﾄｳ ｲﾁﾛｳ", "EUC-JP"),
        ("金哲洙,李英姬,朴正浩,崔美淑,鄭大韓,姜民國,趙成煥,尹相鉉,張基德,林秀晶", "EUC-KR"),
        ("В субботу рядом с вокзалом откроется новый рынок", "EUC-JP"),
        ("В субботу рядом с вокзалом откроется новый рынок", "GBK"),
        ("今週の土曜日から、駅前の広場で朝市が開かれます。", "GBK"),
        ("ＡＢＣ１２３　ＸＹＺ７８９　ＴＥＬ０３－１２３４", "Shift_JIS"),
        ("╔══╦══╗\n║░▒║▓█║\n╠══╬══╣\n│▄▀├─┐└┘\n╚══╩══╝", "IBM866"),
        ("╔══╦══╗\n║░▒║▓█║\n╠══╬══╣\n│▄▀├─┐└┘\n╚══╩══╝", "KOI8-R"),
        ("ДД/ММ/ГГГГ", "ISO-8859-5"),
        ("ГЮМЮШАНЕ", "windows-1251"),
        ("ΧΌΠΟΓΚ", "windows-1253"),
        ("(*＾▽＾)／", "EUC-JP"),
        ("PRODAVAČ²", "windows-1257"),
        ("Sanaà", "mac_croatian"),
        ("๑๒๓ ๔๕๖ ๗๘๙ ๒๕๖๙ ๑๐", "windows-874"),
    ],
)
def test_an_honest_label_stands_over_unusual_text(text, encoding):
    assert resolve(encode(text, encoding), f"text/plain; charset={encoding}").text == text


@pytest.mark.parametrize("stale", ["gbk", "big5", "euc-kr", "euc-jp", "windows-1251", "tis-620"])
@pytest.mark.parametrize("text", ["é", "ñ", "ü ö", "a · b", "3 × 4", "½", "§ 4", "π", "¥100"])
def test_a_stale_meta_tag_does_not_take_a_lone_character_from_a_utf8_header(stale, text):
    page = f'<meta charset="{stale}"><p>{text}</p>'
    assert resolve(page.encode(), "text/html; charset=utf-8").text == page


@pytest.mark.parametrize("text", ["目录", "学习", "小说", "每"])
def test_gbk_that_spells_utf8_by_chance_is_not_lost_to_a_utf8_header(text):
    page = f'<meta charset="gbk"><p>{text}</p>'
    assert resolve(page.encode("gbk"), "text/html; charset=utf-8").text == page


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("<p>Für 94,00 € im Jahr, 25 € im Quartal oder 10€ im Monat</p>", "ISO-8859-15", "latin1"),
        ('<a href="#top">w górę</a>', "ISO-8859-2", "iso-8859-1"),
        ("<p>We’re making it easy, and you’ll see it’s free. Don’t wait.</p>", "Big5", "latin1"),
    ],
)
def test_the_words_settle_a_close_reading_against_a_label(text, encoding, label):
    assert resolve(encode(text, encoding), f"text/html; charset={label}").text == text


@pytest.mark.parametrize("start", ["", "a", "<p>"])
@pytest.mark.parametrize("padding", [1000, 1020, 1024, 5000])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_padding_that_fills_the_head_does_not_hide_the_text_after_it(start, padding, codec):
    text = start + "\0" * padding + "<title>The market opens</title><p>It is open every day.</p>"
    assert resolve(text.encode(codec), "text/html").text == text
