"""Head starts: what labels and hints are worth, in bits. Each bit doubles the odds."""

import math
import re
from array import array
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy_charset.decoding import UTF8, WESTERN, decoder_of, keeps_ascii, says_latin1
from scrapy_charset.detect.entrants import Entrant, entrants
from scrapy_charset.document import Document
from scrapy_charset.formats.markup import LANGUAGE_WINDOW, language_of
from scrapy_charset.kernels.layout import (
    ANY_LANGUAGE,
    DEFAULT,
    ENDLESS,
    LATIN,
    NAMED,
    NO_SCRIPT,
    STRANGER,
)
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.model.hypotheses import family_of, hypotheses, languages_by_domain
from scrapy_charset.model.weights import DERIVED, steps, weights
from scrapy_charset.options import Options
from scrapy_charset.provenance import Declaration
from scrapy_charset_aliases import mend

# Bytes of body for each high byte, on a page in a script that is made of them, and the most
# doublings of that which count.
USUAL_SPACING, MOST_DOUBLINGS = 64, 5
ONLY_IF_NAMED = 99

LabelWeights = tuple[tuple[str, float], ...]


class Circumstances(NamedTuple):
    """All that the head starts depend on. A crawl meets few combinations."""

    label_weights: LabelWeights
    options: Options
    is_utf8: bool
    has_utf8_words: bool
    languages: tuple[str, ...] = ()
    sparseness: int = 0
    script: int = NO_SCRIPT


class HeadStarts(NamedTuple):
    """For each entrant: its price in steps, that without the labels, and whether it is trusted."""

    priors: memoryview
    unprompted: list[int]
    trusted: bytes


@lru_cache(maxsize=512)
def label_weights_of(declarations: Declarations, options: Options, is_utf8: bool) -> LabelWeights:
    """The weight of the labels, and of the user's hint, behind each permitted encoding."""
    tuned = weights()
    share = tuned["second_label_share"]
    found = {decoder_of(declarations.bom): tuned["bom"]} if declarations.bom else {}
    for labels in (declarations.headers, declarations.metas):
        said: dict[str, float] = {}
        for label in labels:
            for encoding in filter(options.permits, label.encodings):
                weight = tuned["default_label" if _is_default(label, encoding) else "chosen_label"]
                said.setdefault(decoder_of(encoding), weight * (share if said else 1))
        for encoding, weight in said.items():
            before = found.get(encoding, 0.0)
            found[encoding] = max(before, weight) + share * min(before, weight)
    if len(found) > 1 and (obeyed := decoder_of(declarations.browser_encoding or "")) in found:
        found[obeyed] += tuned["obeyed_label"]
    hint = None if options.hinted_language else options.hint
    if hint and options.permits(hint):
        # A site that needs a hint has pages in UTF-8 too, and those speak for themselves.
        weight = tuned["default_label" if is_utf8 and keeps_ascii(hint) else "user_hint"]
        found[decoder_of(hint)] = found.get(decoder_of(hint), 0) + weight
    return tuple(found.items())


def _is_default(label: Declaration, encoding: str) -> bool:
    return encoding == UTF8 or says_latin1(label.raw, encoding)


@lru_cache(maxsize=1024)
def head_starts(case: Circumstances) -> HeadStarts:
    """A label is trusted with odd words, and so is what a browser would show if there is none."""
    named = dict(case.label_weights)
    if UTF8 in named and case.is_utf8:  # a default that the bytes confirm
        named[UTF8] = max(named[UTF8], weights()["chosen_label"])
    elif UTF8 in named:  # which a label makes no rarer than any other
        named[UTF8] += weights()["broken_utf8"]
    hinted = cache(partial(_hinted, case))
    unprompted = [_rarity(entrant, case, hinted) for entrant in entrants()]
    priors = array("i", [ENDLESS] * len(unprompted))
    for number, (entrant, bits) in enumerate(zip(entrants(), unprompted, strict=True)):
        name = entrant.encoding
        # A label that is true of the valid words says nothing of the others.
        if name in named and not (name == UTF8 and case.has_utf8_words and not case.is_utf8):
            # An encoding that a label names is no longer rare.
            bits -= named[name] + _commonest().get(name, 0.0)
        is_rival = name == UTF8 or (name in named and entrant.hypotheses)
        if (
            case.options.permits(name)
            and (is_rival or not case.is_utf8)
            and bits < ONLY_IF_NAMED / 2
        ):
            priors[number] = steps(bits)
    labelled = NAMED if len(named) == 1 else DEFAULT  # of labels that conflict, one lies
    defaults = (UTF8,) if named.keys() - {UTF8} else (UTF8, WESTERN)
    trusted = bytes(
        labelled if e.encoding in named else DEFAULT if _may_be_odd(e, defaults) else STRANGER
        for e in entrants()
    )
    return HeadStarts(memoryview(priors), list(map(steps, unprompted)), trusted)


DERIVED.extend((label_weights_of.cache_clear, head_starts.cache_clear))


def _may_be_odd(entrant: Entrant, defaults: tuple[str, ...]) -> bool:
    """The defaults hold every language. The model hardly knows a Latin one that has no family."""
    is_little_known = entrant.way.home_script == LATIN and entrant.way.family == ANY_LANGUAGE
    return is_little_known or entrant.encoding in defaults


@cache
def _commonest() -> dict[str, float]:
    """The rarity of each encoding's likeliest language, beside that of windows-1252."""
    found = {h.encoding: h.rarity for h in sorted(hypotheses(), key=lambda h: -h.rarity)}
    return {encoding: rarity - found[WESTERN] for encoding, rarity in found.items()}


def _rarity(entrant: Entrant, case: Circumstances, hinted: Callable[[str], float]) -> float:
    tuned = weights()
    if not entrant.hypotheses:  # UTF-8 is for every language, so it gets what any hint gives
        kindred = _languages_named(case.label_weights)
        most = max(map(hinted, (case.options.hinted_language or "", *case.languages, *kindred)))
        if entrant.encoding != UTF8:
            return entrant.rarity - most
        if case.is_utf8:
            return -tuned["valid_utf8"] - most
        # Its rivals must pay for the switch to the words that are valid.
        return (-2 * tuned["switch"] if case.has_utf8_words else tuned["broken_utf8"]) - most
    bits = -math.log2(sum([2 ** (hinted(h.language) - h.rarity) for h in entrant.hypotheses]))
    # A mere sprinkling of high bytes is seldom in a language that is full of them.
    if entrant.way.family != family_of("en"):
        is_latin = entrant.way.home_script == LATIN
        bits += tuned["sparse_latin" if is_latin else "sparse_script"] * case.sparseness
    is_at_home = case.script in (NO_SCRIPT, entrant.way.home_script)
    return bits if is_at_home else bits + tuned["other_script"]


@lru_cache(maxsize=64)
def _languages_named(label_weights: LabelWeights) -> set[str]:
    """Even a wrong label is usually one for the right language."""
    named = dict(label_weights).keys() - {WESTERN}
    return {h.language for h in hypotheses() if h.encoding in named and h.is_usual}


def _hinted(case: Circumstances, language: str) -> float:
    tuned, kindred = weights(), _languages_named(case.label_weights)
    worth = tuned["english_hint" if language == "en" else "language_hint"]
    shares = [
        1.0 if hint == language else 0.5
        for hint in case.languages
        if hint.partition("-")[0] == language.partition("-")[0]
    ]
    # Further hints are often set by the same hand.
    bits = worth * min(sum(shares), 1 + tuned["second_label_share"])
    bits += tuned["user_hint"] * (language == case.options.hinted_language)
    return bits + tuned["language_of_label"] * (language in kindred)


def sparseness_of(size: int, high_bytes: int) -> int:
    return min((size // high_bytes // USUAL_SPACING).bit_length(), MOST_DOUBLINGS)


def hinted_languages(document: Document, declarations: Declarations) -> tuple[str, ...]:
    """Each language once for every hint that points to it."""
    hints = [label.language for label in declarations.headers + declarations.metas]
    hints.append(_language_of_tag(language_of(document.body[:LANGUAGE_WINDOW].decode("latin-1"))))
    return (*filter(None, hints), *languages_by_domain().get(top_level_domain(document.url), ()))


@lru_cache(maxsize=256)
def _language_of_tag(tag: str | None) -> str | None:
    return mend(re.sub(r"^no\b", "nb", tag)).language if tag else None


def top_level_domain(url: str | None) -> str:
    try:
        last = (urlsplit(url or "").hostname or "").rstrip(".").rpartition(".")[2]
    except ValueError:
        return ""
    return "" if last.isdigit() else last
