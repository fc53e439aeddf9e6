"""Hold each label up to the verdict."""

from functools import lru_cache

from scrapy_charset.decoding import UTF8, decoder_of, is_standard, is_wide
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import Document
from scrapy_charset.options import NEVER_OBEYED, Options
from scrapy_charset.provenance import Finding, Source
from scrapy_charset.reconcile.verdict import Verdict


def credit(
    document: Document, declarations: Declarations, verdict: Verdict, options: Options
) -> tuple[str, Source]:
    """The verdict's name and source: a declared encoding that gives the same text is the answer."""
    if declarations.bom and document.reads_alike(declarations.bom, verdict.encoding):
        return declarations.bom, Source.BOM
    for source, labels in (
        (Source.HEADER, declarations.headers),
        (Source.META, declarations.metas),
    ):
        for label in labels:
            for encoding in filter(options.permits, label.encodings):
                if document.reads_alike(encoding, verdict.encoding):
                    return encoding, source
    return verdict.encoding, Source.DETECTOR if verdict.detection else Source.DEFAULT


def label_findings(
    document: Document, declarations: Declarations, encoding: str, media_type: str
) -> list[Finding]:
    findings = [
        finding
        for finding, claim in _claims(declarations, encoding)
        if not document.reads_alike(claim, encoding)
    ]
    # JSON is UTF-8 by definition, and needs no label.
    needs_label = not (encoding == UTF8 and media_type.endswith("json"))
    return findings + _findings_in_labels(declarations, needs_label)


@lru_cache(maxsize=512)
def _claims(declarations: Declarations, encoding: str) -> list[tuple[Finding, str]]:
    """The claims that name some other encoding, each with the finding if it is wrong."""
    claims = (
        (Finding.HEADER_WRONG, declarations.header and declarations.header.encoding),
        (Finding.META_WRONG, declarations.meta and declarations.meta.encoding),
        (Finding.BOM_WRONG, declarations.bom),
    )
    # "UTF-16" leaves the byte order to the mark.
    settled = _family if declarations.bom == encoding else decoder_of
    return [
        (finding, claim)
        for finding, claim in claims
        if claim and settled(claim) != settled(encoding)
    ]


@lru_cache(maxsize=512)
def _findings_in_labels(declarations: Declarations, needs_label: bool) -> list[Finding]:
    labels = declarations.headers + declarations.metas
    named = {_family(encoding) for label in labels for encoding in label.encodings}
    facts = (
        (Finding.LABELS_CONFLICT, len(named) > 1),
        (Finding.LABEL_MENDED, any(d.encodings and d.rule != "standard" for d in labels)),
        (Finding.LABEL_UNKNOWN, any(not label.encodings for label in labels)),
        (Finding.UNDECLARED, needs_label and not declarations.bom and named <= {NEVER_OBEYED}),
    )
    return [finding for finding, holds in facts if holds]


def browser_misreads(document: Document, obeyed: str | None, encoding: str) -> bool | None:
    """Whether stock Scrapy decodes other text; None where it would have run its detector."""
    if obeyed:
        return not is_standard(obeyed) or not document.reads_alike(obeyed, encoding)
    if document.is_ascii or document.is_utf8:
        return not document.reads_alike(UTF8, encoding)
    return None if is_standard(encoding) and encoding != UTF8 and not is_wide(encoding) else True


def _family(encoding: str) -> str:
    return "wide" if is_wide(encoding) else decoder_of(encoding)
