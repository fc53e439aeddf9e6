"""Which format a document is in, and so where its prose is."""

from collections.abc import Callable, Iterator
from enum import IntEnum, auto

from scrapy_charset.formats import csv_text, json_text, markup
from scrapy_charset.formats.fields import Field, in_text

_CODE_TYPES = ("javascript", "ecmascript", "/css")
_TABLE_TYPES = ("/csv", "separated-values", "/x-csv", "/tsv")


class Format(IntEnum):
    HTML = auto()
    XML = auto()
    JSON = auto()
    CSV = auto()
    TEXT = auto()
    NO_PROSE = auto()


_WALKERS: dict[Format, Callable[[str], Iterator[Field]]] = {
    Format.HTML: lambda text: markup.prose(text, False),
    Format.XML: lambda text: markup.prose(text, True),
    Format.JSON: lambda text: json_text.prose(text, 0, len(text)),
    Format.CSV: csv_text.prose,
    Format.TEXT: in_text,
    Format.NO_PROSE: lambda text: iter(()),
}


def format_of(text: str, media_type: str, url: str | None = None) -> Format:
    """Servers send JSON and XML under any type, so how the text starts comes first."""
    if media_type.endswith(_CODE_TYPES) or is_robots_txt(url):
        return Format.NO_PROSE
    if media_type.endswith(_TABLE_TYPES):
        return Format.CSV
    if json_text.is_json(text):
        return Format.JSON
    if markup.starts_as_markup(text):
        is_xml = "xml" in media_type or text.startswith("<?xml")
        return Format.XML if is_xml and not markup.starts_as_html(text) else Format.HTML
    if "json" in media_type:
        return Format.JSON
    if "html" in media_type:
        return Format.HTML
    if "xml" in media_type:
        return Format.XML
    return Format.CSV if _path_of(url).endswith((".csv", ".tsv")) else Format.TEXT


def is_robots_txt(url: str | None) -> bool:
    return _path_of(url).endswith("/robots.txt")


def _path_of(url: str | None) -> str:
    return (url or "").partition("?")[0]


def prose_of(text: str, form: Format) -> Iterator[Field]:
    """In order. Fields of plain ASCII, in which no damage can be seen, are left out."""
    return _WALKERS[form](text)
