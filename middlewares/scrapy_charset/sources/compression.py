"""Compressed data, read a member at a time so that memory stays flat and offsets are known."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any, BinaryIO

from scrapy_charset.sources.source import LARGEST_DOCUMENT, Readable, read_body

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 64 * 1024
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)

ZSTD_START = b"\x28\xb5\x2f\xfd"
# https://iipc.github.io/warc-specifications/specifications/warc-zstd/#dictionary-frame-format
DICTIONARY_START = b"\x5d\x2a\x4d\x18"
_STARTS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    ZSTD_START: "zstd",
    DICTIONARY_START: "zstd",
}


class Inflater:
    """zlib, with the interface of Python's other decompressors."""

    def __init__(self, window_bits: int = 31) -> None:
        self._zlib = zlib.decompressobj(window_bits)
        self.needs_input = True

    def decompress(self, data: bytes, most: int) -> bytes:
        plain = self._zlib.decompress(self._zlib.unconsumed_tail + data, most)
        self.needs_input = len(plain) < most
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        return plain


_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "gzip": Inflater,
    "zlib": lambda: Inflater(15),
    "deflate": lambda: Inflater(-15),
    "bzip2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": zstd.ZstdDecompressor,
}
COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    # With no name and no time in it, a copy is the same wherever it is made.
    "gzip": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    "bzip2": lambda file: bz2.BZ2File(file, "wb"),
    "xz": lambda file: lzma.LZMAFile(file, "wb", preset=3),  # noqa: SIM115
    "zstd": lambda file: zstd.ZstdFile(file, "wb"),
}


class Unpacker:
    """Reads a stream, compressed or not. Damage ends it, and is then in `failure`."""

    def __init__(self, stream: Readable, kind: str | None = None) -> None:
        self._stream = stream
        self._input = stream.read(BLOCK)
        self.kind = kind or next((k for s, k in _STARTS.items() if self._input.startswith(s)), None)
        self.failure: Exception | None = None
        self.bytes_read = len(self._input)
        self.has_whole_member = False
        self._position = 0
        self._members: deque[tuple[int, int]] = deque(maxlen=BLOCK)
        self._pieces = self._unpacked() if self.kind else self._as_it_is()

    def read(self, size: int = -1, /) -> bytes:
        """The next piece, whatever its size."""
        try:
            piece = next(self._pieces, b"")
        except DAMAGE as error:
            self.failure, piece = error, b""
        self._position += len(piece)
        return piece

    def tell(self) -> int:
        return self._position

    def is_used_up(self) -> bool:
        return not self._take()

    def offset_of(self, position: int) -> int:
        """Where the member that starts at this position is. If none does, the position itself."""
        offset = position
        while self._members and self._members[0][0] <= position:
            start, found = self._members.popleft()
            offset = found if start == position else position
        return offset

    def _take(self) -> bytes:
        data, self._input = self._input, b""
        if not data:
            data = self._stream.read(BLOCK)
            self.bytes_read += len(data)
        return data

    def _as_it_is(self) -> Iterator[bytes]:
        return iter(self._take, b"")

    def _unpacked(self) -> Iterator[bytes]:
        new = self._with_dictionary() or _DECOMPRESSORS[str(self.kind)]
        while data := self._take():
            if self.has_whole_member and not (
                data := data.lstrip(b"\0")
            ):  # gzip and xz allow padding
                continue
            member = new()
            self._members.append((self._position, self.bytes_read - len(data)))
            while True:
                if piece := member.decompress(data, BLOCK):
                    yield piece
                if member.eof:
                    break
                data = self._take() if member.needs_input else b""
                if member.needs_input and not data:
                    raise EOFError("the compressed data ends early")
            self._input, self.has_whole_member = member.unused_data, True

    def _with_dictionary(self) -> Callable[[], Any] | None:
        if not self._input.startswith(DICTIONARY_START):
            return None
        size = int.from_bytes(self._input[4:8], "little")
        frame = bytearray(self._take()[8:])
        while len(frame) < size <= LARGEST_DOCUMENT and (more := self._take()):
            frame += more
        if not 8 <= size <= len(frame):
            raise EOFError("its dictionary is cut off")
        content, self._input = bytes(frame[:size]), bytes(frame[size:])
        dictionary = zstd.ZstdDict(read_body(Unpacker(BytesIO(content))).ljust(8))
        return lambda: zstd.ZstdDecompressor(dictionary)
