"""The script of each language, and the letters beyond ASCII that it uses."""

import json
from functools import cache

from scrapy_charset.kernels.layout import COLUMNS, LAST_CODE, SCRIPT
from scrapy_charset.model.arrays import arrays
from scrapy_charset.model.hypotheses import MODEL_FOLDER


@cache
def _alphabets() -> dict[str, str]:
    """Each starts with the language's commonest letter."""
    alphabets: dict[str, str] = json.loads((MODEL_FOLDER / "alphabets.json").read_bytes())
    return alphabets


def alphabet_of(language_tag: str) -> str:
    """Empty for an unknown language."""
    language = language_tag.lower().replace("_", "-").partition("-")[0]
    return _alphabets().get("nb" if language == "no" else language, "")[1:]


def script_of(language: str) -> int:
    return script_of_letter(_alphabets()[language][0])


def script_of_letter(letter: str) -> int:
    return arrays()["characters"][min(ord(letter), LAST_CODE) * COLUMNS + SCRIPT]
