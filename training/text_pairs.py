"""Fit the pair model: the cost of each character after another, in any language."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST
from scrapy_charset.model.pair_model import code_units
from training.characters import ASCII_FOLD, alphabet, kind_of
from training.smoothing import Floats, blend, normalised, pair_counts, quantised

# A Han character seen less often than this is rare, and two together suggest mojibake.
COMMON_HAN_COUNT = 12
# The share of each kind that is kept for its characters that the training text lacks.
UNSEEN_SHARE = 0.0005
UNSEEN_SYMBOL_SHARE = 0.05
# A character that made it into a code page is in use somewhere, whatever our text shows.
FEWEST_SIGHTINGS = 150
# Markup is not in the training text, and must not look like noise.
MOST_BITS_WITHIN_ASCII = 7.0


def fit(texts: Iterable[str]) -> tuple[dict[str, NDArray[np.generic]], Floats]:
    """The model's arrays, and the probability of each symbol after another."""
    units = code_units(" ".join(texts).translate(ASCII_FOLD))
    seen = np.bincount(units, minlength=0x10000).astype(float)
    kinds = [kind_of(code, seen[code] >= COMMON_HAN_COUNT) for code in range(0x10000)]
    own = set(alphabet())
    names = [chr(code) if code in own else kinds[code] for code in range(0x10000)]
    for code, kept in ASCII_FOLD.items():
        names[code], kinds[code] = names[kept], kinds[kept]
    symbol_names, symbol_of = _numbered(names)
    kind_names, kind_of_code = _numbered(kinds)
    kind_of_symbol = np.zeros(len(symbol_names), int)
    kind_of_symbol[symbol_of] = kind_of_code

    in_use = [code for code in own if code >= 0xA0 and chr(code) != LOST]
    seen[in_use] = np.maximum(seen[in_use], FEWEST_SIGHTINGS)
    in_kind = _shares_in_kind(seen, kind_of_code, kind_names)
    symbol_in_kind = np.bincount(symbol_of, in_kind)
    kind_after = _kind_after_kind(kind_of_code[units], kind_names)
    # A symbol's own habits come first, then the kinds that follow it, then its kind's habits.
    pairs = pair_counts(symbol_of[units], len(symbol_names))
    to_kinds = pairs @ np.eye(len(kind_names))[kind_of_symbol]
    kind_after_symbol = blend(to_kinds, kind_after[kind_of_symbol], least=0.01)
    after = blend(pairs, kind_after_symbol[:, kind_of_symbol] * symbol_in_kind, least=0.03)

    costs = -np.log2(after)
    ascii_ = np.ix_(symbol_of[:128], symbol_of[:128])
    costs[ascii_] = np.minimum(costs[ascii_], MOST_BITS_WITHIN_ASCII)
    within = -np.log2(in_kind / symbol_in_kind[symbol_of])
    within[:128] = 0
    arrays: dict[str, NDArray[np.generic]] = {
        "symbol_of": symbol_of.astype(np.uint16),
        "pair_costs": quantised(costs),
        "character_costs": quantised(within),
        "kinds": np.array(kind_names)[kind_of_symbol],
    }
    return arrays, after


def _numbered(names: list[str]) -> tuple[list[str], NDArray[np.intp]]:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return list(numbers), np.array([numbers[name] for name in names])


def _shares_in_kind(seen: Floats, kind_of_code: NDArray[np.intp], names: list[str]) -> Floats:
    members = np.bincount(kind_of_code)[kind_of_code]
    total = np.bincount(kind_of_code, seen)[kind_of_code]
    open_ended = np.array([name in ("symbol", "format") or "surrogate" in name for name in names])
    unseen = np.where(open_ended[kind_of_code], UNSEEN_SYMBOL_SHARE, UNSEEN_SHARE)
    unseen = np.maximum(unseen, members / (members + total))
    shares: Floats = (1 - unseen) * seen / np.maximum(total, 1) + unseen / members
    return shares


def _kind_after_kind(sequence: NDArray[np.intp], names: list[str]) -> Floats:
    counts = pair_counts(sequence, len(names))
    # Scripts that the training text lacks are still text; controls and gaps in Unicode are not.
    floor = np.array([1 if name in ("control", "unassigned", "lost") else 60 for name in names])
    anywhere = normalised(counts.sum(0) + floor)
    unknown = np.array([name.isupper() for name in names])[:, None]
    guess = np.where(unknown, 0.7 * np.eye(len(names)) + 0.3 * anywhere, anywhere)
    return blend(counts, guess, least=0.002)
