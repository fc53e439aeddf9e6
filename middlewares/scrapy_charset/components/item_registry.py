"""Which provenance belongs to which item. Where that is not certain, the answer is None.

An item is held, and known by identity, from its callback until Scrapy signals that it is done.
A pipeline may keep it longer. It is then known by a weak reference, or if it cannot have one, as a
dict cannot, by its marks. Marks also recognise a copy.
"""

import weakref
from collections import OrderedDict
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from scrapy.http import Response

from scrapy_charset.components.item_marks import marks_of
from scrapy_charset.provenance import Provenance
from scrapy_charset.versions import context_follows_items

# How many finished items can be known by their marks.
MOST_REMEMBERED = 50_000

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class _TrackedItem:
    """An item's way through the pipelines. `forms` are the objects that it has been."""

    provenance: Provenance | None
    forms: list[Any]
    stage: int = -1


@dataclass(slots=True)
class _Batch:
    """The tracked items from one response, and how many of them have ended unrecognised."""

    members: set[_TrackedItem] = field(default_factory=set)
    ended: int = 0


_current: ContextVar[_TrackedItem | None] = ContextVar("charset_item", default=None)
_in_pipelines: dict[int, _TrackedItem] = {}
_batches: dict[int, _Batch] = {}
_alive: dict[int, tuple[weakref.ref[Any], Provenance | None]] = {}
# None also stands for marks that items of different provenance have had.
_by_marks: OrderedDict[int, Provenance | None] = OrderedDict()
_marks_at: OrderedDict[int, tuple[int, ...]] = OrderedDict()


def begin(item: Any, response: Response | None, provenance: Provenance | None) -> _TrackedItem:
    tracked = _in_pipelines[id(item)] = _TrackedItem(provenance, [item])
    _batches.setdefault(id(response), _Batch()).members.add(tracked)
    _note_marks(marks_of(item), provenance)
    return tracked


def pass_stage(item: Any, stage: int) -> None:
    """An object that is not yet known is what the last pipeline has made of its item."""
    tracked = _in_pipelines.get(id(item))
    if tracked is None and stage == 0:
        tracked = begin(item, None, None)  # from start() or an errback
    elif tracked is None and item is not None and (tracked := _origin_of(item, stage)):
        tracked.forms.append(item)
        _in_pipelines[id(item)] = tracked
    if tracked:
        tracked.stage = stage
    _current.set(tracked)


def finish(item: Any, response: object) -> None:
    tracked, sourceless = _in_pipelines.get(id(item)), _batches.get(id(None))
    if not isinstance(response, Response) or (sourceless and tracked in sourceless.members):
        response = None
    if not (batch := _batches.get(id(response))):
        return
    if tracked in batch.members:
        _end(tracked, batch)
    else:
        batch.ended += 1
    if batch.ended >= len(batch.members):
        for tracked in list(batch.members):
            _end(tracked, batch)
        del _batches[id(response)]


def provenance_of_item(item: Any) -> Provenance | None:
    if tracked := _in_pipelines.get(id(item)):
        return tracked.provenance
    return _recognise(item)[1]


def forget_all() -> None:
    for table in (_in_pipelines, _batches, _alive, _by_marks, _marks_at):
        table.clear()


def _recognise(item: Any) -> tuple[bool, Provenance | None]:
    """Whether the object is an item that has been seen, or a copy of one, and its provenance."""
    if id(item) in _alive:
        return True, _alive[id(item)][1]
    marks = marks_of(item)
    if hash(marks) in _by_marks:
        return True, _by_marks[hash(marks)]
    earlier = frozenset(_marks_at.get(id(item), ()))
    if earlier and earlier <= marks:  # it has gained fields since
        return True, _by_marks.get(hash(earlier))
    if (tracked := _current.get()) and tracked.forms:
        own = marks_of(tracked.forms[-1])
        if own and own <= marks:
            return True, _by_marks.get(hash(own), tracked.provenance)
    return False, None


def _origin_of(item: Any, stage: int) -> _TrackedItem | None:
    tracked = _current.get()
    if tracked and not (tracked.forms and tracked.stage == stage - 1):
        tracked = None
    if not context_follows_items():
        tracked = _most_similar(item, stage, tracked)
    is_known, provenance = _recognise(item)
    if tracked and is_known and provenance != tracked.provenance:
        # A pipeline has held an earlier item back, and lets it go in place of this one.
        return tracked if marks_of(item) >= marks_of(tracked.forms[-1]) else None
    return tracked


def _most_similar(item: Any, stage: int, likely: _TrackedItem | None) -> _TrackedItem | None:
    """Of the tracked items in the last pipeline, the one that shares the most values."""
    marks = marks_of(item)
    if likely and marks >= marks_of(likely.forms[-1]):
        return likely
    waiting = {tracked for tracked in _in_pipelines.values() if tracked.stage == stage - 1}
    shared = {tracked: len(marks & marks_of(tracked.forms[-1])) for tracked in waiting}
    most = max(shared.values(), default=0)
    best = [tracked for tracked in waiting if shared[tracked] == most]
    return likely if likely in best else best[0] if len(best) == 1 else None


def _end(tracked: _TrackedItem, batch: _Batch) -> None:
    batch.members.remove(tracked)
    for form in tracked.forms:
        if _in_pipelines.get(id(form)) is tracked:
            del _in_pipelines[id(form)]
            _remember(form, tracked.provenance)
    tracked.forms.clear()  # a context may outlive the item


def _remember(item: Any, provenance: Provenance | None) -> None:
    key, marks = id(item), marks_of(item)
    _note_marks(marks, provenance)
    _keep(_marks_at, key, tuple(marks))
    if type(item).__weakrefoffset__:
        _alive[key] = weakref.ref(item, lambda _: _alive.pop(key, None)), provenance


def _note_marks(marks: frozenset[int], provenance: Provenance | None) -> None:
    if marks:
        key = hash(marks)
        known = _by_marks.get(key, provenance)
        _keep(_by_marks, key, provenance if known is provenance or known == provenance else None)


def _keep(table: OrderedDict[int, T], key: int, value: T) -> None:
    table[key] = value
    table.move_to_end(key)
    if len(table) > MOST_REMEMBERED:
        table.popitem(last=False)
