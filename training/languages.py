"""The text model's languages: every one that wordfreq, the translations or CLDR has words for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

from babel import localedata

from scrapy_charset.decoding import WESTERN, decode, encode_exactly
from scrapy_charset.model.hypotheses import family_of, hypotheses
from training.vocabulary import LOCALE_NAMES, vocabulary

FEWEST_WORDS = 100
# CLDR is mostly names of places and languages, so it counts for little beside running text.
CLDR_SHARE = 0.04
# A language whose other sources have fewer words than this leans on CLDR more.
AMPLE_WORDS = 3000

_CLDR_KEYS = [
    "territories",
    "languages",
    "scripts",
    "variants",
    "time_zones",
    "meta_zones",
    "months",
    "days",
    "quarters",
    "eras",
    "day_periods",
    "currency_names",
    "currency_names_plural",
    "unit_patterns",
    "unit_display_names",
    "date_fields",
]
_OUR_NAMES = {"zh_Hant": "zh-hant", "no": "nb"}
# Scripts that nobody writes these languages in.
_LEFT_OUT = ("en_Dsrt", "en_Shaw", "root", "nb", *LOCALE_NAMES.values())


@cache
def languages() -> list[str]:
    locales = (name for name in localedata.locale_identifiers() if _is_language(name))
    names = {_OUR_NAMES.get(name, name) for name in locales if name not in _LEFT_OUT} | {"zh-hant"}
    return [name for name in sorted(names) if len(words_of(name)) >= FEWEST_WORDS]


def _is_language(locale: str) -> bool:
    return re.fullmatch(r"[a-z]+(_[A-Z][a-z]{3})?", locale) is not None


@cache
def words_of(language: str) -> dict[str, float]:
    """Each word's share of the language's text, in lower case."""
    running, named = vocabulary(language), _cldr_words(language)
    weight = max(CLDR_SHARE, 1 - len(running) / AMPLE_WORDS)
    total = sum(named.values())
    shares: dict[str, float] = {}
    for source, scale in ((running, 1 - weight), (named, weight / (total or 1))):
        for phrase, share in source.items():
            for word in split_words(phrase):
                shares[word] = shares.get(word, 0) + share * scale
    for word in list(_misread_words(shares, language)):
        shares.pop(word, None)
    total = sum(shares.values())
    return {word: share / total for word, share in sorted(shares.items()) if share}


def _misread_words(shares: dict[str, float], language: str) -> Iterator[str]:
    """The word lists come from the web, and so hold mojibake of their own, such as `giriþ`."""
    if not family_of(language):
        return
    for encoding in {h.encoding for h in hypotheses() if h.language == language and h.is_usual}:
        for word, share in shares.items():
            data = None if word.isascii() else encode_exactly(word, encoding)
            if data and 0 < shares.get(seen := decode(data, WESTERN), 0) < share:
                yield seen


def split_words(text: str) -> list[str]:
    text = text.replace("İ", "i").lower()
    if text.isalpha():
        return [text]
    return "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in text).split()


def _cldr_words(language: str) -> dict[str, float]:
    locale = {ours: theirs for theirs, ours in _OUR_NAMES.items()}.get(language, language)
    data = localedata.load(locale, merge_inherited=False)
    phrases = sorted({phrase for key in _CLDR_KEYS for phrase in _strings(data.get(key))})
    counts = Counter(word for phrase in phrases for word in split_words(phrase))
    return {word: count**0.5 for word, count in counts.items()}


def _strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        for value in data.values():
            yield from _strings(value)
