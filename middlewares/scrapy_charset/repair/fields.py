"""A block of text as fields: the stretches between tags, quotes and line ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrapy_charset.repair.flags import PERHAPS_LEGACY
from scrapy_charset.repair.scan import pair_flags

_QUOTING_TAG = re.compile(r"<(?=[cpskCPSK])(?i:(code|pre|samp|kbd))[\s>]")
# A browser follows a garbled path as it stands, so that is the one that works, if any does.
_ADDRESSES = ('href="', 'src="', 'action="')

Edit = tuple[int, int, str]


class Field(NamedTuple):
    """`flags` are the scan's for all its pairs, and `suspect_pairs` is how many had any.

    A `quoted` field is the path of a link, or lies in an element that shows text as it is.
    """

    start: int
    end: int
    flags: int
    suspect_pairs: int
    quoted: bool


def suspect_fields(text: str, is_markup: bool) -> tuple[list[Field], float]:
    """The fields that the scan flags, and the share of all pairs beyond ASCII that it flags."""
    units = np.frombuffer(f"\n{text}\n".encode("utf-32-le", "surrogatepass"), "<u4")
    is_beyond = units > 127
    pairs = (is_beyond[:-1] | is_beyond[1:]).nonzero()[0]
    flags = pair_flags(units[pairs], units[pairs + 1])
    flagged = flags.astype(bool).nonzero()[0]
    if not len(flagged):
        return [], 0.0
    places = pairs[flagged] + ~is_beyond[pairs[flagged]]  # a pair's first non-ASCII character
    boundaries = ((units == 60) | (units == 62) | (units == 34) | (units == 10)).nonzero()[0]
    after, firsts = np.unique(boundaries.searchsorted(places), return_index=True)
    starts = boundaries[after - 1]
    edges = quoted_edges(text, int(starts[-1])) if is_markup else []
    is_address = [
        is_markup and _is_in_path(text, start, place)
        for start, place in zip(starts.tolist(), places[firsts].tolist(), strict=True)
    ]
    columns = (
        starts,
        boundaries[after] - 1,
        np.bitwise_or.reduceat(flags[flagged], firsts),
        np.add.reduceat(flags[flagged] != PERHAPS_LEGACY, firsts, dtype=np.intp),
        (np.searchsorted(edges, starts, "right") % 2 == 1) | np.array(is_address),
    )
    return list(map(Field, *(column.tolist() for column in columns))), len(flagged) / len(pairs)


def _is_in_path(text: str, start: int, place: int) -> bool:
    is_address = text[max(0, start - 8) : start].lower().endswith(_ADDRESSES)
    return is_address and text.find("?", start, place) < 0


def quoted_spans(text: str, limit: int) -> Iterator[tuple[int, int, str]]:
    """Where a page shows text as it is, mojibake included: each element's start, end and name."""
    position = 0
    while opening := _QUOTING_TAG.search(text, position, limit + 1):
        closing = re.compile(f"</(?i:{opening[1].lower()})").search(text, opening.end())
        position = closing.start() if closing else len(text) + 1
        yield opening.start(), position, opening[1]


def quoted_edges(text: str, limit: int) -> list[int]:
    """A place is quoted if an odd number of these lie at or before it."""
    return [edge for span in quoted_spans(text, limit) for edge in span[:2]]


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """The character on either side of a span, or a space at the end of the text."""
    return text[start - 1] if start else " ", text[end : end + 1] or " "


def apply(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, replacement in edits:
        pieces += (text[position:start], replacement)
        position = end
    return "".join([*pieces, text[position:]])
