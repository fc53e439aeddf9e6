"""Text that the model was not trained on, for fitting and testing the weights."""

import json
import random
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import polib

from scrapy_charset.decoding import BEYOND_ASCII

FIELDS_PER_LANGUAGE = 400

_PLACEHOLDER = re.compile(r"%\(\w+\)\w|%\w|\{\{[^{}]*\}+|\{[^{}]*\}|\[\[[^\]]*\]\]|<[^<>]*>|[{}&?]")
_NOT_A_CHARACTER = re.compile("[\x80-\x9f\ufffd]")
_SUSPECT = re.compile(r"[ÂÃ][\xa0-\xbf]|â€")
_LOCALES = {"zh_Hans": "zh", "zh_CN": "zh", "zh_Hant": "zh-hant", "zh_TW": "zh-hant"}


@cache
def fields_by_language() -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for language, text in _texts():
        field = " ".join(_PLACEHOLDER.sub(" ", text).split()[:14])
        if BEYOND_ASCII.search(field) and not (
            _NOT_A_CHARACTER.search(field) or _SUSPECT.search(field)
        ):
            found.setdefault(_LOCALES.get(language, language), set()).add(field)
    rng = random.Random(0)
    return {
        language: rng.sample(sorted(fields), min(len(fields), FIELDS_PER_LANGUAGE))
        for language, fields in sorted(found.items())
    }


def _texts() -> Iterator[tuple[str, str]]:
    for path in sorted(_folder("pywikibot-scripts").glob("pywikibot*/**/i18n/*/*.json")):
        messages = json.loads(path.read_text("utf-8")).values()
        yield from ((path.stem, text) for text in messages if isinstance(text, str))
    for package, pattern in (
        ("pycountry", "pycountry/locales/*/*/iso3166*.mo"),
        ("django-allauth", "allauth/locale/*/*/*.mo"),
    ):
        for path in sorted(_folder(package).glob(pattern)):
            yield from ((path.parts[-3], entry.msgstr) for entry in polib.mofile(str(path)))


def _folder(package: str) -> Path:
    return Path(str(distribution(package).locate_file("")))


@cache
def names() -> list[str]:
    """Of places and languages, as they spell themselves."""
    found = []
    for standard in ("3166-2", "639-3"):
        path = _folder("pycountry") / f"pycountry/databases/iso{standard}.json"
        found += [row["name"] for row in json.loads(path.read_bytes())[standard]]
    return sorted({name for name in found if not name.isascii()})
