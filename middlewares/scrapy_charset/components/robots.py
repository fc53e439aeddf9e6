"""robots.txt, which Scrapy reads as UTF-8 and from which it drops every other byte.

A rule that loses letters may forbid more than it meant to, and no crawl may fetch what stock Scrapy
would refuse. So each line stays as it came.
"""

from string import punctuation
from urllib.parse import quote

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from scrapy_charset.decoding import UTF8, decode
from scrapy_charset.formats.prose import is_robots_txt


def asks_for_robots_txt(request: Request) -> bool:
    """Even if it has been redirected to a file of another name."""
    return any(map(is_robots_txt, (request.url, *request.meta.get("redirect_urls", ())[:1])))


def is_for_rules(request: Request) -> bool:
    """Whether Scrapy has sent the request for itself, and no spider will see the response."""
    return (
        request.callback is NO_CALLBACK
        and bool(request.meta.get("dont_obey_robotstxt"))
        and asks_for_robots_txt(request)
    )


def with_legible_rules(body: bytes, encoding: str) -> bytes:
    """Each Disallow line in a legacy encoding is followed by its meaning in ASCII."""
    if encoding == UTF8:
        return body
    lines = []
    for line in body.splitlines():
        lines.append(line)
        meant = decode(line, encoding)
        if not meant.isascii() and line.lstrip().lower().startswith(b"disallow"):
            lines.append(quote(meant, punctuation + " \t").encode())
    return b"\n".join(lines) if len(lines) > len(body.splitlines()) else body
