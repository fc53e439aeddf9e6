"""Values that a file's own encoding does not give: what bytes they were, and how those look."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scrapy_charset.decoding import ASCII_BYTES, LOST, WESTERN, decode, encode_exactly

_ASCII = ASCII_BYTES.decode()
# No encoding has the first set inside a character. A few have the others there.
_SEPARATORS = (r'[\0-\x1f",;|\\]', r'[\0-\x1f",;]')
_LINE_END = r"\r\n?|\n"
_PIECE = re.compile(r'([^\0-\x7f](?:[^\0-\x1f",;|\\]*[^\0-\x7f])?)')


class Piece(NamedTuple):
    """Text at an `offset` in the file. Of its `encodings`, the file's own is the first."""

    offset: int
    text: str
    data: bytes
    encodings: tuple[str, ...]


class Received(NamedTuple):
    """A value as the file shows it, when it is opened in `encoding`. None means its own."""

    text: str
    encoding: str | None = None


def pieces_recoded(
    block: bytes, text: str, encodings: tuple[str, ...], offset: int
) -> Iterator[Piece]:
    """`text` is what the `block` has become, and it stands at `offset` in the file's text."""
    lines, raw_lines = re.split(f"({_LINE_END})", text), re.split(f"({_LINE_END})".encode(), block)
    if len(lines) != len(raw_lines):
        return
    for line, raw in zip(lines, raw_lines, strict=True):
        if not raw.isascii() and _is_recoded(line, raw, encodings[0]):
            for start, piece, data in _paired(line, raw):
                if _is_recoded(piece, data, encodings[0]):
                    yield Piece(offset + start, piece, data, encodings)
        offset += len(line)


def _is_recoded(text: str, data: bytes, encoding: str) -> bool:
    return decode(data, encoding) != text or (
        LOST in text and encode_exactly(text, encoding) != data
    )


def _paired(line: str, raw: bytes) -> Iterator[tuple[int, str, bytes]]:
    """Each stretch between separators, less the ASCII at its ends, with its place and its bytes."""
    for separator in _SEPARATORS:
        texts, datas = re.split(separator, line), re.split(separator.encode(), raw)
        if len(texts) == len(datas):
            start = 0
            for text, data in zip(texts, datas, strict=True):
                if not text.isascii():
                    lead = len(text) - len(text.lstrip(_ASCII))
                    tail = len(text) - len(text.rstrip(_ASCII))
                    yield start + lead, text.strip(_ASCII), data[lead : len(data) - tail]
                start += len(text) + 1
            return


def as_received(value: str, pieces: Mapping[str, Piece]) -> Received | None:
    """None if the value holds none of the `pieces`."""
    parts = _PIECE.split(value)
    if not (own := [pieces[part] for part in parts[1::2] if part in pieces]):
        return None
    encoding, *others = own[0].encodings
    data = b"".join(
        pieces[part].data
        if part in pieces
        else encode_exactly(part, encoding) or part.encode(errors="replace")
        for part in parts
    )
    if LOST not in (text := decode(data, encoding)):
        return Received(text)
    # windows-1252 has a character for every byte.
    readings = [Received(decode(data, other), other) for other in (*others, WESTERN)]
    return min(readings, key=lambda reading: (LOST in reading.text, reading.text != value))
