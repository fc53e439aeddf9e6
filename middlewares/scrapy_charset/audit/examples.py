"""What is kept of a page: its URL without secrets, and a sample as each side reads it."""

import json
import re
from collections.abc import Iterator

from scrapy_charset import versions
from scrapy_charset.decoding import python_codec
from scrapy_charset.formats.prose import Format, format_of, prose_of
from scrapy_charset.masking import masked, safe_url
from scrapy_charset.repair_log import first_difference, shared_length
from scrapy_charset.resolution import Resolution

SAMPLE_LENGTH = 48
SAMPLE_LEAD = 12
# A secret is masked before the sample is cut, because a part of one is hard to recognise.
MASKED_REACH = 100
SEARCHED_BYTES = 256 * 1024

_ASCII_STRETCH = re.compile(rb" [\x00-\x7f]{16,} ")


def example_of(url: str, body: bytes, resolution: Resolution) -> str:
    """A page that stock Scrapy reads rightly needs no sample."""
    provenance = resolution.provenance
    samples = ("", "")
    if provenance.browser_garbles is not False:
        encoding = provenance.browser_encoding or _stock_guess(body, url)
        stock = versions.stock_text(body[:SEARCHED_BYTES], python_codec(encoding))
        samples = _samples(stock, resolution.text[:SEARCHED_BYTES])
    return json.dumps({"url": safe_url(url), "scrapy": samples[0], "resolved": samples[1]})


def _stock_guess(body: bytes, url: str) -> str:
    foreseen = None if versions.guesses_as_browsers() else versions.foreseen_guess(body)
    # On all of a page Scrapy's detector takes milliseconds, and markup hardly sways it.
    return foreseen or versions.detected_guess(_ASCII_STRETCH.sub(b" ", body[:SEARCHED_BYTES]), url)


def _samples(stock: str, ours: str) -> tuple[str, str]:
    if stock == ours:
        return "", ""
    form = format_of(ours, "")
    pairs = zip(_beyond_ascii(stock, form), _beyond_ascii(ours, form), strict=False)
    texts = next(((theirs, mine) for theirs, mine in pairs if theirs != mine), None)
    if texts is None:  # they differ only in markup, or Scrapy finds no markup at all
        texts = stock, next(_beyond_ascii(ours, form), "")
        if not texts[1] or texts[1] in stock:
            return "", ""
    place = shared_length(*texts)
    theirs, mine = (
        masked(t[max(0, place - MASKED_REACH) : place + 2 * MASKED_REACH]) for t in texts
    )
    if theirs == mine:
        return "", ""
    theirs, mine = first_difference(theirs, mine, SAMPLE_LENGTH, SAMPLE_LEAD)
    return theirs[:SAMPLE_LENGTH], mine[:SAMPLE_LENGTH]


def _beyond_ascii(text: str, form: Format) -> Iterator[str]:
    """Prose only, because the rest holds other pages' URLs with their query values."""
    fields = (text[field.start : field.end] for field in prose_of(text, form))
    return (field.strip() for field in fields if not field.isascii())
