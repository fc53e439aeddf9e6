"""Take fields out of a text, repair them together, and write them back."""

import sys
from collections.abc import Iterator

from scrapy_charset.formats.fields import Field
from scrapy_charset.kernels.vocabulary import VERBATIM
from scrapy_charset.repair.group import Context
from scrapy_charset.repair.layers import repair
from scrapy_charset.repair.span import Span

Placed = list[tuple[int, Span]]  # each with its start


class Damaged:
    """A text as it is to be written, and those of its fields that were changed or are lost.

    `starts` says where each of those stands in it.
    """

    def __init__(self, text: str, spans: list[Span], starts: list[int]) -> None:
        self.text, self.spans, self.starts = text, spans, starts


class FieldBatch:
    """A field that is repeated is one span, and no more evidence than it was at first."""

    def __init__(self, text: str) -> None:
        self._text, self._size, self.end = text, 0, 0
        self._known: dict[tuple[str, int], Span] = {}
        self._starts: list[int] = []
        self._spans: list[Span] = []

    def take(self, fields: Iterator[Field], most: int = sys.maxsize) -> bool:
        """Whether it has stopped at `most` characters."""
        for start, end, syntax, verbatim in fields:
            # A key that held the enum would be one more object for the collector to visit.
            raw, style = self._text[start:end], syntax | verbatim * VERBATIM
            if (span := self._known.get(key := (raw, style))) is None:
                span = self._known[key] = Span(raw, syntax, verbatim)
            self._starts.append(start)
            self._spans.append(span)
            self._size, self.end = self._size + end - start, end
            if self._size > most:
                return True
        return False

    def repair(self, context: Context) -> None:
        repair(list(self._known.values()), context)

    def damaged(self) -> Placed:
        placed = []
        for index, span in enumerate(self._spans):
            if span.steps or span.is_lost():
                placed.append((self._starts[index], span))
        return placed


def rewritten(text: str, start: int, end: int, placed: Placed) -> Damaged:
    """Of the text from `start` to `end`, in which these spans stand."""
    damage, pieces, growth = Damaged("", [], []), [], -start
    for place, span in placed:
        damage.spans.append(span)
        damage.starts.append(place + growth)
        pieces += [text[start:place], span.raw]
        start, growth = place + len(span.received), growth + len(span.raw) - len(span.received)
    pieces.append(text[start:end])
    damage.text = "".join(pieces)
    return damage
