"""The addresses in a file: a plain list, or the lost pages of a CHARSET_LOG."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader

from scrapy_charset.provenance import Status
from scrapy_charset.resolution import resolve
from scrapy_charset.sources.source import Problem, read_body

_HEADINGS = ("url", "urls", "address", "domain", "site", "link")


@dataclass
class UrlList:
    """`urls` maps each address to the number of its line."""

    is_log: bool
    urls: dict[str, int] = field(default_factory=dict)
    broken_lines: list[int] = field(default_factory=list)


def read_url_list(name: str, stream: BufferedReader) -> UrlList | Problem:
    if stream.peek(1).startswith(b'{"'):  # a log as we wrote it can be of any size
        return _lost_pages(stream)
    resolution = resolve(read_body(stream), "text/plain", repair=False)
    if resolution.provenance.status is Status.BINARY:
        return Problem(name, "not a text file")
    lines = resolution.text.splitlines()
    if resolution.text.lstrip().startswith("{"):
        return _lost_pages(lines)
    return UrlList(False, dict(_listed(lines)))


def _listed(lines: list[str]) -> Iterator[tuple[str, int]]:
    for number, line in enumerate(lines, 1):
        cell = line.strip().rstrip(",;").strip()  # a spreadsheet adds empty cells and quotes
        cell = cell[1:-1].strip() if cell.startswith('"') and cell.endswith('"') else cell
        if cell and not cell.startswith("#") and cell.lower() not in _HEADINGS:
            yield cell, number


def _lost_pages(lines: Iterable[str | bytes]) -> UrlList:
    """A page's last line counts."""
    found = UrlList(True)
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                record = json.loads(line)
                if record["status"] == Status.LOST:
                    found.urls[str(record["url"])] = number
                else:
                    found.urls.pop(record["url"], None)
        except (ValueError, LookupError, TypeError):
            found.broken_lines.append(number)
    return found
