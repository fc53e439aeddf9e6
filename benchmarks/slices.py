"""Turn labelled pages into slices of cases whose right text is known."""

import codecs
import random
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from frostwork.encoding import codec_name, decode
from parsel import Selector

from benchmarks.pages import Page

WESTERN = ("windows-1252", "windows-1252", "windows-1252", "ISO-8859-15")
CENTRAL = ("windows-1250", "ISO-8859-2")
BALTIC = ("windows-1257", "ISO-8859-13")
# The legacy encodings that sites in each language really used.
LEGACY_BY_LANGUAGE = {
    **dict.fromkeys(
        ["en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "fi", "ca", "gl", "is"],
        WESTERN,
    ),
    **dict.fromkeys(["pl", "cs", "sk", "hu", "hr", "ro", "sl"], CENTRAL),
    **dict.fromkeys(["lt", "lv", "et"], BALTIC),
    "ru": ("windows-1251", "windows-1251", "KOI8-R"),
    "uk": ("windows-1251", "KOI8-U"),
    "bg": ("windows-1251",),
    "el": ("windows-1253", "ISO-8859-7"),
    "tr": ("windows-1254",),
    "he": ("windows-1255",),
    "ar": ("windows-1256",),
    "th": ("windows-874",),
    "ja": ("Shift_JIS", "EUC-JP"),
    "ko": ("EUC-KR",),
    "zh": ("GBK", "GBK", "Big5"),
}
JUNK_LABELS = ("0ff", "on", "no", "none", "zh-ch", "en_us", "_CHARSET", "{charset}", "binary")
DECLARATION = re.compile(rb"(?i)<meta\b[^<>]*charset[^<>]*>|<\?xml\b[^<>]*>")
FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")
HEAD = re.compile(rb"(?i)<head\b[^<>]*>")
TITLE = re.compile(rb"(?i)<title[^<>]*>([^<]{4,120})</title>")
READER_TEXT = (
    "//text()[not(ancestor::script or ancestor::style or ancestor::textarea or ancestor::select)]"
)
URL = re.compile(r"https?://[^ \t\r\n]+")


def reader_text(page: str) -> str:
    """Found by lxml, so that the product does not judge itself."""
    return URL.sub("", "\n".join(Selector(page, type="html").xpath(READER_TEXT).getall()))


@dataclass(frozen=True)
class Case:
    page: Page
    body: bytes
    content_type: str
    expected: str
    has_garbled_addresses: bool = False  # which must stay, so only what a reader sees counts

    def accepts(self, text: str | None) -> bool:
        """The whole text must match; a U+FFFD in `expected` stands for a cut character."""
        if text is None:
            return False
        text, expected = (t.replace("\ufeff", "") for t in (text, self.expected))
        if self.has_garbled_addresses:
            return reader_text(text) == reader_text(expected)
        before, cut, after = expected.partition("\ufffd")
        if not cut:
            return text == expected
        gap = len(text) - len(before) - len(after)
        return 0 <= gap <= 3 and text.startswith(before) and text.endswith(after)


def transcoded(page: Page, rng: random.Random) -> Page | None:
    """The UTF-8 page as a site in its language would have served it in a legacy encoding."""
    if page.language not in LEGACY_BY_LANGUAGE:
        return None
    encoding = rng.choice(LEGACY_BY_LANGUAGE[page.language])
    text = page.text.replace("\ufeff", "")
    body = text.encode(str(codec_name(encoding)), "xmlcharrefreplace")
    escaped = body.count(b"&#") - text.count("&#")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if escaped > 0.05 * non_ascii or "\ufffd" in decode(body, encoding):
        return None
    if encoding not in WESTERN and len(FOREIGN_LETTER.findall(text)) < 20:
        return None  # too few letters to trust the page's language tag
    return replace(page, body=body, truth=encoding)


def labelled(page: Page, header: str | None, meta: str | None) -> Case:
    """The page with its own declarations removed and the given ones put in."""
    body = DECLARATION.sub(b"", page.body.removeprefix(codecs.BOM_UTF8))
    if meta and page.media_type == "text/xml":
        body = f'<?xml version="1.0" encoding="{meta}"?>'.encode() + body
    elif meta:
        at = head.end() if (head := HEAD.search(body, 0, 900)) else 0
        tag = f'<meta http-equiv="Content-Type" content="text/html; charset={meta}">'
        body = body[:at] + tag.encode() + body[at:]
    content_type = page.media_type + (f"; charset={header}" if header else "")
    return Case(page, body, content_type, decode(body, page.truth))


def lie(page: Page, rng: random.Random) -> str:
    """A wrong label that a server or a template really has: a default or a neighbour."""
    pool = ["ISO-8859-1", "ISO-8859-1", "UTF-8", "UTF-8"]
    pool += sorted(set(LEGACY_BY_LANGUAGE.get(page.language or "", ())))
    text = page.text
    wrong = {label for label in set(pool) if decode(page.body, label) != text}
    return rng.choice([label for label in pool if label in wrong])


def title_only(page: Page) -> Page | None:
    title = TITLE.search(page.body)
    if not title or sum(c > "\x7f" for c in decode(title[1], page.truth)) < 2:
        return None
    body = b"<html><head><title>" + title[1].strip(b" \t\r\n") + b"</title></head></html>"
    return replace(page, body=body, content_type=None)


def cut_character(page: Page, rng: random.Random) -> Case | None:
    case = labelled(page, None, None)
    ends = [m.end() for m in re.finditer(rb"[\xc2-\xef][\x80-\xbf]+(?=[ <])", case.body)]
    if len(ends) < 10:
        return None
    end = rng.choice(ends)
    body = case.body[: end - 1] + case.body[end:]
    return replace(case, body=body, expected=body.decode("utf-8", "replace"))


def mixed(page: Page, rng: random.Random) -> Case | None:
    """A legacy page with a block in UTF-8, or a UTF-8 page with a block left in legacy."""
    mostly_utf8 = rng.random() < 0.5
    label = "UTF-8" if mostly_utf8 else page.truth
    case = labelled(page, label, label)
    tags = [m.end() for m in re.finditer(rb"[\x80-\xff][^<]*(?=<)", case.body)]
    if len(tags) < 12:
        return None
    first = rng.randrange(1, len(tags) * 2 // 3)
    start, end = tags[first], tags[first + len(tags) // 4]
    parts = (case.body[:start], case.body[start:end], case.body[end:])
    body = b"".join(
        decode(part, page.truth).encode() if (index == 1) != mostly_utf8 else part
        for index, part in enumerate(parts)
    )
    return replace(case, body=body)


def double_encoded(page: Page, rng: random.Random) -> Case | None:
    """The page misread once through a single-byte table and then saved as UTF-8."""
    case = labelled(page, "UTF-8", "UTF-8")
    misread_as = "windows-1252"
    if page.truth == "UTF-8" and page.language in ("ru", "uk", "bg") and rng.random() < 0.5:
        misread_as = "windows-1251"
    if page.truth in WESTERN or sum(c > "\x7f" for c in case.expected) < 20:
        return None
    misread = decode(case.body, misread_as)
    return (
        None
        if misread == case.expected
        else replace(case, body=misread.encode(), has_garbled_addresses=True)
    )


def double_encoded_field(page: Page) -> Case | None:
    case = labelled(page, "UTF-8", "UTF-8")
    title = TITLE.search(case.body)
    if not title or title[1].isascii():
        return None
    garbled = decode(title[1], "windows-1252").encode()
    return replace(case, body=case.body[: title.start(1)] + garbled + case.body[title.end(1) :])


def spread(pages: list[Page], rng: random.Random) -> list[Page]:
    """Order pages so that any prefix covers encodings and languages evenly."""
    groups: dict[tuple[str, str | None], list[Page]] = defaultdict(list)
    for page in rng.sample(pages, len(pages)):
        groups[page.truth, page.language].append(page)
    ranked = [(rank, rng.random(), p) for group in groups.values() for rank, p in enumerate(group)]
    return [page for *_, page in sorted(ranked, key=lambda row: row[:2])]


def build_slices(real: list[Page], size: int, seed: int) -> dict[str, list[Case]]:
    rng = random.Random(seed)
    foreign = [p for p in real if not labelled(p, None, None).body.isascii()]
    utf8 = spread([p for p in foreign if p.truth == "UTF-8"], rng)
    native = [p for p in foreign if p.truth != "UTF-8"]
    legacy = spread(native + [t for p in utf8 if (t := transcoded(p, rng))], rng)
    either = spread(legacy + utf8[: len(utf8) // 2], rng)
    titles = list({t.body: t for p in legacy if (t := title_only(p))}.values())

    def take(pages: list[Page], make: Callable[[Page], Case | None]) -> list[Case]:
        cases = []
        for page in pages:
            if case := make(page):
                cases.append(case)
            if len(cases) == size:
                break
        return cases

    return {
        "as-served": [Case(p, p.body, p.content_type or "text/html", p.text) for p in real],
        "honest-utf8": take(utf8, lambda p: labelled(p, "UTF-8", "UTF-8")),
        "honest-legacy": take(legacy, lambda p: labelled(p, p.truth, p.truth)),
        "unlabelled": take(legacy, lambda p: labelled(p, None, None)),
        "junk-label": take(legacy, lambda p: labelled(p, rng.choice(JUNK_LABELS), None)),
        "header-lies": take(either, lambda p: labelled(p, lie(p, rng), p.truth)),
        "meta-lies": take(either, lambda p: labelled(p, None, lie(p, rng))),
        "both-lie": take(either, lambda p: labelled(p, lie(p, rng), lie(p, rng))),
        "short-honest": take(titles, lambda p: labelled(p, None, p.truth)),
        "short-unlabelled": take(titles, lambda p: labelled(p, None, None)),
        "short-lied": take(titles, lambda p: labelled(p, lie(p, rng), None)),
        "cut-character": take(utf8, lambda p: cut_character(p, rng)),
        "mixed": take(legacy, lambda p: mixed(p, rng)),
        "double-encoded": take(either, lambda p: double_encoded(p, rng)),
        "double-field": take(utf8, double_encoded_field),
    }
