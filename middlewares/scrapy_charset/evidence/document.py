"""A body under examination, with what has been worked out about it so far."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, decode, decoder_of, is_single_byte

# Index arrays take eight bytes for each byte, so large bodies are worked on a block at a time.
BLOCK = 256 * 1024
EXCERPT_WINDOWS = 32
WINDOW = 2048

# No multi-byte encoding uses these as a trail byte, so they always stand between characters.
DELIMITERS = bytes([*range(0x30), *range(0x3A, 0x40)])
_DELIMITER = re.compile(b"[%s]" % re.escape(DELIMITERS))
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_ASCII_BYTES = bytes(range(0x80))
_HIGH_BITS = np.uint64(0x8080808080808080)


class HighBytes:
    """The bytes above ASCII, and their `positions` in `data`, which has a margin at each end."""

    def __init__(self, body: bytes) -> None:
        self.padded = b"  %b  " % body
        self.data: NDArray[np.uint8] = np.frombuffer(self.padded, np.uint8)
        self.positions: NDArray[np.intp] = (self.data > 127).nonzero()[0]
        self.values: NDArray[np.uint8] = self.data.take(self.positions)
        last = np.zeros(256, np.intp)
        last[self.values.astype(np.intp)] = self.positions
        self.one_of_each: NDArray[np.intp] = last[last.nonzero()]
        self.distinct: bytes = self.data.take(self.one_of_each).tobytes()


class Document:
    def __init__(self, body: bytes, url: str | None = None) -> None:
        self.body = body
        self.url = url
        self.is_ascii = body.isascii()
        self.excerpt = body if len(body) <= BLOCK or self.is_ascii else _excerpt(body)
        self._readings: dict[str, str] = {}

    @cached_property
    def high(self) -> HighBytes:
        return HighBytes(self.excerpt)

    @cached_property
    def condensed(self) -> bytes:
        return without_ascii_stretches(self.excerpt)

    @cached_property
    def is_utf8(self) -> bool:
        try:
            self._readings["UTF-8"] = self.body.decode()
        except UnicodeDecodeError:
            return False
        return True

    def text(self, encoding: str) -> str:
        known = self._readings.get(encoding)
        return decode(self.body, encoding) if known is None else known

    def reading(self, encoding: str) -> str:
        """The excerpt, decoded."""
        if self.excerpt is not self.body:
            return decode(self.excerpt, encoding)
        if encoding not in self._readings:
            self._readings[encoding] = decode(self.body, encoding)
        return self._readings[encoding]

    def reads_alike(self, one: str, other: str) -> bool:
        if decoder_of(one) == decoder_of(other):
            return True
        if self.is_ascii:
            return self.reading(one) == self.reading(other)
        if is_single_byte(one) and is_single_byte(other):
            probe = b"<a>" + self.high.distinct  # the ASCII tells EBCDIC apart
            return decode(probe, one) == decode(probe, other)
        if is_single_byte(one) or is_single_byte(other) or "UTF-8" in (one, other):
            return False
        return self.reading(one) == self.reading(other)


def without_ascii_stretches(data: bytes) -> bytes:
    """Only the eight-byte groups that hold a high byte: the text's non-ASCII, with a little context."""
    whole = len(data) // 8
    groups = np.frombuffer(data, np.uint64, whole)
    return groups.compress((groups & _HIGH_BITS).astype(bool)).tobytes() + data[whole * 8 :]


def blocks(body: bytes) -> Iterator[bytes]:
    """The body in pieces of about BLOCK bytes, cut between characters."""
    start = 0
    while start < len(body):
        cut = _DELIMITER.search(body, start + BLOCK)
        end = cut.start() if cut else len(body)
        yield body[start:end]
        start = end


def _excerpt(body: bytes) -> bytes:
    """Windows of text from all over a large body, and one around each byte value that they miss."""
    windows = []
    stride = len(body) // EXCERPT_WINDOWS
    for start in range(0, len(body), stride):
        piece = body[start : start + stride]
        if not piece.isascii() and (high := _HIGH_BYTE.search(piece)):
            windows.append(_window(body, start + high.start(), WINDOW))
    seen = b"".join(windows).translate(None, _ASCII_BYTES)
    for byte in HIGH_BYTES:
        if byte not in seen and (position := body.find(byte)) >= 0:
            windows.append(_window(body, position, 64))
    return b"\n".join(windows)


def _window(body: bytes, position: int, length: int) -> bytes:
    reach = max(0, position - 256)
    before = _DELIMITER.search(body, reach, position)
    after = _DELIMITER.search(body, position + length, position + length + 256)
    # With no delimiter in reach, an even offset is the best guess at a character's start.
    start = before.start() if before else reach - reach % 2
    return body[start : after.start() if after else start + 256 + length]
