"""Readings of fields as misread UTF-8. Exact damage needs a codec, worn damage a lattice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import ne

from scrapy_charset.decoding import (
    LOST,
    WESTERN,
    count_beyond_ascii,
    is_single_byte,
    with_surrogates_joined,
)
from scrapy_charset.model.text_model import costs_of
from scrapy_charset.repair.arcs import is_mostly_arcs, patterns_of, wears_possible
from scrapy_charset.repair.channels import Channel, Parts, Reading, Wear, channels, misread_bytes
from scrapy_charset.repair.lattice import Lattice

# A byte that no longer says anything is as dear as a random one.
LOST_BYTE = 7.0

_WORD = re.compile(r"[^ ]++ *+| ++")
# In a two-byte table, a character may end in an ASCII byte.
_TWO_BYTE_RUN = re.compile("((?:[^\\x00-\\x7f][?]?)++)")
_GAP = re.compile(f"{LOST}[{LOST}?]*")
_UNSAFE = re.compile(r"[\\\]|\ufffe\uffff]")
_NOT_FOR_XML = re.compile("[\ufffe\uffff]")

_Key = tuple[str, tuple[Wear, ...]]


@dataclass(slots=True)
class _Word:
    parts: Parts
    scored: str
    kept: int  # characters beyond ASCII that are left as they are
    wear_bits: float = 0.0
    inferred: int = 0
    gain: float = 0.0


def undone_exactly(text: str, table: str) -> str | None:
    data = misread_bytes(text, table)
    try:
        meant = data.decode("utf-8", "surrogatepass") if data else None
    except UnicodeDecodeError:
        return None
    return None if not meant or _NOT_FOR_XML.search(meant) else with_surrogates_joined(meant)


def innermost(text: str) -> str:
    """A layer is worth undoing for what lies under it, so that is what gets scored."""
    exact = patterns_of(channels()[0]).exact
    while exact.search(text):
        inner = undone_exactly(text, WESTERN) or exact.sub(
            lambda arc: undone_exactly(arc[0], WESTERN) or arc[0], text
        )
        if inner == text:
            break
        text = inner
    return text


def readings_by_word(
    channel: Channel, texts: Sequence[str], escapes: Sequence[int]
) -> list[list[Reading]]:
    """For each text: all its words undone, and only those that gain by it.

    `escapes` counts each text's escaped characters, which may be sound whatever the rest is.
    """
    by_table = is_single_byte(channel.read)
    split_texts = [_words(channel, text) for text in texts]
    keyed = [_keys(channel, *both) for both in zip(texts, split_texts, strict=True)]
    seen = list({key: None for keys in keyed for key in keys if key})
    read = _through_lattice(channel, seen) if by_table else _through_codec(channel, seen)
    changed = {key: found for key, found in zip(seen, read, strict=True) if found.scored != key[0]}
    costs = costs_of([*(key[0] for key in changed), *(found.scored for found in changed.values())])
    for found, before, after in zip(changed.values(), costs, costs[len(changed) :], strict=False):
        found.gain = before - after - found.wear_bits

    readings = []
    for words, keys, escaped in zip(split_texts, keyed, escapes, strict=True):
        everything = [key and changed.get(key) for key in keys]
        gaining = [found if found and found.gain > 0 else None for found in everything]
        choices = (everything, gaining) if gaining != everything else (everything,)
        readings.append([_joined(channel, words, c, escaped) for c in choices if any(c)])
    return readings


def _words(channel: Channel, text: str) -> list[str]:
    """A space may be a worn byte inside a word. In Cyrillic, every sound word would claim one."""
    joins = is_single_byte(channel.read) and (
        channel.read == WESTERN or is_mostly_arcs(channel, text)
    )
    return (patterns_of(channel).word if joins else _WORD).findall(text)


def _keys(channel: Channel, text: str, words: list[str]) -> list[_Key | None]:
    """What a word's reading depends on, or None for a word that is not worth one."""
    if not is_single_byte(channel.read):
        return [None if word.isascii() else (word, ()) for word in words]
    patterns, possible = patterns_of(channel), wears_possible(channel, text)
    among_sound_words = patterns.begun if channel.read == WESTERN else patterns.exact
    is_worth = (patterns.arc if is_mostly_arcs(channel, text) else among_sound_words).search
    return [(word, possible) if is_worth(word) else None for word in words]


def _joined(channel: Channel, words: list[str], read: list[_Word | None], escapes: int) -> Reading:
    parts: Parts = []
    scored, states, kept, bits, inferred = [], [], 0, 0.0, 0
    for word, found in zip(words, read, strict=True):
        if found:
            parts += found.parts
            kept, bits, inferred = (
                kept + found.kept,
                bits + found.wear_bits,
                inferred + found.inferred,
            )
            states += [True, False, True] if found.kept else [True]
        else:
            parts.append((word, word))
            if not word.isascii():
                kept += count_beyond_ascii(word)
                states.append(False)
        scored.append(found.scored if found else word)
    switches = min(sum(map(ne, states, states[1:])), max(0, kept - escapes))
    # Wear that has struck once in a field is likely to strike again.
    bits = (bits + max([found.wear_bits for found in read if found])) / 2
    return Reading(channel, parts, "".join(scored), switches, bits, inferred)


def _through_codec(channel: Channel, words: list[_Key]) -> list[_Word]:
    """A two-byte table loses an odd byte at the end of a run, and its character with it."""
    read = []
    for word, _ in words:
        pieces = _TWO_BYTE_RUN.split(word)
        parts, kept, gaps = [(piece, piece) for piece in pieces], 0, 0
        for index in range(1, len(pieces), 2):
            run = pieces[index]
            data = misread_bytes(run.replace(LOST, "?"), channel.read) or b""
            meant, count = _GAP.subn(_one_mark, data.decode("utf-8", "replace"))
            has_marks = count <= run.count(LOST) + run.count("?")
            # What a two-byte character swallowed must not come back as an escape.
            if has_marks and meant.strip(LOST + "?") and not _UNSAFE.search(meant):
                parts[index], gaps = (run, meant), gaps + _undecodable(data)
            else:
                kept += len(run)
        meant = "".join([after for _, after in parts])
        read.append(_Word([part for part in parts if part[0]], meant, kept, gaps * LOST_BYTE))
    return read


def _undecodable(data: bytes) -> int:
    return len(data) - len(data.decode("utf-8", "ignore").encode())


def _one_mark(gap: re.Match[str]) -> str:
    return LOST * min(gap[0].count(LOST), 2)


def _through_lattice(channel: Channel, words: list[_Key]) -> list[_Word]:
    """The windows of all words are scored in one call."""
    lattices = [Lattice(channel, *key) for key in words]
    windows = [window for lattice in lattices for window in lattice.windows]
    costs = iter(costs_of(*zip(*windows, strict=True)) if windows else ())
    read = []
    for lattice in lattices:
        parts, guess, bits, inferred = lattice.best_path(costs)
        kept = sum([count_beyond_ascii(before) for before, after in parts if before == after])
        scored = guess if parts == [(guess, guess)] else innermost(guess)
        read.append(_Word(parts, scored, kept, bits, inferred))
    return read
