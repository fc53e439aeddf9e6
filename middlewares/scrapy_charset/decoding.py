"""Bytes to text and back, with the browser's decoder wherever there is one."""

import re
from functools import cache

from frostwork.encoding import codec_name, resolve_label
from frostwork.encoding import decode as decode_as_browser

UTF8 = "UTF-8"
WESTERN = "windows-1252"
LOST = "\N{REPLACEMENT CHARACTER}"
BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"

WIDE = ("UTF-16LE", "UTF-16BE", "utf_32_le", "utf_32_be")
ASCII_BYTES = bytes(range(0x80))
HIGH_BYTES = bytes(range(0x80, 0x100))
# No multi-byte encoding uses these as a trail byte, so they always stand between characters.
DELIMITERS = bytes([*range(0x30), *range(0x3A, 0x40)])
# https://mimesniff.spec.whatwg.org/#binary-data-byte, less ISO-2022-KR's shifts.
CONTROLS = bytes(set(range(0x20)) - set(b"\t\n\x0c\r\x1b\x0e\x0f"))
_PRINTABLE = bytes(range(0x20, 0x7F))
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
SURROGATE = re.compile("[\ud800-\udfff]")
_AS_LATIN1 = str.maketrans(decode_as_browser(HIGH_BYTES, WESTERN), HIGH_BYTES.decode("latin-1"))
# Pairs of names that browsers decode alike.
_TWINS = {"gb18030": "GBK", "ISO-8859-8-I": "ISO-8859-8"}


@cache
def is_standard(encoding: str) -> bool:
    """Whether browsers, and so Scrapy, can decode this encoding."""
    return resolve_label(encoding) == encoding


@cache
def python_codec(encoding: str) -> str:
    return str(codec_name(encoding)) if is_standard(encoding) else encoding


def widest_codec(encoding: str) -> str:
    """Browsers read GBK as gb18030, which has more characters than Python's GBK."""
    return "gb18030" if encoding == "GBK" else python_codec(encoding)


def decoder_of(encoding: str) -> str:
    return _TWINS.get(encoding, encoding)


def decode(data: bytes, encoding: str) -> str:
    """Decode, with U+FFFD for what cannot be decoded."""
    if is_standard(encoding):
        return decode_as_browser(data, encoding)
    try:
        return data.decode(encoding, "replace")
    except RuntimeError:  # Python's ISO-2022 decoders raise it for some escape sequences
        return LOST


def encode_exactly(text: str, encoding: str) -> bytes | None:
    """The bytes that decode to exactly this text, or None if it does not fit the encoding."""
    try:
        data = text.encode(widest_codec(encoding))
    except UnicodeEncodeError:
        return None
    return data if decode(data, encoding) == text else None


def as_misread_bytes(text: str, encoding: str) -> bytes:
    """The bytes that were read as this text. Raises UnicodeError if there are none."""
    if encoding == WESTERN:  # a control code is the byte that it is in Latin-1
        return text.translate(_AS_LATIN1).encode("latin-1")
    return text.encode(widest_codec(encoding))


@cache
def is_ascii_compatible(encoding: str) -> bool:
    return decode(_PRINTABLE, encoding) == _PRINTABLE.decode()


@cache
def is_single_byte(encoding: str) -> bool:
    alone = "".join(decode(bytes([byte]), encoding) for byte in HIGH_BYTES)
    return alone == decode(HIGH_BYTES, encoding) and alone.count(LOST) < len(alone)


def with_surrogates_joined(text: str) -> str:
    """A pair of surrogates as its character, and a lone one as U+FFFD."""
    if not SURROGATE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def is_wide(encoding: str) -> bool:
    return encoding in WIDE


def is_shifted(encoding: str) -> bool:
    """Whether the encoding is seven-bit, and shifts in and out of ASCII."""
    return encoding == "hz" or "2022" in encoding


def keeps_ascii(encoding: str) -> bool:
    """Whether a body of ASCII bytes always reads as itself."""
    return is_ascii_compatible(encoding) and not is_shifted(encoding)


def says_latin1(label: str, encoding: str) -> bool:
    """Whether a label means windows-1252 only as the superset of what it names."""
    return encoding == WESTERN and "1252" not in label
