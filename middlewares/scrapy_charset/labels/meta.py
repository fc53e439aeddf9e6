"""What a document says about itself: meta tags, the XML declaration, @charset and lang."""

import re
from functools import lru_cache
from typing import NamedTuple

from frostwork.encoding import declared_encoding

MAX_TAG_LENGTH = 2000
# Once a label is found, others are looked for only this much further: a site that repeats its
# meta tag does so nearby, and reading on would slow every honest page.
NEARBY = 1024
# Bounds the work on a page of nothing but meta tags.
MAX_TAGS = 8
LANGUAGE_WINDOW = 4096
PRESCAN = 1024

_OPENING = re.compile(
    rb"""\s*+(?:<\?xml\s[^<>]{0,200}?encoding\s*=\s*["']?|@charset\s*["'])([^"'<>?;]{1,200})""",
    re.IGNORECASE,
)
_MARKUP_START = re.compile(rb"\s*<")
_JSON_START = re.compile(rb"""\s*(?:[\w$.]{1,80}\()?[{\[]\s*["{\[]""")
# The literal "<" lets the regex engine skip ahead; IGNORECASE over the whole would not.
_TO_CHARSET = rb"[^<cC]*+(?:[cC](?!(?i:harset))[^<cC]*+)*+[cC]"
_LIKELY_META = re.compile(rb"<[mM][eE][tT][aA][\s/]%b" % _TO_CHARSET)
_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
# Everything up to the next meta tag with a charset in it, passing over what a parser passes over.
_UP_TO_META = re.compile(
    rb"""(?:
        [^<]++
      | <!(?=--) (?:[^-]++|-(?!-!?>))*+ (?:--!?>)?
      | <!\[CDATA\[ (?:[^\]]++|\](?!\]>))*+
      | <script[\s>] (?:[^<]++|<(?!/script))*+
      | <style[\s>] (?:[^<]++|<(?!/style))*+
      | <textarea[\s>] (?:[^<]++|<(?!/textarea))*+
      | (?!<meta[\s/]%b) <(?:[a-z]%s)?
    )*+ (?P<tag><meta%s>?)"""
    % (_TO_CHARSET, _ATTRIBUTES, _ATTRIBUTES),
    re.IGNORECASE | re.VERBOSE,
)
_RAW_TEXT_TAG = re.compile(rb"<(?:script|style)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s"'<>/=;]+)\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*))""")
_CHARSET_IN_CONTENT = re.compile(
    r"""charset\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|["']?((?:&#?\w+;|[^;"'>])*))""", re.IGNORECASE
)
_LANGUAGE = re.compile(
    rb"""<(?:html\s[^<>]{0,300}?\blang\s*=\s*["']?|(?:dc:)?language>\s*
        |meta\s[^<>]{0,30}?content-language["']?\s+content\s*=\s*["']?)
        ([a-z]{2}(?:[_-][a-z]{2,4})?)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Label(NamedTuple):
    """A label, the byte at which it starts, and whether a browser would have seen it."""

    raw: str
    start: int
    well_formed: bool = True


def find_labels(body: bytes, media_type: str, limit: int, every: bool = False) -> list[Label]:
    """The first few labels within `limit` bytes, or `every` one. The one that counts most leads."""
    opening = _OPENING.match(body)
    first = [Label(opening[1].decode("latin-1"), opening.start(1))] if opening else []
    is_html = "html" in media_type
    if not (_MARKUP_START.match(body) or (is_html and not _JSON_START.match(body))):
        return first
    if first and not is_html:
        return first + _meta_labels(body, limit if every else NEARBY, every)
    return _meta_labels(body, limit, every) + first


def prescanned_label(body: bytes) -> str | None:
    """The label that HTML's prescan of the first bytes would take, even from a script or a style.

    https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding
    """
    if not (_LIKELY_META.search(body, 0, PRESCAN) and _MARKUP_START.match(body)):
        return None
    exposed = _RAW_TEXT_TAG.sub(b"<p", body[:PRESCAN])
    return next((label.raw for label in _meta_labels(exposed, PRESCAN) if label.well_formed), None)


def find_language(body: bytes) -> str | None:
    found = _LANGUAGE.search(body, 0, LANGUAGE_WINDOW)
    return found[1].decode() if found else None


def _meta_labels(body: bytes, limit: int, every: bool = False) -> list[Label]:
    labels: list[Label] = []
    position = 0
    for _ in range(len(body) if every else MAX_TAGS):
        found = _LIKELY_META.search(body, position, limit) and _UP_TO_META.match(body, position)
        if not found:
            break
        start, position = found.span("tag")
        if label := _label_in(body[start : min(position, start + MAX_TAG_LENGTH)]):
            labels.append(Label(label[0], start + label[1], label[2]))
            if every:
                continue
            limit = min(limit, position + NEARBY)
            if b"charset" not in body[position:limit].lower():  # faster than the pattern
                break
    return labels


@lru_cache(maxsize=512)
def _label_in(tag: bytes) -> Label | None:
    attributes: dict[str, tuple[str, int]] = {}
    for match in _ATTRIBUTE.finditer(tag.decode("latin-1")):
        name = match[1].lower().replace("-", "").replace("_", "")
        attributes.setdefault(name, _value(match))
    raw, start = attributes.get("charset") or _label_in_content(attributes)
    if not raw.strip():
        return None
    return Label(raw.rstrip(" \t\r\n/"), start, declared_encoding(tag) is not None)


def _label_in_content(attributes: dict[str, tuple[str, int]]) -> tuple[str, int]:
    content, start = attributes.get("content", ("", 0))
    purpose = (attributes.get("httpequiv") or attributes.get("name") or ("content-type", 0))[0]
    if re.sub(r"[\W_]", "", purpose.lower()) not in ("contenttype", "charset"):
        return "", 0
    found = _CHARSET_IN_CONTENT.search(content)
    raw, offset = _value(found) if found else ("", 0)
    return raw, start + offset


def _value(match: re.Match[str]) -> tuple[str, int]:
    """Whichever of the quoted and unquoted groups matched, and where."""
    group = match.lastindex or 0
    return match[group], match.start(group)
