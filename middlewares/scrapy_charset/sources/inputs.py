"""The documents in files, folders, URLs and standard input."""

import mimetypes
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from pathlib import Path, PurePath
from typing import cast

from scrapy_charset.sources.source import (
    GZIP_START,
    LARGEST_DOCUMENT,
    TOO_LARGE,
    Problem,
    Source,
    read_source,
)

_ARCHIVE_STARTS = (b"WARC/1.", b"WARC/0.", b"filedesc://")
_ARCHIVE_NAMES = (".warc", ".warc.gz", ".arc.gz")


def is_url(argument: str) -> bool:
    return argument.lower().startswith(("http://", "https://"))


def sources_in(argument: str) -> Iterator[Source | Problem]:
    if argument == "-":
        yield from _from_stream("-", PurePath("stdin"), cast(BufferedReader, sys.stdin.buffer))
    elif is_url(argument):
        yield _fetch(argument)
    elif Path(argument).is_dir():
        yield from _from_folder(Path(argument))
    else:
        yield from _from_file(Path(argument), PurePath(Path(argument).name), is_named=True)


def _from_folder(root: Path) -> Iterator[Source | Problem]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders.sort()
        relative = Path(folder).relative_to(root)
        for name in sorted(names):
            yield from _from_file(Path(folder, name), relative / name, is_named=False)
    yield from (Problem.of(str(error.filename), error) for error in unreadable)


def _from_file(path: Path, relative: PurePath, is_named: bool) -> Iterator[Source | Problem]:
    name = str(path)
    try:
        status = path.stat()
        is_regular = stat.S_ISREG(status.st_mode)
        if not (is_regular or is_named):  # a pipe that nobody writes to would wait for ever
            yield Problem(name, "not a regular file")
        elif not is_regular or name.lower().endswith((".arc", *_ARCHIVE_NAMES)):
            with path.open("rb") as stream:
                yield from _from_stream(name, relative, stream)
        elif status.st_size > LARGEST_DOCUMENT:
            yield Problem(name, TOO_LARGE)
        else:
            media_type = mimetypes.types_map.get(path.suffix.lower())
            yield Source(
                name,
                relative,
                status.st_size,
                path,
                content_type=(media_type,) if media_type else (),
            )
    except OSError as error:
        yield Problem.of(name, error)


def _from_stream(
    name: str, relative: PurePath, stream: BufferedReader
) -> Iterator[Source | Problem]:
    start = stream.peek(16)
    if start.startswith(GZIP_START):
        with suppress(zlib.error):
            start = zlib.decompressobj(wbits=31).decompress(start, 16)
    if start.startswith(_ARCHIVE_STARTS) or name.lower().endswith(_ARCHIVE_NAMES):
        from scrapy_charset.sources.archives import records_in  # warcio is slow to import

        yield from records_in(name, relative, stream)
    else:
        yield read_source(name, relative, stream)


def _fetch(url: str) -> Source | Problem:
    from scrapy_charset.sources.urls import fetch  # as is urllib

    return fetch(url)
