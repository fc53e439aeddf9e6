"""Bytes that are partly UTF-8: decode each stretch in its own encoding."""

from bisect import bisect
from itertools import chain, islice, pairwise

from scrapy_charset.decoding import UTF8, decode
from scrapy_charset.detect.entrants import entrants, stray_encoding
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.race import Contest, Winner
from scrapy_charset.detect.verdict import Decoded
from scrapy_charset.formats.markup import verbatim_spans
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels.layout import IN_LEGACY, IN_UTF8, STRAY
from scrapy_charset.model.weights import prices
from scrapy_charset.provenance import Detection, Step
from scrapy_charset.repair_log import EXAMPLE_LEAD, EXAMPLE_LENGTH, RepairLog

# A page is in its labelled encoding, in which its site expects links and forms, unless the other
# one has this many times the words.
LABELLED_PART = 4
# More UTF-8 than this is a block, even if all of it is in code or pre.
MOST_QUOTED_BYTES = 64
# So many are split in a few milliseconds.
FEW_WORDS = 1000

_HIGH_BYTE = pattern(rb"[\x80-\xff]")

Stretch = tuple[int, int, int]  # its start, its end and its kind


class TakesLong(Exception):
    pass


def decode_mixed(
    contest: Contest, winner: Winner, label_weights: LabelWeights, is_hurried: bool
) -> Decoded | None:
    """`winner` names the encoding of the words that are not UTF-8. None if all words are in it."""
    body, words, legacy = contest.document.body, contest.words, winner.verdict.encoding
    contest.splitter.choose(winner.entrant, entrants()[winner.entrant].way.decoder)
    if not contest.splitter.gain_of_utf8_words() > prices().switch:
        return None
    if is_hurried and words.valid_words + words.bad_words > FEW_WORDS:
        raise TakesLong
    prefers_utf8 = words.valid_words >= words.bad_words
    found = contest.splitter.split(words.valid_words + words.bad_words, prefers_utf8).tolist()
    edges = pairwise([0, *found[2::2], len(body)])
    stretches = [(*edge, kind) for edge, kind in zip(edges, found[1::2], strict=True)]
    if _is_quoted(body, stretches):
        return None
    named = dict(label_weights)
    is_utf8_page = all(kind != IN_LEGACY for *_, kind in stretches) or (
        words.valid_words * (LABELLED_PART if UTF8 in named else 1)
        >= words.bad_words * (LABELLED_PART if legacy in named else 1)
    )
    verdict = winner.verdict
    if is_utf8_page:
        verdict = verdict._replace(encoding=UTF8, detection=Detection(UTF8, "structure"))
    return Decoded(verdict, *_decoded(body, stretches, legacy, verdict.encoding))


def _is_quoted(body: bytes, stretches: list[Stretch]) -> bool:
    """Whether all the UTF-8, if there is any, is mojibake that the page shows on purpose."""
    if all(kind != IN_LEGACY for *_, kind in stretches):
        return False
    in_utf8 = (stretch[:2] for stretch in stretches if stretch[2] == IN_UTF8)
    found = chain.from_iterable(_HIGH_BYTE.finditer(body, *span) for span in in_utf8)
    places = [byte.start() for byte in islice(found, MOST_QUOTED_BYTES + 1)]
    if not 0 < len(places) <= MOST_QUOTED_BYTES:
        return not places
    edges = [edge for span in verbatim_spans(body.decode("latin-1")) for edge in span]
    return all(bisect(edges, place) % 2 for place in places)


def _decoded(
    body: bytes, stretches: list[Stretch], legacy: str, main: str
) -> tuple[str, RepairLog]:
    encodings = {IN_LEGACY: legacy, IN_UTF8: UTF8, STRAY: stray_encoding(legacy)}
    pieces = [decode(body[start:end], encodings[kind]) for start, end, kind in stretches]
    log = RepairLog()
    for kind, encoding in encodings.items():
        own = [number for number, stretch in enumerate(stretches) if stretch[2] == kind]
        if own and encoding != main:
            start, end, _ = stretches[own[0]]
            lead = "".join(pieces[max(0, own[0] - 1) : own[0]])[-EXAMPLE_LEAD:]
            rest = "".join(pieces[own[0] + 1 : own[0] + 2])[:EXAMPLE_LENGTH]
            before, after = decode(body[start:end], main), pieces[own[0]]
            step = Step.STRAY_BYTES if kind == STRAY else Step.MIXED
            log.note(step, encoding, main, len(own), lead + before + rest, lead + after + rest)
    return "".join(pieces), log
