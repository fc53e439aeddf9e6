"""Why a response that claims to be text is binary."""

import re
import zlib
from contextlib import suppress

import brotli
from scrapy.http import Response

from scrapy_charset.detect.structure import HEAD, has_binary_signature, is_ebcdic, is_mostly_text

_COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_FILES = {
    b"%PDF-": "a PDF file",
    rb"\x89PNG|GIF8|\xff\xd8\xff|RIFF....WEBP": "an image",
    b"PK": "a zip archive or an Office file",
}


def likely_cause(response: Response) -> str:
    head = response.body[:HEAD]
    if b"Content-Encoding" in response.headers:
        return "it has a Content-Encoding that Scrapy did not undo"
    if coding := _compression_of(head):
        return f"it is compressed with {coding}, and Content-Encoding is missing or wrong"
    if has_binary_signature(head):
        kinds = (name for start, name in _FILES.items() if re.match(start, head, re.DOTALL))
        return f"it is {next(kinds, 'a file of a binary format')} with a wrong Content-Type"
    if is_ebcdic(head):
        return "it is EBCDIC text with no true label"
    return "it may be encrypted or corrupt, or have a wrong Content-Type"


def _compression_of(head: bytes) -> str | None:
    """Deflate and Brotli have no signature, so they are known by unpacking to text."""
    for start, name in _COMPRESSIONS.items():
        if head.startswith(start):
            return name
    for name, unpack in (
        ("deflate", lambda: zlib.decompressobj().decompress(head, HEAD)),
        ("deflate", lambda: zlib.decompressobj(-zlib.MAX_WBITS).decompress(head, HEAD)),
        ("br", lambda: brotli.Decompressor().process(head, output_buffer_limit=HEAD)),
    ):
        with suppress(zlib.error, brotli.error):
            if len(plain := unpack()) > 16 and is_mostly_text(plain):
                return name
    return None
