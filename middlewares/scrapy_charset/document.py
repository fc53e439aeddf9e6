"""A body under examination, with what has been worked out about it so far."""

import codecs
import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import (
    ASCII_BYTES,
    HIGH_BYTES,
    UTF8,
    decode,
    decoder_of,
    is_ascii_compatible,
    is_single_byte,
    keeps_ascii,
)

# Index arrays take eight bytes for each byte, so large bodies are worked on a block at a time.
BLOCK = 512 * 1024
EXCERPT_WINDOWS = 32
WINDOW = 2048
SHORT = 256

# No multi-byte encoding uses these as a trail byte, so they always stand between characters.
DELIMITERS = bytes([*range(0x30), *range(0x3A, 0x40)])
_DELIMITER = re.compile(b"[%s]" % re.escape(DELIMITERS))
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_HIGH_BITS = np.frombuffer(b"\x80" * 8, "<i8")[0]


class HighBytes:
    """The bytes above ASCII, and their `positions` in `data`, which has a space at each end."""

    __slots__ = ("data", "distinct", "one_of_each", "padded", "positions", "values")

    def __init__(self, body: bytes) -> None:
        self.padded = b"".join((b" ", body, b" "))
        self.data: NDArray[np.uint8] = np.frombuffer(self.padded, np.uint8)
        self.positions: NDArray[np.intp] = (self.data > 127).nonzero()[0]
        self.values: NDArray[np.uint8] = self.data.take(self.positions)
        last = np.zeros(256, np.intp)
        last[self.values.astype(np.intp)] = self.positions
        self.one_of_each: NDArray[np.intp] = last[last.nonzero()]
        self.distinct: bytes = self.data.take(self.one_of_each).tobytes()

    def decoded(self, single_byte_encoding: str) -> str:
        """Only the high bytes go through the decoder, which is three times as fast on markup."""
        values = self.values.tobytes()
        characters = decode(values, single_byte_encoding)
        if characters == values.decode("latin-1"):
            return str(self.data[1:-1].data, "latin-1")
        units = self.data.astype("<u2")
        units[self.positions] = np.frombuffer(characters.encode("utf-16-le"), "<u2")
        return str(units[1:-1].data, "utf-16-le")


class Document:
    """Statistics are taken from `excerpt`, which is the whole body unless that is large.

    `sample` is the text without its ASCII stretches, if the body is valid UTF-8 and not large.
    """

    __slots__ = (
        "_condensed",
        "_high",
        "_readings",
        "body",
        "excerpt",
        "is_ascii",
        "is_utf8",
        "sample",
        "url",
    )

    def __init__(self, body: bytes, url: str | None = None) -> None:
        self.body = body
        self.url = url
        self._high: HighBytes | None = None
        self._condensed: bytes | None = None
        self._readings: dict[str, str] = {}
        self.is_ascii = body.isascii()
        self.excerpt = body if len(body) <= BLOCK or self.is_ascii else _excerpt(body)
        self.sample = ""
        self.is_utf8 = self.is_ascii or self._validate_utf8()

    def _validate_utf8(self) -> bool:
        """Without decoding the markup, which a selector on an honest page never needs."""
        try:
            codecs.utf_8_decode(self.body[:WINDOW])  # most legacy pages fail at their title
            if self.excerpt is self.body:
                self.sample = (b" %b " % self.condensed).decode()
            else:
                self._readings[UTF8] = self.body.decode()
        except UnicodeDecodeError:
            return False
        return True

    @property
    def high(self) -> HighBytes:
        if self._high is None:
            self._high = HighBytes(self.excerpt)
        return self._high

    @property
    def condensed(self) -> bytes:
        if self._condensed is None:
            is_short = len(self.excerpt) <= SHORT
            self._condensed = self.excerpt if is_short else without_ascii_stretches(self.excerpt)
        return self._condensed

    def text(self, encoding: str) -> str:
        text = self._readings.get(encoding)
        if text is None:
            high = self._high if self.excerpt is self.body and len(self.body) > WINDOW else None
            by_byte = high and is_single_byte(encoding) and is_ascii_compatible(encoding)
            text = high.decoded(encoding) if high and by_byte else decode(self.body, encoding)
            self._readings[encoding] = text
        return text

    def reading(self, encoding: str) -> str:
        """The excerpt, decoded."""
        return self.text(encoding) if self.excerpt is self.body else decode(self.excerpt, encoding)

    def reads_alike(self, one: str, other: str) -> bool:
        if one == other:
            return True
        shared = _bytes_read_alike(one, other)
        if shared is not None:
            return self.is_ascii or (
                bool(shared) and not self.high.distinct.translate(None, shared)
            )
        return self.reading(one) == self.reading(other)


@cache
def _bytes_read_alike(one: str, other: str) -> bytes | None:
    """The high bytes that mean the same in both, or None if only decoding can tell."""
    if decoder_of(one) == decoder_of(other):
        return HIGH_BYTES
    if not (keeps_ascii(one) and keeps_ascii(other)):
        return None
    if is_single_byte(one) and is_single_byte(other):
        pairs = zip(HIGH_BYTES, decode(HIGH_BYTES, one), decode(HIGH_BYTES, other), strict=True)
        return bytes(byte for byte, a, b in pairs if a == b)
    return b"" if is_single_byte(one) or is_single_byte(other) or UTF8 in (one, other) else None


def without_ascii_stretches(data: bytes) -> bytes:
    """Only the eight-byte groups with a high byte: all the non-ASCII, and a little context."""
    whole = len(data) // 8
    groups = np.frombuffer(data, "<i8", whole)
    kept = (groups & _HIGH_BITS).astype(bool)
    kept[1:] |= groups[:-1] < 0  # ends in a high byte, which must keep its true neighbour
    kept[:-1] |= np.frombuffer(data, np.int8, whole * 8)[8::8] < 0  # or starts with one
    return groups.compress(kept).tobytes() + data[whole * 8 :]


def around_marks(data: bytes, marks: bytes, reach: int) -> bytes:
    """Only the eight-byte groups with one of `marks`, the one before, and `reach` after each."""
    values = np.frombuffer(data, np.uint8, len(data) // 8 * 8)
    is_mark = values == marks[0]
    for mark in marks[1:]:
        is_mark |= values == mark
    found = is_mark.view(np.int64) != 0
    kept = found.copy()
    kept[:-1] |= found[1:]
    for distance in range(1, reach + 1):
        kept[distance:] |= found[:-distance]
    kept[-1:] = True
    return values.view(np.int64).compress(kept).tobytes() + data[len(values) :]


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
            windows.append(between_characters(body, start + high.start(), WINDOW))
    seen = b"".join(windows).translate(None, ASCII_BYTES)
    for byte in HIGH_BYTES:
        if byte not in seen and (position := body.find(byte)) >= 0:
            windows.append(between_characters(body, position, 64))
    return b"\n".join(windows)


def between_characters(body: bytes, position: int, length: int) -> bytes:
    reach = max(0, position - 256)
    before = _DELIMITER.search(body, reach, position)
    after = _DELIMITER.search(body, position + length, position + length + 256)
    # With no delimiter in reach, an even offset is the best guess at a character's start.
    start = before.start() if before else reach - reach % 2
    return body[start : after.start() if after else start + 256 + length]
