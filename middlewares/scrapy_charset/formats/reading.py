"""Hand a text to the kernels, which read a byte for each character, so that places stay true."""

from scrapy_charset.kernels.lines import Lines
from scrapy_charset.model.text_model import cells_of, per_thread

# In characters. A text up to this size is read in the thread's scratch memory.
SHORT = 2048
PIECE = 4096

_scratch = per_thread(lambda: Lines(bytearray(SHORT)))


def lines_of(text: str) -> Lines:
    """For a `SHORT` text, it is good only until the next call."""
    if len(text) > SHORT:
        return own_lines_of(text)[0]
    lines = _scratch()
    lines.load(cells_of(text), 0)
    return lines


def own_lines_of(text: str) -> tuple[Lines, bytearray]:
    narrow = bytearray(len(text))
    lines = Lines(narrow)
    for start in range(0, len(text), PIECE):
        if (piece := text[start : start + PIECE]).isascii():
            narrow[start : start + len(piece)] = piece.encode()
        else:
            lines.load(cells_of(piece), start)
    return lines, narrow
