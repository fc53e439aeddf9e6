"""How much likelier a repaired text is than the text as it was served."""

import re
from operator import sub

from scrapy_charset.decoding import BEYOND_ASCII, controls_as_punctuation
from scrapy_charset.model.pair_model import pair_costs_of, pair_model

# The end of a word and the punctuation after it can spell UTF-8 by chance, as in MAÇÃ”, NESTLÉ® and
# « café ». Such endings are rare in any text, so the pairs alone would condemn them.
LOOK_ALIKE = 18.0
_CLOSERS = "”“’‘»«…–—™®\xa0"
_LOOK_ALIKE = re.compile(
    rf"""[{_CLOSERS}] (?: (?<=[A-ZÀ-ÞĀ-ŽА-Я“«„][ÀÁÃ-ÞĂĎĐŃŇŐŘŮŰА-Я].) | (?<=[a-zà-ÿ]ß.)
                        | (?<=[à-ï].)[{_CLOSERS}] ) (?![^\W\d])""",
    re.VERBOSE,
)
_WORD_OR_LONG_SEQUENCE = re.compile(
    r"[^\x00-\u07ff]|[^\x00-\x7f]{2}|[A-Za-z][À-ÖØ-öø-ʯ]|[À-ÖØ-öø-ʯ][A-Za-z]"
)
_CONTROL = re.compile("[\x80-\x9f]")


def gains_of(seen: list[str], meant: list[str]) -> list[float]:
    """In bits, for each pair of texts. Each has a character of context at both ends."""
    if _CONTROL.search("".join(meant)):  # a later step mends these
        meant = list(map(controls_as_punctuation, meant))
    costs = pair_costs_of(seen + meant)
    gains = list(map(sub, costs, costs[len(seen) :]))
    if _LOOK_ALIKE.search("\0".join(seen)):
        doubts = (LOOK_ALIKE * len(_LOOK_ALIKE.findall(text)) for text in seen)
        return list(map(sub, gains, doubts))
    return gains


def everyday_characters(text: str) -> set[str]:
    """The non-ASCII characters near the start that some single-byte encoding has a place for."""
    costs = pair_model().character_costs
    return {
        c for c in set(BEYOND_ASCII.findall(text, 0, 1000)) if c < "\uffff" and not costs[ord(c)]
    }


def is_proof(seen: str, meant: str) -> bool:
    """Whether there is more to it than a pair or two that spell UTF-8, as √π, Ø½ and В± do."""
    distinct = everyday_characters(meant)
    return (
        "Ã" in seen
        or "Â" in seen
        or len(distinct) > 2
        or _WORD_OR_LONG_SEQUENCE.search(meant) is not None
    )
