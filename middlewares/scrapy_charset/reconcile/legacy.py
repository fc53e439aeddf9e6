"""Choose among the legacy encodings, by the byte model and the priors."""

from collections.abc import Set
from functools import cache

import numpy as np

from scrapy_charset.decoding import LOST, WESTERN, decode, is_single_byte
from scrapy_charset.evidence import byte_model
from scrapy_charset.evidence.byte_model import FULL_SAMPLE, QUICK_SAMPLE, Bits
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import Document
from scrapy_charset.evidence.hypotheses import hypotheses
from scrapy_charset.evidence.second_detector import second_opinion
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection
from scrapy_charset.reconcile.outsiders import challenge
from scrapy_charset.reconcile.priors import (
    Testimony,
    hint_costs,
    hinted_languages,
    prior_costs,
    rarities,
)
from scrapy_charset.reconcile.verdict import Verdict, weigh

# Readings further behind than this are not looked at again.
CONTENTION = 36.0
# A lead below these, after the quick look, makes a close call.
CLOSE_CALL = 22.0
CLOSE_CALL_FOR_A_LABEL = 6.0
# A page of symbols or character tables fits no language. Its label stands unless another encoding
# makes better text of it than noise would be, by this much.
LABELLED_NOISE = 16.0
# Each undecodable sequence in the sample. Real pages do have a few, so it is not fatal.
INVALID_SEQUENCE = 10.0
# The ASCII letters near the high bytes hint at the language, but markup and English get among them.
LETTERS_SHARE = 0.5
MOST_FROM_LETTERS = 12.0
# cchardet errs on one page in eight, so it tips a balance and no more.
SECOND_OPINION = 2.0
SECOND_OPINION_FOR_A_LABEL = 4.0
# Each letter that the rest of a mixed page also uses.
FAMILIAR_LETTER = 4.0


@cache
def _columns() -> tuple[list[str], list[int]]:
    """The modelled encodings, and the first column of each."""
    names = [hypothesis.encoding for hypothesis in hypotheses()]
    encodings = list(dict.fromkeys(names))
    return encodings, [names.index(encoding) for encoding in encodings]


def judge_legacy(
    document: Document,
    declarations: Declarations,
    testimony: Testimony,
    options: Options,
    familiar: Set[str] = frozenset(),
) -> Verdict:
    """`familiar` holds letters that are known to be on the page."""
    named = dict(testimony)
    priors = prior_costs(testimony)
    fit = byte_model.score(document.high, QUICK_SAMPLE)
    costs = _contenders(document, fit, priors, named, options, QUICK_SAMPLE)
    if _is_close(costs, named):
        if len(document.high.positions) > 2 * QUICK_SAMPLE:
            fit = byte_model.score(document.high, FULL_SAMPLE)
        context = byte_model.context(document.high)
        fit[:-1] += np.minimum(LETTERS_SHARE * byte_model.score_letters(context), MOST_FROM_LETTERS)
        priors = priors + hint_costs(hinted_languages(document, declarations))
        costs = _contenders(document, fit, priors, named, options, FULL_SAMPLE)
        for encoding in costs if familiar else ():
            costs[encoding] -= FAMILIAR_LETTER * len(familiar & set(document.reading(encoding)))
        _hear_second_detector(document, context, costs, named)
    verdict = weigh(costs, _detection(document, fit, min(costs, key=costs.__getitem__)))
    fits_poorly = fit[-1] <= fit[:-1].min() + 1
    outsiders = {name: bits for name, bits in testimony if name not in _columns()[0]}
    return challenge(document, verdict, outsiders, named, options, ask=fits_poorly)


def _contenders(
    document: Document, fit: Bits, priors: Bits, named: dict[str, float], options: Options, size: int
) -> dict[str, float]:
    """The cost of each different reading that is near the best, under its likeliest name."""
    encodings, starts = _columns()
    costs = dict(zip(encodings, np.minimum.reduceat(fit[:-1] + priors, starts).tolist(), strict=True))
    for encoding, weight in named.items():
        as_noise = fit[-1] + LABELLED_NOISE - weight
        if costs.get(encoding, 0) > as_noise and _decodes_to_characters(document, encoding):
            costs[encoding] = float(as_noise)
    sampled_share = min(1.0, 2 * size / len(document.high.positions))
    contenders: dict[str, float] = {}
    limit = np.inf
    for encoding in sorted(costs, key=costs.__getitem__):
        cost = costs[encoding]
        if cost > limit:
            break
        if not options.permits(encoding) and not (encoding == "GBK" and options.permits("gb18030")):
            continue
        if not is_single_byte(encoding):
            cost += INVALID_SEQUENCE * sampled_share * document.reading(encoding).count(LOST)
        elif any(is_single_byte(other) and document.reads_alike(encoding, other) for other in contenders):
            continue
        contenders[encoding] = cost
        limit = min(limit, cost + CONTENTION)
    return contenders or {next(iter(sorted(options.allow)), WESTERN): 0.0}


def _decodes_to_characters(document: Document, encoding: str) -> bool:
    if not is_single_byte(encoding):
        return LOST not in document.reading(encoding)
    return not any(c == LOST or c < "\xa0" for c in decode(document.high.distinct, encoding))


def _is_close(costs: dict[str, float], named: dict[str, float]) -> bool:
    if len(costs) < 2:
        return False
    first, second, *_ = sorted(costs, key=costs.__getitem__)
    unopposed = first in named and len(named) == 1
    return costs[second] - costs[first] < (CLOSE_CALL_FOR_A_LABEL if unopposed else CLOSE_CALL)


def _hear_second_detector(
    document: Document, context: bytes, costs: dict[str, float], named: dict[str, float]
) -> None:
    """cchardet is asked only where its word could change the outcome."""
    best = min(costs.values())
    worth = {name: SECOND_OPINION_FOR_A_LABEL if name in named else SECOND_OPINION for name in costs}
    if sum(cost - worth[name] <= best for name, cost in costs.items()) < 2:
        return
    opinion = second_opinion(context)
    for encoding in costs:
        if opinion and document.reads_alike(opinion, encoding):
            costs[encoding] -= worth[encoding]


def _detection(document: Document, fit: Bits, winner: str) -> Detection:
    best = hypotheses()[(fit[:-1] + rarities()).argmin()]
    alike = document.reads_alike(best.encoding, winner)
    return Detection(winner if alike else best.encoding, "byte-model", best.language)
