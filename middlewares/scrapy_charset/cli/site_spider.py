"""The spider behind the crawl command, and the guard that keeps it on the given sites."""

import json
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from twisted.python.failure import Failure

from scrapy_charset.cli.progress import Progress
from scrapy_charset.components.lookup import provenance_of
from scrapy_charset.components.robots import is_for_rules
from scrapy_charset.explanation import counted
from scrapy_charset.safe_text import spreadsheet_cell

# Redirects are not pages, but a site of nothing else must not keep the crawl going.
REQUESTS_PER_PAGE = 4

_VISIBLE_TEXT = "//body//text()[not(ancestor::script or ancestor::style or ancestor::template)]"
_DEFAULT_PORTS = (None, 80, 443)


def site_of(url: str) -> tuple[str, int | None] | None:
    """With and without "www.", and over HTTP or HTTPS, it is the same site."""
    try:
        parts = urlsplit(url)
        port = None if parts.port in _DEFAULT_PORTS else parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    return parts.hostname.removeprefix("www."), port


class SiteSpider(Spider):
    name = "scrapy-charset"

    def __init__(self, urls: list[str], max_pages: int, for_spreadsheet: bool) -> None:
        super().__init__()
        self._starts = [Request(url, errback=self._note_failure) for url in urls]
        self.sites = {site_of(request.url) for request in self._starts}
        self.max_pages = max_pages
        self.failures: dict[str, str] = {}
        self.progress = Progress()
        self.pages = 0
        self._for_spreadsheet = for_spreadsheet
        self._links = LinkExtractor()

    async def start(self) -> AsyncIterator[Request]:
        for request in self._starts:
            yield request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        self.pages += 1
        self.progress.show(f"Crawled {counted(self.pages, 'page')} of at most {self.max_pages:,}")
        if provenance := provenance_of(response):
            title, text = None, response.text
            if isinstance(response, HtmlResponse):
                title = response.xpath("normalize-space(//title)").get()
                text = " ".join(" ".join(response.xpath(_VISIBLE_TEXT).getall()).split())
            item: dict[str, Any] = {
                "url": response.url,
                "title": title,
                "text": text,
                "provenance": provenance.to_dict(),
            }
            if self._for_spreadsheet:
                item["provenance"] = json.dumps(item["provenance"])
                item = {name: spreadsheet_cell(value) for name, value in item.items()}
            yield item
        if isinstance(response, HtmlResponse):
            links = (
                link
                for link in self._links.extract_links(response)
                if site_of(link.url) in self.sites
            )
            yield from response.follow_all(links)

    def _note_failure(self, failure: Failure) -> None:
        response = getattr(failure.value, "response", None)
        reason = f"HTTP status {response.status}" if response else failure.getErrorMessage()
        self.failures[failure.request.url] = reason  # type: ignore[attr-defined]


class Bounds:
    """A downloader middleware, because redirects must be held to the same sites and budget."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._requests = self._redirects = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        spider = self._crawler.spider
        assert isinstance(spider, SiteSpider)
        if site_of(request.url) not in spider.sites:
            raise IgnoreRequest("it redirects to another site")
        if is_for_rules(request):
            return
        if "redirect_times" in request.meta or "retry_times" in request.meta:
            self._redirects += 1
            if self._redirects > REQUESTS_PER_PAGE * spider.max_pages:
                raise CloseSpider("too_many_redirects")
        elif self._requests >= spider.max_pages:
            raise IgnoreRequest("--max-pages was reached")
        else:
            self._requests += 1
