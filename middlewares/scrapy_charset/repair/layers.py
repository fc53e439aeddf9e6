"""Repair a group of fields: a string, a page or a column. A layer of damage is undone at a time."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from scrapy_charset.decoding import BEYOND_ASCII
from scrapy_charset.model.alphabets import alphabet_of
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import Choice, Row, choose, is_close, net_of
from scrapy_charset.repair.screening import is_odd
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.table import (
    DESTROYED,
    LONGEST_FIELD,
    Prose,
    costs,
    familiar_letters,
    reading_of,
)

# Three layers are rare. The bound only ends a search that goes round in a circle.
MOST_LAYERS = 12
# Enough sound fields to show the letters of a group's language.
SOUND_SAMPLE = 200


class Context(NamedTuple):
    """Unless it `may_change` the text, what could be restored is reported as unreadable."""

    options: Options
    language: str | None = None
    may_change: bool = True


def repair(spans: Sequence[Span], verbatim: Sequence[Span], context: Context) -> None:
    """`verbatim` spans are changed only if the whole page was misread."""
    # A lone letter, as in an index, is as good in one alphabet as in another.
    verbatim = [*verbatim, *filter(_is_lone_letter, spans)]
    spans = list(filterfalse(_is_lone_letter, spans))
    odd = [span for span in spans if is_odd(span.prose.text)]
    if not odd:
        return
    suspects = set(odd)
    sound = [span for span in spans if span not in suspects and not span.prose.text.isascii()]
    # Damage behind escapes says nothing about the raw text beside it, nor the other way round.
    for is_escaped in {span.prose.is_all_escaped for span in odd}:
        own, others = (
            [s for s in some if s.prose.is_all_escaped == is_escaped] for some in (odd, sound)
        )
        suspects.update(_undo_layers(own, others, () if is_escaped else verbatim, context))
    for span in suspects:
        _finish(span, context)


def _is_lone_letter(span: Span) -> bool:
    return len(letter := span.raw.strip(" \t\r\n")) == 1 and letter.isalpha()


def _undo_layers(
    odd: list[Span], sound: list[Span], verbatim: Sequence[Span], context: Context
) -> list[Span]:
    """Gives the spans that were changed."""
    size, changed = len(odd) + len(sound), []
    for _ in range(MOST_LAYERS):
        spans = odd + sound
        choice = _choose(odd, sound, size, context.language)
        for index, span in enumerate(spans):
            span.is_unreadable = index in choice.unreadable or len(span.prose.text) > LONGEST_FIELD
        undone = []
        for index, channel in choice.channels.items():
            span, price = spans[index], choice.prices.get(channel, 0)
            trust = weights()["known_sign"] - price if price < 0 else 0
            if not context.options.permits(channel.written):
                span.is_unreadable = True
            elif span.undo(reading_of(span.prose, channel, trust)):
                undone.append(span)
        whole = choice.whole
        if (
            whole
            and whole is not DESTROYED
            and context.may_change
            and context.options.permits(whole.written)
        ):
            _undo_verbatim(verbatim, whole, choice.prices[whole])
        changed += undone
        # A repair changes the group, which may tip a close choice in another field.
        again = {spans[index] for index in choice.unreadable | choice.close if undone}
        again.update(span for span in undone if is_odd(span.prose.text))
        if not again:
            return changed
        odd = [span for span in spans if span in again]
        sound = [span for span in spans if span not in again]
    for span in odd:
        if span.steps:
            span.give_up()
    return changed


def _choose(odd: list[Span], sound: list[Span], size: int, language: str | None) -> Choice:
    fields = [
        span.prose if len(span.prose.text) <= LONGEST_FIELD else Prose("") for span in odd + sound
    ]
    table = [costs(field) for field in fields[: len(odd)]] + [[] for _ in sound]
    # The fields that no channel improves show which letters are at home here.
    sample = [field.text for field, row in zip(fields, table, strict=True) if not row]
    if familiar := familiar_letters(
        [*sample[:: len(sample) // SOUND_SAMPLE + 1], alphabet_of(language or "")]
    ):
        table = [
            costs(f, familiar) if is_close(row) else row
            for f, row in zip(fields, table, strict=True)
        ]

    def complete(channel: Channel, trust: float) -> None:
        shown = [f.text for f, row in zip(fields, table, strict=True) if _gains(channel, row)]
        signs = {c for c in set("".join(shown)) if not c.isalpha()}
        for field, row in zip(fields, table, strict=True):
            own = [entry for entry in row if entry.channel is channel]
            found = own or costs(field, familiar, channel)
            if not found or found[0].evidence <= 0:
                is_known = signs.issuperset(BEYOND_ASCII.findall(field.text))
                bonus = weights()["known_sign"] * is_known
                found = costs(field, b"", channel, trust + bonus)
                found = [entry._replace(gain=entry.gain + bonus) for entry in found]
            row[:] = [*(entry for entry in row if entry.channel is not channel), *found]

    return choose(table, size, complete)


def _gains(channel: Channel, row: Row) -> bool:
    return any(entry.channel is channel and entry.evidence > 0 for entry in row)


def _undo_verbatim(spans: Sequence[Span], channel: Channel, price: float) -> None:
    trust = max(1, -price)
    for span in spans:
        if len(span.raw) <= LONGEST_FIELD:
            row = costs(span.prose, only=channel) or costs(span.prose, b"", channel, trust)
            if _is_lone_letter(span) or (row and net_of(row[0], {channel: price}) > 0):
                span.undo(reading_of(span.prose, channel, trust))


def _finish(span: Span, context: Context) -> None:
    if reading := certain.reading_of(span.prose.text):
        span.undo(reading)
    if certain.is_unreadable(span.prose.text) or (span.steps and not context.may_change):
        span.give_up()
