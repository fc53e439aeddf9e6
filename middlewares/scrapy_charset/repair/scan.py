"""A cheap scan for pairs of characters that are likelier to be mojibake than text.

The answer is a set of bits: one for each of MISREADINGS, then LEGACY and CONTROL.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import WESTERN, decode, is_single_byte
from scrapy_charset.evidence.text_model import (
    RARE_HAN,
    STEPS_PER_BIT,
    TextModel,
    code_units,
    text_model,
)
from scrapy_charset.repair.misreadings import MISREADINGS, Misreading

# Legacy bytes read as windows-1252, and C1 controls.
LEGACY = 1 << len(MISREADINGS)
CONTROL = LEGACY << 1

# These only choose what gets a closer look: lower costs time on honest pages, higher misses damage.
TWO_BYTE_GAIN = 10 * STEPS_PER_BIT
UNLIKELY_PAIR = 13 * STEPS_PER_BIT
LATIN_GAIN = 5 * STEPS_PER_BIT
# Read as windows-1252, these give Latin text with a few wrong letters, not runs of noise.
LATIN_ENCODINGS = ("windows-1250", "ISO-8859-2", "windows-1254", "windows-1257")

Table = NDArray[np.uint16]


@dataclass(frozen=True, slots=True)
class _Scanner:
    symbol_of: NDArray[np.intp]
    flags: Table


def pair_flags(units: NDArray[np.generic], following: NDArray[np.generic]) -> Table:
    scanner = _scanner()
    first, second = scanner.symbol_of.take(units, mode="clip"), scanner.symbol_of.take(following, mode="clip")
    return scanner.flags.take(first * len(scanner.flags) + second)


def suspicions(text: str) -> int:
    scanner = _scanner()
    symbols = scanner.symbol_of.take(code_units(text))
    rows = symbols[:-1] * len(scanner.flags)
    rows += symbols[1:]
    return int(np.bitwise_or.reduce(scanner.flags.take(rows)))


@cache
def _scanner() -> _Scanner:
    model = text_model()
    # One more symbol, for the Han characters that UTF-8's accented letters turn into under GBK.
    accents_as_gbk = len(model.kinds)
    symbol_of = model.symbol_of.copy()
    symbol_of[code_units(decode("".join(map(chr, range(0xE0, 0x100))).encode(), "GBK"))] = accents_as_gbk
    flags = np.zeros((accents_as_gbk + 1, accents_as_gbk + 1), np.uint16)
    lowercase = symbol_of[ord("a") : ord("z") + 1]
    odd = np.isin(model.kinds, [RARE_HAN, "HALFWIDTH", "private"]).nonzero()[0]
    for index, misreading in enumerate(MISREADINGS):
        if is_single_byte(misreading.encoding):
            _flag_utf8(flags, 1 << index, misreading, model)
        else:
            flags[np.ix_(odd, odd)] |= 1 << index
            flags[np.ix_(lowercase, [*odd, accents_as_gbk])] |= 1 << index
    _flag_legacy(flags, model)
    flags[symbol_of[0x80:0xA0]] |= CONTROL
    flags[:, symbol_of[0x80:0xA0]] |= CONTROL
    return _Scanner(symbol_of, flags)


def _flag_utf8(flags: Table, bit: int, misreading: Misreading, model: TextModel) -> None:
    symbols = model.symbol_of[code_units("".join(misreading.byte_of))]
    values = np.array(list(misreading.byte_of.values()))
    is_tail, is_two = values < 0xC0, (values >= 0xC2) & (values < 0xE0)
    tails, twos, longer = symbols[is_tail], symbols[is_two], symbols[(values >= 0xE0) & (values < 0xF5)]
    meant = (values[is_two, None] & 0x1F) << 6 | values[is_tail] & 0x3F
    meant_cost = model.symbol_costs[model.symbol_of[meant]].astype(int) + model.character_costs[meant]
    seen_cost = model.symbol_costs[twos, None].astype(int) + model.pair_costs[np.ix_(twos, tails)]
    # A pair that is unlikely in itself is flagged even if what it would spell is rare too.
    suspect = (seen_cost - meant_cost > TWO_BYTE_GAIN) | (model.pair_costs[np.ix_(twos, tails)] > 1.3 * UNLIKELY_PAIR)
    flags[np.ix_(twos, tails)] |= suspect.astype(np.uint16) * bit
    for first in (longer, tails):
        block = np.ix_(first, tails)
        flags[block] |= (model.pair_costs[block] > UNLIKELY_PAIR).astype(np.uint16) * bit


def _flag_legacy(flags: Table, model: TextModel) -> None:
    letters = bytes([*range(65, 91), *range(97, 123), *range(128, 256)])
    seen = model.symbol_of[code_units(decode(letters, WESTERN))]
    block = np.ix_(seen, seen)
    seen_cost = model.pair_costs[block].astype(int)
    high = np.frombuffer(letters, np.uint8) >= 0xC0
    suspect = (seen_cost > UNLIKELY_PAIR) & (high[:, None] | high) & np.outer(seen >= seen[52:].min(), seen >= seen[52:].min())
    for encoding in LATIN_ENCODINGS:
        meant = model.symbol_of[code_units(decode(letters, encoding))]
        suspect |= seen_cost - model.pair_costs[np.ix_(meant, meant)] > LATIN_GAIN
    flags[block] |= suspect.astype(np.uint16) * LEGACY
