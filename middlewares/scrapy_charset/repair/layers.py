"""Undo a layer of damage at a time, until a search finds nothing more."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapy_charset.decoding import LOST, UTF8, WESTERN
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.repair import controls, destroyed, scan
from scrapy_charset.repair.candidates import Prose, candidates_of, could_give
from scrapy_charset.repair.channels import Channel, Reading
from scrapy_charset.repair.proof import proven_commonest, spells_utf8
from scrapy_charset.repair.search import BATCH, Context, search

# Three layers are rare. The bound only ends a search that goes round in a circle.
MOST_LAYERS = 12


class Undone(NamedTuple):
    channel: Channel
    before: str
    after: str
    inferred: int


@dataclass(slots=True)
class Span:
    """A field under repair. `raw` is how it is now written, and `steps` how it came to that."""

    received: str
    syntax: Syntax
    raw: str = ""
    prose: Prose = field(init=False)
    steps: tuple[Undone, ...] = ()
    is_partly_undone: bool = False
    is_unreadable: bool = False

    def __post_init__(self) -> None:
        self._write(self.received)

    def _write(self, raw: str) -> None:
        self.raw, text = raw, escapes.read(raw, self.syntax)
        if text == raw:
            self.prose = Prose(text)
        else:
            places = () if text.isascii() else escapes.escaped_places(raw, self.syntax)
            self.prose = Prose(text, places, True, raw.isascii())

    def undo(self, reading: Reading) -> None:
        before = self.prose
        self.is_partly_undone = reading.channel.is_certain or not reading.is_whole
        self._write(
            escapes.rewrite(self.raw, self.syntax, reading.parts)
            if before.has_escapes
            else reading.text
        )
        self.steps += (Undone(reading.channel, before.text, self.prose.text, reading.inferred),)

    def undo_if_proven(self) -> bool:
        """The short way, for exact damage of the commonest kind with sound text under it."""
        text, readings = self.raw, []
        while not self.prose.has_escapes and (candidate := proven_commonest(text, None)):
            readings.append(candidate.reading)
            text = candidate.reading.text
        if not readings or scan.may_be_damaged(text):
            return False
        for reading in readings:
            self.undo(reading)
        return True

    @property
    def is_lost(self) -> bool:
        return self.is_unreadable or LOST in self.prose.text

    @property
    def is_back(self) -> bool:
        return any(step.before == self.prose.text for step in self.steps[:-1])

    def is_still_garbled(self) -> bool:
        """As a field with two kinds of damage is, of which no single reading undoes both."""
        text = self.prose.text
        if text.isascii():
            return False
        tables = {WESTERN, *(step.channel.written for step in self.steps)} - {UTF8}
        return bool(controls.DAMAGE.search(text)) or any(spells_utf8(text, t) for t in tables)

    def give_up(self) -> None:
        """Half a repair would destroy what someone else could still reverse."""
        self.is_unreadable, self.steps = True, ()
        self._write(self.received)


def undo_layers(spans: Sequence[Span], verbatim: Sequence[Span], context: Context) -> None:
    """`verbatim` spans are changed only if the whole page was misread."""
    options = context.options
    unreadable: set[int] = set()
    circling: set[int] = set()
    changed = set(range(len(spans)))
    odd: set[int] = set()
    peaks: dict[int, int] = {}
    for _ in range(MOST_LAYERS):
        fields = [span.prose for span in spans]
        texts = [prose.text for prose in fields]
        peaks = {i: peak for i, peak in peaks.items() if i not in changed}
        peaks |= scan.peaks_of(texts, sorted(changed))
        suspects = scan.suspects(texts, peaks, bool(context.column_size))
        odd.update(suspects)
        # A repair is new evidence for the other fields too, but there is no time to ask many again.
        if len(suspects) > BATCH:
            suspects = [index for index in suspects if index in changed]
        suspects = [index for index in suspects if not destroyed.is_only_marks(fields[index].text)]
        if not suspects:
            break
        readings, undecided, whole_page = search(fields, suspects, context)
        if whole_page and not options.permits(whole_page.written):
            whole_page = None
        undecided |= {i for i, r in readings.items() if not options.permits(r.channel.written)}
        readings = {index: readings[index] for index in readings.keys() - undecided}
        changed = set(readings)
        unreadable = (unreadable.difference(suspects) | undecided) - changed
        if whole_page and verbatim and context.may_change:
            _undo_verbatim(verbatim, whole_page)
        for index, reading in readings.items():
            spans[index].undo(reading)
        # A field that comes back to an earlier text has two kinds of damage, and no reading fits.
        circling |= {index for index in readings if spans[index].is_back}
        if not changed - circling:
            break
    for index, span in enumerate(spans):
        # A loss is no sign that what is left is garbled.
        remains = span.prose.text.replace(LOST, "") if span.is_partly_undone else ""
        if not remains.isascii() and scan.peak_of(remains) >= scan.REMAINS_EVIDENCE:
            unreadable.add(index)
        if (
            index in unreadable
            or index in circling
            or ((span.steps or index in odd) and span.is_still_garbled())
        ):
            span.give_up()
        elif losses := controls.reading_of_losses(span.prose.text):
            span.undo(losses)
        if span.steps and not context.may_change:
            span.give_up()
    marked = [span for span in spans if destroyed.may_be_destroyed(span.prose.text)]
    if marked:
        gains = destroyed.gains_of([span.prose.text for span in marked])
        for span, gain in zip(marked, gains, strict=True):
            span.is_unreadable |= gain > 0


def _undo_verbatim(spans: Sequence[Span], channel: Channel) -> None:
    """Escapes in code are the code's own business, so only its raw text is read."""
    spans = [span for span in spans if not span.raw.isascii()]
    fields = [Prose(span.raw) for span in spans]
    if all(could_give(channel, prose) for prose in fields):
        for span, found in zip(spans, candidates_of(fields, channel), strict=True):
            if own := [reading for _, reading in found if reading.channel is channel]:
                span.steps += (Undone(channel, span.raw, own[0].text, own[0].inferred),)
                span.raw = own[0].text
