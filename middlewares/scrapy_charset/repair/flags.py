"""Which pairs of characters are likelier to be mojibake than text.

A pair's flags are a set of bits: one for each of MISREADINGS, then the three below.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress, product

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, WESTERN, decode, is_single_byte
from scrapy_charset.model.pair_model import (
    RARE_HAN,
    STEPS_PER_BIT,
    PairModel,
    code_units,
    pair_model,
)
from scrapy_charset.repair.misreadings import AS_WESTERN, MISREADINGS, Misreading

# Legacy bytes read as windows-1252; the same where the pair may also be sound; C1 controls or loss.
LEGACY, PERHAPS_LEGACY, CONTROL = (1 << (len(MISREADINGS) + n) for n in range(3))
ANY_UTF8 = LEGACY - 1

# These only choose what gets a closer look: lower costs time on honest pages, higher misses damage.
TWO_BYTE_GAIN = 10 * STEPS_PER_BIT
UNLIKELY_PAIR = 14 * STEPS_PER_BIT
RARE_PAIR = 28 * STEPS_PER_BIT
LATIN_GAIN = 7 * STEPS_PER_BIT
SLIGHT_LATIN_GAIN = 2 * STEPS_PER_BIT
# Read as windows-1252, these give Latin text with a few wrong letters, not runs of noise.
LATIN_ENCODINGS = ("windows-1250", "ISO-8859-2", "windows-1254", "windows-1257")

# Two-byte misreadings of UTF-8: a character can be the first two bytes of three, can start with
# the third, or can be a whole two-byte sequence.
_OPENS, _GOES_ON, _WHOLE = 1, 2, 4
_ROLE_SHIFT = {"GBK": 0, "Shift_JIS": 3}

_EVERYDAY = "‘’‚“”„«»‹›–—…•·©®™°€£¿¡´\xa0\xadšžŠŽœ"
_SOFT_HYPHEN = 0xAD  # some sites put one after every syllable

Flags = NDArray[np.uint16]


@dataclass(frozen=True, slots=True)
class FlagTable:
    symbol_of: NDArray[np.intp]
    flags: Flags


@cache
def flag_table() -> FlagTable:
    model = pair_model()
    roles = _cjk_roles(model)
    # Han characters share two symbols in the pair model, so each mix of roles gets its own here.
    symbol_of = np.where(roles, len(model.kinds) + roles, model.symbol_of)
    size = int(symbol_of.max()) + 1
    flags = np.zeros((size, size), np.uint16)
    for index, misreading in enumerate(MISREADINGS):
        if is_single_byte(misreading.encoding):
            _flag_utf8(flags, 1 << index, misreading, model)
        else:
            _flag_utf8_as_cjk(flags, 1 << index, _ROLE_SHIFT[misreading.encoding], model)
    _flag_legacy(flags, model)
    flags[symbol_of[0x80:0xA0]] |= CONTROL
    flags[:, symbol_of[0x80:0xA0]] |= CONTROL
    # So that a text with no flag has no loss in it either.
    flags[:, symbol_of[ord(LOST)]] |= CONTROL
    flags[symbol_of[ord("¿")], symbol_of[ord("½")]] |= CONTROL
    return FlagTable(symbol_of, flags)


def _flag_utf8(flags: Flags, bit: int, misreading: Misreading, model: PairModel) -> None:
    """A lead byte's character followed by a continuation byte's."""
    symbols = model.symbol_of[code_units("".join(misreading.byte_of))]
    values = np.array(list(misreading.byte_of.values()))
    is_lead, is_tail = (values >= 0xC2) & (values <= 0xF0), values < 0xC0
    lead, tail = values[is_lead, None], values[is_tail]
    block = np.ix_(symbols[is_lead], symbols[is_tail])
    follows = model.pair_costs[block].astype(int)
    meant = (lead & 0x1F) << 6 | tail & 0x3F
    meant_cost = (
        model.symbol_costs[model.symbol_of[meant]].astype(int) + model.character_costs[meant]
    )
    gain = model.symbol_costs[block[0]] + follows - meant_cost
    emoji = (lead == 0xF0) & np.isin(tail, (0x9D, 0x9F))
    unlikely = (follows > UNLIKELY_PAIR) | (model.symbol_costs[block[0]] + follows > RARE_PAIR)
    longer = unlikely & ((lead < 0xF0) | emoji) & (tail != _SOFT_HYPHEN)
    flags[block] |= np.where(lead < 0xE0, gain > TWO_BYTE_GAIN, longer) * np.uint16(bit)
    if misreading is AS_WESTERN:
        # A first pair may be ordinary (áž, á»), and then the second gives the sequence away.
        tails = symbols[is_tail]
        odd = tails[[c not in _EVERYDAY for c in compress(misreading.byte_of, is_tail)]]
        for pairs in (np.ix_(tails, odd), np.ix_(odd, tails)):
            flags[pairs] |= (model.pair_costs[pairs] > UNLIKELY_PAIR) * np.uint16(bit)
        # The second byte was blanked or lost.
        flags[model.symbol_of[ord("Ã")], model.symbol_of[[ord(" "), ord(LOST)]]] |= bit


def _cjk_roles(model: PairModel) -> NDArray[np.intp]:
    """For each character, the parts of UTF-8 that its bytes in GBK or Shift_JIS could be."""
    roles = np.zeros(0x10000, np.intp)
    kinds = model.kinds
    is_odd = np.isin(kinds, (RARE_HAN, "HALFWIDTH", "private"))[model.symbol_of]
    is_cjk = is_odd | np.isin(kinds, ("han", "HIRAGANA", "KATAKANA"))[model.symbol_of]
    tails = range(0x80, 0xC0)

    def mark(
        role: int,
        encoding: str,
        firsts: Iterable[int],
        seconds: Iterable[int],
        common: bool = False,
    ) -> None:
        pairs = b" ".join(map(bytes, product(firsts, seconds)))
        codes = code_units(decode(pairs, encoding))
        roles[codes[(is_cjk if common else is_odd)[codes]]] |= role << _ROLE_SHIFT[encoding]

    for encoding in _ROLE_SHIFT:
        mark(_OPENS, encoding, range(0xE2, 0xF0), tails)
        mark(_GOES_ON, encoding, tails, [*range(0x61, 0x7B), *range(0xE2, 0xF0)], common=True)
    mark(_WHOLE, "GBK", (0xD0, 0xD1), tails)
    mark(_WHOLE, "GBK", b"\xc3", tails, common=True)
    mark(_WHOLE, "Shift_JIS", (0xC3, 0xD0, 0xD1), b" ")
    return roles


def _flag_utf8_as_cjk(flags: Flags, bit: int, shift: int, model: PairModel) -> None:
    mixes = np.arange(len(flags) - len(model.kinds))
    opens, goes_on, whole = (
        len(model.kinds) + mixes[(mixes >> shift & role) != 0]
        for role in (_OPENS, _GOES_ON, _WHOLE)
    )
    flags[np.ix_(opens, goes_on)] |= bit
    flags[np.ix_(model.symbol_of[ord("a") : ord("z") + 1], np.concatenate((opens, whole)))] |= bit
    flags[np.ix_(whole, whole)] |= bit


def _flag_legacy(flags: Flags, model: PairModel) -> None:
    data = bytes([*b" ", *range(65, 91), *range(97, 123), *range(128, 256)])

    def costs_in(encoding: str) -> NDArray[np.intp]:
        symbols = model.symbol_of[code_units(decode(data, encoding))]
        costs: NDArray[np.intp] = model.pair_costs[np.ix_(symbols, symbols)].astype(np.intp)
        costs += model.symbol_costs[symbols, None]
        return costs

    values = np.frombuffer(data, np.uint8)
    seen = model.symbol_of[code_units(decode(data, WESTERN))]
    block = np.ix_(seen, seen)
    high, letter = values > 127, values >= 0xC0
    suspect = (model.pair_costs[block] > UNLIKELY_PAIR) & (
        np.outer(high, letter) | np.outer(letter, high)
    )
    gain = costs_in(WESTERN) - np.min([costs_in(encoding) for encoding in LATIN_ENCODINGS], axis=0)
    flags[block] |= (suspect | (gain > LATIN_GAIN)) * np.uint16(LEGACY)
    flags[block] |= (gain > SLIGHT_LATIN_GAIN) * np.uint16(PERHAPS_LEGACY)
