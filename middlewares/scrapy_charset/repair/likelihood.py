"""How much likelier a repaired text is than the text as it was served."""

import re

from scrapy_charset.decoding import controls_as_punctuation
from scrapy_charset.evidence.text_model import costs_of

# A word in capitals that ends before a quotation mark or a dash can spell UTF-8 by chance, as in
# MAÇÃ” and NESTLÉ®. Such endings are rare in any text, so the pairs alone would condemn them.
LOOK_ALIKE = 14.0
_LOOK_ALIKE = re.compile(r"[A-ZÀ-ÞĀ-ŽА-Я“«„][ÀÁÃ-ÞĂĎĐŃŇŐŘŮŰА-Я][”“’‘»«…–—™®\xa0](?![^\W\d])")
_CONTROL = re.compile("[\x80-\x9f]")


def gains_of(seen: list[str], meant: list[str]) -> list[float]:
    """In bits, for each pair of texts. Each has a character of context at both ends."""
    if _CONTROL.search("".join(meant)):  # a later step mends these
        meant = list(map(controls_as_punctuation, meant))
    costs = costs_of(seen + meant)
    gains = [
        as_seen - as_meant for as_seen, as_meant in zip(costs, costs[len(seen) :], strict=False)
    ]
    if _LOOK_ALIKE.search("\0".join(seen)):
        doubts = (LOOK_ALIKE * len(_LOOK_ALIKE.findall(text)) for text in seen)
        return [gain - doubt for gain, doubt in zip(gains, doubts, strict=True)]
    return gains
