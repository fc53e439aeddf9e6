"""Exact UTF-8 has so much structure that enough of it needs no text model."""

import re
from collections.abc import Iterable
from functools import cache

from scrapy_charset.decoding import ASCII_CHARACTERS, UTF8, WESTERN
from scrapy_charset.model.text_model import rarity_of
from scrapy_charset.repair.arcs import patterns_of
from scrapy_charset.repair.channels import Channel, Reading, channels
from scrapy_charset.repair.misread_utf8 import innermost, undone_exactly
from scrapy_charset.repair.scoring import EVERYDAY, LOOK_ALIKE, Candidate

# So many tail bytes do not come about by chance, and each saves about this much.
PROOF, BITS_PER_TAIL = 3, 15.0
# So many are proof even of rare characters, from the scripts that start here.
PROOF_OF_ANYTHING, LARGE_SCRIPTS = 6, "\u0530"
COMMON_TABLES = 6
SAMPLE = 2000

# One sequence is proof if no language would write it, as with a capital and a sign in a word.
_UNHEARD_OF = re.compile(
    """[Â-Åâ] (?: (?<=[a-z][ÂÃ]) | (?<=[a-z]{2}[ÄÅ]) | (?<=â)€ | [\x80-\x9f]
                | (?<!â) [\xa1-\xbf] (?: [a-z] | (?<=[ÂÃ].) (?<![A-ZÀ-Þ]..) ) )""",
    re.VERBOSE,
)
# Latin-9 and the Baltic tables have these characters for other bytes: their "Ã€" is "ä", not "À".
_IN_SIBLING_TABLE = re.compile("[Â-Å][€ŠšŽžŒœŸ”“„’]")
# Only these letters of windows-1252 stand for another tail byte in the other case.
_CAPITALS = str.maketrans("šœžÿ", "ŠŒŽŸ")


def proven_commonest(text: str, shown: Channel | None) -> Candidate | None:
    """Most damage is UTF-8 read as windows-1252, and nothing else then needs to be tried."""
    channel = channels()[0]
    if shown not in (None, channel) or not (meant := undone_exactly(text, WESTERN)):
        return None
    reading = Reading(channel, [(text, meant)], innermost(meant))
    has_sibling = not shown and _IN_SIBLING_TABLE.search(text) and reading.scored == meant
    is_in_doubt = has_sibling or may_have_lost_capitals(text, meant)
    gain = 0.0 if is_in_doubt else gain_by_structure(text, reading, shown)
    return Candidate(gain, reading) if gain else None


def gain_by_structure(text: str, reading: Reading, shown: Channel | None) -> float:
    """0 unless the reading is proven. Damage that the page has `shown` needs less."""
    if reading.channel.written != UTF8 or not (shown or reading.channel.read == WESTERN):
        return 0.0
    tail_bytes = len(text) - len(reading.scored)
    new = set(reading.scored[:SAMPLE]).difference(ASCII_CHARACTERS)
    is_commonest = reading.channel is channels()[0]
    if is_commonest and _UNHEARD_OF.search(text):
        tail_bytes = max(tail_bytes, PROOF)
    else:
        tail_bytes -= len(LOOK_ALIKE.findall(text))
    if is_commonest and tail_bytes >= PROOF_OF_ANYTHING:
        new = set(filter(LARGE_SCRIPTS.__gt__, new))
    is_enough = tail_bytes >= (1 if shown else PROOF)
    return tail_bytes * BITS_PER_TAIL if is_enough and are_everyday(new) else 0.0


def are_everyday(characters: Iterable[str]) -> bool:
    return max(map(rarity_of, characters), default=0) < EVERYDAY


def may_have_lost_capitals(text: str, meant: str) -> bool:
    """Whether a change to lower case could have turned an everyday character into another."""
    if not text.islower() or (restored := text.translate(_CAPITALS)) == text:
        return False
    other = undone_exactly(restored, WESTERN)
    if other is None or not are_everyday(set(meant).difference(other)):
        return True
    return any(map(are_everyday, set(other).difference(meant)))


def spells_utf8(text: str, table: str) -> bool:
    """Whether enough of the text is misread UTF-8 to prove it, whatever the rest may be."""
    channel = _common_channels().get(table)
    if not (channel and (exact := patterns_of(channel).exact).search(text)):
        return False
    arcs = set(exact.findall(LOOK_ALIKE.sub("", text)))
    meant = [undone_exactly(arc, table) for arc in arcs] if len(arcs) >= PROOF else []
    return sum([bool(character and are_everyday(character)) for character in meant]) >= PROOF


@cache
def _common_channels() -> dict[str, Channel]:
    """Thai and some other scripts spell UTF-8 by chance, so only the commonest tables count."""
    rows = sorted((row for row in channels() if row.written == UTF8), key=lambda row: row.rarity)
    return {row.read: row for row in reversed(rows[:COMMON_TABLES])}
