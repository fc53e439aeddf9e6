"""The channels as the search takes them: as rows of numbers, each with its price."""

from array import array
from functools import cache

from scrapy_charset.decoding import UTF8
from scrapy_charset.kernels import layout
from scrapy_charset.kernels.search import Lineup
from scrapy_charset.model.alphabets import script_of
from scrapy_charset.model.channels import Channel, channels, recodings
from scrapy_charset.model.hypotheses import families, family_of, hypotheses
from scrapy_charset.model.ways import Way, table
from scrapy_charset.model.weights import DERIVED, steps, weights

# Letters that were replaced by a mark. Nothing can be read back through it.
DESTROYED = Channel("", "")


@cache
def ways() -> dict[Channel, Way]:
    return {channel: _way_of(channel) for channel in channels()}


def _way_of(channel: Channel) -> Way:
    way = Way(table("encoders", channel.table), is_common=channel.common)
    if channel.written == UTF8:
        wear = table("wear", channel.table) if channel.worn else layout.NO_TABLE
        return way._replace(wear=wear, twins=table("twins", channel.table))
    language = next(h.language for h in hypotheses() if h.encoding == channel.written)
    family = layout.ANY_LANGUAGE if channel.common else family_of(language)
    return way._replace(written=table("decoders", channel.written), family=family)


@cache
def lone_prices() -> dict[Channel, float]:
    """How unlikely each kind of damage is, in bits, in a field that stands alone."""

    def kind(channel: Channel, way: Way) -> str:
        if channel.written == UTF8:
            return "misread_utf8"
        if channel.common:
            return "stray_control"
        return "misread_latin" if family_scripts()[way.family] == layout.LATIN else "misread_legacy"

    found = {c: weights()[kind(c, way)] + c.rarity for c, way in ways().items()}
    found |= {c: weights()["misread_utf8"] + c.rarity for c in recodings()}
    return found | {DESTROYED: weights()["destroyed"]}


@cache
def family_scripts() -> memoryview:
    scripts = [script_of(members[0]) for members in families().values()]
    return memoryview(array("i", [layout.NO_SCRIPT] * (layout.UNKNOWN_LANGUAGE + 1) + scripts))


@cache
def in_order(only: Channel | None, first: Channel | None, is_faint: bool) -> Lineup:
    """Channels with one table are neighbours, and the commonest go first."""
    lone = lone_prices()
    ranks = {c.table: lone[c] for c in sorted(channels(), key=lambda c: -lone[c])}
    ranks[channels()[0].table] = 0
    chosen = [only] if only else sorted(channels(), key=lambda c: (ranks[c.table], c.table))
    chosen = [c for c in chosen if not is_faint or c.faint or c.common or c is first]
    chosen.sort(key=lambda channel: channel is not first)
    numbers = [n for c in chosen for n in (channels().index(c), steps(lone[c]))]
    return Lineup(memoryview(array("i", numbers)))


DERIVED.extend((lone_prices.cache_clear, in_order.cache_clear))
