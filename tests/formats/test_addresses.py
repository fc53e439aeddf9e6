import json

import pytest

from scrapy_charset import repair_text
from tests.formats.documents import garbled, read

DOCUMENTS = {
    "text/plain": str,
    "text/html": "<p>{}</p>".format,
    "application/xml": "<feed><a>{}</a></feed>".format,
    "text/csv": "a,b\n1,{}\n".format,
    "application/json": lambda value: json.dumps({"a": value}),
    "application/x-ndjson": lambda value: json.dumps([value], ensure_ascii=False),
}


@pytest.mark.parametrize("media_type", DOCUMENTS)
@pytest.mark.parametrize(
    "sentence",
    [
        "详情请见https://example.com/a，这是一个新的市场，欢迎大家",
        "https://example.com/a?b=1，这是一个新的市场",
        "请访问www.example.com了解更多新的市场",
        "详情请见https://example.com/a.html了解新的市场",
        "新的市场（https://example.com/a）今天开放，另见https://example.org/b.html",
        "联系我们的邮箱：info@example.com",
        "请下载report.pdf，然后告诉我们。",
        "자세한 내용은 https://example.com에서 확인하세요",
        "Le café “https://example.com/a” est fermé",
    ],
)
def test_a_sentence_that_mentions_an_address_is_restored_to_its_end(sentence, media_type):
    document = DOCUMENTS[media_type]
    assert read(document(garbled(sentence)), media_type) == (document(sentence), "repaired")


def test_a_sentence_goes_on_after_a_url_in_other_damage_too():
    sentence = "详情请见我们的网站https://example.com/a，这是一个新的市场，欢迎大家"
    assert repair_text(garbled(sentence, "GBK")).text == sentence
    assert repair_text(garbled(garbled(sentence))).text == sentence
    escaped = garbled(sentence).encode("ascii", "xmlcharrefreplace").decode()
    assert repair_text(escaped).text == sentence


@pytest.mark.parametrize("media_type", DOCUMENTS)
def test_a_full_stop_ends_a_url_that_has_garbled_letters_of_its_own(media_type):
    document, url = DOCUMENTS[media_type], garbled("https://example.com/wiki/市場")
    before, after = "詳しくはこちら", "。新しい市場が開きます"
    text, _ = read(document(garbled(before) + url + garbled(after)), media_type)
    assert text == document(before + url + after)


@pytest.mark.parametrize("media_type", DOCUMENTS)
@pytest.mark.parametrize(
    "url",
    [
        "https://www.café.com/a",
        "https://example.com/wiki/你好，世界",
        "https://example.com/files/报告（2020）.pdf",
        "https://example.com/find?a=1&amp;q=你好，世界",
        "https://example.com/find?q=node.js教程",
        "https://example.com/wiki/Bose–Einstein",
        "mailto:jean.rené@example.com",
    ],
)
def test_a_url_is_not_cut_short(url, media_type):
    document = DOCUMENTS[media_type](garbled(url))
    assert read(document, media_type) == (document, "clean")


@pytest.mark.parametrize(
    "value", ["报告，2020.pdf", "find?q=你好，世界", "/a/你好。", "café?u=http://a"]
)
def test_punctuation_does_not_make_a_sentence_of_a_file_name_or_a_query(value):
    document = json.dumps({"a": garbled(value)})
    assert read(document, "application/json") == (document, "clean")


def test_an_address_element_is_known_under_any_prefix():
    feed = "<urlset><image:loc>cafÃ© crÃ¨me</image:loc><image:title>{}</image:title></urlset>"
    assert read(feed.format("Le cafÃ©"), "application/xml") == (feed.format("Le café"), "repaired")


@pytest.mark.parametrize(
    "line",
    [
        "INSERT INTO post VALUES (1,'https://example.com/p/1','{0}'),(2,'www.example.com','{0}');",
        "VALUES (1,'see https://example.com/thÃ©',7,'{0}')",
        r"VALUES ('https://example.com/l\'Ã©tÃ©?q=','{0}','a?id=5','{0}')",
        "[url=https://example.com/thÃ©]{0}[/url]",
        "([more](https://example.com/thÃ©_(boisson)),{0})",
        "1|https://example.com/a|{0}",
        """<a href="/l'Ã©tÃ©" name="">{0}</a>""",
        "Name={0}",
    ],
)
def test_a_url_ends_with_the_quotes_or_brackets_that_it_stands_in(line):
    assert read(line.format("MÃ¼nchen"), "text/plain") == (line.format("München"), "repaired")


@pytest.mark.parametrize(
    "path", ["l'été", "Rockin',_café", "Items('thé','café')/crème", "a_(b)_café", "?a[]=b|café"]
)
def test_quotes_and_brackets_of_its_own_do_not_end_a_url(path):
    text = garbled(f"See https://example.com/{path} now")
    assert read(text, "text/plain") == (text, "clean")


@pytest.mark.parametrize("delimiter", ";,|")
@pytest.mark.parametrize(
    "line",
    [
        "1;http://a.com/x;{0}\n",
        "1;http://a.com/x?q=1;{0} {0}",
        "1;www.a.com;12;1.5;;{0};2020/01/02",
        "{0};https://a.com/thÃ©;{0};mailto:a@b.com;{0}",
        "1;http://a.com/x;http://b.com/thÃ©;{0}",
    ],
)
def test_a_url_ends_with_the_delimiter_that_it_opens_after(line, delimiter):
    line = line.replace(";", delimiter)
    assert read(line.format("MÃ¼ller"), "text/plain") == (line.format("Müller"), "repaired")


@pytest.mark.parametrize(
    "line",
    [
        "See http://a.com/x,café;thé now",
        "1;http://a.com/x,café;2",
        "1,http://a.com/x;café,2",
        "1,http://a.com/wiki/Paris,_café,2",
        "1,http://a.com/wiki/A_(b,café),2",
        "1,http://a.com/@48.1,11.5,17z/café,2",
        "1,http://a.com/news,12,café.html,2",
        "1;http://a.com/?a=1&amp;b=2;c=café;2",
        "See&nbsp;http://a.com/x;café or&#32;http://a.com/x;café",
    ],
)
def test_delimiters_of_its_own_do_not_end_a_url(line):
    assert read(garbled(line), "text/plain") == (garbled(line), "clean")
