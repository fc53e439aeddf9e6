"""The words of a body that hold a high byte, and a survey that picks the telling ones."""

from array import array

import cython

from scrapy_charset.kernels import costs, eights
from scrapy_charset.kernels.layout import SHORTEST_TABLE

# Bytes of ASCII that a word may have in a row.
REACH = 16
# So many characters of three bytes in a row are a word of their own, because scripts without
# spaces can change their encoding anywhere.
UNSPACED_RUN = 4
# Each different byte is read in this many words, or twice that if it is all that they have.
# So many more are taken from all over the body.
SIGHTINGS, SPREAD = 3, 12
MOST_TELLING, MOST_VALID = 256 * SIGHTINGS + SPREAD + 1, 64


def is_edge(byte: int) -> bool:
    """No encoding of the web has one of these as the second byte of a character."""
    return byte <= 0x20 or byte in (0x22, 0x26, 0x2C, 0x2F, 0x3B, 0x3C, 0x3D, 0x3E)


class Words:
    """`start` and `end` are those of the latest word. Its high bytes are `valid` UTF-8, or `bad`.

    The `rarest` of them has been in so many telling words.
    """

    def __init__(self) -> None:
        self.telling = array("q", bytes(16 * MOST_TELLING))
        self.utf8 = array("q", bytes(16 * MOST_VALID))
        self.digests = array("q", bytes(8 * MOST_TELLING))
        self.sightings = array("i", bytes(4 * 256))
        self.present = array("i", bytes(4 * 256))
        self.body = b""
        self.groups = memoryview(b"").cast("Q")
        self.size = self.start = self.end = self.valid = self.bad = self.rarest = 0
        self.counting = self.last_byte = 0
        self.count = self.utf8_count = self.high_bytes = self.valid_words = self.bad_words = 0

    def open(self, body: bytes, groups: memoryview) -> None:
        """`groups` is the body by eight bytes, which are passed at once."""
        self.body, self.groups, self.size, self.end = body, groups, len(body), 0

    def next(self) -> bool:
        place = eights.next_high(self.body, self.groups, self.end, self.size)
        if place >= self.size:
            return False
        start = place
        while start > self.end and place - start < REACH and not is_edge(self.body[start - 1]):
            start -= 1
        # A sign is known by the number before it.
        if start == place and start > self.end + 1 and self.body[start - 1] == 0x20:
            start -= 2 if 0x30 <= self.body[start - 2] <= 0x39 else 0
        self.start = start
        self._read_on(place)
        return True

    def _read_on(self, place: int) -> None:
        valid = bad = run = plain = 0
        rarest, counting, last_byte = MOST_TELLING, self.counting, self.last_byte
        while place < self.size and plain < REACH:
            byte = self.body[place]
            length = 1
            if byte < 128:
                if is_edge(byte):
                    break
                plain += 1
                run = 0
            else:
                plain = 0
                length = self.length_at(place)
                counting, last_byte = counting + 1 if 0 < byte - last_byte <= 2 else 0, byte
                for later in range(place, place + length):
                    byte = self.body[later]
                    rarest, self.present[byte] = min(rarest, self.sightings[byte]), 1
                if length == 1 and run >= UNSPACED_RUN:
                    break
                run = run + 1 if length == 3 else 0
                if bad and run == UNSPACED_RUN:
                    place -= 3 * (run - 1)
                    valid -= 3 * (run - 1)
                    break
                bad += 1 if length == 1 else 0
                valid += length if length > 1 else 0
            place += length
        self.end, self.valid, self.bad, self.rarest = place, valid, bad, rarest
        self.counting, self.last_byte = counting, last_byte

    def length_at(self, place: int) -> int:
        """Of the character of UTF-8 that starts here, and 1 if none does."""
        lead = self.body[place]
        if (
            place + 1 >= self.size
            or self.body[place + 1] & 0xC0 != 0x80
            or not 0xC2 <= lead <= 0xF4
        ):
            return 1
        if lead < 0xE0:
            return 2
        length = 3 if lead < 0xF0 else 4
        if place + length > self.size or self.body[place + 2] & 0xC0 != 0x80:
            return 1
        second = self.body[place + 1]
        if length == 3:
            return 1 if (lead == 0xE0 and second < 0xA0) or (lead == 0xED and second > 0x9F) else 3
        is_outside = (lead == 0xF0 and second < 0x90) or (lead == 0xF4 and second > 0x8F)
        return 1 if is_outside or self.body[place + 3] & 0xC0 != 0x80 else 4

    def survey(self, is_utf8: bool) -> bytes:
        """Gives each different high byte. In a body that is not UTF-8, valid words tell nothing."""
        with cython.nogil:
            self.count = self.utf8_count = self.high_bytes = self.valid_words = self.bad_words = 0
            for byte in range(128, 256):
                self.sightings[byte] = self.present[byte] = 0
            due = self.end = self.last_byte = 0
            while self.next():
                self.high_bytes += self.valid + self.bad
                if self.bad:
                    self.bad_words += 1
                else:
                    self.valid_words += 1
                is_fresh = self.rarest < (SIGHTINGS if self.valid + self.bad > 1 else 2 * SIGHTINGS)
                if self.valid > self.bad:
                    self._note_utf8()
                is_wanted = (is_fresh or self.start >= due) and (is_utf8 or self.bad > 0)
                if is_wanted and self._note_telling() and self.start >= due:
                    due = self.start + self.size // SPREAD + 1
        return bytes([byte for byte in range(128, 256) if self.present[byte]])

    def _note_utf8(self) -> None:
        """When the list is full, a longer word takes the place of a shorter one."""
        at = 2 * (self.utf8_count if self.utf8_count < MOST_VALID else self.start % MOST_VALID)
        if self.utf8_count < MOST_VALID or self.valid > self.utf8[at + 1]:
            self.utf8[at], self.utf8[at + 1] = self.start, self.valid
            self.utf8_count = min(self.utf8_count + 1, MOST_VALID)

    def _note_telling(self) -> bool:
        """A word counts only a few times. One odd byte says less, so such a word counts once."""
        # Bytes that count upwards spell some alphabet in every encoding, and so prove nothing.
        is_table = self.bad > SHORTEST_TABLE and self.counting >= self.bad - 1
        if self.count and (is_table or (self.counting and self.end - self.start == 1)):
            return False
        digest = 0
        for place in range(self.start, self.end):
            digest = costs.with_cell(digest, self.body[place])
        copies = 0
        for index in range(self.count):
            copies += 1 if self.digests[index] == digest else 0
        is_amount = 0x30 <= self.body[self.start] <= 0x39 or 0x30 <= self.body[self.end - 1] <= 0x39
        if copies >= (SIGHTINGS if is_amount or self.valid + self.bad > 1 else 1):
            return False
        for place in range(self.start, self.end):
            self.sightings[self.body[place]] += 1
        self.digests[self.count] = digest
        self.telling[2 * self.count], self.telling[2 * self.count + 1] = self.start, self.end
        while is_table and self.body[self.start] < 128:
            self.start += 1
        if is_table:
            self.telling[2 * self.count + 1] = self.start + 1
        self.count += 1
        return True
