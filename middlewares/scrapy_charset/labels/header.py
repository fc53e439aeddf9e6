"""The media type and charset labels of a Content-Type value, however it is malformed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from frostwork.encoding import resolve_label
from w3lib.encoding import http_content_type_encoding

from scrapy_charset.formats.patterns import pattern
from scrapy_charset_aliases import mend

MAX_HEADER_LENGTH = 1024
MAX_LABELS = 4

_MEDIA_TYPE = pattern(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_PARAMETER = pattern(
    r"""
    (?<![\w-]) (?:charset|encoding) (?:\s*[=:]\s*|\s+) (?: "(?P<quoted>[^"]*)" | (?P<label>[^;]*) )
    | =\s*"[^"]*"                                # another parameter's value is opaque
    | ;\s* (?P<bare>[\w-]+) \s*(?=[;,]|$)        # text/html; UTF-8
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WELL_FORMED = pattern(
    r"""
    (?:^|;) [ \t]* charset= (?: "(?P<quoted>[\w-]+)" | (?P<label>[\w-]+) ) (?=[\s;,]|$)
    | ="(?:[^"\\]|\\.)*"(?=[\s;,]|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A comma outside quotes starts another value, if a media type follows. Otherwise it lists labels.
_VALUE = pattern(r"""(?:"[^"]*"|[^,]|,(?!\s*[\w.+*-]+/[\w.+*-]+\s*(?:[;,]|$)))+""", re.ASCII)


@dataclass(frozen=True, slots=True, eq=False)
class ContentType:
    """The label that counts most leads `labels`.

    `obeyed` is the encoding that browsers find, and `stock_codec` what the installed Scrapy does.
    """

    media_type: str
    labels: tuple[str, ...]
    obeyed: str | None
    stock_codec: str | None


@lru_cache(maxsize=512)
def parse_content_type(*headers: str) -> ContentType:
    """The last valid media type counts, with the labels that were sent for it, the last first.

    https://fetch.spec.whatwg.org/#concept-header-extract-mime-type
    """
    codec = http_content_type_encoding(headers[-1]) if headers else None
    obeyed = _obeyed_by_browsers(headers[-1]) if headers else None
    media_type, labels = "", list[str]()
    for value in (value for header in headers for value in _VALUE.findall(header)):
        if value.lstrip().startswith("*/*"):
            continue
        if (found := _MEDIA_TYPE.search(value)) and found[0].lower() != media_type:
            media_type, labels = found[0].lower(), [] if media_type else labels
        # Within one value, the label that browsers obey leads.
        own = sorted(
            _labels_in(value), key=lambda label: not obeyed or mend(label).encoding != obeyed
        )
        labels = own + labels
    return ContentType(media_type, tuple(dict.fromkeys(labels))[:MAX_LABELS], obeyed, codec)


def _obeyed_by_browsers(header: str) -> str | None:
    labels = (match["quoted"] or match["label"] for match in _WELL_FORMED.finditer(header))
    label = next(filter(None, labels), None)
    return resolve_label(label) if label else None


def _labels_in(value: str) -> Iterator[str]:
    for match in _PARAMETER.finditer(value):
        if not match["bare"] or mend(match["bare"]).encoding:
            label = (match["quoted"] or match["label"] or match["bare"] or "").strip(" \t\r\n,")
            if label.strip("\"'"):
                yield label
