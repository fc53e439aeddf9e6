"""Which requests a crawl sends: no link is lost, and none is changed by a repair."""

import json
from urllib.parse import quote

import pytest
from scrapy import Request, Spider
from scrapy.http import HtmlResponse, JsonResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import SitemapSpider, XMLFeedSpider

from crawler.demo_site.server import Page
from scrapy_charset import provenance_of
from tests.components.test_consumers import JAPANESE, SENTENCE, WORD, submission
from tests.crawling import STOCK, crawl, fetch

FRENCH = "Le marché ouvrira à côté de la gare, dès l'été prochain"


def garbled(text):
    return text.encode().decode("latin-1")


class Follower(Spider):
    def parse(self, response):
        if response.status == 200:
            yield {"status": provenance_of(response) and provenance_of(response).status}
        if isinstance(response, JsonResponse):
            yield response.follow(json.loads(response.text)["next"])
        elif isinstance(response, HtmlResponse):
            links = [link.url for link in LinkExtractor().extract_links(response)]
            followed = [response.follow(a) for a in response.css("a")]
            assert [request.url for request in followed] == links
            yield from followed
            if response.css("form"):
                yield submission(response, self.parse)


def requests_from(serve, page):
    site = serve({"/": page})
    crawl(Follower, start_urls=[site.url()])
    return sorted(site.requests)[1:]


def test_garbled_addresses_are_requested_exactly_as_stock_scrapy_requests_them(serve):
    class Mapped(SitemapSpider):
        parse = Follower.parse

    site = serve(pages := {})
    for path, media_type, text in [
        ("/sitemap.xml", "text/xml", "<urlset>{}</urlset>".format("".join(
            f"<url><loc>{site.url(p)}</loc><title>{FRENCH}</title></url>"
            for p in ("/page", "/api", "/marché")
        ))),
        ("/page", "text/html", f"""<p>{FRENCH}</p><a href='/café'>été</a><a href="/?q=été">a</a>
            <form action="/réponse" method="post"><input name="q" value="dès l'été"></form>"""),
        ("/api", "application/json", f'{{"note": "{FRENCH}", "next": "/suite/é?après=été"}}'),
    ]:  # fmt: skip
        pages[path] = Page(garbled(text).encode(), f"{media_type}; charset=utf-8")
    crawl(Mapped, STOCK, sitemap_urls=[site.url("/sitemap.xml")])
    stock = sorted(site.requests)
    site.requests.clear()
    result = crawl(Mapped, sitemap_urls=[site.url("/sitemap.xml")])
    assert result.stats["charset/status/repaired"] == 3
    assert sorted(site.requests) == stock
    assert len(stock) == 8


@pytest.mark.parametrize(
    "holder", ["<p>{}</p>", '<script type="application/ld+json">["{}"]</script>']
)
def test_a_repaired_character_that_does_not_fit_leaves_queries_in_the_sites_encoding(serve, holder):
    start = f'<html><p>{SENTENCE}</p><a href="/find?q={WORD}">a</a>'.encode("cp1251")
    note = "Открыто ✓ каждый день"
    page = Page(start + holder.format(note).encode(), "text/html; charset=windows-1251")
    assert requests_from(serve, page) == [(f"/find?q={quote(WORD, encoding='cp1251')}", b"")]
    texts = fetch(serve({"/": page}), lambda r: r.xpath("//text()").getall())[0]["/"]
    assert texts[0] == SENTENCE
    assert note in texts[-1]


def test_with_no_query_or_form_such_a_page_goes_over_to_utf8(serve):
    body = f"<p>{SENTENCE}</p>".encode("cp1251") + "<p>Открыто ✓ каждый день</p>".encode()
    site = serve({"/": Page(body, "text/html; charset=windows-1251")})
    assert fetch(site, lambda r: (r.encoding, "Открыто ✓" in r.text))[0]["/"] == ("utf-8", True)


def test_what_the_encoding_lacks_is_sent_as_a_browser_sends_it(serve):
    text = f"""<p>{FRENCH} ?q=&#1103;</p><a title="a > b" HREF='/&#1103;?q=&#1103;&amp;r=é'>a</a>
        <a href=/hex?q=&#x44f;>b</a><a href="/part#&#1103;">c</a><a href="/sound?q=é">d</a>
        <form action="/form" method="post"><input name="utf8" value="&#x2713;"></form>"""
    page = Page(text.encode("cp1252"), "text/html; charset=utf-8")
    assert requests_from(serve, page) == [
        ("/%D1%8F?q=%26%231103%3B&r=%E9", b""),
        ("/form", b"utf8=%26%2310003%3B"),
        ("/hex?q=%26%231103%3B", b""),
        ("/part", b""),
        ("/sound?q=%E9", b""),
    ]
    assert fetch(serve({"/": page}), lambda r: r.css("p::text").get())[0]["/"] == f"{FRENCH} ?q=я"


def test_a_character_that_only_browsers_can_encode_is_sent_as_its_bytes(serve):
    body = f"<p>{JAPANESE * 3}</p>".encode("euc_jp") + b'<a href="/find?q=\xad\xb6">\xad\xb6</a>'
    page = Page(body, "text/html; charset=utf-8")
    assert requests_from(serve, page) == [("/find?q=%AD%B6", b"")]
    assert fetch(serve({"/": page}), lambda r: r.css("a::text").get())[0]["/"] == "Ⅱ"


@pytest.mark.parametrize(
    ("query", "sent"), [(WORD, quote(WORD, encoding="cp1251")), ("\\u65e5", quote("日"))]
)
def test_an_address_in_legacy_json_can_be_followed(serve, query, sent):
    body = f'{{"note": "{SENTENCE}", "next": "/find?q={query}"}}'.encode("cp1251")
    page = Page(body, "application/json; charset=windows-1251")
    assert requests_from(serve, page) == [(f"/find?q={sent}", b"")]
    assert fetch(serve({"/": page}), lambda r: json.loads(r.body)["note"])[0]["/"] == SENTENCE


def test_a_query_in_a_legacy_feed_goes_out_in_the_feeds_encoding(serve):
    class Feed(XMLFeedSpider):
        def parse_node(self, response, node):
            return response.follow(node.xpath("text()").get(), lambda response: None)

    text = f'<?xml version="1.0" encoding="EUC-JP"?><rss><item>/find?q={JAPANESE}</item></rss>'
    site = serve({"/": Page(text.encode("euc_jp"), "text/xml")})
    crawl(Feed, start_urls=[site.url()])
    assert site.requests[1][0] == f"/find?q={quote(JAPANESE, encoding='euc_jp')}"


RULES = f"# {FRENCH}\nUser-agent: *\nDisallow: /café/menu\nDisallow: /été\nAllow: /été/libre\n"
RUSSIAN_RULES = f"# {SENTENCE}\nUser-agent: *\nDisallow: /{WORD}\n"


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize(
    ("body", "meant"),
    [
        (RULES.encode(), "/café/menu"),
        (RULES.encode("utf-8-sig"), "/café/menu"),
        (RULES.encode("cp1252"), "/café/menu"),
        (RULES.encode("utf-16"), "/café/menu"),
        (garbled(RULES).encode(), garbled("/café/menu")),
        (RUSSIAN_RULES.encode("cp1251"), f"/{WORD}"),
    ],
    ids=["utf-8", "marked", "legacy", "wide", "garbled", "all-letters-dropped"],
)
def test_robots_txt_forbids_all_that_stock_scrapy_refuses_and_what_it_means(
    serve, body, meant, is_moved
):
    class Visitor(Spider):
        async def start(self):
            for path in paths:
                yield Request(site.url(path), lambda response: None)

    def fetched(settings):
        site.requests.clear()
        # One at a time: some versions of Scrapy let through requests that wait for robots.txt.
        crawl(Visitor, settings | {"ROBOTSTXT_OBEY": True, "CONCURRENT_REQUESTS": 1})
        return {path for path in paths if (quote(path), b"") in site.requests}

    paths = {"/open", "/café/menu", "/caf/menu", "/été", "/été/libre", "/t", f"/{WORD}"}
    paths |= set(map(garbled, paths))
    moved = Page(b"", None, 301, (("Location", "/rules.txt"),))
    rules = Page(body, "text/plain")
    site = serve({"/robots.txt": moved if is_moved else rules, "/rules.txt": rules})
    stock, ours = fetched(STOCK), fetched({})
    assert ours <= stock
    assert meant not in ours
    assert ("/open" in ours) == ("/open" in stock)
