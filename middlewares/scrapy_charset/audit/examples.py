"""What is kept of a page: its URL without secrets, and a sample as each side reads it."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy_charset import versions
from scrapy_charset.decoding import python_codec
from scrapy_charset.document import without_ascii_stretches
from scrapy_charset.formats.prose import Format, format_of, prose_of
from scrapy_charset.repair_log import first_difference
from scrapy_charset.resolution import Resolution

SAMPLE_LENGTH = 80
LONGEST_URL = 300
SEARCHED_BYTES = 256 * 1024

_SECRETS = re.compile(r"(?<=[?&;])([\w.\[\]-]+=)[^\s&\"'<>]*|(?<=//)[^\s/@]*@")


def example_of(url: str, body: bytes, resolution: Resolution) -> str:
    provenance = resolution.provenance
    ours = stock = resolution.text[:SEARCHED_BYTES]
    if provenance.browser_garbles is not False:
        encoding = provenance.browser_encoding or _stock_guess(body, url)
        stock = versions.stock_text(body[:SEARCHED_BYTES], python_codec(encoding))
    samples = (_SECRETS.sub(r"\1", s)[:SAMPLE_LENGTH] for s in _samples(stock, ours))
    return json.dumps(
        dict(zip(("url", "scrapy", "resolved"), (safe_url(url), *samples), strict=True))
    )


def _stock_guess(body: bytes, url: str) -> str:
    foreseen = None if versions.guesses_as_browsers() else versions.foreseen_guess(body)
    # On all of a page Scrapy's detector takes milliseconds, and markup hardly sways it.
    return foreseen or versions.detected_guess(without_ascii_stretches(body[:SEARCHED_BYTES]), url)


def _samples(stock: str, ours: str) -> tuple[str, str]:
    is_same = stock == ours
    form = format_of(ours, "")
    for theirs, mine in zip(_beyond_ascii(stock, form), _beyond_ascii(ours, form), strict=False):
        if is_same:
            return mine, mine
        if theirs != mine:
            return first_difference(theirs, mine, SAMPLE_LENGTH, lead=24)
    return ("", "") if is_same else first_difference(stock, ours, SAMPLE_LENGTH)


def _beyond_ascii(text: str, form: Format) -> Iterator[str]:
    """Prose only, because the rest holds other pages' URLs with their query values."""
    fields = (text[field.start : field.end] for field in prose_of(text, form))
    return (field.strip() for field in fields if not field.isascii())


def safe_url(url: str) -> str:
    """Without credentials, path parameters, query values or the fragment.

    >>> safe_url("https://ann:pw@example.com/a;sid=1?q=secret&token#top")
    'https://example.com/a?q='
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if not parts.netloc and parts.scheme != "file":
        return f"{parts.scheme}:"  # the rest of a data: URL is the page itself
    path = re.sub(r";[^/]*", "", parts.path)
    names = "&".join(re.findall(r"(?:^|[&;])([^&;=]*=)", parts.query))
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    return (f"{address}?{names}" if names else address)[:LONGEST_URL]
