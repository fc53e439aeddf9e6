"""Hold each label up to the verdict."""

from scrapy_charset.decoding import UTF8, decoder_of, is_standard, is_wide
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import Document
from scrapy_charset.options import NEVER_OBEYED, Options
from scrapy_charset.provenance import Declaration, Finding, Source
from scrapy_charset.reconcile.verdict import Verdict


def credit(
    document: Document, declarations: Declarations, verdict: Verdict, options: Options
) -> tuple[str, Source]:
    """The verdict's name and source: a declared encoding that gives the same text is the answer."""
    if declarations.bom and document.reads_alike(declarations.bom, verdict.encoding):
        return declarations.bom, Source.BOM
    for source, labels in ((Source.HEADER, declarations.headers), (Source.META, declarations.metas)):
        for label in labels:
            for encoding in filter(options.permits, label.encodings):
                if document.reads_alike(encoding, verdict.encoding):
                    return encoding, source
    return verdict.encoding, Source.DETECTOR if verdict.detection else Source.DEFAULT


def label_findings(
    document: Document, declarations: Declarations, encoding: str, media_type: str
) -> list[Finding]:
    def is_wrong(label: Declaration | None) -> bool:
        if not label or not label.encoding:
            return False
        if is_wide(encoding) and is_wide(label.encoding) and declarations.bom == encoding:
            return False  # "UTF-16" leaves the byte order to the mark
        return not document.reads_alike(label.encoding, encoding)

    labels = declarations.headers + declarations.metas
    named = {_family(e) for label in labels for e in label.encodings}
    # JSON is UTF-8 by definition, and needs no label.
    needs_label = not (encoding == UTF8 and media_type.endswith("json"))
    facts = (
        (Finding.HEADER_WRONG, is_wrong(declarations.header)),
        (Finding.META_WRONG, is_wrong(declarations.meta)),
        (Finding.BOM_WRONG, declarations.bom and not document.reads_alike(declarations.bom, encoding)),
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
