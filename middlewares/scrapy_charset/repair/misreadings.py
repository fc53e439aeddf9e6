"""The ways in which UTF-8 gets misread, and how to get its bytes back."""

import codecs
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scrapy_charset.decoding import HIGH_BYTES, LOST, WESTERN, decode, is_single_byte, python_codec

SUBSTITUTE = "\x1a"  # what ftfy's byte repairs take for a byte that was lost


@dataclass(frozen=True)
class Misreading:
    """UTF-8 read as `encoding`. `rarity` is how many more bits of gain a repair must show."""

    encoding: str
    rarity: float

    @cached_property
    def byte_of(self) -> dict[str, int]:
        """Latin-1 and its kin leave C1 controls where Windows has punctuation; both are taken."""
        controls = {chr(byte): byte for byte in range(0x80, 0xA0)}
        letters = dict(zip(decode(HIGH_BYTES, self.encoding), HIGH_BYTES, strict=True))
        letters.pop(LOST, None)
        return (controls if self.encoding.startswith(("windows", "ISO")) else {}) | letters

    @cached_property
    def _table(self) -> Any:
        return codecs.charmap_build(decode(bytes(range(256)), self.encoding))

    @cached_property
    def _lenient_table(self) -> dict[int, int]:
        table = {byte: byte for byte in range(128)} | {ord(LOST): ord(SUBSTITUTE)}
        return table | {ord(character): byte for character, byte in self.byte_of.items()}

    @cached_property
    def stretch(self) -> re.Pattern[str]:
        """Characters that would be UTF-8 as bytes, with nothing but ASCII between them."""

        def among(first: int, last: int, extra: str = "") -> str:
            members = (c for c, byte in self.byte_of.items() if first <= byte <= last)
            return f"[{re.escape(''.join(members))}{extra}]"

        tail = among(0x80, 0xBF)
        # A no-break space may since have become a space, and an unassigned byte U+FFFD or "?".
        worn = among(0x80, 0xBF, LOST + " " * (self.encoding == WESTERN))
        two, three, four = among(0xC2, 0xDF), among(0xE0, 0xEF), among(0xF0, 0xF4)
        spaced = "|Ã " * (self.encoding == WESTERN)
        character = (
            f"(?:{two}{among(0x80, 0xBF, LOST)}{spaced}"
            f"|{three}(?:{tail}{worn}|{worn}{tail}|{LOST}{LOST})|{four}{tail}{worn}{{2}}"
            f"|{among(0xE2, 0xE2)}{among(0x80, 0x80)}\\?)"
        )
        return re.compile(f"{character}(?:[\\x00-\\x7f]*+{character})*+")

    def to_bytes(self, text: str) -> bytes | None:
        """The bytes that were misread to give this text, if there are any."""
        try:
            if not is_single_byte(self.encoding):
                codec = "gb18030" if self.encoding == "GBK" else python_codec(self.encoding)
                return b"\x80".join(part.encode(codec) for part in text.split("€"))
            try:
                return codecs.charmap_encode(text, "strict", self._table)[0]
            except UnicodeEncodeError as error:
                if ord(text[error.start]) not in self._lenient_table:
                    return None
                return codecs.charmap_encode(text, "strict", self._lenient_table)[0]
        except UnicodeEncodeError:
            return None

    def undo(self, text: str) -> str | None:
        """The text before it was misread, if every byte survived."""
        data = None if LOST in text else self.to_bytes(text)
        try:
            return None if data is None else data.decode()
        except UnicodeDecodeError:
            return None

    def undo_worn(self, text: str) -> str | None:
        """The same where some bytes were blanked or lost after the misreading."""
        data = self.to_bytes(text)
        if data is None or SUBSTITUTE in text:
            return None
        from ftfy import fixes  # takes 70 ms to import, and few crawls need it

        try:
            restored = fixes.replace_lossy_sequences(fixes.restore_byte_a0(data)).decode()
        except UnicodeDecodeError:
            return None
        return restored.replace(SUBSTITUTE, LOST)


AS_WESTERN = Misreading(WESTERN, 0)
MISREADINGS = (
    AS_WESTERN,
    Misreading("windows-1251", 3),
    Misreading("windows-1250", 3),
    Misreading("windows-1254", 3),
    Misreading("macintosh", 4),
    Misreading("KOI8-R", 4),
    Misreading("ISO-8859-2", 6),
    Misreading("ISO-8859-15", 6),
    Misreading("windows-1257", 8),
    Misreading("windows-1256", 10),
    Misreading("cp437", 10),
    Misreading("GBK", 10),
    Misreading("Shift_JIS", 10),
)
