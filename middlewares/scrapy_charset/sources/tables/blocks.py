"""The text of a large file, a block at a time. Each block's encoding is resolved by itself."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

from scrapy_charset.decoding import BOM, DELIMITERS, LOST, UTF8, decode, is_wide, python_codec
from scrapy_charset.labels.bom import split_bom
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Repair, Source, Status, Step
from scrapy_charset.repair_log import RepairLog, first_difference
from scrapy_charset.resolution import Resolution, resolve_encoding
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, Readable, SourceError
from scrapy_charset.sources.tables.recoded import Piece, pieces_recoded

BLOCK = 2 * 1024 * 1024
LONGEST_UNCUT = 4096
# To find the line on which the encoding changes, a stretch is cut in this many, again and again.
CUTS = 16

_OF_DECODING = (Finding.MIXED, Finding.INVALID_BYTES, Finding.UNREADABLE)
_BOMS = re.compile(b"(?:%s)*+" % codecs.BOM_UTF8)
_UP_TO_A_TELLING_LINE = re.compile(rb"[\0-\x7f]*+[^\r\n]++[\r\n]*+|.+", re.DOTALL)
_FIRST_LINE = "café\n"
_NULS = re.compile(b"\0+")
_NUL_IN_A_WORD = re.compile(rb'[^\0\r\n]\0{1,3}[^\0\r\n\t,;|"]')


class TextBlocks:
    """`provenance` describes the decoding so far, and `start` is the first block as it came.

    `recoded` has the pieces that the file's own encoding does not give, until they are taken.
    `mark` is the UTF-8 byte order mark before the text, if there is one.
    """

    def __init__(self, stream: Readable, options: Options) -> None:
        self._options, self._blocks = options, _byte_blocks(stream, options)
        self.start = next(self._blocks, b"")
        self._first = self._resolved(self.start, None)
        self.provenance, self.first_text = self._first.provenance, self._first.text
        self.mark = _marks_before(self.start)
        self.recoded: list[Piece] = []
        self.has_lost_bytes, self.is_utf8 = False, True
        self._log, self._length = RepairLog(), 0
        self._ends_in_own_encoding = True

    def __iter__(self) -> Iterator[str]:
        self.is_utf8 = self.mark + self.first_text.encode(errors="replace") == self.start
        yield self._noted(split_bom(self.start)[1], self._first)
        for block in self._blocks:
            # Files that were joined have marks in the middle, which are no more than text here.
            marks = _marks_before(block) if self.provenance.encoding == UTF8 else b""
            self._length += (count := marks.count(codecs.BOM_UTF8))
            stretches = self._stretches(block[len(marks) :])
            text = BOM * count + "".join([self._noted(*stretch) for stretch in stretches])
            self.is_utf8 = self.is_utf8 and text.encode(errors="replace") == block
            yield text

    def all_bytes(self) -> bytes:
        """In place of the blocks, for a file that is to be judged as one document."""
        data = bytearray(self.start)
        for block in self._blocks:
            data += block
            if len(data) > LARGEST_DOCUMENT:
                raise SourceError(TOO_LARGE)
        return bytes(data)

    def _resolved(self, data: bytes, label: str | None) -> Resolution:
        content_type = f"text/plain; charset={label}" if label else "text/plain"
        if label and is_wide(label):
            # As the file starts, which shows where the units of the block do.
            start = f"{BOM}{_FIRST_LINE}".encode(python_codec(label))
            found = resolve_encoding(start + data, content_type, self._options)
            return Resolution(found.text.removeprefix(_FIRST_LINE), found.provenance)
        if not _is_padded(data):
            return resolve_encoding(data, content_type, self._options)
        # A form feed is as blank, and is no sign of binary data or of UTF-16.
        found = resolve_encoding(data.replace(b"\0", b"\f"), content_type, self._options)
        return Resolution(found.text.replace("\f", "\0"), found.provenance)

    def _stretches(self, block: bytes) -> Iterator[tuple[bytes, Resolution]]:
        """Cut where one legacy encoding follows another, or the rows of one would be misread."""
        own = None if self.provenance.source is Source.DEFAULT else self.provenance.encoding
        whole = self._resolved(block, own)
        both = (own, whole.provenance.encoding)
        if both[0] == both[1] or any(not name or name == UTF8 or is_wide(name) for name in both):
            self._ends_in_own_encoding = True
            yield block, whole
            return
        lines = _UP_TO_A_TELLING_LINE.findall(block)
        parts = self._by_fit(lines, self._ends_in_own_encoding, None)
        for fits, some in groupby(list(parts), itemgetter(0)):
            stretch = b"".join([data for _, data in some])
            self._ends_in_own_encoding = fits
            yield stretch, self._resolved(stretch, own)

    def _by_fit(
        self, lines: list[bytes], before: bool, after: bool | None
    ) -> Iterator[tuple[bool, bytes]]:
        """Whether each part fits the file's encoding. `before` and `after` say it of neighbours."""
        own, size = self.provenance.encoding, -(-len(lines) // CUTS)
        parts = [lines[start : start + size] for start in range(0, len(lines), size)]
        fits = [self._resolved(b"".join(part), own).provenance.encoding == own for part in parts]
        around = [before, *fits, fits[-1] if after is None else after]
        for part, left, fit, right in zip(parts, around, fits, around[2:], strict=False):
            if len(part) > 1 and not left == fit == right:
                yield from self._by_fit(part, left, right)
            else:
                yield fit, b"".join(part)

    def _noted(self, block: bytes, resolution: Resolution) -> str:
        found, text = resolution.provenance, resolution.text
        if self.provenance.source is Source.DEFAULT and found.status is not Status.BINARY:
            self.provenance = found
        encoding = str(self.provenance.encoding)
        steps = found.repairs
        findings = [finding for finding in found.findings if finding in _OF_DECODING]
        if found.status is Status.BINARY:  # controls in the middle of a table
            text = decode(block, encoding)
            findings += [Finding.INVALID_BYTES] * (text.count(LOST) > block.count(LOST.encode()))
        elif Finding.HEADER_WRONG in found.findings and found.encoding != encoding:
            example = first_difference(decode(block, encoding), text)
            steps += (Repair(Step.MIXED, str(found.encoding), encoding, 1, *example),)
            findings.append(Finding.MIXED)
        has_lost_bytes = Finding.INVALID_BYTES in findings and LOST in text
        self.has_lost_bytes |= has_lost_bytes
        if (steps or has_lost_bytes) and not is_wide(encoding):
            encodings = (encoding, *(step.encoding for step in steps))
            self.recoded += pieces_recoded(block, text, encodings, self._length)
        for step in steps:
            self._log.add(step)
        self.provenance = replace(
            self.provenance,
            status=Status.LOST if found.status is Status.LOST else self.provenance.status,
            findings=tuple(dict.fromkeys((*self.provenance.findings, *findings))),
            repairs=self._log.repairs,
        )
        self._length += len(text)
        return text


def _is_padded(data: bytes) -> bool:
    """Padding comes in runs, after a value or before a line. UTF-16 has NULs between letters."""
    if b"\0" not in data or b"\f" in data or _NUL_IN_A_WORD.search(data):
        return False
    runs = _NULS.findall(data)
    is_text = runs != [data] and not is_wide(split_bom(data)[0] or UTF8)
    return is_text and 2 * runs.count(b"\0") <= len(runs)


def _marks_before(data: bytes) -> bytes:
    marks = _BOMS.match(data)
    return marks[0] if marks else b""


def _byte_blocks(stream: Readable, options: Options) -> Iterator[bytes]:
    """Cut after a line if there is one, and otherwise between characters."""
    held, line_feed = bytearray(), b""
    while piece := stream.read(BLOCK):
        held += piece
        if len(held) >= BLOCK:
            line_feed = line_feed or _line_feed_of(bytes(held[:LONGEST_UNCUT]), options)
            end = _narrow_end(held) if len(line_feed) == 1 else _wide_end(held, line_feed)
            yield bytes(held[:end])
            del held[:end]
    if held:
        yield bytes(held)


def _line_feed_of(start: bytes, options: Options) -> bytes:
    encoding = str(resolve_encoding(start, "text/plain", options).provenance.encoding)
    return "\n".encode(python_codec(encoding)) if is_wide(encoding) else b"\n"


def _narrow_end(data: bytearray) -> int:
    if end := data.rfind(b"\n", 0, -1) + 1:
        return end + (data[end] == 0)  # rows may have been added in UTF-16
    if end := max(data.rfind(byte, -LONGEST_UNCUT) for byte in DELIMITERS) + 1:
        return end
    return len(data.rstrip(bytes(range(0x80, 0xC0)))) - 1 or len(data)  # as if it were UTF-8


def _wide_end(data: bytearray, line_feed: bytes) -> int:
    """After a whole number of units, and not inside a pair of surrogates."""
    size, high = len(line_feed), 1 if line_feed[0] else 0
    last = len(data) - len(data) % size
    ends = range(last, max(last - LONGEST_UNCUT, 0), -size)
    after_a_line = (end for end in ends if data.endswith((line_feed, b"\r\n"), 0, end))
    after_a_character = (end for end in ends if data[end - 2 + high] & 0xFC != 0xD8)
    return next(chain(after_a_line, after_a_character), last)
