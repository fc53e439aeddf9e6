"""HTML and XML: their prose, their attributes and what they say of themselves."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_charset.formats import json_text
from scrapy_charset.formats.addresses import is_named_address
from scrapy_charset.formats.fields import STYLES, Field, in_row, new_tuple
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.formats.reading import own_lines_of
from scrapy_charset.kernels.tags import Tokeniser
from scrapy_charset.kernels.vocabulary import (
    ATTRIBUTE_NAME,
    ELEMENT_NAME,
    FIELD,
    JSON_SCRIPT,
    WHOLE_VALUE,
)
from scrapy_charset.model.text_model import groups_of

# In sitemaps, RSS and Atom, these elements are addresses whatever they look like.
_FEEDS = ("urlset", "sitemapindex", "rss", "feed", "rdf")
_ADDRESS_ELEMENTS = ("loc", "link", "guid", "url", "uri", "id")
# These tie one part of an XML document to another, or to a style sheet.
_TYING_ATTRIBUTES = frozenset(
    ("xmlns", "base", "key", "ref", "idref", "idrefs", "about", "resource", "class", "style")
)

_STARTS_AS_MARKUP = pattern(r"\s*<[a-zA-Z!?]", re.ASCII)
XML_START = rf"<(?:\?xml|(?:rdf:)?(?:{'|'.join(_FEEDS)})[\s>])"
_STARTS_AS_XML = pattern(rf"\s*+{XML_START}", re.IGNORECASE)
_STARTS_AS_HTML = pattern(
    r"\s*+(?>(?s:<!(?=--).*?--!?>)\s*+)*+<(?i:!doctype\s+html|html|head|body)\b"
)
_LANGUAGE = pattern(
    r"""<(?=[hHlLdDmM])(?i:html\s[^<>]{0,300}?\blang\s*=\s*["']?|(?:dc:)?language>\s*
        |meta\s[^<>]{0,30}?content-language["']?\s+content\s*=\s*["']?)
        ([a-zA-Z]{2,3}(?:[_-][a-zA-Z]{2,4})?)\b""",
    re.VERBOSE | re.ASCII,
)
LANGUAGE_WINDOW = 4096
LONGEST_NAME = 100


class Attribute(NamedTuple):
    value: str
    start: int


def starts_as_markup(text: str) -> bool:
    return _STARTS_AS_MARKUP.match(text) is not None


def starts_as_html(text: str) -> bool:
    return _STARTS_AS_HTML.match(text) is not None


def language_of(text: str) -> str | None:
    found = _LANGUAGE.search(text, 0, LANGUAGE_WINDOW)
    return found[1] if found else None


def tokeniser(body: bytes, is_xml: bool = False, is_prescan: bool = False) -> Tokeniser:
    return Tokeniser(body, groups_of(body), is_xml, is_prescan)


def attributes(text: str, start: int, end: int) -> dict[str, Attribute]:
    """Those from `start` to the tag's end, by name in lower case. Of two, the first counts."""
    tag = text[start:end]
    found: dict[str, Attribute] = {}
    for name, name_end, value, value_end in tokeniser(tag.encode("ascii", "replace")).attributes():
        found.setdefault(tag[name:name_end].lower(), Attribute(tag[value:value_end], start + value))
    return found


def verbatim_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a page shows text as it is, mojibake included."""
    return ((field.start, field.end) for field in prose(text, False) if field.verbatim)


def prose(text: str, is_xml: bool) -> Iterator[Field]:
    """A feed is XML under any media type."""
    from scrapy_charset.kernels.prose import Walker  # a crawl of sound pages never needs it

    lines, narrow = own_lines_of(text)
    tags = tokeniser(bytes(narrow), is_xml or _STARTS_AS_XML.match(text) is not None)
    name, is_attribute = "", False
    for rows in iter(Walker(tags, lines).next_rows, []):
        for start, end, kind, style in rows:
            if kind == FIELD:
                syntax, verbatim = STYLES[style]
                yield new_tuple(Field, (start, end, syntax, verbatim))
            elif kind in (ELEMENT_NAME, ATTRIBUTE_NAME):
                name, is_attribute = _name_at(text, start, end), kind == ATTRIBUTE_NAME
            elif kind == JSON_SCRIPT:
                yield from json_text.prose(text, start, end)
            elif kind != WHOLE_VALUE or not (
                (_ties(name) if is_attribute else _is_link_of_feed(name, text, tags))
                or is_named_address(text[start:end], _local(name))
            ):
                yield from in_row(text, lines, start, end, kind, style)


def _name_at(text: str, start: int, end: int) -> str:
    return text[max(start, end - LONGEST_NAME) : end]


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _ties(attribute: str) -> bool:
    return attribute.startswith("xmlns:") or _local(attribute) in _TYING_ATTRIBUTES


def _is_link_of_feed(element: str, text: str, tags: Tokeniser) -> bool:
    if _local(element) not in _ADDRESS_ELEMENTS:
        return False
    return _local(_name_at(text, tags.root_start, tags.root_end)) in _FEEDS
