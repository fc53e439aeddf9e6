"""An HTTP body without its Content-Encoding, for URLs and archive records alike."""

import gzip
import io
import zlib
from dataclasses import replace

from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from scrapy_charset.sources.source import GZIP_START, Problem, Readable, Source, read_source


def unpacked(source: Source | Problem, content_encoding: str | None) -> Source | Problem:
    coding = (content_encoding or "").strip().lower()
    if isinstance(source, Problem) or not source.body:
        return source
    packed = io.BytesIO(source.body)
    stream: Readable
    if coding in ("gzip", "x-gzip") and source.body.startswith(GZIP_START):
        stream = gzip.GzipFile(fileobj=packed)  # unlike urllib3, it notices a body that is cut off
    elif coding in ("deflate", "br", "zstd"):
        stream = HTTPResponse(packed, {"Content-Encoding": coding}, preload_content=False)
    else:  # some archives keep the header of a body that they store unpacked
        return source
    try:
        plain = read_source(source.name, source.copy_path, stream)
    except (OSError, EOFError, zlib.error, HTTPError) as error:
        return Problem(source.name, f"its {coding} body is cut off or damaged ({error})")
    return (
        plain if isinstance(plain, Problem) else replace(source, body=plain.body, size=plain.size)
    )
