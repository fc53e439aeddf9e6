"""Whether a body is worth tokenising. Nearly every sound page is dismissed here, from its bytes."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, UTF8, decode, keeps_ascii, python_codec
from scrapy_charset.document import BLOCK, Document, around_marks, between_characters
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.model.pair_model import code_units
from scrapy_charset.repair import scan
from scrapy_charset.repair.candidates import Prose, candidates_of
from scrapy_charset.repair.destroyed import may_be_destroyed

SHORT_SAMPLE = 120
# A page that was misread as a whole may be only a little odd: in this share of its characters.
ODD_THROUGHOUT = 0.06
# The oddest few places are searched without the rest of the page, and get slack for its evidence.
MOST_PLACES, REACH, LONGEST_FIELD, SLACK = 4, 24, 160, 8.0
OVERLAP = 1024
SMALL_BODY = 8192

_EDGE = re.compile(b'[<>"\n]')
_REFERENCES = re.compile(
    rb"&(?!nbsp;|[lg]t;|quot;|[lr]aquo;)(?:amp;)*+"
    rb"(?:#?\w{2,8}+;(?=[&\x80-\xff])|(?:Atilde|#195|#65533|#[xX][fF]{3}[dD]);?)"
    rb"(?:&(?:amp;)*+#?\w{2,8}+;|[\x80-\xff]|\w(?=&))*+[a-zA-Z]?"
)
_UNICODE_ESCAPES = re.compile(
    rb"\\u(?!00[0-7])\w{4}(?:[a-zA-Z ]{0,2}\\u\w{4}|[\x80-\xff])*+[a-zA-Z]?"
)
_DESTROYED = re.compile(
    rb"\?(?:\?{4}|(?<=[\w ].)\?\?++ ?\w*+ ?\?\?|(?<![a-zA-Z]\?)\?\?++[\w\s,.:()\"'-]{1,30}\?\?"
    rb"|(?<=[A-Za-z ].)(?!void |new )\??(?:[a-z]{1,20}+|(?<![a-z]\?)[A-Z]{1,20}+)(?:\?\??[A-Za-z]{0,20}+){0,3}+"
    rb"[.,!:]?(?:[ <\r\n]|\"[,}\]]|\Z))"
)


def may_be_damaged(document: Document, encoding: str) -> bool:
    body = document.body
    if not keeps_ascii(encoding):
        return scan.may_be_damaged(document.text(encoding))
    if document.excerpt is not body:
        return any(may_be_damaged(Document(block), encoding) for block in _blocks(body))
    marks = b"?&\\" if b"\\" in body else b"?&"
    marked = around_marks(body, marks, reach=2) if len(body) > SMALL_BODY else body
    if b"\x1a" in body or _DESTROYED.search(marked):
        return True
    sample = document.sample if encoding == UTF8 else ""
    if not (sample or document.is_ascii):
        sample = f"\n{decode(document.condensed, encoding)}\n"
    runs = _REFERENCES.findall(marked)
    if b"\\" in marked:
        runs += _UNICODE_ESCAPES.findall(marked)
    if runs:
        escaped = decode(b"\n\n".join(dict.fromkeys(runs)), encoding)
        # A run may be cut in a character, and a true loss is in the sample already.
        escaped = escapes.read(escaped.replace(LOST, ""), Syntax.JSON)
        sample += f"\n{escaped}\n"
    places = not sample.isascii() and _odd_places(sample)
    if isinstance(places, bool):
        return places
    return _shows_damage({_field_around(piece, body, encoding) for piece in places})


def _blocks(body: bytes) -> Iterator[bytes]:
    """They overlap, so that no sign is cut in two, and each is small enough to need no excerpt."""
    for start in range(0, len(body), BLOCK // 2):
        yield between_characters(body, start, BLOCK // 2 + OVERLAP)


def _odd_places(sample: str) -> list[str] | bool:
    """The few characters at each of the oddest places, unless the answer is plain without a look."""
    units = code_units(sample)
    evidence = scan.evidence_of(units)
    most = evidence.item(evidence.argmax())
    if most >= scan.CERTAIN or most <= 0:
        return most > 0
    totals = scan.running_totals(evidence)
    if len(sample) < SHORT_SAMPLE:
        return bool(totals.item(totals.argmax()) >= scan.FIELD_EVIDENCE)
    odd = (evidence > 0).nonzero()[0]
    odd = odd[totals[odd] >= scan.FIELD_EVIDENCE]
    totals = totals[odd]
    if np.count_nonzero(evidence[odd] >= scan.FIELD_EVIDENCE) < ODD_THROUGHOUT * np.count_nonzero(
        units > 127
    ):
        twins = scan.misread_twins(set(_text(units[np.concatenate((odd, odd + 1))])), sample)
        for code in map(ord, twins):
            totals[(units[odd] == code) | (units[odd + 1] == code)] += scan.PAGE_EVIDENCE
        odd, totals = odd[totals >= scan.PAGE_EVIDENCE], totals[totals >= scan.PAGE_EVIDENCE]
    worst_first = odd[(-totals).argsort(kind="stable")]
    pieces: dict[str, str] = {}
    for _ in range(4 * MOST_PLACES):
        if len(worst_first) and len(pieces) < MOST_PLACES:
            place = worst_first[0]
            pair = units[place : place + 2]
            pieces.setdefault(_text(pair), _text(units[max(0, place - REACH) : place + 2]))
            # One look will do for this place, and for this pair wherever else it stands.
            is_other = (units[worst_first] != pair[0]) | (units[worst_first + 1] != pair[1])
            worst_first = worst_first[is_other & (abs(worst_first - place) > REACH)]
    return list(pieces.values()) or False


def _field_around(piece: str, body: bytes, encoding: str) -> str:
    """The sample has gaps, so the end of the piece is looked up in the body for its true context."""
    for length in (6, 2):
        ending = piece[-length:].encode(python_codec(encoding), "ignore")
        if not ending.isascii() and (place := body.find(ending)) >= 0:
            place += len(ending) - 1 - (ending[-1] < 128)
            before = _EDGE.split(body[max(0, place - LONGEST_FIELD) : place])[-1]
            after = _EDGE.split(body[place : place + LONGEST_FIELD], 1)[0]
            return escapes.read(decode(before + after, encoding).strip(LOST), Syntax.TEXT)
    return piece.rstrip("\n").rpartition("\n")[2]


def _shows_damage(fields: set[str]) -> bool:
    if any(may_be_destroyed(text.replace("?", "")) for text in fields):
        return True
    found = candidates_of([Prose(text) for text in fields if not text.isascii()])
    return any(gain > reading.channel.prior - SLACK for some in found for gain, reading in some)


def _text(units: NDArray[np.uint16]) -> str:
    return units.tobytes().decode("utf-16-le", "ignore")
