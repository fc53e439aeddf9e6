"""The spider behind the crawl command, and the guard that keeps it on the given sites."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from twisted.python.failure import Failure

from scrapy_charset.components.lookup import provenance_of
from scrapy_charset.components.robots import is_for_rules
from scrapy_charset.masking import without_credentials
from scrapy_charset.provenance import as_columns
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

    def __init__(
        self,
        starts: list[str],
        single_pages: list[str],
        max_pages: int,
        for_spreadsheet: bool,
        failures: dict[str, str],
        on_page: Callable[[], None],
    ) -> None:
        super().__init__()
        self._first = [
            Request(url, callback, errback=self._note_failure)
            for urls, callback in ((starts, self.parse), (single_pages, self._read))
            for url in urls
        ]
        self.sites = {site_of(request.url) for request in self._first}
        self.max_pages = max_pages
        self._failures, self._on_page = failures, on_page
        self._for_spreadsheet = for_spreadsheet
        self._links = LinkExtractor()

    async def start(self) -> AsyncIterator[Request]:
        for request in self._first:
            yield request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        yield from self._read(response)
        if isinstance(response, HtmlResponse):
            links = self._links.extract_links(response)
            yield from response.follow_all(x for x in links if site_of(x.url) in self.sites)

    def _read(self, response: Response) -> Iterator[dict[str, Any]]:
        self._on_page()
        if provenance := provenance_of(response):
            title, text = None, response.text
            if isinstance(response, HtmlResponse):
                title = response.xpath("normalize-space(//title)").get()
                text = " ".join(" ".join(response.xpath(_VISIBLE_TEXT).getall()).split())
            item = {"url": without_credentials(response.url), "title": title, "text": text}
            first = response.meta.get("redirect_urls", [response.url])[0]
            item["requested_url"] = without_credentials(first)
            if self._for_spreadsheet:
                cells = item | as_columns(provenance.to_dict())
                yield {name: spreadsheet_cell(value) for name, value in cells.items()}
            else:
                yield item | {"provenance": provenance.to_dict()}

    def _note_failure(self, failure: Failure) -> None:
        response = getattr(failure.value, "response", None)
        reason = f"HTTP status {response.status}" if response else failure.getErrorMessage()
        self._failures[failure.request.url] = reason  # type: ignore[attr-defined]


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
