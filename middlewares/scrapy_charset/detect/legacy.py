"""Choose among the legacy encodings, by the byte model and the priors."""

import math
import re
from collections.abc import Set
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, UTF8, WESTERN, is_single_byte
from scrapy_charset.detect.close_readings import bits_behind_as_text
from scrapy_charset.detect.doubt import doubt_about
from scrapy_charset.detect.label_fit import decodes_to_characters, worst_fit
from scrapy_charset.detect.priors import (
    CHOSEN_LABEL,
    LANGUAGE_OF_LABEL,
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
CLOSE_CALL_FOR_A_LABEL = 8.0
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
# With more doubt than this about a web page, the encodings of old files are tried too.
DOUBTFUL = 0.1
# For a file they are tried unless it is small and fits well, and all its bytes are from here up.
# DOS and Mac code pages have most of their letters below.
FIRST_LETTER = 0xC0

_STARTS_AS_MARKUP = re.compile(rb"[^<]{0,200}<[a-zA-Z!?]")


class Surroundings(NamedTuple):
    """The page that a sample was taken from: its letters, and its bytes for each high one."""

    letters: Set[str]
    spacing: int


@cache
def _columns(with_old: bool) -> tuple[list[str], NDArray[np.intp]]:
    """The modelled encodings, and the first column of each and of the noise."""
    names = [hypothesis.encoding for hypothesis in hypotheses(with_old)]
    encodings = list(dict.fromkeys(names))
    return encodings, np.array([*map(names.index, encodings), len(names)])


def judge_legacy(
    document: Document,
    declarations: Declarations,
    label_weights: LabelWeights,
    options: Options,
    surroundings: Surroundings | None = None,
) -> Verdict:
    """The encodings of old files are tried only where the web's own are not enough."""
    contest = _Contest(document, declarations, label_weights, options, surroundings)
    named = [name for name, _ in label_weights if name != UTF8]
    if not any(is_modelled(name, with_old=True) and not is_modelled(name) for name in named):
        verdict, is_plain = contest.verdict(with_old=False)
        # A few words in a page are too little to name an old encoding.
        if is_plain or surroundings or dict(label_weights).get(verdict.encoding, 0) >= CHOSEN_LABEL:
            return verdict
    return contest.verdict(with_old=True)[0]


class _Contest:
    def __init__(
        self,
        document: Document,
        declarations: Declarations,
        label_weights: LabelWeights,
        options: Options,
        surroundings: Surroundings | None,
    ) -> None:
        self._document, self._declarations, self._options = document, declarations, options
        self._label_weights, self._named = label_weights, dict(label_weights)
        self._surroundings = surroundings
        self._is_web_page = bool(surroundings or _STARTS_AS_MARKUP.match(document.body))

    def verdict(self, with_old: bool) -> tuple[Verdict, bool]:
        """The verdict, and whether it leaves no reason to try more encodings."""
        document, high, named = self._document, self._document.high, self._named
        spacing = len(document.excerpt) // len(high.positions)
        sparseness = sparseness_of(self._surroundings.spacing if self._surroundings else spacing)
        priors = prior_costs(self._label_weights, sparseness, with_old)
        is_small = len(high.positions) <= SMALL
        score = byte_model.score_sample if is_small else byte_model.score_distinct
        costs = self._contenders(fit := score(high, with_old), priors, with_old)
        if not is_small and _is_close(costs, named):
            fit = byte_model.score_sample(high, with_old)
            costs = self._contenders(fit, priors, with_old)
        unprompted = fit + prior_costs((), sparseness, with_old)
        fits_poorly = fit.item(-1) <= fit.item(unprompted[:-1].argmin())
        if _is_close(costs, named):
            costs, more = self._close_call(fit, priors, with_old)
            unprompted += more
        column = int(unprompted[:-1].argmin())
        best, winner = hypotheses(with_old)[column], min(costs, key=costs.__getitem__)
        is_alike = document.reads_alike(best.encoding, winner)
        doubt, is_plain = 0.0, True
        if not any(document.reads_alike(name, winner) for name in named):
            misfits = byte_model.misfits(high, column, with_old)
            doubt = doubt_about(misfits, self._is_web_page)
            is_usual = is_small and min(high.distinct) >= FIRST_LETTER and misfits.max() < 0
            is_plain = doubt < DOUBTFUL if self._is_web_page else bool(is_usual)
        detection = _detection(winner if is_alike else best.encoding, best.language)
        return weigh(costs, detection, fits_poorly, doubt), is_plain and not fits_poorly

    def _close_call(self, fit: Bits, priors: Bits, with_old: bool) -> tuple[dict[str, float], Bits]:
        """The costs with all further evidence, and the part of it that is in the bytes."""
        document, named = self._document, self._named
        context = byte_model.context(document.high)
        letters = LETTERS_SHARE * byte_model.score_letters(context, with_old)
        more = np.append(np.minimum(letters, MOST_FROM_LETTERS), 0)
        priors = priors + hint_costs(hinted_languages(document, self._declarations), with_old)
        costs = self._contenders(fit + more, priors, with_old)
        if _is_close(costs, named):
            encodings, starts = _columns(with_old)
            behind = bits_behind_as_text(document, sorted(costs, key=costs.__getitem__))
            bits = [behind.get(encoding, max(behind.values())) for encoding in encodings]
            more[:-1] += np.repeat(bits, np.diff(starts))
            costs = self._contenders(fit + more, priors, with_old)
        if self._surroundings:
            for encoding in costs:
                familiar = self._surroundings.letters & set(document.reading(encoding))
                costs[encoding] -= FAMILIAR_LETTER * len(familiar)
        _ask_second_detector(document, context, costs, named)
        return costs, more

    def _contenders(self, fit: Bits, priors: Bits, with_old: bool) -> dict[str, float]:
        """The cost of each different reading that is near the best, under its likeliest name."""
        document, named, options = self._document, self._named, self._options
        encodings, starts = _columns(with_old)
        costs = np.minimum.reduceat(fit + priors, starts)
        leader = int(costs[:-1].argmin())
        for encoding, weight in named.items():
            # A label that leads a page of any size needs no protection.
            if is_modelled(encoding, with_old) and (
                encoding != encodings[leader] or len(document.high.positions) <= FEW
            ):
                index, bound = (
                    encodings.index(encoding),
                    worst_fit(document.high, fit, weight) - weight,
                )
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


@cache
def _detection(encoding: str, language: str) -> Detection:
    return Detection(encoding, "byte-model", language)


def _is_close(costs: dict[str, float], named: dict[str, float]) -> bool:
    if len(costs) < 2:
        return False
    first, second, *_ = sorted(costs, key=costs.__getitem__)
    lead = costs[second] - costs[first]
    if first in named and len(named) == 1:  # it is close too if only the label makes the lead
        return lead < max(CLOSE_CALL_FOR_A_LABEL, named[first] - LANGUAGE_OF_LABEL)
    return lead < CLOSE_CALL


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
