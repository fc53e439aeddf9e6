"""The media type and charset labels of a Content-Type value, however it is malformed."""

import re
from dataclasses import dataclass
from functools import lru_cache

from frostwork.encoding import resolve_label
from w3lib.encoding import http_content_type_encoding

from scrapy_charset_aliases import mend

MAX_HEADER_LENGTH = 1024
MAX_LABELS = 4

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_PARAMETER = re.compile(
    r"""
    (?<![\w-]) (?:charset|encoding) (?:\s*[=:]\s*|\s+) (?: "(?P<quoted>[^"]*)" | (?P<label>[^;]*) )
    | =\s*"[^"]*"                                # another parameter's value is opaque
    | ;\s* (?P<bare>[\w-]+) \s*(?=[;,]|$)        # text/html; UTF-8
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_HEADER = re.compile(r",\s*(?:text|application)/.*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True, eq=False)
class ContentType:
    """`obeyed` is the encoding that Scrapy finds in the value; its label leads `labels`."""

    media_type: str
    labels: tuple[str, ...]
    obeyed: str | None


@lru_cache(maxsize=512)
def parse_content_type(*values: str) -> ContentType:
    """Of repeated headers, Scrapy reads the last."""
    codec = http_content_type_encoding(values[-1]) if values else None
    obeyed = resolve_label(codec) if codec else None
    joined = ";".join(reversed(values))
    labels = []
    for match in _PARAMETER.finditer(joined):
        if match["bare"] and not mend(match["bare"]).encoding:
            continue
        label = match["quoted"] or match["label"] or match["bare"] or ""
        if label := _NEXT_HEADER.sub("", label).strip(" \t\r\n,"):
            labels.append(label)
    labels.sort(key=lambda label: mend(label).encoding != obeyed or obeyed is None)
    media_type = _MEDIA_TYPE.search(joined)
    return ContentType(
        media_type[0].lower() if media_type else "",
        tuple(dict.fromkeys(label for label in labels if label.strip("\"'")))[:MAX_LABELS],
        obeyed,
    )
