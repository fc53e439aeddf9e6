"""From counts to costs."""

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.pair_model import STEPS_PER_BIT

Floats = NDArray[np.float64]

# Pages hold more surprises than the training text does, so Witten-Bell's reserve is widened.
SURPRISE = 4
# High costs are rough anyway, and coarser steps compress far better.
PRECISE_BITS = 8
ROUGH_BITS = 16
MOST_BITS = 40


def pair_counts(sequence: NDArray[np.intp], size: int) -> Floats:
    counts = np.bincount(sequence[:-1] * size + sequence[1:], minlength=size * size)
    return counts.reshape(size, size).astype(float)


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(-1, keepdims=True)
    return shares


def blend(counts: Floats, fallback: Floats, least: float) -> Floats:
    """Each row's shares, leaning on `fallback` where the row has few counts (Witten-Bell)."""
    total = counts.sum(-1, keepdims=True)
    reserve = SURPRISE * np.maximum((counts > 0).sum(-1, keepdims=True), 1)
    weight = np.maximum(reserve / (reserve + total), least)
    shares: Floats = (1 - weight) * counts / np.maximum(total, 1) + weight * normalised(fallback)
    return shares


def quantised(bits: Floats) -> NDArray[np.uint8]:
    step = np.select([bits > ROUGH_BITS, bits > PRECISE_BITS], [2, 1], 1 / STEPS_PER_BIT)
    steps: Floats = np.clip(np.rint(bits / step) * step, 0, MOST_BITS) * STEPS_PER_BIT
    return steps.astype(np.uint8)
