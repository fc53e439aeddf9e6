"""Time and peak memory on awkward bodies from 1 KB to 100 MB."""

import time
import tracemalloc
from collections.abc import Callable, Iterator

from benchmarks.tables import show
from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import resolve
from scrapy_charset.decoding import decode

SIZES = (1_000, 1_000_000, 10_000_000, 60_000_000, 100_000_000)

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
