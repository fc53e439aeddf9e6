"""Recognise an item by its values, without keeping it or them alive."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

# Enough to tell items apart, and a bound on the work for a huge or circular one.
MOST_VALUES = 32
DEEPEST = 4


def marks_of(item: Any) -> frozenset[int]:
    """One number for each field. A copy, even a deep one, has the same marks.

    They are made of the very objects that a field holds, so equal strings from two pages differ.
    """
    if not isinstance(item, dict):
        # itemadapter imports pydantic if it is installed, which a crawl of dicts can do without.
        from itemadapter import ItemAdapter, is_item

        if not is_item(item):
            return frozenset()
        item = ItemAdapter(item)
    return frozenset(
        hash((name, id(value), hash(value)))
        if type(value) is str
        else hash((name, *islice(_values_in(value, DEEPEST), MOST_VALUES)))
        for name, value in item.items()
    )


def _values_in(value: Any, depth: int) -> Iterator[tuple[int, int]]:
    if depth and isinstance(value, dict | list | tuple):
        for inner in islice(value.values() if isinstance(value, dict) else value, MOST_VALUES):
            yield from _values_in(inner, depth - 1)
    else:
        # The hash tells a value from a dead one that had the same address.
        yield id(value), hash(value) if isinstance(value, str | bytes | int | float) else 0
