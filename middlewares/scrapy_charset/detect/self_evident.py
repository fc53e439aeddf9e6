"""Verdicts that the shape of the bytes settles: ASCII and escape sequences."""

import re

from scrapy_charset.decoding import LOST, UTF8, is_shifted, keeps_ascii
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.second_detector import second_opinion
from scrapy_charset.detect.structure import escaped_encodings
from scrapy_charset.detect.verdict import Verdict, by_structure
from scrapy_charset.document import Document
from scrapy_charset.options import Options

# Fewer takes more damaged ISO-2022 for what it is, and more text with a stray escape for ISO-2022.
ESCAPES_PER_ERROR = 4

_HZ_TEXT = re.compile(rb"~\{(?:[!-w][!-~]){2,}~\}")


def judge_shifted(
    document: Document, label_weights: LabelWeights, options: Options
) -> Verdict | None:
    """A CJK encoding that shifts in and out of ASCII, if it decodes with next to no errors."""
    body = document.body
    found = escaped_encodings(body) or (
        ("hz",) if document.is_ascii and _is_hz(body, label_weights) else ()
    )
    if not found:
        return None
    named = [name for name, _ in label_weights if is_shifted(name)]
    errors = {
        name: document.text(name).count(LOST) for name in (*named, *found) if options.permits(name)
    }
    best = min(errors, key=errors.__getitem__, default=None)
    if best is None or errors[best] > body.count(b"\x1b") // ESCAPES_PER_ERROR + (best in named):
        return None
    return by_structure(best)


def _is_hz(body: bytes, label_weights: LabelWeights) -> bool:
    """HZ is printable ASCII, so it is looked for only where no label names something else."""
    named = dict(label_weights).keys()
    shift = ("hz" in named or not named) and b"~" in body and _HZ_TEXT.search(body)
    return bool(shift and ("hz" in named or second_opinion(body[shift.start() :]) == "hz"))


def judge_ascii(label_weights: LabelWeights) -> Verdict:
    plain = (name for name, _ in label_weights if keeps_ascii(name))
    return Verdict(next(plain, UTF8), None)
