"""From counts to costs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Pages hold more surprises than the training text does, so Witten-Bell's reserve is widened.
SURPRISE = 4


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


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
