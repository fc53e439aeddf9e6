"""What holds for any bytes under any header. The property tests and the fuzzer share it."""

import json

from scrapy import Selector
from scrapy.http import HtmlResponse

from scrapy_charset import resolve
from scrapy_charset.components.delivery import Delivery
from scrapy_charset.components.queries import can_send_all
from scrapy_charset.formats import escapes
from scrapy_charset.labels.meta import find_labels


def check(body, content_type, repair=True):
    result = resolve(body, content_type, "https://example.com/", repair=repair)
    provenance = result.provenance
    json.dumps(provenance.to_dict())
    assert provenance.explain()
    assert 0 <= provenance.confidence <= 1
    is_damaged = provenance.lost_characters > 0 or "unreadable" in provenance.findings
    assert (provenance.status == "lost") == is_damaged
    if provenance.status != "binary":
        headers = {"Content-Type": content_type.encode("latin-1")} if content_type else {}
        response = HtmlResponse("https://example.com/", headers=headers, body=body)
        delivery = Delivery(response)
        response = delivery.deliver_unread(provenance) or delivery.deliver(result)[0]
        if can_send_all(result.text, response.encoding):
            assert as_read(response.text) == as_read(result.text)
        else:  # links may be spelled anew
            assert shown(response.text) == shown(result.text)
        assert response.replace(encoding=None).text == response.text


def shown(text):
    return as_read("".join(Selector(text=text, type="html").xpath("//text()").getall()))


def as_read(text):
    """Delivery may correct the labels in a text, and escape what its encoding cannot hold."""
    flat = text.encode("ascii", "replace")
    labels = find_labels(flat, "text/html", len(flat), every=True)
    for raw, start, _ in sorted(labels, key=lambda label: -label.start):
        text = text[:start] + text[start + len(raw) :]
    return escapes.read(text, escapes.Syntax.JSON)
