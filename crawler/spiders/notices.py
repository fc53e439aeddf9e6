from collections.abc import Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response

from crawler.items import Notice
from scrapy_charset import original_body, provenance_of


class NoticesSpider(Spider):
    """scrapy crawl notices -a urls=URL,URL"""

    name = "notices"

    def __init__(self, urls: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.start_urls = urls.split(",")

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request]:
        yield from response.follow_all(response.css("a::attr(href)").getall(), self.parse_notice)

    def parse_notice(self, response: Response) -> Iterator[Notice]:
        # Only for the comparison: the same bytes, under the label that Scrapy would have obeyed.
        provenance = provenance_of(response)
        obeyed = provenance and provenance.browser_encoding
        headers = {"Content-Type": f"text/html; charset={obeyed}"} if obeyed else {}
        stock = HtmlResponse(response.url, headers=headers, body=original_body(response))
        yield Notice(
            url=response.url,
            title=response.css("title::text").get(""),
            stock_title=stock.css("title::text").get(""),
        )
