"""Where an address starts and ends. Its letters may be garbled, and must stay so.

The kernels know an address by its ASCII. What is beyond that may be a sentence, and is judged here.
"""

import json
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from scrapy_charset.decoding import WESTERN, decode
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.formats.reading import lines_of
from scrapy_charset.kernels.vocabulary import EXTENSIONS, LONGEST_ADDRESS

if TYPE_CHECKING:
    from scrapy_charset.kernels.lines import Lines

# Enough to see what follows a URL's ASCII, even if each character is escaped.
LOOK_AHEAD = 200

# Chinese and Japanese put no space after a URL, so their punctuation has to end it.
_PAUSES = "，。、：；！？"
_EXTENSIONS = tuple(EXTENSIONS.decode().split())

_SCHEME = "[a-z][a-z+.-]{1,15}:"
_SLASH = r"(?:\\?/|\\u002[fF]|&\#47;|&\#x2[fF];)"
_QUERY = pattern(r"[?&][\w\[\]-]{1,40}=", re.ASCII)
_ENDS_WITH_HOST = pattern(r"[\w.:@-]+\.[a-z]{2,}(?::\d+)?", re.ASCII)
_HOST_GOES_ON = pattern(r"[^\s/.:]*+\.[a-z]", re.ASCII)
_HOLDS_URL = pattern(r"[^/?=]*(?:[a-z]://|\bwww\.)", re.ASCII)
_STARTS_AS_URL = pattern(rf"\s*+{_SCHEME}//([!-~]*+)")
_STARTS_AS_ADDRESS = pattern(rf"\s*+(?:{_SCHEME}|\.{{1,2}})?{_SLASH}\S", re.ASCII)
_NAME = pattern(r"(?i)(?:url|uri|href|src|link|path|slug|cursor|token|^loc|guid|(?:\b|_)id|sku)s?$")


def _misread(text: str) -> list[str]:
    once = [decode(text.encode(), WESTERN), text.encode().decode("latin-1")]
    return [*once, decode(once[0].encode(), WESTERN)]


@cache
def _pauses() -> tuple[str, ...]:
    return tuple(form for mark in _PAUSES for form in (mark, *_misread(mark)))


@cache
def _after_url() -> tuple[str, ...]:
    return (
        *_pauses(),
        *"）」』】",
        *(form for mark in "）」』】”»…\N{NO-BREAK SPACE}" for form in _misread(mark)),
        *(decode(mark.encode("gbk"), WESTERN) for mark in _PAUSES + "）"),
    )


@cache
def _full_stop() -> re.Pattern[str]:
    forms = ["。", *_misread("。")]
    return re.compile("|".join(map(re.escape, forms + [json.dumps(form)[1:-1] for form in forms])))


def url_end(text: str, lines: "Lines", host: int, end: int, syntax: Syntax) -> int:
    """Where a URL in running text ends, if its ASCII is followed by more."""
    place = lines.end_of_url(host, end, True)
    if _is_over(text[host:place], escapes.read(text[place : min(end, place + LOOK_AHEAD)], syntax)):
        return place
    end = lines.end_of_url(host, end, False)
    stop = _full_stop().search(text, place, end)
    return stop.start() if stop else end


def _is_over(url: str, ahead: str) -> bool:
    """Whether what is `ahead` of a URL's ASCII belongs to the sentence around it."""
    if ahead[:1].isascii():
        return False
    if ahead.startswith(_after_url()):
        return True
    if _ENDS_WITH_HOST.fullmatch(url[:LONGEST_ADDRESS]):
        return not _HOST_GOES_ON.match(ahead)
    return "/" in url and "?" not in url and _ends_as_file(url)


def _ends_as_file(text: str) -> bool:
    return text[-6:].lower().endswith(_EXTENSIONS)


def is_address(text: str, start: int, end: int, name: str = "") -> bool:
    """Whether a whole value is an address, by its form or by the `name` that it stands under."""
    if end - start > LONGEST_ADDRESS:
        return False
    value = text[start:end]
    if lines_of(value).is_like_address(0, len(value)) and not is_sentence(value):
        return True
    return is_named_address(value, name)


def is_named_address(value: str, name: str) -> bool:
    return names_addresses(name) and len(value) <= LONGEST_ADDRESS and may_be_address(value)


def is_sentence(raw: str) -> bool:
    """A sentence in a script without spaces is one word, and may only mention an address."""
    if (value := escapes.read(raw, Syntax.JSON).strip()).isascii():
        return False
    if url := _STARTS_AS_URL.match(value):
        return not _ends_as_file(value) and _is_over(url[1], value[url.end() :])
    if _STARTS_AS_ADDRESS.match(value):
        return False
    if _HOLDS_URL.match(value):
        return True
    is_surely_address = _ends_as_file(value) or _QUERY.search(value)
    return not is_surely_address and any(form in value for form in _pauses())


def may_be_address(value: str) -> bool:
    """One word, or a URL or a path that has spaces."""
    return " " not in value.strip() or _STARTS_AS_ADDRESS.match(value) is not None


def names_addresses(name: str) -> bool:
    """Whether a key or a column has a name under which addresses stand."""
    return _ends_as_name(name[-8:])


@lru_cache(maxsize=1024)
def _ends_as_name(ending: str) -> bool:
    return _NAME.search(ending) is not None
