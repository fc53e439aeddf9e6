"""The demo's hosts, each with its own kind of lie."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from crawler.demo_site.server import Page, Site
from crawler.demo_site.texts import NOTICES, encode


def page(language: str, encoding: str, header: str | None = None, meta: str | None = None) -> Page:
    body = encode(NOTICES[language].html(meta), encoding)
    return Page(body, f"text/html; charset={header}" if header else "text/html")


def _damaged() -> dict[str, Page]:
    utf8 = "text/html; charset=utf-8"
    french, polish, korean = NOTICES["fr"], NOTICES["pl"], NOTICES["ko"]
    opening, rest = polish.html().split("</p>", 1)
    return {
        "/double-encoded": Page(french.html().encode().decode("latin-1").encode(), utf8),
        "/mixed": Page(encode(opening, "ISO-8859-2") + f"</p>{rest}".encode(), utf8),
        "/cut": Page(
            korean.html().encode().replace("다</t".encode(), "다".encode()[:2] + b"</t"), utf8
        ),
    }


def _worn() -> dict[str, Page]:
    """Only the titles are damaged, as when they come from an old database."""

    def with_title(language: str, damage: Callable[[str], str]) -> Page:
        notice = NOTICES[language]
        html = notice.html().replace(notice.title, damage(notice.title))
        return Page(html.encode(), "text/html; charset=utf-8")

    return {
        "/worn": with_title("it", lambda t: t.encode().decode("latin-1").replace("\xa0", " ")),
        "/destroyed": with_title("ru", lambda t: t.encode("ascii", "replace").decode()),
    }


HOSTS = {
    "127.0.0.1": {
        "/honest-utf8": page("hi", "UTF-8", "utf-8", "utf-8"),
        "/honest-legacy": page("el", "ISO-8859-7", "iso-8859-7"),
        "/unlabelled": page("th", "windows-874"),
    },
    "127.0.0.2": {
        "/locale-label": page("zh", "GBK", "zh_cn.gbk"),
        "/off-label": page("ja", "Shift_JIS", "0ff"),
        "/dotted-label": page("zh", "GBK", None, ".gb2312"),
    },
    "127.0.0.3": {
        "/header-lies": page("ru", "windows-1251", "ISO-8859-1", "windows-1251"),
        "/header-lies-too": page("uk", "windows-1251", "ISO-8859-1", "windows-1251"),
        "/header-says-utf8": page("he", "windows-1255", "utf-8"),
    },
    "127.0.0.4": {
        "/meta-lies": page("cs", "ISO-8859-2", None, "windows-1250"),
        "/all-three-differ": page("zh-hant", "Big5", "ISO-8859-1", "gb2312"),
    },
    "127.0.0.5": _damaged(),
    "127.0.0.6": _worn(),
}


@contextmanager
def demo_sites() -> Iterator[list[Site]]:
    with ExitStack() as stack:
        sites = []
        for address, pages in HOSTS.items():
            links = "".join(f'<a href="{path}">{path}</a>\n' for path in pages)
            index = Page(f"<html><body>{links}</body></html>".encode(), "text/html; charset=utf-8")
            sites.append(stack.enter_context(Site({"/": index, **pages}, address)))
        yield sites
