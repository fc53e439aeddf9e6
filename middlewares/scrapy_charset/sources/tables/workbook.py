"""Judge the strings in the sheets of an Excel workbook."""

import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from lxml import etree

from scrapy_charset.formats.column_names import SAMPLE_ROWS, head_of
from scrapy_charset.repair.column import repair_values
from scrapy_charset.sources.copies import copy_as_it_is
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, SourceError
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.mending import TITLE, Column, Mended, Mender
from scrapy_charset.sources.tables.sharing import shared_out
from scrapy_charset.sources.tables.sheet_xml import Element, LongList, Package, holder_of, text_of
from scrapy_charset.sources.tables.workbook_copy import Cell, WorkbookCopy

_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    etree.XMLSyntaxError,
    ValueError,
    LookupError,
    RuntimeError,
)
_DIGITS = "0123456789"


def mend_workbook(stream: BinaryIO, draft: Path | None, account: Account) -> Iterator[float]:
    """Gives the share that is done."""
    try:
        with ZipFile(stream) as file:
            book = _Workbook(Package(file), account)
            yield from book.judge()
            if draft and account.counts.is_changed:
                book.copy.write(draft)
            elif draft:
                copy_as_it_is(stream, draft)
    except _DAMAGE as error:
        stream.seek(0)
        is_old = stream.read(4) == b"\xd0\xcf\x11\xe0"
        cause = "it has a password, or is an old .xls file" if is_old else error
        raise SourceError(f"not a workbook that can be read ({cause})") from None


class _Workbook:
    def __init__(self, package: Package, account: Account) -> None:
        self._package, self._account = package, account
        if not (main := next(iter(package.linked(None, "officeDocument").values()), None)):
            raise ValueError("it has no list of sheets")
        parts = package.linked(main, "worksheet")
        self._sheets = {
            parts[link]: sheet.get("name", "")
            for sheet in package.parsed(main).iter("{*}sheet")
            for name, link in sheet.items()
            if name.endswith("}id") and link in parts
        }
        shared = next(iter(package.linked(main, "sharedStrings").values()), None)
        self._strings = self._read_strings(shared) if shared else []
        self.copy = WorkbookCopy(package, shared, len(self._strings))

    def _read_strings(self, part: ZipInfo) -> list[str]:
        if part.file_size > LARGEST_DOCUMENT:
            raise SourceError(f"its list of strings is {TOO_LARGE}")
        with self._package.file.open(part) as stream:
            xml = LongList(stream, b"sst", b"si")
            batches = map(xml.parsed, xml.batches())
            return [text_of(string) for batch in batches for string in batch.iterchildren("{*}si")]

    def judge(self) -> Iterator[float]:
        waiting: deque[tuple[ZipInfo, int, list[list[Cell]], float]] = deque()
        current = None
        for mended in shared_out(self._parts(waiting), self._account.task.jobs):
            sheet, batch, cells, share = waiting.popleft()
            if sheet is not current:
                self._account.start_sheet(self._sheets[current := sheet])
            self._account.add(mended)
            for edit in mended.edits:
                self.copy.change(sheet, batch, cells[edit.column][edit.position], edit.text)
            yield share

    def _parts(
        self, waiting: deque[tuple[ZipInfo, int, list[list[Cell]], float]]
    ) -> Iterator[Callable[[], Mended]]:
        """For each, what is needed to use its result is put in `waiting`."""
        done, size = 0, sum(part.file_size for part in self._sheets)
        for part, name in self._sheets.items():
            sheet = _Sheet(self._strings, self._table_names(part), self.copy.uses, self._account)
            with self._package.file.open(part) as stream:
                xml = LongList(stream, b"sheetData", b"row")
                for number, batch in enumerate(xml.batches()):
                    work, cells = sheet.read(xml.parsed(batch))
                    waiting.append((part, number, cells, (done := done + len(batch)) / size))
                    yield work
            if sheet.has_garbled_formulas:
                self._account.remark(
                    f"formulas in {name!r} give garbled text, and stay as they are"
                )

    def _table_names(self, sheet: ZipInfo) -> set[str]:
        """Excel takes a workbook for damaged if a table's header and its definition differ."""
        tables = map(self._package.parsed, self._package.linked(sheet, "table").values())
        return {column.get("name") for table in tables for column in table.iter("{*}tableColumn")}


class _Sheet:
    def __init__(
        self, strings: list[str], kept: set[str], uses: Counter[int], account: Account
    ) -> None:
        self._strings, self._kept, self._uses, self._account = strings, kept, uses, account
        self._names: dict[str, str] | None = None
        self._line = 0
        self.has_garbled_formulas = False

    def read(self, rows: Element) -> tuple[Callable[[], Mended], list[list[Cell]]]:
        """The work on some rows, and the cell of each value in its columns."""
        titles, above = self._read_head(rows) if self._names is None else (0, 0)
        found: defaultdict[str, list[tuple[str, int, Cell]]] = defaultdict(list)
        lines, results = list[int](), []
        for row_index, row in enumerate(rows):
            self._line = int(row.get("r") or self._line + 1)
            place, is_filled = len(lines), False
            for index, letters, cell in _cells_of(row):
                is_filled = True
                if (kind := cell.get("t")) not in ("s", "inlineStr", "str"):
                    continue
                text, shared = self._value_of(cell, kind)
                if shared is not None:
                    self._uses[shared] += 1
                elif cell.find("{*}f") is not None:
                    results.append(text)
                    continue
                if not titles <= place < above and text not in self._kept:
                    column = found[TITLE if place < titles else letters]
                    column.append((text, place, (row_index, index, shared)))
            if is_filled:
                lines.append(self._line)
        task, names = self._account.task, self._names or {}
        self.has_garbled_formulas |= bool(repair_values(results, task.options, may_change=False))
        columns, cells = [], []
        for letters in sorted(found.keys() | names.keys(), key=lambda key: (len(key), key)):
            some = found[letters]
            values, places = [text for text, _, _ in some], [place for _, place, _ in some]
            columns.append(Column(names.get(letters, letters), values, places))
            cells.append([cell for _, _, cell in some])
        return partial(_mended, columns, lines, above, task), cells

    def _read_head(self, rows: Element) -> tuple[int, int]:
        """The number of titles, and of all the rows above the data."""
        texts = (
            {key: self._value_of(cell, cell.get("t"))[0] for _, key, cell in _cells_of(row)}
            for row in rows
        )
        if not (sample := list(islice(filter(None, texts), SAMPLE_ROWS))):
            return 0, 0
        used = sorted({key for row in sample for key in row}, key=lambda key: (len(key), key))
        table = [[row.get(key, "") for key in used] for row in sample]
        head = head_of(table, self._account.task.has_header)
        header = sample[head.titles] if head.has_names else {}
        self._names = {key: name.strip() for key, name in header.items() if name.strip()}
        hint = "; if that row is data, pass --no-header"
        self._account.remark_on_names(list(self._names.values()), hint)
        self._account.remark_on_names(sorted(self._kept - {*header.values()}))
        return head.titles, head.rows

    def _value_of(self, cell: Element, kind: str | None) -> tuple[str, int | None]:
        """With its number among the shared strings, if it is one."""
        if kind == "s":
            number = cell[0].text if len(cell) == 1 else cell.findtext("{*}v")
            return (self._strings[int(number)], int(number)) if number else ("", None)
        holder = holder_of(cell)
        return "" if holder is None else text_of(holder), None


def _cells_of(row: Element) -> Iterator[tuple[int, str, Element]]:
    """Those that are not empty, with the letters of their column. A cell need not give them."""
    letters = ""
    for index, cell in enumerate(row):
        name = cell.get("r")
        letters = name.rstrip(_DIGITS) if name else _column_after(letters)
        if len(cell):
            yield index, letters, cell


def _column_after(letters: str) -> str:
    stem = letters.rstrip("Z")
    raised = stem[:-1] + chr(ord(stem[-1]) + 1) if stem else "A"
    return raised + "A" * (len(letters) - len(stem))


def _mended(columns: list[Column], lines: list[int], above: int, task: Task) -> Mended:
    mender = Mender(task, lambda place: (max(place + 1 - above, 0), lines[place]))
    return mender.mend(columns, max(len(lines) - above, 0))
