"""Where each record of a WARC or ARC file starts and ends.

warcio parses the headers. Its own iterator reads lines of any length, in quadratic time, and loses
its place in Heritrix's ARC files.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader, RawIOBase
from typing import Any, BinaryIO

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser
from warcio.timeutils import timestamp_to_iso_date

from scrapy_charset.explanation import counted
from scrapy_charset.sources.compression import BLOCK, Unpacker
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, Problem, SourceError

LONGEST_HEADERS = 1024 * 1024
WITH_DOCUMENTS = ("response", "resource", "conversion", "continuation")

_PARSER = StatusAndHeadersParser([], verify=False)
_WARC_START = b"WARC/"
# Version 2 has five more fields before the length. Old files have spaces in URLs and types.
# https://archive.org/web/researcher/ArcFileFormat.php
_ARC_LINE = re.compile(r"(?=.* ([0-9]+)$)([a-zA-Z][\w+.-]*:.*?) \S* ([0-9]{12,17}) (\S*)")


@dataclass(slots=True)
class ArchiveRecord:
    """`fields` have their names in lower case. Of a request, `block` is only the method."""

    name: str
    number: int
    offset: int
    fields: dict[str, str]
    block: bytes = b""
    is_cut: bool = False

    @property
    def kind(self) -> str:
        return self.fields.get("warc-type", "").lower()

    @property
    def url(self) -> str:
        """WARC 1.0 put it in angle brackets, as some versions of Wget do."""
        url = self.fields.get("warc-target-uri", "")
        return (url[1:-1] if url[:1] + url[-1:] == "<>" else url).replace(" ", "%20")


def read_headers(stream: BinaryIO, first_line: bytes | None = None) -> StatusAndHeaders:
    return _PARSER.parse(_HeaderLines(stream), first_line)


def records_of(name: str, unpacker: Unpacker) -> Iterator[ArchiveRecord | Problem]:
    """Damage that hides where the next record starts ends the archive."""
    whole, is_open = 0, name.lower().endswith(".open")
    stream: BufferedReader = BufferedReader(_Unpacked(unpacker), BLOCK)
    try:
        line = _next_line(stream)
        while line:
            offset = unpacker.offset_of(stream.tell() - len(line))
            record = ArchiveRecord(name, whole + 1, offset, _fields(line, stream))
            end = stream.tell() + _length_of(record, stream)
            problem = _read_block(record, stream, end)
            while stream.tell() < end and stream.read(min(end - stream.tell(), BLOCK)):
                pass
            if stream.tell() < end:
                if not is_open:
                    record.is_cut = True
                    yield problem or record
                raise EOFError("a record ends early")
            line = stream.readline(LONGEST_HEADERS)
            if not _starts_record(line):
                record.is_cut = bool(line.strip(b"\0\t\r\n "))  # its length was too short
                line = _next_line(stream) if line.endswith(b"\n") else line.strip()
            whole += 1
            yield problem or record
    except (EOFError, ValueError, SourceError) as error:
        unpacker.failure = unpacker.failure or error
    if not (unpacker.failure or whole or is_open):
        yield Problem(name, "the archive is empty")
    elif unpacker.failure and is_open and unpacker.is_used_up():
        yield Problem(
            name, f"it is still being written, and has {counted(whole, 'whole record')}", True
        )
    elif unpacker.failure:
        reason = " ".join(str(unpacker.failure).split())[:100]
        yield Problem(
            name, f"the archive is cut off or damaged after {counted(whole, 'record')} ({reason})"
        )


def _next_line(stream: BufferedReader) -> bytes:
    """Writers differ in how many line ends they put between records."""
    while (ahead := stream.peek(1)[:4096]) and (blank := len(ahead) - len(ahead.lstrip())):
        stream.read(blank)
    return stream.readline(LONGEST_HEADERS)


def _starts_record(line: bytes) -> bool:
    return line.startswith(_WARC_START) or _arc_line(line) is not None


def _arc_line(line: bytes) -> re.Match[str] | None:
    return _ARC_LINE.match(_PARSER.decode_header(line).rstrip())


def _fields(line: bytes, stream: BufferedReader) -> dict[str, str]:
    if line.startswith(_WARC_START):
        return {name.lower(): value for name, value in reversed(read_headers(stream, line).headers)}
    if not (found := _arc_line(line)):
        raise ValueError("what follows is no WARC or ARC record")
    length, url, date, media_type = found.groups()
    return {
        "warc-type": "warcinfo" if url.startswith("filedesc:") else "response",
        "warc-target-uri": url,
        "warc-date": timestamp_to_iso_date(date[:14]),
        "content-type": media_type,
        "content-length": length,
    }


def _length_of(record: ArchiveRecord, stream: BufferedReader) -> int:
    length = record.fields.get("content-length", "")
    if length.isascii() and length.isdigit() and len(length) < 20:
        return int(length)
    raise ValueError("a record has no length" if stream.peek(1) else "a record ends early")


def _read_block(record: ArchiveRecord, stream: BufferedReader, end: int) -> Problem | None:
    size = end - stream.tell()
    try:
        if record.kind == "request":
            record.block = stream.read(min(size, 16)).partition(b" ")[0]
        elif record.kind in WITH_DOCUMENTS:
            if size > LARGEST_DOCUMENT:
                raise SourceError(TOO_LARGE)
            record.block = stream.read(size)
    except (SourceError, MemoryError) as error:
        return Problem.of(f"{record.name}#{record.url}", error)
    return None


class _HeaderLines:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._room = stream, LONGEST_HEADERS

    def readline(self) -> bytes:
        line = self._stream.readline(self._room + 1)
        self._room -= len(line)
        if self._room < 0:
            raise SourceError(f"headers longer than the limit of {LONGEST_HEADERS >> 20} MiB")
        return line


class _Unpacked(RawIOBase):
    def __init__(self, unpacker: Unpacker) -> None:
        self._unpacker, self._rest = unpacker, b""

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._unpacker.tell() - len(self._rest)

    def readinto(self, buffer: Any) -> int:
        piece = self._rest or self._unpacker.read()
        size = min(len(piece), len(buffer))
        buffer[:size], self._rest = piece[:size], piece[size:]
        return size
