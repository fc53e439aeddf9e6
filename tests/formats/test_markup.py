"""The tokeniser reads HTML and XML as lxml does, and a feed's format does not change its repair."""

import csv
import io
import json
import random
import re

import pytest
from lxml import etree
from scrapy.exporters import CsvItemExporter, JsonItemExporter, XmlItemExporter

from scrapy_charset import resolve
from scrapy_charset.formats import escapes
from scrapy_charset.formats.addresses import is_address
from scrapy_charset.formats.prose import Format, prose_of
from tests.formats import documents
from tests.formats.documents import garbled, read

GARBLED, RESTORED = "Le cafÃ© du musÃ©e", "Le café du musée"
ELEMENTS = "p b script SCRIPT style textarea title Title xmp iframe noembed noframes noscript"
SOUP = [
    *(form.format(name) for name in ELEMENTS.split() for form in ("<{}>", "</{}>", "</{} ", "<{}")),
    *["<!--", "-->", "--!>", "<!-->", "<!--->", "<!--!>", "<![CDATA[", "]]>", "<?", "<!", "</"] * 2,
    *["<img ", "<i alt=", " alt=", " TITLE = ", " class=", "<", ">", "/", "/>", "=", '"', "'"] * 4,
    *["</>", "<plaintext>", "<!doctype ", "-", " ", "\n", "\f", "\t", "x", "1"],
]
REFERENCES = (
    "&copy &copy; &not &notin; &notit; &AElig &euro &euro; &#233 &#xE9; &#150; &# & x 1 = ;"
)
NAMES = "name style option code script title textarea url link loc id slug page_id"
seeds = pytest.mark.parametrize("seed", range(3))
with_html5 = pytest.mark.skipif(etree.LIBXML_VERSION < (2, 14), reason="it has rules of its own")


def soup(rng):
    """Each of its ideographs is different, and so shows where a parser has put it."""
    pieces = (
        rng.choice((*rng.sample(SOUP, 2), chr(0x4E00 + n))) for n in range(rng.randint(1, 40))
    )
    return "<body>" + "".join(pieces)


def ideographs(texts):
    return sorted(re.findall("[\u4e00-\u9fff]", "".join(texts)))


def without_addresses(values):
    return [value for value in values if not is_address(value, 0, len(value))]


def parsed(page):
    return etree.fromstring(page.encode(), etree.HTMLParser(encoding="utf-8"))


def prose_in(text, form):
    return [escapes.read(text[start:end], syntax) for start, end, syntax, _ in prose_of(text, form)]


@seeds
@with_html5
def test_html_has_its_prose_and_its_code_where_lxml_finds_them(seed):
    rng = random.Random(seed)
    for page in (soup(rng) for _ in range(2000)):
        root = parsed(page)
        texts = root.xpath("//text()[not(parent::style or parent::textarea or parent::script)]")
        values = without_addresses(root.xpath("//@alt | //@title"))
        code = without_addresses(re.split("['\"\n]", "\n".join(root.xpath("//script/text()"))))
        assert ideographs(prose_in(page, Format.HTML)) == ideographs(texts + values + code), page
        verbatim = (page[f.start : f.end] for f in prose_of(page, Format.HTML) if f.verbatim)
        assert "<xmp" in page or ideographs(verbatim) == ideographs(code), page


@seeds
@with_html5
@pytest.mark.parametrize(
    "form", ["<p>{}</p>", "<title>{}</title>", "<noframes>{}</noframes>", '<img alt="{}">']
)
def test_references_are_read_as_lxml_reads_them(seed, form):
    rng = random.Random(seed)
    for _ in range(200):
        page = form.format("é " + "".join(rng.choices(REFERENCES.split(), k=5)))
        assert prose_in(page, Format.HTML) == parsed(page).xpath("//text() | //@alt")


def xml_element(rng, marks, depth=0):
    def content():
        mark = next(marks)
        inner = xml_element(rng, marks, depth + 1) if depth < 3 else ""
        return rng.choice(
            (
                f"{mark} > ",
                f"<![CDATA[<!-- {mark} ]> ]]]>",
                f"<!--> <a>{mark} -->",
                f"<?note {mark} > <b> ?>",
                inner,
                inner,
            )
        )

    name = rng.choice(("script", "style", "title", "option", "pre", "_a", next(marks), "élan"))
    attribute = rng.choice(("", f' note="{next(marks)} />"', f" {next(marks)} = '\"{next(marks)}'"))
    inside = "".join(content() for _ in range(rng.randrange(4)))
    return f"<{name}{attribute}>{inside}</{name}\n>" if inside else f"<{name}{attribute}/>"


@seeds
def test_xml_has_its_prose_where_lxml_finds_texts_and_attributes(seed):
    rng = random.Random(seed)
    doctypes = ("", "<!DOCTYPE 一 [<!-- ' 一 ]> --><!ELEMENT 一 ANY><!ENTITY % a '<!--一'>]>")
    for _ in range(200):
        element = xml_element(rng, map(chr, range(0x4E01, 0x9FFF)))
        text = f'<?xml version="1.0"?>{rng.choice(doctypes)}<root>{element}</root>'
        expected = etree.fromstring(text.encode()).xpath("//text() | //@*")
        assert ideographs(prose_in(text, Format.XML)) == ideographs(expected), text


@pytest.mark.parametrize(
    "markup",
    [
        "<r><style>{}</style></r>",
        "<r><option>{}</option></r>",
        "<r><code>{}</code></r>",
        "<r><link/>{}</r>",
        "<r><id>1</id><value>{}</value></r>",
        '<r xmlns:a="urn:cafÃ©" key="cafÃ©" sku="cafÃ©" a:description="{}"/>',
        "<r><Ãœbersicht>{}</Ãœbersicht></r>",
        '<!DOCTYPE r [<!ENTITY Ãœber "{}">]><r>&Ãœber;</r>',
        "<rss><guid>cafÃ© crÃ¨me</guid><title>{}</title></rss>",
        '<html><input value="cafÃ©"/><style>/* cafÃ© */</style><p>{}</p></html>',
        '<!DOCTYPE html><nav data-key="cafÃ©">{}</nav>',
    ],
)
def test_in_xml_values_are_repaired_and_names_and_references_stay(markup):
    text = '<?xml version="1.0"?>' + markup
    assert read(text.format(GARBLED), "application/xml") == (text.format(RESTORED), "repaired")


@pytest.mark.parametrize("start", ['\n<?xml version="1.0"?><items>', '<rss version="2.0">'])
def test_a_feed_is_xml_even_if_it_is_sent_as_html(start):
    feed = start + "<description><![CDATA[{}]]></description>"
    assert read(feed.format(GARBLED)) == (feed.format(RESTORED), "repaired")


def exported(exporter_class, items):
    exporter = exporter_class(file := io.BytesIO())
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def items_in_xml(text):
    return [
        {part.tag: [value.text for value in part] or part.text for part in item}
        for item in etree.fromstring(text.encode())
    ]


FEEDS = {
    "application/json": (JsonItemExporter, json.loads),
    "application/xml": (XmlItemExporter, items_in_xml),
    "text/csv": (CsvItemExporter, lambda text: list(csv.DictReader(io.StringIO(text, newline="")))),
}


def repaired_items(items, media_type):
    exporter_class, load = FEEDS[media_type]
    result = resolve(exported(exporter_class, items), f"{media_type}; charset=utf-8")
    return load(result.text), result.provenance.status


def any_value(rng):
    text, address, token = documents.prose(rng), documents.address(rng), documents.token(rng)
    return rng.choice(
        (
            text,
            token,
            address,
            f"{token} {token}",
            f"{token}\n{address}",
            f"{documents.sentence(rng)}\n{text}",
            f'<a href="{address}" class="x">{token}</a>',
        )
    )


@seeds
def test_the_same_items_give_the_same_result_in_each_of_scrapys_feeds(seed):
    rng = random.Random(seed)
    statuses = set()
    for _ in range(30):
        chosen = rng.sample(NAMES.split(), 3)
        items = [{name: any_value(rng) for name in chosen} for _ in range(rng.randint(1, 3))]
        as_json, as_xml, as_csv = (repaired_items(items, media_type) for media_type in FEEDS)
        assert as_json == as_xml == as_csv
        statuses.add(as_json[1])
    assert "repaired" in statuses


@seeds
def test_a_long_value_is_cut_into_the_same_fields_in_each_feed(seed):
    def fields(exporter_class, form, text):
        feed = exported(exporter_class, [{"a": "1", "b": text}]).decode()
        return [field for field in prose_in(feed, form) if not field.isascii()]

    rng = random.Random(seed)
    for _ in range(30):
        text = " ".join(any_value(rng) for _ in range(30)).replace("\n", " ")
        assert fields(JsonItemExporter, Format.JSON, text) == fields(
            XmlItemExporter, Format.XML, text
        )
        assert fields(JsonItemExporter, Format.JSON, text) == fields(
            CsvItemExporter, Format.CSV, text
        )


@pytest.mark.parametrize("media_type", ["application/json", "application/xml"])
def test_the_members_of_a_list_stand_under_its_name(media_type):
    def items(word):
        return [{"slugs": [garbled("thé"), garbled("crème")], "tags": ["a", word]}]

    assert repaired_items(items(garbled("café")), media_type) == (items("café"), "repaired")
