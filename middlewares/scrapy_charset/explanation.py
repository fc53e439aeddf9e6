"""A provenance in plain sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrapy_charset.inert import printable

if TYPE_CHECKING:
    from scrapy_charset.provenance import Declaration, Provenance

_SOURCES = {
    "override": "because that encoding was forced",
    "bom": "as the byte order mark says",
    "header": "as the header says",
    "meta": "as the document declares",
    "detector": "on the evidence of the bytes",
    "default": "by default: the bytes are plain ASCII",
}
_STEPS = {
    "mixed": "Decoded {spans} written in {encoding} within {misread_as}",
    "stray-bytes": "Recovered {spans} of stray {encoding} bytes within {misread_as}",
    "realigned": "Found the start of the next {encoding} character after a bad byte, in {spans}",
    "double-encoded": "Restored {spans} of {encoding} that had been misread as {misread_as}",
    "c1-controls": "Restored {spans} where {encoding} punctuation had become control codes",
}


def explain(provenance: Provenance) -> str:
    if provenance.status == "binary":
        return "The body is binary, not text."
    return printable(" ".join(_sentences(provenance)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sentences(p: Provenance) -> Iterator[str]:
    yield f"Read as {p.encoding}, {_SOURCES[p.source]} (confidence {p.confidence:.2f})."
    if "bom-wrong" in p.findings:
        yield f"The byte order mark says {p.bom}, which is wrong."
    if p.header:
        yield _label("The header says", p.header, "header-wrong" in p.findings)
    if p.meta:
        yield _label("The document declares", p.meta, "meta-wrong" in p.findings)
    if "undeclared" in p.findings:
        yield "Nothing declares an encoding."
    if p.detector:
        language = f", language {p.detector.language}" if p.detector.language else ""
        yield f"The bytes alone suggest {p.detector.encoding} ({p.detector.by}{language})."
    if p.runners_up:
        behind = ", ".join(f"{name} by {bits:g} bits" for name, bits in p.runners_up)
        yield f"It leads {behind}."
    if p.browser_garbles and p.browser_encoding:
        yield f"Stock Scrapy reads it as {p.browser_encoding} and gets other text."
    for repair in p.repairs:
        step = _STEPS[repair.step].format_map(
            repair.to_dict() | {"spans": counted(repair.spans, "span")}
        )
        yield f'{step}: "{repair.before}" became "{repair.after}".'
    if p.repair_skipped:
        yield f"Repair was skipped ({p.repair_skipped})."
    if p.lost_characters:
        yield (
            f"Lost: {counted(p.lost_characters, 'character')}, the first at position "
            f"{p.lost_positions[0]}. Only a new copy will help."
        )


def _label(opening: str, declaration: Declaration, wrong: bool) -> str:
    said = f'{opening} "{declaration.raw}"'
    if not declaration.encoding:
        return f"{said}, which names no encoding."
    if declaration.rule != "standard":
        said += f", mended to {declaration.encoding} (rule: {declaration.rule})"
    return f"{said}, which is wrong." if wrong else f"{said}."
