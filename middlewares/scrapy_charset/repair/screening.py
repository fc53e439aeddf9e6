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
from scrapy_charset.model.text_model import least_costs, usual_cost
from scrapy_charset.repair import destroyed, scan
from scrapy_charset.repair.candidates import Prose, candidates_of

# These trade time on sound pages against damage that is missed. They decide no repair.
SHORT_SAMPLE = 120
# A page that was misread as a whole may be only a little odd: in this share of its characters.
ODD_THROUGHOUT = 0.04
MOST_PAIRS, MOST_PLACES, MOST_SEARCHED, SAMPLED_WORDS = 300, 16, 3, 7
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
        return scan.may_be_damaged(document.text(encoding))
    if document.excerpt is not body:
        signs = (signs_of_damage(Document(block), encoding) for block in _blocks(body))
        return any(sign is True or (sign and shows_damage(sign)) for sign in signs)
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
    is_odd = totals >= scan.FIELD_EVIDENCE
    odd, totals = odd[is_odd], totals[is_odd]
    if len(odd) > MOST_PAIRS:
        # A pair that is odd by itself goes before a long stretch that is a little odd.
        ranks = totals + (evidence.take(odd) >= scan.CERTAIN) * (100 * scan.CERTAIN)
        kept = np.sort((-ranks).argsort(kind="stable")[:MOST_PAIRS])
        odd, totals = odd[kept], totals[kept]
    places = odd.tolist()
    if not places:
        return {}
    is_odd_throughout = _is_odd_throughout(sample, places)
    if is_odd_throughout and np.count_nonzero(totals >= 2 * scan.CERTAIN) > MOST_PLACES:
        return None
    # One look will do for a pair, wherever else it stands.
    worst: dict[str, tuple[int, int]] = {}
    for total, place in sorted(zip(totals.tolist(), places, strict=True)):
        worst[sample[place : place + 2]] = total, place
    twins = scan.misread_twins(set("".join(worst)), sample)
    ranked = []
    for pair, (total, place) in worst.items():
        needs_less = is_odd_throughout or not twins.isdisjoint(pair)
        if needs_less or total >= scan.PAGE_EVIDENCE:
            needed = scan.FIELD_EVIDENCE if needs_less else scan.PAGE_EVIDENCE
            ranked.append((evidence.item(place) >= scan.CERTAIN, total - needed, place, needed))
    by_region: dict[int, tuple[str, int]] = {}
    for *_, place, needed in sorted(ranked, reverse=True):
        piece = sample[max(0, place - 2 * WORD) : place + 2]
        by_region.setdefault(place // WORD, (piece, needed))
    return dict(islice(by_region.values(), MOST_PLACES))


def _is_odd_throughout(sample: str, places: list[int]) -> bool:
    """Whether a good share of the text is odd, and that is not just its language."""
    if len(places) < min(MOST_PAIRS, ODD_THROUGHOUT * count_beyond_ascii(sample)):
        return False
    sampled = places[:: len(places) // SAMPLED_WORDS + 1]
    return 2 * sum([is_in_known_word(sample, place) for place in sampled]) <= len(sampled)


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


def _excess_costs(words: list[str]) -> list[float]:
    """What each word costs in its best language, beyond what good text does."""
    best = least_costs(words, strict=True)
    return [cost - usual_cost(word) for word, cost in zip(words, best, strict=True)]


def _word_of(place: Place) -> str:
    pair, text = place
    start = max(0, text.find(pair.strip('<>" \n')))
    before = text[max(0, start - WORD) : start].rpartition(" ")[2]
    return (before + text[start : start + WORD].partition(" ")[0]).strip(_AROUND_WORDS)
