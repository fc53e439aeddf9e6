"""The tokeniser for HTML and XML: https://html.spec.whatwg.org/#tokenization

It is a few regular expressions over shared parts. They pass over what the caller has no use for
without leaving C, and never go back, so that an unclosed construct costs no more than a closed one.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_charset.formats import json_text
from scrapy_charset.formats.fields import Field, in_text, in_value, plain_except

_FLAGS = re.VERBOSE | re.ASCII
_VALUE = r"""\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+)"""
_ATTRIBUTES = rf"(?:[^>=]++|={_VALUE})*+"
_COMMENT = r"<!(?=--)(?:[^-]++|-(?!-!?>))*+(?:--!?>)?"
_CDATA_TEXT = r"(?:[^\]]++|\](?!\]>))*+"
_TEXT = r"(?:[^<]++|<(?![a-zA-Z!?/]))++"


def _raw_element(name: str, attributes: str = "?:", content: str = "?:") -> str:
    return (
        rf"<(?i:{name})(?=[\s>])({attributes}{_ATTRIBUTES})(?<!/)>"
        rf"({content}(?:[^<]++|<(?!/(?i:{name})))*+)"
    )


_OPAQUE = f"{_COMMENT}|{_raw_element('style')}|{_raw_element('textarea')}"

_WITH_CHARSET = r"<(?i:meta)[\s/][^<cC]*+(?:[cC](?!(?i:harset))[^<cC]*+)*+[cC]"
# The literal "<" lets the regex engine skip ahead.
_LIKELY_META = re.compile(_WITH_CHARSET, _FLAGS)
_UP_TO_META = re.compile(
    rf"""(?: [^<]++ | {_OPAQUE} | {_raw_element("script")} | <!\[CDATA\[{_CDATA_TEXT}
           | (?!{_WITH_CHARSET}) <(?:[a-zA-Z]{_ATTRIBUTES})?
    )*+ (<(?i:meta){_ATTRIBUTES}>?)""",
    _FLAGS,
)

_VERBATIM = ("code", "pre", "samp", "kbd")
_ADDRESS_ELEMENTS = ("loc", "link", "guid", "url", "uri", "id")
_SPECIAL = (
    rf"(?i:/?(?:{'|'.join(_VERBATIM)})|option|script|(?:\w++:)?(?:{'|'.join(_ADDRESS_ELEMENTS)}))"
    r"[\s/>]"
)
_PLAIN_VALUE = r"""\s*+(?:"[{}]*+"|'[{}]*+')""".format(*map(plain_except, "\"'"))
_AFTER_OTHER_NAME = r"(?<!(?i:alt|tle|der|bel|ent)=)(?<!\s=)"
_PLAIN_TAG = (
    rf"<(?!{_SPECIAL})/?[a-zA-Z](?:[^>=]++|=(?:{_AFTER_OTHER_NAME}{_VALUE}|{_PLAIN_VALUE}))*+>"
)
# The count is bounded so that other threads get their turn. It is compiled only when it is needed.
_NEXT_TOKEN = rf"""
    (?: [{plain_except("<")}]++(?=<[a-zA-Z!?/]) | {_OPAQUE} | {_PLAIN_TAG} ){{0,5000}}+
    (?: (?P<text>{_TEXT})
      | {_OPAQUE}
      | {_raw_element("script", "?P<type>", "?P<script>")}
      | <!\[CDATA\[(?P<cdata>{_CDATA_TEXT})(?:\]\]>)?
      | <(?P<name>/?[a-zA-Z][^\s/>]*+)(?P<tag>{_ATTRIBUTES})>?
      | <[^>]*+>?
    )?"""
_ATTRIBUTE = re.compile(
    r"""([^\s"'<>/=;]++)(?:\s*+=\s*+(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?""", re.A
)
_PROSE_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")
_DESCRIPTIVE = re.compile(
    r"(?i)(?:description|keywords|title|headline|author|creator|publisher|copyright|abstract"
    r"|subject|summary|caption|name|section|tag|alt)$"
)
_CODE_PIECE = re.compile(r"""[^"'`\n]++""")
_STARTS_AS_MARKUP = re.compile(r"\s*<[a-zA-Z!?]", re.ASCII)
_STARTS_AS_HTML = re.compile(rf"\s*+(?:{_COMMENT}\s*+)*+<(?i:!doctype\s+html|html|head|body)\b")
_RAW_TEXT_START = re.compile(r"<(?i:script|style)")
_LANGUAGE = re.compile(
    r"""<(?:html\s[^<>]{0,300}?\blang\s*=\s*["']?|(?:dc:)?language>\s*
        |meta\s[^<>]{0,30}?content-language["']?\s+content\s*=\s*["']?)
        ([a-z]{2,3}(?:[_-][a-z]{2,4})?)\b""",
    _FLAGS | re.IGNORECASE,
)
LANGUAGE_WINDOW = 4096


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


def next_charset_meta(text: str, position: int, limit: int) -> tuple[int, int] | None:
    """The span of the next meta tag that mentions a charset, if one may start before `limit`."""
    found = _LIKELY_META.search(text, position, limit) and _UP_TO_META.match(text, position)
    return found.span(1) if found else None


def with_raw_text_exposed(text: str) -> str:
    """As HTML's prescan sees it, which looks for tags inside scripts and styles too."""
    return _RAW_TEXT_START.sub("<p", text)


def attributes(text: str, start: int, end: int) -> dict[str, Attribute]:
    """By name in lower case. Of two with one name, the first counts."""
    found: dict[str, Attribute] = {}
    for match in _ATTRIBUTE.finditer(text, start, end):
        if (group := match.lastindex or 1) > 1:
            found.setdefault(match[1].lower(), Attribute(match[group], match.start(group)))
    return found


def verbatim_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a page shows text as it is, mojibake included."""
    return ((field.start, field.end) for field in prose(text, False) if field.verbatim)


def prose(text: str, is_xml: bool) -> Iterator[Field]:
    # An element that is never closed is a slip, and must not hide the rest of the page.
    open_until = 0
    unclosed: set[str] = set()
    hidden_at = -1
    for token in re.finditer(_NEXT_TOKEN, text, _FLAGS):
        kind = token.lastgroup
        if kind in ("text", "cdata"):
            start, end = token.span(kind)
            if token.start() == hidden_at and "<" not in text[hidden_at:start].removesuffix(
                "<![CDATA["
            ):
                continue
            split = in_value if is_xml else in_text
            yield from split(text, start, end, verbatim=start < open_until)
        elif kind == "script":
            yield from _in_script(text, token)
        elif kind == "tag":
            name = token["name"].lower()
            found = attributes(text, *token.span(kind))
            yield from _in_attributes(text, found)
            if token[kind].endswith("/"):
                continue
            if name in _VERBATIM and name not in unclosed and token.end() >= open_until:
                closing = re.compile(f"</(?i:{name})\\b").search(text, token.end())
                open_until = closing.start() if closing else 0
                unclosed |= set() if closing else {name}
            # The text of an option with no value is its value.
            elif (name == "option" and "value" not in found) or (
                is_xml and name.rpartition(":")[2] in _ADDRESS_ELEMENTS
            ):
                hidden_at = token.end()


def _in_attributes(text: str, found: dict[str, Attribute]) -> Iterator[Field]:
    for name, (value, start) in found.items():
        if name in _PROSE_ATTRIBUTES or (name == "content" and _is_descriptive(found)):
            yield from in_value(text, start, start + len(value))


def _is_descriptive(found: dict[str, Attribute]) -> bool:
    purposes = (found[name].value for name in ("name", "property", "itemprop") if name in found)
    return any(_DESCRIPTIVE.search(purpose[-16:]) for purpose in purposes)


def _in_script(text: str, token: re.Match[str]) -> Iterator[Field]:
    start, end = token.span("script")
    kind = attributes(text, *token.span("type")).get("type")
    if kind and "json" in kind.value.lower():
        yield from json_text.prose(text, start, end)
    elif not token["script"].isascii():
        for piece in _CODE_PIECE.finditer(text, start, end):
            if not piece[0].isascii():
                yield from in_value(text, *piece.span(), verbatim=True)
