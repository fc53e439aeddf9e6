import pytest
from scrapy.http import HtmlResponse

from scrapy_charset import resolve
from scrapy_charset.components.delivery import Delivery
from scrapy_charset.sources.copies import with_utf8_declared


@pytest.mark.parametrize(
    "tag",
    [
        '<meta charset="{}>',
        "<meta charset='{} />",
        '<meta charset="{}\n',
        '<meta http-equiv="content-type" content="text/html; charset={}',
    ],
)
def test_correcting_a_label_whose_quote_is_never_closed_keeps_the_page_after_it(tag):
    page = f"<html>{tag}<title>Привет, мир, как дела</title><a href=\"/x\" id='y'>a</a>"
    body = page.format("gbk").encode("cp1251")
    result = resolve(body, "text/html")
    delivery = Delivery(HtmlResponse("https://example.com/", body=body))
    assert delivery.deliver(result)[0].text == page.format("windows-1251")
    assert with_utf8_declared(result.text.encode(), "text/html").decode() == page.format("utf-8")
