"""What a file holds: an archive, a table or one document."""

import mimetypes
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto
from io import BufferedReader, BytesIO
from pathlib import PurePath
from typing import cast

from scrapy_charset.formats.json_text import starts_as_json
from scrapy_charset.sources.source import (
    LARGEST_DOCUMENT,
    TOO_LARGE,
    Body,
    File,
    Problem,
    SourceError,
    read_body,
)

_WRAPPINGS = (".open", ".gz", ".zst", ".zstd", ".bz2", ".xz")
# macOS and Excel keep notes on a file under its name with one of these before it.
_COMPANIONS = ("._", "~$")
_ARCHIVE_STARTS = (b"WARC/1.", b"WARC/0.", b"filedesc://")


class Kind(Enum):
    DOCUMENT = auto()
    ARCHIVE = auto()
    WACZ = auto()
    JSON = auto()
    JSON_LINES = auto()
    CSV = auto()
    TSV = auto()
    PARQUET = auto()
    WORKBOOK = auto()
    ZIP = auto()


ARCHIVES = (Kind.ARCHIVE, Kind.WACZ)
TABLES = (Kind.JSON, Kind.JSON_LINES, Kind.CSV, Kind.TSV, Kind.PARQUET, Kind.WORKBOOK)
_KINDS = {
    **dict.fromkeys(("warc", "wet"), Kind.ARCHIVE),
    **dict.fromkeys(("jsonl", "jl", "ndjson", "jsonlines"), Kind.JSON_LINES),
    **dict.fromkeys(("tsv", "tab"), Kind.TSV),
    **dict.fromkeys(("parquet", "pq"), Kind.PARQUET),
    **dict.fromkeys(("xlsx", "xlsm", "xltx", "xltm"), Kind.WORKBOOK),
    "zip": Kind.ZIP,
    "wacz": Kind.WACZ,
    "json": Kind.JSON,
    "csv": Kind.CSV,
}


def kind_by_name(name: str) -> Kind:
    name = name.lower()
    if PurePath(name).name.startswith(_COMPANIONS):
        return Kind.DOCUMENT
    if name.removesuffix(".open").endswith((".arc", ".arc.gz")):
        return Kind.ARCHIVE
    for wrapping in _WRAPPINGS:
        name = name.removesuffix(wrapping)
    return _KINDS.get(name.rpartition(".")[2] if "." in name else "", Kind.DOCUMENT)


def kind_of(file: File, stream: BufferedReader) -> Kind:
    """A pipe has no name to go by, and other formats are called .arc too."""
    kind, start = kind_by_name(file.name), stream.peek(64)
    is_doubtful = file.name.lower().endswith(".arc") or (
        file.size is None and kind is Kind.DOCUMENT
    )
    if not is_doubtful:
        return Kind.PARQUET if kind is Kind.DOCUMENT and start.startswith(b"PAR1\x15") else kind
    from scrapy_charset.sources.compression import DICTIONARY_START, Unpacker

    if start.startswith(b"PAR1\x15"):
        return Kind.PARQUET
    if start.startswith(b"PK\x03\x04") and file.size is None:
        return Kind.ZIP
    plain = Unpacker(BytesIO(start)).read()
    if plain.startswith(_ARCHIVE_STARTS) or start.startswith(DICTIONARY_START):
        return Kind.ARCHIVE
    is_json = starts_as_json(plain.decode("utf-8-sig", "replace"))
    return Kind.JSON if is_json else Kind.DOCUMENT


def opened(file: File) -> AbstractContextManager[BufferedReader]:
    return (
        file.path.open("rb") if file.path else nullcontext(cast(BufferedReader, sys.stdin.buffer))
    )


def bodies_in(file: File, kind: Kind, stream: BufferedReader) -> Iterator[Body | Problem]:
    if kind is Kind.DOCUMENT:
        if (file.size or 0) > LARGEST_DOCUMENT:
            raise SourceError(TOO_LARGE)
        media_type = mimetypes.types_map.get(file.copy_path.suffix.lower())
        yield Body(
            file.name, file.copy_path, read_body(stream), (media_type,) if media_type else ()
        )
        return
    # These are slow to import.
    from scrapy_charset.sources.archives import records_in, records_in_wacz
    from scrapy_charset.sources.compression import Unpacker

    if kind is Kind.WACZ:
        yield from records_in_wacz(file.name, file.copy_path, stream)
    else:
        yield from records_in(file.name, file.copy_path, Unpacker(stream))
