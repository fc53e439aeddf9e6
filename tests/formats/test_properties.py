"""Whatever is damaged, and wherever it is, a repair leaves the document's structure alone."""

import csv
import io
import json
import random

import pytest
from lxml import etree, html

from scrapy_charset import resolve
from scrapy_charset.formats.prose import format_of, prose_of
from tests.formats import documents

ROUNDS = 40
seeds = pytest.mark.parametrize("seed", range(3))


def pairs(make, seed, media_type):
    """Each document beside its repair. Most are changed, or the test would show nothing."""
    rng = random.Random(seed)
    before = [make(rng) for _ in range(ROUNDS)]
    after = [resolve(text.encode(), f"{media_type}; charset=utf-8").text for text in before]
    assert sum(map(str.__ne__, before, after)) > ROUNDS / 3
    for text, repaired in zip(before, after, strict=True):
        assert_only_prose_changed(text, repaired, media_type)
    return zip(before, after, strict=True)


def assert_only_prose_changed(text, repaired, media_type):
    copied = found = 0
    for field in (*prose_of(text, format_of(text, media_type)), (len(text), len(text))):
        between = text[copied : field[0]]
        found = repaired.index(between, found) + len(between)
        copied = field[1]


def shape(value):
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(shape, value))
    is_prose = isinstance(value, str) and not value.startswith(("/", "../", "https:"))
    return "prose" if is_prose else value


@seeds
def test_json_keeps_its_keys_its_shape_and_its_addresses(seed):
    for before, after in pairs(documents.json_document, seed, "application/json"):
        assert shape(json.loads(after)) == shape(json.loads(before))


@seeds
def test_json_lines_stay_lines(seed):
    def make(rng):
        return "".join(json.dumps({"note": documents.prose(rng)}) + "\n" for _ in range(4))

    for _, after in pairs(make, seed, "application/x-ndjson"):
        assert [list(json.loads(line)) for line in after.splitlines()] == [["note"]] * 4


def skeleton(root):
    """Everything but the prose."""
    return [
        (
            str(node.tag),
            {k: k in ("title", "alt", "placeholder") or v for k, v in node.attrib.items()},
            node.tag not in ("p", "a", "div", "title") and node.text,
            len(node),
        )
        for node in root.iter()
    ]


@seeds
def test_html_keeps_its_tree_its_addresses_and_its_form_values(seed):
    for before, after in pairs(documents.html_document, seed, "text/html"):
        assert skeleton(html.fromstring(after)) == skeleton(html.fromstring(before))
        assert [after.count(c) for c in "<>\"'"] == [before.count(c) for c in "<>\"'"]


@seeds
def test_xml_keeps_its_tree_and_its_addresses(seed):
    for before, after in pairs(documents.xml_document, seed, "application/xml"):
        assert skeleton(etree.fromstring(after)) == skeleton(etree.fromstring(before))


@seeds
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_csv_keeps_its_rows_and_columns(seed, delimiter):
    def outer_cells(text):
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        return [(len(row), row[0], row[-1]) for row in rows]

    for before, after in pairs(lambda r: documents.csv_document(r, delimiter), seed, "text/csv"):
        assert outer_cells(after) == outer_cells(before)


@seeds
def test_sound_escapes_beside_a_repair_keep_their_spelling(seed):
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        words = documents.sentence(rng).split()
        escapes = rng.choices(
            ("&nbsp;", "&amp;", "&#8217;", "&eacute; ", "&lt;", " "), k=len(words)
        )
        page = f"<p>{''.join(map(str.__add__, words, escapes))}</p>"
        assert resolve(documents.garbled(page).encode(), "text/html; charset=utf-8").text == page
