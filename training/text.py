"""Fit the text model: its letters, its shapes, its scripts and the price of an unknown word."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.hypotheses import language_share
from scrapy_charset.model.pair_model import STEPS_PER_BIT
from scrapy_charset.model.text_model import (
    BUCKET_BITS,
    SLOT_BITS,
    Keys,
    Languages,
    code_points,
    split_keys,
)
from training import letter_grams, shapes
from training.languages import languages, words_of
from training.pages import SPACE_SHARES, as_written, in_half_width
from training.smoothing import Floats, blend, normalised

FAMILIES = {
    Languages.WESTERN: "en de fr es pt it nl sv da nb fi ca is et gl sq af id",
    Languages.CENTRAL: "pl cs sk hu hr sl ro",
    Languages.BALTIC: "lt lv et",
    Languages.TURKISH: "tr",
}
MOST_GRAMS = {
    Languages.ANY: 740_000,
    Languages.WESTERN: 90_000,
    Languages.CENTRAL: 90_000,
    Languages.BALTIC: 35_000,
    Languages.TURKISH: 20_000,
}
# Headlines and names hold more rare words than running text does.
FLATTENING = 0.7
# Every language's pages hold some English, and German pages hold names from all of Europe.
GUEST_SHARE = 0.03
PHRASES = 250_000
# Bits for the first letter of a text that is not Latin, and for each later change of script.
OTHER_SCRIPT, RARE_SCRIPT, CHANGE_OF_SCRIPT = 3.0, 13.0, 4.0
UNSEEN_SYMBOLS_SHARE = 0.1
# In an unknown word: the bits of a character, less the more common it is, within these bounds.
LONE_ASCII, LEAST_LONE, MOST_LONE, LONE_NON_CHARACTER = 6.0, 9.0, 14.0, 26.0

Arrays = dict[str, NDArray[np.generic]]


def fit(pages: Iterable[str]) -> Arrays:
    script_names, script_of = shapes.table("script")
    letter_of = np.array([shapes.letter_of(code) for code in range(shapes.CODE_POINTS)], np.int32)
    is_folded = letter_of == np.arange(len(letter_of))
    flat = 1 / np.maximum(np.bincount(script_of, is_folded), 1)[script_of]
    pools = {family: _pool(family, script_of) for family in MOST_GRAMS}
    grams = [
        letter_grams.fit(pools[family], family, script_of, flat, most)
        for family, most in MOST_GRAMS.items()
    ]
    offsets, slots = _perfect_hash(*map(np.concatenate, zip(*grams, strict=True)))
    codes = np.minimum(code_points("\0".join(pages).replace("<>", "\0")), shapes.CODE_POINTS - 1)
    seen = np.bincount(codes, minlength=shapes.CODE_POINTS).astype(float)
    shape_costs, case_of_shape, in_shape = _shapes(codes, seen)
    costs = -np.log2(np.where(letter_of, flat, in_shape))
    columns = (letter_of, shapes.table("shape")[1], script_of, _steps(costs), _lone_costs(seen))
    return {
        "characters": np.stack(columns).astype(np.int32),
        "shape_costs": _steps(shape_costs).ravel(),
        "case_of_shape": case_of_shape,
        "script_costs": _steps(
            _script_costs(script_names, np.bincount(script_of, seen).astype(float))
        ),
        "offsets": offsets,
        "slots": slots,
        "rarities": _steps(_rarities(pools[Languages.ANY], letter_of, seen)),
    }


def alphabets() -> dict[str, str]:
    """For each language, its letters beyond ASCII, and after a space those that are words."""
    found = {}
    for language in languages():
        words = words_of(language)
        shares: dict[str, float] = defaultdict(float)
        for word, share in words.items():
            for letter in word:
                shares[letter] += share
        letters = sorted(c for c, share in shares.items() if share > 3e-4 and "\x7f" < c < "\u2e80")
        alone = [c for c in letters if words.get(c, 0) > 3e-4]
        found[language] = f"{''.join(letters)} {''.join(alone)}"
    return found


def _steps(bits: Floats) -> NDArray[np.uint8]:
    steps: NDArray[np.uint8] = np.clip(np.rint(bits * STEPS_PER_BIT), 0, 160).astype(np.uint8)
    return steps


def _pool(family: Languages, script_of: NDArray[np.int32]) -> dict[str, float]:
    """The words of a family's languages. Small languages get far more than their share."""
    members = FAMILIES[family].split() if family else languages()
    masses = {n: (min(len(words_of(n)), 30_000) * language_share(n) ** 0.5) ** 0.5 for n in members}
    # Scripts with thousands of characters need more n-grams, and get them by their mass.
    masses |= {name: 4 * masses[name] for name in SPACE_SHARES if name in masses}
    for guest in ("en", "de"):
        masses.setdefault(guest, GUEST_SHARE * sum(masses.values()))
    pool: dict[str, float] = defaultdict(float)
    for language, mass in masses.items():
        words = _as_on_pages(language)
        scale = mass / sum(words.values())
        for word, share in words.items():
            for script, run in groupby(word, lambda c: script_of[min(ord(c), len(script_of) - 1)]):
                if script:
                    pool["".join(run)] += share * scale
    return pool


def _as_on_pages(language: str) -> Mapping[str, float]:
    words = {word: share**FLATTENING for word, share in words_of(language).items()}
    if language in SPACE_SHARES:
        rng = random.Random(language)
        drawn = rng.choices(list(words), list(words_of(language).values()), k=3 * PHRASES)
        ends = max(SPACE_SHARES[language], 0.25)
        text = "".join(word + " " * (rng.random() < ends) for word in drawn)
        scale = PHRASES / 8 / sum(words.values())
        words = {word: share * scale for word, share in words.items()}
        for phrase in text.split():
            words[phrase] = words.get(phrase, 0) + 1
    for word, share in list(words.items()):
        for spelling, part in _spellings(word, language):
            if spelling != word:
                words[spelling] = words.get(spelling, 0) + share * part
    return words


def _spellings(word: str, language: str) -> Iterable[tuple[str, float]]:
    if language in ("ro", "fa", "ur"):
        yield as_written(word, language)[len(word) :], 1.0
    if language == "el":  # as it is written in capitals
        bare = unicodedata.normalize("NFD", word).replace("\u0301", "").replace("ς", "σ")
        yield unicodedata.normalize("NFC", bare), 0.2
    if language == "ja" and max(kana := in_half_width(word)) > min(kana) >= "\uff66":
        yield kana, 0.3
    if language == "tr":  # a capital I is folded to i, whichever it was
        yield word.replace("ı", "i"), 0.03


def _perfect_hash(keys: Keys, bits: Floats) -> tuple[NDArray[np.uint16], NDArray[np.int32]]:
    """Each bucket of keys gets the first offset at which all its slots are free."""
    steps = np.clip(np.rint(bits * STEPS_PER_BIT), -127, 127).astype(np.int64)
    keys, steps = keys[steps != 0], steps[steps != 0]
    buckets, homes, fingerprints = split_keys(keys)
    entries = (fingerprints << 8 | steps & 0xFF).tolist()
    members: dict[int, dict[int, int]] = defaultdict(dict)
    for bucket, home, entry in zip(buckets.tolist(), homes.tolist(), entries, strict=True):
        members[bucket].setdefault(home, entry)
    offsets, slots = [0] * 2**BUCKET_BITS, [0] * (2**SLOT_BITS + 2**16)
    for bucket, group in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        offset = next(n for n in range(2**16) if not any(slots[home + n] for home in group))
        offsets[bucket] = offset
        for home, entry in group.items():
            slots[home + offset] = entry
    return np.array(offsets, np.uint16), np.array(slots, np.int32)


def _shapes(codes: NDArray[np.uint32], seen: Floats) -> tuple[Floats, NDArray[np.int32], Floats]:
    """A shape's cost after a case and a shape, each shape's case, and the shares within shapes."""
    names, shape_of = shapes.table("shape")
    kind_names, kind_of_code = shapes.table("kind")
    size = len(names)
    kind_of = np.zeros(size, int)
    kind_of[shape_of] = kind_of_code
    is_letter = np.isin(names, shapes.LETTER_SHAPES)
    case_of = np.array([_case(name) for name in names], np.int32)
    sequence = shape_of[codes].astype(np.intp)
    triples = (case_of[sequence[:-2]] * size + sequence[1:-1]) * size + sequence[2:]
    counts = np.bincount(triples, minlength=4 * size**2).reshape(4, size, size).astype(float)

    pairs, members = counts.sum(0), np.eye(len(kind_names))[kind_of]
    is_noise = np.isin(names, ("control", "unassigned"))
    totals = pairs.sum(0) + np.where(is_noise, 0.5, 60)
    in_kind = totals / (totals @ members)[kind_of]
    anywhere = np.tile(normalised(totals @ members), (len(kind_names), 1))
    after_kind = blend(members.T @ pairs @ members, anywhere, least=0.0005)
    after_shape = blend(pairs @ members, after_kind[kind_of], least=0.02)
    after = blend(pairs, after_shape[:, kind_of] * in_kind, least=0.02)
    shares = blend(counts, np.tile(after, (4, 1, 1)), least=0.05)
    # Whether a word goes on is for its letters to say.
    goes_on = shares[:, :, is_letter].sum(2, keepdims=True)
    end = letter_grams.WORD_END
    scale = np.where(is_letter, (1 - end) / goes_on, end / (1 - goes_on))
    shares[:, is_letter] *= scale[:, is_letter]
    shares[:, ~is_letter] *= np.where(is_letter, 1 - end, 1)

    flat = 1 / np.bincount(shape_of)[shape_of]
    total = np.bincount(shape_of, seen)[shape_of]
    unseen = np.where(total, UNSEEN_SYMBOLS_SHARE, 1)
    return -np.log2(shares), case_of, (1 - unseen) * seen / np.maximum(total, 1) + unseen * flat


def _case(shape: str) -> int:
    if shape in shapes.LETTER_SHAPES:
        return 1 if shape.endswith("upper") else 0
    return 2 if shape in (" ", shapes.EDGE) else 3


def _script_costs(names: list[str], seen: Floats) -> Floats:
    is_latin = np.array(names) == "LATIN"
    first = np.where(is_latin, 0, np.where(seen > 20_000, OTHER_SCRIPT, RARE_SCRIPT))
    costs = np.tile(first + CHANGE_OF_SCRIPT, (len(names), 1))
    costs[np.ix_(~is_latin, ~is_latin)] += CHANGE_OF_SCRIPT
    np.fill_diagonal(costs, 0)
    costs[names.index(shapes.EDGE)] = first
    costs[:, names.index(shapes.EDGE)] = 0
    return costs


def _rarities(words: Mapping[str, float], letter_of: NDArray[np.int32], seen: Floats) -> Floats:
    codes = np.minimum(code_points("".join(words)), len(seen) - 1)
    masses = np.bincount(codes, np.repeat(list(words.values()), list(map(len, words))), len(seen))
    shares = np.where(
        letter_of, normalised(masses.astype(float))[letter_of], (seen + 3) / seen.sum()
    )
    bits: Floats = -np.log2(shares + 2.0**-28)
    return bits


def _lone_costs(seen: Floats) -> NDArray[np.uint8]:
    bits = np.clip(-0.75 * np.log2((seen + 1) / seen[128:].sum()), LEAST_LONE, MOST_LONE)
    bits[:128] = LONE_ASCII
    names, kind_of = shapes.table("kind")
    bits[np.isin(names, ("control", "unassigned", "private"))[kind_of]] = LONE_NON_CHARACTER
    bits[list(b"\0\t\n\r ")] = 1
    return _steps(bits)
