"""What a JSON value stands under, also in the layouts that pandas' to_json() writes."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from scrapy_charset.formats.addresses import names_addresses
from scrapy_charset.formats.patterns import pattern

LONGEST_NAME = 200
SAMPLE = 256 * 1024
# An object with this many plain members is a column, and its keys are the labels of rows.
FEWEST_IN_A_COLUMN = 500

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PLAIN = rf"(?:{_STRING}|[-+.\w]++)"
_LIST = rf"\[ (?:\s*+ {_PLAIN} \s*+,?)*+ \s*+ \]"
_CELL = rf"(?:{_PLAIN}|{_LIST})"
_MEMBER = rf"\s*+,\s*+ {_STRING} \s*+:\s*+ {_CELL}"
_SPLIT = rf'"columns" \s*+:\s*+ ({_LIST}) \s*+,\s*+ "(?:index|data)" \s*+:\s*+ \['
_SERIES = rf'"name" \s*+:\s*+ ({_PLAIN}) \s*+,\s*+ "index" \s*+:\s*+ \['
_TABLE = r'"schema" \s*+:\s*+ (?= \{ \s*+ "fields" )'
# The first key, the first key inside it, and what shows a frame: many members, or a like neighbour.
_FRAME = rf"""({_STRING}) \s*+:\s*+ \{{ \s*+ ({_STRING}) \s*+:\s*+ {_CELL}
    (?: ( (?:{_MEMBER}){{{FEWEST_IN_A_COLUMN}}} )
      | (?:{_MEMBER})*+ \s*+ \}} \s*+
        (?: (,\s*+ {_STRING} \s*+:\s*+ \{{ \s*+ \2) | \}} \s*+ \Z ) )"""
_START = pattern(rf'\s*+\{{\s*+(?="columns"|"name"[^{{\[]*"index"|{_STRING}\s*+:\s*+\{{)')


class Level(Enum):
    """What the keys of an object are."""

    NAMES = auto()
    LABELS = auto()  # of rows
    EITHER = auto()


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
    elif frame := match(_FRAME):
        if frame[1][1].isdigit() and not frame[2][1].isdigit():
            root.levels = (Level.LABELS,) if frame[4] else ()
        elif frame[2][1].isdigit() or frame[3]:
            root.levels = (Level.NAMES, Level.LABELS)
        elif frame[4]:
            root.levels = (Level.NAMES, Level.EITHER)
    return root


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
