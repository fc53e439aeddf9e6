"""Repair the values of a table's column. Each is evidence for the others."""

from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple

from scrapy_charset.formats import escapes, json_text
from scrapy_charset.formats.addresses import is_address
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.formats.fields import Field, in_text
from scrapy_charset.options import Options
from scrapy_charset.repair import destroyed, scan
from scrapy_charset.repair.layers import Span, undo_layers
from scrapy_charset.repair.search import Context

# So many sound values show the letters of the column's language.
SOUND_SAMPLE = 60
# If this share of a column looks odd, the rest may have the same damage and not show it.
ODD_THROUGHOUT = 0.2


class Damaged(NamedTuple):
    """A value as it is to be written, and those of its fields that were changed or are lost."""

    text: str
    spans: list[Span]


def repair_column(values: Iterable[str], options: Options, may_change: bool) -> dict[str, Damaged]:
    """The damaged values. One that is repeated is no more evidence than it was at first."""
    distinct = list(dict.fromkeys(values))
    others = list(filterfalse(str.isascii, distinct))
    odd = [others[i] for i, peak in scan.peaks_of(others).items() if peak >= scan.FIELD_EVIDENCE]
    joined = "\n".join(distinct)
    if scan.has_plain_signs(joined):
        odd += filter(_shows_marks, filter(scan.has_plain_signs, distinct))
    if "\\u" in joined:
        odd += (v for v in distinct if "\\u" in v and json_text.is_json(v) and _shows_marks(v))
    if not odd:
        return {}
    size = len(others)
    if len(odd) < ODD_THROUGHOUT * size:
        others = others[:: size // SOUND_SAMPLE + 1]
    fields = {
        value: _fields_of(value)
        for value in dict.fromkeys([*odd, *others])
        if not is_address(value, 0, len(value))
    }
    keys = ((value[f.start : f.end], f.syntax) for value, some in fields.items() for f in some)
    spans = {key: Span(*key) for key in dict.fromkeys(keys)}
    undo_layers(list(spans.values()), (), Context(options, None, max(size, 1), may_change))
    found = {}
    for value, some in fields.items():
        damaged = [
            (start, end, span)
            for start, end, syntax, _ in some
            if (span := spans[value[start:end], syntax]).steps or span.is_lost
        ]
        if damaged:
            text = edited(value, [(start, end, span.raw) for start, end, span in damaged])
            found[value] = Damaged(text, [span for _, _, span in damaged])
    return found


def _fields_of(value: str) -> list[Field]:
    """Exports often hold a whole JSON value in one cell."""
    split = json_text.prose if json_text.is_json(value) else in_text
    return list(split(value, 0, len(value)))


def _shows_marks(value: str) -> bool:
    """Most values with "?" or "&" are addresses."""
    if value.startswith(("http://", "https://")) and " " not in value:
        return False
    text = escapes.read(value, Syntax.JSON if json_text.is_json(value) else Syntax.TEXT)
    if text != value and not text.isascii() and scan.peak_of(text) >= scan.FIELD_EVIDENCE:
        return True
    return destroyed.may_be_destroyed(text) or scan.has_misread_loss(text)
