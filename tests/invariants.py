"""What holds for any bytes under any header. The property tests and the fuzzer share it."""

import json

from scrapy.http import HtmlResponse

from scrapy_charset import resolve
from scrapy_charset.components.delivery import deliver


def check(body, content_type, repair=True):
    result = resolve(body, content_type, "https://example.com/", repair=repair)
    provenance = result.provenance
    json.dumps(provenance.to_dict())
    assert provenance.explain()
    assert 0 <= provenance.confidence <= 1
    assert provenance.lost_characters == result.text.count("\ufffd")
    assert (provenance.status == "lost") == (provenance.lost_characters > 0)
    if provenance.status != "binary":
        headers = {"Content-Type": content_type.encode("latin-1")} if content_type else {}
        response = HtmlResponse("https://example.com/", headers=headers, body=body)
        assert deliver(response, result, "text/html", keep_bytes=False).text == result.text
