"""repair_column(): mend a column of a data frame, as `probe` mends one of a table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy_charset.options import DEFAULTS
from scrapy_charset.provenance import RepairedText, Status
from scrapy_charset.repair import column
from scrapy_charset.repair.batch import Damaged
from scrapy_charset.repair.tally import Tally
from scrapy_charset.repair.text import check_language


@dataclass(frozen=True, slots=True)
class RepairedColumn:
    """`texts` and `statuses` are in the order of the values. An index gives one value's record."""

    texts: list[Any]
    statuses: list[str]
    _damaged: dict[int, RepairedText] = field(repr=False)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> RepairedText:
        index = range(len(self))[index]
        return self._damaged.get(index) or RepairedText(self.texts[index])

    def __iter__(self) -> Iterator[RepairedText]:
        return map(self.__getitem__, range(len(self)))


def repair_column(values: Iterable[Any], language: str | None = None) -> RepairedColumn:
    """Mend a list, or a pandas, polars or Arrow column. Each value is evidence for the others.

    >>> fixed = repair_column(["CafÃ©", None, "Müller"])
    >>> fixed.texts, fixed.statuses
    (['Café', None, 'Müller'], ['repaired', 'clean', 'clean'])
    """
    check_language(language)
    texts = _as_list(values)
    strings = [value for value in texts if isinstance(value, str)]
    found = column.repair_values(strings, DEFAULTS, may_change=True, language=language)
    records = {value: _record_of(damage) for value, damage in found.items()}
    damaged = {n: records[v] for n, v in enumerate(texts) if isinstance(v, str) and v in records}
    statuses = [str(Status.CLEAN)] * len(texts)
    for index, record in damaged.items():
        texts[index], statuses[index] = record.text, str(record.status)
    return RepairedColumn(texts, statuses, damaged)


def _as_list(values: Any) -> list[Any]:
    if isinstance(values, (str, bytes, Mapping)) or len(getattr(values, "shape", ())) > 1:
        raise TypeError(
            f"values must be one column, such as a list or frame['name'], "
            f"not {type(values).__name__}; repair_text() takes one string"
        )
    # To loop over an Arrow column gives its own scalars, and over the others is slow.
    for name in ("to_pylist", "to_list"):
        if hasattr(values, name):
            return list(getattr(values, name)())
    return list(values)


def _record_of(damage: Damaged) -> RepairedText:
    tally = Tally()
    tally.add(damage, 0)
    return tally.result(damage.text)
