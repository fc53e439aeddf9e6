"""Documents made at random, with garbled text in their prose and in every other place."""

import csv
import html
import io
import json

from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import resolve
from scrapy_charset.decoding import decode

LANGUAGES = ("fr", "de", "pl", "ru", "el", "ja", "zh", "ko")
MARKUP = ("", "", " & co", ' "so"', " <b>", " a\\b", " it's", " ]] >", "; x, y", "\nnext")
# Their second byte in Shift_JIS is a backslash, a bracket or a bar.
TRAIL_BYTES = "来週の天気予報と価格表、評価はポイント、機能とソフト"


def read(text, media_type="text/html", url=None):
    result = resolve(text.encode(), f"{media_type}; charset=utf-8", url)
    return result.text, result.provenance.status


def garbled(text, written="UTF-8"):
    return decode(encode(text, written), "windows-1252")


def sentence(rng):
    return rng.choice(NOTICES[rng.choice(LANGUAGES)].sentences)


def prose(rng):
    """Sound, garbled, worn or cut, and then followed by something that needs an escape."""
    text = sentence(rng)
    damaged = rng.choice(
        (
            text,
            garbled(text),
            garbled(garbled(text)),
            garbled(text).replace("\xa0", " ").replace("\x81", "?"),
            garbled(text)[: rng.randrange(5, 40)],
            garbled(TRAIL_BYTES, "Shift_JIS"),
            garbled(NOTICES["ru"].sentences[0], "windows-1251"),
        )
    )
    return damaged + rng.choice(MARKUP)


def token(rng):
    return garbled(rng.choice(("café", "рынок", "市場", "été-à-noël")))


def address(rng):
    return rng.choice(("https://example.com/", "/", "../a?q=", "//example.com/")) + token(rng)


def escaped(text, rng):
    """With some of the characters beyond ASCII as references."""
    share = rng.choice((0, 0, 0.5, 1))
    return "".join(
        rng.choice(("&#{};", "&#x{:x};")).format(ord(c))
        if c >= "\xa0" and rng.random() < share
        else html.escape(c)
        for c in text
    )


def json_value(rng, depth=0):
    if depth < 3 and rng.random() < 0.7 - depth / 5:
        values = [json_value(rng, depth + 1) for _ in range(rng.randrange(4))]
        keys = ("café", garbled("café"), token(rng), "note")
        return rng.choice((values, dict(zip(keys, values, strict=False))))
    return rng.choice((prose(rng), prose(rng), address(rng), 1.5, None))


def json_document(rng):
    value = {"data": json_value(rng), "next": address(rng), "title": prose(rng)}
    return json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice((None, 1)))


def html_document(rng):
    def element():
        text = escaped(prose(rng), rng)
        return rng.choice(
            (
                f"<p>{text}</p>",
                f"<a href='{address(rng)}' title=\"{text}\">{text}</a>",
                f'<img srcset="{address(rng)} 2x" alt="{text}" id="{token(rng)}">',
                f'<input name="{token(rng)}" value="{text}" placeholder="{text}">',
                f"<textarea>{text}</textarea>",
                f"<select><option>{text}</option></select>",
                f'<div style="background:url({address(rng)})">{text}</div>',
                f"<!-- <code> {token(rng)} -->",
                f'<script>fetch("{address(rng)}")</script>',
                f"<style>b {{ content: '{token(rng)}' }}</style>",
            )
        )

    return f"<html><body>{''.join(element() for _ in range(rng.randint(1, 8)))}</body></html>"


def xml_document(rng):
    def item():
        inside = prose(rng).replace("]]", "]").replace("\x85", "")
        text = rng.choice((escaped(inside, rng), f"<![CDATA[{inside}]]>"))
        return f'<item key="{token(rng)}"><title>{text}</title><loc>{address(rng)}</loc></item>'

    return f'<?xml version="1.0"?><feed>{"".join(item() for _ in range(rng.randint(1, 6)))}</feed>'


def csv_document(rng, delimiter):
    rows = [("id", "note", "page")]
    rows += [(number, prose(rng), address(rng)) for number in range(rng.randint(1, 8))]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()
