"""An HTTP body without its chunks and content codings, for URLs and archive records alike."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import brotli

from scrapy_charset.detect.structure import count_controls, has_binary_signature
from scrapy_charset.sources.compression import Unpacker
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, Body, SourceError, read_body

MOST_CODINGS = 5

_CHUNK = re.compile(rb"\r?\n?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]{0,200})?\r?\n")
_RANGE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})/([0-9]{1,18}|\*)")
_WITH_SIGNATURE = ("gzip", "zstd")


def values_of(headers: Iterable[tuple[str, str]], name: str) -> tuple[str, ...]:
    return tuple(value for key, value in headers if key.lower() == name)


def as_sent(body: Body, headers: list[tuple[str, str]], has_chunks: bool) -> Body:
    """Archives often keep the header of a coding that they have already undone."""
    listed = values_of(headers, "content-encoding") + values_of(headers, "transfer-encoding")
    codings = [c.removeprefix("x-") for c in re.findall(r"[^,\s]+", ",".join(listed).lower())]
    length = next(iter(values_of(headers, "content-length")), "").strip()
    is_short = length.isascii() and length.isdigit() and len(body.data) < int(length[:18])
    if "chunked" in codings:
        is_short = False
        body = _without_chunks(body) if has_chunks else body
    codings = [coding for coding in codings if coding not in ("chunked", "identity", "none")]
    if len(codings) > MOST_CODINGS:
        return replace(body, packing=f"it has {len(codings)} content codings")
    for coding in reversed(codings if body.data else ()):
        plain = _without_brotli(body, is_short) if coding == "br" else _unpacked(body, coding)
        if plain.packing and _is_binary_file(body.data):
            plain = body
        if plain.data is body.data:  # the length may be that of bytes which we do not have
            is_short &= coding not in (*_WITH_SIGNATURE, "br", "deflate")
        body = plain
    part = _RANGE.search(" ".join(values_of(headers, "content-range")))
    is_part = part and (int(part[1]) > 0 or part[3] == "*" or int(part[2]) + 1 < int(part[3]))
    return replace(body, is_truncated=True) if is_short or is_part else body


def _is_binary_file(data: bytes) -> bool:
    """An image, say, that was stored unpacked."""
    return has_binary_signature(data) and not Unpacker(BytesIO(data)).kind


def _without_chunks(body: Body) -> Body:
    data, pieces, position = body.data, list[bytes](), 0
    while chunk := _CHUNK.match(data, position):
        if not (size := int(chunk[1], 16)):
            return replace(body, data=b"".join(pieces))
        position = min(chunk.end() + size, len(data))
        pieces.append(data[chunk.end() : position])
    # Cut off in a chunk or in the line before one. Anything else only looked like chunks.
    if pieces and len(data) - position < 20:
        return replace(body, data=b"".join(pieces), is_truncated=True)
    return body


def _unpacked(body: Body, coding: str) -> Body:
    if coding == "deflate":  # it should have zlib's header, and often lacks it
        has_header = int.from_bytes(body.data[:2]) % 31 == 0 and body.data[:1] in b"\x78\x58\x48"
        stream = Unpacker(BytesIO(body.data), "zlib" if has_header else "deflate")
    elif coding in _WITH_SIGNATURE:
        if not (stream := Unpacker(BytesIO(body.data))).kind:
            return body
    else:
        return replace(body, packing=f"its content coding {coding[:40]!r} is not supported")
    data = read_body(stream)
    if not stream.failure or (data and stream.has_whole_member):  # some servers add bytes after it
        return replace(body, data=data)
    # Short text, such as "{}", can pass for the start of bare deflate data.
    if data and isinstance(stream.failure, EOFError) and count_controls(body.data):
        return replace(body, data=data, is_truncated=True)
    return replace(body, packing=f"its {coding} body is cut off or damaged ({stream.failure})")


def _without_brotli(body: Body, is_short: bool) -> Body:
    """It has no signature, so a stream with no end counts only if it is known to be cut off."""
    stream = brotli.Decompressor()
    with suppress(brotli.error):
        data = stream.process(body.data, output_buffer_limit=LARGEST_DOCUMENT + 1)
        if len(data) > LARGEST_DOCUMENT:
            raise SourceError(TOO_LARGE)
        if stream.is_finished() or (data and (is_short or body.is_truncated)):
            return replace(body, data=data)
    return replace(body, packing="its br body is cut off or damaged")
