"""Every part of Scrapy that reads a response, for every way in which we change one."""

import codecs
import gzip
import io
import json
import warnings
from email.message import Message
from urllib.parse import quote
from xml.etree import ElementTree

import lxml.etree
import lxml.html
import pytest
from PIL import Image
from scrapy import FormRequest, Request, Spider
from scrapy.exceptions import ScrapyDeprecationWarning
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CSVFeedSpider, SitemapSpider, XMLFeedSpider
from w3lib.encoding import html_to_unicode

from crawler.demo_site.server import Page
from scrapy_charset import original_body, provenance_of
from tests.crawling import STOCK, crawl, download, fetch, scrapy_process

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


def address(fault):
    """What the word comes to in an address. Decoding mends it, but a repair leaves it alone."""
    return WORD.encode().decode("latin-1") if fault is double_encoded else WORD


def html(extra=""):
    head = f'<head><meta charset="iso-8859-1">{extra}</head>'
    return f"<html>{head}<body><h1>{SENTENCE}</h1></body></html>"


def submission(response, callback):
    with warnings.catch_warnings():  # the newest Scrapy deprecates the method itself
        warnings.filterwarnings("ignore", ".*from_response", ScrapyDeprecationWarning)
        return FormRequest.from_response(response, callback=callback)


def header_charset(response):
    message = Message()
    message["Content-Type"] = response.headers["Content-Type"].decode()
    return message.get_content_charset()


def test_the_header_and_the_declaration_each_give_the_text(serve, fault):
    response = fetch(serve({"/": page(fault, html())}), lambda response: response)[0]["/"]
    assert response.body.decode(header_charset(response)) == response.text
    assert int(response.headers.get("Content-Length", len(response.body))) == len(response.body)
    assert html_to_unicode(None, response.body)[1] == response.text
    assert provenance_of(response).meta.raw == "iso-8859-1"
    if fault is not unknown_to_libxml2:
        assert lxml.html.fromstring(response.body).findtext(".//h1") == SENTENCE


def test_the_header_keeps_its_other_parameters_and_a_trial_changes_nothing(serve):
    served = Page(html().encode("cp1251"), "text/html; charset=latin1; level=1")
    site = serve({"/": served})
    seen = [
        fetch(site, lambda r: (r.headers["Content-Type"], r.body == served.body), settings)[0]["/"]
        for settings in ({}, {"CHARSET_AUDIT_ONLY": True})
    ]
    assert seen == [
        (b"text/html; charset=windows-1251; level=1", False),
        (served.content_type.encode(), True),
    ]


def test_lost_positions_follow_a_corrected_label(serve):
    site = serve({"/": Page(html().replace("новый", "нов\ufffdй").encode())})
    marks = fetch(site, lambda r: [r.text[n] for n in provenance_of(r).lost_positions])[0]["/"]
    assert marks == ["\ufffd"]


def test_text_body_encoding_and_selectors_agree(serve, fault):
    served = page(fault, html(f'<base href="/{WORD}/">'))
    site = serve({"/": served})
    response = fetch(site, lambda response: response)[0]["/"]
    assert response.css("h1::text").get() == SENTENCE
    assert response.body.decode(response.encoding).lstrip("\ufeff") == response.text
    assert response.urljoin("x") == site.url(f"/{quote(address(fault))}/x")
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
            yield submission(response, self.done)

        def done(self, response):
            pass

    extra = f'<a href="/followed?q={WORD}">a</a><a href="/extracted?q={WORD}">b</a>'
    extra += f'<form action="/form" method="post"><input name="q" value="{WORD}"></form>'
    site = serve({"/": page(fault, html(extra))})
    crawl(Follower, start_urls=[site.url()])
    query = f"q={quote(address(fault), encoding=FAULTS[fault])}"
    assert {(f"/followed?{query}", b""), (f"/extracted?{query}", b"")} < set(site.requests)
    assert ("/form", query.encode()) in site.requests


def test_a_meta_refresh_is_followed(serve, fault):
    site = serve({"/": page(fault, html(f'<meta http-equiv="refresh" content="0; url=/{WORD}">'))})
    fetch(site, id)
    assert site.requests[1][0] == f"/{quote(address(fault))}"


def test_json_and_jmespath(serve, fault):
    site = serve({"/": page(fault, f'{{"note": "{SENTENCE}"}}', "application/json")})
    values, _ = fetch(
        site,
        lambda r: (r.json()["note"], r.jmespath("note").get(), json.loads(r.body)["note"]),
        {"JSONVALIDATION_ENABLED": True},
    )
    assert values["/"] == (SENTENCE,) * 3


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


def test_xml_parsers_read_the_body(serve, fault):
    text = f'<?xml version="1.0" encoding="iso-8859-1"?><rss>{SENTENCE}</rss>'
    body = fetch(serve({"/": page(fault, text, "text/xml")}), lambda r: r.body)[0]["/"]
    assert ElementTree.fromstring(body).text == lxml.etree.fromstring(body).text == SENTENCE


JAPANESE = "駅の近くに新しい市場が開きます"


@pytest.mark.parametrize(
    ("label", "codec", "sentence"),
    [
        ("UTF-16", "utf-16", SENTENCE),
        ("cp850", "cp850", "Der neue Markt öffnet früh, für Groß und Klein"),
        ("EUC-JP", "euc_jp", JAPANESE),
        ("ISO-2022-JP", "iso2022_jp", JAPANESE),
        ("macintosh", "mac_roman", "Der neue Markt öffnet früh, für Groß und Klein"),
        ("x-mac-cyrillic", "mac_cyrillic", SENTENCE),
        ("ISO-8859-1", "cp1252", "Le café coûte 2 € au marché"),
        ("utf8", "utf-8", SENTENCE),
    ],
)
def test_an_honest_feed_reaches_every_xml_reader(serve, label, codec, sentence):
    class Feed(XMLFeedSpider):
        def parse_node(self, response, node):
            parsed = [p.fromstring(response.body)[0].text for p in (ElementTree, lxml.etree)]
            return {"texts": {node.xpath("text()").get(), *parsed}}

    text = f'<?xml version="1.0" encoding="{label}"?><rss><item>{sentence}</item></rss>'
    site = serve({"/": Page(text.encode(codec), "application/rss+xml")})
    assert crawl(Feed, start_urls=[site.url()]).items == [{"texts": {sentence}}]


def test_xhtml_has_both_of_its_labels_corrected_and_keeps_its_encoding(serve):
    text = f'<?xml version="1.0" encoding="utf-8"?>\n{html().replace(SENTENCE, JAPANESE)}'
    site = serve({"/": Page(text.encode("euc_jp"))})
    seen = fetch(site, lambda r: (r.encoding, r.text.count('"euc-jp"'), JAPANESE in r.text))[0]
    assert seen["/"] == ("euc_jp", 2, True)


def test_json_gets_a_charset_only_if_a_reader_could_take_another(serve):
    plain, quoting = f'["{SENTENCE}"]', f'["<meta charset=gbk>{SENTENCE}"]'
    site = serve(
        {
            "/plain": Page(plain.encode(), "application/json"),
            "/quoting": Page(quoting.encode(), "application/json"),
        }
    )
    assert fetch(site, lambda r: (r.text, header_charset(r)))[0] == {
        "/plain": (plain, None),
        "/quoting": (quoting, "utf-8"),
    }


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
    assert site.requests[1][0] == f"/{quote(address(fault))}"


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
    assert (SENTENCE in first[0], first[1]) == (True, plain.body)
    stored = fetch(site, lambda r: (r.headers["Content-Type"].decode(), r.body), settings | STOCK)
    assert stored[0]["/"] == (plain.content_type, plain.body)
    assert len(site.requests) == 1


def test_awaited_requests(serve, fault):
    class Awaiting(Spider):
        async def parse(self, first):
            response = await download(self.crawler, Request(first.url))
            yield {"text": response.css("h1::text").get()}

    assert crawl(Awaiting, start_urls=[serve({"/": page(fault, html())}).url()]).items == [
        {"text": SENTENCE}
    ]


def test_where_the_bytes_are_kept_the_record_is_true_of_the_text(serve, fault):
    class Awaiting(Spider):
        async def parse(self, first):
            request = Request(
                first.urljoin("/file"), NO_CALLBACK, meta={"handle_httpstatus_all": True}
            )
            yield {"response": await download(self.crawler, request)}

    served = page(fault, html())
    site = serve({"/": Page(b""), "/file": served})
    result = crawl(Awaiting, start_urls=[site.url()])
    response = result.items[0]["response"]
    provenance = provenance_of(response)
    assert response.body == served.body
    assert provenance.status == ("clean" if SENTENCE in response.text else "lost")
    assert (provenance.repairs, provenance.repair_skipped) == ((), "download")
    assert result.stats[f"charset/status/{provenance.status}"] == 1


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
        def parse(self, response):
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
    [item] = crawl(Downloader, settings, start_urls=[site.url("/image")]).items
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
