"""Every claim about a document's encoding, gathered and mended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter

from frostwork.encoding import bom_encoding
from w3lib.encoding import html_body_declared_encoding, read_bom

from scrapy_charset.decoding import UTF8, is_wide
from scrapy_charset.document import Document
from scrapy_charset.labels.header import ContentType
from scrapy_charset.labels.meta import find_labels, obeyed_by_browsers, prescanned_label
from scrapy_charset.options import Options
from scrapy_charset.provenance import Declaration
from scrapy_charset.versions import READS_AS_BROWSERS
from scrapy_charset_aliases import Rule, mend
from scrapy_charset_aliases.rules import MAX_LABEL_LENGTH

# Under a header that names an encoding, a meta tag that browsers cannot find is sought this far.
HEAD_BYTES = 8192
MALFORMED = "malformed"

_RAW_AND_FORM = attrgetter("raw", "well_formed")


@dataclass(frozen=True, eq=False)
class Declarations:
    """Within `headers` and `metas`, labels that name an encoding come first.

    A crawl meets few combinations of labels, so each is built once and compared by identity.
    """

    bom: str | None = None
    headers: tuple[Declaration, ...] = ()
    metas: tuple[Declaration, ...] = ()
    browser_encoding: str | None = None
    # What the installed Scrapy obeys, where it does not follow browsers.
    stock_codec: str | None = None

    @property
    def header(self) -> Declaration | None:
        return self.headers[0] if self.headers else None

    @property
    def meta(self) -> Declaration | None:
        return self.metas[0] if self.metas else None

    @cached_property
    def claims(self) -> tuple[str, ...]:
        """Every encoding that is named, and the one that a browser would try first."""
        named = (encoding for label in self.headers + self.metas for encoding in label.encodings)
        return tuple(dict.fromkeys(filter(None, (self.bom, *named, self.browser_encoding or UTF8))))


def gather(
    received: bytes, body: bytes, bom: str | None, content_type: ContentType, options: Options
) -> Declarations:
    """`body` is what was `received`, without its `bom`."""
    browser_bom = bom_encoding(received)
    obeyed = browser_bom[0] if browser_bom else content_type.obeyed or obeyed_by_browsers(received)
    labels = find_labels(
        body, content_type.media_type, HEAD_BYTES if content_type.obeyed else len(body)
    )
    if not labels and content_type.obeyed and obeyed_by_browsers(received):
        labels = find_labels(body, content_type.media_type, len(body))
    stock = None if READS_AS_BROWSERS else stock_codec(received, content_type)
    forms = tuple(map(_RAW_AND_FORM, labels))
    return _declarations(bom, content_type, forms, obeyed, stock, options)


def stock_codec(received: bytes, content_type: ContentType) -> str | None:
    """The codec that the installed Scrapy takes from the labels."""
    # The space keeps frostwork from its panic; see ends_in_meta().
    return (
        read_bom(received)[0]
        or content_type.stock_codec
        or html_body_declared_encoding(received + b" ")
    )


@lru_cache(maxsize=512)
def _declarations(
    bom: str | None,
    content_type: ContentType,
    labels: tuple[tuple[str, bool], ...],
    obeyed: str | None,
    stock: str | None,
    options: Options,
) -> Declarations:
    well_formed = content_type.obeyed is not None
    headers = [_declaration(raw, well_formed, options.aliases) for raw in content_type.labels]
    # A document that can be read as ASCII is not UTF-16, and HTML takes that label to mean UTF-8.
    metas = [
        replace(meta, encodings=(UTF8,)) if meta.encoding and is_wide(meta.encoding) else meta
        for meta in (_declaration(*label, options.aliases) for label in labels)
    ]
    return Declarations(bom, _naming_first(headers), _naming_first(metas), obeyed, stock)


def with_metas_of_text(
    declarations: Declarations, text: str, content_type: ContentType, options: Options
) -> Declarations:
    """In UTF-16 and its kin, the document's own labels can be read only once it is decoded."""
    labels = find_labels(text[:HEAD_BYTES].encode(), content_type.media_type, HEAD_BYTES)
    metas = [_declaration(label.raw, label.well_formed, options.aliases) for label in labels]
    return replace(declarations, metas=_naming_first(metas))


def with_confirmed_prescan(
    declarations: Declarations, document: Document, encoding: str
) -> Declarations:
    """A meta tag in an early script is no label, but is reported if the bytes agree."""
    if not (raw := prescanned_label(document.body)):
        return declarations
    meta = _declaration(raw, False, {})
    confirmed = meta.encoding and document.reads_alike(meta.encoding, encoding)
    return replace(declarations, metas=(meta,)) if confirmed else declarations


def _declaration(raw: str, well_formed: bool, aliases: Mapping[str, str]) -> Declaration:
    mending = mend(raw, aliases)
    rule = MALFORMED if mending.rule is Rule.STANDARD and not well_formed else mending.rule
    return Declaration(raw[:MAX_LABEL_LENGTH], mending.encodings, rule, mending.language)


def _naming_first(declarations: Sequence[Declaration]) -> tuple[Declaration, ...]:
    return tuple(sorted(declarations, key=lambda declaration: not declaration.encodings))
