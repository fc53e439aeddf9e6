"""What the components before us have done to a response."""

import copy

from frostwork.encoding import bom_encoding, resolve_label
from scrapy.http import Headers, Response
from w3lib.encoding import resolve_encoding

from scrapy_charset.decoding import decoder_of
from scrapy_charset.labels.declarations import stock_codec
from scrapy_charset.labels.header import ContentType

_UNLIKELY = "iso-8859-16"
_UNLIKELY_HEADERS = Headers({"Content-Type": f"text/plain; charset={_UNLIKELY}"})


def given_encoding(response: Response) -> str | None:
    """The encoding that the response was built with, which outranks every label.

    Only such an encoding survives a change of headers. Asking the response itself would not tell,
    and might run Scrapy's slow detector.
    """
    if not hasattr(type(response), "encoding"):
        return None
    probe = copy.copy(response)
    probe.headers = _UNLIKELY_HEADERS
    codec = str(getattr(probe, "encoding", _UNLIKELY))
    return None if codec == resolve_encoding(_UNLIKELY) else codec


def was_decoded(response: Response, given: str, content_type: ContentType) -> bool:
    """Whether a component, such as a browser, had the page as text and has encoded it again.

    `replace()` gives an encoding too, but only repeats the labels of a response that Scrapy
    itself has downloaded or cached.
    """
    if bom_encoding(response.body):
        return False
    is_scrapys = type(response).__module__.startswith("scrapy.")
    if not (is_scrapys and (response.protocol or "cached" in response.flags)):
        return True
    labelled = stock_codec(response.body, content_type)
    return labelled is not None and not name_one_decoder(given, labelled)


def name_one_decoder(one: str, other: str) -> bool:
    return decoder_of(resolve_label(one) or one) == decoder_of(resolve_label(other) or other)
