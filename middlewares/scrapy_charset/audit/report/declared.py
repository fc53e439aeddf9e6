"""What pages declare, beside the encoding that they are in."""

from collections import Counter, defaultdict
from typing import NamedTuple

from scrapy_charset.audit.store.records import ASCII, OTHER_LABELS, Pattern
from scrapy_charset.decoding import says_latin1
from scrapy_charset.provenance import Finding
from scrapy_charset_aliases import mend


class Cell(NamedTuple):
    """`wrong` counts the pages whose text the declared encoding would change."""

    declared: str
    encoding: str
    responses: int
    wrong: int


def matrix_of(patterns: Counter[Pattern]) -> list[Cell]:
    pages: Counter[tuple[str, str]] = Counter()
    wrong: Counter[tuple[str, str]] = Counter()
    for pattern, count in patterns.items():
        if pattern.is_unread or pattern.is_wrongly_forced:
            continue
        declared, is_wrong = first_declared(pattern)
        pages[declared, pattern.encoding] += count
        wrong[declared, pattern.encoding] += count * is_wrong
    return [Cell(*cell, count, wrong[cell]) for cell, count in pages.most_common()]


def first_declared(pattern: Pattern) -> tuple[str, bool]:
    """What the first label that names an encoding names, and whether that is wrong."""
    for raw, finding in (
        (pattern.header, Finding.HEADER_WRONG),
        (pattern.meta, Finding.META_WRONG),
    ):
        if encoding := raw if raw == OTHER_LABELS else mend(raw).encoding:
            name = "ISO-8859-1" if says_latin1(raw, encoding) else encoding
            return name, finding in pattern.findings.split()
    return "(junk label)" if pattern.header or pattern.meta else "(nothing)", False


def unmended_labels(totals: Counter[Pattern]) -> dict[str, Counter[str]]:
    """For each label that names no encoding, the encodings that its pages were really in."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pattern, pages in totals.most_common():
        if Finding.LABEL_UNKNOWN in pattern.findings and not pattern.is_wrongly_forced:
            for raw in {pattern.header, pattern.meta} - {"", OTHER_LABELS}:
                if not mend(raw).encoding:
                    found[raw][pattern.encoding] += pages * (pattern.encoding != ASCII)
    return {raw: +encodings for raw, encodings in found.items()}
