"""Whether a body is worth tokenising. Most sound pages are dismissed here, from their bytes.

The first step is table lookups and patterns. What it leaves in doubt is a few places, which the
second step searches without the rest of the page.
"""

import re
import string
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, NOT_A_CHARACTER, UTF8, decode, keeps_ascii, python_codec
from scrapy_charset.document import BLOCK, Document, around_marks, between_characters
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.model.pair_model import code_units
from scrapy_charset.model.text_model import costs_of, languages_for
from scrapy_charset.repair import destroyed, scan
from scrapy_charset.repair.candidates import Prose, candidates_of
from scrapy_charset.repair.channels import misread_losses
from scrapy_charset.repair.scoring import usual_cost

# These trade time on sound pages against damage that is missed. They decide no repair.
SHORT_SAMPLE = 120
# A page that was misread as a whole may be only a little odd: in this share of its characters.
ODD_THROUGHOUT = 0.04
MOST_PAIRS, MOST_PLACES, MOST_SEARCHED = 300, 16, 3
# The bits that the rest of the page might add to a place's own evidence.
SLACK = 8.0
# In bytes around a place, and in characters around its pair.
CONTEXT, WORD = 72, 10
OVERLAP = 1024
SMALL_BODY = 8192

_COMMONEST = re.compile("[Â-ÅÎ-Ñâ][\xa0-\xbf\u0152-\u02dc\u2013-\u2122]")
_AROUND_WORDS = string.punctuation + string.whitespace
_EDGE = re.compile(b'[<>"\n]')
_REFERENCES = re.compile(
    rb"&(?!nbsp;|[lg]t;|quot;|[lr]aquo;)(?:amp;)*+"
    rb"(?:#?\w{2,8}+;(?=[&\x80-\xff])|(?:Atilde|#195|#65533|#[xX][fF]{3}[dD]);?)"
    rb"(?:&(?:amp;)*+#?\w{2,8}+;|[\x80-\xff]|\w(?=&))*+[a-zA-Z]?"
)
_UNICODE_ESCAPES = re.compile(
    rb"\\u(?!00[0-7])\w{4}(?:[a-zA-Z ]{0,2}\\u\w{4}|[\x80-\xff])*+[a-zA-Z]?"
)
# A run of question marks, or one inside a word. A query or a script goes on in other ways.
_DESTROYED = re.compile(
    rb"""\?(?: \?\?
             | (?<=[A-Za-z ].) (?!void\ |new\ ) \?? [A-Za-z]{1,20}+
               (?: \? | [.,!:]? (?:[\s<]|"[,}\]\s>]|\Z) ) )""",
    re.VERBOSE,
)


class Place(NamedTuple):
    """An odd `pair` of characters, and the `text` around it."""

    pair: str
    text: str


def signs_of_damage(document: Document, encoding: str) -> bool | set[Place]:
    """Yes, no, or some places for `shows_damage()` to look at."""
    body = document.body
    if not keeps_ascii(encoding):
        return scan.may_be_damaged(document.text(encoding))
    if document.excerpt is not body:
        signs = (signs_of_damage(Document(block), encoding) for block in _blocks(body))
        return any(sign is True or (sign and shows_damage(sign)) for sign in signs)
    if b"\x1a" in body:
        return True
    marks = b"?&\\" if b"\\" in body else b"?&"
    marked = around_marks(body, marks, reach=3) if len(body) > SMALL_BODY else body
    sample = _sample(document, encoding) + _escaped_sample(marked, encoding)
    if any(seen[0] in sample and seen in sample for seen in misread_losses()):
        return True
    pieces = [] if sample.isascii() else _odd_pieces(sample)
    if pieces is None:
        return True
    places = {Place(piece[-2:], _true_context(piece, body, encoding)) for piece in pieces}
    if _DESTROYED.search(marked):
        found = list(_DESTROYED.finditer(body))
        if len(found) > MOST_PAIRS:
            return True
        places |= {Place("?", _around(body, match.start(), encoding)) for match in found}
    return places or False


def shows_damage(places: set[Place]) -> bool:
    marked = [text for _, text in places if destroyed.may_be_destroyed(text)]
    if marked and max(destroyed.gains_of(marked)) > 0:
        return True
    # Most places are dismissed because their word is good text.
    odd = [place for place in places if not place.pair.isascii() and not place.text.isascii()]
    excess = _excess_costs(list(map(_word_of, odd)))
    worst = sorted(zip(excess, odd, strict=True), reverse=True)[:MOST_SEARCHED]
    found = candidates_of([Prose(place.text) for bits, place in worst if bits > -SLACK / 4])
    return any(gain > reading.channel.prior - SLACK for some in found for gain, reading in some)


def _blocks(body: bytes) -> Iterator[bytes]:
    """They overlap, so that no sign is cut in two, and each is small enough to need no excerpt."""
    for start in range(0, len(body), BLOCK // 2):
        yield between_characters(body, start, BLOCK // 2 + OVERLAP)


def _sample(document: Document, encoding: str) -> str:
    if document.is_ascii or (encoding == UTF8 and document.sample):
        return document.sample
    return f"\n{decode(document.condensed, encoding)}\n"


def _escaped_sample(marked: bytes, encoding: str) -> str:
    runs = _REFERENCES.findall(marked)
    if b"\\" in marked:
        runs += _UNICODE_ESCAPES.findall(marked)
    if not runs:
        return ""
    # A run may be cut in a character, and a true loss is in the other sample already.
    raw = decode(b"\n\n".join(dict.fromkeys(runs)), encoding).replace(LOST, "")
    return f"\n{escapes.read(raw, Syntax.JSON)}\n"


def _odd_pieces(sample: str) -> list[str] | None:
    """Each ends in one of the oddest pairs. None if there is no doubt that a search is needed."""
    units = code_units(sample)
    evidence = scan.evidence_of(units)
    most = evidence.item(evidence.argmax())
    if most >= scan.CERTAIN and (NOT_A_CHARACTER.search(sample) or _COMMONEST.search(sample)):
        return None
    if most <= 0:
        return []
    odd = (evidence > 0).nonzero()[0]
    # A pair that is odd by itself goes before a long stretch that is a little odd.
    totals = scan.running_totals(evidence)[odd]
    totals += (evidence[odd] >= scan.CERTAIN) * (100 * scan.CERTAIN)
    if len(sample) < SHORT_SAMPLE:
        return None if totals.max() >= scan.FIELD_EVIDENCE else []
    odd, totals = odd[totals >= scan.FIELD_EVIDENCE], totals[totals >= scan.FIELD_EVIDENCE]
    telling = np.count_nonzero(evidence[odd] > scan.FIELD_EVIDENCE)
    if len(odd) and telling < ODD_THROUGHOUT * np.count_nonzero(units > 127):
        firsts, seconds = units[odd], units[odd + 1]
        for twin in map(ord, scan.misread_twins(set(_text(firsts) + _text(seconds)), sample)):
            totals[(firsts == twin) | (seconds == twin)] += scan.PAGE_EVIDENCE
        odd, totals = odd[totals >= scan.PAGE_EVIDENCE], totals[totals >= scan.PAGE_EVIDENCE]
    # One look will do for a place, and for a pair wherever else it stands.
    pieces: dict[str, str] = {}
    visited: set[int] = set()
    for place in odd[(-totals).argsort(kind="stable")[:MOST_PAIRS]].tolist():
        if place // CONTEXT not in visited and len(pieces) < MOST_PLACES:
            visited.add(place // CONTEXT)
            piece = _text(units[max(0, place - 2 * WORD) : place + 2])
            pieces.setdefault(piece[-2:], piece)
    return list(pieces.values())


def _true_context(piece: str, body: bytes, encoding: str) -> str:
    """The sample has gaps, so the end of the piece is looked up in the body."""
    for length in (6, 2):
        ending = piece[-length:].encode(python_codec(encoding), "ignore")
        if not ending.isascii() and (place := body.find(ending)) >= 0:
            return _around(body, place + len(ending) - 1 - (ending[-1] < 128), encoding)
    return piece.rstrip("\n").rpartition("\n")[2]  # it was escaped


def _around(body: bytes, place: int, encoding: str) -> str:
    before = _EDGE.split(body[max(0, place - CONTEXT) : place])[-1]
    after = _EDGE.split(body[place : place + CONTEXT], 1)[0]
    return escapes.read(decode(before + after, encoding).strip(LOST), Syntax.TEXT)


def _excess_costs(words: list[str]) -> list[float]:
    """What each word costs in its best language, beyond what good text does."""
    tries = [languages_for(word) for word in words]
    jobs = [(word, n, True) for word, some in zip(words, tries, strict=True) for n in some]
    costs = iter(costs_of(*zip(*jobs, strict=True)) if jobs else ())
    best = [min(islice(costs, len(some))) for some in tries]
    return [cost - usual_cost(word) for word, cost in zip(words, best, strict=True)]


def _word_of(place: Place) -> str:
    pair, text = place
    start = max(0, text.find(pair.strip('<>" \n')))
    before = text[max(0, start - WORD) : start].rpartition(" ")[2]
    return (before + text[start : start + WORD].partition(" ")[0]).strip(_AROUND_WORDS)


def _text(units: NDArray[np.uint16]) -> str:
    return units.tobytes().decode("utf-16-le", "ignore")
