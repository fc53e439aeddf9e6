"""Every part of Scrapy that reads a response, for every way in which we change one."""

import codecs
import gzip
import io
from urllib.parse import quote

import pytest
from PIL import Image
from scrapy import FormRequest, Request, Spider
from scrapy.exceptions import ScrapyDeprecationWarning
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CSVFeedSpider, SitemapSpider, XMLFeedSpider

from crawler.demo_site.server import Page
from scrapy_charset import original_body, provenance_of
from tests.crawling import crawl, fetch, scrapy_process

WORD = "рынок"
SENTENCE = "В субботу рядом с вокзалом откроется новый рынок"


def relabelled(text):
    return text.encode("cp1251"), "iso-8859-1"


def repaired(text):
    return text.encode("cp1251").replace(
        "рядом с".encode("cp1251"), "рядом с".encode()
    ), "windows-1251"


def double_encoded(text):
    return text.encode().decode("latin-1").encode(), "utf-8"


def lying_bom(text):
    return codecs.BOM_UTF8 + text.encode("cp1251"), None


def utf16(text):
    return text.encode("utf-16"), None


def outside_whatwg(text):
    return text.encode("cp855"), "cp855"


def unknown_to_libxml2(text):
    return text.encode("mac_cyrillic"), "'x-mac-cyrillic'"


# Each fault, and the encoding in which links and forms must then go out.
FAULTS = {
    relabelled: "cp1251",
    repaired: "cp1251",
    double_encoded: "utf-8",
    lying_bom: "cp1251",
    utf16: "utf-8",
    outside_whatwg: "utf-8",
    unknown_to_libxml2: "mac_cyrillic",
}


@pytest.fixture(params=FAULTS, ids=lambda fault: fault.__name__)
def fault(request):
    return request.param


def page(fault, text, media_type="text/html", **details):
    body, label = fault(text)
    return Page(body, f"{media_type}; charset={label}" if label else media_type, **details)


def html(extra=""):
    head = f'<head><meta charset="iso-8859-1">{extra}</head>'
    return f"<html>{head}<body><h1>{SENTENCE}</h1></body></html>"


def test_text_body_encoding_and_selectors_agree(serve, fault):
    served = page(fault, html(f'<base href="/{WORD}/">'))
    site = serve({"/": served})
    response = fetch(site, lambda response: response)[0]["/"]
    assert response.css("h1::text").get() == SENTENCE
    assert response.body.decode(response.encoding).lstrip("\ufeff") == response.text
    assert response.base_url == site.url(f"/{quote(WORD)}/")
    later = response.replace(status=299)
    assert (later.text, original_body(later)) == (response.text, served.body)
    assert provenance_of(later) is provenance_of(response) is not None


def test_links_and_forms_reach_the_server_in_the_sites_encoding(serve, fault):
    class Follower(Spider):
        def parse(self, response):
            yield response.follow(response.css("a")[0], self.done)
            yield Request(
                LinkExtractor(allow="extracted").extract_links(response)[0].url, self.done
            )
            with pytest.warns(ScrapyDeprecationWarning, match="from_response"):  # Scrapy's own
                form = FormRequest.from_response(response, callback=self.done)
            yield form

        def done(self, response):
            pass

    extra = f'<a href="/followed?q={WORD}">a</a><a href="/extracted?q={WORD}">b</a>'
    extra += f'<form action="/form" method="post"><input name="q" value="{WORD}"></form>'
    site = serve({"/": page(fault, html(extra))})
    crawl(Follower, start_urls=[site.url()])
    query = f"q={quote(WORD, encoding=FAULTS[fault])}"
    assert {(f"/followed?{query}", b""), (f"/extracted?{query}", b"")} < set(site.requests)
    assert ("/form", query.encode()) in site.requests


def test_a_meta_refresh_is_followed(serve, fault):
    site = serve({"/": page(fault, html(f'<meta http-equiv="refresh" content="0; url=/{WORD}">'))})
    fetch(site, id)
    assert site.requests[1][0] == f"/{quote(WORD)}"


def test_json_and_jmespath(serve, fault):
    site = serve({"/": page(fault, f'{{"note": "{SENTENCE}"}}', "application/json")})
    values, _ = fetch(
        site,
        lambda r: (r.json()["note"], r.jmespath("note").get()),
        {"JSONVALIDATION_ENABLED": True},
    )
    assert values["/"] == (SENTENCE, SENTENCE)


@pytest.mark.parametrize("codec", ["gbk", "iso2022_jp"])
def test_json_whose_legacy_bytes_are_also_valid_utf8(serve, codec):
    word = "目录" if codec == "gbk" else "目次"
    site = serve(
        {
            "/": Page(
                f'["{word}"]'.encode(codec),
                f"application/json; charset={codec.replace('2022_', '-2022-')}",
            )
        }
    )
    assert fetch(site, lambda response: response.json())[0]["/"] == [word]


@pytest.mark.parametrize("iterator", ["iternodes", "xml"])
def test_xml_feeds(serve, fault, iterator):
    class Feed(XMLFeedSpider):
        def parse_node(self, response, node):
            return {"text": node.xpath("text()").get()}

    text = f'<?xml version="1.0" encoding="iso-8859-1"?><rss><item>{SENTENCE}</item></rss>'
    site = serve({"/": page(fault, text, "application/rss+xml")})
    assert crawl(Feed, start_urls=[site.url()], iterator=iterator).items == [{"text": SENTENCE}]


def test_csv_feeds(serve, fault):
    class Feed(CSVFeedSpider):
        def parse_row(self, response, row):
            return row

    site = serve({"/": page(fault, f"id,note\r\n1,{SENTENCE}\r\n", "text/csv")})
    assert crawl(Feed, start_urls=[site.url()]).items == [{"id": "1", "note": SENTENCE}]


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0" encoding="iso-8859-1"?>'])
def test_sitemaps(serve, fault, declaration):
    site = serve(pages := {})
    entry = f"<url><loc>{site.url('/' + WORD)}</loc></url>"
    text = f"{declaration}<urlset><!-- {SENTENCE} -->{entry}</urlset>"
    pages["/sitemap.xml"] = page(fault, text, "application/xml")
    crawl(SitemapSpider, sitemap_urls=[site.url("/sitemap.xml")])
    assert site.requests[1][0] == f"/{quote(WORD)}"


def test_robots_txt_blocks_what_it_names_and_no_more(serve, fault):
    rules = page(fault, f"# {SENTENCE}\nUser-agent: *\nDisallow: /{WORD}\n", "text/plain")
    site = serve({"/robots.txt": rules})
    fetch(site, id, {"ROBOTSTXT_OBEY": True}, paths=["/open", f"/{WORD}"])
    assert [target for target, _ in site.requests] == ["/robots.txt", "/open"]


def test_compressed_and_cached_responses(serve, fault, tmp_path):
    plain = page(fault, html())
    site = serve(
        {
            "/": Page(
                gzip.compress(plain.body),
                plain.content_type,
                headers=(("Content-Encoding", "gzip"),),
            )
        }
    )
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path)}
    first, second = (
        fetch(site, lambda r: (r.text, original_body(r), provenance_of(r)), settings)[0]["/"]
        for _ in "12"
    )
    assert first == second
    assert first[:2] == (html(), plain.body)
    assert len(site.requests) == 1


def test_awaited_requests(serve, fault):
    class Awaiting(Spider):
        async def start(self):
            response = await Request(self.url)
            yield {"text": response.text}

    assert crawl(Awaiting, url=serve({"/": page(fault, html())}).url()).items == [{"text": html()}]


def test_the_shell(serve, fault):
    shell = scrapy_process(
        "shell",
        serve({"/": page(fault, html())}).url(),
        "-c",
        "ascii(response.css('h1::text').get())",
    )
    output, log = shell.communicate(timeout=60)
    assert output.strip() == ascii(SENTENCE)
    assert "DeprecationWarning" not in log


@pytest.mark.parametrize("redirects", [False, True])
def test_media_pipelines_store_the_bytes_received(serve, fault, tmp_path, redirects):
    class Downloader(Spider):
        async def start(self):
            yield {"file_urls": [site.url("/file")], "image_urls": [site.url("/image")]}

    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    site = serve({"/file": page(fault, html()), "/image": Page(picture.getvalue(), "text/html")})
    settings = {
        "ITEM_PIPELINES": {
            "scrapy.pipelines.files.FilesPipeline": 1,
            "scrapy.pipelines.images.ImagesPipeline": 2,
        },
        "FILES_STORE": str(tmp_path),
        "IMAGES_STORE": str(tmp_path),
        "MEDIA_ALLOW_REDIRECTS": redirects,
    }
    [item] = crawl(Downloader, settings).items
    assert (tmp_path / item["files"][0]["path"]).read_bytes() == site.pages["/file"].body
    assert (tmp_path / item["images"][0]["path"]).read_bytes() == picture.getvalue()


@pytest.mark.parametrize(
    "content_type",
    ["text/html charset=cp1251", "text/html, text/html", "type: text/html", "html", None],
)
def test_html_under_a_malformed_type_becomes_an_html_response(serve, content_type):
    site = serve({"/": Page(f'<html lang="ru"><h1>{SENTENCE}</h1>'.encode("cp1251"), content_type)})
    assert fetch(site, lambda r: (type(r), r.css("h1::text").get()))[0]["/"] == (
        HtmlResponse,
        SENTENCE,
    )


def test_a_link_beyond_gbk_can_still_be_followed(serve):
    site = serve(
        {"/": Page('<p>当地农民会在下午出售水果</p><a href="/?q=😀中">a</a>'.encode("gb18030"))}
    )
    url = fetch(site, lambda response: response.follow(response.css("a")[0]).url)[0]["/"]
    assert url.endswith(quote("😀中", encoding="gb18030"))


def test_a_rendered_page_is_not_misread_through_its_stale_labels():
    class Browser:
        def process_request(self, request):
            headers = {"Content-Type": "text/html; charset=gbk"}
            body = '<meta charset="gbk"><p>é</p>'
            return HtmlResponse(
                request.url, headers=headers, body=body, encoding="utf-8", flags=["playwright"]
            )

    class Reader(Spider):
        def parse(self, response):
            yield {
                "text": response.css("p::text").get(),
                "findings": provenance_of(response).findings,
            }

    result = crawl(
        Reader, {"DOWNLOADER_MIDDLEWARES": {Browser: 950}}, start_urls=["http://127.0.0.1:9/"]
    )
    assert result.items == [{"text": "é", "findings": ()}]
