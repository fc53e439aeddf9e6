"""Files with no label, in the encodings of old systems or in none that we know."""

import random

import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import resolve
from scrapy_charset.decoding import python_codec

TEXTS = {name: "\n".join([n.title, *n.sentences]) for name, n in NOTICES.items()} | {
    "kk": "Сенбі күні вокзалдың жанында жаңа базар ашылады. Онда көкөніс, сүт және құрт сатылады.",
    "tg": "Рӯзи шанбе дар назди истгоҳ бозори нав кушода мешавад. "
    "Дар он ҷо мева ва ғалла ҳаст, хеле қиммат нест.",
    "mt": "Is-Sibt jiftaħ suq ġdid ħdejn l-istazzjon. "
    "Il-bdiewa jbigħu ħaxix, ġobon u żejt, u ċ-ċirasa.",
}
OLD = {
    "de": "cp437 hp_roman8", "fr": "cp863", "pt": "cp860 mac_roman", "is": "cp861 mac_iceland",
    "da": "cp865", "tr": "cp857 mac_turkish", "lt": "cp775", "ru": "cp855", "uk": "cp1125",
    "el": "cp737 cp869 mac_greek", "he": "cp862", "ar": "cp720", "cs": "mac_latin2",
    "pl": "mac_latin2", "hr": "mac_croatian cp852 iso8859_16", "mk": "iso8859_5 mac_cyrillic",
    "be": "iso8859_5", "kk": "kz1048 ptcp154", "tg": "koi8_t", "mt": "iso8859_3",
    "ko": "johab iso2022_kr", "zh": "hz", "ja": "iso2022_jp_2004",
}  # fmt: skip


@pytest.mark.parametrize(
    ("language", "codec"), [(name, codec) for name, some in OLD.items() for codec in some.split()]
)
def test_an_old_encoding_is_found(language, codec):
    data = TEXTS[language].encode(codec, "ignore")
    assert resolve(data).text == data.decode(codec)


@pytest.mark.parametrize(
    ("language", "codec"),
    [("en", "cp037"), ("de", "cp500"), ("tr", "cp1026"), ("el", "cp875"), ("he", "cp424")],
)
def test_ebcdic_with_no_label_is_not_called_text(language, codec):
    for text in (TEXTS[language], NOTICES[language].sentences[0], NOTICES[language].html()):
        assert resolve(text.encode(codec, "ignore")).provenance.status == "binary"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("東京　大阪　京都　神戸　奈良", "shift_jis"),
        ("一天一夜一心一意一生一世", "big5"),
        ("anna@north\nbob@south\ncleo@east\ndan@west\neve@lab\nfay@lab", "ascii"),
    ],
)
def test_text_that_is_full_of_ebcdics_space_is_text(text, codec):
    assert resolve(text.encode(codec)).text == text


@pytest.mark.parametrize("codec", ["big5", "utf-8"])
def test_good_text_around_its_controls_is_text(codec):
    text = TEXTS["zh-hant"] * 4
    text = "".join(f"{text[n : n + 4]}{chr(6 + n % 3)}" for n in range(0, len(text), 4))
    assert resolve(text.encode(codec)).text == text


def test_noise_with_a_few_kinds_of_control_is_binary():
    for seed in range(20):
        data = bytes(random.Random(seed).choices([*range(32, 256), *[6, 7, 8] * 9], k=600))
        assert resolve(data).provenance.status == "binary"


def in_own_table(text, first):
    letters = sorted(set(text) - set(map(chr, range(128))))
    return text.translate({ord(c): first + n for n, c in enumerate(letters)}).encode("latin-1")


def test_confidence_is_about_the_share_that_is_right_when_some_encodings_are_unknown():
    known = [
        (text.encode(python_codec(encoding)), text)
        for notice in NOTICES.values()
        for encoding in notice.encodings[:2]
        for text in (TEXTS[notice.language], *notice.sentences)
    ]
    unknown = [
        (in_own_table(TEXTS[language], first), TEXTS[language])
        for language in ("hy", "ka", "hi", "vi", "cs", "tr", "lv")
        for first in (0x80, 0xA1, 0xB5)
    ]
    results = [(resolve(data, repair=False), text) for data, text in known + unknown]
    sure = [found.text == text for found, text in results if found.provenance.confidence >= 0.9]
    expected = sum(found.provenance.confidence for found, _ in results)
    assert len(sure) > len(known) * 0.7
    assert sure.count(False) <= 2
    assert expected == pytest.approx(sum(found.text == text for found, text in results), rel=0.1)
