"""Text that looks like a web page's: words in their cases, among markup and typography."""

import random
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

from scrapy_charset.model.hypotheses import hypotheses, language_share
from training.languages import words_of
from training.vocabulary import UNSPACED, vocabulary

UPPERCASE_SHARE = 0.05
# Quoted titles and brands are often in capitals.
UPPERCASE_HEADING_SHARE = 0.08
CAPITALISED_SHARE = 0.06
CURLY_APOSTROPHE_SHARE = 0.5
# Symbols also turn up where no pattern has them: in URLs, in scripts, as bullets.
ANYWHERE_SHARE = 0.15
# Names from other languages of the same script, and English among other scripts.
GUEST_SHARE = 0.003
ENGLISH_SHARE = 0.03
# Hebrew and Arabic with vowel marks, full-width Latin, half-width kana, decomposed accents.
VARIANT_SHARE = 0.004
# Unspaced scripts still have some spaces; Korean has them between some of wordfreq's morphemes.
SPACE_SHARES = dict.fromkeys(UNSPACED, 0.03) | {"th": 0.15, "ko": 0.5}

_TYPOGRAPHY = tomllib.loads(Path(__file__).with_name("typography.toml").read_text("utf-8"))
_SLOT = re.compile("[wW9]")
_ANY_NEIGHBOUR = 'wwwW99  <<>>""(),./-;_'
_MARKS = {
    "HEBREW": "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bc",
    "ARABIC": "\u064e\u064f\u0650\u0651\u0652\u064b",
}
_SUBSTITUTES = str.maketrans("șțȘȚی", "şţŞŢي")
_VIETNAMESE_TONES = "\u0300\u0301\u0303\u0309\u0323"
# Each with the share of numbers that are written in these digits.
_OWN_ZEROS = {"th": ("๐", 0.03), "ar": ("٠", 0.15), "fa": ("۰", 0.5)}
_AS_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_HALF_WIDTH = {
    ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(0xFF66, 0xFFA0)
}


def page_text(language: str, length: int) -> str:
    """About `length` words of the language, the same on every run."""
    rng = random.Random(language)
    words = _words(language, rng)
    space_share = SPACE_SHARES.get(language, 1.0)

    def fill(slot: re.Match[str]) -> str:
        if slot[0] == "9":
            number = str(int(rng.random() * 2000))
            zero, share = _OWN_ZEROS.get(language, ("", 0))
            if zero and rng.random() < share:
                return "".join(chr(ord(zero) + int(digit)) for digit in number)
            return number
        word = next(words)
        return _upper(word[0], language) + word[1:] if slot[0] == "W" else word

    patterns = _patterns(language) | _TYPOGRAPHY["informal"]
    pieces = []
    for pattern in rng.choices(list(patterns), list(patterns.values()), k=length):
        if pattern in _TYPOGRAPHY["symbols"] and rng.random() < ANYWHERE_SHARE:
            symbol = next(c for c in pattern if c == "~" or not c.isascii())
            pattern = f"{rng.choice(_ANY_NEIGHBOUR)}{symbol}{rng.choice(_ANY_NEIGHBOUR)} "
        piece = _SLOT.sub(fill, pattern)
        if rng.random() < UPPERCASE_SHARE:
            piece = _upper(piece + next(words), language) + " "
        elif not pattern.isascii() and rng.random() < UPPERCASE_HEADING_SHARE:
            piece = _upper(piece, language)
        pieces.append(piece if rng.random() < space_share else piece.removesuffix(" "))
    return "".join(pieces).replace("~", "\N{NO-BREAK SPACE}")


def letter_lists(language: str) -> list[str]:
    lists: str = _TYPOGRAPHY["letter_lists"].get(language, "")
    return lists.split()


def as_written(text: str, language: str) -> str:
    """The text with the letters that writers made do with in legacy encodings."""
    if language == "vi":
        return text.translate({ord(character): _toned(character) for character in set(text)})
    return text + text.translate(_SUBSTITUTES) if language in ("ro", "fa", "ur") else text


def _toned(character: str) -> str:
    """A Vietnamese letter as windows-1258 writes it: whole, or with its tone as a separate mark."""
    if character.encode("cp1258", "ignore"):
        return character
    parts = unicodedata.normalize("NFD", character)
    tones = "".join(part for part in parts if part in _VIETNAMESE_TONES)
    return unicodedata.normalize("NFC", parts.replace(tones, "")) + tones


def in_half_width(word: str) -> str:
    return unicodedata.normalize("NFD", word.translate(_AS_KATAKANA)).translate(_HALF_WIDTH)


def _patterns(language: str) -> dict[str, float]:
    patterns: dict[str, float] = (
        _TYPOGRAPHY["plain"] | _TYPOGRAPHY["symbols"] | _TYPOGRAPHY["modern"]
    )
    for local in _TYPOGRAPHY["local"]:
        if language in local["languages"].split():
            patterns |= local["patterns"]
    return patterns


def _draw(weights: dict[str, float], rng: random.Random) -> Iterator[str]:
    words, cumulative = list(weights), list(accumulate(weights.values()))
    while True:
        yield from rng.choices(words, cum_weights=cumulative, k=10_000)


def _words(language: str, rng: random.Random) -> Iterator[str]:
    script = _script(language)
    english = _draw(vocabulary("en"), rng)
    guests = _draw(_accented_words(script) or _vocabulary(language), rng)
    for word in _draw(_vocabulary(language), rng):
        if rng.random() < GUEST_SHARE:
            word = next(guests)
            word = word.capitalize() if rng.random() < 0.7 else word
        elif script != "LATIN" and rng.random() < ENGLISH_SHARE:
            word = next(english)
        elif rng.random() < VARIANT_SHARE:
            word = _variant(word, script, next(english), rng)
        if rng.random() < CAPITALISED_SHARE:
            word = _upper(word[0], language) + word[1:]
        yield word.replace("'", "’") if rng.random() < CURLY_APOSTROPHE_SHARE else word


def _vocabulary(language: str) -> dict[str, float]:
    """Maltese has only the names in CLDR."""
    return vocabulary(language) or words_of(language)


def _variant(word: str, script: str, english: str, rng: random.Random) -> str:
    if script in _MARKS:
        return "".join(letter + rng.choice(_MARKS[script]) for letter in word)
    decomposed = unicodedata.normalize("NFD", word)
    if word and "KATAKANA" in unicodedata.name(word[0], ""):
        return decomposed.translate(_HALF_WIDTH)
    if script in ("CJK", "HIRAGANA"):
        return rng.choice([english.upper(), str(rng.randrange(100))]).translate(_FULL_WIDTH)
    return decomposed if rng.random() < 0.1 else word


def _upper(text: str, language: str) -> str:
    if language == "tr":
        text = text.replace("i", "İ")
    if language == "el" and len(text) > 1:  # Greek drops its accents in all capitals
        text = unicodedata.normalize(
            "NFC", unicodedata.normalize("NFD", text).replace("\u0301", "")
        )
    return "".join(c.upper() if len(c.upper()) == 1 and c != "µ" else c for c in text)


@cache
def _script(language: str) -> str:
    words = _vocabulary(language)
    return unicodedata.name(max(words, key=words.__getitem__)[0]).split()[0]


@cache
def _accented_words(script: str) -> dict[str, float]:
    found: dict[str, float] = {}
    if script in ("LATIN", "CYRILLIC"):
        for language in sorted({h.language for h in hypotheses() if h.is_usual} - {"vi"}):
            if _script(language) == script:
                for word, share in vocabulary(language).items():
                    if not word.isascii():
                        found[word] = found.get(word, 0) + share * language_share(language)
    return found
