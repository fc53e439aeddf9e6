"""Characters that are gone."""

import re
from bisect import bisect
from dataclasses import dataclass

from scrapy_charset.decoding import LOST, UTF8, WESTERN, encode_exactly, is_single_byte
from scrapy_charset.provenance import Finding, Step
from scrapy_charset.repair.fields import apply, quoted_edges
from scrapy_charset.repair_log import RepairLog

FIRST_POSITIONS = 10
# U+FFFD's own mojibake: two of them read as GBK, and one read as windows-1252 or a sibling. Each
# is found through one of its characters, because a search for a single character is much faster.
_MASKS = (
    ("锟", re.compile("锟斤拷"), 2, "GBK"),
    ("½", re.compile("[ïďןο]¿½"), 1, WESTERN),
)


@dataclass(frozen=True, slots=True)
class Loss:
    characters: int = 0
    positions: tuple[int, ...] = ()
    findings: tuple[Finding, ...] = ()


_NO_LOSS = Loss()


def has_masked_loss(text: str) -> bool:
    return any(telltale in text and mask.search(text) for telltale, mask, *_ in _MASKS)


def unmask_losses(text: str, is_markup: bool, log: RepairLog) -> str:
    for telltale, mask, characters, misread_as in _MASKS:
        if telltale not in text or not (found := list(mask.finditer(text))):
            continue
        edges = quoted_edges(text, found[-1].start()) if is_markup else []
        marks = characters * LOST
        if edits := [(*m.span(), marks) for m in found if bisect(edges, m.start()) % 2 == 0]:
            log.note(Step.DOUBLE_ENCODED, UTF8, misread_as, len(edits), found[0][0], marks)
            text = apply(text, edits)
    return text


def measure_loss(text: str, decoded: str, body: bytes, encoding: str) -> Loss:
    """`decoded` is the text before its mojibake was undone."""
    positions: list[int] = []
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
