"""C1 controls that were windows-1252 punctuation before they were read as Latin-1."""

import re

from scrapy_charset.decoding import controls_as_punctuation
from scrapy_charset.detect.strays import plausible
from scrapy_charset.repair.fields import Edit, Field, neighbours

NEXT_LINE = "\x85"
_CONTROLS = re.compile("[\x80-\x9f]+")
# After one of these, a control is the tail of a character whose start was converted without it.
_HALF_CONVERTED = re.compile(r"(?:[À-ß]|[à-ï][\xa0-\xbf]?|&[A-Z][a-z]{2,5};)$")


def restore_punctuation(text: str, fields: list[Field]) -> list[Edit]:
    found = [m for field in fields for m in _CONTROLS.finditer(text, field.start, field.end)]
    readings = []
    for controls in found:
        before, after = neighbours(text, *controls.span())
        readings.append((before, controls_as_punctuation(controls[0]), after))
    edits = [
        (*match.span(), restored)
        for match, (_, restored, _), fits in zip(found, readings, plausible(readings), strict=True)
        if fits and not (_is_tail(text, match.start()) and restored[0] not in "”’“…")
    ]
    # U+0085 is also a line end. It is an ellipsis only on a page that has other such controls.
    return edits if any(text[start:end].strip(NEXT_LINE) for start, end, _ in edits) else []


def _is_tail(text: str, position: int) -> bool:
    return _HALF_CONVERTED.search(text, max(0, position - 8), position) is not None
