"""The text of a large file, a block at a time. Each block's encoding is resolved by itself."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import StringIO

from scrapy_charset.decoding import BOM, DELIMITERS, LOST, decode, is_wide, python_codec
from scrapy_charset.labels.bom import split_bom
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Repair, Source, Status, Step
from scrapy_charset.repair_log import RepairLog
from scrapy_charset.resolution import Resolution, resolve_encoding
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, Readable, SourceError

BLOCK = 2 * 1024 * 1024
LONGEST_UNCUT = 4096

_OF_DECODING = (Finding.MIXED, Finding.INVALID_BYTES)
_BETWEEN_VALUES = re.compile('[\0-\x1f",;]')


class TextBlocks:
    """`provenance` describes the decoding so far, and `start` is the first block as it came.

    `recoded` has, by line, the pieces that were in another encoding than the rest, each with
    what the file's own encoding would have made of it.
    """

    def __init__(self, stream: Readable, options: Options) -> None:
        self._options, self._blocks = options, _byte_blocks(stream)
        self.start = next(self._blocks, b"")
        self.recoded: dict[int, dict[str, str]] = {}
        first = resolve_encoding(self.start, "text/plain", options)
        self.provenance, self.first_text = first.provenance, first.text
        self.has_lost_bytes = False
        self._log, self._line = RepairLog(), 1

    def __iter__(self) -> Iterator[str]:
        first = Resolution(self.first_text, self.provenance)
        if is_wide(encoding := str(self.provenance.encoding)):
            decoder = codecs.getincrementaldecoder(python_codec(encoding))("replace")
            yield decoder.decode(self.start).lstrip(BOM)
            yield from map(decoder.decode, self._blocks)
            yield decoder.decode(b"", final=True)
            return
        yield self._noted(split_bom(self.start)[1], first)
        for block in self._blocks:
            known = self.provenance.source is not Source.DEFAULT
            label = f"text/plain; charset={self.provenance.encoding}" if known else "text/plain"
            yield self._noted(block, resolve_encoding(block, label, self._options))

    def all_bytes(self) -> bytes:
        """In place of the blocks, for a file that is to be judged as one document."""
        data = bytearray(self.start)
        for block in self._blocks:
            data += block
            if len(data) > LARGEST_DOCUMENT:
                raise SourceError(TOO_LARGE)
        return bytes(data)

    def _noted(self, block: bytes, resolution: Resolution) -> str:
        found, text = resolution.provenance, resolution.text
        if self.provenance.source is Source.DEFAULT and found.status is not Status.BINARY:
            self.provenance = found
        encoding = str(self.provenance.encoding)
        if found.status is Status.BINARY:  # controls in the middle of a table
            text = decode(block, encoding)
        self.has_lost_bytes |= Finding.INVALID_BYTES in found.findings and LOST in text
        steps = found.repairs
        findings = [finding for finding in found.findings if finding in _OF_DECODING]
        if Finding.HEADER_WRONG in found.findings and found.encoding != encoding:
            steps += (Repair(Step.MIXED, str(found.encoding), encoding, 1, "", ""),)
            findings.append(Finding.MIXED)
        if steps:
            self._note_recoded(decode(block, encoding), text)
        for step in steps:
            self._log.add(step)
        self.provenance = replace(
            self.provenance,
            findings=tuple(dict.fromkeys((*self.provenance.findings, *findings))),
            repairs=self._log.repairs,
        )
        self._line += text.count("\n") or text.count("\r")
        return text

    def _note_recoded(self, plain: str, text: str) -> None:
        for line, pair in enumerate(zip(lines_of(text), lines_of(plain), strict=False), self._line):
            if pair[0] != pair[1]:
                pieces = zip(*map(_BETWEEN_VALUES.split, pair), strict=False)
                self.recoded.setdefault(line, {}).update((a, b) for a, b in pieces if a != b)


def as_it_was(value: str, pieces: dict[str, str]) -> str:
    """A value whose `pieces` were recoded, as the file's own encoding gives it."""
    for piece in _BETWEEN_VALUES.split(value):
        value = value.replace(piece, pieces[piece]) if piece in pieces else value
    return value


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike splitlines(), it ends them only at CR and LF."""
    return StringIO(text, newline="").readlines()


def whole_lines(texts: Iterable[str]) -> Iterator[list[str]]:
    """A last line that has no end comes with those before it, which are evidence for it."""
    waiting: list[str] = []
    unfinished: list[str] = []
    for text in texts:
        # A CR at the very end may have its LF in the next block.
        end = max(text.rfind("\n"), text.rfind("\r", 0, len(text) - 1)) + 1
        if end:
            if waiting:
                yield waiting
            waiting, unfinished = lines_of("".join([*unfinished, text[:end]])), []
            if end == len(text):
                yield waiting
                waiting = []
        unfinished.append(text[end:])
        if sum(map(len, unfinished)) > LARGEST_DOCUMENT:
            raise SourceError(f"a row is {TOO_LARGE}")
    yield waiting + lines_of("".join(unfinished))


def _byte_blocks(stream: Readable) -> Iterator[bytes]:
    """Cut after a line if there is one, and otherwise between characters."""
    held = bytearray()
    while piece := stream.read(BLOCK):
        held += piece
        if len(held) >= BLOCK:
            end = held.rfind(b"\n") + 1 or _between_characters(held)
            yield bytes(held[:end])
            del held[:end]
    if held:
        yield bytes(held)


def _between_characters(data: bytearray) -> int:
    if end := max(data.rfind(byte, -LONGEST_UNCUT) for byte in DELIMITERS) + 1:
        return end
    return len(data.rstrip(bytes(range(0x80, 0xC0)))) - 1 or len(data)  # as if it were UTF-8
