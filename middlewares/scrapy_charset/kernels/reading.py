"""Read text back through a way: from its characters to bytes, and from those to other characters.

Each byte has a place. `raw` has its value, `seen` the character that it was taken for, and the
pricer's cells, from `base` on, the character that it is now read as.
"""

from array import array
from collections.abc import Mapping

from scrapy_charset.kernels.costs import Pricer
from scrapy_charset.kernels.layout import (
    CODE,
    ENCODED_CODES,
    ESCAPED,
    FOREIGN,
    GONE,
    REFUTED,
    REPLACEMENT,
    SHORTEST_TABLE,
    USED_UP,
)


class Reader:
    def __init__(self, model: Mapping[str, memoryview], pricer: Pricer, size: int) -> None:
        """`size` is that of the longest text. Its own cells come first, then two for each."""
        self.pricer = pricer
        self.decoders = model["decoders"]
        self.encoders = model["encoders"]
        self.raw = array("i", bytes(8 * size))
        self.seen = array("i", bytes(8 * size))
        self.high = array("i", bytes(4 * size))
        self.values = array("i", bytes(4 * size))
        self.base = size + 2
        self.length = self.highs = self.size = self.changes = self.kept = self.digest = 0
        self.may_keep, self.is_table, self.is_in_step = True, False, False

    def load_bytes(self, body: bytes, start: int, end: int) -> None:
        self.size, self.is_in_step = end - start, False
        for place in range(self.size):
            self.raw[place] = self.seen[place] = body[start + place]

    def see_as(self, decoder: int, may_keep: bool) -> None:
        """What each byte is by itself. One that is no character cannot be kept."""
        self.may_keep = may_keep
        for place in range(self.size):
            if self.raw[place] > 127:
                self.seen[place] = max(0, self.decoders[decoder + self.raw[place]])

    def open_text(self, length: int) -> None:
        """The first cells are a new text."""
        self.length, self.highs, self.is_in_step = length, 0, False
        for index in range(length):
            if self.pricer.cells[index] > 127:
                self.high[self.highs] = index
                self.highs += 1

    def encoded(self, encoder: int, code: int) -> int:
        """Its one or two bytes, or 0."""
        if code >= ENCODED_CODES:
            return 0
        return self.encoders[self.encoders[encoder + (code >> 8)] + (code & 255)]

    def load_text(self, encoder: int, reads_escapes: bool, least: int) -> bool:
        """The bytes of the text, if at `least` so many of its characters beyond ASCII have any."""
        found = doubles = counting = gaps = last = second = digest = 0
        for number in range(self.highs):
            cell = self.pricer.cells[self.high[number]]
            value = self.encoded(encoder, cell & CODE) if reads_escapes or not cell & ESCAPED else 0
            self.values[number] = value
            found += 1 if value else 0
            if found + self.highs - number <= least:
                return False
            doubles += 1 if value > 255 else 0
            is_next = 0 < value - last <= 2 or (value > 255 and value - second == 1)
            counting += 1 if is_next else 0
            gaps += 1 if value > 255 and value == second else 0
            last, second = value, last
            digest = (digest * 31 + value) & 0xFFFFFFF
        self.digest, self.may_keep = digest, True
        self.is_table = counting >= SHORTEST_TABLE and 4 * counting >= 3 * (found - gaps)
        if doubles or not self.is_in_step:
            self._lay_out()
            self.is_in_step = not doubles
        else:  # the ASCII is still in its places
            for number in range(self.highs):
                self.raw[self.high[number]] = self.values[number] or FOREIGN
        return found > 0

    def _lay_out(self) -> None:
        size = number = 0
        for index in range(self.length):
            self.seen[size] = value = self.pricer.cells[index]
            if value > 127:
                value = self.values[number]
                number += 1
                if value > 255:
                    self.raw[size], self.seen[size + 1] = value >> 8, USED_UP
                    size += 1
                value = value & 255 if value else FOREIGN
            self.raw[size] = value
            size += 1
        self.size = size

    def keep(self, start: int, end: int) -> None:
        for place in range(start, end):
            self.pricer.cells[self.base + place] = self.seen[place]

    def can_keep(self, place: int) -> bool:
        """Half of a two-byte character cannot stay as it was seen."""
        if not self.may_keep or not self.seen[place] or self.seen[place] == USED_UP:
            return False
        return place + 1 == self.size or self.seen[place + 1] != USED_UP

    def price_of_keeping(self, place: int) -> int:
        """A sound character among damaged ones."""
        if self.seen[place] & ESCAPED or self.seen[place] == REPLACEMENT:
            return 0
        return self.pricer.prices.sound_character

    def pay_for_keeping(self, place: int) -> int:
        """The first of a word pays for all."""
        due = max(0, self.price_of_keeping(place) - self.kept)
        self.kept += due
        return due

    def price_of_ascii(self, place: int) -> int:
        """What a two-byte character swallowed must not come back as an escape or a delimiter."""
        is_syntax = self.raw[place] == 0x5C or self.raw[place] == 0x5D or self.raw[place] == 0x7C
        return REFUTED if is_syntax and self.seen[place] == USED_UP else 0

    def _is_letter(self, place: int) -> bool:
        return 0 <= place < self.size and 0x61 <= self.raw[place] | 0x20 <= 0x7A

    def read_legacy(self, decoder: int, start: int, end: int) -> int:
        """Gives the price of the bytes that are no character, and of those that stay as seen."""
        price = self.changes = self.kept = 0
        place = start
        is_after_letter = False
        while place < end and price < REFUTED:
            cell = self.raw[place]
            stop = place + 1
            if cell == FOREIGN:
                cell = self.seen[place]
                price += self.pay_for_keeping(place)
            elif cell < 128:
                price += self.price_of_ascii(place)
            else:
                cell = self.decoders[decoder + cell]
                while cell < 0 and stop < end and self.raw[stop] != FOREIGN:
                    cell = self.decoders[self.raw[stop] - cell]
                    stop += 1
                if cell <= 0:
                    cell, stop = REPLACEMENT | GONE, place + 1
                    price += self.pricer.prices.lost_byte
                elif self._is_letter(stop - 1) and (self._is_letter(stop) or is_after_letter):
                    price += self.pricer.prices.swallowed_letter
            self.changes += 1 if cell != self.seen[place] else 0
            is_after_letter = cell < 128 and self._is_letter(place)
            self.pricer.cells[self.base + place] = cell
            for later in range(place + 1, stop):
                self.pricer.cells[self.base + later] = USED_UP
            place = stop
        return price
