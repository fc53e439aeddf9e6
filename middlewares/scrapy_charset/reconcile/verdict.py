"""The outcome of weighing the evidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from scrapy_charset.provenance import Detection

# Costs overstate certainty, because neighbouring pairs are not independent. A lead is divided by
# this before it becomes a probability; docs/accuracy.md shows how well that comes out.
OVERSTATEMENT = 1.5
# Nothing statistical is certain.
MOST_CONFIDENCE = 0.999
RUNNERS_UP = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    encoding: str
    detection: Detection | None
    confidence: float = 1.0
    runners_up: tuple[tuple[str, float], ...] = ()


def weigh(costs: Mapping[str, float], detection: Detection) -> Verdict:
    """The cheapest of several readings that all give different text."""
    winner, *others = sorted(costs, key=costs.__getitem__)
    behind = [(name, round(costs[name] - costs[winner], 1)) for name in others]
    confidence = 1 / (1 + sum(2 ** (-bits / OVERSTATEMENT) for _, bits in behind))
    return Verdict(
        winner, detection, min(round(confidence, 3), MOST_CONFIDENCE), tuple(behind[:RUNNERS_UP])
    )
