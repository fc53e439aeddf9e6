"""An arc is a few characters that one UTF-8 sequence could have become, worn or not."""

import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from scrapy_charset.decoding import LOST, python_codec
from scrapy_charset.model.text_model import rarity_of, text_model
from scrapy_charset.repair.channels import Channel, Wear, bytes_of, wears

# Options that are this many bits behind with no context are not worth scoring in it.
CONTENTION = 14.0
MOST_OPTIONS = 8

_LENGTHS = {2: range(0xC2, 0xE0), 3: range(0xE0, 0xF0), 4: range(0xF0, 0xF4)}
_LEAST_CODE = {1: 0x80, 2: 0x800, 3: 0x10000}
_TAILS = range(0x80, 0xC0)
# Emoji and ornamental letters are all that is worth guessing beyond the first plane.
_GUESSED_AFTER_F0 = (0x9D, 0x9F)


class Option(NamedTuple):
    """A `character` that an arc may be, which is `shown` as U+FFFD if it is only a stand-in.

    `rest` is the end of the arc that was no part of it, such as a real space.
    """

    character: str
    shown: str
    rest: str
    bits: float


class Patterns(NamedTuple):
    """An arc is `begun` if more speaks for it than a letter that many languages have."""

    exact: re.Pattern[str]
    arc: re.Pattern[str]
    word: re.Pattern[str]
    lead: re.Pattern[str]
    begun: re.Pattern[str]


@cache
def _values(channel: Channel) -> dict[str, list[int]]:
    """The bytes that each character can stand for. Only a change of case makes that several."""
    values: dict[str, list[int]] = {}
    for character, code in bytes_of(channel.read).items():
        folded = getattr(character, channel.case)() if channel.case else character
        # Where Latin-1 has a control code, a change of case does nothing.
        for seen in {folded, character} if code < b"\xa0" else {folded}:
            values.setdefault(seen if len(seen) == 1 else character, []).append(code[0])
    return values


@cache
def _worn_values(wear: Wear, table: str) -> tuple[int, ...]:
    if wear.bytes == "holes":
        read = {byte: bytes([byte]).decode(python_codec(table), "ignore") for byte in _TAILS}
        return tuple(byte for byte, character in read.items() if character < "\xa0")
    first, _, last = wear.bytes.partition("-")
    return tuple(range(int(first, 16), int(last or first, 16) + 1))


@cache
def patterns_of(channel: Channel) -> Patterns:
    def among(values: range, marks: str = "") -> str:
        members = (c for c, codes in _values(channel).items() if set(codes) & set(values))
        return f"[{re.escape(''.join(members) + marks)}\U0010ffff]"

    tail = among(_TAILS)
    worn = among(_TAILS, "".join(wear.seen for wear in wears() if not wear.first))
    longest_first = sorted(_LENGTHS.items(), reverse=True)
    exact = "|".join(f"{among(leads)}{tail}{{{n - 1}}}" for n, leads in longest_first)
    arcs = [f"{among(leads)}{worn}{{0,{n - 1}}}" for n, leads in longest_first]
    arcs += [
        f"{wear.seen}(?={wear.before}){tail}{{{2 if wear.bytes[0] == 'e' else 1}}}"
        for wear in wears()
        if wear.first
    ]
    arc = "|".join(arcs)
    lead = among(range(0xC2, 0xF4))
    firsts = "|".join(arcs[len(_LENGTHS) :])
    marked = among(_TAILS, "".join(w.seen for w in wears() if not w.first and w.seen != " "))
    begun = f"{lead}{marked}|{firsts}|{among(_LENGTHS[2])}(?!{lead})(?<!{lead}.)"
    return Patterns(*map(re.compile, (exact, f"({arc})", f"(?:{arc}|[^ ])++ *+| ++", lead, begun)))


@cache
def _intact(channel: Channel) -> list[tuple[Wear, frozenset[str]]]:
    """For each wear, the characters that it would not have left."""
    return [
        (wear, frozenset(c for c, codes in _values(channel).items() if codes[0] in taken))
        for wear in wears()
        for taken in [() if wear.gone or wear.first else _worn_values(wear, channel.read)]
    ]


def is_mostly_arcs(channel: Channel, text: str) -> bool:
    patterns = patterns_of(channel)
    return 2 * len(patterns.begun.findall(text)) >= len(patterns.lead.findall(text)) > 0


def wears_possible(channel: Channel, text: str) -> tuple[Wear, ...]:
    """Wear strikes a whole field, so one byte that came through rules it out."""
    patterns = patterns_of(channel)
    arcs = patterns.arc.findall(text)
    seen = "".join(arcs)
    possible = [wear for wear, taken in _intact(channel) if not taken or taken.isdisjoint(seen)]
    # If only the last character is short of bytes, it was cut, and they could have been any.
    is_cut = arcs and text.endswith(arcs[-1]) and not patterns.exact.fullmatch(arcs[-1])
    if is_cut and all(map(patterns.exact.fullmatch, arcs[:-1])):
        return tuple([wear for wear in possible if wear.seen or wear.bytes != "holes"])
    return tuple(possible)


@lru_cache(maxsize=16_384)
def options_of(
    channel: Channel, possible: tuple[Wear, ...], arc: str, following: str
) -> tuple[Option, ...]:
    """The likeliest first. `following` is the next character, or empty at the end of the field."""
    starts = [(lead, 1, 0.0) for lead in _values(channel).get(arc[0], ())]
    starts += [
        (lead, len(wear.seen), wear.rarity)
        for wear in wears()
        if wear.first and arc.startswith(wear.seen) and re.match(wear.before, arc[len(wear.seen) :])
        for lead in _worn_values(wear, channel.read)
    ]
    best: dict[tuple[str, str, str], float] = {}
    for lead, used, lead_bits in starts:
        length = next((n for n, leads in _LENGTHS.items() if lead in leads), 1)
        for way in _ways(channel, possible, lead, length - 1, arc[used:], following):
            for character in _likeliest(lead, way.tails):
                key = (character, LOST if way.is_gone else character, way.rest)
                best[key] = min(best.get(key, math.inf), lead_bits + way.bits)
    ranked = sorted((bits + rarity_of(key[0]), Option(*key, bits)) for key, bits in best.items())
    if ranked and not any(option.bits for _, option in ranked):
        return tuple(option for _, option in ranked)
    close = [option for cost, option in ranked if cost <= ranked[0][0] + CONTENTION]
    # The best stand-in always stays, or a character that is gone could look certain.
    stand_ins = [option for option in close if option.shown == LOST][:1]
    return tuple(dict.fromkeys(close[:MOST_OPTIONS] + stand_ins))


class _Way(NamedTuple):
    """The values that each byte after the first may have, and what is then left of the arc."""

    tails: tuple[tuple[int, ...], ...]
    rest: str
    bits: float = 0.0
    is_gone: bool = False


def _ways(
    channel: Channel, possible: tuple[Wear, ...], lead: int, missing: int, rest: str, following: str
) -> Iterator[_Way]:
    values = _values(channel)
    if not missing:
        if rest[:1] not in values:
            # A tail that is left over after a mark is garbage that nothing explains.
            yield _Way((), rest, CONTENTION * (not rest.isascii() and LOST not in rest))
        return
    steps = [_Way((tuple(byte for byte in values.get(rest[:1], ()) if byte in _TAILS),), rest[1:])]
    # With all its bytes in sight, a character is not worn.
    if not (steps[0].tails[0] and len(rest) == missing and set(rest) <= values.keys()):
        steps += [
            _Way((_worn_values(wear, channel.read),), left, wear.rarity, wear.gone)
            for wear in possible
            if not wear.first and rest.startswith(wear.seen) and re.match(wear.after, f"{lead:x}")
            if re.match(wear.before, (left := rest[len(wear.seen) :]) + following)
        ]
    for step in steps:
        if step.tails[0]:
            for way in _ways(channel, possible, lead, missing - 1, step.rest, following):
                bits, is_gone = max(step.bits, way.bits), step.is_gone or way.is_gone
                yield _Way(step.tails + way.tails, way.rest, bits, is_gone)


@lru_cache(maxsize=16_384)
def _likeliest(lead: int, tails: tuple[tuple[int, ...], ...]) -> list[str]:
    """The commonest characters that these bytes can spell."""
    if not tails:
        return []
    if lead == 0xF0 and len(tails[0]) > 1:
        tails = (tuple(byte for byte in tails[0] if byte in _GUESSED_AFTER_F0), *tails[1:])
    codes = np.array([lead & (0x3F >> len(tails))])
    for values in tails:
        codes = (codes[:, None] << 6 | np.array(values, int) & 0x3F).ravel()
    # Neither an overlong form, nor one of the two characters that XML forbids.
    codes = codes[(codes >= _LEAST_CODE[len(tails)]) & (codes | 1 != 0xFFFF)]
    commonest = text_model().rarities.take(codes, mode="clip").argsort(kind="stable")
    return list(map(chr, codes[commonest[:MOST_OPTIONS]].tolist()))
