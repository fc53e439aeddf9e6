"""Write the record: hold each label up to the verdict, and add what repair found."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from frostwork.encoding import resolve_label

from scrapy_charset import versions
from scrapy_charset.codec_names import codec_of
from scrapy_charset.decoding import (
    LOST,
    UTF8,
    decoder_of,
    encode_exactly,
    is_single_byte,
    is_standard,
    is_wide,
)
from scrapy_charset.detect.verdict import Verdict
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import NEVER_OBEYED, Options
from scrapy_charset.provenance import (
    Finding,
    Provenance,
    Repair,
    RepairedText,
    Source,
    Status,
    Step,
)
from scrapy_charset_aliases import mend

_FINDINGS_OF_DECODING = {
    Step.MIXED: (Finding.MIXED,),
    Step.STRAY_BYTES: (Finding.MIXED, Finding.INVALID_BYTES),
    Step.DOUBLE_ENCODED: (Finding.DOUBLE_ENCODED,),
    Step.REALIGNED: (Finding.INVALID_BYTES,),
    Step.SURROGATES: (Finding.INVALID_BYTES,),
}


class _Facts(NamedTuple):
    """All that the findings need to know of a body."""

    confirmed: tuple[str, ...]  # the claimed encodings that give the verdict's text
    is_utf8: bool
    is_json: bool
    encoding: str
    source: Source
    codec: str
    is_wrongly_forced: bool  # then nothing is known of the true encoding


def assess(
    document: Document,
    declarations: Declarations,
    verdict: Verdict,
    media_type: str,
    options: Options,
) -> Provenance:
    """The record of a document, as if it had no damage."""
    encoding = verdict.encoding
    confirmed = tuple([c for c in declarations.claims if document.reads_alike(c, encoding)])
    named, source = _encoding_and_source(declarations, verdict, confirmed, options)
    codec = codec_of(document, named, declarations.bom)
    is_json = media_type.endswith("json")
    is_wrongly_forced = verdict.is_refuted and source is Source.OVERRIDE
    facts = _Facts(confirmed, document.is_utf8, is_json, named, source, codec, is_wrongly_forced)
    provenance = _provenance(declarations, verdict, facts)
    if versions.READS_AS_BROWSERS and (
        declarations.browser_encoding or versions.guesses_as_browsers()
    ):
        return provenance
    older = _for_older_scrapy(provenance, document, declarations)
    return replace(older, browser_garbles=None) if is_wrongly_forced else older


def _for_older_scrapy(
    provenance: Provenance, document: Document, declarations: Declarations
) -> Provenance:
    """It finds labels, guesses or decodes unlike a browser, so its text is made and compared."""
    codec, encoding = declarations.stock_codec, str(provenance.encoding)
    obeyed = codec and (resolve_label(codec) or mend(codec).encoding or codec)
    garbles: bool | None = None
    if encoding == UTF8 and document.is_utf8 and obeyed in (None, UTF8):
        garbles = False
    elif used := codec or versions.foreseen_guess(document.body):
        garbles = versions.stock_text(document.body, used) != document.text(encoding)
    if obeyed and decoder_of(obeyed) == decoder_of(provenance.browser_encoding or ""):
        obeyed = provenance.browser_encoding
    return replace(provenance, browser_encoding=obeyed, browser_garbles=garbles)


# Most pages of a crawl differ in nothing that is recorded, so they share one immutable record.
@lru_cache(maxsize=512)
def _provenance(declarations: Declarations, verdict: Verdict, facts: _Facts) -> Provenance:
    findings = _findings(declarations, facts.encoding, facts)
    return Provenance(
        encoding=facts.encoding,
        codec=facts.codec,
        source=facts.source,
        status=Status.LOST if verdict.is_refuted else Status.CLEAN,
        confidence=verdict.confidence,
        header=declarations.header,
        meta=declarations.meta,
        bom=declarations.bom,
        detector=verdict.detection,
        runners_up=verdict.runners_up,
        browser_encoding=declarations.browser_encoding,
        browser_garbles=_browser_misreads(declarations.browser_encoding, verdict, facts),
        findings=findings
        + (Finding.UNSURE,) * verdict.is_unsure
        + (Finding.UNREADABLE,) * verdict.is_refuted,
    )


def _encoding_and_source(
    declarations: Declarations, verdict: Verdict, confirmed: tuple[str, ...], options: Options
) -> tuple[str, Source]:
    """A declared encoding that gives the same text as the verdict is the answer."""
    if options.encoding:
        return options.encoding, Source.OVERRIDE
    if declarations.bom and declarations.bom in confirmed:
        return declarations.bom, Source.BOM
    for source, labels in (
        (Source.HEADER, declarations.headers),
        (Source.META, declarations.metas),
    ):
        for encoding in (encoding for label in labels for encoding in label.encodings):
            if encoding in confirmed and options.permits(encoding):
                return encoding, source
    return verdict.encoding, Source.DETECTOR if verdict.detection else Source.DEFAULT


def _findings(declarations: Declarations, encoding: str, facts: _Facts) -> tuple[Finding, ...]:
    def is_wrong(claim: str | None) -> bool:
        # "UTF-16" leaves the byte order to the mark.
        if claim and declarations.bom == encoding and _family(claim) == _family(encoding):
            return False
        return claim is not None and claim not in facts.confirmed and not facts.is_wrongly_forced

    header, meta = declarations.header, declarations.meta
    labels = declarations.headers + declarations.metas
    named = {_family(name) for label in labels for name in label.encodings}
    # JSON is UTF-8 by definition, and needs no label.
    needs_label = not (facts.is_json and (encoding == UTF8 or facts.is_wrongly_forced))
    holds = {
        Finding.HEADER_WRONG: is_wrong(header.encoding if header else None),
        Finding.META_WRONG: is_wrong(meta.encoding if meta else None),
        Finding.BOM_WRONG: is_wrong(declarations.bom),
        Finding.LABELS_CONFLICT: len(named) > 1,
        Finding.LABEL_MENDED: any(d.encodings and d.rule != "standard" for d in labels),
        Finding.LABEL_UNKNOWN: any(not label.encodings for label in labels),
        Finding.UNDECLARED: needs_label and not declarations.bom and named <= {NEVER_OBEYED},
    }
    return tuple(filter(holds.get, holds))


def _browser_misreads(obeyed: str | None, verdict: Verdict, facts: _Facts) -> bool | None:
    """Whether stock Scrapy decodes other text; None where it would have run its detector."""
    encoding = verdict.encoding
    if facts.is_wrongly_forced:  # its other text may well be the right one
        return None
    if obeyed:
        return obeyed not in facts.confirmed
    if facts.is_utf8:
        return UTF8 not in facts.confirmed
    return None if is_standard(encoding) and encoding != UTF8 and not is_wide(encoding) else True


def _family(encoding: str) -> str:
    return "wide" if is_wide(encoding) else decoder_of(encoding)


def with_damage(
    provenance: Provenance,
    body: bytes,
    decoded: str,
    decoding_steps: tuple[Repair, ...],
    repaired: RepairedText,
) -> Provenance:
    """`decoded` is the text before it was `repaired`."""
    undecodable = _count_undecodable(body, decoded, str(provenance.encoding))
    if not (undecodable or decoding_steps or repaired.findings):
        return provenance
    findings = [finding for step in decoding_steps for finding in _FINDINGS_OF_DECODING[step.step]]
    findings += [Finding.INVALID_BYTES] * (undecodable > 0)
    findings += [
        finding
        for finding in repaired.findings
        if finding is not Finding.REPLACEMENT_CHARACTERS or repaired.lost_characters > undecodable
    ]
    repairs = decoding_steps + repaired.repairs
    is_lost = Status.LOST in (provenance.status, repaired.status)
    return replace(
        provenance,
        status=Status.LOST if is_lost else Status.REPAIRED if repairs else Status.CLEAN,
        browser_garbles=bool(repairs) or provenance.browser_garbles,
        findings=tuple(dict.fromkeys((*provenance.findings, *findings))),
        repairs=repairs,
        lost_characters=repaired.lost_characters,
        lost_positions=repaired.lost_positions,
        inferred_characters=repaired.inferred_characters,
    )


def _count_undecodable(body: bytes, decoded: str, encoding: str) -> int:
    """The U+FFFD that decoding made, as against those that the source already held."""
    if LOST not in decoded:
        return 0
    marks = {LOST.encode(), None if is_single_byte(encoding) else encode_exactly(LOST, encoding)}
    return max(0, decoded.count(LOST) - sum(body.count(mark) for mark in marks if mark))
