"""One URL, for the probe command."""

from base64 import b64encode
from http.client import HTTPException, HTTPResponse, IncompleteRead
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import Request, urlopen

from w3lib.url import safe_url_string

from scrapy_charset.masking import without_credentials
from scrapy_charset.sources.http_bodies import as_sent, values_of
from scrapy_charset.sources.source import Body, Problem, SourceError, copy_path_of, read_body

TIMEOUT_SECONDS = 30
_HEADERS = {"User-Agent": "scrapy-charset (probe)", "Accept-Encoding": "gzip"}


class _UpToTheCut:
    def __init__(self, response: HTTPResponse) -> None:
        self._response, self.is_cut = response, False

    def read(self, size: int, /) -> bytes:
        try:
            return b"" if self.is_cut else self._response.read1(size)
        except IncompleteRead as error:
            self.is_cut = True
            return error.partial


def fetch(url: str) -> Body | Problem:
    given, url = url, without_credentials(url)
    try:
        request = Request(safe_url_string(url), headers=_HEADERS)
        if (parts := urlsplit(given)).username is not None:
            login = map(unquote_to_bytes, (parts.username, parts.password or ""))
            request.add_unredirected_header(
                "Authorization", f"Basic {b64encode(b':'.join(login)).decode()}"
            )
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            headers, stream = response.headers.items(), _UpToTheCut(response)
            data, content_type = read_body(stream), values_of(headers, "content-type")
            body = Body(
                url, copy_path_of(url), data, content_type, response.url, None, stream.is_cut
            )
            return as_sent(body, headers, has_chunks=False)
    except (OSError, HTTPException, ValueError, SourceError) as error:
        return Problem.of(url, error)
