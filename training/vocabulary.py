"""Words and their frequencies in each language, from the pinned packages."""

import re
import unicodedata
from collections import Counter
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import opencc
import polib
import wordfreq

WORDS_PER_LANGUAGE = 60_000
# Menus and headlines hold fewer function words than running text does.
FLATTENING = 0.85
# Translations keep the case, marks and letters that wordfreq folds away.
TRANSLATIONS_SHARE = 0.12

TRANSLATED_PACKAGES = ("django", "wagtail", "sphinx")
WORDFREQ_NAMES = {"hr": "sh", "sr": ""}
LOCALE_NAMES = {"zh": "zh_Hans", "zh-hant": "zh_Hant"}
UNSPACED = ("zh", "zh-hant", "ja", "th")

_FORMATTING = re.compile(r"%\(\w+\)\w|%\w|\{[^{}]*\}|<[^<>]*>|&\w+;")
_SHARP_S = re.compile(
    r"(stra|gro|grö|wei|hei|lie|nie|gie|au|äu|fu|fü|gru|grü|spa|mä|^ma|sü|blo|sto|rei)ss"
)


@cache
def vocabulary(language: str) -> dict[str, float]:
    """Each word's share of the language's text."""
    listed = _shares(_listed(language))
    translated = _shares(_translated(language))
    weight = TRANSLATIONS_SHARE if listed else 1.0
    words = sorted(listed.keys() | translated.keys())
    return {w: listed.get(w, 0) * (1 - weight) + translated.get(w, 0) * weight for w in words}


def _shares(frequencies: dict[str, float]) -> dict[str, float]:
    weights = {word: n**FLATTENING for word, n in frequencies.items() if _is_word(word)}
    total = sum(weights.values())
    return {word: weight / total for word, weight in weights.items()}


def _is_word(word: str) -> bool:
    return bool(word) and all(unicodedata.category(c)[0] in "LM" or c in "'·" for c in word)


def _listed(language: str) -> dict[str, float]:
    if language == "th":
        lines = _file("pythainlp", "corpus/tnc_freq.txt").read_text("utf-8").splitlines()
        return {word: float(count) for word, count in (line.split("\t") for line in lines)}
    if language == "zh-hant":
        taiwanese = opencc.OpenCC("s2tw")
        return {taiwanese.convert(word): n for word, n in _listed("zh").items()}
    name = WORDFREQ_NAMES.get(language, language)
    if name not in wordfreq.available_languages():
        return {}
    frequencies = list(wordfreq.get_frequency_dict(name).items())[:WORDS_PER_LANGUAGE]
    return {_unfolded(word, language): n for word, n in frequencies}


def _unfolded(word: str, language: str) -> str:
    """Put back the letters that wordfreq's case folding takes away."""
    if language == "de":
        return _SHARP_S.sub(r"\1ß", word)
    if language == "el":
        return unicodedata.normalize("NFC", re.sub("σ$", "ς", word))
    return word


def _translated(language: str) -> dict[str, float]:
    locale = LOCALE_NAMES.get(language, language)
    counts: Counter[str] = Counter()
    for package in TRANSLATED_PACKAGES:
        for path in sorted(_file(package, "").glob(f"**/locale/{locale}/LC_MESSAGES/*.mo")):
            for entry in polib.mofile(str(path)):
                if entry.msgstr != entry.msgid:
                    words = _FORMATTING.sub(" ", entry.msgstr).split()
                    counts.update(word.strip('.,:;!?()"“”„«»') for word in words)
    return dict(counts)


def _file(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))
