"""Repair the values of a table's column. Each is evidence for the others."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from scrapy_charset.formats import json_text
from scrapy_charset.formats.addresses import is_address
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.fields import Field, in_text
from scrapy_charset.options import Options
from scrapy_charset.repair.group import Context
from scrapy_charset.repair.layers import repair
from scrapy_charset.repair.screening import may_be_damaged, suspects_in
from scrapy_charset.repair.span import Span


class Damaged(NamedTuple):
    """A value as it is to be written, and those of its fields that were changed or are lost.

    `starts` says where each of those stands in the `text`.
    """

    text: str
    spans: list[Span]
    starts: Sequence[int] = ()


def repair_values(
    values: Iterable[str], options: Options, may_change: bool, language: str | None = None
) -> dict[str, Damaged]:
    """The damaged values. One that is repeated is no more evidence than it was at first."""
    distinct = list(dict.fromkeys(values))
    if not may_be_damaged(suspects_in("\n".join(distinct))):
        return {}
    fields = {
        value: _fields_of(value) for value in distinct if not is_address(value, 0, len(value))
    }
    keys = ((value[f.start : f.end], f.syntax) for value, some in fields.items() for f in some)
    spans = {key: Span(*key) for key in dict.fromkeys(keys)}
    repair(list(spans.values()), (), Context(options, language, may_change))
    found = {}
    for value, some in fields.items():
        damaged = [
            (start, end, span)
            for start, end, syntax, _ in some
            if (span := spans[value[start:end], syntax]).steps or span.is_lost
        ]
        if damaged:
            text = edited(value, [(start, end, span.raw) for start, end, span in damaged])
            growth = accumulate([len(s.raw) - len(s.received) for *_, s in damaged], initial=0)
            starts = [start + more for (start, *_), more in zip(damaged, growth, strict=False)]
            found[value] = Damaged(text, [span for *_, span in damaged], starts)
    return found


def _fields_of(value: str) -> list[Field]:
    """Exports often hold a whole JSON value in one cell."""
    split = json_text.prose if json_text.is_json(value) else in_text
    return list(split(value, 0, len(value)))
