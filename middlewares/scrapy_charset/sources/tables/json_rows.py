"""JSON and JSON Lines. Only the strings that change are written anew."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from scrapy_charset.decoding import BOM, SURROGATE
from scrapy_charset.formats import escapes
from scrapy_charset.formats.edits import edited
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, SourceError
from scrapy_charset.sources.tables.blocks import BLOCK, TextBlocks, whole_lines
from scrapy_charset.sources.tables.mending import Column, Mender, Rows

# Objects become tuples of pairs, which keeps a key that is repeated. No number is ever needed.
_decode = json.JSONDecoder(object_pairs_hook=tuple, parse_int=len).raw_decode
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?')
_GAP = re.compile(rf"[ \t\r\n,{BOM}]*+")
_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+")\s*+:\s*+')
_LONGEST_KEY = 4096
_UNNAMED = "(value)"


class Row(NamedTuple):
    """`before` is the text between the last row and this one. `name` is the key it stands under."""

    before: str
    text: str
    value: Any
    name: str
    number: int
    line: int


def is_json_lines(start: str) -> bool:
    """Whether a whole value fills the first line, and more follow it."""
    first, _, rest = start.lstrip().partition("\n")
    try:
        return bool(rest.strip()) and _decode(first)[1] == len(first.rstrip())
    except (ValueError, RecursionError):
        return False


def mend_json_lines(blocks: TextBlocks, mender: Mender) -> Iterator[str]:
    number = line = 0
    for lines in whole_lines(blocks):
        rows, passed = [], []
        for text in lines:
            line += 1
            if not (bare := text.strip().lstrip(BOM)):
                passed.append(text)
                continue
            number += 1
            try:
                value, end = _decode(bare)
                if end < len(bare):
                    raise ValueError("more follows its value")
            except (ValueError, RecursionError) as error:
                _note_malformed(mender, text, number, line, error)
                passed.append(text)
            else:
                rows.append(Row("".join(passed), text, value, "", number, line))
                passed = []
        yield _mended(rows, mender) + "".join(passed)


class JsonTable:
    """A row is an element of the outermost list, or of a list that the outermost object holds."""

    def __init__(self, blocks: TextBlocks, mender: Mender) -> None:
        self._texts, self._mender = iter(blocks), mender
        self._text, self._position = "", 0
        # Up to here, the text has gone into rows, and its lines have been counted.
        self._given, self._line = 0, 1
        self._passed: list[str] = []

    def __iter__(self) -> Iterator[str]:
        rows, size = [], 0
        for row in self._rows():
            rows.append(row)
            if (size := size + len(row.before) + len(row.text)) > BLOCK:
                yield _mended(rows, self._mender)
                rows, size = [], 0
        yield _mended(rows, self._mender) + self._take(len(self._text), with_passed=True)

    def _rows(self) -> Iterator[Row]:
        """A feed that was written to twice has several outermost values."""
        self._number = 0
        while mark := self._next_mark():
            if mark == "[":
                yield from self._elements("")
            elif mark == "{":
                yield from self._members()
            else:
                yield from self._row("", self._number + 1)

    def _elements(self, name: str) -> Iterator[Row]:
        self._position += 1
        while (mark := self._next_mark()) not in ("]", ""):
            self._number += 1
            yield from self._row(name, self._number)
        self._close(mark)

    def _members(self) -> Iterator[Row]:
        self._position += 1
        while (mark := self._next_mark()) not in ("}", ""):
            if len(self._text) - self._position < _LONGEST_KEY:
                self._read_more()
            key = _KEY.match(self._text, self._position)
            self._position = key.end() if key else self._position
            name = escapes.read(key[1][1:-1], escapes.Syntax.JSON) if key else ""
            if self._next_mark() == "[":
                self._number = 0
                yield from self._elements(name)
            else:
                yield from self._row(name, 0)
        self._close(mark)

    def _close(self, mark: str) -> None:
        self._position += len(mark)
        self._mender.is_truncated |= not mark

    def _row(self, name: str, number: int) -> Iterator[Row]:
        while True:
            try:
                value, end = _decode(self._text, self._position)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if not (is_cut and self._read_more()):
                    return self._pass_over(number, error)
            except RecursionError as error:
                return self._pass_over(number, error)
            else:
                if end < len(self._text) - 2 or not self._read_more():  # a number may go on
                    break
        before, line = self._take(self._position, with_passed=True), self._line
        self._position = end
        yield Row(before, self._take(end), value, name, number, line)

    def _pass_over(self, number: int, error: Exception) -> None:
        """Up to the next line that starts as this row does, or else to the next object."""
        self._passed.append(self._take(self._position))
        _, has_line, lead = "".join(self._passed[-3:]).rpartition("\n")
        following = r"(?<=\})(?=\s*,\s*\{)"
        if has_line and not lead.strip():
            following = (
                rf"\n(?={lead}[{{\[\"]|[ \t]{{0,{max(len(lead) - 1, 0)}}}[\]{'}' * bool(lead)}])"
            )
        while True:
            found = re.compile(following).search(self._text, self._position + 1)
            if found or not self._read_more():
                break
        self._position, line = found.start() if found else len(self._text), self._line
        self._passed.append(self._take(self._position))
        _note_malformed(self._mender, self._passed[-1], number, line, error)

    def _take(self, end: int, with_passed: bool = False) -> str:
        text, self._given = self._text[self._given : end], end
        self._line += text.count("\n")
        if with_passed and self._passed:
            text, self._passed = "".join([*self._passed, text]), []
        return text

    def _next_mark(self) -> str:
        while True:
            gap = _GAP.match(self._text, self._position)
            self._position = gap.end() if gap else self._position
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def _read_more(self) -> bool:
        """At least as much again as is held, so that a long row is not parsed too often."""
        self._passed += filter(None, [self._take(self._position)])
        pieces = [self._text[self._position :]]
        if len(pieces[0]) > LARGEST_DOCUMENT:
            raise SourceError(f"line {self._line}: a row is {TOO_LARGE}")
        more = 0
        while more <= min(len(pieces[0]), LARGEST_DOCUMENT - len(pieces[0])):
            if (text := next(self._texts, None)) is None:
                break
            pieces.append(text)
            more += len(text)
        if more:
            self._text, self._position, self._given = "".join(pieces), 0, 0
        return more > 0


def _note_malformed(mender: Mender, text: str, number: int, line: int, error: Exception) -> None:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
    reason = f"not valid JSON ({str(getattr(error, 'msg', cause)).removesuffix(' at')})"
    mender.note_malformed(escapes.read(text, escapes.Syntax.JSON), number, line, reason)


def _mended(rows: list[Row], mender: Mender) -> str:
    found: dict[str, tuple[list[str], list[int]]] = {}
    for place, row in enumerate(rows):
        for name, text in _strings(row.name, row.value, []):
            values, places = found.get(name) or found.setdefault(name, ([], []))
            values.append(text)
            places.append(place)
    columns = [Column(name or _UNNAMED, *column) for name, column in found.items()]
    names, texts = list(found), [row.text for row in rows]
    edits = mender.mend(columns, Rows([row.number for row in rows], [row.line for row in rows]))
    for place, some in groupby(edits, attrgetter("place")):
        new = {(names[e.column], columns[e.column].values[e.position]): e.text for e in some}
        row = rows[place]
        texts[place] = _with_values(row.text, map(new.get, _strings(row.name, row.value, [])))
    return "".join([row.before + text for row, text in zip(rows, texts, strict=True)])


def _strings(name: str, value: Any, found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """In the order in which they are written, each with its keys joined by dots."""
    if type(value) is str:
        found.append((name, value))
    elif type(value) is tuple:
        prefix = f"{name}." if name else ""
        for key, inner in value:
            if type(inner) is str:
                found.append((prefix + key, inner))
            elif type(inner) is not int:
                _strings(prefix + key, inner, found)
    elif type(value) is list:
        for inner in value:
            _strings(name, inner, found)
    return found


def _with_values(text: str, new_values: Iterable[str | None]) -> str:
    edits = []
    strings = (string for string in _STRING.finditer(text) if not string[1])
    for string, new in zip(strings, new_values, strict=True):
        if new is not None:
            is_escaped = string[0].isascii() or bool(SURROGATE.search(new))
            edits.append((*string.span(), json.dumps(new, ensure_ascii=is_escaped)))
    return edited(text, edits)
