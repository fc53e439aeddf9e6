"""The kernels for markup and fields, on texts that are made of their corner cases."""

import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scrapy_charset
from scrapy_charset.formats import reading
from scrapy_charset.formats.prose import Format, prose_of
from scrapy_charset.labels.meta import find_labels
from tests.formats.test_markup import SOUP

IN_ADDRESSES = (
    r"http:// www. mailto: url( href= id= \n \u00e9 \" \\ &amp; &#xE9; &lt; ' , ) ? @ .js"
)
PIECES = [
    *SOUP,
    *IN_ADDRESSES.split(),
    *["é", "Ã ", "。", "😀", "\ud83d", "\0", "\x01", "word " * 70, "<pre>", "</pre>", "<option>"]
    * 3,
    *[
        '<!ENTITY é "',
        "<meta ",
        "charset=",
        " name=title content=",
        "<script type=json>",
        "<url>",
        "&é;",
        "(",
    ],
]
PROGRAM = """
import json, sys
from tests.kernels.test_markup import readings
print(json.dumps(readings(0, 300)))
"""


def texts(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randrange(60))) for _ in range(count)]


def spans(text, form):
    return [field[:2] for field in prose_of(text, form)]


def readings(seed, count):
    return [
        [list(prose_of(text, form)) for form in Format]
        + find_labels(text.encode(errors="replace"), "text/html", len(text), every=True)
        for text in texts(seed, count)
    ]


def test_uncompiled_kernels_find_the_same_fields_and_labels(tmp_path):
    package = Path(scrapy_charset.__file__).parent
    compiled = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(package, tmp_path / package.name, ignore=compiled)
    folders = [str(tmp_path), str(Path(__file__).parents[2])]
    plain = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        capture_output=True,
        check=True,
    )
    assert plain.stdout.decode().strip() == json.dumps(readings(0, 300))


def test_threads_share_no_scratch_memory():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(readings, [1] * 4, [300] * 4)) == [readings(1, 300)] * 4


@pytest.mark.parametrize("form", [Format.HTML, Format.XML, Format.TEXT])
def test_fields_are_in_order_and_within_the_text(form):
    for text in texts(2, 2000):
        edges = [0, *(edge for span in spans(text, form) for edge in span), len(text)]
        assert edges == sorted(edges), text


def test_two_texts_can_be_read_by_turns():
    one, other = "é http://a.org。\n" * 100, "http://b.org。ü\n" * 100
    by_turns = zip(prose_of(one, Format.TEXT), prose_of(other, Format.TEXT), strict=False)
    assert [first[:2] for first, _ in by_turns] == spans(one, Format.TEXT)[:100]


@pytest.mark.parametrize(
    "page", ["{}", '<b title="{0}" alt="{0}">', "<script>{}</script>", "<title>{}</title>"]
)
@pytest.mark.parametrize("form", [Format.HTML, Format.XML])
def test_no_field_is_lost_or_moved_between_batches_or_pieces(page, form, monkeypatch):
    monkeypatch.setattr(reading, "PIECE", 1001)
    lines = [f"é😀{number}" for number in range(1000)]
    text = "<r>" + page.format("\n".join(lines))
    assert [text[start:end] for start, end in spans(text, form)] == lines * page.count("{")
