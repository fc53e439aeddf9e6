"""Build the response from which every part of Scrapy reads the resolved text."""

import codecs
import re
from contextlib import suppress
from functools import cache

from frostwork.encoding import bom_encoding
from lxml import etree
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from scrapy_charset.decoding import UTF8, encode_exactly, is_standard, is_wide, python_codec
from scrapy_charset.provenance import Finding, Provenance
from scrapy_charset.resolution import Resolution

_HTML_START = re.compile(r"\s*(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", re.I | re.S)
_JSON_START = re.compile(r'\s*[{\["]')
_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)\b")
START = 2048


def may_be_text(response: Response, media_type: str) -> bool:
    """Scrapy calls UTF-16 and ISO-2022 binary unless their type says otherwise."""
    if isinstance(response, TextResponse):
        return True
    declared = responsetypes.from_mimetype(media_type)
    is_text_type = issubclass(declared, TextResponse) or media_type.endswith(("+xml", "+json"))
    return (is_text_type or not media_type) and b"Content-Encoding" not in response.headers


def deliver(
    response: Response, resolution: Resolution, media_type: str, keep_bytes: bool
) -> Response:
    """The same response if Scrapy already reads it rightly; else one relabelled or rewritten."""
    provenance = resolution.provenance
    encoding = str(provenance.encoding)
    cls = _response_class(response, media_type, resolution)
    body, fits = response.body, is_standard(encoding) and not is_wide(encoding)
    is_obeyed = (
        cls is type(response)
        and provenance.browser_encoding is not None
        and provenance.browser_garbles is False
        # An earlier component may have set an encoding, which outranks every label.
        and getattr(response, "encoding", None) == python_codec(provenance.browser_encoding)
    )
    if keep_bytes:
        return (
            response
            if is_obeyed or not fits
            else _replace(response, cls, body, encoding, resolution)
        )
    if fits and (provenance.repairs or _has_misleading_bom(body, provenance)):
        rewritten = encode_exactly(resolution.text, encoding)
        body, is_obeyed = rewritten or b"", False
        fits = rewritten is not None and not bom_encoding(body)
    if fits and not _bytes_would_mislead(response, cls, body, resolution, is_obeyed):
        return response if is_obeyed else _replace(response, cls, body, encoding, resolution)
    text = resolution.text
    # Whatever reads the bytes alone believes a byte order mark before a stale declaration.
    is_stale = provenance.meta and provenance.meta.encoding != UTF8 and text.startswith("<")
    mark = codecs.BOM_UTF8 if is_stale else b""
    return _replace(response, cls, mark + text.encode(errors="replace"), UTF8, resolution)


def _replace(
    response: Response, cls: type[TextResponse], body: bytes, encoding: str, resolution: Resolution
) -> Response:
    codec = python_codec(encoding)
    if codec == "gbk":
        try:
            resolution.text.encode(codec)
        except UnicodeEncodeError:  # links with such characters would make follow() raise
            codec = "gb18030"
    # Not response.replace(), which reads the old encoding and so runs Scrapy's slow detector.
    kept = {name: getattr(response, name) for name in response.attributes if name != "encoding"}
    return cls(**kept | {"body": body, "encoding": codec})


def _response_class(
    response: Response, media_type: str, resolution: Resolution
) -> type[TextResponse]:
    if isinstance(response, TextResponse) and type(response) is not TextResponse:
        return type(response)
    declared = responsetypes.from_mimetype(media_type)
    if issubclass(declared, TextResponse):
        return declared
    if _HTML_START.match(resolution.text, 0, START):
        return HtmlResponse
    return XmlResponse if resolution.text.startswith("<?xml") else TextResponse


def _has_misleading_bom(body: bytes, provenance: Provenance) -> bool:
    """Scrapy obeys a byte order mark before anything else, and strips only one."""
    if provenance.bom is None:
        return False
    return not (provenance.bom == provenance.encoding == UTF8) or body.startswith(
        codecs.BOM_UTF8, 3
    )


def _bytes_would_mislead(
    response: Response,
    cls: type[TextResponse],
    body: bytes,
    resolution: Resolution,
    is_obeyed: bool,
) -> bool:
    """Whether a consumer that decodes the body for itself would get other text."""
    provenance = resolution.provenance
    if response.url.endswith("/robots.txt"):
        return provenance.encoding != UTF8 and not resolution.text.isascii()
    if issubclass(cls, HtmlResponse):
        return False
    text = resolution.text
    is_utf8 = provenance.encoding == UTF8 or text.isascii()
    if not is_utf8 and _JSON_START.match(text):
        with suppress(UnicodeDecodeError):  # json() tries UTF-8 first
            return bool(body.decode())
    if cls is not XmlResponse:
        return False
    if Finding.INVALID_BYTES in provenance.findings and body is response.body:
        return True  # libxml2 stops at the first one
    if _SITEMAP.search(text, 0, START):  # read by its declaration alone
        meta = provenance.meta
        if meta is None:
            return not is_utf8
        return (
            Finding.META_WRONG in provenance.findings
            or meta.rule != "standard"
            or not (is_utf8 or is_obeyed)
        )
    return not (is_utf8 or is_obeyed or _libxml2_reads(body, str(provenance.encoding), text))


def _libxml2_reads(body: bytes, encoding: str, text: str) -> bool:
    """It lacks some of Python's codec names, and is as strict as Python about the rest."""
    codec = python_codec(encoding)
    return _libxml2_knows(codec) and body.decode(codec, "ignore") == text


@cache
def _libxml2_knows(codec: str) -> bool:
    try:
        etree.XMLParser(encoding=codec)
    except LookupError:
        return False
    return True
