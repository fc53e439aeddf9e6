import random
import unicodedata

import pytest
from itemloaders import ItemLoader
from itemloaders.processors import MapCompose

from scrapy_charset import key_changes, match_key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (unicodedata.normalize("NFD", "김하늘"), "김하늘"),
        ("\ufeffmember\u200b_id\u2060", "member_id"),
        ("Donau\xaddampf\u200cer", "Donaudampfer"),
        ("\u202bשלום\u202c\u200f", "שלום"),
        ("\xa010\u202f000\xa0km\t", "10 000 km"),
        ("e\u200b\u0301", "é"),
        ("김\u200d하늘\u200c", "김하늘"),
        ("کتاب\u200c ", "کتاب"),
    ],
)
def test_text_that_looks_the_same_gets_the_same_key(text, key):
    assert match_key(text) == key


@pytest.mark.parametrize(
    "text", ["می\u200cخواهم", "क्\u200dष", "ന്\u200d", "👩\u200d💻", "🏳\ufe0f\u200d🌈", "Ａ ﬁ ² Case"]
)
def test_what_carries_meaning_is_kept(text):
    assert (match_key(text), key_changes(text)) == (text, {})


def test_changes_are_counted_by_code_point():
    assert key_changes("e\u0301\u200ba\u200b\xa0b") == {
        "U+0065": 1,
        "U+00A0": 1,
        "U+0301": 1,
        "U+200B": 2,
    }


def test_a_key_is_its_own_key():
    rng = random.Random(1)
    for _ in range(5000):
        key = match_key("".join(rng.choices("a\u0301ب्क👩\u200b\u200c\u200d\xa0 \u1100\u1161", k=6)))
        assert match_key(key) == key


@pytest.mark.parametrize("processor", [match_key, MapCompose(match_key)])
def test_it_serves_as_an_item_loader_processor(processor):
    loader = ItemLoader()
    loader.default_input_processor = processor
    loader.add_value("names", ["a\u200b", " b", 3])
    assert loader.load_item() == {"names": ["a", "b", 3]}
