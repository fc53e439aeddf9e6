"""Hand a text to the kernels, which read a byte for each character, so that places stay true."""

from codecs import utf_16_le_encode
from typing import TYPE_CHECKING

from scrapy_charset.model.text_model import PerThread

if TYPE_CHECKING:
    from scrapy_charset.kernels.lines import Lines

# In characters. A text up to this size is read in the thread's scratch memory.
SHORT = 2048
# A long one is encoded in pieces, to save memory.
PIECE = 1 << 20


def _new_lines(narrow: bytearray) -> "Lines":
    from scrapy_charset.kernels.lines import Lines  # a crawl of sound pages never needs it

    return Lines(narrow)


_scratch = PerThread(lambda: _new_lines(bytearray(SHORT)))


def lines_of(text: str) -> "Lines":
    """For a `SHORT` text, it is good only until the next call."""
    if len(text) > SHORT:
        return own_lines_of(text)[0]
    lines = _scratch.own
    lines.load(_groups(text), 0)
    return lines


def own_lines_of(text: str) -> tuple["Lines", bytearray]:
    narrow = bytearray(len(text))
    lines = _new_lines(narrow)
    for start in range(0, len(text), PIECE):
        lines.load(_groups(text[start : start + PIECE]), start)
    return lines, narrow


def _groups(text: str) -> memoryview:
    units = utf_16_le_encode(text, "replace")[0]
    return memoryview(units + bytes(-len(units) & 7)).cast("Q")
