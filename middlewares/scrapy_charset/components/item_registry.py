"""Which provenance belongs to which item. Where that is not certain, the answer is None.

An item is held, and known by identity, from its callback until Scrapy signals that it is done.
A pipeline may keep it longer. It is then known by a weak reference, or if it cannot have one, as a
dict cannot, by its marks. Marks also recognise a copy.
"""

import weakref
from collections import OrderedDict
from contextlib import suppress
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
class _Journey:
    """An item's way through the pipelines. `forms` are the objects that it has been."""

    provenance: Provenance | None
    forms: list[Any]
    stage: int = -1


@dataclass(slots=True)
class _Batch:
    """The journeys from one response, and how many of them have ended unrecognised."""

    journeys: set[_Journey] = field(default_factory=set)
    ended: int = 0


_current: ContextVar[_Journey | None] = ContextVar("charset_journey", default=None)
_travelling: dict[int, _Journey] = {}
_batches: dict[int, _Batch] = {}
_alive: dict[int, tuple[weakref.ref[Any], Provenance | None]] = {}
# None also stands for marks that items of different provenance have had.
_by_marks: OrderedDict[int, Provenance | None] = OrderedDict()
_marks_at: OrderedDict[int, tuple[int, ...]] = OrderedDict()


def begin(item: Any, response: Response | None, provenance: Provenance | None) -> _Journey:
    journey = _travelling[id(item)] = _Journey(provenance, [item])
    _batches.setdefault(id(response), _Batch()).journeys.add(journey)
    _note_marks(marks_of(item), provenance)
    return journey


def pass_stage(item: Any, stage: int) -> None:
    """An object that is not yet known is what the last pipeline has made of its item."""
    journey = _travelling.get(id(item))
    if journey is None and stage == 0:
        journey = begin(item, None, None)  # from start() or an errback
    elif journey is None and item is not None and (journey := _journey_into(item, stage)):
        journey.forms.append(item)
        _travelling[id(item)] = journey
    if journey:
        journey.stage = stage
    _current.set(journey)


def finish(item: Any, response: object) -> None:
    journey, sourceless = _travelling.get(id(item)), _batches.get(id(None))
    if not isinstance(response, Response) or (sourceless and journey in sourceless.journeys):
        response = None
    if not (batch := _batches.get(id(response))):
        return
    if journey in batch.journeys:
        _end(journey, batch)
    else:
        batch.ended += 1
    if batch.ended >= len(batch.journeys):
        for journey in list(batch.journeys):
            _end(journey, batch)
        del _batches[id(response)]


def provenance_of_item(item: Any) -> Provenance | None:
    if journey := _travelling.get(id(item)):
        return journey.provenance
    return _recognise(item)[1]


def forget_all() -> None:
    for table in (_travelling, _batches, _alive, _by_marks, _marks_at):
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
    if (journey := _current.get()) and journey.forms:
        own = marks_of(journey.forms[-1])
        if own and own <= marks:
            return True, _by_marks.get(hash(own), journey.provenance)
    return False, None


def _journey_into(item: Any, stage: int) -> _Journey | None:
    journey = _current.get()
    if journey and not (journey.forms and journey.stage == stage - 1):
        journey = None
    if not context_follows_items():
        journey = _likest(item, stage, journey)
    is_known, provenance = _recognise(item)
    if journey and is_known and provenance != journey.provenance:
        # A pipeline has held an earlier item back, and lets it go in place of this one.
        return journey if marks_of(item) >= marks_of(journey.forms[-1]) else None
    return journey


def _likest(item: Any, stage: int, likely: _Journey | None) -> _Journey | None:
    """Of the journeys that are in the last pipeline, the one whose item shares the most values."""
    marks = marks_of(item)
    if likely and marks >= marks_of(likely.forms[-1]):
        return likely
    waiting = {journey for journey in _travelling.values() if journey.stage == stage - 1}
    shared = {journey: len(marks & marks_of(journey.forms[-1])) for journey in waiting}
    most = max(shared.values(), default=0)
    best = [journey for journey in waiting if shared[journey] == most]
    return likely if likely in best else best[0] if len(best) == 1 else None


def _end(journey: _Journey, batch: _Batch) -> None:
    batch.journeys.remove(journey)
    for form in journey.forms:
        if _travelling.get(id(form)) is journey:
            del _travelling[id(form)]
            _remember(form, journey.provenance)
    journey.forms.clear()  # a context may outlive the item


def _remember(item: Any, provenance: Provenance | None) -> None:
    key, marks = id(item), marks_of(item)
    _note_marks(marks, provenance)
    _keep(_marks_at, key, tuple(marks))
    with suppress(TypeError):
        _alive[key] = weakref.ref(item, lambda _: _alive.pop(key, None)), provenance


def _note_marks(marks: frozenset[int], provenance: Provenance | None) -> None:
    if marks:
        is_sole = _by_marks.get(hash(marks), provenance) == provenance
        _keep(_by_marks, hash(marks), provenance if is_sole else None)


def _keep(table: OrderedDict[int, T], key: int, value: T) -> None:
    table[key] = value
    table.move_to_end(key)
    if len(table) > MOST_REMEMBERED:
        table.popitem(last=False)
