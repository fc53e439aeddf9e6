"""The outcome of weighing the evidence."""

from collections.abc import Mapping
from typing import NamedTuple

from scrapy_charset.provenance import Detection

# Costs overstate certainty, because neighbouring pairs are not independent. A lead is divided by
# this before it becomes a probability; docs/accuracy.md shows how well that comes out.
OVERSTATEMENT = 1.5
# Nothing statistical is certain.
MOST_CONFIDENCE = 0.999
RUNNERS_UP = 3


class Verdict(NamedTuple):
    """`fits_poorly` says that the bytes look no more like text than like noise."""

    encoding: str
    detection: Detection | None
    confidence: float = 1.0
    runners_up: tuple[tuple[str, float], ...] = ()
    fits_poorly: bool = False


def weigh(
    costs: Mapping[str, float], detection: Detection, fits_poorly: bool = False, doubt: float = 0.0
) -> Verdict:
    """The cheapest of several readings that all give different text.

    `doubt` is the chance that none of them is right.
    """
    winner, *others = sorted(costs, key=costs.__getitem__)
    behind = [(name, round(costs[name] - costs[winner], 1)) for name in others]
    odds_against = sum([2 ** (-bits / OVERSTATEMENT) for _, bits in behind])
    confidence = min(round((1 - doubt) / (1 + odds_against), 3), MOST_CONFIDENCE)
    return Verdict(winner, detection, confidence, tuple(behind[:RUNNERS_UP]), fits_poorly)
