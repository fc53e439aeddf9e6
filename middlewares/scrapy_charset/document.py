"""A body under examination, with what has been worked out about it so far."""

from functools import cache
from typing import NamedTuple

from scrapy_charset.decoding import (
    ASCII_BYTES,
    HIGH_BYTES,
    UTF8,
    decode,
    decoder_of,
    is_single_byte,
    keeps_ascii,
)
from scrapy_charset.kernels.layout import UTF8_TABLE
from scrapy_charset.kernels.scan import Scanner
from scrapy_charset.model.arrays import arrays
from scrapy_charset.model.text_model import PerThread, groups_of
from scrapy_charset.model.weights import prices

scanners = PerThread(lambda: Scanner(arrays(), prices()))


class Scan(NamedTuple):
    """`odd_words` are all that may not be sound. They are None if the scan could not list them."""

    body: bytes
    is_valid: bool
    odd_words: list[bytes] | None
    sightings: bytes


def scan(body: bytes, decoder: int = UTF8_TABLE) -> Scan:
    scanner = scanners.own
    scanner.scan(body, groups_of(body), decoder)
    if not (scanner.is_valid and scanner.is_complete):
        return Scan(body, scanner.is_valid, None, b"")
    return Scan(body, True, scanner.odd_words, scanner.sightings() if scanner.odd_words else b"")


class Document:
    """`high_bytes` holds each byte above ASCII at least once. The race makes it a short list."""

    __slots__ = ("_readings", "as_utf8", "body", "high_bytes", "is_ascii", "is_utf8", "url")

    def __init__(self, body: bytes, url: str | None = None) -> None:
        self.body = self.high_bytes = body
        self.url = url
        self._readings: dict[str, str] = {}
        self.is_ascii = body.isascii()
        self.as_utf8 = scan(body)
        self.is_utf8 = self.as_utf8.is_valid

    def text(self, encoding: str) -> str:
        text = self._readings.get(encoding)
        if text is None:
            text = self._readings[encoding] = decode(self.body, encoding)
        return text

    def reads_alike(self, one: str, other: str) -> bool:
        if one == other:
            return True
        shared = _bytes_read_alike(one, other)
        if shared is None:
            return self.text(one) == self.text(other)
        return self.is_ascii or (bool(shared) and not self.high_bytes.translate(None, shared))


@cache
def _bytes_read_alike(one: str, other: str) -> bytes | None:
    """The bytes that mean the same in both, or None if only decoding can tell."""
    if decoder_of(one) == decoder_of(other):
        return ASCII_BYTES + HIGH_BYTES
    if not (keeps_ascii(one) and keeps_ascii(other)):
        return None
    if is_single_byte(one) and is_single_byte(other):
        pairs = zip(HIGH_BYTES, decode(HIGH_BYTES, one), decode(HIGH_BYTES, other), strict=True)
        return ASCII_BYTES + bytes(byte for byte, a, b in pairs if a == b)
    return b"" if is_single_byte(one) or is_single_byte(other) or UTF8 in (one, other) else None
