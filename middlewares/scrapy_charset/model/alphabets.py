"""The letters beyond ASCII that each language uses."""

import json
from functools import cache

from scrapy_charset.model.hypotheses import MODEL_FOLDER


@cache
def _alphabets() -> dict[str, str]:
    alphabets: dict[str, str] = json.loads((MODEL_FOLDER / "alphabets.json").read_text("utf-8"))
    return alphabets


def alphabet_of(language_tag: str | None) -> tuple[str, str]:
    """The letters, and those of them that are words. Both are empty for an unknown language."""
    language = (language_tag or "").lower().replace("_", "-").partition("-")[0]
    letters, _, words = _alphabets().get("nb" if language == "no" else language, "").partition(" ")
    return letters, words
