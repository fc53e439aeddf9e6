"""How much likelier a repaired text is than the text as it was served."""

import re
from operator import sub

from scrapy_charset.decoding import controls_as_punctuation
from scrapy_charset.evidence.text_model import costs_of

# The end of a word and the punctuation after it can spell UTF-8 by chance, as in MAÇÃ”, NESTLÉ® and
# « café ». Such endings are rare in any text, so the pairs alone would condemn them.
LOOK_ALIKE = 18.0
# So can two characters that stand alone, as in –∞ and ТЗ. Those of Latin-1 (Â©) seldom do.
LONE_PAIR = 10.0
_CLOSERS = "”“’‘»«…–—™®\xa0"
_LOOK_ALIKE = re.compile(
    rf"""[{_CLOSERS}] (?: (?<=[A-ZÀ-ÞĀ-ŽА-Я“«„][ÀÁÃ-ÞĂĎĐŃŇŐŘŮŰА-Я].) | (?<=[a-zà-ÿ]ß.)
                        | (?<=[à-ï].)[{_CLOSERS}] ) (?![^\W\d])""",
    re.VERBOSE,
)
_LONE_PAIR = re.compile(r"[\x01-/:-@][^\x00-\xff][^\x00-\x7f](?=[\x01-/:-@])")
_CONTROL = re.compile("[\x80-\x9f]")


def gains_of(seen: list[str], meant: list[str]) -> list[float]:
    """In bits, for each pair of texts. Each has a character of context at both ends."""
    if _CONTROL.search("".join(meant)):  # a later step mends these
        meant = list(map(controls_as_punctuation, meant))
    costs = costs_of(seen + meant)
    gains = list(map(sub, costs, costs[len(seen) :]))
    joined = "\0".join(seen)
    for pattern, doubt in ((_LOOK_ALIKE, LOOK_ALIKE), (_LONE_PAIR, LONE_PAIR)):
        if pattern.search(joined):
            gains = [g - doubt * len(pattern.findall(t)) for g, t in zip(gains, seen, strict=True)]
    return gains
