"""Sound words that look odd pair by pair, such as `på` and `São`, kept as a Bloom filter."""

import re
from functools import cache
from zlib import crc32

from scrapy_charset.model.arrays import load_arrays

FILTER_BITS = 22
LONGEST_WORD = 24
# From here on, scripts have no spaces, and a pair of characters stands for a word.
FIRST_UNSPACED = "\u2e80"

_LETTERS = re.compile(rf"[^\W\d_ªº²³¹¼½¾]{{0,{LONGEST_WORD}}}")
# At the end of a word, these may be the first byte of a character whose others are worn away.
_LEADS = tuple("ÂÃÄÅ")
_BESIDE_WORDS = "\xa0“”„‘’«»‹›–—…¿¡·"


@cache
def _filter() -> bytes:
    return load_arrays("known_words.npz")["filter"].tobytes()


def bits_of(word: str) -> tuple[int, ...]:
    number, mask = crc32(word.encode(errors="replace")), 2**FILTER_BITS - 1
    return number & mask, number >> 10, number * 0x9E3779B1 >> 16 & mask


def _is_known(word: str) -> bool:
    found = _filter()
    a, b, c = bits_of(word)
    return bool(found[a >> 3] >> (a & 7) & found[b >> 3] >> (b & 7) & found[c >> 3] >> (c & 7) & 1)


def is_in_known_word(text: str, place: int) -> bool:
    """Whether the pair of characters at this place is inside a known word, or at its edge."""
    pair = text[place : place + 2]
    if max(pair) >= FIRST_UNSPACED:
        return _is_known(pair)
    before = _LETTERS.match(text[max(0, place - LONGEST_WORD) : place + 1][::-1])
    after = _LETTERS.match(text, place + 1)
    assert before and after
    word = before[0][::-1] + after[0]
    for letters, neighbour in ((before[0], pair[0]), (after[0], pair[-1])):
        if not (letters or neighbour.isascii() or neighbour in _BESIDE_WORDS):
            return False
    if word.endswith(_LEADS):
        return False
    return (word[1:].islower() or word.isupper() or len(word) == 1) and _is_known(word.lower())
