"""Time and peak memory on awkward bodies from 1 KB to 100 MB."""

import random
import re
import time
import tracemalloc
from collections.abc import Callable, Iterator

from benchmarks.tables import show
from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import resolve
from scrapy_charset.decoding import BEYOND_ASCII, decode

SIZES = (1_000, 1_000_000, 10_000_000, 60_000_000, 100_000_000)

WORST_SIZES = (250_000, 1_000_000, 4_000_000)

_WORN = re.compile("[\x81\x8d\x8f\x90\x9d]")
_RUSSIAN = NOTICES["ru"].html()
_LEGACY = encode(_RUSSIAN, "windows-1251")
# Each body is a start, something repeated, and an end.
BODIES = {
    "UTF-8": (b"", _RUSSIAN.encode(), b""),
    "windows-1251": (b"", _LEGACY, b""),
    "GBK": (b"", encode(NOTICES["zh"].html(), "GBK"), b""),
    "one huge line": (b"", encode(NOTICES["ru"].sentences[0], "windows-1251"), b""),
    "meta tags": (b"", b'<meta name="a" content="b"><meta charset="x">', _LEGACY),
    "an unclosed comment": (b"<!--", b'<meta charset="gbk"> - ', _LEGACY),
    "all high bytes": (b"", bytes(range(128, 256)), b""),
    "NULs": (_LEGACY * 4, b"\0", b""),
    "text after script": (
        b"<script>",
        b"if (a < b) { c = '<p>'; }\n",
        b'</script><meta charset="cp1251">' + _LEGACY,
    ),
    "mixed": (b"", _LEGACY + _RUSSIAN.encode(), b""),
    "double-encoded": (b"", decode(_RUSSIAN.encode(), "windows-1252").encode(), b""),
}


def worst_bodies() -> None:
    """The costliest that we know how to make. Their fields differ, so that each is searched."""
    show(["seconds a MB", *(f"{size / 1e6:g} MB" for size in WORST_SIZES)], _worst_rows())


def _worst_rows() -> Iterator[list[str]]:
    def garbled(text: str, table: str = "windows-1252") -> str:
        return decode(text.encode(), table)

    def fields(languages: str, damage: Callable[[str], str]) -> Callable[[], str]:
        sentences = (s for language in languages.split() for s in NOTICES[language].sentences)
        words = [word[:12] for sentence in sentences for word in sentence.split()]
        return lambda: f"<li>{damage(' '.join(rng.choices(words, k=4)))}</li>"

    rng = random.Random(1)
    tables = ("windows-1252", "windows-1251", "windows-1250", "KOI8-R", "macintosh", "cp437")
    units: dict[str, Callable[[], str]] = {
        "one paragraph of English, then mojibake": lambda: "the market opens on Saturday ",
        "references": lambda: f"caf&Atilde;&copy; {rng.random()} &amp; &#8217; ",
        "tags that never close": lambda: '<div><code a="',
        "small fields, letters destroyed": fields("fr cs pl", lambda t: BEYOND_ASCII.sub("?", t)),
        "small fields, double-encoded": fields("fr de pl ru", garbled),
        "small fields, all worn": fields("ru uk cs it", lambda t: _WORN.sub("?", garbled(t))),
        "small fields, six kinds of damage": fields(
            "ru el fr", lambda t: garbled(t, rng.choice(tables))
        ),
    }
    resolve(garbled(NOTICES["ru"].html()).encode())  # loads the models
    for name, unit in units.items():
        cells = []
        for size in WORST_SIZES:
            body = bytearray(b"<p>")
            while len(body) < size:
                body += unit().encode()
            began = time.process_time()
            resolve(bytes(body) + garbled("un café").encode(), "text/html; charset=utf-8")
            cells.append(f"{(time.process_time() - began) * 1e6 / size:.2f}")
        yield [name, *cells]


def scaling() -> None:
    show(
        ["ms a MB (peak memory ÷ a bare decode's)", *(f"{size / 1e6:g} MB" for size in SIZES)],
        _rows(),
    )


def _rows() -> Iterator[list[str]]:
    for name, (start, unit, end) in BODIES.items():
        yield [name, *(_cell(start + unit * (size // len(unit) + 1) + end) for size in SIZES)]


def _cell(body: bytes) -> str:
    resolve(body[:2000], "text/html")  # loads the models
    began = time.process_time()
    encoding = resolve(body, "text/html").provenance.encoding or "UTF-8"
    cell = f"{(time.process_time() - began) * 1e9 / len(body):.0f}"
    if len(body) < SIZES[2]:
        return cell
    # The body itself is in memory in both cases.
    ours, bare = (
        len(body) + _peak(run)
        for run in (lambda: resolve(body, "text/html"), lambda: decode(body, encoding))
    )
    return f"{cell} ({ours / bare:.1f})"


def _peak(run: Callable[[], object]) -> int:
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
