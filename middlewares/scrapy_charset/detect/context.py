"""The plain words around those with high bytes, which say whose letters to expect there."""

from collections.abc import Sequence

from scrapy_charset.detect.entrants import entrants
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels.layout import ANY_LANGUAGE, LATIN
from scrapy_charset.model.hypotheses import family_of
from scrapy_charset.model.text_model import cost_of
from scrapy_charset.model.weights import steps

# So many bytes on both sides of so many words.
REACH, MOST_WORDS = 40, 6

_PLAIN_WORD = pattern(rb"(?<![^\s(\",])[A-Za-z][a-z]*+(?![^\s)\",.:!?])")


def context_losses(
    body: bytes, spans: Sequence[tuple[int, int]], numbers: Sequence[int]
) -> dict[int, int]:
    """For each of these entrants, how many steps more those words cost than in the best family."""
    sides = []
    for start, end in spans[:MOST_WORDS]:
        sides += [body[max(0, start - REACH) : start].rpartition(b">")[2]]
        sides += [body[end : end + REACH].partition(b"<")[0]]
    text = b" ".join(dict.fromkeys(_PLAIN_WORD.findall(b" ".join(sides)))).decode()
    families = {number: _family_of_plain_words(number) for number in numbers}
    costs = {family: steps(cost_of(text, family)) for family in set(families.values())}
    least = min(costs.values())
    return {number: costs[family] - least for number, family in families.items()}


def _family_of_plain_words(number: int) -> int:
    """In a page of another script, they are English."""
    way = entrants()[number].way
    if not entrants()[number].hypotheses:
        return ANY_LANGUAGE
    return way.family if way.home_script == LATIN else family_of("en")
