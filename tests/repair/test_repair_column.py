import math
import random

import pyarrow as pa
import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import repair_column, repair_text
from tests.formats.documents import garbled

TOWNS = ["MÃ¼nchen", "Köln", "N\ufffdrnberg", "MÃ¼nchen", "https://example.com/cafÃ©"]
MENDED = ["München", "Köln", "N\ufffdrnberg", "München", "https://example.com/cafÃ©"]


@pytest.mark.parametrize(
    "make",
    [list, tuple, iter, pa.array, lambda v: pa.chunked_array([v[:2], v[2:]]),
     lambda v: pa.array(v).dictionary_encode()],
)  # fmt: skip
def test_each_value_gets_its_text_and_status_in_order(make):
    fixed = repair_column(make(TOWNS))
    assert fixed.texts == MENDED
    assert fixed.statuses == ["repaired", "clean", "lost", "repaired", "clean"]


def test_what_is_not_a_string_comes_back_as_it_was():
    values = [None, math.nan, 7, b"Caf\xc3\xa9", ["CafÃ©"], "CafÃ©"]
    fixed = repair_column(values)
    assert all(new is old for new, old in zip(fixed.texts[:-1], values, strict=False))
    assert fixed.statuses == ["clean"] * 5 + ["repaired"]
    assert values[-1] == "CafÃ©"


def test_an_index_gives_the_record_that_repair_text_would():
    values = ["CafÃ© au lait\nCaf\ufffd", "plain"]
    fixed = repair_column(values)
    assert list(fixed) == [fixed[0], fixed[-1]] == list(map(repair_text, values))
    assert fixed[0].lost_positions == (16,)
    with pytest.raises(IndexError):
        fixed[2]


def test_the_other_values_show_what_one_alone_cannot():
    garbled = [w.encode("cp1251").decode("cp1252") for w in ("Москва", "Новгород", "Тверь", "Як")]
    assert repair_text(garbled[-1]).text == garbled[-1]
    assert repair_column(garbled).texts[-1] == "Як"


@pytest.mark.parametrize("values", ["CafÃ©", {"a": ["CafÃ©"]}, pa.table({"a": ["CafÃ©"]})])
def test_a_string_or_a_whole_table_is_refused(values):
    with pytest.raises(TypeError, match="one column"):
        repair_column(values)


def test_a_rarer_kin_of_a_channel_is_found_by_the_few_values_that_tell_them_apart():
    words = ["Będzie więcej miejsc", "Zamknięte", "Dziękujemy", "Ręka", "Śląsk", "Książka"]
    assert repair_column([w.encode("iso8859_2").decode("latin-1") for w in words]).texts == words


@pytest.mark.parametrize("language", ["ja", "zh", "ko", "th"])
def test_plain_damage_is_never_taken_for_damage_that_was_put_in_lower_case(language):
    rng, letters = random.Random(language), "".join(NOTICES[language].sentences).replace(" ", "")
    for _ in range(200):
        starts = rng.choices(range(len(letters) - 6), k=rng.randint(1, 5))
        texts = [rng.choice(("", "PDF ")) + letters[at : at + rng.randint(3, 6)] for at in starts]
        assert repair_column(list(map(garbled, texts))).texts == texts
