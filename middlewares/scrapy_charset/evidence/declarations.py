"""Every claim about a document's encoding, gathered and mended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from frostwork.encoding import bom_encoding, declared_encoding

from scrapy_charset.decoding import UTF8, is_wide
from scrapy_charset.evidence.header import ContentType
from scrapy_charset.evidence.markup import find_labels
from scrapy_charset.provenance import Declaration
from scrapy_charset_aliases import Rule, mend
from scrapy_charset_aliases.rules import MAX_LABEL_LENGTH

# Under a header that names an encoding, a meta tag that browsers cannot find is sought this far.
HEAD_BYTES = 8192
MALFORMED = "malformed"


@dataclass(frozen=True, slots=True)
class Declarations:
    """Within `headers` and `metas`, labels that name an encoding come first."""

    bom: str | None = None
    headers: tuple[Declaration, ...] = ()
    metas: tuple[Declaration, ...] = ()
    browser_encoding: str | None = None

    @property
    def header(self) -> Declaration | None:
        return self.headers[0] if self.headers else None

    @property
    def meta(self) -> Declaration | None:
        return self.metas[0] if self.metas else None

    @property
    def encodings(self) -> list[str]:
        named = [encoding for d in self.headers + self.metas for encoding in d.encodings]
        return [self.bom, *named] if self.bom else named


def gather(
    received: bytes,
    body: bytes,
    bom: str | None,
    content_type: ContentType,
    aliases: Mapping[str, str],
) -> Declarations:
    """`body` is what was `received`, without its `bom`."""
    headers = [
        _declaration(raw, content_type.obeyed is not None, aliases) for raw in content_type.labels
    ]
    in_body = declared_encoding(received)
    thorough = in_body or not (headers and headers[0].encodings)
    metas = read_metas(body, content_type, len(body) if thorough else HEAD_BYTES, aliases)
    # A document that can be read as ASCII is not UTF-16, and HTML takes that label to mean UTF-8.
    metas = tuple(
        replace(meta, encodings=(UTF8,)) if meta.encoding and is_wide(meta.encoding) else meta
        for meta in metas
    )
    browser_bom = bom_encoding(received)
    obeyed = browser_bom[0] if browser_bom else content_type.obeyed or in_body
    return Declarations(bom, _naming_first(headers), metas, obeyed)


def read_metas(
    body: bytes, content_type: ContentType, limit: int, aliases: Mapping[str, str]
) -> tuple[Declaration, ...]:
    labels = find_labels(body, content_type.media_type, limit)
    return _naming_first([_declaration(label.raw, label.well_formed, aliases) for label in labels])


def _declaration(raw: str, well_formed: bool, aliases: Mapping[str, str]) -> Declaration:
    mending = mend(raw, aliases)
    rule = MALFORMED if mending.rule is Rule.STANDARD and not well_formed else mending.rule
    return Declaration(raw[:MAX_LABEL_LENGTH], mending.encodings, rule, mending.language)


def _naming_first(declarations: Sequence[Declaration]) -> tuple[Declaration, ...]:
    if len(declarations) < 2:
        return tuple(declarations)
    return tuple(sorted(declarations, key=lambda declaration: not declaration.encodings))
