"""What a document says about its encoding: meta tags, the XML declaration and @charset."""

import re
from functools import lru_cache
from typing import NamedTuple

from frostwork.encoding import declared_encoding

from scrapy_charset.formats import json_text, markup
from scrapy_charset.formats.markup import Attribute

MAX_TAG_LENGTH = 2000
# Once a label is found, others are looked for only this much further: a site that repeats its
# meta tag does so nearby, and reading on would slow every honest page.
NEARBY = 1024
# Bounds the work on a page of nothing but meta tags.
MAX_TAGS = 8
PRESCAN = 1024

_OPENING = re.compile(
    r"""\s*+(?:<\?xml\s[^<>]{0,200}?encoding\s*=\s*["']?|@charset\s*["'])([^"'<>?;\r\n]{1,200})""",
    re.IGNORECASE | re.ASCII,
)
_CHARSET_IN_CONTENT = re.compile(
    r"""charset\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|["']?((?:&#?\w+;|[^;"'>])*))""", re.IGNORECASE
)
# With no closing quote, a value runs on into the page. A correction must not replace that part.
_WITHIN_TAG = re.compile(r"\s*+(?:<[?%][^<>]*>|[^<>\r\n]*)")


class Label(NamedTuple):
    """A label, the byte at which it starts, and whether a browser would have seen it."""

    raw: str
    start: int
    well_formed: bool = True


def find_labels(body: bytes, media_type: str, limit: int, every: bool = False) -> list[Label]:
    """The first few labels within `limit` bytes, or `every` one. The one that counts most leads."""
    # Markup is ASCII, and as Latin-1 each byte keeps its place.
    text = body[: limit + MAX_TAG_LENGTH].decode("latin-1")
    opening = _OPENING.match(text)
    first = [Label(opening[1], opening.start(1))] if opening else []
    is_html = "html" in media_type
    if not (markup.starts_as_markup(text) or (is_html and not json_text.starts_as_json(text))):
        return first
    if first and not is_html:
        return first + _meta_labels(text, limit if every else NEARBY, every)
    return _meta_labels(text, limit, every) + first


def prescanned_label(body: bytes) -> str | None:
    """The label that HTML's prescan of the first bytes would take, even from a script or a style.

    https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding
    """
    text = body[:PRESCAN].decode("latin-1")
    if "charset" not in text.lower() or not markup.starts_as_markup(text):
        return None
    labels = _meta_labels(markup.with_raw_text_exposed(text), PRESCAN)
    return next((label.raw for label in labels if label.well_formed), None)


def obeyed_by_browsers(markup_bytes: bytes) -> str | None:
    """The encoding that browsers find declared in a document."""
    return declared_encoding(markup_bytes + b" " if ends_in_meta(markup_bytes) else markup_bytes)


def ends_in_meta(body: bytes) -> bool:
    """frostwork panics when it looks for a label in such a body, and a panic is no Exception."""
    return body[-5:].lower() == b"<meta"


def _meta_labels(text: str, limit: int, every: bool = False) -> list[Label]:
    labels: list[Label] = []
    position = 0
    for _ in range(len(text) if every else MAX_TAGS):
        if not (span := markup.next_charset_meta(text, position, limit)):
            break
        start, position = span
        if label := _label_in(text[start : min(position, start + MAX_TAG_LENGTH)]):
            labels.append(Label(label[0], start + label[1], label[2]))
            if every:
                continue
            limit = min(limit, position + NEARBY)
            if "harset" not in (ahead := text[position:limit]) and "HARSET" not in ahead:
                break  # faster than the pattern
    return labels


@lru_cache(maxsize=512)
def _label_in(tag: str) -> Label | None:
    attributes: dict[str, Attribute] = {}
    for name, attribute in markup.attributes(tag, 1, len(tag)).items():
        attributes.setdefault(name.replace("-", "").replace("_", ""), attribute)
    raw, start = attributes.get("charset") or _label_in_content(attributes)
    raw = within[0] if (within := _WITHIN_TAG.match(raw)) else raw
    if not raw.strip():
        return None
    is_obeyed = obeyed_by_browsers(tag.encode("latin-1")) is not None
    return Label(raw.rstrip(" \t\r\n/"), start, is_obeyed)


def _label_in_content(attributes: dict[str, Attribute]) -> tuple[str, int]:
    content, start = attributes.get("content", ("", 0))
    purpose = (attributes.get("httpequiv") or attributes.get("name") or ("content-type", 0))[0]
    if re.sub(r"[\W_]", "", purpose.lower()) not in ("contenttype", "charset"):
        return "", 0
    found = _CHARSET_IN_CONTENT.search(content)
    if not (found and found.lastindex):
        return "", 0
    return found[found.lastindex], start + found.start(found.lastindex)
