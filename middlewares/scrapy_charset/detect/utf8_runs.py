"""Cheap tests for UTF-8 in a body that is not valid UTF-8 as a whole."""

import re

from scrapy_charset.decoding import UTF8, decode, is_single_byte
from scrapy_charset.detect.likelihood import gains_of
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.words import (
    LONGEST_BLOCK,
    UNFINISHED_CHARACTER,
    UNSPACED_UTF8,
    UTF8_CHARACTER,
    is_lower_cased,
)
from scrapy_charset.document import Document, HighBytes, blocks

# The bits that each change of encoding costs. Less finds smaller blocks; more spares the legacy
# words that are valid UTF-8 by chance, which CJK encodings have many of.
SWITCH = 7.0
SWITCH_IN_CJK = 12.0
# Random legacy bytes decode as UTF-8 less than half the time.
MOSTLY_UTF8 = 0.7

_UTF8_RUN = re.compile(rb"[\x00-\x7f](?:%b)++[\x00-\x7f]" % UTF8_CHARACTER)
# One or two CJK characters are often two-byte UTF-8 by chance, but seldom inside a Latin word.
_UTF8_RUN_IN_CJK = re.compile(
    rb"(?=[a-z]|.[\xe0-\xf4]|.[\x80-\xff]{6})%b" % _UTF8_RUN.pattern, re.DOTALL
)


def starts_as_utf8(document: Document, label_weights: LabelWeights) -> bool:
    """Whether the first high bytes are mostly UTF-8, or are one cut character under that label."""
    values = document.high.values[:128].tobytes()
    if len(values) < 4 and UTF8 in dict(label_weights) and UNFINISHED_CHARACTER.fullmatch(values):
        return True
    if (
        UTF8 in dict(label_weights)
        and b"\xe3" in values[:16]
        and is_lower_cased(_start(document, 16))
    ):
        return True
    # Counted in place: high bytes that stand far apart could spell UTF-8 once put together.
    if len(values.decode("utf-8", "ignore").encode()) <= MOSTLY_UTF8 * len(values):
        return False
    start = document.high.padded[: document.high.positions[len(values) - 1] + 1]
    return len(start) - len(start.decode("utf-8", "ignore").encode()) < (1 - MOSTLY_UTF8) * len(
        values
    )


def _start(document: Document, high_bytes: int) -> bytes:
    """The words that hold the first so many high bytes."""
    high = document.high
    first, last = high.positions[0], high.positions[:high_bytes][-1]
    return high.padded[first - 1 : min(high.padded.find(b" ", last), last + 64)]


def holds_utf8_run(document: Document, legacy: str) -> bool:
    """A cheap test that nearly every page in one legacy encoding fails."""
    if document.excerpt is document.body:
        return _has_utf8_run(document.high, legacy)
    pieces = (block for block in blocks(document.body) if len(block) <= LONGEST_BLOCK)
    return any(_has_utf8_run(HighBytes(block), legacy) for block in pieces if not block.isascii())


def _has_utf8_run(high: HighBytes, legacy: str) -> bool:
    tails = high.positions[high.values < 0xC0]
    tails = tails[high.data.take(tails - 1) >= 0xC2]
    if not len(tails):
        return False
    starts = tails - 2
    single_byte = is_single_byte(legacy)
    if (not single_byte or legacy == "windows-874") and UNSPACED_UTF8.search(high.values.tobytes()):
        return True
    match = (_UTF8_RUN if single_byte else _UTF8_RUN_IN_CJK).match
    found = [match(high.padded, start) for start in starts[high.data.take(starts) < 0x80].tolist()]
    runs = list(dict.fromkeys(run[0] for run in found if run))
    if not runs:
        return False
    gains = gains_of([decode(run, legacy) for run in runs], [run.decode() for run in runs])
    switch = SWITCH if single_byte else SWITCH_IN_CJK
    return sum(gain for gain in gains if gain > switch) > 2 * switch
