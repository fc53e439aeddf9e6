"""resolve(): gather the evidence, reconcile it, decode, repair, and record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrapy_charset.decoding import (
    BOM,
    LOST,
    UTF8,
    is_ascii_compatible,
    is_shifted,
    is_single_byte,
    is_wide,
)
from scrapy_charset.evidence.declarations import (
    Declarations,
    gather,
    with_confirmed_prescan,
    with_metas_of_text,
)
from scrapy_charset.evidence.document import Document
from scrapy_charset.evidence.header import MAX_HEADER_LENGTH, ContentType, parse_content_type
from scrapy_charset.evidence.structure import (
    count_controls,
    has_binary_signature,
    is_mostly_text,
    split_bom,
)
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Provenance, Source, Status, Step
from scrapy_charset.reconcile.findings import browser_misreads, credit, label_findings
from scrapy_charset.reconcile.legacy import judge_legacy
from scrapy_charset.reconcile.outsiders import challenge
from scrapy_charset.reconcile.priors import testimony_of
from scrapy_charset.reconcile.structural import judge_ascii, judge_shifted, judge_valid_utf8
from scrapy_charset.reconcile.verdict import Verdict
from scrapy_charset.reconcile.wide import judge_wide
from scrapy_charset.repair.controls import gives_controls
from scrapy_charset.repair.log import RepairLog
from scrapy_charset.repair.loss import measure_loss, unmask_losses
from scrapy_charset.repair.mixed import Decoded, holds_utf8_run, starts_as_utf8, untangle
from scrapy_charset.repair.mojibake import undo_mojibake
from scrapy_charset.repair.strays import realign

# Above the 50 MB that a sitemap may be. A larger body is decoded and not repaired.
REPAIR_LIMIT = 64 * 1024 * 1024

_DEFAULTS = Options()
_FINDINGS_OF_STEP = {
    Step.MIXED: (Finding.MIXED,),
    Step.STRAY_BYTES: (Finding.MIXED, Finding.INVALID_BYTES),
    Step.REALIGNED: (Finding.INVALID_BYTES,),
    Step.DOUBLE_ENCODED: (Finding.DOUBLE_ENCODED,),
    Step.C1_CONTROLS: (Finding.DOUBLE_ENCODED,),
}

HeaderValue = str | bytes


@dataclass(frozen=True, slots=True)
class Resolution:
    text: str
    provenance: Provenance


def resolve(
    body: bytes,
    content_type: HeaderValue | Sequence[HeaderValue] | None = None,
    url: str | None = None,
    *,
    repair: bool | None = None,
    options: Options = _DEFAULTS,
) -> Resolution:
    """The text of a body, and the record of how it was arrived at.

    `content_type` is the header's value, or all its values if it was repeated. `url` lends its
    top-level domain as a hint. `repair` is short for the option of that name.

    >>> resolve("Привет, мир".encode("koi8-r"), "text/plain; charset=latin1").text
    'Привет, мир'
    """
    if not isinstance(body, (bytes, bytearray, memoryview)):
        raise TypeError(f"body must be bytes, not {type(body).__name__}")
    if repair is not None:
        options = replace(options, repair=repair)
    received = bytes(body)
    header = read_content_type(content_type)
    bom, body = split_bom(received)
    declarations = gather(received, body, bom, header, options)
    document = Document(body, url)
    skipped = _why_no_repair(body, options)

    outcome = _judge(document, declarations, options, may_repair=not skipped)
    if outcome is None:
        return Resolution(
            "", Provenance(None, Source.DEFAULT, Status.BINARY, 1.0, declarations.header)
        )
    verdict, log = outcome.verdict, outcome.log or RepairLog()
    encoding, source = verdict.encoding, Source.OVERRIDE
    text = decoded = outcome.text or document.text(encoding)
    if not skipped:
        text = _repair(document, text, encoding, header, options, log)
    text = text.lstrip(BOM)

    if not is_ascii_compatible(encoding):
        declarations = with_metas_of_text(declarations, text, header, options)
    declarations = with_confirmed_prescan(declarations, document, encoding)
    if not options.encoding:
        encoding, source = credit(document, declarations, verdict, options)
    repairs = log.repairs
    loss = measure_loss(text, decoded, body, encoding)
    findings = label_findings(document, declarations, encoding, header.media_type)
    findings += [finding for step in repairs for finding in _FINDINGS_OF_STEP[step.step]]
    obeyed = declarations.browser_encoding
    provenance = Provenance(
        encoding=encoding,
        source=source,
        status=Status.LOST if loss.characters else Status.REPAIRED if repairs else Status.CLEAN,
        confidence=verdict.confidence,
        header=declarations.header,
        meta=declarations.meta,
        bom=bom,
        detector=verdict.detection,
        runners_up=verdict.runners_up,
        browser_encoding=obeyed,
        browser_garbles=bool(repairs) or browser_misreads(document, obeyed, encoding),
        findings=tuple(dict.fromkeys([*findings, *loss.findings])),
        repairs=repairs,
        repair_skipped=skipped,
        lost_characters=loss.characters,
        lost_positions=loss.positions,
    )
    return Resolution(text, provenance)


def read_content_type(content_type: HeaderValue | Sequence[HeaderValue] | None) -> ContentType:
    if isinstance(content_type, str):
        return parse_content_type(content_type[:MAX_HEADER_LENGTH])
    values = [content_type] if isinstance(content_type, bytes) else content_type or ()
    texts = [v.decode("latin-1") if isinstance(v, bytes) else v for v in values[-4:]]
    return parse_content_type(*[text[:MAX_HEADER_LENGTH] for text in texts])


def _why_no_repair(body: bytes, options: Options) -> str | None:
    if options.encoding:
        return "override"
    if not options.repair:
        return "disabled"
    return "too-large" if len(body) > REPAIR_LIMIT else None


def _judge(
    document: Document, declarations: Declarations, options: Options, may_repair: bool
) -> Decoded | None:
    """Structure first, then statistics. None for a binary body."""
    if has_binary_signature(document.body):
        return None
    if options.encoding:
        return Decoded(Verdict(options.encoding, None))
    testimony = testimony_of(declarations, options)
    has_controls = count_controls(document.body) > 0
    if verdict := judge_wide(document, has_controls, testimony, options):
        return Decoded(verdict)
    if has_controls and not is_mostly_text(document.body):
        return None
    if verdict := judge_shifted(document, testimony, options):
        return Decoded(verdict)
    if document.is_ascii:
        return Decoded(judge_ascii(testimony))
    if document.is_utf8:
        return Decoded(judge_valid_utf8(document, declarations, testimony, options))

    # Without repair only the verdict is wanted, and the excerpt is enough for that.
    examined = document if may_repair else Document(document.excerpt, document.url)
    if not starts_as_utf8(document, testimony):
        verdict = judge_legacy(document, declarations, testimony, options)
    may_be_mixed = verdict is None or holds_utf8_run(examined, verdict.encoding)
    if may_be_mixed and (mixed := untangle(examined, declarations, testimony, options)):
        return mixed if may_repair else Decoded(mixed.verdict)
    verdict = verdict or judge_legacy(document, declarations, testimony, options)
    return Decoded(challenge(document, verdict, testimony, options))


def _repair(
    document: Document,
    text: str,
    encoding: str,
    header: ContentType,
    options: Options,
    log: RepairLog,
) -> str:
    if text.isascii():
        return text
    # In one legacy encoding, misread UTF-8 is UTF-8 again as bytes, and was found as such.
    is_plain_legacy = encoding != UTF8 and not log.repairs and not is_wide(encoding)
    if (
        is_plain_legacy
        and is_single_byte(encoding)
        and not gives_controls(document.high.distinct, encoding)
    ):
        return text
    is_markup = "html" in header.media_type or text[:256].lstrip().startswith("<")
    if is_plain_legacy and not is_single_byte(encoding) and not is_shifted(encoding):
        if LOST not in text:
            return unmask_losses(text, is_markup, log)
        text = realign(document.body, text, encoding, log)
    whole = document.is_utf8 and encoding == UTF8 and document.excerpt is document.body
    text = undo_mojibake(text, document.condensed if whole else None, is_markup, options, log)
    return unmask_losses(text, is_markup, log)
