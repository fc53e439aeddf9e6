"""The real plugins, against stand-ins on loopback for the services behind them."""

import json
from base64 import b64encode

import lxml.html
import pytest
import scrapy.utils.url
from scrapy import Request, Spider
from scrapy.http import HtmlResponse
from scrapy_poet import DummyResponse
from scrapy_zyte_api.responses import ZyteAPIResponse, ZyteAPITextResponse
from web_poet import WebPage

from crawler.demo_site.server import Page
from scrapy_charset import provenance_of
from tests.components.test_consumers import FAULTS, SENTENCE, html, page
from tests.crawling import SETTINGS, crawl, fetch

GARBLED = html().encode().decode("latin-1")


def response_to(request, settings):
    class Once(Spider):
        async def start(self):
            yield request

        def parse(self, response):
            responses.append(response)

    responses = []
    assert "charset/errors" not in crawl(Once, settings, plugin=True).stats
    [response] = responses
    return response


def assert_is_read_by_all(response):
    assert response.css("h1::text").get() == SENTENCE
    assert lxml.html.fromstring(response.body).findtext(".//h1") == SENTENCE
    assert SENTENCE in HtmlResponse(response.url, headers=response.headers, body=response.body).text


def assert_is_not_blamed(response):
    provenance = provenance_of(response)
    assert (provenance.status, provenance.findings) == ("clean", ())
    assert provenance.browser_garbles is False


class Heading(WebPage):
    def to_item(self):
        return {"url": self.url, "heading": self.css("h1::text").get()}


def test_page_objects_read_the_resolved_text(serve):
    class Poet(Spider):
        async def start(self):
            for path in site.pages:
                yield Request(site.url(path), self.parse_heading)

        def parse_heading(self, response, heading: Heading):
            yield heading.to_item()

    pages = {f"/{fault.__name__}": page(fault, html()) for fault in FAULTS}
    pages["/honest"] = Page(f"<h1>{SENTENCE}</h1>".encode("utf-16"), "text/html; charset=utf-16")
    pages["/unlabelled"] = Page(f"<h1>{SENTENCE}</h1>".encode("koi8-r"))
    site = serve(pages)
    settings = {"ADDONS": SETTINGS["ADDONS"] | {"scrapy_poet.Addon": 300}}
    items = crawl(Poet, settings, plugin=True).items
    assert {i["url"]: i["heading"] for i in items} == dict.fromkeys(map(site.url, pages), SENTENCE)


def test_a_download_that_poet_skips_is_passed_on(serve):
    class Skipper(Spider):
        async def start(self):
            yield Request(site.url(), self.skipped)

        def skipped(self, response: DummyResponse):
            yield {"class": type(response), "provenance": provenance_of(response)}

    site = serve({})
    done = crawl(Skipper, {"ADDONS": SETTINGS["ADDONS"] | {"scrapy_poet.Addon": 300}}, plugin=True)
    assert done.items == [{"class": DummyResponse, "provenance": None}]
    assert (site.requests, "charset/errors" in done.stats) == ([], False)


@pytest.fixture
def from_zyte(serve):
    def ask(**answer):
        api = serve(pages := {})
        answer |= {"url": api.url("/page"), "statusCode": 200}
        pages["/extract"] = Page(json.dumps(answer).encode(), "application/json")
        settings = {
            "ADDONS": SETTINGS["ADDONS"] | {"scrapy_poet.Addon": 300, "scrapy_zyte_api.Addon": 500},
            "ZYTE_API_KEY": "stand-in",
            "ZYTE_API_URL": api.url(),
        }
        response = response_to(Request(answer["url"], meta={"zyte_api": {"x": 1}}), settings)
        assert response.raw_api_response == response.replace().raw_api_response == answer
        assert "zyte-api" in response.flags
        return response

    return ask


def zyte_headers(charset):
    return [{"name": "Content-Type", "value": f"text/html; charset={charset}"}]


@pytest.mark.parametrize("has_headers", [True, False])
@pytest.mark.parametrize("body", [html().encode("cp1251"), GARBLED.encode()], ids=["", "garbled"])
def test_a_body_from_zyte_api(from_zyte, body, has_headers):
    headers = {"httpResponseHeaders": zyte_headers("utf-8")} if has_headers else {}
    response = from_zyte(httpResponseBody=b64encode(body).decode(), **headers)
    assert isinstance(response, ZyteAPITextResponse if has_headers else ZyteAPIResponse)
    assert_is_read_by_all(response)
    assert "meta-wrong" in provenance_of(response).findings


def test_a_binary_body_from_zyte_api_stays_as_it_is(from_zyte):
    response = from_zyte(httpResponseBody=b64encode(b"\x89PNG\r\n\x1a\n\xe9").decode())
    assert (type(response), provenance_of(response)) == (ZyteAPIResponse, None)


@pytest.mark.parametrize("charset", [None, "windows-1251", "utf-8"])
def test_a_page_that_zyte_api_has_rendered(from_zyte, charset):
    headers = {"httpResponseHeaders": zyte_headers(charset)} if charset else {}
    response = from_zyte(browserHtml=html(), **headers)
    assert type(response) is ZyteAPITextResponse
    assert_is_read_by_all(response)
    assert_is_not_blamed(response)


STALE_HEADERS = [{"name": "Content-Type", "value": "text/html; charset=gbk"}]
SPLASH_ANSWERS = {
    "html": lambda text: text,
    "json": lambda text: {"html": text, "title": "kept"},
    "headers": lambda text: {"html": text, "title": "kept", "headers": STALE_HEADERS},
    "base64": lambda text: {
        "body": b64encode(text.encode()).decode(),
        "title": "kept",
        "headers": STALE_HEADERS,
    },
}


@pytest.mark.skipif(
    not hasattr(scrapy.utils.url, "canonicalize_url"),
    reason="scrapy-splash cannot be imported beside this Scrapy; `make test-lowest` runs it",
)
@pytest.mark.parametrize("text", [html(), GARBLED], ids=["sound", "garbled"])
@pytest.mark.parametrize("kind", SPLASH_ANSWERS)
def test_a_page_that_splash_has_rendered(serve, kind, text):
    from scrapy_splash import SplashJsonResponse, SplashRequest, SplashTextResponse

    answer = SPLASH_ANSWERS[kind](text)
    if kind == "html":
        served = Page(answer.encode(), "text/html; charset=utf-8")
    else:
        served = Page(json.dumps(answer).encode(), "application/json")
    splash = serve({"/execute": served})
    settings = {
        "SPLASH_URL": splash.url(),
        "DOWNLOADER_MIDDLEWARES": {
            "scrapy_splash.SplashCookiesMiddleware": 723,
            "scrapy_splash.SplashMiddleware": 725,
            "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 810,
        },
    }
    response = response_to(SplashRequest(splash.url("/page"), endpoint="execute"), settings)
    assert type(response) is (SplashTextResponse if kind == "html" else SplashJsonResponse)
    assert (response.url, response.real_url) == (splash.url("/page"), splash.url("/execute"))
    assert response.splash_response_headers["Content-Type"].decode() == served.content_type
    assert kind == "html" or response.data["title"] == "kept"
    assert_is_read_by_all(response)
    if text is GARBLED:
        assert provenance_of(response).findings == ("double-encoded",)
    else:
        assert_is_not_blamed(response)


def test_pages_that_playwright_has_rendered(serve, chromium):
    class Rendering(Spider):
        async def start(self):
            for path in site.pages:
                yield Request(site.url(path), meta={"playwright": True})

        def parse(self, response):
            responses.append(response)

    text = html("<script>document.title = '\\u65e5'</script>")
    site = serve(
        {
            "/fits": Page(html().encode("cp1251"), "text/html; charset=windows-1251"),
            "/grows": Page(text.encode("cp1251"), "text/html; charset=windows-1251"),
        }
    )
    settings = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": chromium},
    }
    responses = []
    crawl(Rendering, settings, plugin=True)
    assert sorted(response.encoding for response in responses) == ["cp1251", "utf-8"]
    for response in responses:
        assert "playwright" in response.flags
        assert_is_read_by_all(response)
        assert_is_not_blamed(response)


@pytest.mark.parametrize("text", [html(), f"<h1>{SENTENCE}</h1>"], ids=["stale", "unlabelled"])
def test_a_page_that_a_middleware_has_rendered_as_selenium_does(serve, text):
    class Browser:
        def process_request(self, request, spider=None):
            return HtmlResponse(request.url, body=text.encode(), encoding="utf-8", request=request)

    settings = {"DOWNLOADER_MIDDLEWARES": {Browser: 800}}
    response = response_to(Request(serve({}).url()), settings)
    assert response.css("h1::text").get() == SENTENCE
    assert_is_not_blamed(response)


def test_a_middleware_that_only_copies_a_response_hides_no_finding(serve):
    class Copier:
        def process_response(self, request, response, spider=None):
            return response.replace(flags=["copied"])

    site = serve(
        {
            "/header": Page(html().encode(), "text/html; charset=iso-8859-1"),
            "/meta": Page(html().encode(), "text/html; charset=utf-8"),
            "/none": Page(f"<h1>{SENTENCE}</h1>".encode("cp1251")),
        }
    )
    plain, copied = (
        fetch(site, lambda r: (r.text, provenance_of(r)), settings)[0]
        for settings in ({}, {"DOWNLOADER_MIDDLEWARES": {Copier: 600}})
    )
    assert plain == copied
    assert all(provenance.findings for _, provenance in copied.values())
