"""Whichever part of a delivered response a reader trusts, it gets the resolved text.

The parts are `encoding`, the Content-Type, the byte order mark, the document's own declaration, and
the bytes, which JSON and XML readers take for UTF-8 when nothing else is declared.
"""

import codecs
from dataclasses import replace

from frostwork.encoding import resolve_label
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from scrapy_charset.components.bodies import Payload, header_label, write
from scrapy_charset.components.rebuilding import has_text, headers_with, rebuild, text_class
from scrapy_charset.components.robots import with_legible_rules
from scrapy_charset.components.upstream import given_encoding, name_one_decoder, was_decoded
from scrapy_charset.decoding import BOM, UTF8, decode, is_standard, is_wide, python_codec
from scrapy_charset.formats.markup import starts_as_html
from scrapy_charset.formats.prose import Format, format_of
from scrapy_charset.labels.declarations import stock_codec
from scrapy_charset.labels.meta import ends_in_meta
from scrapy_charset.provenance import Finding, Provenance, Status, as_lost
from scrapy_charset.resolution import Resolution, read_content_type
from scrapy_charset.versions import stock_text

START = 2048
_HEADER_FINDINGS = frozenset({Finding.HEADER_WRONG, Finding.UNDECLARED})
_LABEL_FINDINGS = _HEADER_FINDINGS | {
    Finding.META_WRONG,
    Finding.BOM_WRONG,
    Finding.LABELS_CONFLICT,
    Finding.LABEL_MENDED,
    Finding.LABEL_UNKNOWN,
}


class Delivery:
    """A response on its way, and what its reader needs of the bytes."""

    def __init__(
        self,
        response: Response,
        is_download: bool = False,
        is_robots_txt: bool = False,
        is_for_rules: bool = False,
    ) -> None:
        self.response, self.is_download = response, is_download
        self.is_robots_txt, self.is_for_rules = is_robots_txt, is_for_rules
        self._header = response.headers.getlist(b"Content-Type")
        self.content_type = read_content_type(self._header)
        # Scrapy asks each page for its encoding anyway, and with such a header it need not guess.
        codec = self.content_type.stock_codec
        self._follows_header = bool(
            codec and isinstance(response, HtmlResponse) and response.encoding == codec
        )

    def _decoded_as(self) -> str | None:
        """The encoding in which an earlier component has written a page that it had as text."""
        given = given_encoding(self.response)
        return given if given and was_decoded(self.response, given, self.content_type) else None

    def content_type_in_force(self) -> list[bytes]:
        """The encoding of a page that was already decoded stands in for a header that differs."""
        if not self._follows_header and (given := self._decoded_as()):
            labelled = stock_codec(self.response.body, self.content_type)
            if not (labelled and name_one_decoder(given, labelled)):
                media_type = self.content_type.media_type or "text/html"
                return [f"{media_type}; charset={resolve_label(given) or given}".lower().encode()]
        return self._header

    def as_reported(self, provenance: Provenance) -> Provenance:
        """With what Scrapy knows. The labels of a page that was encoded again do not count."""
        if self.response.flags and self._is_cut_off():
            provenance = as_lost(provenance, Finding.TRUNCATED)
        if self.is_download and provenance.repair_skipped in (None, "disabled"):
            provenance = replace(provenance, repair_skipped="download")
        given = provenance.findings and self._decoded_as()
        if not (given and name_one_decoder(given, str(provenance.encoding))):
            return provenance
        findings = tuple(f for f in provenance.findings if f not in _LABEL_FINDINGS)
        return replace(provenance, findings=findings)

    def _is_cut_off(self) -> bool:
        """A download can be stopped at its very last bytes."""
        response = self.response
        is_whole = response.headers.get(b"Content-Length") == b"%d" % len(response.body)
        return "dataloss" in response.flags or (
            "download_stopped" in response.flags and not is_whole
        )

    def may_be_text(self) -> bool:
        """Scrapy calls UTF-16 and ISO-2022 binary unless their type says otherwise."""
        if has_text(self.response):
            return True
        media_type = self.content_type.media_type
        declared = responsetypes.from_mimetype(media_type)
        is_text_type = issubclass(declared, TextResponse) or media_type.endswith(("+xml", "+json"))
        return (is_text_type or not media_type) and b"Content-Encoding" not in self.response.headers

    def deliver_unread(self, provenance: Provenance) -> Response | None:
        """The response, if it is plain without decoding it that its body can stay. Most can."""
        response, encoding = self.response, str(provenance.encoding)
        declared = provenance.meta.raw.lower() if provenance.meta else None
        if (
            provenance.status is not Status.CLEAN
            or not _HEADER_FINDINGS.issuperset(provenance.findings)
            or response.body.startswith(codecs.BOM_UTF8, 3)
            or provenance.bom not in (None, UTF8)
        ):
            return None
        if encoding == UTF8:
            can_stay = declared in (None, "utf-8")
            is_honest = self.content_type.labels in (("utf-8",), ("UTF-8",))
            if can_stay and is_honest and self._follows_header:
                return response
        else:
            can_stay = (
                self._is_obeyed(provenance)
                and not (provenance.findings or provenance.browser_garbles or provenance.bom)
                and not (is_wide(encoding) or self.is_for_rules)
                and is_standard(encoding)
            )
        if not can_stay:
            return None
        cls, form = self._kind(decode(response.body[:START], encoding).lstrip(BOM))
        if encoding != UTF8 and (form in (Format.XML, Format.JSON) or cls is not type(response)):
            return None
        body = Payload(response.body, header_label(encoding), python_codec(encoding))
        return self._with_body(cls, form, body, provenance)

    def deliver(self, resolution: Resolution) -> tuple[Response, Provenance]:
        """The response to pass on, and the record that is true of its text."""
        response, provenance, text = self.response, resolution.provenance, resolution.text
        encoding = str(provenance.encoding)
        cls, form = self._kind(text[:START])
        # Scrapy finds no rule at all in a wide robots.txt, so that one can be rewritten.
        if self.is_download or (self.is_robots_txt and not is_wide(encoding)):
            return self._deliver_bytes(cls, form, resolution)
        # A class with text of its own making has no encoding to set.
        body = write(response.body, text, encoding if issubclass(cls, TextResponse) else UTF8, form)
        return self._with_body(cls, form, body, provenance), _with_places_moved(provenance, body)

    def _deliver_bytes(
        self, cls: type[Response], form: Format, resolution: Resolution
    ) -> tuple[Response, Provenance]:
        provenance, received = resolution.provenance, self.response.body
        encoding = str(provenance.encoding)
        data = with_legible_rules(received, encoding) if self.is_for_rules else received
        if is_standard(encoding):
            body = Payload(data, header_label(encoding), python_codec(encoding))
            delivered = self._with_body(cls, form, body, provenance)
            is_read = stock_text(received, body.codec) == resolution.text
        else:  # Scrapy cannot be given this encoding
            is_read = provenance.browser_garbles is False
            delivered = self.response
            if data is not received:
                delivered = self._with_body(cls, form, Payload(data), provenance)
        if not (is_read or self.is_for_rules):
            provenance = as_lost(provenance, Finding.UNREADABLE)
        return delivered, provenance

    def _with_body(
        self, cls: type[Response], form: Format, body: Payload, provenance: Provenance
    ) -> Response:
        response = self.response
        if not self._is_header_true(body, provenance, form):
            headers = headers_with(response, cls, self.content_type.media_type, body.label)
        elif (
            cls is type(response)
            and body.data is response.body
            and self._is_obeyed(provenance)
            and body.codec in (python_codec(str(provenance.encoding)), "gb18030")
        ):
            return response
        else:
            headers = response.headers
        return rebuild(response, cls, headers, body.data, body.codec)

    def _kind(self, start: str) -> tuple[type[Response], Format]:
        cls = text_class(self.response, self.content_type.media_type, start)
        form = format_of(start, self.content_type.media_type)
        if form in (Format.HTML, Format.XML) and issubclass(cls, XmlResponse):
            return cls, Format.XML
        is_xhtml = form is Format.XML and starts_as_html(start.partition("?>")[2])
        return cls, Format.HTML if is_xhtml else form

    def _is_obeyed(self, provenance: Provenance) -> bool:
        """Whether Scrapy takes the page's encoding from the response, with no guess."""
        header = self.content_type
        given = header.stock_codec if self._follows_header else given_encoding(self.response)
        obeyed = given or provenance.browser_encoding
        if not (given or header.obeyed) and ends_in_meta(self.response.body):
            return False
        return bool(obeyed and name_one_decoder(obeyed, str(provenance.encoding)))

    def _is_header_true(self, body: Payload, provenance: Provenance, form: Format) -> bool:
        header = self.content_type
        if header.labels:
            names = (header.obeyed or "", header.stock_codec or "", *header.labels)
            return all(name_one_decoder(name, body.label) for name in names)
        if form is Format.JSON and body.label == "utf-8" and body.data is self.response.body:
            # It needs no label, unless HTML in one of its strings would be taken for one.
            return provenance.browser_encoding in (None, UTF8) and not ends_in_meta(body.data)
        # A header may leave it to a document that declares its encoding truly.
        return (
            body.data is self.response.body
            and self._is_obeyed(provenance)
            and bool(provenance.meta or provenance.bom)
            and _LABEL_FINDINGS.isdisjoint(provenance.findings)
        )


def _with_places_moved(provenance: Provenance, body: Payload) -> Provenance:
    if not (body.edits and provenance.lost_positions):
        return provenance
    places = tuple(
        place + sum(len(new) - (end - start) for start, end, new in body.edits if end <= place)
        for place in provenance.lost_positions
    )
    return replace(provenance, lost_positions=places)
