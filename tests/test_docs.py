import doctest
import pkgutil
import re
from importlib import import_module

import pytest

import scrapy_charset
import scrapy_charset_aliases
from scrapy_charset import Finding, resolve
from scrapy_charset.components.settings import SETTINGS
from tests.crawling import ROOT


def test_the_examples_in_docstrings_hold():
    results = [
        doctest.testmod(import_module(module.name))
        for package in (scrapy_charset, scrapy_charset_aliases)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    assert sum(result.attempted for result in results) > 5
    assert sum(result.failed for result in results) == 0


def names_in_source(pattern):
    sources = (ROOT / "middlewares/scrapy_charset/components").glob("*.py")
    return {name for path in sources for name in re.findall(pattern, path.read_text("utf-8"))}


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", SETTINGS),
        ("settings.md", names_in_source(r'meta\.get\("(charset_\w+)')),
        (
            "settings.md",
            {f"charset/{name}" for name in names_in_source(r'(?:count\(f?"|"charset/)([a-z_/]+)')},
        ),
        ("provenance.md", [*resolve(b"").provenance.to_dict(), *Finding]),
    ],
)
def test_every_public_name_has_a_reference_entry(page, names):
    text = (ROOT / "docs" / page).read_text("utf-8")
    assert names
    assert [name for name in names if f"`{name}" not in text] == []


def test_every_link_between_pages_leads_to_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / name if name else page, anchor)
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for name, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 40
    assert [(p, a) for p, a in links if not p.exists() or (a and a not in anchors(p))] == []
