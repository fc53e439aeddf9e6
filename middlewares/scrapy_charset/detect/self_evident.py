"""Verdicts that the shape of the bytes settles: ASCII, escape sequences and valid UTF-8."""

import re

from scrapy_charset.decoding import (
    ASCII_BYTES,
    LOST,
    UTF8,
    decode,
    is_shifted,
    is_wide,
    keeps_ascii,
)
from scrapy_charset.detect.legacy import judge_legacy
from scrapy_charset.detect.likelihood import everyday_characters, is_proof
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.second_detector import second_opinion
from scrapy_charset.detect.structure import escaped_encodings
from scrapy_charset.detect.unmodelled import SAMPLE, reading_costs
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

# Legacy bytes are valid UTF-8 about once in four tries a character. With this many different
# characters that is no longer chance.
CONVINCING_CHARACTERS = 12
# UTF-8's share of today's web, against any one legacy encoding.
UTF8_HEAD_START = 12.0
# With no label against it, valid UTF-8 is what Scrapy reads too, however rare its characters.
UNOPPOSED_CHARACTER = 8.0
# Against a label, lone characters that hardly anyone writes count the other way.
OBSCURE_CHARACTER = 24.0
# Where labels conflict and one says UTF-8, the other is usually left over from before a conversion.
CHARACTER_UNDER_UTF8_LABEL = 10.0

# Fewer takes more damaged ISO-2022 for what it is, and more text with a stray escape for ISO-2022.
ESCAPES_PER_ERROR = 4

_UTF8_BY_STRUCTURE = Verdict(UTF8, Detection(UTF8, "structure"))
_HZ_TEXT = re.compile(rb"~\{(?:[!-w][!-~]){2,}~\}")
# Two-byte characters beyond Latin-1; the others almost never come about by chance.
_OFTEN_BY_CHANCE = re.compile(rb"[\xc4-\xdf]")
# Quotes and dashes, U+FFFD, and an accented letter inside a small-letter word.
_NEVER_BY_CHANCE = re.compile(
    rb"\xe2\x80[\x93-\xa6]|\xef\xbf\xbd|\xc3(?<=[a-z]{2}.)[\xa0-\xbf][a-z]"
)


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
    return Verdict(best, Detection(best, "structure"))


def _is_hz(body: bytes, label_weights: LabelWeights) -> bool:
    """HZ is printable ASCII, so it is looked for only where no label names something else."""
    named = dict(label_weights).keys()
    shift = ("hz" in named or not named) and b"~" in body and _HZ_TEXT.search(body)
    return bool(shift and ("hz" in named or second_opinion(body[shift.start() :]) == "hz"))


def judge_ascii(label_weights: LabelWeights) -> Verdict:
    plain = (name for name, _ in label_weights if keeps_ascii(name))
    return Verdict(next(plain, UTF8), None)


def judge_valid_utf8(
    document: Document, declarations: Declarations, label_weights: LabelWeights, options: Options
) -> Verdict:
    """Valid UTF-8 is UTF-8, unless a few characters make far better text in another encoding."""
    if len(label_weights) == 1 and label_weights[0][0] == UTF8:
        return _UTF8_BY_STRUCTURE
    named = dict(label_weights)
    rivals = [name for name in named if name != UTF8 and not is_wide(name)]
    start = document.condensed[:SAMPLE]
    if _NEVER_BY_CHANCE.search(start) or (
        not rivals and (UTF8 in named or not _OFTEN_BY_CHANCE.search(start))
    ):
        return _UTF8_BY_STRUCTURE
    characters = start.translate(None, ASCII_BYTES).decode(errors="ignore")
    distinct = len(set(characters[:64]))
    if distinct >= CONVINCING_CHARACTERS:
        return _UTF8_BY_STRUCTURE
    head_start = UTF8_HEAD_START + (0 if rivals else UNOPPOSED_CHARACTER * distinct)
    if rivals and not is_proof(decode(start, rivals[0]), start.decode(errors="ignore")):
        if not everyday_characters(characters):
            head_start = -OBSCURE_CHARACTER * distinct
        else:
            head_start = (
                CHARACTER_UNDER_UTF8_LABEL * distinct + UTF8_HEAD_START if UTF8 in named else 0
            )
    rivals = rivals or [judge_legacy(document, declarations, label_weights, options).encoding]
    costs = reading_costs(document, [UTF8, *rivals])
    costs = {name: cost - named.get(name, 0) for name, cost in costs.items()}
    costs[UTF8] -= head_start
    return weigh(costs, Detection(UTF8, "structure"))
