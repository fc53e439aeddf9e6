"""Fit the scan: how much likelier each pair of characters is in damaged than in sound text."""

import random
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, LOST, UTF8, WESTERN, decode, is_single_byte
from scrapy_charset.kernels.layout import STEPS_PER_BIT
from scrapy_charset.model.channels import Channel, channels, rows
from scrapy_charset.model.hypotheses import family_of, language_share
from training import shapes
from training.damage import languages_in, misread, passed_on, worn
from training.languages import languages, words_of
from training.smoothing import Floats, pair_counts

CHARACTERS = 60_000
MOST_AGAINST, MOST_FOR = -4, 14
# Between two ASCII characters the evidence fades, so that far-apart oddities do not add up.
FADING = -1
# What any pair may turn up in sound text, alone and as a share of its characters' frequencies.
LEAST_SHARE, ANY_NEIGHBOUR = 2e-6, 0.01
LEAST_DAMAGED_SHARE = 1e-6
RATIO_CLASSES = (-4, -2, -1, 0, 1, 2, 3, 5, 7)

# What a pair gets that is next to never sound, and one that is just worth a look.
CERTAIN, WORTH_A_LOOK = 30, 2
COMMON_CHANNEL = 5
END_OF_FIELD = -8 * STEPS_PER_BIT
LARGE = 8
AT_END_OF_WORD = 6
COMMON_TABLE = 7
FEWEST_PAIRS = 20_000
MARKS = "\xa0\xad“”„‘’«»–—…·•\u3000、。，：；！？（）「」『』【】《》［］＝＆／・"
MARKS_BESIDE_WORDS = "\xa0\xad“”‘’«»–—…"
OPENING_MARKS = "„¿¡©"

_ASCII_FOLD = {"<": "\0\n\r>", " ": "\t", "0": "123456789", '"': "'", ".": ",:!)", "/": "#$%*+=(-"}


def fit(texts: Mapping[str, str]) -> dict[str, NDArray[np.generic]]:
    # Pages have more capitals, and more rare words and names, than the made-up text has.
    sound = [code_units(text + text[: len(text) // 3].upper()) for text in texts.values()]
    sound += [code_units(" ".join(map(str.title, words_of(name)))) for name in languages()]
    damaged = [(code_units(text), rarity) for text, rarity in _damaged(texts)]
    symbol_of = _symbols(sound[: len(texts)], [units for units, _ in damaged])
    size, ascii_ = symbol_of.max() + 1, np.ix_(symbol_of[:128], symbol_of[:128])

    def shares(units: NDArray[np.uint16]) -> Floats:
        counts = pair_counts(symbol_of[units], size)
        counts[ascii_] = 0
        found: Floats = counts / max(counts.sum(), FEWEST_PAIRS)
        return found

    in_sound = np.full((size, size), LEAST_SHARE)
    in_large = in_sound.copy()
    is_large = [language_share(name) >= LARGE for name in texts]
    for units, counts_as_large in zip_longest(sound, is_large):
        found = shares(units)
        found += ANY_NEIGHBOUR * np.outer(found.sum(1), found.sum(0))
        in_sound = np.maximum(in_sound, found)
        in_large = np.maximum(in_large, found) if counts_as_large else in_large
    in_damaged = np.full((size, size), LEAST_DAMAGED_SHARE)
    for units, rarity in damaged:
        in_damaged = np.maximum(in_damaged, shares(units) * 2 ** (-rarity / 2))
    bits = np.clip(np.log2(in_damaged / in_sound), MOST_AGAINST, MOST_FOR)
    # A pair that is sound only in a small language, as "ið" is, is just worth a look.
    twins = np.isin(np.arange(size), symbol_of[code_units(_latin_twins())])
    is_common_damage = (in_damaged > 20 * in_large) & (in_damaged > 5e-4) & (twins | twins[:, None])
    bits = np.where(is_common_damage, np.maximum(bits, WORTH_A_LOOK), bits)
    # Only a pair that sound text is known to have can be certainly sound.
    bits = np.where(in_sound < 2 * LEAST_SHARE, np.maximum(bits, WORTH_A_LOOK), bits)
    bits = np.where(_is_typography(symbol_of), np.minimum(bits, 0), bits)
    bits = np.maximum(bits, _of_utf8(symbol_of, in_sound, in_damaged))
    never_sound = symbol_of[[*range(0x80, 0xA0), ord(LOST)]]
    bits[:, never_sound] = bits[never_sound] = CERTAIN
    steps = np.rint(bits * STEPS_PER_BIT).astype(np.int8)
    steps[ascii_] = FADING
    steps[symbol_of[ord("<")], symbol_of[:128]] = END_OF_FIELD
    # All characters beyond the first plane share the last place. A surrogate is never sound.
    symbol_of = np.append(symbol_of, symbol_of[0xDC00])
    symbol_of[0xD800:0xE000] = symbol_of[ord(LOST)]
    return {"symbols": symbol_of.astype(np.uint16), "evidence": steps}


def code_units(text: str) -> NDArray[np.uint16]:
    return np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")


def _latin_twins() -> str:
    """The characters that another Latin encoding's letters often become."""
    return "".join(
        seen
        for row in channels()
        if row.written != UTF8 and row.read == WESTERN and row.rarity < COMMON_CHANNEL
        if family_of(languages_in(row.written)[0]) and is_single_byte(row.written)
        for seen, meant in zip(
            *(decode(HIGH_BYTES, n) for n in (row.read, row.written)), strict=True
        )
        if meant.isalpha() and meant != seen
    )


def _is_typography(symbol_of: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Pairs that sound text is full of, in more forms than any made-up text has."""
    size = symbol_of.max() + 1
    is_letter, is_plain, is_mark = (np.zeros(size, bool) for _ in range(3))
    is_letter[symbol_of[[code for code in range(0x10000) if shapes.script_of(code)]]] = True
    is_plain[symbol_of[:128]] = True
    is_mark[symbol_of[code_units(MARKS)]] = True
    is_gap = (is_plain & ~is_letter) | is_mark
    found: NDArray[np.bool_] = np.outer(~is_letter, is_gap) | np.outer(is_gap, ~is_letter)
    found |= np.diag(~is_letter)
    # Abbreviations start and end in any letter. Amid Latin ones, these letters are odd enough.
    is_other = np.zeros(size, bool)
    is_other[symbol_of[[code for code in range(0x370, 0x1100) if shapes.script_of(code)]]] = True
    found |= np.outer(is_other, is_gap) | np.outer(is_gap, is_other)
    found[symbol_of[code_units(OPENING_MARKS)]] |= is_letter & is_plain
    for mark in symbol_of[code_units(MARKS_BESIDE_WORDS)]:
        found[mark] = found[:, mark] = True
    private = symbol_of[0xE000:0xF900]
    found[private] = found[:, private] = False
    return found


def _of_utf8(symbol_of: NDArray[np.intp], in_sound: Floats, in_damaged: Floats) -> Floats:
    """Two characters that spell UTF-8 are worth a look, unless sound text has them too."""
    bits = np.full(in_sound.shape, -np.inf)

    def symbols(text: str) -> NDArray[np.intp]:
        return symbol_of[code_units(text)]

    for channel in channels():
        if (
            channel.written == UTF8
            and UTF8 not in channel.then
            and is_single_byte(channel.read)
            and channel.rarity < COMMON_TABLE
        ):
            leads = _seen(bytes(range(0xC2, 0xF1)), channel)
            tails = symbols(_seen(bytes(range(0x80, 0xC0)), channel))
            if channel.case:  # some sites put a soft hyphen after every syllable
                tails = tails[tails != symbols("\xad")]
            pairs = np.ix_(symbols(leads.lower() if channel.case else leads), tails)
            if_unusual = np.where(in_damaged[pairs] > 2e-4, CERTAIN, MOST_FOR)
            found = np.where(in_sound[pairs] < 4 * LEAST_SHARE, if_unusual, -np.inf)
            if (
                channel.read != WESTERN or channel.then
            ):  # any word of its own script can end before one of these
                closers = np.isin(tails, symbols(MARKS_BESIDE_WORDS))
                found[:, closers] = np.minimum(found[:, closers], AT_END_OF_WORD)
            bits[pairs] = np.maximum(bits[pairs], found)
            if channel is channels()[0]:
                bits[pairs] = np.maximum(bits[pairs], WORTH_A_LOOK)
                # The first bytes of nearly all Latin, Greek and Cyrillic text, and of punctuation.
                bits[np.ix_(symbols("ÂÃÄÅÎÏÐÑ"), tails)] = CERTAIN
                bits[np.ix_(symbols(ascii_lowercase), symbols("ÂÃÄÅ"))] = CERTAIN
                bits[symbols("â"), symbols("€")] = CERTAIN
                # In NFD, a first byte ends in its accent.
                accents = np.ix_(symbols("\u0300\u0301\u0302\u0303\u0308\u030a"), tails)
                bits[accents] = np.maximum(bits[accents], MOST_FOR)
    return bits


def _seen(data: bytes, channel: Channel) -> str:
    return passed_on(decode(data, channel.read), channel).replace("_", "")


def _damaged(texts: Mapping[str, str]) -> Iterator[tuple[str, float]]:
    rng = random.Random(0)
    everyone = "".join(t[: int(4000 * language_share(n) ** 0.5)] for n, t in texts.items())
    for mark in filter(str.isalpha, rows()["destroyed"]["marks"]):
        yield re.sub("[^\0-\x7f]", mark, everyone), 0
    for channel in channels():
        if channel.written != UTF8:
            guests = [] if is_single_byte(channel.written) else ["ru", "en"]
            for language in (*languages_in(channel.written), *guests):
                rarity = channel.rarity + 2 * (language in ("en", "de"))
                yield misread(texts[language][: 5 * CHARACTERS], channel), rarity
            continue
        yield misread(everyone, channel), channel.rarity
        for language in (
            texts if channel.read == WESTERN else [*languages_in(channel.read), "de", "fr"]
        ):
            yield (garbled := misread(texts[language][:CHARACTERS], channel)), channel.rarity
            if channel.table == WESTERN:
                pieces = re.findall("(?s).{1,500}", garbled)
                yield "".join(worn(piece, rng) for piece in pieces), 0
                yield re.sub("(?<=[À-ï])[^\0-\x7f]", "&;", garbled), 4


def _symbols(
    sound: list[NDArray[np.uint16]], damaged: list[NDArray[np.uint16]]
) -> NDArray[np.intp]:
    """A character of a single-byte table is a symbol. Others go by kind and by suspicion."""

    def peak(texts: list[NDArray[np.uint16]]) -> Floats:
        counts = (np.bincount(units[units > 127], minlength=0x10000) for units in texts)
        highest = np.full(0x10000, LEAST_SHARE)
        for found in counts:
            highest = np.maximum(highest, found / max(found.sum(), 20_000))
        return highest

    in_sound = peak(sound)
    classes = np.digitize(np.log2(peak(damaged) / in_sound), RATIO_CLASSES)
    tables = {channel.read for channel in channels() if is_single_byte(channel.read)}
    own = {c for table in tables for c in decode(HIGH_BYTES, table)} | set(map(chr, range(0xA0)))
    own.update(*(misread("ãçèéêîñôö", row) for row in channels() if UTF8 in row.then))
    folded = {c: kept for kept, others in _ASCII_FOLD.items() for c in others}

    def name(code: int) -> str:
        if (character := chr(code)) in own or character == LOST:
            return folded.get(character, character)
        kind = shapes.script_of(code) or shapes.kind_of(code)
        if kind in ("CJK", "HANGUL"):
            is_kana = 0x3040 <= code < 0x3100
            return f"{kind} {is_kana} {classes[code]} {in_sound[code] > 2e-5}"
        return f"{kind} {classes[code] // 3}"

    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name(code), len(numbers)) for code in range(0x10000)])
