"""The walker for CSV and its kin, in responses and in tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from itertools import islice
from typing import NamedTuple

from scrapy_charset.formats import json_text
from scrapy_charset.formats.column_names import SAMPLE_ROWS, Head, head_of
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field

DELIMITERS = ",\t;|"
SAMPLE = 8192

_NOT_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\"(?![,\t;|\r\n])|\\)*+"|&#?\w+;')
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\\\0\r\n])"?[\r\n]', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)")


class Quoting(Enum):
    """How a row is written."""

    DOUBLED = "as RFC 4180 says"
    BACKSLASH = "as MySQL does"
    NONE = "with quotes that are just characters, as in many TSV files"
    BROKEN = "with a quote that is not closed, or has text after it"


class Row(NamedTuple):
    """It includes its line end."""

    start: int
    end: int
    quoting: Quoting


class Dialect(NamedTuple):
    """`width` is the usual number of cells, if it is known."""

    delimiter: str
    skips_spaces: bool
    width: int = 0


def dialect_of(text: str, is_tsv: bool = False) -> Dialect:
    sample = text[:SAMPLE]
    if named := _SEPARATOR_LINE.match(sample):  # Excel's own way to say it
        delimiter = named[1]
    else:
        delimiter = _commonest_delimiter(sample)
        delimiter = "\t" if is_tsv and ("\t" in sample or delimiter not in sample) else delimiter
    dialect = Dialect(delimiter, sample.count(f'{delimiter} "') > sample.count(f'{delimiter}"'))
    if "\\" not in text and len(text) < SAMPLE:
        return dialect
    widths = Counter(
        len(cells)
        for row in islice(rows_in(sample, dialect), SAMPLE_ROWS)
        if not _escape(delimiter).search(sample, row.start, row.end)
        and any((cells := values_of(sample, row, dialect))[1:])
    )
    return dialect._replace(width=max(widths, key=lambda n: (widths[n], n), default=0))


def _commonest_delimiter(sample: str) -> str:
    """The one that most lines hold, and then the most frequent."""
    lines = _NOT_STRUCTURE.sub("", sample).split("\n")
    return max(
        DELIMITERS,
        key=lambda mark: (
            sum(mark in line for line in lines),
            sum(line.count(mark) for line in lines),
        ),
    )


def _grammar(dialect: Dialect, quoting: Quoting, group: str) -> str:
    """One cell. The NULs with which some programs pad a cell or a file are no part of it."""
    ends = rf"{re.escape(dialect.delimiter)}\r\n"
    nul = rf"\0++(?=[^{ends}])"
    plain, quoted = rf"[^{ends}\0]*+(?:{nul}[^{ends}\0]*+)*+", r'[^"]*+(?:""[^"]*+)*+'
    if quoting is Quoting.BACKSLASH:
        plain, quoted = rf"(?:[^{ends}\0\\]++|\\.|{nul})*+", r'(?:[^"\\]++|\\.)*+'
    elif quoting is not Quoting.DOUBLED:
        return rf"\0*+{group}(?!))?{group}{plain})\0*+"
    lead = r"[ \0]*+" if dialect.skips_spaces else r"\0*+"
    return rf'{lead}(?>"{group}{quoted})"?[ \0]*+|{group}{plain})\0*+)'


@cache
def _cell(dialect: Dialect, quoting: Quoting) -> re.Pattern[str]:
    """With the delimiter before it. The first group is a quoted value, the second a plain one."""
    return re.compile(re.escape(dialect.delimiter) + _grammar(dialect, quoting, "("), re.DOTALL)


@cache
def _row(dialect: Dialect, quoting: Quoting) -> re.Pattern[str]:
    """It always matches. The row is well formed if it gets as far as the group."""
    cell = _grammar(dialect, quoting, "(?:")
    return re.compile(rf"{cell}(?:{re.escape(dialect.delimiter)}{cell})*+(\r\n?|\n)?", re.DOTALL)


@cache
def _escape(delimiter: str) -> re.Pattern[str]:
    """What makes a row read differently with MySQL's escapes."""
    return re.compile(rf'\\["{re.escape(delimiter)}\r\n]')


def rows_in(text: str, dialect: Dialect, may_go_on: bool = False) -> Iterator[Row]:
    """If the text `may_go_on`, a last row that is not surely whole is left out."""
    size = len(text)
    if may_go_on:
        text = text[: max(text.rfind("\n"), text.rfind("\r", 0, size - 1)) + 1]
    elif not text.endswith(("\r", "\n")):
        text += "\n"
    match = _row(dialect, Quoting.DOUBLED).match
    find_escape = _escape(dialect.delimiter).search if "\\" in text else None
    # What two open quotes have swallowed in vain is read line by line, or time would be quadratic.
    start = once = twice = 0
    while start < min(size, len(text)):
        limit = _line_end(text, start) if start < twice else len(text)
        tried = [found := match(text, start, limit)]
        assert found
        quoting = Quoting.DOUBLED if found.lastindex else None
        if find_escape and find_escape(text, start, found.end()):
            tried.append(other := _row(dialect, Quoting.BACKSLASH).match(text, start, limit))
            assert other
            if _reads_better(text, other, found, dialect):
                found, quoting = other, Quoting.BACKSLASH
        end = found.end()
        if not quoting or len(tried) > 1:
            reach = max(attempt.end() for attempt in tried if attempt)
            if may_go_on and any(a and not a.lastindex and a.end() == len(text) for a in tried):
                return
            _, twice, once = sorted((twice, once, reach))
        if not quoting:
            end = _line_end(text, start)
            quoting = Quoting.NONE if dialect.delimiter == "\t" else Quoting.BROKEN
        yield Row(start, min(end, size), quoting)
        start = end


def _line_end(text: str, start: int) -> int:
    line = _LINE.match(text, start)
    return line.end() if line else len(text)


def _reads_better(
    text: str, as_mysql: re.Match[str], as_usual: re.Match[str], dialect: Dialect
) -> bool:
    r"""`"C:\",2` is as usual, so a row is read as MySQL's only if that fits the table better."""

    def misfit(found: re.Match[str], quoting: Quoting) -> int:
        if not found.lastindex:
            return 3
        width = len(values_of(text, Row(*found.span(), quoting), dialect))
        return 0 if width == dialect.width else 1 if width < dialect.width else 2

    return misfit(as_mysql, Quoting.BACKSLASH) < misfit(as_usual, Quoting.DOUBLED)


def _quote_in(row: Row) -> str:
    return '\\"' if row.quoting is Quoting.BACKSLASH else '""'


def values_of(text: str, row: Row, dialect: Dialect) -> list[str]:
    line = text[row.start : row.end].rstrip("\r\n")
    if not ('"' in line or "\0" in line or "\\" in line or dialect.skips_spaces):
        return line.split(dialect.delimiter)
    quote = _quote_in(row)
    cells = _cell(dialect, row.quoting).findall(dialect.delimiter + line)
    return [plain or quoted.replace(quote, '"') for quoted, plain in cells]


def _places_of(text: str, row: Row, dialect: Dialect) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each value, and whether it stands in quotes."""
    line = dialect.delimiter + text[row.start : row.end].rstrip("\r\n")
    for cell in _cell(dialect, row.quoting).finditer(line):
        start, end = cell.span(cell.lastindex or 0)
        yield row.start + start - 1, row.start + end - 1, cell.lastindex == 1


def with_values(text: str, dialect: Dialect, changes: Iterable[tuple[Row, dict[int, str]]]) -> str:
    """Each row comes with its new values, by column. Every other character stays."""
    edits = []
    for row, values in changes:
        for column, (start, end, is_quoted) in enumerate(_places_of(text, row, dialect)):
            if (value := values.get(column)) is None:
                continue
            if is_quoted:
                value = value.replace('"', _quote_in(row))
            elif row.quoting is Quoting.DOUBLED and _needs_quotes(value, dialect):
                value = '"{}"'.format(value.replace('"', '""'))
            edits.append((start, end, value))
    return edited(text, edits)


def _needs_quotes(value: str, dialect: Dialect) -> bool:
    return value.startswith('"') or any(mark in value for mark in f"{dialect.delimiter}\r\n")


def head_in(
    text: str, rows: Iterable[Row], dialect: Dialect, may_have_names: bool = True
) -> tuple[Head, list[Row]]:
    """With the first rows that are not empty, from which it was found."""
    filled = ((row, cells) for row in rows if any(cells := values_of(text, row, dialect)))
    sample = dict(islice(filled, SAMPLE_ROWS))
    return head_of(list(sample.values()), may_have_names), list(sample)


def prose(text: str) -> Iterator[Field]:
    """The names of columns stay, as JSON's keys do. One row or one column alone has no names."""
    dialect = dialect_of(text)
    head, first_rows = head_in(text, rows_in(text, dialect), dialect)
    header, data_start = None, 0
    if head.has_names and head.rows < len(first_rows):
        data_start = first_rows[head.titles].end
        if sum(map(bool, values_of(text, first_rows[head.titles], dialect))) > 1:
            header = first_rows[head.titles]
    for row in rows_in(text, dialect):
        if row == header:
            continue
        names = iter(head.names if row.start >= data_start else ())
        for start, end, is_quoted in _places_of(text, row, dialect):
            quote = _quote_in(row) if is_quoted else '"'
            syntax = Syntax.QUOTED_CELL if quote == '""' else Syntax.TEXT
            yield from json_text.in_cell(text, start, end, syntax, next(names, ""), quote)
