"""Fit the cost of a letter after up to four others in its word.

The result is one cost for each n-gram that is kept. The costs of the longest n-grams that end at
each place of a word add up to that word's cost under a Witten-Bell model with back-off.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.kernels.costs import gram_key
from scrapy_charset.kernels.layout import LETTER_BITS, ORDER
from training.smoothing import Floats, code_points

# Text holds more surprises than word lists do, so Witten-Bell's reserve is widened.
SURPRISE = 2.0
# The least weight of the shorter context, which is what foreign names and typing errors live on.
LEAST_BACK_OFF = 0.01
UNSEEN_LETTERS_SHARE = 1e-3
# Roughly how often a word ends after a letter that nothing is known about.
WORD_END = 0.16

Indices = NDArray[np.intp]
Keys = NDArray[np.uint64]


@dataclass
class Grams:
    """All the n-grams of one length. `prefix` and `suffix` index those that are one shorter."""

    keys: Keys
    ends: Indices
    prefix: Indices
    suffix: Indices
    share: Floats
    worth: Floats


def fit(
    words: Mapping[str, float],
    family: int,
    script_of: NDArray[np.int32],
    flat_share: Floats,
    most: int,
    longest: int,
) -> tuple[Keys, Floats, Floats]:
    """Keys, costs and deposits. `flat_share` is each letter's even share of its script."""
    padded = code_points("\0" * ORDER + "\0\0".join(words) + "\0\0").astype(np.int32)
    keys = _identities(padded)
    letters = padded[ORDER - 1 :]
    lengths = np.array([len(word) + 2 for word in words])
    mass = np.append(np.repeat(list(words.values()), lengths), 0)
    # How far each place is from the gap that opens its word.
    depth = np.arange(len(letters)) - np.append(np.repeat(lengths.cumsum() - lengths, lengths), 0)
    depth[-1] = 0

    orders = [_single_letters(keys[0], letters, mass, script_of, flat_share)]
    for order in range(1, longest):
        places = (depth >= order).nonzero()[0]
        orders.append(_longer(keys, order, places, orders[-1], letters, mass, script_of))
    kept = _kept(orders, most)
    costs, deposits = _costs(orders, kept, letters[orders[0].ends], flat_share)
    found = [
        _kernel_keys(padded, grams.ends[keep], order, family)
        for order, (grams, keep) in enumerate(zip(orders, kept, strict=True), 1)
    ]
    return np.concatenate(found), costs, deposits


def _identities(padded: NDArray[np.int32]) -> Keys:
    """Row n tells apart the n + 1 letters that end at each place, after the first few."""
    wide = padded.astype(np.uint64) + np.uint64(1)
    rows = [wide[ORDER - 1 :]]
    for back in range(1, ORDER):
        rows.append(rows[-1] * np.uint64(0x9E3779B97F4A7C15) + wide[ORDER - 1 - back : -back])
    return np.stack(rows)


def _kernel_keys(padded: NDArray[np.int32], ends: Indices, order: int, family: int) -> Keys:
    letters = [short_letters(padded[ends + ORDER - 1 - back]) for back in range(ORDER)]
    history = np.zeros(len(ends), np.int64)
    for earlier in letters[:0:-1]:
        history = history << LETTER_BITS | earlier & (2**LETTER_BITS - 1)
    pairs = zip(history.tolist(), letters[0].tolist(), strict=True)
    return np.array(
        [gram_key(before, letter, order, family) for before, letter in pairs], np.uint64
    )


def short_letters(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    """In 16 bits. Those beyond the first plane take the places of surrogates and private use."""
    return np.where(codes > 0xFFFF, 0xD800 + codes % 0x2100, codes)


def _single_letters(
    keys: Keys,
    letters: NDArray[np.int32],
    mass: Floats,
    script_of: NDArray[np.int32],
    flat_share: Floats,
) -> Grams:
    distinct, first, index = np.unique(keys, return_index=True, return_inverse=True)
    codes, counts = letters[first], np.bincount(index, mass)
    scripts = script_of[codes]
    in_script = counts / np.bincount(scripts, counts)[scripts]
    share = (1 - UNSEEN_LETTERS_SHARE) * in_script + UNSEEN_LETTERS_SHARE * flat_share[codes]
    share = np.where(codes == 0, WORD_END, share * (1 - WORD_END))
    return Grams(distinct, first, first, first, share, np.full(len(distinct), np.inf))


def _longer(
    keys: Keys,
    order: int,
    places: Indices,
    shorter: Grams,
    letters: NDArray[np.int32],
    mass: Floats,
    script_of: NDArray[np.int32],
) -> Grams:
    distinct, first, index = np.unique(keys[order, places], return_index=True, return_inverse=True)
    first = places[first]
    prefix = shorter.keys.searchsorted(keys[order - 1, first - 1])
    suffix = shorter.keys.searchsorted(keys[order - 1, first])
    counts = np.bincount(index, mass[places])
    # A word's first letter is chosen within its script, because the script is paid for apart.
    opens = (letters[first - 1] == 0) & (order == 1)
    context = np.where(opens, len(shorter.keys) + script_of[letters[first]], prefix)
    reserve = SURPRISE * np.bincount(context)[context]
    sightings = np.bincount(context, np.bincount(index))[context]
    back_off = np.maximum(reserve / (reserve + sightings), LEAST_BACK_OFF)
    lower = shorter.share[suffix]
    share = (1 - back_off) * counts / np.bincount(context, counts)[context] + back_off * lower
    worth = np.where(opens, np.inf, counts * np.abs(np.log2(share / lower)))
    return Grams(distinct, first, prefix, suffix, share, worth)


def _kept(orders: list[Grams], most: int) -> list[NDArray[np.bool_]]:
    """The n-grams that save the most bits, together with all their parts."""
    for longer, shorter in zip(orders[:0:-1], orders[-2::-1], strict=True):
        np.maximum.at(shorter.worth, longer.prefix, longer.worth)
        np.maximum.at(shorter.worth, longer.suffix, longer.worth)
    ranked = np.sort(np.concatenate([grams.worth for grams in orders]))
    least = ranked[-most] if most < len(ranked) else -1
    return [grams.worth > least for grams in orders]


def _costs(
    orders: list[Grams], kept: list[NDArray[np.bool_]], codes: NDArray[np.int32], flat: Floats
) -> tuple[Floats, Floats]:
    """`codes` are the letters of the first order."""
    weights = [np.log2(flat[codes] * (1 - WORD_END) / orders[0].share)]
    deposits = []
    for shorter, grams, keep in zip(orders, orders[1:], kept[1:], strict=False):
        lower = shorter.share[grams.suffix]
        taken, had = (
            np.bincount(grams.prefix, shares * keep, len(shorter.keys))
            for shares in (grams.share, lower)
        )
        back_off = np.log2(np.maximum(1 - had, 1e-6) / np.maximum(1 - taken, 1e-6))
        weights[-1] += back_off
        if len(weights) == 1:  # what lies between words is the shapes' business
            weights[0][codes == 0] = back_off[codes == 0] = 0
        deposits.append(back_off)
        weights.append(np.log2(lower / grams.share) - back_off[grams.prefix])
    deposits.append(np.zeros(len(orders[-1].keys)))
    return _with_suffixes(weights, orders, kept), _with_suffixes(deposits, orders, kept)


def _with_suffixes(own: list[Floats], orders: list[Grams], kept: list[NDArray[np.bool_]]) -> Floats:
    sums = own[:1]
    for bits, grams in zip(own[1:], orders[1:], strict=True):
        sums.append(bits + sums[-1][grams.suffix])
    return np.concatenate([bits[keep] for bits, keep in zip(sums, kept, strict=True)])
