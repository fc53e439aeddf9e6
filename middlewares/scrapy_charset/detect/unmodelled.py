"""Readings that the byte model cannot judge, weighed by how much they look like text."""

import re

from scrapy_charset.decoding import UTF8, decode, is_ascii_compatible
from scrapy_charset.detect.label_fit import decodes_to_characters
from scrapy_charset.detect.likelihood import gains_of
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.second_detector import second_opinion
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.model.byte_model import context
from scrapy_charset.model.hypotheses import has_non_latin_script, is_modelled
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

# What an encoding must make up when only cchardet speaks for it: such pages are very rare.
UNLABELLED_UNMODELLED = 40.0
# Nobody writes an obscure label by default, so it is believed more than a common one.
LABELLED_UNMODELLED = 8.0
# Nothing else fits such bytes, so cchardet's answer may only be the least bad.
DOUBT_ABOUT_AN_OPINION = 0.5
SAMPLE = 1024

_RUN = re.compile(rb".[\x80-\xff]++(?:[\x30-\x7f][\x80-\xff]++)*+.", re.DOTALL)


def weigh_unmodelled(
    document: Document, verdict: Verdict, label_weights: LabelWeights, options: Options
) -> Verdict:
    """Let them contest a verdict: those that a label names, and cchardet's if the fit is poor."""
    head_starts = {}
    for name, weight in label_weights:
        if name in (UTF8, verdict.encoding) or not is_ascii_compatible(name):
            continue
        if not is_modelled(name, with_old=True):
            head_starts[name] = weight + LABELLED_UNMODELLED
        elif has_non_latin_script(name) and decodes_to_characters(document, name):
            # These encodings hold more than their languages: Cyrillic in GBK, box drawing in KOI8.
            head_starts[name] = 0.0
    if not head_starts and not verdict.fits_poorly:
        return verdict
    named = dict(label_weights)
    ask = verdict.fits_poorly and verdict.encoding not in named
    opinion = second_opinion(context(document.high)) if ask else None
    if opinion and opinion != UTF8 and not is_modelled(opinion, True) and options.permits(opinion):
        head_starts.setdefault(opinion, -UNLABELLED_UNMODELLED)
    rivals = [name for name in head_starts if not document.reads_alike(name, verdict.encoding)]
    if not rivals or not verdict.detection:
        return verdict
    head_starts[verdict.encoding] = named.get(verdict.encoding, 0.0)
    names = [verdict.encoding, *rivals]
    costs = reading_costs(document, names)
    winner = min(names, key=lambda name: costs[name] - head_starts[name])
    if winner == verdict.encoding:
        return verdict
    doubt = 0.0 if winner in named else DOUBT_ABOUT_AN_OPINION
    detection = Detection(winner, "cchardet") if winner == opinion else verdict.detection
    return weigh({name: costs[name] - head_starts[name] for name in names}, detection, doubt=doubt)


def reading_costs(document: Document, encodings: list[str]) -> dict[str, float]:
    """What the non-ASCII part of a document costs as text in each encoding, less in the first."""
    sample = document.excerpt if len(document.excerpt) <= SAMPLE else document.condensed[:SAMPLE]
    sample = b"".join(dict.fromkeys(_RUN.findall(b" %b " % sample)))  # repeats are no evidence
    first, *others = (f" {decode(sample, encoding)} " for encoding in encodings)
    return dict(zip(encodings, [0.0, *gains_of(others, [first] * len(others))], strict=True))
