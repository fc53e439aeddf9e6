"""Fit the cost of a letter after up to four others in its word.

The result is one weight for each n-gram that is kept. Summed over all the n-grams that end at each
place of a word, the weights give that word's cost under a Witten-Bell model with back-off.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.text_model import ORDER, Keys, code_points, keys_of
from training.smoothing import Floats

# Text holds more surprises than word lists do, so Witten-Bell's reserve is widened.
SURPRISE = 2.0
# The least weight of the shorter context, which is what foreign names and typing errors live on.
LEAST_BACK_OFF = 0.01
UNSEEN_LETTERS_SHARE = 1e-3
# Roughly how often a word ends after a letter that nothing is known about.
WORD_END = 0.16

Indices = NDArray[np.intp]


@dataclass
class Grams:
    """All the n-grams of one length. `prefix` and `suffix` index those that are one shorter."""

    keys: Keys
    prefix: Indices
    suffix: Indices
    share: Floats
    worth: Floats


def fit(
    words: Mapping[str, float],
    languages: int,
    script_of: NDArray[np.int32],
    flat_share: Floats,
    most: int,
) -> tuple[Keys, Floats]:
    """`flat_share` is each letter's share of its script before anything is known."""
    padded = code_points("\0" * ORDER + "\0\0".join(words) + "\0\0").astype(np.int32)
    keys = keys_of(padded, np.array([languages], np.uint64))
    letters = padded[ORDER - 1 :]
    lengths = np.array([len(word) + 2 for word in words])
    mass = np.append(np.repeat(list(words.values()), lengths), 0)
    # How far each place is from the gap that opens its word.
    depth = np.arange(len(letters)) - np.append(np.repeat(lengths.cumsum() - lengths, lengths), 0)
    depth[-1] = 0

    orders = [_single_letters(keys[0], letters, mass, script_of, flat_share)]
    for order in range(1, ORDER):
        places = (depth >= order).nonzero()[0]
        orders.append(_longer(keys, order, places, orders[-1], letters, mass, script_of))
    return _weights(orders, _kept(orders, most), letters[orders[0].prefix], flat_share)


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
    return Grams(distinct, first, first, share, np.full(len(distinct), np.inf))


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
    return Grams(distinct, prefix, suffix, share, worth)


def _kept(orders: list[Grams], most: int) -> list[NDArray[np.bool_]]:
    """The n-grams that save the most bits, together with all their parts."""
    for longer, shorter in zip(orders[:0:-1], orders[-2::-1], strict=True):
        np.maximum.at(shorter.worth, longer.prefix, longer.worth)
        np.maximum.at(shorter.worth, longer.suffix, longer.worth)
    ranked = np.sort(np.concatenate([grams.worth for grams in orders]))
    least = ranked[-most] if most < len(ranked) else -1
    return [grams.worth > least for grams in orders]


def _weights(
    orders: list[Grams], kept: list[NDArray[np.bool_]], codes: NDArray[np.int32], flat: Floats
) -> tuple[Keys, Floats]:
    """`codes` are the letters of the first order."""
    weights = [np.log2(flat[codes] * (1 - WORD_END) / orders[0].share)]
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
        weights.append(np.log2(lower / grams.share) - back_off[grams.prefix])
    return (
        np.concatenate([grams.keys[keep] for grams, keep in zip(orders, kept, strict=True)]),
        np.concatenate([bits[keep] for bits, keep in zip(weights, kept, strict=True)]),
    )
