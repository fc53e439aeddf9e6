"""The kernels are one source, which runs compiled and uncompiled."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scrapy_charset
from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import resolve
from scrapy_charset.document import scan
from scrapy_charset.kernels import costs
from scrapy_charset.kernels.layout import ANY_LANGUAGE
from scrapy_charset.model.arrays import arrays
from scrapy_charset.model.weights import prices
from tests.formats.documents import garbled, prose

PROGRAM = """
import json, sys
from scrapy_charset import resolve
for body, label in json.load(sys.stdin):
    found = resolve(body.encode("latin-1"), label)
    print(json.dumps([found.text, found.provenance.to_dict()]))
"""


def bodies(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        notice = rng.choice([notice for notice in NOTICES.values() if notice.encodings])
        text, encoding = notice.title, rng.choice(notice.encodings)
        body = rng.choice(
            (
                encode(text, encoding),
                encode(text, encoding) + b" " + text.encode(),
                garbled(text).replace("\xa0", " ").replace("\x81", "").encode(),
                garbled(text, encoding).encode(),
                prose(rng)[:40].encode() + rng.randbytes(2),
                b"S?o Paulo &Atilde;&copy; \\u00c3\\u00a9 &#150; " + rng.randbytes(1),
            )
        )
        yield body, rng.choice((None, "text/html; charset=utf-8", "text/html; charset=latin1"))


def records(some):
    found = (resolve(body, label) for body, label in some)
    return [[one.text, one.provenance.to_dict()] for one in found]


def test_uncompiled_kernels_give_the_same_results_and_say_once_why_they_are_slow(tmp_path):
    assert not costs.__file__.endswith(".py")
    package = Path(scrapy_charset.__file__).parent
    compiled = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(package, tmp_path / package.name, ignore=compiled)
    (tmp_path / package.name / "kernels/build_failure.txt").write_text("no Python.h")
    some = list(bodies(0, 120))
    plain = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        input=json.dumps([(body.decode("latin-1"), label) for body, label in some]),
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert list(map(json.loads, plain.stdout.splitlines())) == records(some)
    [line] = plain.stderr.splitlines()
    assert "not compiled" in line
    assert "no Python.h" in line


def test_threads_share_no_scratch_memory():
    some = list(bodies(1, 300))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(records, [some] * 4)) == [records(some)] * 4


def test_another_thread_runs_while_a_loop_does():
    body, done, turns = "Привет, мир! ".encode() * 1_000_000, threading.Event(), 0
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # so that the worker lets go of the GIL only where it chooses to
    try:
        scan(b"")
        worker = threading.Thread(target=lambda: (scan(body), done.set()))
        worker.start()
        while not done.wait(0.0001):
            turns += 1
    finally:
        sys.setswitchinterval(interval)
    assert turns > 0


def test_bounds_are_checked():
    with pytest.raises(IndexError):
        costs.Pricer(arrays(), prices(), 4).cost_of("too long" * 100, ANY_LANGUAGE)


@pytest.mark.parametrize("seed", range(4))
def test_the_scan_validates_utf8_as_python_does(seed):
    rng = random.Random(seed)
    edges = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC1, 0xC2, 0xE0, 0xED, 0xEF, 0xF0, 0xF4]
    pieces = [b"&", b"&#", b"\\", b"\\u", b"?", b"abcdefgh", b"\xf5", "é€😀".encode()]
    for _ in range(5000):
        some = (
            rng.choice((bytes(rng.choices(edges, k=rng.randint(1, 4))), rng.choice(pieces)))
            for _ in range(3)
        )
        body = b"".join(some)
        assert scan(body).is_valid == (body.decode(errors="ignore").encode() == body), body
