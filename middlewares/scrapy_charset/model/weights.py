"""Every weight, in bits. `weights.toml` says what each one trades off."""

import tomllib
from collections.abc import Callable
from functools import cache

from scrapy_charset.kernels.layout import STEPS_PER_BIT
from scrapy_charset.kernels.prices import Prices
from scrapy_charset.model.hypotheses import MODEL_FOLDER

# How to forget each cached result that a weight went into.
DERIVED: list[Callable[[], None]] = []


@cache
def weights() -> dict[str, float]:
    return tomllib.loads((MODEL_FOLDER / "weights.toml").read_text("utf-8"))


def steps(bits: float) -> int:
    return round(bits * STEPS_PER_BIT)


@cache
def prices() -> Prices:
    found = Prices()
    found.take({name: steps(bits) for name, bits in weights().items()})
    return found


def set_weight(name: str, bits: float) -> None:
    """For fitting and for tests."""
    weights()[name] = bits
    prices().take({name: steps(bits) for name, bits in weights().items()})
    for forget in DERIVED:
        forget()
