"""A provenance in plain sentences."""

from collections.abc import Iterator
from typing import Any

from scrapy_charset.safe_text import printable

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
    "surrogates": "Joined {spans} of {misread_as} surrogates that were encoded one by one",
}


Record = dict[str, Any]


def explain(record: Record) -> str:
    """`record` is what `Provenance.to_dict()` gives."""
    if record["status"] == "binary":
        return "The body is binary, not text."
    return printable(" ".join([*_on_encoding(record), *_on_damage(record)]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _on_encoding(record: Record) -> Iterator[str]:
    findings, source = record["findings"], _SOURCES[record["source"]]
    yield f"Read as {record['encoding']}, {source} (confidence {record['confidence']:.2f})."
    if "bom-wrong" in findings:
        yield f"The byte order mark says {record['bom']}, which is wrong."
    if record["header"]:
        yield _label("The header says", record["header"], "header-wrong" in findings)
    if record["meta"]:
        yield _label("The document declares", record["meta"], "meta-wrong" in findings)
    if "undeclared" in findings:
        yield "Nothing declares an encoding."
    if detector := record["detector"]:
        language = f", language {detector['language']}" if detector["language"] else ""
        yield f"The bytes alone suggest {detector['encoding']} ({detector['by']}{language})."
    if record["runners_up"]:
        behind = (f"{name} by {bits:g} bits" for name, bits in record["runners_up"].items())
        yield f"It leads {', '.join(behind)}."
    if "unsure" in findings:
        yield "This is a guess, so look at the text."
    if record["browser_garbles"] and record["browser_encoding"]:
        yield f"Stock Scrapy reads it as {record['browser_encoding']} and gets other text."


def _on_damage(record: Record) -> Iterator[str]:
    for repair in record["repairs"]:
        spans = counted(repair["spans"], "span")
        step = _STEPS[repair["step"]].format_map(repair | {"spans": spans})
        yield f'{step}: "{repair["before"]}" became "{repair["after"]}".'
    if record["repair_skipped"]:
        yield f"Repair was skipped ({record['repair_skipped']})."
    if record["inferred_characters"]:
        yield f"Worked out from the context: {counted(record['inferred_characters'], 'character')}."
    if record["source"] == "override" and not record["confidence"]:
        yield "The forced encoding does not fit. Give it as a hint instead."
    elif "unreadable" in record["findings"]:
        yield "Some text is still garbled or destroyed, and is left as it came."
    if "truncated" in record["findings"]:
        yield "The document is cut off before its end."
    if record["lost_characters"]:
        first = "".join(f", the first at position {n}" for n in record["lost_positions"][:1])
        lost = counted(record["lost_characters"], "character")
        yield f"Lost: {lost}{first}. Only a new copy will help."


def _label(opening: str, declaration: Record, wrong: bool) -> str:
    said = f'{opening} "{declaration["raw"]}"'
    if not declaration["encoding"]:
        return f"{said}, which names no encoding."
    if declaration["rule"] != "standard":
        said += f", mended to {declaration['encoding']} (rule: {declaration['rule']})"
    return f"{said}, which is wrong." if wrong else f"{said}."
