"""A copy of a workbook in which only some strings differ.

Libraries that load a workbook and save it drop what they do not know, such as shapes, slicers
and the results of formulas. So this changes the XML of the strings, and copies all the rest.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from zipfile import ZipInfo

from scrapy_charset.sources.copies import new_draft
from scrapy_charset.sources.tables.sheet_xml import (
    LongList,
    Package,
    children_as_xml,
    holder_of,
    write_text,
)
from scrapy_charset.sources.tables.zipped import copy_zip

_UNIQUE_COUNT = re.compile(rb"""(?<=uniqueCount=["'])\d+""")

# Its row within a batch, its place in that row, and its number if its string is shared.
Cell = tuple[int, int, int | None]


class WorkbookCopy:
    """`uses` counts the cells that hold each shared string, whether they change or not."""

    def __init__(self, package: Package, shared: ZipInfo | None, count: int) -> None:
        self._package, self._shared, self._count = package, shared, count
        self.uses: Counter[int] = Counter()
        self._wanted: Counter[tuple[int, str]] = Counter()
        self._changes: dict[ZipInfo, list[tuple[int, Cell, str]]] = {}

    def change(self, sheet: ZipInfo, batch: int, cell: Cell, text: str) -> None:
        self._changes.setdefault(sheet, []).append((batch, cell, text))
        if (shared := cell[2]) is not None:
            self._wanted[shared, text] += 1

    def write(self, draft: Path) -> None:
        """A string that some cell keeps, as an id or a name, is added anew for the others."""
        apart = sorted(key for key, cells in self._wanted.items() if cells < self.uses[key[0]])
        added = {key: number for number, key in enumerate(apart, self._count)}
        parts = {self._shared: self._strings(added)} if self._shared and self._wanted else {}
        for sheet, changes in self._changes.items():
            batches = defaultdict(list)
            for batch, cell, text in changes:
                if (shared := cell[2]) is None or (shared, text) in added:
                    batches[batch].append((cell, text))
            if batches:
                parts[sheet] = self._sheet(sheet, batches, added)
        contents = {part: new_draft(draft.parent) for part in parts}
        for part, pieces in parts.items():
            with contents[part].open("xb") as file:
                file.writelines(pieces)
        copy_zip(self._package.file, draft, contents)

    def _strings(self, added: dict[tuple[int, str], int]) -> Iterator[bytes]:
        texts = defaultdict(list)
        for number, text in sorted(self._wanted):
            texts[number].append(text)
        assert self._shared
        with self._package.file.open(self._shared) as stream:
            xml, number, last = LongList(stream, b"sst", b"si"), 0, []
            yield _UNIQUE_COUNT.sub(b"%d" % (self._count + len(added)), xml.head)
            after = b""
            for batch in xml.batches():
                strings, more = xml.parsed(batch), xml.parsed(b"")
                for string in strings.iterchildren("{*}si"):
                    for text in texts.get(number, ()):
                        if (number, text) in added:
                            more.append(deepcopy(string))
                        write_text(more[-1] if (number, text) in added else string, text)
                    number += 1
                last += [children_as_xml(more)] if len(more) else []
                # An extension list has to come after all the strings.
                for extensions in list(strings.iterchildren("{*}extLst")):
                    (holder := xml.parsed(b"")).append(extensions)
                    after += children_as_xml(holder)
                yield children_as_xml(strings) if len(strings) else b""
            yield from (*last, after)
            yield from xml.rest()

    def _sheet(
        self,
        sheet: ZipInfo,
        batches: dict[int, list[tuple[Cell, str]]],
        added: dict[tuple[int, str], int],
    ) -> Iterator[bytes]:
        with self._package.file.open(sheet) as stream:
            xml = LongList(stream, b"sheetData", b"row")
            yield xml.head
            for number, batch in enumerate(xml.batches()):
                if number in batches:
                    rows = list(parent := xml.parsed(batch))
                    for (row, place, shared), text in batches[number]:
                        holder = holder_of(rows[row][place])
                        assert holder is not None
                        if shared is None:
                            write_text(holder, text)
                        else:
                            holder.text = str(added[shared, text])
                yield children_as_xml(parent) if number in batches else batch
            yield from xml.rest()
