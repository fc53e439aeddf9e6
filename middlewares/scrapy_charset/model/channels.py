"""The rows of channels.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from scrapy_charset.decoding import HIGH_BYTES, UTF8, decode, is_single_byte
from scrapy_charset.model.hypotheses import MODEL_FOLDER


@dataclass(frozen=True, eq=False)
class Channel:
    written: str
    read: str
    rarity: float = 0.0
    then: Sequence[str] = ()
    case: str | None = None
    run: str = ""
    worn: bool = False
    common: bool = False
    faint: bool = False
    under: Mapping[str, float] = field(default_factory=dict)

    @property
    def table(self) -> str:
        """The name of the table that says which byte each garbled character was."""
        return " ".join(filter(None, (self.misread_as, self.case)))

    @cached_property
    def misread_as(self) -> str:
        return " > ".join((self.read, *self.then))


@cache
def rows() -> dict[str, Any]:
    return tomllib.loads((MODEL_FOLDER / "channels.toml").read_text("utf-8"))


@cache
def channels() -> tuple[Channel, ...]:
    return tuple(Channel(**row) for row in rows()["channels"])


@cache
def recodings() -> tuple[Channel, ...]:
    return tuple(Channel(**{"run": _odd_word(row), **row}) for row in rows()["recodings"])


def _odd_word(row: dict[str, Any]) -> str:
    """One with two characters in a row that the last table has beyond ASCII."""
    table = row.get("then", [row["read"]])[-1]
    odd = re.escape(decode(HIGH_BYTES, table)) if is_single_byte(table) else r"^\x00-\x7f"
    return rf"(?<![A-Za-z])[A-Za-z]{{0,30}}+(?:[{odd}]{{2,}}+[A-Za-z]*+)++"


@cache
def misread_losses() -> dict[str, Channel]:
    return {seen: Channel(UTF8, table) for seen, table in rows()["misread_losses"].items()}
