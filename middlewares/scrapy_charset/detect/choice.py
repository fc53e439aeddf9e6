"""Choose a body's encoding: structure first, then statistics."""

import re

from scrapy_charset.decoding import (
    UTF8,
    is_ascii_compatible,
    is_shifted,
    is_single_byte,
    is_wide,
    with_surrogates_joined,
)
from scrapy_charset.detect.close_readings import is_good_text, with_label_upheld
from scrapy_charset.detect.legacy import judge_legacy
from scrapy_charset.detect.mixed import Decoded, decode_mixed
from scrapy_charset.detect.priors import CHOSEN_LABEL, LabelWeights, label_weights_of
from scrapy_charset.detect.self_evident import judge_ascii, judge_shifted, judge_valid_utf8
from scrapy_charset.detect.strays import realign
from scrapy_charset.detect.structure import (
    CONTROLS,
    HEAD,
    count_controls,
    has_binary_signature,
    is_ebcdic,
    is_mostly_text,
    may_be_text_with_controls,
)
from scrapy_charset.detect.unmodelled import weigh_unmodelled
from scrapy_charset.detect.utf8_runs import holds_utf8_run, starts_as_utf8
from scrapy_charset.detect.verdict import Verdict
from scrapy_charset.detect.wide import judge_wide
from scrapy_charset.document import Document, between_characters
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection, Step
from scrapy_charset.repair_log import RepairLog

# A character beyond the first plane, as Java and MySQL may write it (CESU-8).
_SURROGATE_PAIR = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")


def detect(
    document: Document, declarations: Declarations, options: Options, by_block: bool
) -> Decoded | None:
    """None for a binary body. `by_block` allows parts of it to be decoded in ways of their own."""
    if has_binary_signature(document.body):
        return None
    if options.encoding:
        return Decoded(Verdict(options.encoding, None))
    label_weights = label_weights_of(declarations, options)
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
    if document.is_utf8:
        verdict = judge_valid_utf8(document, declarations, label_weights, options)
        return Decoded(with_label_upheld(document, verdict, label_weights))

    # For the verdict alone, the excerpt is enough.
    examined = document if by_block else Document(document.excerpt, document.url)
    if b"\xed" in document.high.distinct and (joined := _with_encoded_surrogates(examined.body)):
        return joined if by_block else Decoded(joined.verdict)
    if not starts_as_utf8(document, label_weights):
        verdict = judge_legacy(document, declarations, label_weights, options)
    may_be_mixed = verdict is None or holds_utf8_run(examined, verdict.encoding)
    if may_be_mixed and (mixed := decode_mixed(examined, declarations, label_weights, options)):
        return mixed if by_block else Decoded(mixed.verdict)
    verdict = verdict or judge_legacy(document, declarations, label_weights, options)
    verdict = weigh_unmodelled(document, verdict, label_weights, options)
    verdict = with_label_upheld(document, verdict, label_weights)
    return _realigned(document, verdict) if by_block else Decoded(verdict)


def _has_fitting_label(document: Document, label_weights: LabelWeights) -> bool:
    if document.is_ascii:
        return bool(label_weights)
    return document.is_utf8 or any(
        not is_ascii_compatible(name) or (weight >= CHOSEN_LABEL and not is_single_byte(name))
        for name, weight in label_weights
    )


def _reads_well(document: Document, options: Options) -> bool:
    """Whether the bytes around the controls are good text."""
    if not may_be_text_with_controls(document.body):
        return False
    head = Document(between_characters(document.body, 0, HEAD).translate(None, CONTROLS))
    encoding = UTF8 if head.is_utf8 else judge_legacy(head, Declarations(), (), options).encoding
    return is_good_text(head.text(encoding))


def _with_encoded_surrogates(body: bytes) -> Decoded | None:
    try:
        halves = body.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return None
    if not (pairs := len(_SURROGATE_PAIR.findall(body))):
        return None
    text, log = with_surrogates_joined(halves), RepairLog()
    log.note(Step.SURROGATES, UTF8, "UTF-16", pairs, body.decode(errors="replace"), text)
    return Decoded(Verdict(UTF8, Detection(UTF8, "structure")), text, log)


def _realigned(document: Document, verdict: Verdict) -> Decoded:
    name = verdict.encoding
    if name == UTF8 or is_single_byte(name) or is_wide(name) or is_shifted(name):
        return Decoded(verdict)
    log = RepairLog()
    text = realign(document.body, document.text(name), name, log)
    return Decoded(verdict, text, log) if log.repairs else Decoded(verdict)
