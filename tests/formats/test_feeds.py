"""The same items give the same result in each feed, and in a response as in a table."""

import csv
import io
import json
import random
from itertools import islice

import pytest
from scrapy.exporters import CsvItemExporter, JsonItemExporter, JsonLinesItemExporter

from scrapy_charset import resolve
from scrapy_charset.formats import csv_text, json_text
from scrapy_charset.formats.json_keys import Key
from tests.sources.mending import Mended
from tests.sources.probing import garbled

FEEDS = {
    "a.csv": (CsvItemExporter, "text/csv"),
    "a.json": (JsonItemExporter, "application/json"),
    "a.jsonl": (JsonLinesItemExporter, "application/x-ndjson"),
}
PIECES = ['"', ",", ";", "\n", "\r\n", "{", "}", "[", "]", ":", "\\", " ", "1", "é", "\t"]


def items(spell):
    inner = {garbled("clé"): spell('Bière "ambrée" très légère'), "id": garbled("é-1")}
    item = {
        "sku": garbled("é-2"),
        garbled("größe"): spell('Größe: 5", süß\nzweite Zeile für Männer'),
        "data": json.dumps(inner, ensure_ascii=False),
        "escaped": json.dumps(inner | {"more": spell("Mañana habrá música 😀\nen el río")}),
        "twice": json.dumps([json.dumps(inner, ensure_ascii=False)], ensure_ascii=False),
    }
    return [item] * 2


def feed(name, spell, encoding):
    exporter = FEEDS[name][0](file := io.BytesIO(), encoding=encoding)
    exporter.start_exporting()
    for item in items(spell):
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


@pytest.mark.parametrize("encoding", [None, "utf-8"])
@pytest.mark.parametrize("name", FEEDS)
def test_keys_and_ids_stay_and_values_are_repaired_in_every_feed(tmp_path, name, encoding):
    given, meant = feed(name, garbled, encoding), feed(name, str, encoding)
    assert resolve(given, FEEDS[name][1]).text == meant.decode()
    assert Mended(tmp_path, name, given).copy == meant


@pytest.mark.parametrize("text", ["{0}\n{0}\n", "{0},{0}\n", "7,{0}\n8,{0}\n"])
def test_a_first_row_that_need_not_be_a_header_is_prose(text):
    assert resolve(text.format("CafÃ©").encode(), "text/csv").text == text.format("Café")


@pytest.mark.parametrize("seed", range(5))
def test_the_csv_walker_reads_what_the_standard_library_writes(seed):
    rng = random.Random(seed)
    for _ in range(100):
        rows = [["".join(rng.choices(PIECES, k=rng.randrange(5))) for _ in "abc"] for _ in "abcd"]
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(file := io.StringIO(), quoting=quoting).writerows(rows)
        text, dialect = file.getvalue(), csv_text.Dialect(",", False, 3)
        walker, rows = csv_text.Walker(text, dialect), list(filter(any, rows))
        assert list(map(walker.values_of, walker.rows())) == rows
        _, table = walker.whole_rows(may_go_on=False)
        columns = [column.texts for column in islice(walker.columns_of(table), 3)]
        assert list(map(list, zip(*columns, strict=True))) == rows
        _, start = csv_text.Walker(text[: rng.randrange(len(text))], dialect).whole_rows(True)
        assert start == table[: len(start)]


@pytest.mark.parametrize("seed", range(5))
def test_the_json_walker_finds_what_the_standard_library_writes(seed):
    rng, wanted = random.Random(seed), []

    def word():
        return "k" + "".join(rng.choices(PIECES, k=rng.randrange(5)))

    def value(path, depth):
        kind = rng.randrange(4 if depth else 2)
        if kind == 1:
            wanted.append((".".join(path), text := word()))
            return text
        if kind == 2:
            return [value(path, depth - 1) for _ in range(rng.randrange(4))]
        return kind and {(key := f"{word()}{n}"): value([*path, key], depth - 1) for n in range(3)}

    text = json.dumps([value([], 4) for _ in range(50)], indent=rng.choice([None, 1]))
    found = json_text.strings_in(text, Key())
    assert [(key.name, json_text.value_of(text[a:b])) for a, b, key in found] == wanted
