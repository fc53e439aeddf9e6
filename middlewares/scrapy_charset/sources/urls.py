"""One URL, for the probe command."""

from http.client import HTTPException
from urllib.request import Request, urlopen

from w3lib.url import safe_url_string

from scrapy_charset.sources.source import Problem, Source, copy_path_of, read_source
from scrapy_charset.sources.unpacking import unpacked

TIMEOUT_SECONDS = 30


def fetch(url: str) -> Source | Problem:
    try:
        headers = {"User-Agent": "scrapy-charset (probe)", "Accept-Encoding": "gzip"}
        with urlopen(
            Request(safe_url_string(url), headers=headers), timeout=TIMEOUT_SECONDS
        ) as response:
            content_type = tuple(response.headers.get_all("Content-Type", ()))
            source = read_source(url, copy_path_of(url), response, content_type, response.url)
            if response.length and isinstance(source, Source):
                return Problem(url, "the response was cut off")
            return unpacked(source, response.headers.get("Content-Encoding"))
    except (OSError, HTTPException, ValueError) as error:
        return Problem.of(url, error)
