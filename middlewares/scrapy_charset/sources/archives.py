"""The documents in a WARC, ARC, WET or WACZ archive, one record at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath, PurePosixPath
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from scrapy_charset.explanation import counted
from scrapy_charset.sources.compression import Unpacker
from scrapy_charset.sources.http_bodies import as_sent, values_of
from scrapy_charset.sources.source import (
    Body,
    Capture,
    Problem,
    SourceError,
    copy_path_of,
    harmless,
    read_body,
)

_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    AttributeError,
    BadZipFile,
    StatusAndHeadersParserException,
)
_WITH_DOCUMENTS = ("response", "resource", "conversion")


def records_in_wacz(name: str, folder: PurePath, stream: BinaryIO) -> Iterator[Body | Problem]:
    """https://specs.webrecorder.net/wacz/1.1.1/#archive"""
    try:
        with ZipFile(stream) as package:
            members = [m for m in package.namelist() if m.startswith("archive/") and m[-1] != "/"]
            if not members:
                yield Problem(name, "it has no WARC file in archive/")
            for member in members:
                with package.open(member) as archive:
                    inner = folder / harmless(PurePosixPath(member).name)
                    yield from records_in(f"{name}/{member}", inner, Unpacker(archive))
    except (BadZipFile, RuntimeError) as error:
        yield Problem(name, f"not a WACZ file that can be read ({error})")


def records_in(name: str, folder: PurePath, stream: Unpacker) -> Iterator[Body | Problem]:
    number, is_open = 0, name.lower().endswith(".open")
    try:
        records = ArchiveIterator(stream, arc2warc=True)
        for record in records:
            # warcio makes up an id for a record of an ARC file, which has none.
            is_arc = stream.start.startswith(b"filedesc")
            offset = stream.offset_of(records.offset)
            source = _document(record, name, folder, number + 1, offset, is_arc)
            while record.raw_stream.read(1 << 20):
                pass
            if record.length is None or record.raw_stream.limit:
                if isinstance(source, Body) and not is_open:
                    yield replace(source, is_truncated=True)
                raise EOFError("a record ends early")
            number += 1
            if source:
                yield source
        if records.offset < stream.tell():  # warcio also stops quietly inside a record's headers
            raise EOFError("a record ends early")
    except ArchiveLoadFailed:
        stream.failure = stream.failure or ValueError("what follows is no WARC or ARC record")
    except _DAMAGE as error:
        stream.failure = stream.failure or error
    if not (stream.failure or stream.tell() or is_open):
        yield Problem(name, "the archive is empty")
    elif stream.failure and is_open and stream.is_used_up():
        yield Problem(
            name, f"it is still being written, and has {counted(number, 'whole record')}", True
        )
    elif stream.failure:
        reason = " ".join(str(stream.failure).split())[:100]
        yield Problem(
            name, f"the archive is cut off or damaged after {counted(number, 'record')} ({reason})"
        )


def _document(
    record: Any, archive: str, folder: PurePath, number: int, offset: int, is_arc: bool
) -> Body | Problem | None:
    field, http = record.rec_headers.get_header, record.http_headers
    url = field("WARC-Target-URI") or ""
    if record.rec_type not in _WITH_DOCUMENTS or not url.lower().startswith(
        ("http", "ftp", "file")
    ):
        return None
    if http and http.get_statuscode().startswith("3"):  # a crawl never reads these either
        return None
    headers = http.headers if http else [("content-type", record.content_type or "")]
    name, is_marked = f"{archive}#{url}", field("WARC-Truncated") is not None
    try:
        data = read_body(record.raw_stream)
        body = Body(
            name,
            folder / copy_path_of(url, f"{number}-"),  # which keeps two captures of a URL apart
            data,
            values_of(headers, "content-type"),
            url,
            Capture(url, None if is_arc else field("WARC-Record-ID"), field("WARC-Date"), offset),
            is_marked,
        )
        body = as_sent(body, headers, has_chunks=True)
    except SourceError as error:
        return Problem.of(name, error)
    return body if body.data or body.is_truncated else None
