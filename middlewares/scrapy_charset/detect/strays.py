"""Single bad bytes: recover those that are another encoding's character, and mark the rest lost."""

import re
from collections.abc import Set

from scrapy_charset.decoding import LOST, NON_LATIN, NOT_A_CHARACTER, UTF8, decode
from scrapy_charset.detect.words import ESCAPED_BYTES, is_cut, unescaped
from scrapy_charset.document import DELIMITERS, blocks
from scrapy_charset.model.pair_model import pair_costs_of
from scrapy_charset.provenance import Step
from scrapy_charset.repair_log import RepairLog

# A recovered character may add this many bits to its surroundings. Past that it is likelier to be
# the remains of another character, and to show it would be to invent it.
PLAUSIBLE_STRAY = 24.0
# Dropping a byte must make the rest of a word this much better text.
REALIGNMENT_GAIN = 16.0
LONGEST_REALIGNED_WORD = 600
# Each realignment tries every place in a word; a page that needs more than this is beyond help.
MOST_REALIGNMENTS = 50

_WORD = re.compile(b"([^%s]+)" % re.escape(DELIMITERS))
_TYPOGRAPHY = "‘’“”„–—…•"  # at home anywhere in a sentence
_CONTINUATIONS = bytes(range(0x80, 0xC0))


def plausible(characters: list[tuple[str, str, str]]) -> list[bool]:
    """For each (before, recovered, after): whether the recovered text belongs there."""
    costs = pair_costs_of([text for b, r, a in characters for text in (b + r + a, b + a)])
    added = [costs[i] - costs[i + 1] for i in range(0, len(costs), 2)]
    return [
        not NOT_A_CHARACTER.search(found)
        and (not found.strip(_TYPOGRAPHY) or bits <= PLAUSIBLE_STRAY * (len(found) + 1) / 2)
        for (_, found, _), bits in zip(characters, added, strict=True)
    ]


def decode_with_strays(data: bytes, encoding: str, leads: Set[int], log: RepairLog) -> str:
    """Decode UTF-8 in which some bytes are cut characters, and some are strays from `encoding`."""
    parts = ESCAPED_BYTES.split(data.decode("utf-8", "surrogateescape"))
    pieces = [unescaped(part) for part in parts[1::2]]
    readings = [
        (parts[2 * i][-1:] or " ", decode(piece, encoding), parts[2 * i + 2][:1] or " ")
        for i, piece in enumerate(pieces)
    ]
    recovered = 0
    for i, (piece, reading, fits) in enumerate(
        zip(pieces, readings, plausible(readings), strict=True)
    ):
        if fits and not _is_remains(piece, reading, leads):
            parts[2 * i + 1] = reading[1]
            recovered += 1
        else:
            parts[2 * i + 1] = decode(piece, UTF8)
    text = "".join(parts)
    if recovered:
        log.note(Step.STRAY_BYTES, encoding, UTF8, recovered, decode(data, UTF8), text)
    return text


def _is_remains(piece: bytes, reading: tuple[str, str, str], leads: Set[int]) -> bool:
    """Whether bytes are what is left of a UTF-8 character, however well they read otherwise."""
    before, _, after = reading
    if len(piece) == 1 and before.isascii() and after.isascii() and after.isalpha():
        return False  # a legacy letter inside a Latin word
    inside_word = min(before, after) >= NON_LATIN and before.isalpha() and after.isalpha()
    return is_cut(piece, leads) or (inside_word and not piece.strip(_CONTINUATIONS))


def realign(body: bytes, text: str, encoding: str, log: RepairLog) -> str:
    """In a two-byte encoding, a bad byte puts every later character of its word out of step."""
    if not 0 < text.count(LOST) <= MOST_REALIGNMENTS:
        return text
    realigned = "".join(_realign_block(block, encoding, log) for block in blocks(body))
    return realigned if log.repairs else text


def _realign_block(block: bytes, encoding: str, log: RepairLog) -> str:
    text = decode(block, encoding)
    if LOST not in text:
        return text
    # Whole words, because delimiters reset the decoder. A wrong step can also swallow a letter.
    parts = _WORD.split(block)
    readings = [part.decode() if part.isascii() else decode(part, encoding) for part in parts]
    for index, (word, reading) in enumerate(zip(parts, readings, strict=True)):
        if LOST in reading and 2 < len(word) <= LONGEST_REALIGNED_WORD:
            splits = [
                (decode(word[:i], encoding), word[i + 1 :])
                for i in range(len(word))
                if word[i] > 127
            ]
            options = [
                head + LOST + decode(tail, encoding) for head, tail in splits if LOST not in head
            ]
            as_is, *costs = pair_costs_of([f" {option} " for option in (reading, *options)])
            if costs and as_is - min(costs) > REALIGNMENT_GAIN:
                readings[index] = options[costs.index(min(costs))]
                log.note(Step.REALIGNED, encoding, encoding, 1, reading, readings[index])
    return "".join(readings)
