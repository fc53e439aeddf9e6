"""Labelled pages: a user's own, or ones made from the demo site's notices."""

import json
import random
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from frostwork.encoding import decode

from crawler.demo_site.texts import NOTICES, Notice

PAGES_PER_LANGUAGE = 8
_SCRIPT = "function show(id) { var box = document.getElementById(id); box.hidden = !box.hidden; }\n"


@dataclass(frozen=True)
class Page:
    body: bytes
    truth: str
    language: str | None
    url: str
    content_type: str | None

    @property
    def text(self) -> str:
        return decode(self.body, self.truth)

    @property
    def media_type(self) -> str:
        return "text/xml" if self.content_type == "text/xml" else "text/html"


def read_pages(location: Path) -> list[Page]:
    """From a folder or a zip file with a manifest.jsonl, which docs/accuracy.md describes."""
    root = location if location.is_dir() else zipfile.Path(location)
    lines = (root / "manifest.jsonl").read_text(encoding="utf-8-sig").splitlines()
    return [
        Page(
            (root / row["file"]).read_bytes(),
            row["truth"],
            row.get("lang"),
            row.get("url") or "https://www.example.com/",
            row.get("content_type"),
        )
        for row in map(json.loads, filter(str.strip, lines))
    ]


def make_pages() -> list[Page]:
    rng = random.Random(1)
    return [
        Page(_html(notice, rng).encode(), "UTF-8", language, "https://www.example.com/", None)
        for language, notice in NOTICES.items()
        for _ in range(PAGES_PER_LANGUAGE)
    ]


def _html(notice: Notice, rng: random.Random) -> str:
    """From 10 to 130 KB and mostly markup, as real pages are."""
    words = re.findall(r"[^\s.,]{1,12}", " ".join([notice.title, *notice.sentences]))

    def phrase(most: int) -> str:
        return " ".join(rng.choices(words, k=rng.randint(1, most)))

    teasers = "".join(
        f'<div class="teaser teaser-{n} grid-item" data-position="{n}"><a class="teaser-link" '
        f'href="/articles/{rng.getrandbits(64):x}.html">'
        f'<img src="/images/{rng.getrandbits(64):x}.jpg" '
        f'width="320" height="180" alt=""></a>'
        f"<script>{_SCRIPT * 3}</script><p>{phrase(6)}</p></div>\n"
        for n in range(rng.randint(20, 240))
    )
    head = f'<meta charset="utf-8"><title>{phrase(3)}</title>'
    body = f"<p>{notice.sentences[0]}</p>\n{teasers}"
    return f"<!DOCTYPE html>\n<html><head>{head}</head><body>{body}</body></html>"
