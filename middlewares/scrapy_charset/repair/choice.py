"""The rule that decides. Each field takes its cheapest reading, and "sound" is one of them.

    net = what the text gains by a channel - the price of that channel

A group of fields is only a prior. A channel that explains many of them is cheaper in the others,
down to the price that its share gives, and that is all that one field can do to another.
"""

import math
from collections.abc import Callable

from scrapy_charset.decoding import UTF8
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.entries import Entry, Row
from scrapy_charset.repair.lineup import DESTROYED, lone_prices

FEW_FIELDS = 16

_NEVER = -math.inf


class Choice:
    """Fields are named by their index. Those that are `close` stay, though some channel gains.

    `prices` are those of the channels that fields share, and `whole` is one that all do.
    """

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.unreadable: set[int] = set()
        self.close: set[int] = set()
        self.prices: dict[Channel, float] = {}
        self.whole: Channel | None = None


def choose(table: list[Row], complete: Callable[[Channel, float], None]) -> Choice:
    """The table starts with the entries that gain. `complete` gives a channel's entry to the rows
    where it has no evidence, with so many bits of trust.
    """
    choice = Choice()
    shared, size = choice.prices, len(table)
    tried: set[Channel] = set()
    while size > 1 and (channel := _best_shown(table, shared, tried)):
        price, is_whole = _price_by_share(table, shared, channel)
        # Once a second field shows it, even those that the scan has dismissed may have it.
        if price < weights()["shared_damage"] + _price_of_next(1, size) or size <= FEW_FIELDS:
            complete(channel, -_price_of_next(size, size))
            # Legacy channels gain little, and a rarer one then has no entry. It gets its chance.
            kin = None if channel.written == UTF8 else _better_kin(table, channel)
            if kin and kin not in tried:
                complete(kin, -_price_of_next(size, size))
                channel = kin if _lead_of(table, kin, channel) > 0 else channel
            price, is_whole = _price_by_share(table, shared, channel)
        tried.add(channel)
        if price < lone_prices()[channel]:
            shared[channel] = price
        if is_whole:
            choice.whole = channel
    for index in range(size):
        if table[index]:
            _choose_for(index, table[index], choice)
    return choice


def _choose_for(index: int, row: Row, choice: Choice) -> None:
    best, most = None, 0.0
    for entry in row:
        if (net := net_of(entry, choice.prices)) > most:
            best, most = entry, net
    if best is None:
        if max([entry.evidence for entry in row]) > 0:
            choice.close.add(index)
    elif best.channel is DESTROYED or (
        most - _best_rival(row, best, choice.prices) < weights()["lead_over_rival"]
    ):
        choice.unreadable.add(index)
    else:
        choice.entries[index] = best


def net_of(entry: Entry, shared: dict[Channel, float]) -> float:
    if entry.digest and entry.channel in shared:
        return _worth(entry) - shared[entry.channel]
    return lone_net_of(entry)


def lone_net_of(entry: Entry) -> float:
    return entry.evidence - lone_prices()[entry.channel] if entry.digest else _NEVER


def entry_in(row: Row, channel: Channel) -> Entry | None:
    for entry in row:
        if entry.channel is channel:
            return entry
    return None


def _best_rival(row: Row, own: Entry, shared: dict[Channel, float]) -> float:
    """The highest net of the readings that give other text."""
    best = _NEVER
    for entry in row:
        if entry.digest != own.digest:
            best = max(best, net_of(entry, shared))
    return best


def is_close(row: Row) -> bool:
    """Whether the letters that a group is known to have could change this field's choice."""
    nets = sorted([0, *{e.digest: lone_net_of(e) for e in reversed(row)}.values()], reverse=True)
    return nets[0] - nets[1] < weights()["rival"]


def price_of_one_more(damaged: int, others: int) -> float:
    return weights()["shared_damage"] + max(0, _price_of_next(damaged + 1, damaged + others + 1))


def _worth(entry: Entry) -> float:
    """A doubt takes evidence away, but only a gain that is small counts against."""
    return max(entry.evidence, min(entry.gain - weights()["weak_evidence"], 0))


def _best_shown(
    table: list[Row], shared: dict[Channel, float], tried: set[Channel]
) -> Channel | None:
    """The channel whose evidence, from all fields together, most exceeds its lone price.

    A word that is repeated counts once, and so does what a shared channel already explains.
    """
    gains: dict[Channel, dict[int, float]] = {}
    margin = weights()["shared_damage"]
    for row in table:
        explained = 0.0
        for entry in row:
            if entry.channel in shared:
                explained = max(explained, net_of(entry, shared))
        for entry in row:
            if (bits := entry.evidence - explained - margin) > 0 and entry.channel not in tried:
                gains.setdefault(entry.channel, {})[entry.digest] = bits
    best, most = None, 0.0
    for channel, some in gains.items():
        ranked = sorted(some.values(), reverse=True)
        together = max(ranked[0], _best_share(ranked, len(table))[0])
        if (surplus := together - (lone_prices()[channel] - margin)) > most:
            best, most = channel, surplus
    return best


def _better_kin(table: list[Row], channel: Channel) -> Channel | None:
    """One that reads most fields alike, and gains more in the others that it is known to read."""
    alike: dict[Channel, int] = {}
    leads: dict[Channel, float] = {}
    for row in table:
        own = entry_in(row, channel)
        if own is None or own.evidence <= 0:
            continue
        for entry in row:
            is_alike = entry.digest == own.digest
            alike[entry.channel] = alike.get(entry.channel, 0) + (1 if is_alike else -1)
            if not is_alike:
                leads[entry.channel] = leads.get(entry.channel, 0) + entry.evidence - own.evidence
    best, most = None, -lone_prices()[channel]
    for other, lead in leads.items():
        if alike[other] > 0 and lead > 0 and lead - lone_prices()[other] > most:
            best, most = other, lead - lone_prices()[other]
    return best


def _lead_of(table: list[Row], kin: Channel, channel: Channel) -> float:
    lead = lone_prices()[channel] - lone_prices()[kin]
    for row in table:
        one, other = entry_in(row, kin), entry_in(row, channel)
        if not (one and other and one.digest == other.digest):
            lead += (max(one.evidence, 0) if one else 0) - (max(other.evidence, 0) if other else 0)
    return lead


def _price_by_share(
    table: list[Row], shared: dict[Channel, float], channel: Channel
) -> tuple[float, bool]:
    """The price of the last field that is worth taking, and whether that is every field."""
    margin, size, gains = weights()["shared_damage"], len(table), []
    for row in table:
        entry = entry_in(row, channel)
        if entry and not entry.digest:
            size -= 1  # the channel leaves such text as it is
        elif entry:
            gains.append(_worth(entry) - max(_best_rival(row, entry, shared), 0) - margin)
    count = _best_share(sorted(gains, reverse=True), size)[1]
    return margin + _price_of_next(count, size) if count else math.inf, count == size


def _best_share(gains: list[float], size: int) -> tuple[float, int]:
    """What the best fields gain, paying the bits that say which, and how many of them to take."""
    total = most = 0.0
    best = 0
    for count, gain in enumerate(gains, 1):
        total += gain - _price_of_next(count, size)
        if total >= most:
            most, best = total, count
    return most, best


def _price_of_next(count: int, size: int) -> float:
    """The bits to say that `count` fields are damaged, and not one less.

    Damage that has struck most of a group has often struck all of it.
    """
    bits = math.log2((size - count + 1) / count)
    if bits >= 0:
        return bits
    whole = min(weights()["whole_group"], (size - 1) * weights()["whole_per_field"])
    return bits * weights()["majority"] - (whole if count == size else 0)
