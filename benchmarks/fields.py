"""Short fields from pages, damaged on purpose: repair_text() beside ftfy."""

import random
import re
import time
from collections.abc import Callable
from itertools import chain, zip_longest

import ftfy
from frostwork.encoding import codec_name, decode
from parsel import Selector

from benchmarks.pages import Page
from benchmarks.slices import FOREIGN_LETTER, LEGACY_BY_LANGUAGE, READER_TEXT, WESTERN
from benchmarks.tables import show
from scrapy_charset import repair_text

SLICE_SIZE = 400
FIELDS_PER_PAGE = 20
_SUSPECT = re.compile(r"[\x80-\x9f\ufffd\n\r\t]|\?\?|\w\?\w|[ÂÃ][\xa0-\xbf]|â€|://")


def _as_western(text: str) -> str:
    return decode(text.encode(), "windows-1252")


def _legacy_as_western(text: str, language: str) -> str:
    encoding = LEGACY_BY_LANGUAGE[language][0]
    data = text.encode(str(codec_name(encoding)), "replace")
    fits = encoding not in WESTERN and decode(data, encoding) == text
    return decode(data, "windows-1252") if fits else text


def _worn(text: str, old: str, new: str) -> str:
    garbled = _as_western(text)
    return re.sub(old, new, garbled) if re.search(old, garbled) else text


# Each gives the text unchanged if it cannot have that damage.
DAMAGES: dict[str, Callable[[str, str], str]] = {
    "UTF-8 read as windows-1252": lambda text, _: _as_western(text),
    "the same, twice": lambda text, _: _as_western(_as_western(text)),
    "the same, with spaces for A0": lambda text, _: _worn(text, "\xa0", " "),
    "the same, with bytes dropped": lambda text, _: _worn(text, "[\x81\x8d\x8f\x90\x9d]", ""),
    "UTF-8 read as Mac Roman": lambda text, _: decode(text.encode(), "macintosh"),
    "legacy read as windows-1252": _legacy_as_western,
}


def sound_fields(pages: list[Page]) -> list[tuple[str, str]]:
    """Distinct texts beyond ASCII, with their language. Any first part has the languages evenly."""
    rng = random.Random(1)
    by_language: dict[str, set[str]] = {}
    for page in pages:
        if page.language and page.language in LEGACY_BY_LANGUAGE:
            texts = map(str.strip, Selector(page.text, type="html").xpath(READER_TEXT).getall())
            usable = sorted({t for t in texts if 6 <= len(t) <= 120 and FOREIGN_LETTER.search(t)})
            some = rng.sample(usable, min(len(usable), FIELDS_PER_PAGE))
            found = (text for text in some if not _SUSPECT.search(text))
            by_language.setdefault(page.language, set()).update(found)
    shuffled = (
        [(text, language) for text in rng.sample(sorted(texts), len(texts))]
        for language, texts in by_language.items()
    )
    return list(filter(None, chain.from_iterable(zip_longest(*shuffled))))


def _ours(text: str) -> tuple[str, bool]:
    fixed = repair_text(text)
    return fixed.text, fixed.status == "lost"


def fields(pages: list[Page]) -> None:
    sound = sound_fields(pages)
    slices = {"sound": [(text, text) for text, _ in sound]}
    for name, damage in DAMAGES.items():
        made = ((damage(text, language), text) for text, language in sound)
        slices[name] = [(given, truth) for given, truth in made if given != truth][:SLICE_SIZE]
    _ours(_as_western("Größe à 5"))  # loads the model
    rows = []
    for name, cases in filter(lambda pair: pair[1], slices.items()):
        start = time.process_time()
        ours = [_ours(given) for given, _ in cases]
        middle = time.process_time()
        theirs = [ftfy.fix_encoding(given) for given, _ in cases]
        ratio = (middle - start) / (time.process_time() - middle)
        wrong = [
            is_lost
            for (text, is_lost), (_, truth) in zip(ours, cases, strict=True)
            if text != truth
        ]
        peer = sum(text != truth for text, (_, truth) in zip(theirs, cases, strict=True))
        rows.append([name, len(cases), len(wrong), wrong.count(False), peer, f"{ratio:.1f}"])
    show(["Fields", "count", "wrong", "and not `lost`", "ftfy wrong", "time ÷ ftfy's"], rows)
