"""Readings of a field as one legacy encoding that was read as another."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from operator import ne

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import LOST, NOT_A_CHARACTER, decode, is_single_byte
from scrapy_charset.document import HighBytes
from scrapy_charset.model import byte_model
from scrapy_charset.model.hypotheses import hypotheses
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.channels import Channel, Reading, foreign_to, misread_bytes

# Of many encodings that bytes could be in, the byte model passes on this many to the text model.
SHORTLIST = 4
SAMPLE = 400
CHARACTERS_PER_LOSS = 12
SYNTAX_BYTES = "\\]|"

# After a run beyond ASCII and one more byte, every encoding is between characters again.
_RUN = re.compile(r"((?:[^\x00-\x7f]++[0-9@-~]?)++)")
_WORD = re.compile("[^ ]+")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


def readings(text: str, escaped: Sequence[int], rows: Sequence[Channel]) -> list[Reading]:
    """`rows` were all read as one table. What it cannot give, or is `escaped`, is left as sound."""
    table = rows[0].read
    sound = list(escaped)
    switches = 0
    if misread_bytes(text, table) is None:
        if len(rows) <= SHORTLIST and LOST not in text and not escaped:
            return []
        # A word is sound or damaged as a whole.
        is_foreign = foreign_to(table).search
        bare = _without(text, escaped).replace(LOST, " ")
        words = [word for word in _WORD.finditer(bare) if not word[0].isascii()]
        are_sound = [is_foreign(word[0]) is not None for word in words]
        switches = sum(map(ne, are_sound, are_sound[1:]))
        if all(are_sound):
            return []
        places = (place for word in compress(words, are_sound) for place in range(*word.span()))
        sound = sorted({*sound, *places, *(found.start() for found in re.finditer(LOST, text))})
    stretches = [text[a + 1 : b] for a, b in zip([-1, *sound], [*sound, len(text)], strict=True)]
    data = misread_bytes("\0".join(stretches), table)
    if not data or data.isascii() or "\0" in text:
        return []
    if len(rows) > SHORTLIST:
        rows = _likeliest(data, rows)
    found = []
    for channel in rows:
        meant = decode(data, channel.written).split("\0")
        if meant == stretches or _is_broken(text, "".join(meant), channel):
            continue
        parts = []
        for before, after, place in zip(stretches, meant, [*sound, len(text)], strict=True):
            parts += [(before, after), (text[place : place + 1],) * 2]
        # A cut at the end is common. A byte that is missing elsewhere is further damage.
        wear_bits = weights().switch * "".join(meant).rstrip(LOST).count(LOST)
        whole = "".join([after for _, after in parts])
        found.append(Reading(channel, parts, whole, switches, wear_bits))
    return found


def _without(text: str, places: Sequence[int]) -> str:
    characters = list(text)
    for place in places:
        characters[place] = " "
    return "".join(characters)


def by_runs(reading: Reading) -> Reading:
    """The same, in parts so small that the escapes between them can stay as they are."""
    channel, parts = reading.channel, []
    for before, after in reading.parts:
        for index, piece in enumerate([before] if before == after else _RUN.split(before)):
            data = misread_bytes(piece, channel.read) if index % 2 else None
            parts.append((piece, decode(data, channel.written) if data else piece))
    return reading._replace(parts=parts)


def _is_broken(seen: str, meant: str, channel: Channel) -> bool:
    """A two-byte text may have lost a byte or two. Any other non-character refutes a reading."""
    losses = 0 if is_single_byte(channel.written) else 1 + len(meant) // CHARACTERS_PER_LOSS
    count = len(NOT_A_CHARACTER.findall(meant))
    # What a two-byte character swallowed must not come back as an escape or a delimiter.
    if not is_single_byte(channel.read) and any(
        meant.count(c) > seen.count(c) for c in SYNTAX_BYTES
    ):
        return True
    return count > min(losses, meant.count(LOST))


@cache
def _columns(rows: tuple[Channel, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The byte model's columns for each row in turn, and where each row's begin."""
    names = [hypothesis.encoding for hypothesis in hypotheses()]
    columns = [[n for n, name in enumerate(names) if name == row.written] for row in rows]
    return np.concatenate(columns), np.cumsum([0, *map(len, columns[:-1])])


def _likeliest(data: bytes, rows: Sequence[Channel]) -> list[Channel]:
    first = _BEYOND_ASCII.search(data)
    start = max(0, first.start() - 1) if first else 0
    columns, starts = _columns(tuple(rows))
    fit = byte_model.score_sample(HighBytes(data[start : start + SAMPLE]))
    costs = np.minimum.reduceat(fit.take(columns), starts) + [row.rarity for row in rows]
    ranked = [rows[index] for index in costs.argsort(kind="stable").tolist()]
    # Sibling encodings that give the same text take up one place.
    distinct: dict[tuple[str, int], Channel] = {}
    for row in ranked:
        distinct.setdefault((decode(data[start : start + SAMPLE], row.written), row.languages), row)
        if len(distinct) == SHORTLIST:
            break
    return list(distinct.values())
