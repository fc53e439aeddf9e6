"""`browser_encoding` and `browser_garbles` describe the Scrapy that is installed."""

import codecs

import pytest
from scrapy.http import HtmlResponse

from scrapy_charset import resolve
from scrapy_charset.components.upstream import name_one_decoder
from scrapy_charset.versions import has_detector
from tests.components.test_consumers import JAPANESE, SENTENCE

GERMAN = "Der neue Markt öffnet früh, für Groß und Klein"
LATE_META = f"<head><!-- {'x' * 5000} --><meta charset=koi8-r></head><p>{SENTENCE}"
PAGES = {
    "honest": (SENTENCE.encode("cp1251"), "text/html; charset=windows-1251"),
    "lying": (SENTENCE.encode("cp1251"), "text/html; charset=utf-8"),
    "quoted label": (SENTENCE.encode("cp1251"), 'text/html; charset="windows-1251"'),
    "no semicolon": (SENTENCE.encode("cp1251"), "text/html charset=windows-1251"),
    "not for browsers": (GERMAN.encode("cp850"), "text/html; charset=cp850"),
    "not for Python": (SENTENCE.encode("mac_cyrillic"), "text/html; charset=x-mac-cyrillic"),
    "beyond Python's table": (JAPANESE.encode("euc_jp") + b"\xad\xb6", "text/html; charset=euc-jp"),
    "late meta": (LATE_META.encode("koi8-r"), "text/html"),
    "commented meta": (f"<!-- <meta charset=koi8-r> --><p>{SENTENCE}".encode(), "text/html"),
    "UTF-32": (codecs.BOM_UTF32_LE + SENTENCE.encode("utf-32-le"), "text/html"),
    "unlabelled UTF-8": (SENTENCE.encode(), "text/html"),
    "unlabelled Western": (GERMAN.encode("cp1252"), "text/html"),
    "unlabelled Cyrillic": (SENTENCE.encode("cp1251"), "text/html"),
}


@pytest.mark.parametrize("name", PAGES)
def test_the_record_says_what_stock_scrapy_does(name):
    body, content_type = PAGES[name]
    stock = HtmlResponse("http://127.0.0.1/", headers={"Content-Type": content_type}, body=body)
    result = resolve(body, content_type)
    obeyed, garbles = result.provenance.browser_encoding, result.provenance.browser_garbles
    assert (obeyed is None) == (stock._declared_encoding() is None)
    if obeyed and not name_one_decoder(obeyed, stock.encoding):
        assert codecs.lookup(obeyed).name == codecs.lookup(stock.encoding).name
    if garbles is None:
        assert obeyed is None
        assert has_detector()
    else:
        assert garbles == (stock.text != result.text)
