"""What the shape of the bytes shows without any statistics."""

import re

HEAD = 1024
# Random bytes are one in ten controls; text with a few NULs or form feeds is far below that.
BINARY_CONTROL_SHARE = 0.04
FEWEST_BINARY_CONTROLS = 3

_SIGNATURE = re.compile(
    rb"%PDF-|\x89PNG\r\n|GIF8[79]a|\xff\xd8\xff|PK\x03\x04|\x1f\x8b\x08|\x28\xb5\x2f\xfd"
    rb"|RIFF....(?:WEBP|WAVE|AVI )|\x00...ftyp|OggS\x00|wOF[F2][\x00O]|\xd0\xcf\x11\xe0|\x7fELF"
    rb"|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|ID3[\x02-\x04]|II\*\x00|MM\x00\*",
    re.DOTALL,
)
# https://mimesniff.spec.whatwg.org/#binary-data-byte, less ISO-2022-KR's shifts.
CONTROLS = bytes(set(range(0x20)) - set(b"\t\n\x0c\r\x1b\x0e\x0f"))
_PADDING = re.compile(rb"(?:\0\0\0\0){4,}(?:\0+\Z)?")
_ESCAPE = re.compile(rb"\x1b(?:(\$\)C)|\$[@B]|\([IJ])")


def has_binary_signature(data: bytes) -> bool:
    return _SIGNATURE.match(data) is not None


def count_controls(data: bytes) -> int:
    head = data[:HEAD]
    return len(head) - len(head.translate(None, CONTROLS))


def unpadded_head(data: bytes) -> bytes:
    """The first bytes without long runs of NULs, which go four at a time to keep UTF-32 in step."""
    return _PADDING.sub(b"", data[:HEAD])


def is_mostly_text(data: bytes) -> bool:
    head = unpadded_head(data)
    if len(head) < len(data[:HEAD]):  # up to three NULs of each run are left
        head = head.replace(b"\0", b"")
        if count_controls(head) or not head:
            return False
    return count_controls(head) < max(FEWEST_BINARY_CONTROLS, BINARY_CONTROL_SHARE * len(head))


def escaped_encoding(data: bytes) -> str | None:
    """The ISO-2022 encoding whose escape sequences the bytes hold."""
    escape = b"\x1b" in data and _ESCAPE.search(data)
    if not escape:
        return None
    return "iso2022_kr" if escape[1] else "ISO-2022-JP"
