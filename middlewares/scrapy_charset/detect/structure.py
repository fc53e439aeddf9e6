"""What the shape of the bytes shows without any statistics."""

import re
from collections import Counter

from scrapy_charset.decoding import CONTROLS

HEAD = 1024
# Padding can fill the head, so this much is read to find the bytes after it.
PADDED_HEAD = 64 * HEAD
# Random bytes are one in ten controls; text with a few NULs or form feeds is far below that.
BINARY_CONTROL_SHARE = 0.04
FEWEST_BINARY_CONTROLS = 3
# Text with more controls than that must be within these bounds, and read well around them.
MOST_KINDS, MOST_CONTROL_SHARE, SHORTEST_WITH_CONTROLS = 4, 0.25, 48
EBCDIC_SPACE_SHARE, MOST_AFTER_ONE_BYTE = 0.05, 0.7

_SIGNATURE = re.compile(
    rb"%PDF-|\x89PNG\r\n|GIF8[79]a|\xff\xd8\xff|PK\x03\x04|\x1f\x8b\x08|\x28\xb5\x2f\xfd"
    rb"|RIFF....(?:WEBP|WAVE|AVI )|\x00...ftyp|OggS\x00|wOF[F2][\x00O]|\xd0\xcf\x11\xe0|\x7fELF"
    rb"|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|ID3[\x02-\x04]|II\*\x00|MM\x00\*",
    re.DOTALL,
)
_PADDING = re.compile(rb"(?:\0\0\0\0){4,}(?:\0+\Z)?")
_ESCAPE = re.compile(rb"\x1b(?:(\$\)C)|\$[@B]|\$\([DOPQ]|\([IJ])")
# In EBCDIC, these are controls that text does not use. In other text they are everywhere.
_NOT_IN_EBCDIC = bytes({*range(0x20, 0x3F)} - {0x25})
_BEFORE_EBCDIC_SPACE = re.compile(rb"[^@](?=@)")
# Its letters fall on ASCII's, all but "r" to "x", and it has no ASCII line feed.
_HEBREW_IN_EBCDIC = re.compile(rb"(?=.*[a-i])[^r-x\n]{32,}")


def has_binary_signature(data: bytes) -> bool:
    return _SIGNATURE.match(data) is not None


def count_controls(data: bytes) -> int:
    head = data[:HEAD]
    return len(head) - len(head.translate(None, CONTROLS))


def unpadded_head(data: bytes) -> bytes:
    """The first bytes without long runs of NULs, which go four at a time to keep UTF-32 in step."""
    return _PADDING.sub(b"", data[:PADDED_HEAD])[:HEAD] if _is_padded(data) else data[:HEAD]


def _is_padded(data: bytes) -> bool:
    return _PADDING.search(data, 0, HEAD) is not None


def is_mostly_text(data: bytes) -> bool:
    head = unpadded_head(data)
    if _is_padded(data):  # up to three NULs of each run are left
        head = head.replace(b"\0", b"")
        if count_controls(head) or not head:
            return False
    return count_controls(head) < max(FEWEST_BINARY_CONTROLS, BINARY_CONTROL_SHARE * len(head))


def may_be_text_with_controls(data: bytes) -> bool:
    """Old editors mark up text with a few kinds of control. Binary formats use many, and NUL."""
    head = data[:HEAD]
    kinds = set(head).intersection(CONTROLS)
    has_few = len(kinds) <= MOST_KINDS and count_controls(head) <= MOST_CONTROL_SHARE * len(head)
    return has_few and 0 not in kinds and len(head) >= SHORTEST_WITH_CONTROLS


def is_ebcdic(data: bytes) -> bool:
    """Its space is "@". Two-byte encodings have that too, but mostly after one first byte."""
    head = data[:HEAD]
    if head.count(b"@") <= EBCDIC_SPACE_SHARE * len(head) or b"\0" in head[:8]:
        return False
    if len(head) - len(head.translate(None, _NOT_IN_EBCDIC)) > len(head) // 100:
        return False
    if head.isascii() and not _HEBREW_IN_EBCDIC.fullmatch(head):
        return False
    before = Counter(_BEFORE_EBCDIC_SPACE.findall(head))
    is_varied = len(before) >= min(4, 2 + len(head) // 64)
    return is_varied and max(before.values()) <= MOST_AFTER_ONE_BYTE * before.total()


def escaped_encodings(data: bytes) -> tuple[str, ...]:
    """The ISO-2022 encodings whose escape sequences the bytes hold, the commonest first."""
    escape = b"\x1b" in data and _ESCAPE.search(data)
    if not escape:
        return ()
    return ("iso2022_kr",) if escape[1] else ("ISO-2022-JP", "iso2022_jp_ext", "iso2022_jp_2004")
