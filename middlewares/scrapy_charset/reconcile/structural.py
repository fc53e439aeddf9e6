"""Verdicts that the shape of the bytes settles: UTF-16 and UTF-32, ASCII, escapes, valid UTF-8."""

import re
from functools import lru_cache

from scrapy_charset.decoding import (
    LOST,
    UTF8,
    WIDE,
    decode,
    is_ascii_compatible,
    is_shifted,
    is_wide,
)
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import Document
from scrapy_charset.evidence.second_detector import second_opinion
from scrapy_charset.evidence.structure import (
    HEAD,
    escaped_encoding,
    is_mostly_text,
)
from scrapy_charset.evidence.text_model import costs_of
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection
from scrapy_charset.reconcile.legacy import judge_legacy
from scrapy_charset.reconcile.outsiders import reading_costs
from scrapy_charset.reconcile.priors import Testimony
from scrapy_charset.reconcile.verdict import Verdict, weigh

# Text costs 4 to 12 bits a character under the text model, and random 16-bit units cost over 20.
MOST_BITS_PER_CHARACTER = 15.0
# A few CJK characters in UTF-16 can be all ASCII bytes; more than this cannot.
SHORTEST_ASCII = 16
# Legacy bytes are valid UTF-8 about once in four tries a character. With this many different
# characters that is no longer chance.
CONVINCING_CHARACTERS = 12
CONVINCING_BYTES = 20
# UTF-8's share of today's web, against any one legacy encoding.
UTF8_HEAD_START = 12.0

_UTF8_BY_STRUCTURE = Verdict(UTF8, Detection(UTF8, "structure"))
_HZ_TEXT = re.compile(rb"~\{(?:[!-w][!-~]){2,}~\}")
# Two-byte characters beyond Latin-1; the others almost never come about by chance.
_OFTEN_BY_CHANCE = re.compile(rb"[\xc4-\xdf]")
_ASCII_BYTES = bytes(range(128))


def judge_wide(
    document: Document, controls: int, testimony: Testimony, options: Options
) -> Verdict | None:
    """UTF-16, UTF-32 or EBCDIC, if that reading is text and the bytes read singly are not."""
    named = _named_unlike_ascii(testimony)
    if not controls and not named:
        return None
    head = document.body[:HEAD]
    if not controls and head.isascii() and not 0 < len(head) <= SHORTEST_ASCII:
        return None
    candidates = [name for name in dict.fromkeys([*named, *WIDE]) if options.permits(name)]
    readings = {name: decode(head, name) for name in candidates}
    costs = dict(zip(candidates, costs_of([f" {t}" for t in readings.values()]), strict=True))
    costs = {
        name: cost - named.get(name, 0)
        for name, cost in costs.items()
        if name in named or cost < MOST_BITS_PER_CHARACTER * len(readings[name])
    }
    if not costs:
        return None
    best = min(costs, key=costs.__getitem__)
    if is_mostly_text(head):
        narrow = UTF8
        if not document.is_utf8:
            narrow = judge_legacy(document, Declarations(), (), options).encoding
        if (
            costs_of([f" {decode(head, narrow)}"])[0] + controls * MOST_BITS_PER_CHARACTER
            < costs[best]
        ):
            return None
    elif readings[best].count(LOST) > len(readings[best]) // 16 + 1 or not readings[best].strip(
        "\0"
    ):
        return None
    return weigh(costs, Detection(best, "structure"))


@lru_cache(maxsize=256)
def _named_unlike_ascii(testimony: Testimony) -> dict[str, float]:
    return {n: bits for n, bits in testimony if not is_ascii_compatible(n) and not is_shifted(n)}


def judge_ascii(document: Document, testimony: Testimony, options: Options) -> Verdict:
    """Seven-bit bytes: plain ASCII, or a CJK encoding that shifts in and out of it."""
    body = document.body
    named = [name for name, _ in testimony]
    escaped = escaped_encoding(body)
    if (
        not escaped
        and b"~" in body
        and (not named or "hz" in named)
        and (hz := _HZ_TEXT.search(body))
    ):
        escaped = "hz" if "hz" in named or second_opinion(body[hz.start() :]) == "hz" else None
    if escaped:
        shifted = [name for name in (*named, escaped) if is_shifted(name) and options.permits(name)]
        errors = {name: document.reading(name).count(LOST) for name in shifted}
        best = min(errors, key=errors.__getitem__, default=None)
        if best and errors[best] <= (body.count(b"\x1b") // 4 + (best in named)):
            return Verdict(best, Detection(best, "structure"))
    plain = (name for name in named if is_ascii_compatible(name) and not is_shifted(name))
    return Verdict(next(plain, UTF8), None)


def judge_valid_utf8(
    document: Document, declarations: Declarations, testimony: Testimony, options: Options
) -> Verdict:
    """Valid UTF-8 is UTF-8, unless a few characters make far better text in another encoding."""
    if len(testimony) == 1 and testimony[0][0] == UTF8:
        return _UTF8_BY_STRUCTURE
    named = dict(testimony)
    rivals = [name for name in named if name != UTF8 and not is_wide(name)]
    if len(document.body) - len(document.text(UTF8)) > CONVINCING_BYTES:
        beyond_ascii = document.condensed[:4096].translate(None, _ASCII_BYTES)[:256]
        if len(set(beyond_ascii.decode(errors="ignore"))) >= CONVINCING_CHARACTERS:
            return _UTF8_BY_STRUCTURE
    if not rivals:
        if UTF8 in named or not _OFTEN_BY_CHANCE.search(document.condensed, 0, 4096):
            return _UTF8_BY_STRUCTURE
        rivals = [judge_legacy(document, declarations, testimony, options).encoding]
    costs = reading_costs(document, [UTF8, *rivals])
    costs = {name: cost - named.get(name, 0) for name, cost in costs.items()}
    costs[UTF8] -= UTF8_HEAD_START
    return weigh(costs, Detection(UTF8, "structure"))
