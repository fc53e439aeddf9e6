"""Fit the text model: its letters, its shapes, its scripts and the price of a drawn word."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.kernels import layout
from scrapy_charset.kernels.costs import bucket_of, fingerprint_of, home_of
from scrapy_charset.model.hypotheses import families, language_share
from training import letter_grams, shapes
from training.languages import languages, words_of
from training.letter_grams import Keys
from training.pages import SPACE_SHARES, as_written, in_half_width, letter_lists
from training.smoothing import Floats, blend, code_points, normalised

MOST_GRAMS = {
    "any": 480_000, "unknown": 45_000, "western": 170_000, "central": 220_000, "baltic": 60_000,
    "turkish": 35_000, "chinese": 45_000, "traditional": 45_000, "japanese": 50_000,
}  # fmt: skip
# A longer context would learn the words of the known languages, which an unknown one does not have.
UNKNOWN_ORDER = 3
BUCKETS, SPARE_SLOTS = 2**18, 1.03
# Headlines and names hold more rare words than running text does.
FLATTENING = 0.7
# Every language's pages hold some English, and German pages hold names from all of Europe.
GUEST_SHARE = 0.03
PHRASES = 250_000
LETTER_LIST_SHARE = 5e-5
# Bits for the first letter of a text that is not Latin, and for each later change of script.
OTHER_SCRIPT, RARE_SCRIPT, CHANGE_OF_SCRIPT = 3.0, 13.0, 4.0
UNSEEN_SYMBOLS_SHARE = 0.1
# In a drawn word: the bits of a character, less the more common it is, within these bounds.
LONE_ASCII, LEAST_LONE, MOST_LONE, LONE_NON_CHARACTER = 6.0, 9.0, 14.0, 26.0
MOST_LONE_IDEOGRAPH = 20.0
# Latin, Greek and Cyrillic. People type one for another, and spammers do so on purpose.
HOMOGLYPHS = (
    "ABCEHIKMNOPTXYZaceiopxy",
    "ΑΒ ΕΗΙΚΜΝΟΡΤΧΥΖ    ο   ",
    "АВСЕНІКМ ОРТХ  асеіорху",
)
WORD_ENDINGS = "”“’‘»«›…–—™®©°²³¹¼½¾±´¨·•†\xa0"

Arrays = dict[str, NDArray[np.generic]]


def fit_letters() -> tuple[Arrays, Floats]:
    """The n-grams of all families, and how often each letter is written."""
    script_of = shapes.table("script")[1]
    members = {"any": languages(), "unknown": languages(), **families()}
    grams, masses = [], np.zeros(0)
    for number, (name, some) in enumerate(members.items()):
        is_unknown = number == layout.UNKNOWN_LANGUAGE
        pool = _plain_pool() if is_unknown else _pool(some, script_of)
        longest = UNKNOWN_ORDER if is_unknown else layout.ORDER
        grams.append(letter_grams.fit(pool, number, script_of, _flat(), MOST_GRAMS[name], longest))
        if number == layout.ANY_LANGUAGE:
            codes = np.minimum(code_points("".join(pool)), layout.LAST_CODE)
            weights = np.repeat(list(pool.values()), list(map(len, pool)))
            masses = np.bincount(codes, weights, shapes.CODE_POINTS).astype(float)
    offsets, slots = _perfect_hash(*map(np.concatenate, zip(*grams, strict=True)))
    return {"offsets": offsets, "grams": slots}, masses


def fit_characters(pages: Iterable[str], masses: Floats) -> Arrays:
    script_of = shapes.table("script")[1]
    text = "\0".join(pages).replace("<>", " ")
    codes = np.minimum(code_points(text), layout.LAST_CODE)
    seen = np.bincount(codes, minlength=shapes.CODE_POINTS).astype(float)
    shape_costs, case_of_shape, in_shape = _shapes(codes, seen)
    letter_of, everything = _letters(), range(shapes.CODE_POINTS)
    plain = np.array([shapes.plain_letter_of(code) for code in everything], np.int32)
    shares = np.where(letter_of, normalised(masses)[letter_of], (seen + 3) / seen.sum())
    rarities = _steps(-np.log2(shares + 2.0**-28))
    columns = {
        layout.LETTER: letter_grams.short_letters(letter_of),
        layout.PLAIN_LETTER: letter_grams.short_letters(plain),
        layout.SHAPE: shapes.table("shape")[1],
        layout.SCRIPT: np.where(plain == layout.NO_PLAIN_LETTER, layout.NO_SCRIPT, script_of),
        layout.BASE_COST: _steps(-np.log2(np.where(letter_of, _flat(), in_shape))),
        layout.LONE_COST: _lone_costs(seen),
        layout.RARITY: rarities,
        layout.TRAITS: np.array([_traits(chr(code)) for code in everything]),
    }
    in_script = np.bincount(script_of, seen).astype(float)
    blocks = rarities[:-1].reshape(-1, 64)
    return {
        "characters": np.stack([columns[n] for n in range(layout.COLUMNS)], 1).astype(np.uint16),
        "shape_costs": _steps(shape_costs),
        "homoglyphs": _homoglyphs(),
        "case_of_shape": case_of_shape.astype(np.uint8),
        "script_costs": _steps(_script_costs(in_script)),
        "commonest": (blocks.argmin(1) + 64 * np.arange(len(blocks))).astype(np.int32),
    }


def _letters() -> NDArray[np.int32]:
    return np.array([shapes.letter_of(code) for code in range(shapes.CODE_POINTS)], np.int32)


def _flat() -> Floats:
    """Each letter's share of its script, before anything is known."""
    script_of = shapes.table("script")[1]
    is_folded = _letters() == np.arange(shapes.CODE_POINTS)
    flat: Floats = 1 / np.maximum(np.bincount(script_of, is_folded), 1)[script_of]
    return flat


def _traits(character: str) -> int:
    return (
        layout.IS_CAPITAL * character.isupper()
        + layout.ENDS_WORDS * (character in WORD_ENDINGS)
        + layout.IS_IDEOGRAPH * ("\u2e80" <= character <= "\uff60")
        + layout.CLOSES * _closes_the_one_before(character)
    )


def _closes_the_one_before(character: str) -> bool:
    return unicodedata.category(character) in ("Pe", "Pf") and (
        unicodedata.category(chr(ord(character) - 1)) in ("Ps", "Pi")
    )


def alphabets() -> dict[str, str]:
    """For each language, its commonest letter, which shows its script, and those beyond ASCII."""
    found = {}
    for language in languages():
        shares: dict[str, float] = defaultdict(float)
        for word, share in words_of(language).items():
            for letter in word:
                shares[letter] += share
        letters = [c for c, n in shares.items() if n > 3e-4 and 127 < ord(c) < layout.ALPHABET_SIZE]
        found[language] = max(shares, key=shares.__getitem__) + "".join(sorted(letters))
    return found


def _steps(bits: Floats) -> NDArray[np.uint8]:
    steps: NDArray[np.uint8] = np.clip(np.rint(bits * layout.STEPS_PER_BIT), 0, 160).astype("u1")
    return steps


def _plain_pool() -> dict[str, float]:
    """An unknown language is as likely to resemble a small one as a large one."""
    script_of, pool = shapes.table("script")[1], defaultdict[str, float](float)
    plain = {code: chr(shapes.plain_letter_of(code)) for code in range(0x80, 0x2000)}
    plain = {code: letter.strip("\1") for code, letter in plain.items()}
    for language in languages():
        words = {w: n**0.5 for w, n in nlargest(5000, words_of(language).items(), itemgetter(1))}
        scale = min(len(words), 3000) ** 0.5 / sum(words.values())
        for word, share in words.items():
            for run in _in_one_script(word.translate(plain), script_of):
                pool[run] += share * scale
    return pool


def _in_one_script(word: str, script_of: NDArray[np.int32]) -> Iterable[str]:
    if word.isascii():
        return [word] if word else []
    runs = groupby(word, lambda c: script_of[min(ord(c), layout.LAST_CODE)])
    return ["".join(run) for script, run in runs if script]


def _pool(members: list[str], script_of: NDArray[np.int32]) -> dict[str, float]:
    """The words of some languages. Small languages get far more than their share."""
    masses = {n: (min(len(words_of(n)), 30_000) * language_share(n) ** 0.5) ** 0.5 for n in members}
    # Scripts with thousands of characters need more n-grams, and get them by their mass.
    masses |= {name: 2 * masses[name] for name in SPACE_SHARES if name in masses}
    for guest in ("en", "de"):
        masses.setdefault(guest, GUEST_SHARE * sum(masses.values()))
    pool: dict[str, float] = defaultdict(float)
    for language, mass in masses.items():
        words = _as_on_pages(language)
        scale = mass / sum(words.values())
        for word, share in words.items():
            for run in _in_one_script(word, script_of):
                pool[run] += share * scale
    return pool


def _as_on_pages(language: str) -> Mapping[str, float]:
    words = {word: share**FLATTENING for word, share in words_of(language).items()}
    words |= dict.fromkeys(letter_lists(language), LETTER_LIST_SHARE**FLATTENING)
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
        yield as_written(word, language)[len(word) :], 0.5
    if language == "el":  # as it is written in capitals
        bare = unicodedata.normalize("NFD", word).replace("\u0301", "").replace("ς", "σ")
        yield unicodedata.normalize("NFC", bare), 0.2
    if language == "ja" and max(kana := in_half_width(word)) > min(kana) >= "\uff66":
        yield kana, 0.3
    if language == "he":  # in visual order, as old pages have it
        yield word[::-1], 0.02
    if language == "vi":
        yield as_written(word, language), 0.1
    if language == "tr":  # a capital I is folded to i, whichever it was
        yield word.replace("ı", "i"), 0.03


def _perfect_hash(
    keys: Keys, bits: Floats, deposits: Floats
) -> tuple[NDArray[np.uint16], NDArray[np.int32]]:
    """Each bucket of keys gets the first offset at which all its slots are free."""
    homes = int(len(keys) * SPARE_SLOTS)
    costs = np.rint(bits * layout.STEPS_PER_BIT).astype(int) + layout.COST_OFFSET
    # Some are whole units, and the last digit of a logarithm differs between processors.
    units = np.round(deposits * layout.STEPS_PER_BIT / layout.DEPOSIT_UNIT, 6)
    units = np.clip(np.ceil(units), 0, 63)
    costs |= units.astype(int) << layout.DEPOSIT_SHIFT
    members: dict[int, dict[int, int]] = defaultdict(dict)
    for key, cost in zip(keys.tolist(), costs.tolist(), strict=True):
        entry = fingerprint_of(key) << layout.FINGERPRINT_SHIFT | cost
        members[bucket_of(key)].setdefault(home_of(key, homes), entry)
    offsets, slots = np.zeros(BUCKETS, np.uint16), np.zeros(homes + 2**16, np.int32)
    for bucket, group in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        places = np.array(list(group))
        for first in range(0, 2**16, 128):
            taken = slots[places[:, None] + np.arange(first, first + 128)].any(0)
            if not taken.all():
                break
        offsets[bucket] = offset = first + taken.argmin()
        slots[places + offset] = list(group.values())
    return offsets, slots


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
    counts = np.bincount(triples, minlength=5 * size**2).reshape(5, size, size).astype(float)
    counts[layout.FIRST_CASE] = pairs = counts.sum(0)

    members = np.eye(len(kind_names))[kind_of]
    is_noise = np.isin(names, ("control", "unassigned"))
    totals = pairs.sum(0) + np.where(is_noise, 0.5, 60)
    in_kind = totals / (totals @ members)[kind_of]
    anywhere = np.tile(normalised(totals @ members), (len(kind_names), 1))
    after_kind = blend(members.T @ pairs @ members, anywhere, least=0.0005)
    after_shape = blend(pairs @ members, after_kind[kind_of], least=0.02)
    after = blend(pairs, after_shape[:, kind_of] * in_kind, least=0.02)
    shares = blend(counts, np.tile(after, (5, 1, 1)), least=0.05)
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
    return 2 if shape == "space" else 3


def _script_costs(seen: Floats) -> Floats:
    is_latin = np.arange(len(seen)) == layout.LATIN
    first = np.where(is_latin, 0, np.where(seen > 20_000, OTHER_SCRIPT, RARE_SCRIPT))
    costs = np.tile(first + CHANGE_OF_SCRIPT, (len(seen), 1))
    costs[np.ix_(~is_latin, ~is_latin)] += CHANGE_OF_SCRIPT
    full, half = map(shapes.table("script")[0].index, ("CJK", "HALFWIDTH"))
    costs[full, half] = costs[half, full] = 2 * CHANGE_OF_SCRIPT  # both are Japanese
    np.fill_diagonal(costs, 0)
    costs[layout.START_OF_TEXT] = first
    return costs


def _homoglyphs() -> NDArray[np.uint16]:
    """For each letter up to the end of Cyrillic, its look-alikes in the three alphabets."""
    found = np.zeros((layout.ALPHABETS_END, len(HOMOGLYPHS)), np.uint16)
    for alike in zip(*HOMOGLYPHS, strict=True):
        for letter in "".join(alike).replace(" ", ""):
            found[ord(letter)] = [ord(other.strip() or "\0") for other in alike]
    return found


def _lone_costs(seen: Floats) -> NDArray[np.uint8]:
    bits = np.clip(-0.75 * np.log2((seen + 1) / seen[128:].sum()), LEAST_LONE, MOST_LONE)
    bits[:128] = LONE_ASCII
    # Among thousands of characters, a rare one is no cheaper for being drawn.
    names, script_of = shapes.table("script")
    is_of_many = np.isin(names, ("CJK", "HANGUL"))[script_of]
    bits[is_of_many] = np.clip(
        -np.log2((seen + 1) / seen[128:].sum()), LEAST_LONE, MOST_LONE_IDEOGRAPH
    )[is_of_many]
    names, kind_of = shapes.table("kind")
    # What people draw with: boxes, and half-width kana.
    bits[0x2500:0x25A0] = bits[0xFF61:0xFFA0] = LEAST_LONE
    bits[np.isin(names, ("control", "unassigned"))[kind_of]] = LONE_NON_CHARACTER
    bits[np.isin(names, "private")[kind_of]] = MOST_LONE  # the pictures of icon fonts
    bits[list(b"\0\t\n\r ")] = 1
    return _steps(bits)
