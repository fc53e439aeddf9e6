"""The rows of channels.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from scrapy_charset.decoding import UTF8
from scrapy_charset.model.hypotheses import MODEL_FOLDER

_ODD_WORD = r"(?<![A-Za-z])[A-Za-z]{0,30}+(?:[^\x00-\x7f]{2,}+[A-Za-z]*+)++"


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
    return tuple(Channel(**{"run": _ODD_WORD, **row}) for row in rows()["recodings"])


@cache
def misread_losses() -> dict[str, Channel]:
    return {seen: Channel(UTF8, table) for seen, table in rows()["misread_losses"].items()}
