"""A block of text as fields: the stretches between tags, quotes and line ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrapy_charset.repair.scan import PERHAPS_LEGACY, pair_flags

_QUOTING_TAG = re.compile(r"<(?=[cpskCPSK])(?i:(code|pre|samp|kbd))[\s>]")
# A browser follows a garbled address as it stands, so that is the one that works, if any does.
_ADDRESSES = ('href="', 'src="', 'action="')

Edit = tuple[int, int, str]


class Field(NamedTuple):
    """`flags` are the scan's for all its pairs, and `suspect_pairs` is how many had any.

    A `quoted` field is an address, or lies in an element that shows text as it is.
    """

    start: int
    end: int
    flags: int
    suspect_pairs: int
    quoted: bool


def suspect_fields(text: str, is_markup: bool) -> tuple[list[Field], int]:
    """The fields that the scan flags, and how many fields in all hold anything beyond ASCII."""
    units = np.frombuffer(f"\n{text}\n".encode("utf-32-le", "surrogatepass"), "<u4")
    beyond = (units > 127).nonzero()[0]
    if not len(beyond):
        return [], 0
    own = units[beyond]
    flags = pair_flags(units[beyond - 1], own) | pair_flags(own, units[beyond + 1])
    boundaries = ((units == 60) | (units == 62) | (units == 34) | (units == 10)).nonzero()[0]
    ends = boundaries.searchsorted(beyond)
    count = 1 + int(np.count_nonzero(np.diff(ends)))
    flagged = flags.nonzero()[0]
    if not len(flagged):
        return [], count
    after, firsts = np.unique(ends[flagged], return_index=True)
    starts = boundaries[after - 1]
    spans = quoted_spans(text, int(starts[-1])) if is_markup else ()
    edges = [edge for span in spans for edge in span[:2]]
    is_address = [
        is_markup and text[max(0, s - 8) : s].lower().endswith(_ADDRESSES) for s in starts.tolist()
    ]
    columns = (
        starts,
        boundaries[after] - 1,
        np.bitwise_or.reduceat(flags[flagged], firsts),
        np.add.reduceat(flags[flagged] != PERHAPS_LEGACY, firsts, dtype=np.intp),
        (np.searchsorted(edges, starts, "right") % 2 == 1) | np.array(is_address),
    )
    return list(map(Field, *(column.tolist() for column in columns))), count


def quoted_spans(text: str, limit: int) -> Iterator[tuple[int, int, str]]:
    """Where a page shows text as it is, mojibake included: each element's start, end and name."""
    position = 0
    while opening := _QUOTING_TAG.search(text, position, limit + 1):
        closing = re.compile(f"</(?i:{opening[1].lower()})").search(text, opening.end())
        position = closing.start() if closing else len(text) + 1
        yield opening.start(), position, opening[1]


def apply(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, replacement in edits:
        pieces += (text[position:start], replacement)
        position = end
    return "".join([*pieces, text[position:]])
