"""A cheap scan of a text for flagged pairs of characters."""

from enum import Enum, auto
from itertools import product

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, is_single_byte
from scrapy_charset.detect.likelihood import is_proof
from scrapy_charset.model.pair_model import code_units
from scrapy_charset.repair.flags import ANY_UTF8, CONTROL, LEGACY, Flags, flag_table
from scrapy_charset.repair.misreadings import MISREADINGS

# Up to this many flags of misread UTF-8 are checked one by one.
FEW_PAIRS = 8
# Misread legacy text shows as a cluster of flags, or as a share of all non-ASCII characters.
LEGACY_PAIRS = 3
LEGACY_REACH = 32
LEGACY_SHARE = 0.04


def pair_flags(units: NDArray[np.uint32], following: NDArray[np.uint32]) -> Flags:
    table = flag_table()
    rows = table.symbol_of.take(units, mode="clip") * len(table.flags)
    flags: Flags = table.flags.take(rows + table.symbol_of.take(following, mode="clip"))
    return flags


class Suspicion(Enum):
    NONE = auto()
    # Only if the page as a whole is a legacy encoding read as windows-1252.
    WHOLE_PAGE = auto()
    SOMEWHERE = auto()


def scan(text: str) -> Suspicion:
    table = flag_table()
    units = code_units(text)
    symbols = table.symbol_of.take(units)
    rows = symbols[:-1] * len(table.flags)
    rows += symbols[1:]
    flags = table.flags.take(rows)
    found = int(np.bitwise_or.reduce(flags))
    if found & CONTROL or (found & ANY_UTF8 and _may_prove_utf8(text, flags)):
        return Suspicion.SOMEWHERE
    if found & LEGACY:
        # Any long page has an odd pair here and there. A misread field has them close together.
        places = (flags & LEGACY).nonzero()[0]
        if (
            len(places) >= LEGACY_PAIRS
            and min(places[LEGACY_PAIRS - 1 :] - places[: 1 - LEGACY_PAIRS]) < LEGACY_REACH
        ):
            return Suspicion.SOMEWHERE
    if found and np.count_nonzero(flags) >= LEGACY_SHARE * np.count_nonzero(units > 127):
        return Suspicion.WHOLE_PAGE
    return Suspicion.NONE


def _may_prove_utf8(text: str, flags: Flags) -> bool:
    """Dismisses the odd pair or two of an honest page here, where that costs next to nothing."""
    places = (flags & ANY_UTF8).astype(bool).nonzero()[0].tolist()
    if len(places) > FEW_PAIRS or len(flags) + 1 != len(text):  # emoji shift the places
        return True
    seen = meant = ""
    for place, (index, misreading) in product(places, enumerate(MISREADINGS)):
        if flags[place] >> index & 1:
            if not is_single_byte(misreading.encoding):
                return True
            if found := misreading.stretch.search(text, max(0, place - 2), place + 6):
                # The real neighbours may be gone, so a letter stands in for them.
                seen, meant = seen + found[0], f"{meant}a{misreading.undo(found[0]) or LOST}"
    return is_proof(seen, meant)
