"""How much a string looks like text, in any language: its cost in bits under character pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.arrays import load_arrays

STEPS_PER_BIT = 4


@dataclass(frozen=True, slots=True)
class PairModel:
    """Characters outside the single-byte encodings share one symbol for each kind of character."""

    symbol_of: NDArray[np.intp]
    pair_costs: NDArray[np.uint8]
    character_costs: NDArray[np.uint8]
    kinds: NDArray[np.str_]


@cache
def pair_model() -> PairModel:
    arrays = load_arrays("text_pairs.npz")
    return PairModel(
        arrays["symbol_of"].astype(np.intp),
        arrays["pair_costs"],
        arrays["character_costs"],
        arrays["kinds"],
    )


def code_units(text: str) -> NDArray[np.uint16]:
    return np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")


def pair_costs_of(texts: Sequence[str]) -> list[float]:
    """The bits that each text costs. Its first character is only context, and is free."""
    if not texts:
        return []
    model = pair_model()
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", " ") for text in texts)
    units = code_units(f"\0{joined}\0")
    symbols = model.symbol_of.take(units)
    steps = model.pair_costs.take(symbols[:-1] * len(model.kinds) + symbols[1:]).astype(np.intp)
    steps += model.character_costs.take(units[1:])
    breaks = (units == 0).nonzero()[0]
    steps[breaks[:-1]] = steps[breaks[1:] - 1] = 0
    bits: list[float] = (np.add.reduceat(steps, breaks[:-1]) / STEPS_PER_BIT).tolist()
    return bits
