"""What a repair found, added up over the fields of a document."""

from functools import cache
from itertools import islice

from scrapy_charset.decoding import LOST
from scrapy_charset.formats import escapes
from scrapy_charset.model.channels import Channel
from scrapy_charset.provenance import Finding, RepairedText, Status, Step
from scrapy_charset.repair.batch import Damaged
from scrapy_charset.repair.certain import SURROGATES
from scrapy_charset.repair.span import Span
from scrapy_charset.repair_log import RepairLog

FIRST_POSITIONS = 10

_REPAIRED, _ONLY_REPAIRS = Status.REPAIRED, (Finding.DOUBLE_ENCODED,)


@cache
def _step_of(channel: Channel) -> Step:
    if channel is SURROGATES:
        return Step.SURROGATES
    return Step.C1_CONTROLS if channel.read == "ISO-8859-1" else Step.DOUBLE_ENCODED


class Tally:
    def __init__(self, earlier: RepairedText | None = None) -> None:
        """It goes on from the repairs of an `earlier` pass."""
        self.is_unreadable = False
        self._log = RepairLog()
        self._lost = self._inferred = 0
        self._positions: list[int] = []
        if earlier:
            self._inferred = earlier.inferred_characters
            for repair in earlier.repairs:
                self._log.add(repair)

    def add(self, damage: Damaged, start: int | None = None) -> None:
        """`start` is where it stands in the repaired text, if there is one such text."""
        for index, span in enumerate(damage.spans):
            self._add(span, None if start is None else start + damage.starts[index])

    def _add(self, span: Span, start: int | None) -> None:
        self.is_unreadable |= span.is_unreadable
        for channel, before, after in span.steps:
            self._log.note(_step_of(channel), channel.written, channel.misread_as, 1, before, after)
        self._inferred += span.inferred
        if not span.verbatim and (lost := span.prose.text.count(LOST)):
            self._lost += lost
            if start is not None and (room := FIRST_POSITIONS - len(self._positions)):
                places = islice(escapes.lost_places(span.raw, span.syntax), room)
                self._positions += [start + place for place in places]

    def result(self, text: str) -> RepairedText:
        repairs = self._log.repairs
        if not (self._lost or self.is_unreadable):
            if not repairs:
                return RepairedText(text)
            return RepairedText(text, _REPAIRED, _ONLY_REPAIRS, repairs, 0, self._inferred)
        holds = {
            Finding.DOUBLE_ENCODED: bool(repairs),
            Finding.REPLACEMENT_CHARACTERS: self._lost > 0,
            Finding.UNREADABLE: self.is_unreadable,
        }
        findings = tuple(filter(holds.get, holds))
        return RepairedText(
            text, Status.LOST, findings, repairs, self._lost, self._inferred, tuple(self._positions)
        )
