"""Repair the values of a table's column. Each is evidence for the others."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate, groupby

from scrapy_charset.formats.values import in_values
from scrapy_charset.options import Options
from scrapy_charset.repair.batch import Damaged, FieldBatch, rewritten
from scrapy_charset.repair.group import Context
from scrapy_charset.repair.screening import suspects_in


def repair_values(
    values: Iterable[str], options: Options, may_change: bool, language: str | None = None
) -> dict[str, Damaged]:
    """The damaged values. One that is repeated is no more evidence than it was at first."""
    distinct = list(dict.fromkeys(values))
    text = "\n".join(distinct)
    if not suspects_in(text).has_contender():
        return {}
    batch = FieldBatch(text)
    batch.take(in_values(text, distinct))
    batch.repair(Context(options, language, may_change))
    starts = [0, *accumulate([len(value) + 1 for value in distinct])]
    return {
        distinct[number - 1]: rewritten(text, starts[number - 1], starts[number] - 1, list(some))
        for number, some in groupby(batch.damaged(), lambda placed: bisect(starts, placed[0]))
    }
