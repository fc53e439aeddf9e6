"""Repair a group of fields: a string, a page or a column. A layer of damage is undone at a time."""

from scrapy_charset.decoding import BEYOND_ASCII, LOST
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.model.channels import Channel, channels
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import net_of, price_of_one_more
from scrapy_charset.repair.entries import Entry, Reading
from scrapy_charset.repair.group import Context, Group
from scrapy_charset.repair.span import Span
from scrapy_charset.repair.table import (
    LONGEST_FIELD,
    costs_through,
    gain_of_last_letters,
    reading_of,
)

# Three layers are rare. The bound only ends a search that goes round in a circle.
MOST_LAYERS = 12
# A reading is a ruin if it has lost one character in so many.
MOST_LOST = 8
_NAME = pattern(r"\s*(?:\S{1,30} ){0,2}\S{4,30}\s*")


def repair(spans: list[Span], context: Context) -> None:
    """Verbatim spans are changed only if the whole page was misread."""
    # Damage behind escapes says nothing about the raw text beside it, nor the other way round.
    escaped = [span for span in spans if span.prose.is_all_escaped]
    _repair_some([span for span in spans if not span.prose.is_all_escaped], context)
    _repair_some(escaped, context)
    losses = 0
    for span in spans:
        if not span.verbatim:
            _finish(span, context)
        losses += not span.verbatim and span.is_lost()
    if losses:
        _find_last_letters(spans, losses)


def _repair_some(spans: list[Span], context: Context) -> None:
    odd, sound, verbatim = [], [], []
    for span in spans:
        if span.verbatim or _is_lone_letter(span):
            verbatim.append(span)
        elif span.prose.oddity:
            odd.append(span)
        elif not span.prose.text.isascii():
            sound.append(span)
    if odd:
        _undo_layers(odd, sound, verbatim, context)


def _is_lone_letter(span: Span) -> bool:
    """As in an index, where it is as good in one alphabet as in another."""
    return len(letter := span.raw.strip(" \t\r\n")) == 1 and letter.isalpha()


def _undo_layers(
    odd: list[Span], sound: list[Span], verbatim: list[Span], context: Context
) -> None:
    for _ in range(MOST_LAYERS):
        spans = odd + sound
        choice = Group([span.prose for span in spans], len(odd), context).choice()
        undone, odd, sound = [], [], []
        for index, span in enumerate(spans):
            span.is_unreadable, span.is_refused = index in choice.unreadable, False
            entry = choice.entries.get(index)
            if entry and _undo(span, entry, choice.prices.get(entry.channel, 0), context.options):
                undone.append(span)
                is_odd = span.prose.oddity > 0
            else:  # a repair changes the group, which may tip a close choice in another field
                is_odd = span.is_unreadable or index in choice.close
            (odd if is_odd else sound).append(span)
        if choice.whole and context.may_change and context.options.permits(choice.whole.written):
            _undo_verbatim(verbatim, choice.whole, choice.prices[choice.whole])
        if not (undone and odd):
            return
        for span in undone:
            span.protect_restored_words()
    for span in odd:
        if span.steps:
            span.give_up()


def _undo(span: Span, entry: Entry, price: float, options: Options) -> bool:
    """A reading that may not be written leaves its field unreadable."""
    channel, reading = entry.channel, entry.reading
    # A channel that has struck nearly all fields is trusted with the odd words of each.
    if not channel.run and (not reading or (price < 0 and not reading.is_whole)):
        trust = weights()["known_sign"] - price if price < 0 else 0
        reading = reading_of(span.prose, channel, trust)
    if reading and options.permits(channel.written) and (channel.common or not _is_ruin(reading)):
        return span.undo(reading)
    span.is_unreadable = span.is_refused = True
    return False


def _is_ruin(reading: Reading) -> bool:
    """Where a good part is lost, the rest is seldom right either."""
    text = reading.text
    return LOST in text and MOST_LOST * text.count(LOST) > len(BEYOND_ASCII.findall(text))


def _undo_verbatim(spans: list[Span], channel: Channel, price: float) -> None:
    trust = max(1, -price)
    for span in spans if channel in channels() else ():
        if len(span.raw) <= LONGEST_FIELD:
            row = costs_through(span.prose, channel, b"", 0)
            row = row or costs_through(span.prose, channel, b"", trust)
            if _is_lone_letter(span) or (row and net_of(row[0], {channel: price}) > 0):
                span.undo(reading_of(span.prose, channel, trust))


def _finish(span: Span, context: Context) -> None:
    if span.prose.oddity and (reading := certain.mended(span.prose.text)):
        span.undo(reading)
    is_kept = span.is_refused or (span.steps and not context.may_change)
    if is_kept or (span.prose.oddity and certain.is_unreadable(span.prose.text)):
        span.give_up()


def _find_last_letters(spans: list[Span], losses: int) -> None:
    """Among fields that have lost letters, a `?` that ends a name may be one more."""
    asking = [span for span in spans if "?" in span.raw and not (span.verbatim or span.is_lost())]
    price = price_of_one_more(losses, len(asking))
    for span in asking:
        if _NAME.fullmatch(span.raw):
            span.is_unreadable = gain_of_last_letters(span.prose) > price
