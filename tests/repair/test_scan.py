"""The scan only says "certainly sound", and a group is only a prior."""

import json
import random
import tracemalloc
import unicodedata

import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import repair_column, repair_text, resolve
from scrapy_charset.document import scan, scanners
from scrapy_charset.kernels.layout import ENDLESS
from scrapy_charset.model.channels import channels
from scrapy_charset.repair.choice import lone_net_of
from scrapy_charset.repair.entries import Prose
from scrapy_charset.repair.screening import suspects_in
from scrapy_charset.repair.table import costs
from tests.formats.documents import garbled
from tests.repair.damage import misread

SENTENCES = [sentence for notice in NOTICES.values() for sentence in notice.sentences]
UTF8 = "text/html; charset=utf-8"


def phrase(rng, sentences=SENTENCES):
    words = rng.choice(sentences).split()
    start = rng.randrange(len(words))
    return " ".join(words[start : start + rng.randint(1, 4)])[:40]


def damaged(rng):
    """Text in a language that the encoding is used for."""
    while True:
        [row] = rng.choices(channels(), [2**-row.rarity for row in channels()])
        notice = rng.choice(list(NOTICES.values()))
        if row.written not in ("UTF-8", *notice.encodings):
            continue
        text = phrase(rng, notice.sentences)
        try:
            seen = misread(text, row)
        except UnicodeEncodeError:
            continue
        if seen != text and not set(seen) & set("<>&"):
            return seen


@pytest.mark.parametrize("text", ["Привет, мир", "Déjà vu", "ул. Ленина, д. 5", "a.php?b=1&amp;c"])
def test_plain_text_is_not_searched(text):
    assert not scanners.own.oddity(text)


@pytest.mark.parametrize("seed", range(4))
def test_the_scan_dismisses_under_one_in_a_hundred_of_what_the_full_search_would_change(seed):
    rng = random.Random(seed)
    texts = [damaged(rng) for _ in range(1000)]
    changed = [
        text for text in texts if any(lone_net_of(e) > 0 for e in costs(Prose(text, ENDLESS)))
    ]
    assert len(changed) > 700
    assert len([text for text in changed if not scanners.own.oddity(text)]) < len(changed) / 100


@pytest.mark.parametrize("seed", range(4))
def test_a_field_that_is_repaired_alone_is_repaired_in_an_english_page(seed):
    rng = random.Random(seed)
    for text in (damaged(rng) for _ in range(300)):
        page = f"<h1>Notes</h1><p>Open daily.</p><p>{text}</p>"
        alone = repair_text(text)
        assert resolve(page.encode(), UTF8).text == page.replace(f">{text}<", f">{alone.text}<")


@pytest.mark.parametrize("seed", range(4))
def test_adding_a_damaged_field_to_a_page_never_changes_a_sound_one(seed):
    rng = random.Random(seed)
    for _ in range(300):
        page = "".join(f"<p>{phrase(rng)}</p>" for _ in range(rng.choice((1, 3, 10))))
        assert resolve(f"{page}<p>{damaged(rng)}</p>".encode(), UTF8).text.startswith(page)


@pytest.mark.parametrize("field", ["19,99 €*", "città e"])
def test_a_short_field_is_found_in_a_long_page(field):
    page = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES)
    seen = garbled(field).replace("\xa0", " ")
    assert resolve(f"{page}<p>{seen}</p>".encode(), UTF8).text == f"{page}<p>{field}</p>"


def test_one_misread_word_is_found_on_a_page_in_its_language():
    page = NOTICES["tr"].html(extra="<p>Yeni şube açılacak</p>")
    assert resolve(page.replace("açılacak", "açýlacak").encode(), UTF8).text == page


def test_sound_text_in_nfd_is_left_as_it_is():
    texts = [
        unicodedata.normalize("NFD", f"«{sentence}» “{sentence[:-1]}”") for sentence in SENTENCES
    ]
    assert [text for text in texts if repair_text(text).status != "clean"] == []


def test_a_damaged_field_is_found_among_words_that_only_look_odd():
    disguised = ["Аltеrnаtivе", "Indереndеnt", "lоsslеss", "Mеtаl", "Photostoсks"]
    fields = [*NOTICES["ru"].sentences * 9, *disguised, "Çàðóáåæíàÿ ìóçûêà"]
    page = "".join(f"<p>{field}</p>" for field in fields)
    assert resolve(page.encode()).text.endswith("<p>Зарубежная музыка</p>")


def test_an_odd_word_is_searched_again_in_each_of_its_own_lines():
    far = "x" * 1000
    page = f'<p>Open daily</p><a title="Die Ä ist neu">{far} ein Ä {far}</a><p>Änderung</p>'
    assert not suspects_in(page).may_be_damaged()
    assert suspects_in(page).has_contender()


def test_a_query_that_a_script_has_escaped_is_no_destroyed_letter():
    assert not scanners.own.oddity("go('/?view\\x3dlist'); go('/?view\\75list')")


@pytest.mark.parametrize(
    ("seen", "text"),
    [
        (garbled("ㅇㅅㅇ"), "ㅇㅅㅇ"),
        ("v(￣ー￣)v\u3000ヴイヴイ".encode().decode("cp1251"), "v(￣ー￣)v\u3000ヴイヴイ"),
        ("כנרת".encode("utf-16-le").decode("cp1252"), "כנרת"),
    ],
)
def test_a_garbled_word_is_not_cut_into_pieces_that_look_sound(seen, text):
    assert repair_column([seen]).texts == [text]
    assert json.loads(resolve(json.dumps([seen]).encode(), "application/json").text) == [text]


def test_the_scan_keeps_no_text_alive():
    tracemalloc.start()
    repair_text("a plain line " * 200_000)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1_000_000


@pytest.mark.parametrize("seed", range(4))
def test_no_odd_word_holds_a_line_end_so_that_each_keeps_its_number(seed):
    rng, letters = random.Random(seed), "".join(NOTICES["zh"].sentences)
    for _ in range(300):
        lines = (letters[: rng.randrange(40)] + rng.choice(("Ã©", "\0", "")) for _ in range(3))
        assert not any(b"\n" in word for word in scan("\n".join(lines).encode()).odd_words)
