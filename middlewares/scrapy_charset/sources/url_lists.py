"""The addresses in a file: a plain list, a spreadsheet's column, or a log's lost pages."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BufferedReader

from scrapy_charset.provenance import Status
from scrapy_charset.resolution import resolve
from scrapy_charset.sources.source import Problem, read_body

_HEADING = re.compile(
    r"(\w+[ _]|web)?(url|address|domain|site|link|host|page)(e?s)?", re.IGNORECASE
)
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_ADDRESS = re.compile(
    r"(\w+://)\S.*|([\w-]+(\.[\w-]+)*\.[^\W\d][\w-]+|(\d+\.){3}\d+|localhost)(:\d+)?([/?].*)?"
)
# A comma or a semicolon can be a part of an address, but only after its host.
_ONE_ADDRESS = re.compile(r'(\w+://)?[^\s",;/]+([/?#][^\s"]*)?')

_Rows = list[tuple[int, list[str]]]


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
    try:
        return UrlList(False, dict(_column(_rows(lines, name.lower().endswith(".csv")))))
    except csv.Error as error:
        return Problem(name, f"not a list of URLs ({error})")


def _rows(lines: list[str], is_csv: bool) -> _Rows:
    """Each with the number of its line."""
    lines = ["" if line.lstrip(' "').startswith("#") else line for line in lines]
    if named := _SEPARATOR_LINE.match(lines[0] if lines else ""):  # Excel's own way to say it
        lines[0], delimiter = "", named[1]
    else:
        delimiter = _delimiter_of([line.strip() for line in lines if line.strip()], is_csv)
    reader = csv.reader([f"{x}\n" for x in lines], delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip().rstrip(",;") for cell in row]) for row in reader)
    return [(number, cells) for number, cells in rows if any(cells)]


def _delimiter_of(lines: list[str], is_csv: bool) -> str:
    """For a plain list it is a tab, which no address holds."""
    unquoted = [re.sub(r'"[^"]*"', '"', line) for line in lines]
    telling = [line for line in unquoted if not _ONE_ADDRESS.fullmatch(line.rstrip(",;"))]
    mark = max("\t;,", key=lambda mark: sum(mark in line for line in unquoted))
    if (is_csv and all(mark in x for x in unquoted)) or any(mark in x for x in telling):
        return mark
    return "\t"


def _column(rows: _Rows) -> list[tuple[str, int]]:
    """The one with the most addresses, from its heading on. Whole URLs count above bare domains."""
    scores: Counter[int] = Counter()
    for _, cells in rows:
        for place, found in enumerate(map(_ADDRESS.fullmatch, cells)):
            scores[place] += (3 if found[1] else 1) if found else 0
    column = max(scores, key=scores.__getitem__, default=0)
    listed = [(row[column], number) for number, row in rows if any(row[column : column + 1])]
    first = next((n for n, (cell, _) in enumerate(listed) if _ADDRESS.fullmatch(cell)), None)
    has_heading = any(len(cells) > 1 for _, cells in rows) or any(
        _HEADING.fullmatch(cell) for cell, _ in listed[:first]
    )
    if has_heading:
        listed = [] if first is None else listed[first:]
    return listed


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
