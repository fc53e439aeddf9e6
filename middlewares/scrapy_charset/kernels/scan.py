"""One pass that validates a body's bytes and notes its odd words. All others are certainly sound.

Each pair of characters has its evidence: how much likelier it is in damaged text than in sound.
A word is odd if the evidence up to it adds up to enough, or if it has a mark for a lost letter.
Escapes are read on the way.
"""

from array import array
from collections.abc import Mapping

import cython

from scrapy_charset.kernels import costs, eights, marks
from scrapy_charset.kernels.layout import REFERENCE_SLOTS, REPLACEMENT, UTF8_TABLE
from scrapy_charset.kernels.prices import Prices

MOST_WORDS, MOST_SIGHTINGS = 1024, 4096
# In bytes. A longer word is noted in pieces, which end after a few sound pairs if there are any.
PIECE, LONGEST_PIECE, SOUND_PAIRS = 40, 640, 3
LONGEST_NAME, LONGEST_OLD_NAME = 32, 6
INVALID = NOT_SOUGHT = -2

ONES = 0x0101010101010101
HIGH_BITS = 0x8080808080808080


def next_telling(groups: memoryview, place: int) -> int:
    """The first telling byte from `place` on, or the first byte that is in no group."""
    index, passed, ones = place >> 3, 8 * (place & 7), ONES
    if index >= len(groups):
        return place
    group = groups[index] >> passed << passed | ones ^ ones >> passed << passed
    while True:
        # A byte that is one less than zero has its high bit set.
        found = group | group - ones | (group ^ 0x26 * ones) - ones | (group ^ 0x3F * ones) - ones
        found = (found | (group ^ 0x5C * ones) - ones | (group ^ 0x1A * ones) - ones) & HIGH_BITS
        if found or index + 1 == len(groups):
            return 8 * index + (eights.first_of(found) if found else 8)
        index += 1
        group = groups[index]


def is_telling(byte: int) -> bool:
    return byte > 127 or byte in (0, 0x1A, 0x26, 0x3F, 0x5C)


def is_edge(code: int) -> bool:
    return code in (0x09, 0x0A, 0x0C, 0x0D, 0x20, 0x22, 0x2C, 0x3C, 0x3E)


def with_letter_of_name(key: int, byte: int) -> int:
    return (key * 131 + byte) & 0x3FFFFFFF


class Scanner:
    def __init__(self, model: Mapping[str, memoryview], prices: Prices) -> None:
        self.prices = prices
        self.decoders = model["decoders"]
        self.references = model["references"]
        self.symbols = model["symbols"]
        self.evidence = model["evidence"]
        self.width = round(len(self.evidence) ** 0.5)
        self.spans = array("q", bytes(16 * MOST_WORDS))
        self.noted = array("q", bytes(32 * MOST_WORDS))
        self.seen = array("q", bytes(16 * MOST_SIGHTINGS))
        self.body = self.no_body = b""
        self.odd_words: list[bytes] = []
        self.size = self.decoder = self.next = self.strongest = self.done = 0
        self.count = self.seen_count = self.passes = 0
        self.no_groups = memoryview(b"").cast("Q")
        self.is_valid = self.is_complete = True

    def scan(self, body: bytes, groups: memoryview, decoder: int) -> None:
        """Leaves each different odd word. `groups` is the body by eight bytes, passed at once.

        It stops at bytes that are not valid. If there are too many words, it is not complete.
        """
        self.body, self.size, self.decoder = body, len(body), decoder
        self.count = self.seen_count = self.strongest = 0
        self.passes += 1
        self.is_valid = self.is_complete = True
        with cython.nogil:
            self._pass(groups)
        self.body = self.no_body
        self.odd_words = [
            body[self.spans[2 * n] : self.spans[2 * n + 1]] for n in range(self.count)
        ]

    def sightings(self) -> bytes:
        """The number and the start of each odd word, wherever it stands. Empty if they are many."""
        count = self.seen_count if self.seen_count <= MOST_SIGHTINGS else 0
        return bytes(memoryview(self.seen)[: 2 * count])

    def oddity(self, text: str) -> int:
        """0 if a short text has no odd word, and otherwise its strongest evidence."""
        self.scan(text.encode("utf-8", "surrogatepass"), self.no_groups, UTF8_TABLE)
        return max(1, self.strongest) if self.count or not self.is_valid else 0

    def _pass(self, groups: memoryview) -> None:
        place = self.done = 0
        while place < self.size and self.is_valid:
            place = next_telling(groups, place)
            if place < self.size and is_telling(self.body[place]):
                place = self.done = self._run(place)
            else:
                place += 1

    def _run(self, place: int) -> int:
        """Reads on until two plain characters in a row end it, and gives that place."""
        before = self.symbols[self._byte(place - 1) & 127]
        last_symbol = len(self.symbols) - 1
        enough, first, middle = self.prices.odd_evidence, place, place
        total, sound_pairs, start = 0, 0, NOT_SOUGHT
        is_odd = False
        while place <= self.size:
            code = self._byte(place)
            self.next = place + 1
            if code > 127:
                code = self._utf8(place) if self.decoder == UTF8_TABLE else self._legacy(place)
                if code == INVALID:
                    self.is_valid = False
                    break
            elif code == 0x26:
                code = self._reference(place)
            elif code == 0x5C:
                code = self._escape(place)
            if code in (0, 0x1A) or (code == 0x3F and not is_odd and self._is_mark(place)):
                is_odd = True
            symbol = self.symbols[min(code, last_symbol)]
            step = self.evidence[before * self.width + symbol]
            before = symbol
            total = max(0, total + step)
            if step > 0 and total >= enough:
                is_odd, total, self.strongest = True, enough, max(self.strongest, step)
            is_over = code <= 0x3E and is_edge(code)
            sound_pairs = 0 if step > 0 else sound_pairs + 1
            if is_over or place - middle > (LONGEST_PIECE if sound_pairs < SOUND_PAIRS else PIECE):
                if is_odd:
                    self._note(self._word_start(first) if start == NOT_SOUGHT else start, place)
                start = self.next if is_over else place if is_odd else middle
                middle, is_odd = self.next if is_over else place, False
            place = self.next
            if code < 128 and not is_odd and not is_telling(self._byte(place)):
                break
        return place

    def _word_start(self, place: int) -> int:
        """In a long word, only the plain ASCII before this place is sure to start a character."""
        for start in range(place, place - PIECE, -1):
            if is_edge(self._byte(start - 1)):
                return start
        return max(self.done, place - PIECE)

    def _byte(self, place: int) -> int:
        return self.body[place] if 0 <= place < self.size else 0x0A

    def _utf8(self, place: int) -> int:
        code = self.body[place]
        if code < 0xC2 or code > 0xF4:
            return INVALID
        tails = 1 if code < 0xE0 else 2 if code < 0xF0 else 3
        code &= 0x3F >> tails
        for later in range(place + 1, place + 1 + tails):
            if self._byte(later) & 0xC0 != 0x80:
                return INVALID
            code = code << 6 | self.body[later] & 0x3F
        self.next += tails
        if tails == 2:
            return INVALID if code < 0x800 or 0xD800 <= code < 0xE000 else code
        return INVALID if tails == 3 and not 0x10000 <= code <= 0x10FFFF else code

    def _legacy(self, place: int) -> int:
        code = self.decoders[self.decoder + self.body[place]]
        while code < 0:
            code = self.decoders[self._byte(self.next) - code]
            self.next += 1
        return code if code else INVALID

    def _reference(self, place: int) -> int:
        """Each `amp;` is one more round of escaping."""
        while True:
            place += 1
            code = 0
            if self._byte(place) == 0x23:
                is_hex = self._byte(place + 1) | 0x20 == 0x78
                code = self._number(place + 2, 16, 8) if is_hex else self._number(place + 1, 10, 8)
                place = self.next
                if 0x80 <= code < 0xA0:
                    code = self.references[2 * REFERENCE_SLOTS + code - 0x80]
            else:
                key, first = 0, place
                while marks.is_alphanumeric(self._byte(place)) and place - first < LONGEST_NAME:
                    key = with_letter_of_name(key, self.body[place])
                    place += 1
                code = self._named(key) if self._byte(place) == 0x3B else 0
                place = place if code else min(place, first + LONGEST_OLD_NAME)
                while not code and place > first:
                    code = self._old_name(first, place)
                    place -= 0 if code else 1
            self.next = place + 1 if code and self._byte(place) == 0x3B else place
            if code != 0x26:
                return code if code else 0x26
            place = self.next - 1

    def _old_name(self, start: int, end: int) -> int:
        """In HTML, the names of Latin-1 need no semicolon."""
        key = 0
        for place in range(start, end):
            key = with_letter_of_name(key, self.body[place])
        code = self._named(key)
        return code if 0xA0 <= code <= 0xFF else 0

    def _named(self, key: int) -> int:
        slot = key & REFERENCE_SLOTS - 1
        while self.references[2 * slot] and self.references[2 * slot] != key:
            slot = slot + 1 & REFERENCE_SLOTS - 1
        return self.references[2 * slot + 1]

    def _number(self, place: int, base: int, most_digits: int) -> int:
        code, first = 0, place
        while place - first < most_digits:
            digit = self._byte(place) - 0x30
            if digit > 9:
                digit = (self._byte(place) | 0x20) - 0x57
                digit = digit if digit > 9 else base
            if not 0 <= digit < base:
                break
            code = code * base + digit
            place += 1
        self.next = place
        return code if code <= 0x10FFFF else REPLACEMENT

    def _escape(self, place: int) -> int:
        if self._byte(place + 1) == 0x5C and self._byte(place + 2) == 0x75:  # JSON within JSON
            place += 1
        if self._byte(place + 1) != 0x75:
            is_gap = self._byte(place + 1) in (0x22, 0x6E, 0x72, 0x74)
            self.next += 1 if is_gap else 0
            return 0x20 if is_gap else 0x5C
        code = self._number(place + 2, 16, 4)
        if self.next < place + 6:
            return 0x5C
        if 0xD800 <= code < 0xDC00 and self._byte(place + 6) == 0x5C:
            if self._byte(place + 7) == 0x75 and self._number(place + 8, 16, 4) >> 10 == 0x37:
                return 0x1F600  # the table has one symbol for all that is beyond the first plane
            self.next = place + 6
        return code

    def _is_mark(self, place: int) -> bool:
        """Whether a question mark is one of a run, or could be a letter of a word or a space."""
        if self._byte(place + 1) == 0x3F and self._byte(place + 2) == 0x3F:
            return True
        first, end, is_word = place, place + 1, False
        while place - first < PIECE and self._is_in_word(self._byte(first - 1)):
            first -= 1
        while end - place < PIECE and self._is_in_word(self._byte(end)):
            end += 1
        if marks.is_misplaced(self._byte(place - 1), self._byte(place + 1)):
            is_word = self._byte(end) > 127
        elif end == place + 1 or not marks.may_start_word(self._byte(first - 1)):
            return False
        is_word = is_word or marks.may_end_word(self._byte(end), self._byte(end + 1))
        return is_word and not (self._is_in_code(place, -1) or self._is_in_code(place, 1))

    def _is_in_code(self, place: int, step: int) -> bool:
        """Scripts and URLs are full of question marks, beside signs that prose has not."""
        for _ in range(PIECE):
            place += step
            byte = self._byte(place)
            after = self._byte(place + 1)
            if byte in (0x3D, 0x7B, 0x7D) or (byte in (0x26, 0x2F) and byte == after):
                return True
            if byte == 0x5C and after in (0x37, 0x78):  # `=` as a script escapes it
                return True
            if byte <= 0x22 or byte in (0x27, 0x3C, 0x3E):
                break
        return False

    def _is_in_word(self, byte: int) -> bool:
        return 0x61 <= byte | 0x20 <= 0x7A or byte == 0x3F

    def _note(self, start: int, end: int) -> None:
        digest = costs.with_cell(self.passes, 0)
        for place in range(start, end):
            digest = costs.with_cell(digest, self.body[place])
        slot = 2 * (digest % (2 * MOST_WORDS))
        if self.noted[slot] != digest and self.count == MOST_WORDS:
            self.is_complete = False
        elif start < end:
            if self.noted[slot] != digest:
                self.noted[slot], self.noted[slot + 1] = digest, self.count
                self.spans[2 * self.count], self.spans[2 * self.count + 1] = start, end
                self.count += 1
            at = 2 * (self.seen_count % MOST_SIGHTINGS)
            self.seen[at], self.seen[at + 1] = self.noted[slot + 1], start
            self.seen_count += 1
