"""The kernels on the model's arrays. Each thread has its own, because they hold scratch memory."""

import re
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from scrapy_charset.decoding import CONTROLS
from scrapy_charset.kernels.costs import Pricer
from scrapy_charset.kernels.lattice import Lattice
from scrapy_charset.kernels.layout import ANY_LANGUAGE, STEPS_PER_BIT
from scrapy_charset.kernels.reading import Reader
from scrapy_charset.model.arrays import arrays
from scrapy_charset.model.weights import prices, weights

# In characters. A longer text gets scratch memory of its own.
USUAL_SIZE = 2048

_CONTROL = re.compile(f"[{CONTROLS.decode()}]")

Kernel = TypeVar("Kernel")


class PerThread(threading.local, Generic[Kernel]):
    def __init__(self, make: Callable[[], Kernel]) -> None:
        self._make = make

    @cached_property
    def own(self) -> Kernel:
        return self._make()


def new_lattice(size: int = USUAL_SIZE) -> Lattice:
    pricer = Pricer(arrays(), prices(), 3 * size + 4)
    return Lattice(arrays(), Reader(arrays(), pricer, size))


_pricer = PerThread(lambda: Pricer(arrays(), prices(), USUAL_SIZE))


def groups_of(body: bytes) -> memoryview:
    """The body by eight bytes, so that a loop can pass its ASCII quickly."""
    return memoryview(body)[: len(body) & ~7].cast("Q")


def cost_of(text: str, family: int = ANY_LANGUAGE) -> float:
    """The bits of a text's start, in the languages that the model knows."""
    return _pricer.own.cost_of(text[:USUAL_SIZE], family) / STEPS_PER_BIT


def cost_with_controls(text: str) -> float:
    """The model takes a control for a space, but controls tell UTF-16 from single bytes."""
    return cost_of(text) + weights()["wide_character"] * len(_CONTROL.findall(text, 0, USUAL_SIZE))
