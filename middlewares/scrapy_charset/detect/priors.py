"""What labels and hints are worth, in bits: each bit doubles the odds."""

import math
import re
from functools import lru_cache
from urllib.parse import urlsplit

import numpy as np

from scrapy_charset.decoding import UTF8, WESTERN, decoder_of, says_latin1
from scrapy_charset.document import Document
from scrapy_charset.formats.markup import LANGUAGE_WINDOW, language_of
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.model.byte_model import Bits
from scrapy_charset.model.hypotheses import (
    Hypothesis,
    hypotheses,
    is_non_latin,
    languages_by_domain,
)
from scrapy_charset.options import Options
from scrapy_charset.provenance import Declaration
from scrapy_charset_aliases import mend

# A label that someone chose. More protects short honest pages; less catches short lies.
CHOSEN_LABEL = 14.0
# ISO-8859-1 and UTF-8 are what servers and templates say when nobody chose.
DEFAULT_HEADER = 5.0
DEFAULT_META = 6.0
# Editors add a byte order mark only when they write that encoding; it lies when files are joined.
BOM = 24.0
# Header and meta tag are often set by one hand, so a second label adds only part of its weight.
SECOND_LABEL_SHARE = 0.5
# Later meta tags and later members of a list.
ALTERNATIVE_SHARE = 0.7
# Even a wrong label is usually one for the right language.
LANGUAGE_OF_LABEL = 3.0
# The lang attribute, a locale in a junk label, and a country's domain. Templates say "en" whatever
# the language, so English gets less.
LANGUAGE_HINT = 7.0
ENGLISH_HINT = 1.5
MOST_FROM_HINTS = 10.0
# Bits against non-Latin scripts for each halving of the share of high bytes below the usual.
SPARSENESS = 2
USUAL_SPACING = 64
MOST_FROM_SPARSENESS = 12

LabelWeights = tuple[tuple[str, float], ...]


@lru_cache(maxsize=512)
def label_weights_of(declarations: Declarations, options: Options) -> LabelWeights:
    """The weight of the labels behind each encoding that is named and permitted."""
    weights = {decoder_of(declarations.bom): BOM} if declarations.bom else {}
    for labels, default in (
        (declarations.headers, DEFAULT_HEADER),
        (declarations.metas, DEFAULT_META),
    ):
        said: dict[str, float] = {}
        for label in labels:
            for encoding in filter(options.permits, label.encodings):
                weight = default if _is_default(label, encoding) else CHOSEN_LABEL
                said.setdefault(decoder_of(encoding), weight * (ALTERNATIVE_SHARE if said else 1))
        for encoding, weight in said.items():
            before = weights.get(encoding, 0.0)
            weights[encoding] = max(before, weight) + SECOND_LABEL_SHARE * min(before, weight)
    return tuple(weights.items())


def _is_default(label: Declaration, encoding: str) -> bool:
    return encoding == UTF8 or says_latin1(label.raw, encoding)


@lru_cache(maxsize=512)
def prior_costs(label_weights: LabelWeights, sparseness: int, with_old: bool) -> Bits:
    """How unlikely each of the model's columns is before the bytes are scored."""
    named = dict(label_weights)
    rarest: dict[str, float] = {}
    for h in hypotheses(with_old):
        rarest[h.encoding] = min(h.rarity, rarest.get(h.encoding, math.inf))
    kindred = {h.language for h in hypotheses(with_old) if h.encoding in named.keys() - {WESTERN}}

    def cost(h: Hypothesis) -> float:
        bits = h.rarity + sparseness * is_non_latin(h.language)
        bits -= LANGUAGE_OF_LABEL * (h.language in kindred - {"en", "de"})
        if h.encoding in named:  # an encoding that a label names is no longer rare
            bits -= named[h.encoding] + (rarest[h.encoding] if h.encoding != WESTERN else 0)
        return bits

    return np.array([*map(cost, hypotheses(with_old)), 0.0])


def sparseness_of(spacing: int) -> int:
    """A page with a mere sprinkling of high bytes is seldom in a script that is made of them."""
    return min(SPARSENESS * (spacing // USUAL_SPACING).bit_length(), MOST_FROM_SPARSENESS)


def hinted_languages(document: Document, declarations: Declarations) -> tuple[str, ...]:
    """Each language once for every hint that points to it."""
    tag = language_of(document.body[:LANGUAGE_WINDOW].decode("latin-1"))
    hints = [label.language for label in declarations.headers + declarations.metas]
    hints.append(mend(re.sub(r"^no\b", "nb", tag)).language if tag else None)
    return (*filter(None, hints), *languages_by_domain().get(_top_level_domain(document.url), ()))


@lru_cache(maxsize=256)
def hint_costs(languages: tuple[str, ...], with_old: bool) -> Bits:
    def worth(hint: str, language: str) -> float:
        if hint == language:
            return ENGLISH_HINT if hint == "en" else LANGUAGE_HINT
        return LANGUAGE_HINT / 2 if hint.split("-")[0] == language.split("-")[0] else 0.0

    bits = [sum(worth(hint, h.language) for hint in languages) for h in hypotheses(with_old)]
    return np.array([-min(worth, MOST_FROM_HINTS) for worth in (*bits, 0.0)])


def _top_level_domain(url: str | None) -> str:
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".").rpartition(".")[2]
    except ValueError:
        return ""
