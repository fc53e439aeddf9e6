"""The rule that decides. Each field takes its cheapest reading, and "sound" is one of them.

    net = what the text gains by a channel - the price of that channel

A group of fields is only a prior. A channel that explains many of them is cheaper in the others,
down to the price that its share gives, and that is all that one field can do to another.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scrapy_charset.model.channels import Channel
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.lineup import DESTROYED, lone_prices
from scrapy_charset.repair.table import Entry

FEW_FIELDS = 16

Row = list[Entry]


class Choice(NamedTuple):
    """Fields are named by their index. Those that are `close` stay, though some channel gains.

    `prices` are those of the channels that fields share, and `whole` is one that all do.
    """

    entries: dict[int, Entry]
    unreadable: set[int]
    close: set[int]
    prices: dict[Channel, float]
    whole: Channel | None


def choose(table: Sequence[Row], complete: Callable[[Channel, float], None]) -> Choice:
    """The table starts with the entries that gain. `complete` gives a channel's entry to the rows
    where it has no evidence, with so many bits of trust.
    """
    shared: dict[Channel, float] = {}
    whole, size = None, len(table)
    tried: set[Channel] = set()
    while len(table) > 1 and (channel := _best_shown(table, size, shared, tried)):
        tried.add(channel)
        price, is_whole = _price_by_share(table, size, shared, channel)
        # Once a second field shows it, even those that the scan has dismissed may have it.
        if price < weights()["shared_damage"] + _price_of_next(1, size) or size <= FEW_FIELDS:
            complete(channel, -_price_of_next(size, size))
            price, is_whole = _price_by_share(table, size, shared, channel)
        if price < lone_prices()[channel]:
            shared[channel] = price
        if is_whole:
            whole = channel
    choice = Choice({}, set(), set(), shared, whole)
    for index, row in enumerate(table):
        if not row:
            continue
        nets = [net_of(entry, shared) for entry in row]
        if (most := max(nets)) > 0:
            best = row[nets.index(most)]
            close = most - weights()["lead_over_rival"]
            is_tied = any(
                n > close and e.digest != best.digest for n, e in zip(nets, row, strict=True)
            )
            if is_tied or best.channel is DESTROYED:
                choice.unreadable.add(index)
            else:
                choice.entries[index] = best
        elif any(entry.evidence > 0 for entry in row):
            choice.close.add(index)
    return choice


def net_of(entry: Entry, shared: dict[Channel, float]) -> float:
    if not entry.digest:
        return -math.inf
    if entry.channel in shared:
        return _worth(entry) - shared[entry.channel]
    return entry.evidence - lone_prices()[entry.channel]


def is_close(row: Row) -> bool:
    """Whether the letters that a group is known to have could change this field's choice."""
    nets = sorted([0, *{e.digest: net_of(e, {}) for e in reversed(row)}.values()])
    return nets[-1] - nets[-2] < weights()["rival"]


def price_of_one_more(damaged: int, others: int) -> float:
    return weights()["shared_damage"] + max(0, _price_of_next(damaged + 1, damaged + others + 1))


def _worth(entry: Entry) -> float:
    """A doubt takes evidence away, but only a gain that is small counts against."""
    return max(entry.evidence, min(entry.gain - weights()["weak_evidence"], 0))


def _best_shown(
    table: Sequence[Row], size: int, shared: dict[Channel, float], tried: set[Channel]
) -> Channel | None:
    """The channel whose evidence, from all fields together, most exceeds its lone price.

    A word that is repeated counts once, and so does what a shared channel already explains.
    """
    gains: dict[Channel, dict[int, float]] = defaultdict(dict)
    margin = weights()["shared_damage"]
    for row in table:
        explained = (
            max([net_of(e, shared) for e in row if e.channel in shared], default=0) if shared else 0
        )
        for channel, _, evidence, digest, _ in row:
            if (bits := evidence - max(explained, 0) - margin) > 0 and channel not in tried:
                gains[channel][digest] = bits
    surplus = {
        channel: max(max(some.values()), _best_share(sorted(some.values(), reverse=True), size)[0])
        - (lone_prices()[channel] - margin)
        for channel, some in gains.items()
    }
    best = max(surplus, key=surplus.__getitem__, default=None)
    return best if best and surplus[best] > 0 else None


def _price_by_share(
    table: Sequence[Row], size: int, shared: dict[Channel, float], channel: Channel
) -> tuple[float, bool]:
    """The price of the last field that is worth taking, and whether that is every field."""
    margin, gains = weights()["shared_damage"], []
    for row in table:
        for entry in row:
            if entry.channel is channel and not entry.digest:
                size -= 1  # the channel leaves such text as it is
            elif entry.channel is channel:
                rival = max([net_of(e, shared) for e in row if e.digest != entry.digest], default=0)
                gains.append(_worth(entry) - max(rival, 0) - margin)
    count = _best_share(sorted(gains, reverse=True), size)[1]
    return margin + _price_of_next(count, size) if count else math.inf, count == size


def _best_share(gains: list[float], size: int) -> tuple[float, int]:
    """How many of the best fields to take, paying the bits that say which, and what they gain."""
    total, best = 0.0, (0.0, 0)
    for count, gain in enumerate(gains, 1):
        total += gain - _price_of_next(count, size)
        best = max(best, (total, count))
    return best


def _price_of_next(count: int, size: int) -> float:
    """The bits to say that `count` fields are damaged, and not one less.

    Damage that has struck most of a group has often struck all of it.
    """
    bits = math.log2((size - count + 1) / count)
    if bits >= 0:
        return bits
    return bits * weights()["majority"] - (count == size) * min(
        weights()["whole_group"], (size - 1) / 4
    )
