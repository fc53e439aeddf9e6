import json
import re

import pytest

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import Options, resolution, resolve
from scrapy_charset.decoding import decode

UTF8 = "text/html; charset=utf-8"
PAIRS = [
    ("ru", "windows-1251"),
    ("ru", "KOI8-R"),
    ("pl", "ISO-8859-2"),
    ("cs", "windows-1250"),
    ("fr", "windows-1252"),
    ("el", "windows-1253"),
    ("tr", "windows-1254"),
    ("he", "windows-1255"),
    ("th", "windows-874"),
    ("zh", "GBK"),
    ("zh-hant", "Big5"),
    ("ja", "Shift_JIS"),
    ("ja", "EUC-JP"),
    ("ko", "EUC-KR"),
]


def misread(text, written="UTF-8", read="windows-1252"):
    return decode(encode(text, written), read)


def repaired(body, content_type=UTF8):
    result = resolve(body.encode() if isinstance(body, str) else body, content_type)
    assert result.provenance.status == "repaired"
    json.dumps(result.provenance.to_dict())
    return result.text


@pytest.mark.parametrize(("language", "encoding"), PAIRS)
@pytest.mark.parametrize("label", [True, False])
def test_a_block_in_another_encoding_is_decoded_both_ways_round(language, encoding, label):
    notice = NOTICES[language]
    block = notice.sentences[0]
    before, after = notice.html().split(block)
    for page, other in ((encoding, "UTF-8"), ("UTF-8", encoding)):
        body = encode(before, page) + encode(block, other) + encode(after, page)
        assert repaired(body, f"text/html; charset={page}" if label else None) == notice.html()


def test_windows_quotes_inside_utf8_are_recovered():
    text = NOTICES["ru"].html(extra="<p>“рынок” isn’t</p>")
    body = (
        text.encode()
        .replace("“".encode(), b"\x93")
        .replace("”".encode(), b"\x94")
        .replace("’".encode(), b"\x92")
    )
    assert repaired(body, None) == text


@pytest.mark.parametrize("language", ["ru", "fr", "pl", "el", "zh", "ja", "th", "hi"])
def test_a_cut_character_is_lost_and_never_invented(language):
    text = NOTICES[language].html()
    for position in (i for i, c in enumerate(text) if not c.isascii() and text[i + 1] in " <"):
        body = text[: position + 1].encode()[:-1] + text[position + 1 :].encode()
        result = resolve(body)
        assert result.text == f"{text[:position]}\ufffd{text[position + 1 :]}"
        assert (result.provenance.status, result.provenance.lost_positions) == ("lost", (position,))


def test_a_character_whose_first_byte_became_an_escape_is_restored():
    assert repaired(b"<p>it&acirc;\x80\x99s \xe2\x80\x93 so</p>") == "<p>it’s – so</p>"


@pytest.mark.parametrize("body", [b"<p>it\xe2\x80</p>", b"caf\xc3"])
def test_the_remains_of_a_character_do_not_overrule_a_utf8_label(body):
    provenance = resolve(body, UTF8).provenance
    assert (provenance.encoding, provenance.status) == ("UTF-8", "lost")


@pytest.mark.parametrize(
    ("language", "encoding"),
    [("zh", "GBK"), ("ja", "Shift_JIS"), ("ja", "EUC-JP"), ("zh", "UTF-8")],
)
@pytest.mark.parametrize("bad", [b"\xff", b"\x81", b"\xd5"])
@pytest.mark.parametrize("label", [True, False])
def test_one_bad_byte_does_not_change_the_encoding(language, encoding, bad, label):
    body = encode(NOTICES[language].html(), encoding).replace(b"</title>", bad + b"</title>")
    result = resolve(body, f"text/html; charset={encoding}" if label else None)
    assert result.provenance.encoding == encoding
    assert NOTICES[language].sentences[1] in result.text


def test_text_after_a_dropped_byte_is_brought_back_into_step():
    text = NOTICES["zh"].html()
    result = resolve(encode(text, "GBK").replace(encode("农民", "GBK"), encode("农民", "GBK")[1:]))
    assert result.text == text.replace("农民", "\ufffd民")


@pytest.mark.parametrize(
    "read",
    [
        "windows-1252",
        "windows-1250",
        "windows-1251",
        "windows-1254",
        "KOI8-R",
        "macintosh",
        "latin_1",
    ],
)
@pytest.mark.parametrize("language", ["de", "pl", "ru", "tr", "ja", "ar", "hi"])
def test_misread_utf8_is_restored_in_a_page_or_in_one_field(language, read):
    notice = NOTICES[language]
    assert repaired(misread(notice.html(), read=read)) == notice.html()
    assert (
        repaired(
            notice.html().replace(notice.sentences[0], misread(notice.sentences[0], read=read))
        )
        == notice.html()
    )


def test_several_layers_are_peeled_and_listed():
    text = NOTICES["fr"].html()
    result = resolve(misread(misread(text, read="windows-1251")).encode(), UTF8)
    assert result.text == text
    assert [step.misread_as for step in result.provenance.repairs] == [
        "windows-1252",
        "windows-1251",
    ]
    assert "près de la gare" in result.provenance.explain()


@pytest.mark.parametrize(
    ("language", "encoding"),
    [*(p for p in PAIRS if p[0] != "fr"), ("hu", "ISO-8859-2"), ("lt", "windows-1257")],
)
@pytest.mark.parametrize("read", ["windows-1252", "latin_1"])
def test_a_legacy_page_misread_as_latin1_is_restored(language, encoding, read):
    text = NOTICES[language].html()
    assert repaired(misread(text, encoding, read)) == text


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("ru", "windows-1251"),
        ("zh", "GBK"),
        ("ko", "EUC-KR"),
        ("ja", "Shift_JIS"),
        ("pl", "windows-1250"),
    ],
)
def test_one_legacy_field_misread_as_latin1_is_restored(language, encoding):
    notice = NOTICES[language]
    field = notice.sentences[1]
    assert repaired(notice.html().replace(field, misread(field, encoding))) == notice.html()


@pytest.mark.parametrize(
    ("field", "read"),
    [
        ("当地农民会在下午", "GBK"),
        ("Новый рынок", "GBK"),
        ("café près", "GBK"),
        ("今週の土曜日", "Shift_JIS"),
        ("It’s here", "GBK"),
    ],
)
def test_utf8_misread_as_a_two_byte_encoding_is_restored_where_no_byte_was_lost(field, read):
    garbled = misread(field, read=read)
    text = resolve(f"<p>{garbled}</p>".encode(), UTF8).text
    assert text == f"<p>{garbled if '�' in garbled else field}</p>"


def test_c1_controls_become_the_punctuation_that_they_were():
    assert repaired("<p>It\x92s \x93fine\x94\x85</p>") == "<p>It’s “fine”…</p>"


def test_a_symbol_in_lower_cased_mojibake_is_restored_with_the_words():
    text = f"▷ {NOTICES['ko'].sentences[0]}"
    seen = decode(text.encode(), "windows-1252").lower()
    assert repaired(f"<p>{seen}</p>").startswith("<p>▷ ")


def test_a_formula_is_restored_after_words_that_show_rare_damage():
    text = "Удельная теплоёмкость воды 4.18 J/g·°C"
    assert repaired(f"<p>{text.encode().decode('cp437')}</p>") == f"<p>{text}</p>"


def test_hebrew_with_its_points_is_restored():
    text = "שָׁלוֹם עֲלֵיכֶם, בֹּקֶר טוֹב"
    assert repaired(f"<p>{text.encode('cp1255').decode('cp1252')}</p>") == f"<p>{text}</p>"


def test_a_worn_character_closes_the_quote_that_is_open():
    assert repaired("<p>â€œcafÃ©â€</p>") == "<p>“café”</p>"


@pytest.mark.parametrize("text", ["๑๒๓", "หน้า ๑๒", "١٢٣ صفحة"])
def test_digits_of_other_scripts_are_restored(text):
    assert repaired(f"<p>{text.encode().decode('cp1252', 'ignore')}</p>") == f"<p>{text}</p>"


def test_a_no_break_space_that_became_a_space_is_made_good():
    assert repaired("<p>VoilÃ  le cafÃ©</p>") == "<p>Voilà le café</p>"


@pytest.mark.parametrize(
    ("damaged", "text"),
    [
        ("caf\ufffd ouvert", "caf\ufffd ouvert"),
        ("cafï¿½ ouvert", "caf\ufffd ouvert"),
        ("市场锟斤拷开放", "市场\ufffd\ufffd开放"),
        ("un cafÃ©â€", "un café\ufffd"),
    ],
)
def test_loss_is_counted_and_the_rest_repaired(damaged, text):
    result = resolve(f"<p>{damaged}</p><p>dÃ©jÃ\xa0 prÃ¨s</p>".encode(), UTF8)
    assert result.text == f"<p>{text}</p><p>déjà près</p>"
    provenance = result.provenance
    assert (provenance.status, provenance.lost_characters) == ("lost", text.count("\ufffd"))
    assert provenance.lost_positions[0] == result.text.index("\ufffd")
    assert "replacement-characters" in provenance.findings


@pytest.mark.parametrize(
    "text",
    [
        "“MAÇÃ”",
        "ATÉ AMANHÃ…",
        "«AVELÃ»",
        "IRMÃ DO",
        "NESTLÉ® e CAFÉ™",
        "„Fuß“ und „Maß“",
        "é\xa0»",
        "à\xa0… « là\xa0»",
        "«ТВ» и “Ъ”",
        "В\xa0этом",
        "Ці та Ні",
        "Μ΄ αρέσει",
        "[a-zA-ZÑñáÁéÉíÍóÓúÚüç]",
        "À Á Â Ã Ä Å",
        "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ",
        "PÓŁ",
        'Größe Ø¼", Ø½" oder Ø¾", Länge 2 m',
        "Ø¼ Ø½ Ø¾",
        "Gamma(1/2) = √π, 4 nV/√Ω",
        "Питание 220В±10%, 12 В±5%",
        "Rohr Ø½ Zoll",
        "Rohr Ø½ Zoll, Größe für Käufer",
        "ТЗ и ТЗ",
        "gegen –∞ und ≈∞",
        "2 × ½ = 1, 3×²",
        "ＡＢＣ ﾃｽﾄ “x” &amp;eacute; e\u0301 ﬁ",
        "one\r\ntwo\rthree\x85four\u2028",
        "忐忑不安，魑魅魍魎",
        "Þórður á Ísafirði",
        "õun ja sõber",
        "<code>cafÃ©</code>",
        "<PRE class=x>â€™ <b>Ã¼</b></PRE>",
        "é <samp>Ã©</samp> <kbd>Ã©</kbd>",
        "<code>锟斤拷 ï¿½</code>",
    ],
)
def test_what_only_looks_damaged_is_left_alone(text):
    page = f"<p>{text}</p>"
    for encoding in ("UTF-8", "windows-1252", "windows-1251", "windows-1253"):
        if encoding == "UTF-8" or (
            "<" not in text and page.encode(encoding, "ignore").decode(encoding) == page
        ):
            result = resolve(encode(page, encoding), f"text/html; charset={encoding}")
            assert (result.text, result.provenance.status) == (page, "clean")


def test_quoted_mojibake_stays_while_the_field_beside_it_is_repaired():
    assert (
        repaired("<h1>Un cafÃ© prÃ¨s</h1><p>é devient <code>Ã©</code></p>")
        == "<h1>Un café près</h1><p>é devient <code>Ã©</code></p>"
    )


def test_a_large_page_is_repaired_across_blocks_and_quotations():
    filler = "<p>marché</p>\n" * 50_000
    quoted = f"<pre>{filler}Ã©tÃ©\n</pre>"
    assert (
        repaired(f"{filler}<p>Ã©tÃ©</p>{quoted}<p>Ã©tÃ©</p>")
        == f"{filler}<p>été</p>{quoted}<p>été</p>"
    )
    assert (
        repaired(filler.encode() + b"<p>d\xe9j\xe0</p>" + filler.encode())
        == f"{filler}<p>déjà</p>{filler}"
    )


def test_repair_can_be_turned_off():
    body = "<p>cafÃ© près de la forêt</p>".encode() + b"<p>it\x92s</p>"
    result = resolve(body, UTF8, repair=False)
    assert result.text == body.decode(errors="replace")
    assert (result.provenance.repairs, result.provenance.repair_skipped) == ((), "disabled")


def test_past_the_limit_the_provenance_says_that_repair_was_skipped(monkeypatch):
    monkeypatch.setattr(resolution, "REPAIR_LIMIT", 10)
    result = resolve("<p>cafÃ© prÃ¨s</p>".encode(), UTF8)
    assert (result.text, result.provenance.repair_skipped) == ("<p>cafÃ© prÃ¨s</p>", "too-large")
    assert (result.provenance.status, result.provenance.findings) == ("lost", ("unreadable",))
    assert resolve("<p>café près</p>".encode(), UTF8).provenance.status == "clean"


def test_welsh_a_circumflex_before_a_no_break_space_is_sound_on_a_welsh_page():
    page = '<html lang="cy"><p>Â\xa0marchnad</p>'
    assert resolve(page.encode(), UTF8).provenance.status == "clean"


def test_surrogates_that_were_encoded_one_by_one_are_joined():
    body = "<p>Très bien \ud83d\ude00</p>".encode(errors="surrogatepass")
    assert repaired(body) == "<p>Très bien 😀</p>"


def test_a_mixed_page_keeps_its_labelled_encoding_though_the_other_has_more_words():
    notice = NOTICES["ru"]
    body = (
        notice.html()
        .encode()
        .replace(notice.sentences[0].encode(), encode(notice.sentences[0], "cp1251"))
    )
    provenance = resolve(body, "text/html; charset=windows-1251").provenance
    assert (provenance.encoding, provenance.findings) == ("windows-1251", ("mixed",))


def test_a_stray_byte_does_not_hide_iso_2022_jp():
    result = resolve(encode(NOTICES["ja"].html(), "ISO-2022-JP") + b"\xa9")
    assert result.text == NOTICES["ja"].html() + "\ufffd"


def test_a_legacy_page_that_lost_a_byte_in_its_misreading_is_restored_around_it():
    text = NOTICES["sk"].html()
    result = resolve(text.encode("cp1250").decode("cp1252", "replace").encode(), UTF8)
    assert (result.text, result.provenance.lost_characters) == (text.replace("ť", "\ufffd"), 1)


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("zh", "GBK"),
        ("ja", "Shift_JIS"),
        ("ja", "EUC-JP"),
        ("zh-hant", "Big5"),
        ("th", "windows-874"),
    ],
)
def test_encodings_that_meet_with_no_delimiter_are_told_apart(language, encoding):
    one, other = NOTICES[language].sentences
    for codecs in ((encoding, "UTF-8"), ("UTF-8", encoding)):
        body = b"<p>" + encode(one, codecs[0]) + encode(other, codecs[1]) + b"</p>"
        for label in codecs:
            assert repaired(body, f"text/html; charset={label}") == f"<p>{one}{other}</p>"


@pytest.mark.parametrize("quoted", ["cafÃ©", "ï¿½"])
def test_mojibake_quoted_on_a_legacy_page_is_left_alone(quoted):
    text = f"<p>Le café est déjà fermé: <code>{quoted}</code></p>"
    result = resolve(text.encode("cp1252"), "text/html; charset=windows-1252")
    assert (result.text, result.provenance.status) == (text, "clean")


def test_a_short_latin_field_is_restored_when_the_page_has_its_letters():
    field = "Otwarto nową bibliotekę dla młodzieży"
    assert (
        repaired(f"<p>{field}</p><p>{misread(field, 'windows-1250')}</p>") == f"<p>{field}</p>" * 2
    )


def test_a_garbled_address_on_a_sound_page_is_left_as_browsers_follow_it():
    page = '<p>Un marché</p><a href="/cafÃ©">{0}</a><a href="/share?title=cafÃ©">'
    assert repaired(page.format("cafÃ©")) == page.format("café")


def test_a_repair_through_a_denied_encoding_is_not_made_and_the_page_is_lost():
    page = f"<p>{misread(NOTICES['ru'].sentences[0], 'windows-1251')}</p>"
    result = resolve(page.encode(), UTF8, options=Options(deny=["windows-1251"]))
    assert (result.text, result.provenance.status) == (page, "lost")


def test_sound_fields_stay_when_half_of_a_page_was_misread():
    words = ["está aquí", "canción", "el sábado", "plátano", "mañana", "estación"]
    fields = [misread(word, "windows-1252", "macintosh") for word in words[:3]] + words[3:]
    assert repaired("<br>".join(["<p>", *fields])) == "<br>".join(["<p>", *words])


def test_a_few_words_misread_as_the_pages_own_legacy_encoding_are_restored():
    sentence = NOTICES["ru"].sentences[0]
    seen = sentence.replace("рядом с", misread("рядом с", read="windows-1251"))
    assert repaired(f"<p>{seen}</p>") == f"<p>{sentence}</p>"


def page_of(fields):
    return "<html><body>" + "".join(f"<p>{field}</p>" for field in fields)


@pytest.mark.parametrize("encoding", ["ISO-8859-7", "windows-1253"])
def test_a_rare_letter_decides_between_sibling_encodings_for_the_whole_page(encoding):
    notice = NOTICES["el"]
    fields = [f"{text} {n}" for n in range(4) for text in notice.sentences if "Ά" not in text]
    page = page_of([*fields, f"{fields[0]} Άλλα Άρθρα", f"{notice.title} &ndash; 2"])
    assert repaired(misread(page, encoding)) == page


def test_an_index_of_single_letters_does_not_speak_against_a_misread_page():
    page = page_of([*NOTICES["el"].sentences, *"ΑΒΓΔΕΖΗΘΙΚΛΜΝΞ", "Σεξ"])
    assert repaired(misread(page, "windows-1253")) == page


def test_soft_hyphens_hide_no_damage():
    hyphenated = [re.sub(r"(?<=[aeiou])(?=\w\w)", "\xad", s) for s in NOTICES["lt"].sentences]
    page = page_of(hyphenated)
    assert resolve(page.encode(), UTF8).provenance.status == "clean"
    assert repaired(misread(page, "windows-1257")) == page


def test_mojibake_on_a_mixed_page_is_repaired_too():
    notice = NOTICES["de"]
    body = page_of([misread("Café Müller"), *notice.sentences]).encode()
    text = repaired(body + notice.sentences[0].encode("cp1252"))
    assert text == page_of(["Café Müller", *notice.sentences]) + notice.sentences[0]


def test_a_page_beyond_ascii_is_never_credited_to_the_default():
    body = b"la canci\xe3\xb3n de ma\xe3\xb1ana en el pa\xe3\xads, " * 9 + "café crème".encode()
    assert resolve(b"<p>" + body, UTF8).provenance.source != "default"
