"""Choose a body's encoding: by its structure if that tells, and otherwise by the race."""

import re
from functools import cache

from scrapy_charset.decoding import (
    CONTROLS,
    LOST,
    UTF8,
    decoder_of,
    is_ascii_compatible,
    is_single_byte,
    keeps_ascii,
    with_surrogates_joined,
)
from scrapy_charset.detect.appended import decode_appended, decode_recoded
from scrapy_charset.detect.entrants import entrants
from scrapy_charset.detect.mixed import TakesLong, decode_mixed
from scrapy_charset.detect.priors import LabelWeights, label_weights_of
from scrapy_charset.detect.race import Contest, likeliest_encoding
from scrapy_charset.detect.realigning import realign
from scrapy_charset.detect.self_evident import judge_ascii, judge_shifted
from scrapy_charset.detect.structure import (
    HEAD,
    count_controls,
    has_binary_signature,
    is_ebcdic,
    is_mostly_text,
    may_be_text_with_controls,
)
from scrapy_charset.detect.verdict import Decoded, Verdict, by_structure
from scrapy_charset.detect.wide import judge_wide
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.model.text_model import cost_of
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.provenance import Step
from scrapy_charset.repair_log import RepairLog

_NO_LABELS = Declarations()
_BY_STRUCTURE = by_structure(UTF8)
# A character beyond the first plane, as Java and MySQL may write it (CESU-8).
_SURROGATE_PAIR = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")


def detect(
    document: Document,
    declarations: Declarations,
    options: Options,
    by_block: bool,
    is_hurried: bool = False,
) -> Decoded | None:
    """None for a binary body. `by_block` allows parts of it to be decoded in ways of their own.

    If it `is_hurried`, it raises TakesLong where such decoding would be slow.
    """
    if has_binary_signature(document.body):
        return None
    if options.encoding:
        is_refuted = _refutes(document, options.encoding, is_hurried)
        return Decoded(
            Verdict(options.encoding, None, float(not is_refuted), (), False, is_refuted)
        )
    label_weights = label_weights_of(declarations, options, document.is_utf8)
    if b"\0" in document.body and (
        wide := decode_recoded(document) or decode_appended(document, declarations.bom, options)
    ):
        return wide if by_block else Decoded(wide.verdict._replace(is_refuted=True))
    has_controls = count_controls(document.body) > 0
    # Its variants differ in a few signs, which no reading of the bytes can tell apart.
    if is_ebcdic(document.body) and not _has_fitting_label(document, label_weights):
        return None
    if verdict := judge_wide(document, has_controls, label_weights, options):
        return Decoded(verdict)
    if has_controls and not (is_mostly_text(document.body) or _reads_well(document, options)):
        return None
    if verdict := judge_shifted(document, label_weights, options):
        return Decoded(verdict)
    if document.is_ascii:
        return Decoded(judge_ascii(label_weights))
    if document.is_utf8 and not any(
        name != UTF8 and keeps_ascii(name) for name, _ in label_weights
    ):
        return Decoded(_BY_STRUCTURE)
    with Contest(document) as contest:
        if b"\xed" in document.high_bytes and (
            joined := _with_encoded_surrogates(document.body, is_hurried)
        ):
            return joined if by_block else Decoded(joined.verdict)
        winner = contest.run(declarations, label_weights, options)
        if document.is_utf8 or winner.verdict.encoding == UTF8:
            return Decoded(winner.verdict)
        if mixed := decode_mixed(contest, winner, label_weights, is_hurried):
            return mixed if by_block else Decoded(mixed.verdict)
    if by_block and not is_single_byte(winner.verdict.encoding):
        return _realigned(document, winner.verdict, is_hurried)
    return Decoded(winner.verdict)


def _refutes(document: Document, forced: str, is_hurried: bool) -> bool:
    """Whether the bytes overrule the encoding even as a hint."""
    found = detect(document, _NO_LABELS, _hinting(forced), by_block=False, is_hurried=is_hurried)
    if not found or document.reads_alike(found.verdict.encoding, forced):
        return False
    is_structural = found.verdict.detection and found.verdict.detection.by == "structure"
    has_raced = any(entrant.encoding == decoder_of(forced) for entrant in entrants())
    return not found.verdict.is_unsure and bool(is_structural or has_raced)


@cache
def _hinting(encoding: str) -> Options:
    return Options(hint=encoding)


def _has_fitting_label(document: Document, label_weights: LabelWeights) -> bool:
    if document.is_ascii:
        return bool(label_weights)
    return document.is_utf8 or any(
        not is_ascii_compatible(name) or (name != UTF8 and not is_single_byte(name))
        for name, _ in label_weights
    )


def _reads_well(document: Document, options: Options) -> bool:
    """Whether the bytes around the controls are good text."""
    if not may_be_text_with_controls(document.body):
        return False
    head = Document(document.body[:HEAD].translate(None, CONTROLS))
    text = head.text(likeliest_encoding(head, options))
    return cost_of(text) < weights()["text_byte"] * len(head.body)


def _with_encoded_surrogates(body: bytes, is_hurried: bool) -> Decoded | None:
    try:
        body.decode()
    except UnicodeDecodeError as error:
        if body[error.start] != 0xED:
            return None
    if not (first := _SURROGATE_PAIR.search(body)):
        return None
    if is_hurried:
        raise TakesLong
    joined, pairs = _SURROGATE_PAIR.subn(_joined, body)
    try:
        text, log = with_surrogates_joined(joined.decode("utf-8", "surrogatepass")), RepairLog()
    except UnicodeDecodeError:
        return None
    before = body[: first.end() + HEAD].decode(errors="replace")
    log.note(Step.SURROGATES, UTF8, "UTF-16", pairs, before, text)
    return Decoded(_BY_STRUCTURE, text, log)


def _joined(pair: re.Match[bytes]) -> bytes:
    return with_surrogates_joined(pair[0].decode("utf-8", "surrogatepass")).encode()


def _realigned(document: Document, verdict: Verdict, is_hurried: bool) -> Decoded:
    name, log = verdict.encoding, RepairLog()
    if is_hurried and LOST in document.text(name):
        raise TakesLong
    text = realign(document.body, document.text(name), name, log)
    return Decoded(verdict, text, log) if log.repairs else Decoded(verdict)
