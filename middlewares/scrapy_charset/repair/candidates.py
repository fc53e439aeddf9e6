"""The readings of some fields through some channels, and the bits that each saves as text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, reduce
from itertools import repeat
from operator import and_, or_
from typing import NamedTuple

from scrapy_charset.decoding import (
    ASCII_CHARACTERS,
    BEYOND_ASCII,
    LOST,
    NOT_A_CHARACTER,
    UTF8,
    WESTERN,
    count_beyond_ascii,
    decode,
    is_single_byte,
    widest_codec,
)
from scrapy_charset.repair import controls, misread_legacy
from scrapy_charset.repair.arcs import patterns_of
from scrapy_charset.repair.channels import Channel, Reading, bytes_of, channels, misread_bytes
from scrapy_charset.repair.misread_utf8 import innermost, readings_by_word, undone_exactly
from scrapy_charset.repair.proof import (
    COMMON_TABLES,
    PROOF,
    are_everyday,
    gain_by_structure,
    may_have_lost_capitals,
    proven_commonest,
)
from scrapy_charset.repair.scoring import Candidate, scored

# Of the tables that spell some UTF-8 in a field, those that spell the most get a lattice.
MOST_LATTICES, SPELLED_SHARE = 2, 0.4
# A longer field has no place to be cut at. Its start chooses the one channel that it goes through.
LONGEST_SEARCHED = 1500
TWO_BYTE_SCRIPTS = "\u3000"
SHORTEST_LIST = 4

# One character of a two-byte table often spells UTF-8 by chance. These seldom do: a letter in a
# Latin word, a word in a small alphabet, and three bytes with the start of more or with an end.
_UTF8_IN_PAIRS = re.compile(
    rb"""[\xc2-\xf4] [\x80-\xbf] (?:
          (?<=[\xc2-\xdf].) (?: (?<![\x80-\xff]..) |[a-zA-Z]|[\xc2-\xdf][\x80-\xbf])
        | (?<=[\xe0-\xf4].) [?\x80-\xbf] (?:[\xe0-\xf4][\x80-\xbf] | [\x00-\x7f] | [\x80-\xbf]?\Z)
        | (?<=\xe2\x80|\xf0\x9f) )""",
    re.VERBOSE | re.DOTALL,
)
_COUNTING = bytes(range(256))
_TWO_LETTERS = re.compile(r"[^\W\d]{2}")
_ACCENT_AND_SIGN = re.compile("[\u0300-\u030a][\x80-\xbf\u0152-\u02dc\u2013-\u2122]")


class Prose(NamedTuple):
    """A field as it is read, with the places of the characters beyond ASCII that were escaped."""

    text: str
    escaped: Sequence[int] = ()
    has_escapes: bool = False
    is_all_escaped: bool = False

    @property
    def raw_part(self) -> str:
        """Without the escaped characters, which no misreading of bytes has touched."""
        escaped = set(self.escaped)
        if not escaped:
            return self.text
        return "".join([c for place, c in enumerate(self.text) if place not in escaped])


class _Rows(NamedTuple):
    """The dicts have a bit for each of `utf8` in which a character is a byte, or a tail byte."""

    utf8: list[Channel]
    tables_with: dict[str, int]
    tail_in: dict[str, int]
    two_byte: list[Channel]
    legacy: list[tuple[Channel, ...]]


@cache
def _grouped(only: Channel | None) -> _Rows:
    grouped = _Rows([], {}, {}, [], [])
    by_table: dict[str, list[Channel]] = {}
    for row in [only] if only else sorted(channels(), key=lambda row: row.rarity):
        if row.is_certain:
            continue
        if row.written != UTF8:
            by_table.setdefault(row.read, []).append(row)
        else:
            (grouped.utf8 if is_single_byte(row.read) else grouped.two_byte).append(row)
    for number, row in enumerate(grouped.utf8):
        for character, code in bytes_of(row.read).items():
            for bits, holds in (
                (grouped.tables_with, not row.case),
                (grouped.tail_in, code < b"\xc0"),
            ):
                bits[character] = bits.get(character, 0) | holds << number
    return grouped._replace(legacy=list(map(tuple, by_table.values())))


def candidates_of(fields: Sequence[Prose], only: Channel | None = None) -> list[list[Candidate]]:
    """Through every channel, or `only` one that the page has already shown."""
    grouped = _grouped(only)
    proven: dict[int, list[Candidate]] = {}
    readings: list[list[Reading]] = []
    by_word: dict[Channel, list[int]] = {}
    for index, field in enumerate(fields):
        if (settled := _without_search(field, only)) is not None:
            proven[index] = settled
            readings.append([])
            continue
        found, worn = _readings(field, grouped, is_shown=only is not None)
        if len(found) == 1 and not worn and (gain := gain_by_structure(field.text, found[0], only)):
            proven[index], found = [Candidate(gain, found[0])], []
        readings.append(found)
        for channel in worn:
            by_word.setdefault(channel, []).append(index)
    for channel, indexes in by_word.items():
        texts = [fields[index].text for index in indexes]
        escapes = [len(fields[index].escaped) for index in indexes]
        for index, found in zip(indexes, readings_by_word(channel, texts, escapes), strict=True):
            readings[index] += found
    others = scored([field.text for field in fields], readings, is_shown=only is not None)
    return [proven.get(index, some) for index, some in enumerate(others)]


def _without_search(field: Prose, only: Channel | None) -> list[Candidate] | None:
    text = field.text
    if not field.has_escapes and (candidate := proven_commonest(text, only)):
        return [candidate]
    if len(text) > LONGEST_SEARCHED and not only:
        return _of_long_field(field)
    if not field.has_escapes and _ACCENT_AND_SIGN.search(text):
        return _of_decomposed(text, only) or None
    return None


def _of_decomposed(text: str, only: Channel | None) -> list[Candidate]:
    """Mojibake that was then normalised to NFD, as macOS does with the names of files."""
    if (composed := unicodedata.normalize("NFC", text)) == text:
        return []
    return [
        Candidate(gain, reading._replace(parts=[(text, reading.text)]))
        for gain, reading in candidates_of([Prose(composed)], only)[0]
        if reading.channel is channels()[0] and gain > reading.channel.prior
    ]


def _of_long_field(field: Prose) -> list[Candidate]:
    first = BEYOND_ASCII.search(field.text)
    start = first.start() if first else 0
    [found] = candidates_of([Prose(field.text[start : start + LONGEST_SEARCHED // 3])])
    best = max(found, key=lambda c: c.gain - c.reading.channel.prior, default=None)
    return candidates_of([field], best.reading.channel)[0] if best and best.gain > 0 else []


def could_give(channel: Channel, field: Prose) -> bool:
    """Whether the channel turns some text into this one, escapes aside."""
    data = misread_bytes(field.raw_part.replace(LOST, ""), channel.read)
    if data is None or channel.case:
        return False
    return not NOT_A_CHARACTER.search(decode(data, channel.written))


def _readings(field: Prose, rows: _Rows, is_shown: bool) -> tuple[list[Reading], list[Channel]]:
    """What a codec gives, and the channels that have to go word by word."""
    text = field.text
    if field.has_escapes and not field.is_all_escaped and rows.utf8:
        # Most often the raw text alone is garbled, and the escapes beside it are sound.
        around = misread_legacy.readings(text, field.escaped, rows.utf8[:1])
        if around and around[0].is_whole and LOST not in around[0].scored:
            return [misread_legacy.by_runs(around[0])], []
    characters = set(text) - ASCII_CHARACTERS
    tables = reduce(and_, map(rows.tables_with.get, characters, repeat(0)), -1)
    exact: dict[str, Channel] = {}
    while tables > 0:
        channel = rows.utf8[(tables & -tables).bit_length() - 1]
        tables &= tables - 1
        if meant := undone_exactly(text, channel.read):
            exact.setdefault(meant, channel)
    found = [
        Reading(c, [(text, m)], innermost(m)) for m, c in exact.items() if not field.has_escapes
    ]
    worn = list(exact.values()) if field.has_escapes else []
    if exact and _is_settled(text, *next(iter(exact.items()))):
        return found, worn

    worn += [
        channel for channel in _lattices(text, characters, rows) if channel not in exact.values()
    ]
    tries_two_byte = max(characters, default="") >= TWO_BYTE_SCRIPTS and (
        is_shown or not _is_character_list(text, characters, rows.two_byte)
    )
    if tries_two_byte:
        worn += (row for row in rows.two_byte if _may_hold_utf8(text, row, is_shown))
    sound = () if field.is_all_escaped else field.escaped
    for legacy in rows.legacy:
        if tries_two_byte or is_single_byte(legacy[0].read):
            some = misread_legacy.readings(text, sound, legacy)
            found += map(misread_legacy.by_runs, some) if field.has_escapes else some
    if mended := controls.reading_of(text):
        found.append(mended)
    return found, worn


def _is_character_list(text: str, characters: set[str], rows: list[Channel]) -> bool:
    """An index or a code table is poor text, and in another encoding it is just another list."""
    if len(characters) < SHORTEST_LIST:
        return False
    if not _TWO_LETTERS.search(text):
        return True
    end = text.rstrip()[-SHORTEST_LIST:]
    second_bytes = (end.encode(widest_codec(row.read), "ignore")[1::2] for row in rows)
    return any(len(run) == SHORTEST_LIST and run in _COUNTING for run in second_bytes)


def _may_hold_utf8(text: str, channel: Channel, is_shown: bool) -> bool:
    codec = widest_codec(channel.read)
    return is_shown or _UTF8_IN_PAIRS.search(text.encode(codec, "replace")) is not None


def _lattices(text: str, characters: set[str], rows: _Rows) -> list[Channel]:
    """The commonest table, and those under which much of the text spells UTF-8."""
    beyond_ascii = count_beyond_ascii(text)
    found = [channel for channel in rows.utf8[:1] if patterns_of(channel).begun.search(text)]
    spelled = {}
    with_tails = reduce(or_, map(rows.tail_in.get, characters, repeat(0)), 0)
    # A letter in the other case disproves a change of case, if the text spells UTF-8 as it is.
    as_it_is = sum(map(len, patterns_of(found[0]).exact.findall(text))) if found else 0
    has_own_case = as_it_is >= SPELLED_SHARE * beyond_ascii
    is_only_cut = has_own_case and 0 < beyond_ascii - as_it_is < 3 and not text[-1].isascii()
    for number, channel in enumerate(rows.utf8[1:], 1):
        is_disproved = channel.case and (
            is_only_cut or (has_own_case and getattr(text, channel.case)() != text)
        )
        if with_tails >> number & 1 and not is_disproved:
            covered = sum(map(len, patterns_of(channel).exact.findall(text)))
            is_enough = covered >= SPELLED_SHARE * beyond_ascii or channel.case
            if covered and (is_enough or (number < COMMON_TABLES and covered >= 2 * PROOF)):
                spelled[channel] = channel.rarity - 4 * covered
    return found + sorted(spelled, key=spelled.__getitem__)[:MOST_LATTICES]


def _is_settled(text: str, meant: str, channel: Channel) -> bool:
    """Whether the commonest damage of all gives everyday characters, or another layer of itself."""
    if channel.read != WESTERN:
        return False
    if not may_have_lost_capitals(text, meant) and are_everyday(set(meant)):
        return True
    return undone_exactly(meant, WESTERN) is not None
