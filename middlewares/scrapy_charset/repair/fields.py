"""A block of text as fields: the stretches between tags, quotes and line ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scrapy_charset.repair.scan import pair_flags

_QUOTING_TAG = re.compile(r"<(?i:(code|pre|samp|kbd))[\s>]")

Edit = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Field:
    """`flags` are the scan's for all its pairs, and `suspect_pairs` is how many had any."""

    start: int
    end: int
    flags: int
    suspect_pairs: int
    quoted: bool


def fields_of(text: str, is_markup: bool) -> list[Field]:
    """The fields that hold anything beyond ASCII."""
    units = np.frombuffer(f"\n{text}\n".encode("utf-32-le", "surrogatepass"), "<u4")
    beyond = (units > 127).nonzero()[0]
    if not len(beyond):
        return []
    own = units[beyond]
    flags = pair_flags(units[beyond - 1], own) | pair_flags(own, units[beyond + 1])
    boundaries = ((units == 60) | (units == 62) | (units == 34) | (units == 10)).nonzero()[0]
    after, firsts = np.unique(boundaries.searchsorted(beyond), return_index=True)
    starts = boundaries[after - 1]
    edges = [edge for span in quoted_spans(text) for edge in span[:2]] if is_markup else []
    columns = (
        starts,
        boundaries[after] - 1,
        np.bitwise_or.reduceat(flags, firsts),
        np.add.reduceat(flags.astype(bool), firsts, dtype=np.intp),
        np.searchsorted(edges, starts, "right") % 2 == 1,
    )
    return list(map(Field, *(column.tolist() for column in columns)))


def quoted_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Where a page shows text as it is, mojibake included: each element's start, end and name."""
    position = 0
    while opening := _QUOTING_TAG.search(text, position):
        closing = re.compile(f"</(?i:{opening[1].lower()})").search(text, opening.end())
        position = closing.start() if closing else len(text) + 1
        yield opening.start(), position, opening[1]


def apply(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += (text[position:start], replacement)
        position = end
    return "".join([*pieces, text[position:]])
