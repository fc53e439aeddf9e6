"""Who starts in the race: UTF-8, and each legacy encoding once for each family of its languages."""

from functools import cache
from typing import NamedTuple

from scrapy_charset.decoding import UTF8, WESTERN, is_single_byte
from scrapy_charset.model.alphabets import script_of
from scrapy_charset.model.channels import channels
from scrapy_charset.model.hypotheses import Hypothesis, family_of, hypotheses
from scrapy_charset.model.ways import Way, table


class Entrant(NamedTuple):
    """One that reads mojibake has no `hypotheses`, and is that much rarer than its encoding."""

    encoding: str
    way: Way
    hypotheses: tuple[Hypothesis, ...] = ()
    rarity: float = 0.0


@cache
def entrants() -> tuple[Entrant, ...]:
    grouped: dict[tuple[str, int, int], list[Hypothesis]] = {}
    for h in sorted(hypotheses(), key=lambda h: h.rarity):
        grouped.setdefault((h.encoding, family_of(h.language), script_of(h.language)), []).append(h)
    found = [Entrant(UTF8, Way(decoder=table("decoders", WESTERN)))]
    for (encoding, family, script), some in grouped.items():
        strays = table("strays", encoding)
        way = Way(written=table("decoders", encoding), family=family, decoder=strays)
        found.append(Entrant(encoding, way._replace(home_script=script), tuple(some)))
    for channel in channels():
        for encoding, rarity in channel.under.items():
            wear, twins = table("wear", channel.table), table("twins", channel.table)
            way = Way(table("encoders", channel.table), wear=wear, twins=twins)
            found.append(
                Entrant(encoding, way._replace(decoder=table("decoders", encoding)), (), rarity)
            )
    return tuple(found)


def stray_encoding(legacy: str) -> str:
    """Single bytes among UTF-8 cannot be in a two-byte encoding."""
    return legacy if is_single_byte(legacy) else WESTERN
