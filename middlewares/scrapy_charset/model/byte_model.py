"""The cost of a document's bytes under every hypothesis at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.document import HighBytes
from scrapy_charset.formats.markup import words_around
from scrapy_charset.model.arrays import load_arrays
from scrapy_charset.model.pair_model import STEPS_PER_BIT

# High bytes in a closer look. Repeated pairs count only once, so more would add little.
SAMPLE = 300
CONTEXT_WINDOWS = 12
CONTEXT_REACH = 60

LETTERS = 27  # a to z, and one for everything else
LETTER_OF = np.array([(b | 32) - 96 if bytes([b]).isalpha() else 0 for b in range(256)])

Bits = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class ByteModel:
    """One column for each hypothesis. `pair_costs` has one more, for bytes that are noise."""

    pair_costs: NDArray[np.uint8]
    letter_costs: NDArray[np.uint8]
    row_of: NDArray[np.uint16]


@cache
def byte_model() -> ByteModel:
    arrays = load_arrays("byte_pairs.npz")
    classes = arrays["class_of"].astype(np.uint16)
    rows = classes[:, None] * (classes.max() + 1) + classes
    return ByteModel(arrays["pair_costs"], arrays["letter_costs"], rows.T.ravel())


def score_distinct(high: HighBytes) -> Bits:
    """Score one occurrence of each high byte, which is enough to settle most pages.

    Sibling encodings differ in a few byte values, which an even sample alone would miss.
    """
    return _total(_rows(high, high.one_of_each))


def score_sample(high: HighBytes) -> Bits:
    """Score an even sample as well. A pair that is repeated is no new evidence."""
    sample = high.positions[:: len(high.positions) // SAMPLE | 1]
    rows = _rows(high, np.concatenate((sample, high.one_of_each)))
    rows.sort()
    rows[1:] *= rows[1:] != rows[:-1]  # row 0 is two ASCII bytes, which cost nothing
    return _total(rows[rows.nonzero()])


def _rows(high: HighBytes, positions: NDArray[np.intp]) -> NDArray[np.uint16]:
    pairs = np.ndarray(len(high.padded) - 1, "<u2", high.padded, strides=(1,))
    rows: NDArray[np.uint16] = byte_model().row_of.take(
        pairs[np.concatenate((positions - 1, positions))]
    )
    return rows


def _total(rows: NDArray[np.uint16]) -> Bits:
    bits: Bits = np.add.reduce(byte_model().pair_costs.take(rows, 0), 0, np.uint32) / STEPS_PER_BIT
    return bits


def context(high: HighBytes) -> bytes:
    """The text around some of the high bytes, without its markup."""
    windows = []
    end = 0
    for position in high.positions[:: len(high.positions) // CONTEXT_WINDOWS + 1].tolist():
        if position >= end:
            start, end = max(end, position - CONTEXT_REACH), position + CONTEXT_REACH
            windows.append(words_around(high.padded[start:end].decode("latin-1"), position - start))
    return " ".join(windows).encode("latin-1")


def score_letters(text: bytes) -> Bits:
    """What the ASCII letters cost in each hypothesis's language, beyond the best one."""
    data = np.frombuffer(text, np.uint8)
    letters = LETTER_OF.take(data)
    rows = (letters[:-1] * LETTERS + letters[1:])[(data[:-1] | data[1:]) < 128]
    bits: Bits = (
        np.add.reduce(byte_model().letter_costs.take(rows, 0), 0, np.uint32) / STEPS_PER_BIT
    )
    bits -= bits.min()
    return bits
