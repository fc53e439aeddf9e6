import pytest

from scrapy_charset import Options, resolve
from scrapy_charset_aliases import mend
from tests.cases import rows


@pytest.mark.parametrize(
    ("label", "expected"), [row for row in rows("labels.tsv") if row[1] != "?"]
)
def test_labels_seen_in_the_wild_are_read(label, expected):
    assert (mend(label).encoding or "-") == expected


@pytest.mark.parametrize(
    ("label", "encoding", "rule"),
    [
        ("KOI8-R", "KOI8-R", "standard"),
        ("gb2312", "GBK", "standard"),
        ("tis-620", "windows-874", "standard"),
        ("'koi8_u'", "KOI8-U", "spelling"),
        ("utf8mb3", "UTF-8", "alias"),
        ("win-1257", "windows-1257", "number"),
        ("is0-8859-7", "ISO-8859-7", "number"),
        ("cp28595", "ISO-8859-5", "number"),
        ("ru_RU.CP1251", "windows-1251", "locale-prefix"),
        ("ko_KR.euc", "EUC-KR", "locale-prefix"),
        ("cp1250_czech_cs", "windows-1250", "noise"),
        ("Big5_Solaris", "Big5", "noise"),
        ("ecu-kr", "EUC-KR", "typo"),
        ("gbk;big5", "GBK", "list"),
        ("<?=$charset?>", None, "nothing"),
        ("windows-1259", None, "unknown"),
        ("iso-8859-12", None, "unknown"),
    ],
)
def test_each_result_names_the_rule_that_gave_it(label, encoding, rule):
    assert (mend(label).encoding, mend(label).rule) == (encoding, rule)


@pytest.mark.parametrize(
    ("label", "language"),
    [("zh-ch", "zh"), ("zh_TW", "zh-hant"), ("euc_tw", "zh-hant"), ("th", "th"), ("en_us", "en")],
)
def test_a_locale_is_a_language_hint_and_no_encoding(label, language):
    assert (mend(label).encoding, mend(label).language) == (None, language)


@pytest.mark.parametrize(
    "label",
    ["base64", "rot13", "zlib", "unicode_escape", "idna", "punycode", "replacement", "mbcs"],
)
def test_a_label_cannot_select_a_codec_that_is_no_charset(label):
    assert mend(label).encoding is None


def test_a_users_alias_outranks_the_rules_whatever_its_case():
    options = Options(aliases={"Our_Default": "koi8-r", "0ff": "cp866"})
    for label, encoding in (("OUR-default", "KOI8-R"), ("0ff", "IBM866")):
        header = resolve(b"x", f"text/plain; charset={label}", options=options).provenance.header
        assert (header.encoding, header.rule) == (encoding, "user-alias")
