"""Fit the byte model: for each hypothesis, the cost of each pair of bytes with a high one.

A run of high bytes is charged for its first byte together with the ASCII byte before it, then for
each byte after that, up to and including the ASCII byte that ends it. How often runs occur is left
out, because markup decides that more than language does.
"""

import unicodedata
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import decode, is_single_byte, python_codec
from scrapy_charset.evidence.byte_model import LETTER_OF, LETTERS
from scrapy_charset.evidence.hypotheses import hypotheses
from scrapy_charset.evidence.text_model import code_units
from training.characters import ASCII_FOLD
from training.smoothing import Floats, blend, normalised, quantised

# The least weight of what any language would do, beside what this one was seen to do.
FOREIGN_START_SHARE = 0.02
FOREIGN_PAIR_SHARE = 0.01
# One stray byte must not outweigh a page of text.
MOST_BITS_PER_PAIR = 26
# Every language's pages hold some English.
ENGLISH_LETTERS_SHARE = 0.2

_KEPT = [byte for byte in range(256) if byte not in ASCII_FOLD]
_CLASS_OF = np.array([_KEPT.index(ASCII_FOLD.get(byte, byte)) for byte in range(256)])
_ASCII = len(_KEPT) - 128
# What writers used where an encoding lacks the proper letter.
_SUBSTITUTES = {"ș": "ş", "ț": "ţ", "Ș": "Ş", "Ț": "Ţ", "ی": "ي", "’": "'", "–": "-", "—": "-"}
_VIETNAMESE_TONES = "\u0300\u0301\u0303\u0309\u0323"


def fit(
    texts: Mapping[str, str], symbol_of: NDArray[np.generic], symbol_after: Floats
) -> dict[str, NDArray[np.generic]]:
    columns = []
    in_english = _pair_counts(texts["en"].encode())[:_ASCII].sum(1)
    before_run = normalised(in_english + 1)[:, None] ** 0.7  # flattened: markup is not English
    for hypothesis in hypotheses():
        counts = _pair_counts(_encoded(texts[hypothesis.language], hypothesis.encoding))
        if is_single_byte(hypothesis.encoding):
            symbols = symbol_of[code_units(decode(bytes(_KEPT), hypothesis.encoding))]
            fallback = symbol_after[np.ix_(symbols, symbols)]
        else:
            after_high = normalised(counts[_ASCII:].sum(0))
            fallback = np.tile(0.9 * after_high + 0.1 / len(_KEPT), (len(_KEPT), 1))
        columns.append(_costs(counts, fallback, before_run))
    columns.append(_costs(np.zeros_like(counts), np.ones_like(counts), before_run))  # noise
    letters = {language: _letter_pairs(text) for language, text in texts.items()}
    return {
        "class_of": _CLASS_OF.astype(np.uint8),
        "pair_costs": quantised(np.stack(columns, axis=1), MOST_BITS_PER_PAIR),
        "letter_costs": quantised(np.stack([_letter_costs(letters, h.language) for h in hypotheses()], axis=1)),
    }


def _encoded(text: str, encoding: str) -> bytes:
    codec = python_codec(encoding)
    missing = [c for c in set(text) if not c.encode(codec, "ignore")]
    substitutes = {ord(c): _toned(c) if encoding == "windows-1258" else _SUBSTITUTES.get(c, c) for c in missing}
    return text.translate(substitutes).encode(codec, "xmlcharrefreplace")


def _toned(character: str) -> str:
    """A Vietnamese letter with its tone as a separate mark, as windows-1258 writes it."""
    parts = unicodedata.normalize("NFD", character)
    tones = "".join(part for part in parts if part in _VIETNAMESE_TONES)
    return unicodedata.normalize("NFC", parts.replace(tones, "")) + tones


def _pair_counts(data: bytes) -> Floats:
    classes = _CLASS_OF[np.frombuffer(data, np.uint8)]
    counts = np.bincount(classes[:-1] * len(_KEPT) + classes[1:], minlength=len(_KEPT) ** 2)
    return counts.reshape(len(_KEPT), -1).astype(float)


def _costs(counts: Floats, fallback: Floats, before_run: Floats) -> Floats:
    shares = np.ones_like(counts)
    shares[_ASCII:] = blend(counts[_ASCII:], fallback[_ASCII:], FOREIGN_PAIR_SHARE)
    starts, any_start = counts[:_ASCII, _ASCII:], before_run * fallback[:_ASCII, _ASCII:]
    start_shares = blend(starts.ravel(), any_start.ravel(), FOREIGN_START_SHARE)
    shares[:_ASCII, _ASCII:] = start_shares.reshape(starts.shape)
    costs: Floats = -np.log2(shares).ravel()
    return costs


def _letter_pairs(text: str) -> Floats:
    data = np.frombuffer(text.encode(), np.uint8)
    letters = LETTER_OF[data]
    both_ascii = (data[:-1] | data[1:]) < 128
    counts = np.bincount((letters[:-1] * LETTERS + letters[1:])[both_ascii], minlength=LETTERS**2)
    counts[0] = 0  # between two non-letters there is no language
    return normalised(counts + 0.5)


def _letter_costs(letters: Mapping[str, Floats], language: str) -> Floats:
    own = letters[language.replace("he-visual", "he")]
    shares = (1 - ENGLISH_LETTERS_SHARE) * own + ENGLISH_LETTERS_SHARE * letters["en"]
    costs: Floats = -np.log2(normalised(shares.reshape(LETTERS, LETTERS))).ravel()
    costs[0] = 0
    return costs
