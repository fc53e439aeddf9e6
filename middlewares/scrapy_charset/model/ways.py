"""An encoding and a kind of damage are both ways to read text. The kernels take them as rows."""

import json
from array import array
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from scrapy_charset.kernels.layout import ANY_LANGUAGE, NO_SCRIPT, NO_TABLE, UTF8_TABLE
from scrapy_charset.model.hypotheses import MODEL_FOLDER


class Way(NamedTuple):
    """In the order of the columns in kernels/layout.py."""

    read: int = NO_TABLE
    written: int = UTF8_TABLE
    family: int = ANY_LANGUAGE
    wear: int = NO_TABLE
    twins: int = NO_TABLE
    decoder: int = NO_TABLE
    home_script: int = NO_SCRIPT
    is_common: int = 0


@cache
def _places() -> dict[str, dict[str, int]]:
    places: dict[str, dict[str, int]] = json.loads((MODEL_FOLDER / "tables.json").read_bytes())
    return places


def table(kind: str, name: str) -> int:
    """Where a table of "decoders", "strays", "encoders", "wear" or "twins" starts."""
    return _places()[kind].get(name, NO_TABLE)


def as_rows(ways: Iterable[Way]) -> memoryview:
    return memoryview(array("i", [number for way in ways for number in way]))
