"""Write a resolved text as a body whose bytes and declarations agree with its encoding.

The page's own encoding comes first, because Scrapy sends links and forms in it. UTF-8 is for a text
that some reader could not get otherwise.
"""

import codecs
import html
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from frostwork.encoding import resolve_label
from lxml import etree
from w3lib.encoding import read_bom, resolve_encoding

from scrapy_charset.components.queries import Edit, Page, can_encode, can_send_all, tails_in
from scrapy_charset.components.upstream import name_one_decoder
from scrapy_charset.decoding import (
    BEYOND_ASCII,
    UTF8,
    decode,
    encode_exactly,
    is_single_byte,
    is_standard,
    is_wide,
    keeps_ascii,
    python_codec,
)
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.prose import Format
from scrapy_charset.labels.meta import find_labels
from scrapy_charset.versions import stock_text

PIECE = 64 * 1024


class Payload(NamedTuple):
    """`label` is for the Content-Type and `codec` for Scrapy. `edits` were made to the text."""

    data: bytes
    label: str = "utf-8"
    codec: str = "utf-8"
    edits: Sequence[Edit] = ()


def header_label(encoding: str) -> str:
    """Python programs read the header, and Python lacks a few of the standard's names."""
    try:
        codecs.lookup(encoding)
    except LookupError:
        return python_codec(encoding)
    return encoding.lower()


def _declared_label(encoding: str) -> str:
    """Browsers read a saved page, so this is the standard's name unless w3lib lacks it."""
    return encoding.lower() if resolve_encoding(encoding) else python_codec(encoding)


def write(received: bytes, text: str, encoding: str, form: Format) -> Payload:
    """`data` is what was `received`, the same object, if that serves."""
    writer = _Writer(received, text, form)
    if encoding == UTF8 or is_wide(encoding) or not is_standard(encoding):
        return writer.in_utf8()
    codec = python_codec(encoding)
    can_send = can_send_all(text, codec)
    if codec == "gbk" and not can_send:  # its superset has every character
        codec, can_send = "gb18030", True
    if form is Format.HTML:
        body = writer.as_html(encoding, codec, can_send)
    elif not (can_send or can_encode("".join(tails_in(text)), codec)):
        body = None
    elif form is Format.XML:
        body = writer.as_xml(encoding, codec)
    elif form is Format.JSON:
        body = writer.as_json(encoding, codec)
    else:
        body = writer.exactly(encoding, codec)
    return body or writer.in_utf8()


class _Writer:
    def __init__(self, received: bytes, text: str, form: Format) -> None:
        self._received, self._text, self._form = received, text, form
        # With one byte for each character, a label's place in the bytes is its place in the text.
        flat = text.encode("ascii", "replace")
        media_type = "text/html" if form is Format.HTML else ""
        self._labels = sorted(find_labels(flat, media_type, len(flat), True), key=lambda x: x.start)
        self._xml_label = None
        if text.lstrip().startswith("<?xml") and self._labels:
            is_inside = self._labels[0].start < text.find(">")
            self._xml_label = self._labels[0] if is_inside else None
        if form is Format.XML:  # any other label is in HTML that the document quotes
            self._labels = [self._xml_label] if self._xml_label else []

    def in_utf8(self) -> Payload:
        edits = self._corrections(UTF8)
        data = edited(self._text, edits).encode(errors="replace")
        if edits or self._form in (Format.XML, Format.JSON):  # their parsers stop at a bad byte
            is_same = data == self._received.removeprefix(codecs.BOM_UTF8)
        else:
            is_marked_otherwise = read_bom(self._received)[0] not in (None, "utf-8")
            is_same = not is_marked_otherwise and stock_text(self._received, "utf-8") == self._text
        return Payload(self._received if is_same else data, edits=edits)

    def exactly(self, encoding: str, codec: str, others: Sequence[Edit] = ()) -> Payload | None:
        edits = sorted([*self._corrections(encoding), *others])
        text = edited(self._text, edits)
        for data in self._spellings(text, encoding, edits):
            if data is not None and not read_bom(data)[0] and stock_text(data, codec) == text:
                return Payload(data, header_label(encoding), codec, edits)
        return None

    def _spellings(self, text: str, encoding: str, edits: Sequence[Edit]) -> Iterator[bytes | None]:
        """Editing the bytes received keeps the characters that Python could not encode again."""
        pieces, copied = list[bytes](), 0
        for start, end, new in edits:
            # The quote or the equals sign before an old value helps to find it.
            old = self._text[start - 1 : end].encode(errors="replace")
            if not (place := self._received.find(old, copied) + 1):
                break
            pieces += (self._received[copied:place], new.encode())
            copied = place + len(old) - 1
        else:
            yield b"".join([*pieces, self._received[copied:]]) if edits else self._received
        yield encode_exactly(text, encoding)

    def as_html(self, encoding: str, codec: str, can_send: bool) -> Payload | None:
        page = Page(self._text)
        links = [] if can_send else page.edits_to_send(encoding, codec)
        if body := self.exactly(encoding, codec, links):
            return body
        if not page.depends_on_encoding():
            return None
        unfit = {
            character
            for character in _characters_of(self._text)
            if stock_text(encode_exactly(character, encoding) or b"", codec) != character
        }
        references = {ord(character): f"&#{ord(character)};" for character in unfit}
        if unfit.isdisjoint(page.raw_text()) and all(
            html.unescape(reference) == chr(code) for code, reference in references.items()
        ):
            edits = [(start, end, new.translate(references)) for start, end, new in links]
            taken = {place for start, end, _ in links for place in range(start, end)}
            edits += [
                (*found.span(), found[0].translate(references))
                for found in BEYOND_ASCII.finditer(self._text)
                if found[0] in unfit and found.start() not in taken
            ]
            if body := self.exactly(encoding, codec, edits):
                return body
        # Scrapy reads by the byte order mark, and still sends links and forms in `codec`.
        edits = sorted([*self._corrections(UTF8), *links])
        data = codecs.BOM_UTF8 + edited(self._text, edits).encode(errors="replace")
        return Payload(data, "utf-8", codec, edits)

    def as_xml(self, encoding: str, codec: str) -> Payload | None:
        body = self.exactly(encoding, codec)
        if not body or (self._text.isascii() and keeps_ascii(encoding)):
            return body
        if not self._xml_label:  # which declares UTF-8
            return None
        text = edited(self._text, body.edits)
        declared = _declared_label(encoding) if body.edits else self._xml_label.raw
        if not _xml_parsers_read(body.data, declared, text):
            return None
        # XMLFeedSpider hands `encoding` to lxml, and ElementTree has only single-byte encodings.
        if _xml_parsers_read(body.data, codec, text):
            suits_all = body.data is self._received or is_single_byte(encoding)
            return body if suits_all or self._has_query() else None
        is_needed = self._has_query() and _xml_parsers_read(body.data, body.label, text)
        return body._replace(codec=body.label) if is_needed else None

    def as_json(self, encoding: str, codec: str) -> Payload | None:
        """JSON parsers take the bytes for UTF-8, so only ASCII can stay in another encoding."""
        if not (self._text.isascii() or self._has_query()):
            return None
        found = BEYOND_ASCII.finditer(self._text)
        return self.exactly(encoding, codec, [(*f.span(), json.dumps(f[0])[1:-1]) for f in found])

    def _has_query(self) -> bool:
        return any("=" in tail for tail in tails_in(self._text))

    def _corrections(self, encoding: str) -> list[Edit]:
        return [
            (label.start, label.start + len(label.raw), _declared_label(encoding))
            for label in self._labels
            if label.raw.lower() != _declared_label(encoding)
            and not self._is_true(label.raw, encoding, label is self._xml_label)
        ]

    def _is_true(self, label: str, encoding: str, is_xml: bool) -> bool:
        named = resolve_label(label)
        if self._text.isascii() and (keeps_ascii(named) if named else not is_xml):
            return not is_xml or _xml_parsers_read(self._text.encode(), label, self._text)
        if not named:
            return False
        if not name_one_decoder(named, encoding):
            data = None if is_xml else encode_exactly(self._text, encoding)
            return data is not None and decode(data, named) == self._text
        if not is_xml:
            return True
        if encoding == UTF8:
            return label.lower() == "utf-8"
        # To an XML parser, ISO-8859-1 is not windows-1252, nor GB2312 GBK.
        return _xml_parsers_read(encode_exactly(self._text, encoding) or b"", label, self._text)


def _characters_of(text: str) -> set[str]:
    """A piece at a time, because one call would keep the GIL from the reactor until it ends."""
    characters: set[str] = set()
    for start in range(0, len(text), PIECE):
        characters.update(text[start : start + PIECE])
    return characters


def _xml_parsers_read(data: bytes, name: str, text: str) -> bool:
    """Whether Python and libxml2 both know the name, and decode these characters rightly."""
    sample = "".join(c for c in _characters_of(text) if c > " " and c not in "<&>")
    with suppress(LookupError, ValueError, etree.XMLSyntaxError):
        parser = etree.XMLParser(encoding=name)
        parsed = etree.fromstring(f"<a>{sample}</a>".encode(name), parser)
        return data.decode(name) == text and (parsed.text or "") == sample
    return False
