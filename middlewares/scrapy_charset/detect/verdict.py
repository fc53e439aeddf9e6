"""The outcome of weighing the evidence."""

from collections.abc import Mapping
from typing import NamedTuple

from scrapy_charset.model.weights import weights
from scrapy_charset.provenance import Detection
from scrapy_charset.repair_log import RepairLog

# Nothing statistical is certain.
MOST_CONFIDENCE = 0.999
RUNNERS_UP = 3
# In bits. An encoding that is further behind did not come close.
CLOSE = 24.0


class Verdict(NamedTuple):
    """It `is_refuted` if it was forced, or is right for only a part of the body."""

    encoding: str
    detection: Detection | None
    confidence: float = 1.0
    runners_up: tuple[tuple[str, float], ...] = ()
    is_unsure: bool = False
    is_refuted: bool = False


class Decoded(NamedTuple):
    """A verdict, with the text and the steps if it took more than one decoder to get it."""

    verdict: Verdict
    text: str | None = None
    log: RepairLog | None = None


def by_structure(encoding: str) -> Verdict:
    return Verdict(encoding, Detection(encoding, "structure"))


def weigh(costs: Mapping[str, float], detection: Detection, doubt: float = 0.0) -> Verdict:
    """The cheapest of several readings that all give different text.

    `doubt` is the chance that none of them is right.
    """
    winner, *others = sorted(costs, key=costs.__getitem__)
    behind = [(name, bits) for name in others if (bits := costs[name] - costs[winner]) < CLOSE]
    odds_against = sum([2 ** (-bits / weights()["overstatement"]) for _, bits in behind])
    confidence = min(round((1 - doubt) / (1 + odds_against), 3), MOST_CONFIDENCE)
    runners_up = tuple([(name, round(bits, 1)) for name, bits in behind[:RUNNERS_UP]])
    return Verdict(
        winner, detection, confidence, runners_up, confidence < weights()["unsure_below"]
    )
