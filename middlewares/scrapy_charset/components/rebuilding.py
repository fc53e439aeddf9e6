"""Make a response like another, of the same class, with a new body and labels."""

import json
from base64 import b64encode
from functools import cache
from typing import Any

from scrapy.http import Headers, HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from scrapy_charset.formats.markup import starts_as_html

_MEDIA_TYPES = {HtmlResponse: "text/html", XmlResponse: "application/xml"}


def has_text(response: Response) -> bool:
    """Splash's JSON response has, though it is no TextResponse."""
    return type(response).text is not Response.text


def text_class(response: Response, media_type: str, start: str) -> type[Response]:
    """The response's own class, unless that is too plain for a text that has this `start`."""
    own: type = type(response)
    if has_text(response) and own is not TextResponse:
        return own
    wanted = responsetypes.from_mimetype(media_type)
    if not issubclass(wanted, TextResponse):
        if starts_as_html(start):
            wanted = HtmlResponse
        else:
            wanted = XmlResponse if start.startswith("<?xml") else TextResponse
    return wanted if issubclass(wanted, own) else _with_text(own, wanted)


@cache
def _with_text(own: type, wanted: type) -> type[Response]:
    """A plugin's binary class cannot hold text, so its response becomes one of both classes."""
    return type(own.__name__, (own, wanted), {"__module__": __name__})


def headers_with(response: Response, cls: type[Response], media_type: str, label: str) -> Headers:
    """The Content-Type has this charset alone, and keeps its other parameters."""
    sent = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    others = [
        part.strip()
        for part in sent.split(";")[1:]
        if "=" in part and not any(word in part.lower() for word in ("charset", "encoding"))
    ]
    usual = next((name for c, name in _MEDIA_TYPES.items() if issubclass(cls, c)), "text/plain")
    headers = response.headers.copy()
    value = "; ".join([media_type or usual, f"charset={label}", *others])
    headers[b"Content-Type"] = value.encode("latin-1")
    return headers


def rebuild(
    response: Response, cls: type[Response], headers: Headers, body: bytes, codec: str
) -> Response:
    changes: dict[str, Any] = {"headers": headers, "body": body, "encoding": codec}
    if not issubclass(cls, TextResponse):
        changes["body"] = _in_envelope(response, body)
    names = set(response.attributes)
    if type(response).replace is Response.replace or not names <= set(TextResponse.attributes):
        # Not replace(), which reads the old encoding and so runs Scrapy's slow detector.
        rebuilt = cls(**{name: getattr(response, name) for name in names - {"encoding"}} | changes)
    else:  # only its own replace() knows what this class must be given
        rebuilt = response.replace(cls=cls, **changes)
    for name, value in getattr(response, "__dict__", {}).items():
        if not name.startswith("_") and name not in ("attributes", *changes):
            setattr(rebuilt, name, value)
    rebuilt.headers = headers.copy()  # an envelope brings the site's headers back
    if headers.get(b"Content-Length") == b"%d" % len(response.body):
        rebuilt.headers[b"Content-Length"] = len(body)
    return rebuilt


def _in_envelope(response: Response, body: bytes) -> bytes:
    """Splash's JSON response is built from a JSON object, and takes its body out of that."""
    data = getattr(response, "data", None)
    if isinstance(data, dict):
        if data.get("body") == b64encode(response.body).decode():
            return json.dumps(data | {"body": b64encode(body).decode()}).encode()
        if data.get("html") == response.text:
            return json.dumps(data | {"html": body.decode()}).encode()
    return body
