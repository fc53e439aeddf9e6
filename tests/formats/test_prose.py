import json

import pytest

from scrapy_charset import resolve
from tests.formats.documents import garbled, read

GARBLED, RESTORED = "Le cafÃ© du musÃ©e", "Le café du musée"
SOUND = "<p>Déjà vu — über</p>"


@pytest.mark.parametrize(
    "markup",
    [
        "<p>{}</p>",
        "<title>{}</title>",
        "<IMG ALT='{}'>",
        '<a title = "{}" href="/">',
        '<input placeholder="{}" value="x">',
        '<b aria-label="{}">',
        '<meta name="description" content="{}">',
        '<meta content="{}" property="og:title">',
        '<option value="1">{}</option>',
        '<script type="application/ld+json">{{"name": "{}"}}</script>',
        "<!-- <code> --><p>{}</p>",
        "<p><code>never closed</p><p>{}</p>",
        "<pre>x</pre>{}",
        "<p>1 < 2 {}</p>",
        "<title>The <script> tag</title><p>{}</p>",
        '<![CDATA[ x ]><img data-key="cafÃ©"><p>{}</p>',
        '<noframes><A HREF="/cafÃ©">{}</A></noframes>',
        '<textarea placeholder="{}"></textarea>',
        '<a onclick="a > b">{}</a>',
        "<p>https://example.com/cafÃ© {}</p>",
    ],
)
def test_prose_in_html_is_repaired(markup):
    assert read(SOUND + markup.format(GARBLED)) == (SOUND + markup.format(RESTORED), "repaired")


@pytest.mark.parametrize("damage", [GARBLED, "caf\ufffd", "caf&#65533;"])
@pytest.mark.parametrize(
    "markup",
    [
        "<!-- {} -->",
        '<input value="{}">',
        '<b data-title="{}" class="{}">',
        '<meta name="csrf-token" content="{}">',
        '<meta http-equiv="refresh" content="0; url={}">',
        "<option>{}</option>",
        "<textarea>{}</textarea>",
        "<style>b {{ content: '{}' }}</style>",
        "<script>show('{}')</script>",
        "<pre><b>{}</b></pre>",
        "<kbd>{}</kbd>",
        "<xmp>{}</xmp>",
        "<script><!--<script></script>{}--></script>",
        '<script type="application/json">{{"{}": 1}}</script>',
    ],
)
def test_the_rest_of_html_is_neither_changed_nor_judged(markup, damage):
    page = SOUND + markup.format(damage, damage)
    assert read(page) == (page, "clean")


def test_code_is_restored_on_a_page_that_was_misread_as_a_whole_but_not_its_addresses():
    page = "<h1>{0}</h1><p>{0}.</p><pre>{0}</pre><script>go('/cafÃ©', '{0}')</script>"
    assert read(page.format(GARBLED)) == (page.format(RESTORED), "repaired")


@pytest.mark.parametrize(
    "value",
    ["/cafÃ©", "?q=cafÃ©", "cafÃ©.jpg", "https://example.com/cafÃ©", "renÃ©@example.com"],
)
def test_a_value_that_is_an_address_is_left(value):
    for text, media_type in (
        (json.dumps({"a": value}).replace("/", "\\/"), "application/json"),
        (f"<feed><a>{value}</a></feed>", "application/xml"),
        (f"a,b\n1,{value}\n", "text/csv"),
    ):
        assert read(text, media_type) == (text, "clean")


def test_an_address_in_markup_that_a_value_holds_is_left():
    inner = '<a href="/cafÃ©">{}</a>'
    text, _ = read(json.dumps({"html": inner.format(GARBLED)}), "application/json")
    assert json.loads(text) == {"html": inner.format(RESTORED)}


@pytest.mark.parametrize(
    "spelling",
    [
        "caf&Atilde;&copy;",
        "caf&#195;&#169;",
        "caf&#xC3;&#xa9;",
        "caf&Atilde;©",
        "cafÃ&copy;",
        "caf&Atilde&copy",
        "caf&amp;Atilde;&amp;copy;",
    ],
)
@pytest.mark.parametrize("filler", [0, 2000])
def test_mojibake_is_seen_through_references(spelling, filler):
    page = "<p>word &amp; word</p>" * filler + "<p>Un {} &amp; un th&eacute;</p>"
    assert read(page.format(spelling)) == (page.format("café"), "repaired")


def test_json_that_was_ascii_stays_ascii():
    text, status = read(json.dumps([GARBLED + "\n"]), "application/json")
    assert (text, status) == (json.dumps([RESTORED + "\n"]), "repaired")


@pytest.mark.parametrize(
    ("text", "media_type"),
    [
        ('["Caf\\ufffd"]', "application/json"),
        ('["Caf\\uFFFD"]', "application/json"),
        ("<p>Caf&#65533;", "text/html"),
        ("<p>Caf&#xfffd;", "text/html"),
    ],
)
def test_an_escaped_loss_is_counted_where_it_stands(text, media_type):
    provenance = resolve(text.encode(), media_type).provenance
    assert (provenance.status, provenance.lost_characters) == ("lost", 1)
    assert provenance.lost_positions == (text.index("Caf") + 3,)


@pytest.mark.parametrize(
    ("media_type", "url"),
    [("text/javascript", None), ("text/css", None), ("text/plain", "https://a.example/robots.txt")],
)
def test_scripts_style_sheets_and_robots_txt_have_no_prose(media_type, url):
    text = f"/* {GARBLED} \ufffd */"
    assert read(text, media_type, url) == (text, "clean")


def test_an_invalid_byte_outside_the_prose_is_reported_and_is_no_loss():
    provenance = resolve(
        SOUND.encode() + b"<!-- \xe2\x80 -->", "text/html; charset=utf-8"
    ).provenance
    assert (provenance.status, provenance.findings) == ("clean", ("invalid-bytes",))


@pytest.mark.parametrize(
    "unit", ["<a b='", "<!--", "<code>", "<![CDATA[", "&amp;", '"\\', "<script>", "[[", "=", "a:/"]
)
@pytest.mark.parametrize("media_type", ["text/html", "text/xml", "application/json", "text/csv"])
def test_a_construct_that_never_closes_is_read_to_its_end(unit, media_type):
    """Time that grew with the square of this length would be hours."""
    rest = unit * 100_000
    assert read(f'"{GARBLED}",\n{rest}', media_type)[0] == f'"{RESTORED}",\n{rest}'


@pytest.mark.parametrize("worn", ["Ð´Ð»Ñ&quot; Ð½Ð°Ñ", "Ð¿Ð¾Ñ&quot;Ð´Ð°"])
def test_an_escaped_quote_inside_a_worn_word_stays_escaped(worn):
    text, _ = read(f'<img alt="{GARBLED} {worn}">')
    assert (RESTORED in text, text.count('"'), text.count("&quot;")) == (True, 2, 1)


def test_a_backslash_that_a_two_byte_character_swallowed_is_not_let_loose():
    swallowed = "Le caf\xe9\\ de la gare \xe9tait pr\xe8s du mus\xe9e".encode("latin-1").decode(
        "gbk"
    )
    text, _ = read(json.dumps([swallowed], ensure_ascii=False), "application/json")
    assert json.loads(text) == [swallowed]


@pytest.mark.parametrize("start", ["[", "[1, ", ")]}',\n[", "for(;;);[", "show(["])
def test_json_is_known_by_its_start_under_any_type(start):
    text = '{{"cafÃ©": "{}"}}]'
    assert read(start + text.format(GARBLED), "text/plain")[0] == start + text.format(RESTORED)


def test_a_table_is_known_by_its_url():
    text = "a,b\n/cafÃ©,{}\n"
    assert read(text.format(GARBLED), "text/plain", "https://a.example/a.csv?v=1") == (
        text.format(RESTORED),
        "repaired",
    )


@pytest.mark.parametrize("start", ["[[Main]] ", "[1, 2] see also ", '{"debug":1}<br>'])
@pytest.mark.parametrize("media_type", ["text/plain", "text/html"])
def test_text_that_only_starts_like_json_is_prose(start, media_type):
    assert read(start + GARBLED, media_type) == (start + RESTORED, "repaired")


@pytest.mark.parametrize(
    "kept",
    [
        {"url": "https://a.example/find?q=cafÃ© crÃ¨me"},
        {"path": "/a/cafÃ© crÃ¨me.pdf"},
        {"ids": ["cafÃ©-a", "thÃ©Ã¢tre-b", "crÃ¨me-c"]},
    ],
)
def test_the_key_marks_an_address_with_spaces_and_each_member_of_a_list(kept):
    def document(text):
        return json.dumps([kept, text, {"tags": ["a", text]}], ensure_ascii=False)

    assert read(document(GARBLED), "application/json") == (document(RESTORED), "repaired")


def test_a_column_of_a_csv_response_is_known_by_its_name():
    table = '\nn,,"slug",name\r\n,"a,\nb",cafÃ©-crÃ¨me,{0}\r\n2,,thÃ©Ã¢tre,{0}\r\n'
    assert read(table.format("CrÃ¨me"), "text/csv") == (table.format("Crème"), "repaired")


def test_escapes_are_read_in_utf16_too():
    result = resolve(json.dumps({"a": GARBLED}).encode("utf-16"), "application/json")
    assert json.loads(result.text) == {"a": RESTORED}


def test_an_escape_does_not_hide_a_second_kind_of_damage_in_a_line():
    feed = "<a>{} &lt;b&gt; {}</a>"
    german = "Die Händler verkaufen Äpfel, Käse und Gemüse, solange der Vorrat für alle reicht."
    russian = "В субботу рядом с вокзалом откроется новый рынок."
    damaged = feed.format(garbled(german), garbled(russian, "windows-1251"))
    assert read(damaged, "application/xml") == (feed.format(german, russian), "repaired")
