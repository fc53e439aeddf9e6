"""Where an address starts and ends. Its letters may be garbled, and must stay so."""

import json
import re

from scrapy_charset.decoding import WESTERN, decode
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax

LONGEST = 2000
# Enough to see what follows a URL's ASCII, even if each character is escaped.
LOOK_AHEAD = 200


def _misread(text: str) -> list[str]:
    once = [decode(text.encode(), WESTERN), text.encode().decode("latin-1")]
    return [*once, decode(once[0].encode(), WESTERN)]


# Chinese and Japanese put no space after a URL, so their punctuation has to end it.
_PAUSES = "，。、：；！？"
_PAUSE = tuple(form for mark in _PAUSES for form in (mark, *_misread(mark)))
_AFTER_URL = (
    *_PAUSE,
    *"）」』】",
    *(form for mark in "）」』】”»…\N{NO-BREAK SPACE}" for form in _misread(mark)),
    *(decode(mark.encode("gbk"), WESTERN) for mark in _PAUSES + "）"),
)
_FULL_STOP = "|".join(
    re.escape(spelling)
    for form in ("。", *_misread("。"))
    for spelling in (form, json.dumps(form)[1:-1])
)

_SCHEME = "[a-z][a-z+.-]{1,15}:"
_SLASH = r"(?:\\?/|\\u002[fF]|&\#47;|&\#x2[fF];)"
_QUOTE = r"""(?:\\?["']|\\u002[27]|&quot;|&\#0?3[49];)"""
_ESCAPE = r"""\\\\|\\(?![nrt"]|u00(?:22|3[ceCE]))|&(?!quot;|lt;|gt;)"""
_REST = rf"""(?:[^\s<>"\\&]++|{_ESCAPE})*+"""
_ESCAPED_BEYOND_ASCII = r"\\u(?!00[0-7])|&(?:amp;)*+(?!\#(?:\d\d|x[0-7]\w);)\#?\w+;"
_ASCII_REST = rf"(?:[!\#-%'-;=?-\[\]-~]++|(?!{_ESCAPED_BEYOND_ASCII})(?:{_ESCAPE}))*+"
_EXTENSION = r"""\.(?i:html?|php|aspx?|jsp|jpe?g|png|gif|webp|svg|pdf|zip|xml|json|js|css
                     |mp[34]|docx?|xlsx?|csv|txt)"""
_QUERY = r"[?&][\w\[\]-]{1,40}="

# What follows the first of ":.=(" in an address, a mark that the regex engine finds far faster
# than a word. Of a URL it takes only the ASCII: url_end() finds the rest.
AFTER_FIRST_MARK = rf"""
    (?: (?<=[a-zA-Z]:) {_SLASH}{{2}} | (?<=mailto:) | (?<=\bwww\.) ) (?P<url> {_ASCII_REST} )
  | (?<=url\() [^)\n]{{0,{LONGEST}}}+
  | (?: (?<=href=)|(?<=src=)|(?<=srcset=)|(?<=action=)|(?<=value=)|(?<=name=)|(?<=\bid=) )
    (?: {_QUOTE}++ (?:(?!{_QUOTE})[^\n]){{0,{LONGEST}}}+ | {_REST} )"""

_FLAGS = re.VERBOSE | re.ASCII
# These are seldom needed, so they are compiled when they are.
_TO_FULL_STOP = rf"""(?:(?!{_FULL_STOP})(?:[^\s<>"\\&]|{_ESCAPE}))*+"""
_ENDS_WITH_HOST = r"[\w.:@-]+\.[a-z]{2,}(?::\d+)?"
_HOST_GOES_ON = r"[^\s/.:]*+\.[a-z]"
_HOLDS_URL = r"[^/?=]*(?:[a-z]://|\bwww\.)"
_STARTS_AS_URL = rf"\s*+{_SCHEME}//([!-~]*+)"

_WHOLE = re.compile(
    rf"""\s*+(?:
        (?: \.{{0,2}}{_SLASH} | \?(?=[^\s=]++=) ) [^\s]++
      | {_SCHEME}{_SLASH}{{2}} [^\s]*+ (?:\ [^\s]++){{0,8}}? (?<=\.[a-z]{{3}})
      | (?=[^\s]+? (?: {_QUERY} | @[\w-]{{1,63}}\.\w | {_SLASH}\s*$ | {_EXTENSION}\b )) [^\s]++
    )\s*+""",
    _FLAGS,
)
_STARTS_AS_ADDRESS = re.compile(rf"\s*+(?:{_SCHEME}|\.{{1,2}})?{_SLASH}\S", re.ASCII)
_NAME = re.compile(
    r"(?i)(?:url|uri|href|src|link|path|slug|cursor|token|^loc|guid|(?:\b|_)id|sku)s?$"
)


def url_end(text: str, ascii_part: tuple[int, int], end: int, syntax: Syntax) -> int:
    """Where a URL in running text ends. Its `ascii_part` starts at the host."""
    start, place = ascii_part
    if place == end or text[place] in ' \n<>"':
        return place
    ahead = escapes.read(text[place : min(end, place + LOOK_AHEAD)], syntax)
    if _is_over(text[start:place], ahead):
        return place
    rest = re.compile(_TO_FULL_STOP, re.ASCII).match(text, place, end)
    return rest.end() if rest else place


def _is_over(url: str, ahead: str) -> bool:
    """Whether what is `ahead` of a URL's ASCII belongs to the sentence around it."""
    if ahead[:1].isascii():
        return False
    if ahead.startswith(_AFTER_URL):
        return True
    if re.fullmatch(_ENDS_WITH_HOST, url[:LONGEST], _FLAGS):
        return not re.match(_HOST_GOES_ON, ahead, _FLAGS)
    return "/" in url and "?" not in url and _ends_as_file(url)


def _ends_as_file(text: str) -> bool:
    return re.search(_EXTENSION + "$", text[-6:], _FLAGS) is not None


def is_address(text: str, start: int, end: int, name: str = "") -> bool:
    """Whether a whole value is an address, by its form or by the `name` that it stands under."""
    if end - start > LONGEST:
        return False
    if _WHOLE.fullmatch(text, start, end) and not _is_sentence(text[start:end]):
        return True
    return bool(name) and names_addresses(name) and may_be_address(text[start:end])


def _is_sentence(raw: str) -> bool:
    """A sentence in a script without spaces is one word, and may only mention an address."""
    if (value := escapes.read(raw, Syntax.JSON).strip()).isascii():
        return False
    if url := re.match(_STARTS_AS_URL, value):
        return not _ends_as_file(value) and _is_over(url[1], value[url.end() :])
    if _STARTS_AS_ADDRESS.match(value):
        return False
    if re.match(_HOLDS_URL, value, re.ASCII):
        return True
    is_surely_address = _ends_as_file(value) or re.search(_QUERY, value, re.ASCII)
    return not is_surely_address and any(form in value for form in _PAUSE)


def may_be_address(value: str) -> bool:
    """One word, or a URL or a path that has spaces."""
    return " " not in value.strip() or _STARTS_AS_ADDRESS.match(value) is not None


def names_addresses(name: str) -> bool:
    """Whether a key or a column has a name under which addresses stand."""
    return _NAME.search(name[-8:]) is not None
