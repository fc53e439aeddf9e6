"""Let the text model judge readings that the pairs of bytes cannot tell apart."""

import re
from collections.abc import Sequence
from itertools import islice

from scrapy_charset.decoding import LOST, NOT_A_CHARACTER, UTF8, decode, keeps_ascii
from scrapy_charset.detect.priors import CHOSEN_LABEL, LabelWeights
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.model.text_model import excess_costs, least_costs, usual_cost

# The pairs have already seen part of what the words show.
TEXT_SHARE = 0.8
MOST_READINGS, MOST_WORDS = 4, 8
# Beyond these, the pairs of bytes are evidence enough against a label.
SHORT_BODY, FEW_BYTES = 16 * 1024, 96
# What it says for UTF-8 that each byte is valid in it.
BITS_PER_UTF8_BYTE = 2.0
PLACES = 24
LONGEST_WORD = 36
# Good text can have names and numbers, and so cost somewhat more than is usual.
GOOD_TEXT = 1.3

_EDGE = re.compile(rb'[\x00-\x20<>"=;&]')
_CUT = re.compile(f"(?m)(?<=.{{12}}){LOST}$")
_NUMBER_BEFORE = re.compile(rb"\d \Z")


def bits_behind_as_text(document: Document, encodings: Sequence[str]) -> dict[str, float]:
    """For the first few encodings: how much worse the words in which they differ are."""
    encodings = encodings[:MOST_READINGS]
    costs = least_costs(_differing_words(document, encodings), False) or [0.0] * len(encodings)
    return {e: TEXT_SHARE * (cost - min(costs)) for e, cost in zip(encodings, costs, strict=True)}


def with_label_upheld(document: Document, verdict: Verdict, label_weights: LabelWeights) -> Verdict:
    """On a few words, a label that someone chose gives way only to text that is good and better."""
    if len(label_weights) != 1 or len(document.body) > SHORT_BODY:
        return verdict
    [(label, weight)] = label_weights
    if weight < CHOSEN_LABEL or label == UTF8 or not keeps_ascii(label):
        return verdict
    if len(document.high.positions) > FEW_BYTES or document.reads_alike(label, verdict.encoding):
        return verdict
    texts = _differing_words(document, [label, verdict.encoding])
    if not texts or NOT_A_CHARACTER.search(document.reading(label)):
        return verdict
    labelled, rival = least_costs(texts, strict=False)
    if verdict.encoding == UTF8:
        rival -= BITS_PER_UTF8_BYTE * len(document.high.positions)
    else:  # nothing but its text speaks for it, so what is odd in that counts twice
        rival += max(0.0, excess_costs(texts[1:])[0])
    costs = {label: labelled - weight, verdict.encoding: rival}
    if verdict.detection and costs[label] < costs[verdict.encoding]:
        return weigh(costs, verdict.detection)
    return verdict


def _differing_words(document: Document, encodings: Sequence[str]) -> list[str]:
    words = b"\n".join(_words(document))
    # A long word may have been cut in a character.
    readings = [_CUT.sub("", decode(words, encoding)).split("\n") for encoding in encodings]
    differing = (alike for alike in zip(*readings, strict=False) if len(set(alike)) > 1)
    return [" ".join(some) for some in zip(*islice(differing, MOST_WORDS), strict=True)]


def _words(document: Document) -> list[bytes]:
    """One around each different high byte, and some from all over the text."""
    high = document.high
    evenly = high.positions[:: len(high.positions) // PLACES + 1]
    words: dict[bytes, None] = {}
    for place in (*high.one_of_each.tolist(), *evenly.tolist()):
        before = high.padded[max(0, place - 4 * LONGEST_WORD) : place]
        start = place - len(_EDGE.split(before)[-1])
        # A sign is known by the number before it.
        start -= 2 * bool(start == place and _NUMBER_BEFORE.search(before[-2:]))
        end = _EDGE.search(high.padded, place, place + LONGEST_WORD)
        words[
            high.padded[start : min(end.start() if end else len(high.padded), start + LONGEST_WORD)]
        ] = None
    return list(words)


def is_good_text(text: str) -> bool:
    words = " ".join(text.split())
    return least_costs([words], strict=True)[0] < GOOD_TEXT * usual_cost(words)
