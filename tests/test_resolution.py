import random
import re
import subprocess
import sys

import pytest

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import Options, resolve
from scrapy_charset.decoding import decode
from scrapy_charset.resolution import start_resolving
from tests.cases import DAMAGE, FAULTS, VIEWS, body_of, mistakes, rows
from tests.invariants import check

LABELS = [label for label, _ in rows("labels.tsv")]
TYPOGRAPHY = [
    "“{}”",
    "«{}»",
    "„{}“",
    "{}…",
    "{}®",
    "{}\xa0",
    "{} –",
    "{}’s",
    "({})",
    "<b>{}</b>",
    "{} 😀",
    *["{}"] * 10,
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault["id"])
def test_reported_faults_come_out_right(fault):
    assert mistakes(fault, resolve(body_of(fault), fault["content_type"], fault["url"]).text) == []


@pytest.mark.parametrize("case", DAMAGE, ids=lambda case: case["id"])
def test_damaged_fields_and_documents_come_out_right(case):
    result = resolve(body_of(case), case["content_type"], case["url"])
    assert mistakes(case, result.text) == []
    if "unchanged" in case:
        assert result.text == body_of(case).decode(case["unchanged"])
    assert result.provenance.status == case.get("status", result.provenance.status)
    reading = VIEWS[case.get("view")](result.text)
    assert [text for text in case.get("expect_decoded", ()) if text not in reading] == []


def clean_text(rng, language):
    notice = NOTICES[language]
    words = re.findall(r"[^\s.,]{1,14}", " ".join([notice.title, *notice.sentences]))
    chosen = (
        rng.choice([str, str, str.upper, str.title])(rng.choice(words))
        for _ in range(rng.randint(1, 30))
    )
    # A lone "Â" before a no-break space needs the page's language; see test_repairs.py.
    decorated = (word if word == "Â" else rng.choice(TYPOGRAPHY).format(word) for word in chosen)
    return f"<p>{' '.join(decorated)}</p>"


@pytest.mark.parametrize("language", NOTICES)
def test_clean_text_in_any_language_is_unchanged(language):
    rng = random.Random(language)
    for _ in range(60):
        text = clean_text(rng, language)
        result = resolve(text.encode(), "text/html; charset=utf-8")
        assert (result.text, result.provenance.status) == (text, "clean")


def damaged_body(rng):
    language = rng.choice(list(NOTICES))
    pieces = []
    for _ in range(rng.randint(1, 4)):
        text, encoding = (
            clean_text(rng, language),
            rng.choice(["UTF-8", *NOTICES[language].encodings[:1]]),
        )
        piece = encode(NOTICES[language].html(), encoding) if encoding != "UTF-8" else text.encode()
        for _ in range(rng.choice([0, 0, 1, 2])):
            piece = decode(
                piece, rng.choice(["windows-1252", "windows-1251", "macintosh", "GBK"])
            ).encode()
        cut = rng.randrange(len(piece))
        pieces.append(
            piece[:cut]
            + rng.randbytes(rng.choice([0, 0, 1]))
            + piece[cut + rng.choice([0, 0, 1]) :]
        )
    return b"".join(pieces)


@pytest.mark.parametrize("seed", range(8))
def test_repairing_twice_changes_nothing_more(seed):
    rng = random.Random(seed)
    for _ in range(100):
        once = resolve(damaged_body(rng), "text/html").text
        assert resolve(once.encode(), "text/html; charset=utf-8").text == once


@pytest.mark.parametrize("seed", range(8))
def test_no_bytes_make_resolve_raise(seed):
    rng = random.Random(seed)
    scraps = [
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"\x1b$B",
        b"\x1b$)C",
        b"~{",
        b"\0",
        b"<meta charset=",
        b"<meta",
        b"&#xd83d;",
        b'"\\u00c3',
        b"<!--",
        b"<pre>",
        b"\xc3",
        b"\xe2\x80",
        b"\xc2\x92",
        b">",
        b" ",
        b"a",
    ]
    for _ in range(300):
        junk = b"".join(
            rng.choice([*scraps, rng.randbytes(3), rng.choice(LABELS).encode()])
            for _ in range(rng.randrange(12))
        )
        check(
            rng.choice([junk, junk, damaged_body(rng)]),
            rng.choice([None, f"text/html; charset={rng.choice(LABELS)}"]),
        )


def test_text_is_refused_with_a_clear_error():
    with pytest.raises(TypeError, match="body must be bytes, not str"):
        resolve("text")


def test_resolving_imports_neither_scrapy_nor_numpy():
    program = """
import sys
from scrapy_charset import resolve
resolve("<p>привет CafÃ©</p>".encode() + b" d\\xe9j\\xe0", "text/html; charset=utf-8")
print(sorted({"scrapy", "numpy", "Cython"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program.encode()]).strip() == b"[]"


def test_a_large_mixed_body_is_left_to_the_slow_half():
    body = (NOTICES["ru"].html().encode() + encode(NOTICES["ru"].html(), "windows-1251")) * 40
    assert start_resolving(body, None, None, options=Options())() == resolve(body)


def test_words_that_are_out_of_step_are_left_to_the_slow_half():
    body = encode(NOTICES["zh"].html(), "GBK").replace(b"<p>", b"<p>\xd6", 1)
    assert start_resolving(body, None, None, options=Options())() == resolve(body)


def test_text_that_quotes_a_link_is_not_spelled_anew_with_it():
    link = 'href="/s?q=&#233;"'
    page = NOTICES["ru"].html(extra=f"<a {link}>1</a><p>If 1 < 2, write {link} there</p>")
    check(encode(page, "windows-1251"), "text/html")
