"""Which provenance belongs to which item.

A dict cannot be weakly referenced or marked, so items are held by identity, and let go as soon as
nothing else refers to them. A copy is not known by identity; it is answered from the context, which
follows an item through the pipelines.
"""

import sys
from contextvars import ContextVar
from typing import Any

from scrapy_charset.provenance import Provenance

Entry = tuple[Any, Provenance | None]

in_pipelines: ContextVar[Provenance | None] = ContextVar("charset_provenance", default=None)
_entries: dict[int, Entry] = {}


def register(item: Any, provenance: Provenance | None) -> None:
    _entries[id(item)] = (item, provenance)


def registered(item: Any) -> Provenance | None:
    return _entries.get(id(item), (None, None))[1]


def provenance_of_item(item: Any) -> Provenance | None:
    entry = _entries.get(id(item))
    return entry[1] if entry else in_pipelines.get()


def release_unused() -> int:
    """Forget the items that only this registry refers to, and return how many others remain."""
    unused = _references((object(), None))
    for key in [key for key, entry in _entries.items() if _references(entry) <= unused]:
        del _entries[key]
    return len(_entries)


def release_all() -> None:
    _entries.clear()


def _references(entry: Entry) -> int:
    return sys.getrefcount(entry[0])
