"""Whether a body is worth tokenising. Most sound pages are dismissed here, from their bytes.

The first step is table lookups and patterns. What it leaves in doubt is a few places, which the
second step searches without the rest of the page.
"""

import json
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import stringzilla
from numpy.typing import NDArray

from scrapy_charset.decoding import (
    LOST,
    NOT_A_CHARACTER,
    UTF8,
    count_beyond_ascii,
    decode,
    keeps_ascii,
    python_codec,
)
from scrapy_charset.document import BLOCK, Document, around_marks, between_characters
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.model.known_words import is_in_known_word
from scrapy_charset.model.text_model import code_points, excess_costs
from scrapy_charset.repair import destroyed, scan

# These trade time on sound pages against damage that is missed. They decide no repair.
SHORT_SAMPLE = 120
# A page that was misread as a whole may be only a little odd: in this share of its characters.
ODD_THROUGHOUT = 0.04
MOST_PAIRS, MOST_PLACES, MOST_SEARCHED = 300, 16, 8
SAMPLED_WORDS, TWIN_PLACES = 7, 4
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
_ESCAPE = rb"\\u[0-9a-fA-F]{4}"
_UNICODE_ESCAPES = re.compile(
    rb"\\u(?!00[0-7])[0-9a-fA-F]{4}(?:[a-zA-Z ]{0,2}%b|[\x80-\xff])*+[a-zA-Z]?" % _ESCAPE
)
# A run of question marks, or one inside a word. A query or a script goes on in other ways.
_DESTROYED = re.compile(
    rb"""\?(?: \?\?
             | (?<=[A-Za-z ].) (?<!\.js.) (?<!\.(?:php|css|jpg|png|htm).) (?<!\.(?:html|webp).)
               (?!void\ |new\ ) \?? [A-Za-z]{1,20}+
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
        return signs_in_text(document.text(encoding))
    if document.excerpt is not body:
        signs = (signs_of_damage(Document(block), encoding) for block in _blocks(body))
        return any(map(shows_damage, signs))
    if b"\x1a" in body:
        return True
    marks = b"?&\\" if b"\\" in body else b"?&"
    marked = around_marks(body, marks, reach=3) if len(body) > SMALL_BODY else body
    sample = _sample(document, encoding) + _escaped_sample(marked, encoding)
    if scan.has_misread_loss(sample):
        return True
    pieces = {} if sample.isascii() else _odd_pieces(sample)
    if pieces is None:
        return True
    places = set()
    for piece, needed in pieces.items():
        if scan.peak_of(context := _true_context(piece, body, encoding)) >= needed:
            places.add(Place(piece[-2:], context))
    if _DESTROYED.search(marked):
        found = list(islice(_DESTROYED.finditer(body), MOST_PAIRS + 1))
        if len(found) > MOST_PAIRS:
            return True
        contexts = (_around(body, match.start(), encoding) for match in found)
        places |= {Place("?", text) for text in contexts if destroyed.has_word_or_run(text)}
    return places or False


def shows_damage(signs: bool | set[Place]) -> bool:
    return signs if isinstance(signs, bool) else _places_show_damage(signs)


def signs_in_text(text: str) -> bool | set[Place]:
    return signs_of_damage(Document(text.encode(errors="replace")), UTF8)


def _places_show_damage(unordered: set[Place]) -> bool:
    from scrapy_charset.repair.candidates import Prose, candidates_of  # slow to import

    places = sorted(unordered)  # so that every process asks the model the same question
    marked = [text for _, text in places if destroyed.may_be_destroyed(text)]
    if marked and max(destroyed.gains_of(marked)) > 0:
        return True
    # Most places are dismissed because their word is good text.
    odd = [place for place in places if not place.pair.isascii() and not place.text.isascii()]
    excess = excess_costs(list(map(_word_of, odd)))
    worst = sorted(zip(excess, odd, strict=True), reverse=True)
    texts = list(dict.fromkeys(place.text for bits, place in worst if bits > -SLACK / 4))
    found = candidates_of(list(map(Prose, texts[:MOST_SEARCHED])))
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
    def distinct(runs: list[bytes]) -> str:
        """A run may be cut in a character, and a true loss is in the other sample already."""
        return decode(b"\n\n".join([b"", *dict.fromkeys(runs), b""]), encoding).replace(LOST, "")

    sample = ""
    if runs := _REFERENCES.findall(marked):
        sample = escapes.read(distinct(runs), Syntax.TEXT)
    if b"\\" in marked and (runs := _UNICODE_ESCAPES.findall(marked)):
        # In a two-byte encoding, a run can end in half a character, which swallows what follows.
        with suppress(ValueError):
            sample += json.loads(f'"{distinct(runs)}"', strict=False)
    return sample


def _odd_pieces(sample: str) -> dict[str, int] | None:
    """Each ends in an odd pair, and has the evidence that its true context must show.

    None if there is no doubt that a search is needed.
    """
    evidence = scan.evidence_of(sample)
    most = evidence.item(evidence.argmax())
    if most >= scan.CERTAIN and (NOT_A_CHARACTER.search(sample) or _COMMONEST.search(sample)):
        return None
    if most <= 0:
        return {}
    if len(sample) < SHORT_SAMPLE:
        return None if scan.peak_of(sample) >= scan.FIELD_EVIDENCE else {}
    odd = (evidence > 0).nonzero()[0]
    totals = scan.totals_at(odd, evidence)
    weak = odd[totals >= scan.FIELD_EVIDENCE]
    if not len(weak):
        return {}
    if _is_odd_throughout(sample, weak):
        if np.count_nonzero(totals >= 2 * scan.CERTAIN) > MOST_PLACES:
            return None
        return _worst_pieces(sample, odd, evidence, totals, scan.FIELD_EVIDENCE)
    pieces = _worst_pieces(sample, odd, evidence, totals, scan.PAGE_EVIDENCE)
    codes = code_points(sample).take(np.concatenate((weak, weak + 1)))
    letters = codes.tobytes().decode("utf-32-le", "ignore")
    for twin in scan.misread_twins(set(letters), sample):
        for place in islice(weak.take((codes == ord(twin)).nonzero()[0], mode="wrap"), TWIN_PLACES):
            pieces[_piece(sample, place)] = scan.FIELD_EVIDENCE
    return pieces


def _worst_pieces(
    sample: str,
    odd: NDArray[np.intp],
    evidence: NDArray[np.int8],
    totals: NDArray[np.int64],
    needed: int,
) -> dict[str, int]:
    """One look will do for a place, and for a pair wherever else it stands."""
    odd, totals = odd[chosen := totals >= needed], totals[chosen]
    if not len(odd):
        return {}
    # A pair that is odd by itself goes before a long stretch that is a little odd.
    totals += (evidence.take(odd) >= scan.CERTAIN) * (100 * scan.CERTAIN)
    pieces: dict[str, str] = {}
    visited: set[int] = set()
    for place in odd[(-totals).argsort(kind="stable")[:MOST_PAIRS]].tolist():
        if place // WORD not in visited and len(pieces) < MOST_PLACES:
            visited.add(place // WORD)
            pieces.setdefault(sample[place : place + 2], _piece(sample, place))
    return dict.fromkeys(pieces.values(), needed)


def _piece(sample: str, place: int) -> str:
    return sample[max(0, place - 2 * WORD) : place + 2]


def _is_odd_throughout(sample: str, places: NDArray[np.intp]) -> bool:
    """Whether a good share of the text is odd, and that is not just its language."""
    if len(places) < min(MOST_PAIRS, ODD_THROUGHOUT * count_beyond_ascii(sample)):
        return False
    sampled = places[:: len(places) // SAMPLED_WORDS + 1].tolist()
    known = (place for place in sampled if is_in_known_word(sample, place))
    return next(islice(known, len(sampled) // 2, None), None) is None


def _true_context(piece: str, body: bytes, encoding: str) -> str:
    """The sample has gaps, so the end of the piece is looked up in the body."""
    for length in (6, 2):
        ending = piece[-length:].encode(python_codec(encoding), "ignore")
        if not ending.isascii() and (place := stringzilla.find(body, ending)) >= 0:
            return _around(body, place + len(ending) - 1 - (ending[-1] < 128), encoding)
    return piece.rstrip("\n").rpartition("\n")[2]  # it was escaped


def _around(body: bytes, place: int, encoding: str) -> str:
    before = _EDGE.split(body[max(0, place - CONTEXT) : place])[-1]
    after = _EDGE.split(body[place : place + CONTEXT], 1)[0]
    return escapes.read(decode(before + after, encoding).strip(LOST), Syntax.TEXT)


def _word_of(place: Place) -> str:
    pair, text = place
    start = max(0, text.find(pair.strip('<>" \n')))
    before = text[max(0, start - WORD) : start].rpartition(" ")[2]
    return (before + text[start : start + WORD].partition(" ")[0]).strip(_AROUND_WORDS)
