"""The documents in a WARC or ARC archive, one record at a time."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import PurePath
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from scrapy_charset.sources.source import GZIP_START, Problem, Source, copy_path_of, read_source
from scrapy_charset.sources.unpacking import unpacked

_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    AttributeError,
    zlib.error,
    ArchiveLoadFailed,
    StatusAndHeadersParserException,
)


class _Reader:
    """Remembers a failure, because warcio takes a gzip stream that is cut off for one that ends."""

    def __init__(self, stream: BufferedReader) -> None:
        is_packed = stream.peek(2).startswith(GZIP_START)
        self._stream = gzip.GzipFile(fileobj=stream) if is_packed else stream
        self._position = 0
        self.failure: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            data = self._stream.read1(size)
        except (OSError, EOFError, zlib.error) as error:
            self.failure, data = error, b""
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position


def records_in(name: str, folder: PurePath, stream: BufferedReader) -> Iterator[Source | Problem]:
    reader = _Reader(stream)
    number = 0
    try:
        records = ArchiveIterator(reader, arc2warc=True)
        for record in records:
            source = _document(record, name, folder, number + 1)
            while record.raw_stream.read(1 << 20):
                pass
            if record.length is None or record.raw_stream.limit:
                raise EOFError("a record ends early")
            number += 1
            if source:
                yield source
        if records.offset < reader.tell():  # warcio also stops quietly inside a record's headers
            raise EOFError("a record ends early")
    except _DAMAGE as error:
        reader.failure = reader.failure or error
    if reader.failure:
        reason = " ".join(str(reader.failure).split())[:100]
        yield Problem(
            name, f"the archive is cut off or damaged after {number:,} records ({reason})"
        )


def _document(record: Any, archive: str, folder: PurePath, number: int) -> Source | Problem | None:
    url = record.rec_headers.get_header("WARC-Target-URI") or ""
    if record.rec_type not in ("response", "resource") or not url.lower().startswith(
        ("http", "ftp", "file")
    ):
        return None
    if http := record.http_headers:
        if http.get_statuscode().startswith("3"):  # a crawl never reads a redirect's body either
            return None
        content_type = tuple(value for key, value in http.headers if key.lower() == "content-type")
    else:
        content_type = (record.content_type,) if record.content_type else ()
    # The number keeps two captures of one URL apart.
    copy_path = folder / copy_path_of(url, f"{number}-")
    is_chunked = http and "chunked" in (http.get_header("Transfer-Encoding") or "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    source = read_source(f"{archive}#{url}", copy_path, stream, content_type, url)
    source = unpacked(source, http.get_header("Content-Encoding") if http else None)
    return None if isinstance(source, Source) and not source.body else source
