"""One URL, for the probe command."""

import gzip
import zlib
from http.client import HTTPException
from urllib.request import Request, urlopen

from w3lib.url import safe_url_string

from scrapy_charset.cli.sources import Problem, Source, copy_path_of, read_source

TIMEOUT_SECONDS = 30


def fetch(url: str) -> Source | Problem:
    try:
        headers = {"User-Agent": "scrapy-charset (probe)", "Accept-Encoding": "gzip"}
        with urlopen(
            Request(safe_url_string(url), headers=headers), timeout=TIMEOUT_SECONDS
        ) as response:
            is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
            content_type = tuple(response.headers.get_all("Content-Type", ()))
            stream = gzip.open(response) if is_packed else response  # noqa: SIM115
            source = read_source(url, copy_path_of(url), stream, content_type, response.url)
            return (
                Problem(url, "the response was cut off")
                if response.length and isinstance(source, Source)
                else source
            )
    except (OSError, HTTPException, EOFError, ValueError, zlib.error) as error:
        return Problem.of(url, error)
