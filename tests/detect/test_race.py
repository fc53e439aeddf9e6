"""English with a word or two beyond ASCII, thin evidence, and the finding `unsure`."""

import pytest

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import resolve
from scrapy_charset.detect.priors import top_level_domain

ROWS = "id,note\n" + "1,The reading room is open on weekdays from nine to six.\n" * 30


@pytest.mark.parametrize("word", ["ΔT", "donʼt", "Ω", "µm", "ŀ", "ǅ", "ˈnəʊ", "ש", "Ы", "١"])
@pytest.mark.parametrize("rows", ["", ROWS])
def test_valid_utf8_with_no_label_is_utf8(word, rows):
    result = resolve(f"{rows}2,{word}\n".encode(), "text/csv")
    assert (result.text, result.provenance.findings) == (f"{rows}2,{word}\n", ("undeclared",))


@pytest.mark.parametrize("byte", range(0x80, 0x100))
def test_a_stray_byte_in_english_swallows_no_letter(byte):
    for row in (b"2,the%cPresident spoke\n", b"2,We met %cPresident Adams\n"):
        assert "President" in resolve(ROWS.encode() + row % byte, "text/csv").text


@pytest.mark.parametrize("word", ["63.6 Å²", "PÅ…", "Ø½", "Þórður", "Nuñez", "1¼", "naïve"])
@pytest.mark.parametrize("label", ["windows-1252", "iso-8859-1"])
def test_an_honest_label_stands_over_one_word(word, label):
    text = f"{ROWS}2,{word}\n"
    result = resolve(text.encode("cp1252"), f"text/csv; charset={label}")
    assert (result.text, result.provenance.status) == (text, "clean")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("1×£100, 2×£50", "windows-1252"),
        ("Prizes: 1×£100, 2×£50 and 5×£20", "windows-1252"),
        ("ÅÄÖ åäö", "windows-1252"),
        ("<p>Test av tegn: æøå ÆØÅ</p>", "windows-1252"),
        ("äöüß ÄÖÜ", "windows-1252"),
        ("ąćęłńóśźż ĄĆĘŁŃÓŚŹŻ", "windows-1250"),
        ("火煋呅", "GBK"),
        ("散歩中 (o･_･) ﾃｸﾃｸ 駅まで", "Shift_JIS"),
        ("(^-^)/ドモドモ", "Shift_JIS"),
        ("Ore rãã mose chõõ eã ñõõ", "windows-1252"),
        (" ".join(NOTICES["zh"].sentences) + " 火煋呅", "GBK"),
    ],
)
def test_an_honest_label_stands_over_prices_lists_of_letters_and_rare_characters(text, encoding):
    result = resolve(encode(text, encoding), f"text/html; charset={encoding}")
    assert (result.text, result.provenance.status) == (text, "clean")


def test_a_close_race_is_unsure_and_its_status_is_unchanged():
    provenance = resolve(b"<title>\xc5\xb7\xc0\xee</title>").provenance
    assert ("unsure" in provenance.findings, provenance.status) == (True, "clean")
    assert provenance.runners_up
    assert "This is a guess" in provenance.explain()


def test_text_that_no_encoding_fits_is_unsure():
    text = " ".join(NOTICES["hy"].sentences)
    table = {ord(c): 0xA1 + n for n, c in enumerate(sorted(c for c in set(text) if c > "\x7f"))}
    assert "unsure" in resolve(text.translate(table).encode("latin-1")).provenance.findings


@pytest.mark.parametrize("language", NOTICES)
def test_an_honest_page_is_never_unsure(language):
    for encoding in ("UTF-8", *NOTICES[language].encodings):
        body = encode(NOTICES[language].html(encoding), encoding)
        assert "unsure" not in resolve(body, f"text/html; charset={encoding}").provenance.findings


@pytest.mark.parametrize(("language", "encoding"), [("uk", "windows-1251"), ("pl", "ISO-8859-2")])
def test_the_detector_names_what_the_bytes_alone_say(language, encoding):
    body = encode(NOTICES[language].html(), encoding)
    detector = resolve(body, "text/html; charset=latin1").provenance.detector
    assert (detector.encoding, detector.by, detector.language) == (encoding, "byte-model", language)


@pytest.mark.parametrize("label", [None, "text/html; charset=iso-8859-1"])
def test_the_plain_words_beside_it_tell_the_language_of_one_word(label):
    text = "<p>Samolot poszedl szybko w górę i zniknal za chmurami</p>"
    assert resolve(text.encode("cp1250"), label).text == text


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://a.example.TR:8080/x.ru", "tr"),
        ("http://user.ru:pw@example.jp./?a.cn", "jp"),
        ("https://xn--e1afmkfd.xn--p1ai/", "xn--p1ai"),
        ("http://127.0.0.1/a.ru", ""),
        ("http://[::1", ""),
        ("notes.ru", ""),
    ],
)
def test_only_the_end_of_the_host_is_a_hint(url, domain):
    assert top_level_domain(url) == domain


def test_a_block_of_utf8_that_only_starts_in_code_is_not_quoted_mojibake():
    before, block = "<p>Viele Grüße aus München</p>", "<code>Schriftgröße</code><p>Eröffnung</p>"
    body = before.encode("cp1252") + block.encode() + before.encode("cp1252")
    assert resolve(body, "text/html; charset=windows-1252").text == before + block + before
