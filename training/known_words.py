"""Collect the sound words that the scan would find odd."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import WESTERN
from scrapy_charset.model.hypotheses import language_share
from scrapy_charset.model.known_words import FILTER_BITS, FIRST_UNSPACED, bits_of
from scrapy_charset.model.pair_model import STEPS_PER_BIT
from scrapy_charset.repair import scan
from scrapy_charset.repair.channels import channels
from training.damage import languages_in, misread
from training.languages import languages, words_of

# A word is left out if it is this many times likelier to be another word, misread. The word lists
# come from the web, and so have mojibake of their own.
LIKELIER_MISREAD = 5


def fit() -> dict[str, NDArray[np.generic]]:
    shares: dict[str, float] = {}
    for language in languages():
        for word, share in _weighted_words(language):
            shares[word] = shares.get(word, 0) + share
    for word, share in _misread_words():
        if share > LIKELIER_MISREAD * shares.get(word, 0):
            shares.pop(word, None)
    bits = np.zeros(2**FILTER_BITS, bool)
    for word in shares:
        for key in _odd_keys(word):
            bits[list(bits_of(key))] = True
    return {"filter": np.packbits(bits, bitorder="little")}


def _weighted_words(language: str) -> Iterator[tuple[str, float]]:
    words = words_of(language).items()
    return ((word, share * language_share(language)) for word, share in words if not word.isascii())


def _misread_words() -> Iterator[tuple[str, float]]:
    for channel in channels():
        if channel.read == WESTERN and channel.languages and channel.rarity < scan.COMMON_CHANNEL:
            for language in set(languages_in(channel.written)) & set(languages()):
                for word, share in _weighted_words(language):
                    if (seen := misread(word, channel)) != word:
                        yield seen, share


def _odd_keys(word: str) -> list[str]:
    if max(word) >= FIRST_UNSPACED:
        pairs = (a + b for a, b in pairwise(word))
        return [
            p for p, evidence in zip(pairs, scan.evidence_of(word), strict=True) if evidence > 0
        ]
    most = scan.evidence_of(f" {word} {word.title()} {word.upper()} ").max()
    # A word with a pair that is next to never sound is mojibake that got into the lists.
    return [word] if STEPS_PER_BIT <= most < scan.CERTAIN else []
