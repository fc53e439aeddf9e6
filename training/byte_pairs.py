"""Fit the byte model: for each hypothesis, the cost of each pair of bytes with a high one.

A run of high bytes is charged for its first byte together with the ASCII byte before it, then for
each byte after that, up to and including the ASCII byte that ends it. How often runs occur is left
out, because markup decides that more than language does.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, decode, is_single_byte, python_codec
from scrapy_charset.model.byte_model import LETTER_OF, LETTERS
from scrapy_charset.model.hypotheses import hypotheses
from scrapy_charset.model.pair_model import code_units
from training.characters import ASCII_FOLD
from training.pages import as_written
from training.smoothing import Floats, blend, normalised, pair_counts, quantised

# The least weight of what any language would do, beside what this one was seen to do.
FOREIGN_START_SHARE = 0.02
FOREIGN_PAIR_SHARE = 0.01
# One stray byte must not outweigh a page of text.
MOST_BITS_PER_PAIR = 26
NOT_A_CHARACTER = 38
AFTER_NO_CHARACTER = 12
# Every language's pages hold some English.
ENGLISH_LETTERS_SHARE = 0.2

_KEPT = [byte for byte in range(256) if byte not in ASCII_FOLD]
_CLASS_OF = np.array([_KEPT.index(ASCII_FOLD.get(byte, byte)) for byte in range(256)])
_ASCII = len(_KEPT) - 128


def fit(
    texts: Mapping[str, str], symbol_of: NDArray[np.intp], symbol_after: Floats
) -> tuple[dict[str, NDArray[np.generic]], dict[str, NDArray[np.generic]]]:
    """The arrays for the web's encodings, and those for old files."""
    ascii_symbols = symbol_of[_KEPT[:_ASCII]]
    in_english = _byte_counts(texts["en"], "UTF-8")[:_ASCII].sum(1)
    before_run = normalised(in_english + 1)[:, None] ** 0.7  # flattened: markup is not English

    @cache
    def in_characters(language: str) -> Floats:
        counts = pair_counts(
            symbol_of[code_units(as_written(texts[language], language))], len(symbol_after)
        )
        return _costs(counts, symbol_after, ascii_symbols, before_run)

    columns = []
    for hypothesis in hypotheses(with_old=True):
        if is_single_byte(hypothesis.encoding):
            # Costs are per character, so sibling encodings differ only where their characters do.
            characters = decode(bytes(_KEPT), hypothesis.encoding)
            symbols = symbol_of[code_units(characters)]
            costs = in_characters(hypothesis.language)[np.ix_(symbols, symbols)]
            unassigned = [c == LOST or "\x80" <= c < "\xa0" for c in characters]
            costs[unassigned] = AFTER_NO_CHARACTER
            costs[:, unassigned] = NOT_A_CHARACTER
        else:
            counts = _byte_counts(texts[hypothesis.language], hypothesis.encoding)
            after_high = 0.9 * normalised(counts[_ASCII:].sum(0)) + 0.1 / len(_KEPT)
            costs = _costs(
                counts, np.tile(after_high, (len(_KEPT), 1)), np.arange(_ASCII), before_run
            )
        columns.append(costs.ravel())
    nothing = np.zeros((len(_KEPT), len(_KEPT)))
    columns.append(_costs(nothing, nothing + 1, np.arange(_ASCII), before_run).ravel())  # noise
    letters = {language: _letter_pairs(text) for language, text in texts.items()}
    letter_columns = [_letter_costs(letters, h.language) for h in hypotheses(with_old=True)]
    pair_costs, letter_costs = quantised(np.stack(columns)), quantised(np.stack(letter_columns))
    is_old = np.array([h.is_old for h in hypotheses(with_old=True)])
    web: dict[str, NDArray[np.generic]] = {
        "class_of": _CLASS_OF.astype(np.uint8),
        "pair_costs": pair_costs[np.append(~is_old, True)].T.copy(),
        "letter_costs": letter_costs[~is_old].T.copy(),
    }
    # A hypothesis to a row compresses far better, and takes longer to load.
    return web, {"pair_costs": pair_costs[:-1][is_old], "letter_costs": letter_costs[is_old]}


def _byte_counts(text: str, encoding: str) -> Floats:
    data = text.encode(python_codec(encoding), "xmlcharrefreplace")
    return pair_counts(_CLASS_OF[np.frombuffer(data, np.uint8)], len(_KEPT))


def _costs(
    counts: Floats, fallback: Floats, ascii_: NDArray[np.intp], before_run: Floats
) -> Floats:
    shares = blend(counts, fallback, FOREIGN_PAIR_SHARE)
    starts = np.ix_(ascii_, np.setdiff1d(np.arange(len(counts)), ascii_))
    any_start = before_run * fallback[starts]
    start_shares = blend(counts[starts].ravel(), any_start.ravel(), FOREIGN_START_SHARE)
    shares[starts] = start_shares.reshape(any_start.shape)
    shares[np.ix_(ascii_, ascii_)] = 1
    costs: Floats = np.minimum(-np.log2(shares), MOST_BITS_PER_PAIR)
    return costs


def _letter_pairs(text: str) -> Floats:
    data = np.frombuffer(text.encode(), np.uint8)
    letters = LETTER_OF[data]
    both_ascii = (data[:-1] | data[1:]) < 128
    counts = np.bincount((letters[:-1] * LETTERS + letters[1:])[both_ascii], minlength=LETTERS**2)
    counts[0] = 0  # between two non-letters there is no language
    return normalised(counts.astype(np.float64) + 0.5)


def _letter_costs(letters: Mapping[str, Floats], language: str) -> Floats:
    own = letters[language.removesuffix("-visual").removesuffix("-kana")]
    shares = (1 - ENGLISH_LETTERS_SHARE) * own + ENGLISH_LETTERS_SHARE * letters["en"]
    costs: Floats = -np.log2(normalised(shares.reshape(LETTERS, LETTERS))).ravel()
    costs[0] = 0
    return costs
