"""Choose among the legacy encodings, by the byte model and the priors."""

import math
from collections.abc import Set
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, WESTERN, is_single_byte
from scrapy_charset.detect.label_fit import decodes_to_characters, worst_fit
from scrapy_charset.detect.priors import (
    LabelWeights,
    hint_costs,
    hinted_languages,
    prior_costs,
    sparseness_of,
)
from scrapy_charset.detect.second_detector import second_opinion
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.model import byte_model
from scrapy_charset.model.byte_model import Bits
from scrapy_charset.model.hypotheses import hypotheses, is_modelled
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

# With no more high bytes than this, all of them are scored from the start.
SMALL = 64
# With no more than this, even a label that leads can be tipped over by a hint.
FEW = 3
# Readings further behind than this are not looked at again.
CONTENTION = 24.0
# A lead below these, after the quick look, makes a close call.
CLOSE_CALL = 16.0
CLOSE_CALL_FOR_A_LABEL = 6.0
# Each undecodable sequence in the sample. Real pages do have a few, so it is not fatal.
INVALID_SEQUENCE = 10.0
# Counting them takes a whole decode, so a reading further behind than this is spared it.
WORTH_DECODING = 10.0
# The ASCII letters near the high bytes hint at the language, but markup and English get among them.
LETTERS_SHARE = 0.5
MOST_FROM_LETTERS = 12.0
# cchardet errs on one page in eight, so it tips a balance and no more.
SECOND_OPINION = 2.0
SECOND_OPINION_FOR_A_LABEL = 4.0
# Each letter that the rest of a mixed page also uses.
FAMILIAR_LETTER = 4.0


class Surroundings(NamedTuple):
    """The page that a sample was taken from: its letters, and its bytes for each high one."""

    letters: Set[str]
    spacing: int


@cache
def _columns() -> tuple[list[str], NDArray[np.intp]]:
    """The modelled encodings, and the first column of each and of the noise."""
    names = [hypothesis.encoding for hypothesis in hypotheses()]
    encodings = list(dict.fromkeys(names))
    return encodings, np.array([*map(names.index, encodings), len(names)])


def judge_legacy(
    document: Document,
    declarations: Declarations,
    label_weights: LabelWeights,
    options: Options,
    surroundings: Surroundings | None = None,
) -> Verdict:
    named = dict(label_weights)
    high = document.high
    sparseness = sparseness_of(
        surroundings.spacing if surroundings else len(document.excerpt) // len(high.positions)
    )
    priors = prior_costs(label_weights, sparseness)
    is_small = len(high.positions) <= SMALL
    fit = byte_model.score_sample(high) if is_small else byte_model.score_distinct(high)
    costs = _contenders(document, fit, priors, named, options)
    if not is_small and _is_close(costs, named):
        fit = byte_model.score_sample(high)
        costs = _contenders(document, fit, priors, named, options)
    if _is_close(costs, named):
        context = byte_model.context(high)
        fit[:-1] += np.minimum(LETTERS_SHARE * byte_model.score_letters(context), MOST_FROM_LETTERS)
        priors = priors + hint_costs(hinted_languages(document, declarations))
        costs = _contenders(document, fit, priors, named, options)
        if surroundings:
            for encoding in costs:
                familiar = surroundings.letters & set(document.reading(encoding))
                costs[encoding] -= FAMILIAR_LETTER * len(familiar)
        _ask_second_detector(document, context, costs, named)
    unprompted = int((fit + prior_costs((), sparseness))[:-1].argmin())
    best, winner = hypotheses()[unprompted], min(costs, key=costs.__getitem__)
    detected = winner if document.reads_alike(best.encoding, winner) else best.encoding
    return weigh(costs, _detection(detected, best.language), fit.item(-1) <= fit.item(unprompted))


@cache
def _detection(encoding: str, language: str) -> Detection:
    return Detection(encoding, "byte-model", language)


def _contenders(
    document: Document, fit: Bits, priors: Bits, named: dict[str, float], options: Options
) -> dict[str, float]:
    """The cost of each different reading that is near the best, under its likeliest name."""
    encodings, starts = _columns()
    costs = np.minimum.reduceat(fit + priors, starts)
    leader = int(costs[:-1].argmin())
    for encoding, weight in named.items():
        # A label that leads a page of any size needs no protection.
        if is_modelled(encoding) and (
            encoding != encodings[leader] or len(document.high.positions) <= FEW
        ):
            index, bound = encodings.index(encoding), worst_fit(document.high, fit) - weight
            matters = bound < min(costs.item(index), costs.item(leader) + CONTENTION)
            if matters and decodes_to_characters(document, encoding):
                costs[index] = bound
    contenders: dict[str, float] = {}
    best = math.inf
    for index in costs[:-1].argsort(kind="stable").tolist():
        cost, encoding = costs.item(index), encodings[index]
        if cost > best + CONTENTION:
            break
        if not options.permits(encoding):
            continue
        if is_single_byte(encoding):
            if any(map(partial(document.reads_alike, encoding), contenders)):
                continue
        elif cost < best + WORTH_DECODING and LOST in (reading := document.reading(encoding)):
            sampled_share = min(1.0, byte_model.SAMPLE / len(document.high.positions))
            cost += INVALID_SEQUENCE * sampled_share * reading.count(LOST)
        contenders[encoding] = cost
        best = min(best, cost)
    return contenders or {min(options.allow, default=WESTERN): 0.0}


def _is_close(costs: dict[str, float], named: dict[str, float]) -> bool:
    if len(costs) < 2:
        return False
    first, second, *_ = sorted(costs, key=costs.__getitem__)
    unopposed = first in named and len(named) == 1
    return costs[second] - costs[first] < (CLOSE_CALL_FOR_A_LABEL if unopposed else CLOSE_CALL)


def _ask_second_detector(
    document: Document, context: bytes, costs: dict[str, float], named: dict[str, float]
) -> None:
    """cchardet is asked only where its word could change the outcome."""
    best = min(costs.values())
    worth = {
        name: SECOND_OPINION_FOR_A_LABEL if name in named else SECOND_OPINION for name in costs
    }
    if sum(cost - worth[name] <= best for name, cost in costs.items()) < 2:
        return
    opinion = second_opinion(context)
    for encoding in costs:
        if opinion and document.reads_alike(opinion, encoding):
            costs[encoding] -= worth[encoding]
