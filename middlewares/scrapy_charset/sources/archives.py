"""The documents in a WARC, ARC, WET or WACZ archive, one record at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import PurePath, PurePosixPath
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from scrapy_charset.sources.archive_records import (
    WITH_DOCUMENTS,
    ArchiveRecord,
    read_headers,
    records_of,
)
from scrapy_charset.sources.compression import Unpacker
from scrapy_charset.sources.http_bodies import as_sent, values_of
from scrapy_charset.sources.source import (
    LARGEST_DOCUMENT,
    TOO_LARGE,
    Body,
    Capture,
    Problem,
    copy_path_of,
    harmless,
)

# Segmented records that can wait for their next segments at one time.
MOST_UNFINISHED = 64

_STATUS_LINE = re.compile(rb"\s{0,8}(?=HTTP\b)", re.IGNORECASE)
# A crawl never reads a redirect either, and the others have no body.
_WITHOUT_DOCUMENT = ("1", "204", "205", "3")

_Records = Iterable[ArchiveRecord | Problem]


def records_in(name: str, folder: PurePath, stream: Unpacker) -> Iterator[Body | Problem]:
    return _documents(records_of(name, stream), {name: folder})


def records_in_wacz(name: str, folder: PurePath, stream: BinaryIO) -> Iterator[Body | Problem]:
    """https://specs.webrecorder.net/wacz/1.1.1/#archive"""
    try:
        package = ZipFile(stream)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        yield Problem(name, f"not a WACZ file that can be read ({error})")
        return
    members = [m for m in package.namelist() if m.startswith("archive/") and m[-1] != "/"]
    if not members:
        yield Problem(name, "it has no WARC file in archive/")
    folders = {f"{name}/{m}": folder / harmless(PurePosixPath(m).name) for m in members}

    def records() -> _Records:
        for member in members:
            try:
                with package.open(member) as archive:
                    yield from records_of(f"{name}/{member}", Unpacker(archive))
            except Exception as error:  # each of zipfile's decompressors has errors of its own
                yield Problem(f"{name}/{member}", f"it cannot be unpacked ({error})")

    with package:
        yield from _documents(records(), folders)


def _documents(records: _Records, folders: dict[str, PurePath]) -> Iterator[Body | Problem]:
    for record in _without_answers_to_head(_with_segments_joined(records)):
        if isinstance(record, Problem):
            yield record
            continue
        try:
            if body := _document(record, folders[record.name]):
                yield body
        except Exception as error:
            yield Problem.of(f"{record.name}#{record.url}", error)


def _with_segments_joined(records: _Records) -> _Records:
    """https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/#record-segmentation"""
    unfinished: dict[str | None, list[ArchiveRecord]] = {}
    held = 0
    for record in records:
        if isinstance(record, Problem) or "warc-segment-number" not in record.fields:
            yield record
            continue
        is_first = record.kind != "continuation"
        origin = record.fields.get("warc-record-id" if is_first else "warc-segment-origin-id")
        if not is_first and origin not in unfinished:
            reason = "it continues a record from another file, and is passed over"
            yield Problem(f"{record.name}#{record.url}", reason, is_remark=True)
            continue
        unfinished.setdefault(origin, []).append(record)
        held += len(record.block)
        is_last = "warc-segment-total-length" in record.fields
        if is_last or held > LARGEST_DOCUMENT or len(unfinished) > MOST_UNFINISHED:
            segments = unfinished.pop(origin if is_last else next(iter(unfinished)))
            held -= sum(len(segment.block) for segment in segments)
            yield _joined(segments)
    yield from map(_joined, unfinished.values())


def _joined(segments: list[ArchiveRecord]) -> ArchiveRecord | Problem:
    """Up to the first segment that is missing."""
    first, blocks = segments[0], list[bytes]()
    for number, segment in enumerate(segments, 1):
        if blocks and segment.fields["warc-segment-number"].lstrip("0") != str(number):
            break
        blocks.append(segment.block)
    if (size := sum(map(len, blocks))) > LARGEST_DOCUMENT:
        return Problem(f"{first.name}#{first.url}", TOO_LARGE)
    last = segments[-1].fields
    is_whole = last.get("warc-segment-total-length") == str(size) and "warc-truncated" not in last
    return replace(first, block=b"".join(blocks), is_cut=not is_whole)


def _without_answers_to_head(records: _Records) -> _Records:
    """Such an answer has a length and no body. Its request is just before it, or just after."""
    waiting: ArchiveRecord | None = None
    for record in records:
        if isinstance(record, ArchiveRecord) and record.kind in ("metadata", "warcinfo"):
            continue
        if waiting and isinstance(record, ArchiveRecord) and _are_one_exchange(waiting, record):
            request, answer = (record, waiting) if record.kind == "request" else (waiting, record)
            if request.block != b"HEAD":
                yield answer
            waiting = None
            continue
        if waiting:
            yield waiting
        waiting = record if isinstance(record, ArchiveRecord) else None
        if not waiting:
            yield record
    if waiting:
        yield waiting


def _are_one_exchange(one: ArchiveRecord, other: ArchiveRecord) -> bool:
    if (one.kind == "request") == (other.kind == "request") or one.url != other.url:
        return False
    links = {record.fields.get("warc-concurrent-to") for record in (one, other)} - {None}
    return not links or any(r.fields.get("warc-record-id") in links for r in (one, other))


def _document(record: ArchiveRecord, folder: PurePath) -> Body | None:
    field, url = record.fields.get, record.url
    if record.kind not in WITH_DOCUMENTS or not url.lower().startswith(("http", "ftp", "file")):
        return None
    media_type = field("content-type", "")
    headers = [] if media_type.startswith("application/http") else [("content-type", media_type)]
    status, block = "1", BytesIO(record.block)
    # Interim responses, such as 100 and 103, are stored before the real one. HTTP/0.9 has none.
    while record.kind == "response" and status.startswith("1"):
        if not (start := _STATUS_LINE.match(record.block, block.tell())):
            break
        block.seek(start.end())
        http = read_headers(block)
        status, headers = http.get_statuscode(), http.headers
    if block.tell() and status.startswith(_WITHOUT_DOCUMENT):
        return None
    data = block.read()
    body = Body(
        f"{record.name}#{url}",
        folder / copy_path_of(url, f"{record.number}-"),  # which keeps two captures of a URL apart
        data,
        values_of(headers, "content-type"),
        url,
        Capture(url, field("warc-record-id"), field("warc-date"), record.offset),
        (record.is_cut and bool(data)) or "warc-truncated" in record.fields,
    )
    body = as_sent(body, headers, has_chunks=True)
    return body if body.data or body.is_truncated else None
