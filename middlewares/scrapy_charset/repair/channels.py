"""The rows of channels.toml, and what it means to read a field back through one."""

import codecs
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from scrapy_charset.decoding import HIGH_BYTES, LOST, UTF8, decode, is_single_byte, widest_codec
from scrapy_charset.model.text_model import LATIN_FAMILIES, Languages
from scrapy_charset.model.weights import weights

Parts = list[tuple[str, str]]


@dataclass(frozen=True, slots=True, eq=False)
class Channel:
    written: str
    read: str
    rarity: float
    case: str | None = None
    # Text that shows this damage cannot be sound, so the damage needs no prior.
    is_certain: bool = False

    @property
    def languages(self) -> Languages:
        return LATIN_FAMILIES.get("" if self.is_certain else self.written, Languages.ANY)

    @property
    def prior(self) -> float:
        """The bits that this damage costs in a field that stands alone."""
        tuned = weights()
        if self.is_certain:
            return 0.0
        if self.written == UTF8:
            return tuned.misread_utf8 + self.rarity
        return (tuned.misread_latin if self.languages else tuned.misread_legacy) + self.rarity


@dataclass(frozen=True, slots=True, eq=False)
class Wear:
    bytes: str
    seen: str
    rarity: float
    first: bool = False
    after: str = ""
    before: str = ""
    gone: bool = False


class Reading(NamedTuple):
    """What a field may have been. `parts` cover it, each as it is seen and as it was meant.

    `scored` has the likeliest character wherever `parts` have U+FFFD for want of a clear one.
    `switches` counts the changes between sound and damaged text, escapes aside.
    """

    channel: Channel
    parts: Parts
    scored: str
    switches: int = 0
    wear_bits: float = 0.0
    inferred: int = 0

    @property
    def is_whole(self) -> bool:
        return not self.switches

    @property
    def text(self) -> str:
        return "".join([meant for _, meant in self.parts])


@cache
def _rows() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "channels.toml").read_text("utf-8"))


@cache
def channels() -> tuple[Channel, ...]:
    return tuple(Channel(**row) for row in _rows()["channels"])


@cache
def wears() -> tuple[Wear, ...]:
    return tuple(Wear(**row) for row in _rows()["wear"])


@cache
def destroyed_marks(several: bool = False) -> tuple[str, ...]:
    return tuple(mark for mark in _rows()["destroyed"] if (len(mark) > 1) == several)


@cache
def misread_losses() -> dict[str, Channel]:
    tables = _rows()["misread_losses"]
    return {seen: Channel(UTF8, table, 0, is_certain=True) for seen, table in tables.items()}


@cache
def bytes_of(table: str) -> dict[str, bytes]:
    """The bytes that each character beyond ASCII was, before they were read as `table`."""
    codes = [bytes([byte]) for byte in HIGH_BYTES]
    if not is_single_byte(table):
        codes += map(bytes, product(range(0x81, 0xFF), range(0x40, 0xFF)))
    # Where Windows has punctuation, Latin-1 and its kin have C1 controls; both are taken.
    found = {chr(byte): bytes([byte]) for byte in range(0x80, 0xA0) if table.startswith("windows")}
    for decoded in (
        b"\n".join(codes).decode(widest_codec(table), "replace"),
        decode(b"\n".join(codes), table),
    ):
        pairs = zip(decoded.split("\n"), codes, strict=False)
        found |= {c: code for c, code in reversed(list(pairs)) if len(c) == 1 and c != LOST}
    return found


@cache
def _encoding_map(table: str) -> dict[int, int | bytes]:
    ascii_: dict[int, int | bytes] = {code: code for code in range(128)}
    return ascii_ | {ord(character): code for character, code in bytes_of(table).items()}


@cache
def foreign_to(table: str) -> re.Pattern[str]:
    """Matches a character that reading bytes as `table` cannot give."""
    return re.compile(f"[^\\x00-\\x7f{re.escape(''.join(bytes_of(table)))}]")


def misread_bytes(text: str, table: str) -> bytes | None:
    """The bytes that give this text when they are read as `table`, if there are any."""
    try:
        return codecs.charmap_encode(text, "strict", _encoding_map(table))[0]
    except UnicodeEncodeError:
        return None
