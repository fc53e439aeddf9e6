"""What a document says about its encoding: meta tags, the XML declaration and @charset."""

import re
from functools import lru_cache
from typing import NamedTuple

from frostwork.encoding import declared_encoding

from scrapy_charset.formats import json_text, markup
from scrapy_charset.formats.markup import Attribute
from scrapy_charset.formats.patterns import pattern

MAX_TAG_LENGTH = 2000
# Once a label is found, others are looked for only this much further: a site that repeats its
# meta tag does so nearby, and reading on would slow every honest page.
NEARBY = 1024
# Bounds the work on a page of nothing but meta tags.
MAX_TAGS = 8
PRESCAN = 1024

_START = pattern(
    rb"""\s*+ (?=(?P<xml>%s)|) (?=(?P<markup><[a-z!?])|)
        (?: (?:<\?xml\s[^<>]{0,200}?encoding\s*=\s*["']?|@charset\s*["'])
            (?P<label>[^"'<>?;\r\n]{1,200}) )?"""
    % markup.XML_START.encode(),
    re.IGNORECASE | re.VERBOSE,
)
_STRAY = pattern("[\"';<]")
_CHARSET_IN_CONTENT = pattern(
    r"""charset\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|["']?((?:&#?\w+;|[^;"'>])*))""", re.IGNORECASE
)
# With no closing quote, a value runs on into the page. A correction must not replace that part.
_WITHIN_TAG = pattern(r"\s*+(?:<[?%][^<>]*>|[^<>\r\n]*)")


class Label(NamedTuple):
    """A label, the byte at which it starts, and whether a browser would have seen it."""

    raw: str
    start: int
    well_formed: bool = True


def find_labels(body: bytes, media_type: str, limit: int, every: bool = False) -> list[Label]:
    """The first few labels within `limit` bytes, or `every` one. The one that counts most leads."""
    start = _START.match(body)
    assert start is not None
    first = (
        [Label(start["label"].decode("latin-1"), start.start("label"))] if start["label"] else []
    )
    is_html = "html" in media_type
    if not start["markup"] and (
        not is_html or json_text.starts_as_json(body[:PRESCAN].decode("latin-1"))
    ):
        return first
    is_xml = bool(start["xml"]) or "xml" in media_type
    if first and not is_html:
        return first + _meta_labels(body, limit if every else NEARBY, every, is_xml)
    return _meta_labels(body, limit, every, is_xml) + first


def prescanned_label(body: bytes) -> str | None:
    """The label that HTML's prescan of the first bytes would take, even from a script or a style.

    https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding
    """
    head = body[:PRESCAN]
    if b"charset" not in head.lower() or not markup.starts_as_markup(head.decode("latin-1")):
        return None
    labels = _meta_labels(head, PRESCAN, is_prescan=True)
    return next((label.raw for label in labels if label.well_formed), None)


def obeyed_by_browsers(markup_bytes: bytes) -> str | None:
    """The encoding that browsers find declared in a document."""
    return declared_encoding(markup_bytes + b" " if ends_in_meta(markup_bytes) else markup_bytes)


def ends_in_meta(body: bytes) -> bool:
    """frostwork panics when it looks for a label in such a body, and a panic is no Exception."""
    return body[-5:].lower() == b"<meta"


def _meta_labels(
    body: bytes, limit: int, every: bool = False, is_xml: bool = False, is_prescan: bool = False
) -> list[Label]:
    labels: list[Label] = []
    tags = markup.tokeniser(body, is_xml, is_prescan)
    for _ in range(len(body) if every else MAX_TAGS):
        if not (span := tags.next_charset_meta(limit)):
            break
        start, end = span
        if label := _label_in(body[start : min(end, start + MAX_TAG_LENGTH)]):
            labels.append(Label(label[0], start + label[1], label[2]))
            if not every:
                limit = min(limit, end + NEARBY)
    return labels


@lru_cache(maxsize=512)
def _label_in(tag: bytes) -> Label | None:
    attributes: dict[str, Attribute] = {}
    for name, attribute in markup.attributes(tag.decode("latin-1"), len("<meta"), len(tag)).items():
        if attribute.value:
            # A stray quote or semicolon joins the name that follows it.
            name = _STRAY.split(name)[-1]
            attributes.setdefault(name.replace("-", "").replace("_", ""), attribute)
    raw, start = attributes.get("charset") or _label_in_content(attributes)
    raw = within[0] if (within := _WITHIN_TAG.match(raw)) else raw
    if not raw.strip():
        return None
    return Label(raw.rstrip(" \t\r\n/"), start, obeyed_by_browsers(tag) is not None)


def _label_in_content(attributes: dict[str, Attribute]) -> tuple[str, int]:
    content, start = attributes.get("content", ("", 0))
    purpose = (attributes.get("httpequiv") or attributes.get("name") or ("content-type", 0))[0]
    if re.sub(r"[\W_]", "", purpose.lower()) not in ("contenttype", "charset"):
        return "", 0
    found = _CHARSET_IN_CONTENT.search(content)
    if not (found and found.lastindex):
        return "", 0
    return found[found.lastindex], start + found.start(found.lastindex)
