import random
import unicodedata

import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import repair_text, resolve
from scrapy_charset.repair import scan
from tests.formats.documents import garbled

SENTENCES = [sentence for notice in NOTICES.values() for sentence in notice.sentences]


@pytest.mark.parametrize("text", ["Les også på søndag", "São João à noite", "ул. Ленина, д. 5"])
def test_known_words_and_abbreviations_are_not_searched(text):
    assert not scan.may_be_damaged(text)


@pytest.mark.parametrize("text", ["zahranièní ligy", "Gizlilik Haklarý", "CafÃ©", "a\ud83d"])
def test_damage_that_looks_like_a_word_is_searched(text):
    assert scan.may_be_damaged(text)


@pytest.mark.parametrize("seed", range(5))
def test_many_texts_at_once_are_found_as_each_is_alone(seed, monkeypatch):
    monkeypatch.setattr(scan, "CHARACTERS_AT_ONCE", 500)
    rng = random.Random(seed)
    texts = [rng.choice((str, garbled))(text) + rng.choice(("", " 😀")) for text in SENTENCES]
    for index, peak in scan.peaks_of(texts).items():
        assert (peak >= scan.CERTAIN) == (scan.peak_of(texts[index]) >= scan.CERTAIN)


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
