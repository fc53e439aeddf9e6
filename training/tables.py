"""Compute the tables of bytes that the kernels read, from the encodings and from channels.toml."""

import html
import html.entities
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, LOST, UTF8, decode, is_single_byte, widest_codec
from scrapy_charset.detect.entrants import stray_encoding
from scrapy_charset.kernels import layout
from scrapy_charset.kernels.scan import with_letter_of_name
from scrapy_charset.model.channels import Channel, channels, rows
from scrapy_charset.model.hypotheses import hypotheses
from training.damage import CLEANERS

_TAILS, _LEADS = range(0x80, 0xC0), range(0xC2, 0xF5)
_PAIRS = list(product(range(0xC2, 0xE0), _TAILS))


class Pages:
    """Pages of 256 numbers. Equal ones are kept once, and the first is empty."""

    def __init__(self) -> None:
        self._places: dict[tuple[int, ...], int] = {(0,) * 256: 0}
        self._size = 256

    def add(self, page: dict[int, int], length: int = 256) -> int:
        numbers = tuple(page.get(index, 0) for index in range(length))
        if numbers not in self._places:
            self._places[numbers], self._size = self._size, self._size + length
        return self._places[numbers]

    def array(self) -> NDArray[np.int32]:
        return np.array(list(chain(*self._places)), np.int32)


def compute() -> tuple[dict[str, NDArray[np.generic]], dict[str, dict[str, int]]]:
    """The arrays, and where each table starts in them."""
    decoders, encoders, wears = Pages(), Pages(), list[int]()
    places: dict[str, dict[str, int]] = {"decoders": {}, "encoders": {}, "wear": {}, "twins": {}}
    for encoding in sorted({hypothesis.encoding for hypothesis in hypotheses()}):
        places["decoders"][encoding] = _add_decoder(decoders, encoding)
    places["strays"] = {
        name: places["decoders"][stray_encoding(name)] for name in places["decoders"]
    }
    for channel in channels():
        bytes_of, twins = _bytes_of(channel)
        places["encoders"][channel.table] = _add_encoder(encoders, bytes_of)
        if twins:
            places["twins"][channel.table] = len(wears)
            wears += [twins.get(byte, 0) for byte in range(256)]
        if channel.worn:
            places["wear"][channel.table] = len(wears)
            wears += _wear_of(channel, len(wears))
    arrays: dict[str, NDArray[np.generic]] = {
        "decoders": decoders.array(),
        "encoders": encoders.array(),
        "wears": np.array(wears, np.int32),
        "references": _references(),
    }
    return arrays, places


@cache
def _codes(encoding: str) -> list[bytes]:
    codes = [bytes([byte]) for byte in HIGH_BYTES]
    if not is_single_byte(encoding):
        codes += map(bytes, product(range(0x81, 0xFF), range(0x31, 0xFF)))
        codes += map(bytes, product([0x8F], range(0xA1, 0xFF), range(0xA1, 0xFF)))
    return codes


@cache
def _characters(encoding: str) -> dict[bytes, str]:
    found = ((code, decode(code, encoding)) for code in _codes(encoding))
    return {code: text for code, text in found if len(text) == 1 and text != LOST}


def _add_decoder(pages: Pages, encoding: str) -> int:
    """A page has a character for each byte, 0 for none, or minus the place of the next page."""
    tree: dict[int, Any] = {}
    for code, character in _characters(encoding).items():
        if character >= "\xa0" or character < "\x80":
            node = tree
            for byte in code[:-1]:
                node = node.setdefault(byte, {})
            node[code[-1]] = ord(character)
    if encoding == "GBK":  # its codes of four bytes are too many to list, and seldom used
        digits = range(0x30, 0x3A)
        third = dict.fromkeys(range(0x81, 0xFF), dict.fromkeys(digits, layout.REPLACEMENT))
        for lead in range(0x81, 0xFF):
            tree[lead].update(dict.fromkeys(digits, third))
    places: dict[int, int] = {}

    def add(node: dict[int, Any]) -> int:
        if id(node) not in places:
            page = {byte: -add(v) if isinstance(v, dict) else v for byte, v in node.items()}
            places[id(node)] = pages.add(page)
        return places[id(node)]

    return add(tree)


def _add_encoder(pages: Pages, bytes_of: dict[str, int]) -> int:
    """The first page has, for the high half of each code point, the place of its page."""
    by_half: dict[int, dict[int, int]] = {}
    for character, value in bytes_of.items():
        if 0x80 <= ord(character) < layout.ENCODED_CODES:
            by_half.setdefault(ord(character) >> 8, {})[ord(character) & 255] = value
    first = {half: pages.add(page) for half, page in sorted(by_half.items())}
    return pages.add(first, layout.ENCODED_CODES >> 8)


def _bytes_of(channel: Channel) -> tuple[dict[str, int], dict[int, int]]:
    """The bytes that each garbled character was, and the others that a change of case adds."""
    read = channel.read
    # Where Windows has punctuation, Latin-1 and its kin have C1 controls; both are taken.
    found = {chr(byte): byte for byte in range(0x80, 0xA0) if read.startswith("windows")}
    in_python = ((code, code.decode(widest_codec(read), "replace")) for code in _codes(read))
    for pairs in (in_python, _characters(read).items()):
        found |= {
            text: int.from_bytes(code)
            for code, text in reversed(list(pairs))
            if len(text) == 1 and text != LOST and len(code) < 3
        }
    found = _after_chain(found, channel.then)
    twins = {}
    for character, byte in list(found.items()) if channel.case else ():
        folded = getattr(character, str(channel.case))()
        if folded != character and len(folded) == 1:
            if folded in found:
                twins[found[folded]] = byte
            else:
                found[folded] = byte
            if byte >= 0xA0:  # where Latin-1 has a control code, a change of case does nothing
                del found[character]
            else:
                twins[byte] = layout.OTHER_CASE
    if channel.case == "upper":
        twins |= dict.fromkeys(range(ord("a"), ord("z") + 1), layout.OTHER_CASE)
    elif channel.case:
        twins |= dict.fromkeys(range(ord("A"), ord("Z") + 1), layout.CAPITAL_AGAIN)
    return found, twins


def _after_chain(bytes_of: dict[str, int], steps: Sequence[str]) -> dict[str, int]:
    """The text is saved in one encoding and read in the next, and so on. What one lacks is gone."""
    for saved, read in zip(steps[::2], steps[1::2], strict=True):
        byte_of = {character: code for code, character in _characters(saved).items()}
        taken = {byte_of[c] for c in bytes_of if c in byte_of}
        # Excel passes on a control code of its own, which no letter has taken the place of.
        byte_of |= {c: c.encode("latin-1") for c in "\x9d" if b"\x9d" not in taken}
        if read == UTF8:  # what a pair of bytes has become is one character
            saved_as = {byte: byte_of[c] for c, byte in bytes_of.items() if c in byte_of}
            pairs = {a << 8 | b: saved_as.get(a, b"?") + saved_as.get(b, b"?") for a, b in _PAIRS}
            read_as = {decode(data, UTF8): pair for pair, data in pairs.items()}
            return {text: pair for text, pair in read_as.items() if len(text) == 1 and text != LOST}
        bytes_of = {decode(byte_of[c], read): byte for c, byte in bytes_of.items() if c in byte_of}
    return bytes_of


def _listed(ranges: str) -> Iterator[int]:
    for first, _, last in (part.partition("-") for part in ranges.split()):
        yield from range(int(first, 16), int(last or first, 16) + 1)


def _worn_bytes(channel: Channel, listed: str) -> list[int]:
    if listed == "holes":
        codec = widest_codec(channel.read)
        return [byte for byte in _TAILS if bytes([byte]).decode(codec, "ignore") < "\xa0"]
    if listed == "unsaved":
        saved = replace(channel, then=channel.then or ("macintosh", "macintosh"))
        return sorted(set(_TAILS) - set(_bytes_of(saved)[0].values()))
    return list(_listed(listed))


def _marks_of(channel: Channel, wear: dict[str, Any]) -> dict[str, list[int]]:
    """Each mark that the wear leaves, and the bytes that it leaves it for."""
    taken = _worn_bytes(channel, wear["bytes"])
    if "cleaner" not in wear:
        return {wear["seen"]: taken}
    marks: dict[str, list[int]] = {}
    for byte in taken:
        character = decode(bytes([byte]), channel.read)
        if (mark := CLEANERS[wear["cleaner"]](character)) != character:
            marks.setdefault(mark, []).append(byte)
    return marks


def _wear_of(channel: Channel, place: int) -> list[int]:
    """For each byte, a bit for each wear that can take it, follow it or come before it."""
    assert channel.written == UTF8
    allows, first_records, records = [0] * 256, [0] * 128, list[int]()
    for number, wear in enumerate(rows()["wear"]):
        if not re.fullmatch(wear.get("tables", ".*"), channel.table):
            continue
        marks = _marks_of(channel, wear)
        special = {"$": layout.END_OF_FIELD, "é": layout.OTHER_MARK}
        before = [special.get(c, ord(c)) for c in wear.get("before", "")] or range(128)
        after = list(_listed(wear.get("after", ""))) or _LEADS
        is_first = wear.get("first", False)
        for byte in _listed(wear["tails"]) if is_first else chain(*marks.values(), before, after):
            allows[byte] |= 1 << number
        for mark, taken in marks.items():
            seen = list(map(ord, mark.ljust(layout.LONGEST_MARK, "\0")))
            key = min(seen[0], layout.OTHER_MARK)
            start = place + len(allows) + len(first_records) + len(records)
            values = start + layout.WEAR_COLUMNS
            price = round(wear["rarity"] * layout.STEPS_PER_BIT)
            records += [first_records[key], 1 << number, price, is_first, wear.get("gone", False)]
            records += [values, values + len(taken), *seen, *taken]
            first_records[key] = start
    return [*allows, *first_records, *records]


def _references() -> NDArray[np.int32]:
    """A hash table of the named references, and then what `&#128;` to `&#159;` stand for."""
    slots = np.zeros((layout.REFERENCE_SLOTS, 2), np.int32)
    for name, text in sorted(html.entities.html5.items()):
        if name.endswith(";") and len(text) == 1:
            key = 0
            for byte in name[:-1].encode():
                key = with_letter_of_name(key, byte)
            slot = key % layout.REFERENCE_SLOTS
            while slots[slot, 0]:
                slot = (slot + 1) % layout.REFERENCE_SLOTS
            slots[slot] = key, ord(text)
    controls = [ord(html.unescape(f"&#{code};")) for code in range(0x80, 0xA0)]
    return np.append(slots, np.array(controls, np.int32))
