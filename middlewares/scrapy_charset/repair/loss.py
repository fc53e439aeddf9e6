"""Characters that are gone."""

from dataclasses import dataclass

from scrapy_charset.decoding import LOST, UTF8, decode, encode_exactly, is_single_byte
from scrapy_charset.provenance import Finding, Step
from scrapy_charset.repair.log import RepairLog

FIRST_POSITIONS = 10
# Two U+FFFD in UTF-8, read as GBK: the best known mojibake of all. Every other reading of U+FFFD
# is undone with the mojibake around it.
_TWO_LOST_AS_GBK = decode((2 * LOST).encode(), "GBK")


@dataclass(frozen=True, slots=True)
class Loss:
    characters: int = 0
    positions: tuple[int, ...] = ()
    findings: tuple[Finding, ...] = ()


_NO_LOSS = Loss()


def unmask_losses(text: str, log: RepairLog) -> str:
    if _TWO_LOST_AS_GBK[0] not in text or not (spans := text.count(_TWO_LOST_AS_GBK)):
        return text
    log.note(Step.DOUBLE_ENCODED, UTF8, "GBK", spans, _TWO_LOST_AS_GBK, 2 * LOST)
    return text.replace(_TWO_LOST_AS_GBK, 2 * LOST)


def measure_loss(text: str, decoded: str, body: bytes, encoding: str) -> Loss:
    """`decoded` is the text before its mojibake was undone."""
    positions = []
    position = text.find(LOST)
    if position < 0:
        return _NO_LOSS
    while position >= 0 and len(positions) < FIRST_POSITIONS:
        positions.append(position)
        position = text.find(LOST, position + 1)
    marks = {LOST.encode(), None if is_single_byte(encoding) else encode_exactly(LOST, encoding)}
    in_source = sum(body.count(mark) for mark in marks if mark)
    undecodable = decoded.count(LOST) - in_source
    total = text.count(LOST)
    findings = [Finding.INVALID_BYTES] * (undecodable > 0)
    findings += [Finding.REPLACEMENT_CHARACTERS] * (total > undecodable)
    return Loss(total, tuple(positions), tuple(findings))
