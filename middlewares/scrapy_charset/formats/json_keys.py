"""What a JSON value stands under, also in the layouts that pandas' to_json() writes."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from scrapy_charset.formats.addresses import names_addresses
from scrapy_charset.formats.patterns import pattern

LONGEST_NAME = 200
SAMPLE = 256 * 1024
# An object with this many plain members is a column, and its keys are the labels of rows.
FEWEST_IN_A_COLUMN = 500
# Few frames have this many columns.
MANY_LABELS = 64

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PLAIN = rf"(?:{_STRING}|[-+.\w]++)"
_LIST = rf"\[ (?:\s*+ {_PLAIN} \s*+,?)*+ \s*+ \]"
_CELL = rf"(?:{_PLAIN}|{_LIST})"
_SPLIT = rf'"columns" \s*+:\s*+ ({_LIST}) \s*+,\s*+ "(?:index|data)" \s*+:\s*+ \['
_SERIES = rf'"name" \s*+:\s*+ ({_PLAIN}) \s*+,\s*+ "index" \s*+:\s*+ \['
_TABLE = r'"schema" \s*+:\s*+ (?= \{ \s*+ "fields" )'
_MEMBER = pattern(rf"\s*+,?\s*+ ({_STRING}) \s*+:\s*+ ({_CELL})", re.VERBOSE)
_OBJECT = pattern(
    rf"""\s*+,?\s*+ ({_STRING}) \s*+:\s*+ \{{
        ( (?:\s*+,?\s*+ {_STRING} \s*+:\s*+ {_CELL}){{1,{FEWEST_IN_A_COLUMN}}}+ ) \s*+ (\}})?""",
    re.VERBOSE,
)
_WORDS = pattern(r'"[^\W\d]{3}[^\d]*"')
_USUAL_NAME = pattern(
    r'(?i)"(?:[a-z]+[_ ]?)?(?:name|title|text|description|price|city|country|address|author'
    r'|category|brand|date|comment)"'
)
_KINDS = {'"': str, "[": list, "t": bool, "f": bool}
_START = pattern(rf'\s*+\{{\s*+(?="columns"|"name"[^{{\[]*"index"|{_STRING}\s*+:\s*+\{{)')


class Level(Enum):
    """What the keys of an object are."""

    NAMES = auto()
    LABELS = auto()  # of rows
    EITHER = auto()


_BY_COLUMN = (Level.NAMES, Level.LABELS)


class Key:
    """`name` joins the keys with dots, and `word` is the one that may say "these are addresses".

    A list's elements stand under its key, unless they have `places` with names of their own,
    or are rows, which stand under `each`.
    """

    __slots__ = ("each", "is_kept", "levels", "members", "name", "places", "word")

    def __init__(
        self, name: str = "", word: str = "", levels: tuple[Level, ...] = (), is_kept: bool = False
    ) -> None:
        self.name, self.word, self.levels, self.is_kept = name, word, levels, is_kept
        self.members: dict[str, Key] = {}
        self.places: Sequence[Key] = ()
        self.each: Key | None = None

    def element(self, index: int) -> "Key":
        return self.places[index] if index < len(self.places) else self.each or self

    def member(self, word: str) -> "Key":
        if known := self.members.get(word):
            return known
        if self.levels[:1] == (Level.LABELS,) and not names_addresses(word):
            self.each = self.each or Key(self.name, self.word, self.levels[1:])
            return self.each
        name = f"{self.name}.{word}"[-LONGEST_NAME:] if self.name else word
        is_outer = self.levels[:1] == (Level.EITHER,) and names_addresses(self.word)
        key = Key(name, self.word if is_outer else word, self.levels[1:], self.is_kept)
        self.members[word] = key
        return key

    def keep(self, *words: str) -> None:
        self.members |= {word: Key(word, word, is_kept=True) for word in words}


def root_of(text: str) -> Key:
    """The key of a whole document, from its start."""
    root, sample = Key(), text[:SAMPLE]
    if not (start := _START.match(sample)) or "\n{" in sample.lstrip():
        return root

    def match(layout: str) -> re.Match[str] | None:
        return re.compile(layout, re.VERBOSE).match(sample, start.end())

    if split := match(_SPLIT):
        root.keep("columns", "index")
        data = root.members["data"] = Key("data", "data")
        data.each = Key("data", "data")
        data.each.places = [Key(name, name) for name in _words(split[1])]
    elif series := match(_SERIES):
        root.keep("name", "index")
        name = "".join(_words(f"[{series[1]}]"))
        root.members["data"] = Key(name, name)
    elif table := match(_TABLE):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            _add_schema(root, json.JSONDecoder().raw_decode(sample, table.end())[0])
    else:
        root.levels = _levels_of(sample, start.end())
    return root


def _levels_of(sample: str, place: int) -> tuple[Level, ...]:
    """Of an object of objects. A frame has either its columns or its rows on the outside."""
    found: list[re.Match[str]] = []
    while len(found) < MANY_LABELS and (one := _OBJECT.match(sample, place)):
        found.append(one)
        place = one.end()
    if not found:
        return ()
    outer, members = [one[1] for one in found], [dict(_MEMBER.findall(one[2])) for one in found]
    inner = list(members[0])
    whole = [cells for cells, one in zip(members, found, strict=True) if one[3]]
    is_all, is_cut = sample[place:].strip() == "}", place > SAMPLE // 2
    has_neighbour = bool(found[0][3]) and len(found) > 1 and next(iter(members[1])) == inner[0]
    is_long = not found[0][3] and len(inner) >= (MANY_LABELS if is_cut else FEWEST_IN_A_COLUMN)
    if not (has_neighbour or is_long or (is_all and len(found) == 1)):
        return ()
    if outer[0][1].isdigit() and not inner[0][1].isdigit():
        return (Level.LABELS,) if has_neighbour else ()
    if inner[0][1].isdigit() or is_long:
        return _BY_COLUMN
    if not has_neighbour:  # most such documents are one record under a key
        has_labels = len(inner) >= MANY_LABELS or max(map(_as_name, inner)) < _as_name(outer[0])
        return _BY_COLUMN if has_labels and not _is_mixed(members[0].values()) else ()
    is_regular = all(list(cells) == inner for cells in whole)
    if not (is_regular and (is_all or is_cut or len(found) == MANY_LABELS)):
        return (Level.NAMES, Level.EITHER)
    is_by_row = _has_rows_outside(outer, inner, [list(cells.values()) for cells in whole])
    return (Level.LABELS, Level.EITHER) if is_by_row else _BY_COLUMN


def _has_rows_outside(outer: list[str], inner: list[str], cells: list[list[str]]) -> bool:
    """The first sign that tells them apart decides. With none, pandas' default is taken."""

    def as_labels(keys: list[str], under_each: Iterable[Iterable[str]]) -> tuple[float, ...]:
        is_mixed = any(map(_is_mixed, under_each))  # a column has values of one type
        return is_mixed, len(keys) >= MANY_LABELS, -sum(map(_as_name, keys)) / len(keys), len(keys)

    return as_labels(outer, cells) > as_labels(inner, zip(*cells, strict=True))


def _as_name(key: str) -> int:
    """How much it looks like the name of a column, and not like `a` or `row7`."""
    return 2 if _USUAL_NAME.fullmatch(key[:LONGEST_NAME]) else bool(_WORDS.fullmatch(key))


def _is_mixed(cells: Iterable[str]) -> bool:
    return len({_KINDS.get(cell[0], float) for cell in cells if cell != "null"}) > 1


def _add_schema(root: Key, schema: Any) -> None:
    """The names stay, and so does the index. Categories must change as their values do."""
    index = schema.get("primaryKey", [])
    data, fields, entries = Key(), Key(is_kept=True), []
    data.keep(*map(str, index if isinstance(index, list) else [index]))
    for field in schema["fields"]:
        entry, constraints = Key(is_kept=True), Key(is_kept=True)
        constraints.members["enum"] = data.member(str(field["name"]))
        entry.members["constraints"] = constraints
        entries.append(entry)
    fields.places = entries
    root.keep("schema")
    root.members["schema"].members["fields"] = fields
    root.members["data"] = data


def _words(plain_list: str) -> list[str]:
    with suppress(ValueError):
        return [str(value) for value in json.loads(plain_list) if value is not None]
    return []
