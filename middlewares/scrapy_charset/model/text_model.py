"""The kernels on the model's arrays. Each thread has its own, because they hold scratch memory."""

import re
import threading
from codecs import utf_32_le_encode
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from scrapy_charset.decoding import CONTROLS
from scrapy_charset.kernels.costs import Pricer
from scrapy_charset.kernels.lattice import Lattice
from scrapy_charset.kernels.layout import STEPS_PER_BIT
from scrapy_charset.kernels.reading import Reader
from scrapy_charset.model.arrays import arrays
from scrapy_charset.model.weights import prices, weights

# In characters. A longer text gets scratch memory of its own.
USUAL_SIZE = 2048

_CONTROL = re.compile(f"[{CONTROLS.decode()}]")

Kernel = TypeVar("Kernel")


def per_thread(make: Callable[[], Kernel]) -> Callable[[], Kernel]:
    local = threading.local()

    @wraps(make)
    def own() -> Kernel:
        try:
            found: Kernel = local.kernel
        except AttributeError:
            found = local.kernel = make()
        return found

    return own


def new_lattice(size: int = USUAL_SIZE) -> Lattice:
    pricer = Pricer(arrays(), prices(), 3 * size + 4)
    return Lattice(arrays(), Reader(arrays(), pricer, size))


_pricer = per_thread(lambda: Pricer(arrays(), prices(), USUAL_SIZE))


def cells_of(text: str) -> memoryview:
    return memoryview(utf_32_le_encode(text, "surrogatepass")[0]).cast("i")


def groups_of(body: bytes) -> memoryview:
    """The body by eight bytes, so that a loop can pass its ASCII quickly."""
    return memoryview(body)[: len(body) & ~7].cast("Q")


def cost_of(text: str) -> float:
    """The bits of a text's start, in the languages that the model knows."""
    return _pricer().cost_of(cells_of(text[:USUAL_SIZE])) / STEPS_PER_BIT


def cost_with_controls(text: str) -> float:
    """The model takes a control for a space, but controls tell UTF-16 from single bytes."""
    return cost_of(text) + weights()["wide_character"] * len(_CONTROL.findall(text, 0, USUAL_SIZE))
