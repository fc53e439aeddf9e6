"""JSON and JSON Lines: where the rows are, and which are not valid."""

import json
import re
from dataclasses import dataclass, field

from scrapy_charset.decoding import BOM
from scrapy_charset.formats.json_keys import Key, Level

# No value is ever needed, and a number may be too long for int().
_decode = json.JSONDecoder(parse_int=len).raw_decode
_BLANK = f" \t\r\n\f\0\x1a\N{NO-BREAK SPACE}{BOM}"
_GAP = re.compile(f"[{_BLANK},]*+")
_KEY = re.compile(r'"(?:[^"\\]++|\\.)*+"\s*+:\s*+')
# More than this after an error or a value shows that it was not cut short.
_LONGEST_WORD = 16


@dataclass
class JsonRows:
    """Where each row of an excerpt starts, and its number. `malformed` has ends and reasons.

    `opening` has the brackets and keys inside which the excerpt starts.
    """

    opening: str = ""
    starts: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    malformed: dict[int, tuple[int, str]] = field(default_factory=dict)

    def add(self, start: int, end: int, number: int, error: Exception | None) -> None:
        if error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            reason = f"not valid JSON ({str(getattr(error, 'msg', cause)).removesuffix(' at')})"
            self.malformed[len(self.starts)] = (end, reason)
        self.starts.append(start)
        self.numbers.append(number)


def is_json_lines(start: str) -> bool:
    """Whether a whole value fills the first line, and more follow it."""
    first, _, rest = start.lstrip().partition("\n")
    return bool(rest.strip(_BLANK)) and not _error_in(first.strip())


def rows_of_lines(text: str) -> JsonRows:
    rows, start = JsonRows(), 0
    for line in text.split("\n" if "\n" in text else "\r"):
        if bare := line.strip(_BLANK):
            rows.add(start, start + len(line), len(rows.starts) + 1, _error_in(bare))
        start += len(line) + 1
    return rows


def _error_in(line: str) -> Exception | None:
    try:
        return ValueError("more follows its value") if _decode(line)[1] < len(line) else None
    except (ValueError, RecursionError) as error:
        return error


class JsonDocument:
    """A row is an element of the outermost list, or of a list that the outermost object holds.

    In a data frame, it is what has a label. A feed that was written to twice has several
    outermost values.
    """

    def __init__(self, root: Key) -> None:
        self._levels = root.levels
        # Each bracket that is open around the rows, with its key.
        self._open: list[str] = []
        self._number = 0

    @property
    def is_cut_off(self) -> bool:
        return bool(self._open)

    def cut(self, text: str, may_go_on: bool) -> tuple[int, JsonRows]:
        rows, done = JsonRows("".join(self._open)), 0
        while (start := _after_gap(text, done)) < len(text):
            inside = self._open[-1][-1] if self._open else ""
            if inside + text[start] in ("[]", "{}"):
                self._open.pop()
                done = start + 1
                continue
            key = _KEY.match(text, start) if inside == "{" else None
            value = key.end() if key else start
            if self._holds_rows(text[value : value + 1]):
                self._number *= not self._open
                self._open.append(text[start : (done := value + 1)])
                continue
            end, error = _end_of_row(text, done, start, value, may_go_on)
            if end is None:
                return done, rows
            is_row = self._open != ["{"] or self._levels[:1] == (Level.LABELS,)
            self._number += is_row
            rows.add(start, done := end, self._number * is_row, error)
        return done if may_go_on else len(text), rows

    def _holds_rows(self, bracket: str) -> bool:
        if self._open == ["{"]:
            return bracket == "[" or (bracket == "{" and self._levels[1:] == (Level.LABELS,))
        return not self._open and bracket in ("[", "{")


def _after_gap(text: str, place: int) -> int:
    gap = _GAP.match(text, place)
    return gap.end() if gap else place


def _end_of_row(
    text: str, gap: int, start: int, value: int, may_go_on: bool
) -> tuple[int | None, Exception | None]:
    """The end is None if more text is needed to tell it."""
    try:
        end = _decode(text, value)[1]
    except (json.JSONDecodeError, RecursionError) as error:
        is_cut = isinstance(error, json.JSONDecodeError) and (
            error.pos > len(text) - _LONGEST_WORD or error.msg.startswith("Unterminated")
        )
        found = None if may_go_on and is_cut else _next_row(text[gap:start]).search(text, start + 1)
        return found.start() if found else None if may_go_on else len(text), error
    # A number may go on, and a string may turn out to be a key.
    return None if may_go_on and _after_gap(text, end) > len(text) - _LONGEST_WORD else end, None


def _next_row(gap: str) -> re.Pattern[str]:
    """The next line that starts as this row does, or else the next object."""
    _, has_line, lead = gap.rpartition("\n")
    if not has_line or lead.strip():
        return re.compile(r"(?<=\})(?=\s*,\s*\{)")
    closing = "]}" if lead else "]"
    return re.compile(rf"\n(?={lead}[{{\[\"]|[ \t]{{0,{max(len(lead) - 1, 0)}}}[{closing}])")
