"""UTF-16 among other text, and a byte order mark that was misread."""

import json
import random

import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import resolve
from scrapy_charset.decoding import decode

ORDERS = ["utf-16-le", "utf-16-be"]


def lines(language):
    return "".join(f"{n},{text}\r\n" for n, text in enumerate(NOTICES[language].sentences))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("language", ["fr", "ru", "zh", "ja", "hi"])
@pytest.mark.parametrize("kinds", ["nw", "wn", "nwn", "wnw"])
def test_lines_that_were_appended_in_another_width_are_restored(kinds, language, order):
    text = lines(language)
    body = b"".join(text.encode(order if kind == "w" else "utf-8") for kind in kinds)
    found = resolve("\ufeff".encode(order) * (kinds[0] == "w") + body, "text/csv")
    assert (found.text, found.provenance.status) == (text * len(kinds), "repaired")


@pytest.mark.parametrize(
    "parts",
    [
        [('{"a":"x"}\n' * 5, "utf-8"), ('{"a":"José"}\r\n', "utf-16")],
        [('{"a":"x"}\n', "utf-8"), ('{"a":"Jose"}\r\n', "utf-16-le")],
        [("id,name\r\n1,Anna\r\n", "utf-16"), ("3,Carl", "utf-8")],
        [('{"a":"Anna"}\r\n', "utf-16")] * 3,
    ],
)
def test_short_lines_are_restored_too(parts):
    found = resolve(b"".join(text.encode(codec) for text, codec in parts))
    assert (found.text, found.provenance.status) == ("".join(t for t, _ in parts), "repaired")


def test_the_other_lines_may_be_in_a_legacy_encoding():
    text = lines("ru")
    assert resolve(text.encode("cp1251") + text.encode("utf-16")).text == text * 2


def test_without_repair_such_a_file_is_lost():
    text = lines("fr")
    assert resolve(text.encode() + text.encode("utf-16"), repair=False).provenance.status == "lost"


@pytest.mark.parametrize("order", ORDERS)
def test_sound_utf16_is_never_taken_for_a_mixture(order):
    rng = random.Random(0)
    words = ["上海市浦东新区", "一号", "不上", "上", "ਪੰਜਾਬੀ ਬੋਲੀ", "《上海》", "ĊĊ"]
    words += [word for notice in NOTICES.values() for word in notice.sentences[0].split()]
    for _ in range(300):
        rows = (rng.choices(rng.choice((words[:7], words)), k=rng.randint(1, 3)) for _ in range(4))
        text = "".join(",".join(row) + rng.choice(("\n", "\r\n")) for row in rows)
        found = resolve(f"\ufeff{text}".encode(order))
        assert (found.text, found.provenance.status) == (text, "clean")


def test_padding_is_not_utf16():
    body = lines("fr").encode() + b"\0" * 4096 + "2,Café\r\n".encode()
    found = resolve(body)
    assert (found.text, found.provenance.status) == (body.decode(), "clean")


def test_a_file_in_utf16_that_was_recoded_as_a_whole_is_restored():
    text = NOTICES["fr"].html()
    found = resolve(decode(text.encode("utf-16"), "windows-1252").encode(), "text/html")
    assert (found.text, found.provenance.status) == (text, "repaired")


@pytest.mark.parametrize("table", ["windows-1252", "windows-1251", "macintosh", "cp437"])
@pytest.mark.parametrize("own_mark", ["", "\ufeff"])
def test_json_parses_after_a_misread_byte_order_mark(table, own_mark):
    seen = own_mark + decode('\ufeff{"id": 7}'.encode(), table)
    found = resolve(seen.encode(), "application/json")
    assert (json.loads(found.text), found.provenance.status) == ({"id": 7}, "repaired")
