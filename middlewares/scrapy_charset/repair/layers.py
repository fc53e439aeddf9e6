"""Repair a group of fields: a string, a page or a column. A layer of damage is undone at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scrapy_charset.decoding import BEYOND_ASCII, LOST
from scrapy_charset.document import oddity
from scrapy_charset.model.alphabets import alphabet_of
from scrapy_charset.model.channels import Channel, channels
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import Choice, Row, choose, is_close, net_of, price_of_one_more
from scrapy_charset.repair.screening import is_suspect
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.table import (
    LONGEST_FIELD,
    Entry,
    Prose,
    Reading,
    costs,
    familiar_letters,
    gain_of_last_letters,
    reading_of,
)

# Three layers are rare. The bound only ends a search that goes round in a circle.
MOST_LAYERS = 12
# Enough sound fields to show the letters of a group's language.
SOUND_SAMPLE = 200
# In characters, for one document. Noise is odd all through, and no channel ends its search early.
# Past these, odd fields are called unreadable without a search.
MOST_IN_VAIN, MOST_IN_VAIN_IF_LOST = 3_000_000, 50_000
# One character in so many.
MOST_LOST = 8
_NAME = re.compile(r"\s*(?:\S{1,30} ){0,2}\S{1,30}\s*")


@dataclass(slots=True)
class Context:
    """Unless it `may_change` the text, what could be restored is reported as unreadable.

    It counts the characters that were searched `in_vain`, and knows if anything `is_lost` so far.
    """

    options: Options
    language: str | None = None
    may_change: bool = True
    in_vain: int = 0
    is_lost: bool = False

    def may_search(self, text: str) -> bool:
        most = MOST_IN_VAIN_IF_LOST if self.is_lost else MOST_IN_VAIN
        return len(text) <= LONGEST_FIELD and self.in_vain <= most


def repair(spans: Sequence[Span], verbatim: Sequence[Span], context: Context) -> None:
    """`verbatim` spans are changed only if the whole page was misread."""
    # A lone letter, as in an index, is as good in one alphabet as in another.
    if letters := {span for span in spans if _is_lone_letter(span)}:
        verbatim, spans = [*verbatim, *letters], [span for span in spans if span not in letters]
    odd = [span for span in spans if is_suspect(span.prose.text)]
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
    _find_last_letters(spans, sum(span.is_lost for span in suspects))


def _find_last_letters(spans: Sequence[Span], losses: int) -> None:
    """Among fields that have lost letters, a `?` that ends a name may be one more."""
    asking = [span for span in spans if "?" in span.raw and not span.is_lost] if losses else []
    price = price_of_one_more(losses, len(asking))
    for span in asking:
        if _NAME.fullmatch(span.raw):
            span.is_unreadable = gain_of_last_letters(span.prose) > price


def _is_lone_letter(span: Span) -> bool:
    return len(letter := span.raw.strip(" \t\r\n")) == 1 and letter.isalpha()


def _undo_layers(
    odd: list[Span], sound: list[Span], verbatim: Sequence[Span], context: Context
) -> list[Span]:
    """Gives the spans that were changed."""
    size, changed = len(odd) + len(sound), []
    for _ in range(MOST_LAYERS):
        spans = odd + sound
        choice = _choose(odd, sound, size, context)
        for index, span in enumerate(spans):
            span.is_unreadable = index in choice.unreadable
        undone = [
            spans[index]
            for index, entry in choice.entries.items()
            if _undo(spans[index], entry, choice.prices.get(entry.channel, 0), context.options)
        ]
        whole = choice.whole
        if (
            whole
            and whole in channels()
            and context.may_change
            and context.options.permits(whole.written)
        ):
            _undo_verbatim(verbatim, whole, choice.prices[whole])
        changed += undone
        # A repair changes the group, which may tip a close choice in another field.
        again = {
            s for n, s in enumerate(spans) if undone and (s.is_unreadable or n in choice.close)
        }
        again.update(span for span in undone if oddity(span.prose.text))
        if not again:
            return changed
        for span in undone:
            span.protect_restored_words()
        odd = [span for span in spans if span in again]
        sound = [span for span in spans if span not in again]
    for span in odd:
        if span.steps:
            span.give_up()
    return changed


def _undo(span: Span, entry: Entry, price: float, options: Options) -> bool:
    """A reading that may not be written leaves its field unreadable."""
    channel, reading = entry.channel, entry.reading
    # A channel that has struck nearly all fields is trusted with the odd words of each.
    if not channel.run and (not reading or (price < 0 and not reading.is_whole)):
        trust = weights()["known_sign"] - price if price < 0 else 0
        reading = reading_of(span.prose, channel, trust)
    if reading and options.permits(channel.written) and (channel.common or not _is_ruin(reading)):
        return span.undo(reading)
    span.is_unreadable = True
    return False


def _is_ruin(reading: Reading) -> bool:
    """Where a good part is lost, the rest is seldom right either."""
    if LOST not in (text := reading.text):
        return False
    losses = text.count(LOST) - sum(seen.count(LOST) for seen, _ in reading.parts)
    return MOST_LOST * losses > len(BEYOND_ASCII.findall(text))


def _choose(odd: list[Span], sound: list[Span], size: int, context: Context) -> Choice:
    fields, language = [span.prose for span in odd + sound], context.language
    table, first, unsearched = list[Row](), None, set[int]()
    for index, field in enumerate(fields[: len(odd)]):
        if not context.may_search(field.text):
            unsearched.add(index)
            fields[index] = field = Prose("")
        table.append(row := costs(field, first=first))
        winners = [entry.channel for entry in row if entry.reading and net_of(entry, {}) > 0]
        if winners:
            first = winners[0]
        else:
            context.in_vain += len(field.text)
            context.is_lost = (
                context.is_lost or LOST in field.text or certain.is_unreadable(field.text)
            )
    table += [[] for _ in sound]
    # The fields that no channel improves show which letters are at home here.
    sample = [field.text for field, row in zip(fields, table, strict=True) if not row]
    familiar = b""
    if sample or language:
        sample = sample[:: len(sample) // SOUND_SAMPLE + 1]
        familiar = familiar_letters([*sample, alphabet_of(language or "")])
    if familiar:
        table = [
            costs(f, familiar, first=first) if row and is_close(row) else row
            for f, row in zip(fields, table, strict=True)
        ]

    def complete(channel: Channel, trust: float) -> None:
        shown = [f.text for f, row in zip(fields, table, strict=True) if _gains(channel, row)]
        signs = {c for c in set("".join(shown)) if not c.isalpha()}
        for field, row in zip(fields, table, strict=True):
            if len(field.text) > LONGEST_FIELD:
                continue
            own = [entry for entry in row if entry.channel is channel]
            found = own or costs(field, familiar, channel)
            if not found or found[0].evidence <= 0:
                is_known = signs.issuperset(BEYOND_ASCII.findall(field.text))
                bonus = weights()["known_sign"] * is_known
                found = costs(field, b"", channel, trust + bonus)
                found = [entry._replace(gain=entry.gain + bonus) for entry in found]
            row[:] = [*(entry for entry in row if entry.channel is not channel), *found]

    choice = choose(table, size, complete)
    choice.unreadable.update(unsearched)
    context.is_lost = context.is_lost or bool(choice.unreadable)
    return choice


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
