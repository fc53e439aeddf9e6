"""What a string costs in bits as text, in any language.

Three parts add up: letters given the four before them, shapes (case, digits, punctuation) given
the two before them, and changes of script. A word that all this fits badly can instead be priced
character by character. That is what an unknown language, a formula or a kaomoji pays.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.arrays import load_arrays
from scrapy_charset.model.pair_model import STEPS_PER_BIT
from scrapy_charset.model.weights import weights

ORDER = 5
SLOT_BITS = 20
BUCKET_BITS = 18
# Each character takes about 200 bytes while it is scored, and small arrays stay in the cache.
CHARACTERS_AT_ONCE = 16_000
# What a word costs for being one, beside its letters.
USUAL_WORD = 12.0

Keys = NDArray[np.uint64]
Bits = NDArray[np.float64]

_MULTIPLIER = 0x9E3779B97F4A7C15
_POWERS = np.array([[pow(_MULTIPLIER, n + 2, 2**64)] for n in range(ORDER)], np.uint64)
_LATIN_WORD = re.compile("[À-ÖØ-öø-ț](?:[A-Za-z]|(?<=[A-Za-z].))")
_IDEOGRAPH = "[\u2e80-\uff60]"  # slow to compile, so left to the first use
# A reader does not see it. After a capital beyond ASCII, or "ã", it may be a byte of misread UTF-8.
_SOFT_HYPHEN = re.compile(r"\xad(?<=[^\W\dÀ-ÞãĂЀ-ЯΆ-Ϋ].)(?=[^\W\d])")
_MARGIN = "\0" * ORDER
_LOWER_CASE = 0


class Languages(IntEnum):
    """Whose letters are expected. All but ANY are the users of a family of Latin encodings."""

    ANY = 0
    WESTERN = 1
    CENTRAL = 2
    BALTIC = 3
    TURKISH = 4


LATIN_FAMILIES = {
    **dict.fromkeys(("windows-1252", "ISO-8859-15", "macintosh", "cp850"), Languages.WESTERN),
    **dict.fromkeys(("windows-1250", "ISO-8859-2", "cp852"), Languages.CENTRAL),
    **dict.fromkeys(("windows-1257", "ISO-8859-13"), Languages.BALTIC),
    "windows-1254": Languages.TURKISH,
}


@dataclass(frozen=True, slots=True)
class TextModel:
    """`characters` has a column for each code point: letter, shape, script, cost, lone cost."""

    characters: NDArray[np.int32]
    shape_costs: NDArray[np.uint8]
    case_of_shape: NDArray[np.int32]
    script_costs: NDArray[np.uint8]
    offsets: NDArray[np.uint16]
    slots: NDArray[np.int32]
    rarities: NDArray[np.uint8]


@cache
def text_model() -> TextModel:
    return TextModel(**load_arrays("text.npz"))


def languages_for(text: str) -> tuple[Languages, ...]:
    """Those that are worth trying: the families only tell Latin letters apart."""
    return tuple(Languages) if _LATIN_WORD.search(text) else (Languages.ANY,)


def usual_cost(words: str) -> float:
    """What good text of this length costs."""
    tuned, ideographs = weights(), len(re.findall(_IDEOGRAPH, words))
    letters = tuned.usual_letter * (len(words) - ideographs)
    return USUAL_WORD * (words.count(" ") + 1) + tuned.usual_ideograph * ideographs + letters


def least_costs(texts: Sequence[str], strict: bool) -> list[float]:
    """The bits of each text in the languages that fit it best."""
    tries = [languages_for(text) for text in texts]
    jobs = [(text, n, strict) for text, some in zip(texts, tries, strict=True) for n in some]
    costs = iter(costs_of(*zip(*jobs, strict=True)) if jobs else ())
    return [min(islice(costs, len(some))) for some in tries]


def excess_costs(texts: Sequence[str]) -> list[float]:
    """What each text costs in its best language, beyond what good text does."""
    best = least_costs(texts, strict=True)
    return [cost - usual_cost(text) for text, cost in zip(texts, best, strict=True)]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def keys_of(letters: NDArray[np.int32], languages: NDArray[np.uint64]) -> Keys:
    """Row n has the key of the n + 1 letters that end at each place, after the first few."""
    wide = letters.astype(np.uint64)
    wide += 1  # or a gap before an n-gram would not change its key
    size = len(wide) - ORDER + 1
    keys: Keys = np.ndarray((ORDER, size), np.uint64, wide, 8 * (ORDER - 1), (-8, 8)) * _POWERS
    keys[0] += languages * np.uint64(_MULTIPLIER)
    for order in range(1, ORDER):
        keys[order] += keys[order - 1]
    return keys


def split_keys(keys: Keys) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """A key's bucket, its slot before the bucket's offset is added, and its fingerprint."""
    bits = keys.view(np.int64)
    return bits >> (64 - BUCKET_BITS), (bits >> 26) & (2**SLOT_BITS - 1), (bits >> 12) & 0x3FFF


def _steps_of(keys: Keys) -> NDArray[np.int8]:
    model = text_model()
    buckets, slots, fingerprints = split_keys(keys)
    slots += model.offsets.take(buckets)
    entries = model.slots.take(slots)
    steps: NDArray[np.int8] = entries.astype(np.int8) * (entries >> 8 == fingerprints)
    return steps


@lru_cache(maxsize=8192)
def rarity_of(character: str) -> float:
    """The bits of a character with no context."""
    rarities = text_model().rarities
    return rarities.item(min(ord(character), len(rarities) - 1)) / STEPS_PER_BIT


def costs_of(
    texts: Sequence[str], languages: Sequence[int] = (), strict: Sequence[bool] = ()
) -> list[float]:
    """The bits of each text, under its `languages` (any, if none are given).

    In a `strict` text, a word beyond ASCII or with "?" cannot be priced as unknown.
    """
    costs: list[float] = []
    first = size = 0
    for last, text in enumerate(texts, 1):
        size += len(text) + 1
        if size > CHARACTERS_AT_ONCE or last == len(texts):
            costs += _costs(texts[first:last], languages[first:last], strict[first:last])
            first, size = last, 0
    return costs


def _gaps(*edges: int | NDArray[np.intp]) -> NDArray[np.intp]:
    joined: NDArray[np.intp] = np.concatenate(edges, axis=None)
    return joined[1:] - joined[:-1]


def _costs(texts: Sequence[str], languages: Sequence[int], strict: Sequence[bool]) -> list[float]:
    model = text_model()
    if len(texts[-1]) > 2 * CHARACTERS_AT_ONCE:
        cuts = range(0, len(texts[-1]), CHARACTERS_AT_ONCE)
        pieces = [texts[-1][cut : cut + CHARACTERS_AT_ONCE] for cut in cuts]
        whole = costs_of(pieces, [*languages[-1:]] * len(pieces), [*strict[-1:]] * len(pieces))
        return [*costs_of(texts[:-1], languages[:-1], strict[:-1]), sum(whole)]
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", " ") for text in texts)
    if "\xad" in joined:
        joined = _SOFT_HYPHEN.sub("", joined)
    padded = code_points(f"{_MARGIN}{joined}\0")
    letters, shapes, scripts, known, unknown = model.characters.take(padded, 1, mode="clip")
    # From here on, place 0 is the last of the margin, and each text ends with its own NUL.
    codes, scripts, known, unknown = (a[ORDER - 1 :] for a in (padded, scripts, known, unknown))
    starts = (codes == 0).nonzero()[0] + 1
    salts = np.zeros(1, np.uint64)
    if any(languages):
        salts = np.array([0, *languages], np.uint64).repeat(_gaps(0, starts))

    known += np.add.reduce(_steps_of(keys_of(letters, salts)), 0, np.int32)

    size = len(model.case_of_shape)
    cases = model.case_of_shape.take(shapes[ORDER - 3 : -2])
    cases[starts[:-1]] = _LOWER_CASE  # or the end of one text would change the cost of the next
    known += model.shape_costs.take(
        (cases * size + shapes[ORDER - 2 : -1]) * size + shapes[ORDER - 1 :]
    )
    written = scripts.nonzero()[0]
    scripts = scripts[written]
    known[written[1:]] += model.script_costs[scripts[:-1], scripts[1:]]

    tuned = weights()
    steps = codes[1:] - codes[:-1]
    is_foreseen = steps == 0
    is_foreseen[1:] |= (steps[1:] == 1) & (steps[:-1] == 1)  # a table of characters counts upwards
    unknown[1:][is_foreseen] = tuned.repeated_character * STEPS_PER_BIT
    words = (codes[:-1] <= 32).nonzero()[0] + 1
    as_unknown = np.add.reduceat(unknown, words) + tuned.unknown_word * STEPS_PER_BIT
    firsts = words.searchsorted(starts[:-1])
    if any(strict):
        is_strict = np.array(strict).repeat(_gaps(firsts, len(words)))
        as_unknown[
            is_strict & np.logical_or.reduceat((codes > 127) | (codes == ord("?")), words)
        ] = 2**30
    by_word = np.minimum(np.add.reduceat(known, words), as_unknown)
    bits: list[float] = (np.add.reduceat(by_word, firsts) / STEPS_PER_BIT).tolist()
    return bits
