"""The cost of a document's bytes under every hypothesis at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.document import HighBytes
from scrapy_charset.formats.markup import words_around
from scrapy_charset.model.arrays import load_arrays
from scrapy_charset.model.hypotheses import hypotheses
from scrapy_charset.model.pair_model import STEPS_PER_BIT

# High bytes in a closer look. Repeated pairs count only once, so more would add little.
SAMPLE = 300
CONTEXT_WINDOWS = 12
CONTEXT_REACH = 60

LETTERS = 27  # a to z, and one for everything else
LETTER_OF = np.array([(b | 32) - 96 if bytes([b]).isalpha() else 0 for b in range(256)])

Bits = NDArray[np.float64]
Costs = NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class ByteModel:
    """One column for each hypothesis. `pair_costs` has one more, for bytes that are noise."""

    pair_costs: NDArray[np.uint8]
    letter_costs: NDArray[np.uint8]
    row_of: NDArray[np.uint16]


@cache
def byte_model(with_old: bool, /) -> ByteModel:
    if with_old:
        web, old = byte_model(False), load_arrays("old_byte_pairs.npz")
        is_old = np.array([*(h.is_old for h in hypotheses(with_old=True)), False])
        pair_costs = _interleaved(web.pair_costs, old["pair_costs"].T, is_old)
        letter_costs = _interleaved(web.letter_costs, old["letter_costs"].T, is_old[:-1])
        return ByteModel(pair_costs, letter_costs, web.row_of)
    arrays = load_arrays("byte_pairs.npz")
    classes = arrays["class_of"].astype(np.uint16)
    rows = classes[:, None] * (classes.max() + 1) + classes
    return ByteModel(arrays["pair_costs"], arrays["letter_costs"], rows.T.ravel())


def _interleaved(web: Costs, old: Costs, is_old: NDArray[np.bool_]) -> Costs:
    order = np.argsort(np.argsort(is_old, kind="stable"))
    return np.concatenate((web, old), axis=1).take(order, axis=1)


def score_distinct(high: HighBytes, with_old: bool = False) -> Bits:
    """Score one occurrence of each high byte, which is enough to settle most pages.

    Sibling encodings differ in a few byte values, which an even sample alone would miss.
    """
    return _total(_rows(high, high.one_of_each), with_old)


def score_sample(high: HighBytes, with_old: bool = False) -> Bits:
    """Score an even sample as well. A pair that is repeated is no new evidence."""
    rows = _rows(high, np.concatenate((_even_sample(high), high.one_of_each)))
    rows.sort()
    rows[1:] *= rows[1:] != rows[:-1]  # row 0 is two ASCII bytes, which cost nothing
    return _total(rows[rows.nonzero()], with_old)


def misfits(high: HighBytes, column: int, with_old: bool) -> Bits:
    """For a sample of high bytes: what the two pairs of each cost in one column, beyond noise."""
    costs, rows = byte_model(with_old).pair_costs, _rows(high, _even_sample(high))
    steps = costs[rows, column].astype(np.float64) - costs[rows, -1]
    bits: Bits = (steps[: len(rows) // 2] + steps[len(rows) // 2 :]) / STEPS_PER_BIT
    return bits


def _even_sample(high: HighBytes) -> NDArray[np.intp]:
    return high.positions[:: len(high.positions) // SAMPLE | 1]


def _rows(high: HighBytes, positions: NDArray[np.intp]) -> NDArray[np.uint16]:
    pairs = np.ndarray(len(high.padded) - 1, "<u2", high.padded, strides=(1,))
    rows: NDArray[np.uint16] = byte_model(False).row_of.take(
        pairs[np.concatenate((positions - 1, positions))]
    )
    return rows


def _total(rows: NDArray[np.uint16], with_old: bool) -> Bits:
    costs = byte_model(with_old).pair_costs.take(rows, 0)
    bits: Bits = np.add.reduce(costs, 0, np.uint32) / STEPS_PER_BIT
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


def score_letters(text: bytes, with_old: bool) -> Bits:
    """What the ASCII letters cost in each hypothesis's language, beyond the best one."""
    data = np.frombuffer(text, np.uint8)
    letters = LETTER_OF.take(data)
    rows = (letters[:-1] * LETTERS + letters[1:])[(data[:-1] | data[1:]) < 128]
    bits: Bits = (
        np.add.reduce(byte_model(with_old).letter_costs.take(rows, 0), 0, np.uint32) / STEPS_PER_BIT
    )
    bits -= bits.min()
    return bits
