"""What a field gains, in steps, by being read back through one kind of damage.

Each word is read through the way or kept as it is. The gain is what the words cost as they are,
less what they cost as read, and less the price of any wear and of keeping some. Beside it stands a
doubt: what makes the gain weak evidence, though it is no evidence against the reading.
"""

from array import array

import cython

from scrapy_charset.kernels import costs
from scrapy_charset.kernels.lattice import Lattice
from scrapy_charset.kernels.layout import (
    ALPHABET_SIZE,
    ANY_LANGUAGE,
    ANY_WORDS,
    AS_REPAIRED,
    CODE,
    ENDLESS,
    FAMILY,
    FOREIGN,
    GONE,
    IS_COMMON,
    LETTER,
    NO_TABLE,
    READ,
    REFUTED,
    REPLACEMENT,
    START_OF_TEXT,
    TWINS,
    UNSURE,
    USED_UP,
    UTF8_TABLE,
    WAY_COLUMNS,
    WEAR,
    WRITTEN,
)
from scrapy_charset.kernels.wording import Wording

# Nearly any single byte is one of these in Shift_JIS, so they count as symbols.
HALF_WIDTHS = 0xFF00


class Walk:
    """A walk ends early below its `floor`. Its `patience` is that of the lattice."""

    def __init__(self, lattice: Lattice, wording: Wording, ways: memoryview) -> None:
        self.lattice, self.reader, self.wording, self.ways = lattice, lattice.reader, wording, ways
        self.pricer, self.prices = self.reader.pricer, self.reader.pricer.prices
        size = self.reader.base
        self.leading = array("i", bytes(4 * size))
        self.out = array("i", bytes(8 * size))
        self.edges = array("i", bytes(8 * size + 16))
        self.familiar = self.expected = b""
        self.trust = self.floor = self.patience = self.family = 0
        self.gain = self.doubt = self.digest = self.whole = self.excess = self.letters = 0
        self.keep_price = self.sound_price = self.run_price = self.last_word = 0
        self.kept_row = self.edge_count = self.inferred = 0
        self.is_whole = self.has_kept = False

    def load(self, leading: int) -> None:
        """`leading` is the gain that a way is held to at each word, until one does better."""
        self.wording.load()
        for word in range(self.wording.words):
            self.leading[word] = leading

    def expect(self, familiar: bytes, trust: int) -> None:
        """For each letter, whether the page or its language has it. Empty if nothing is known.

        With `trust`, the damage is already known. Then a reading may be as odd as sound text may,
        and it costs that much more to keep a word.
        """
        self.trust = trust
        if familiar is not self.expected:  # to open a buffer takes as long as to read a word
            self.familiar = self.expected = familiar

    def letters_of(self, text: str) -> bytes:
        """What `expect()` takes. Only the first entry tells of the letters beyond the alphabets."""
        found = bytearray(ALPHABET_SIZE)
        for character in text:
            if (letter := self.pricer.trait(ord(character), LETTER)) > 127:
                found[letter if letter < ALPHABET_SIZE else 0] = 1
        return bytes(found) if 1 in found else b""

    def through(self, row: int) -> bool:
        """Whether the way is still in contention. If it changes nothing, the digest is 0."""
        is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
        self.gain = self.doubt = self.digest = self.excess = self.letters = self.last_word = 0
        self.sound_price = self.prices.partly_sound
        self.keep_price = self.sound_price + self.trust
        self.run_price = self.prices.partly_sound_legacy + self.trust
        self.pricer.script = START_OF_TEXT
        self.family = self.ways[row + FAMILY]
        self.whole = 0
        self.lattice.inferred, self.has_kept = 0, False
        if is_utf8:
            # With or without a change of case, the same text must gain the same.
            self.lattice.survey(self.ways[row + WEAR], NO_TABLE)
            is_whole = not (self.lattice.strays or self.lattice.broken)
            self.family = ANY_LANGUAGE if is_whole else self.wording.family_of_context()
            if self.ways[row + TWINS] != NO_TABLE:
                self.lattice.survey(self.ways[row + WEAR], self.ways[row + TWINS])
                self.gain -= self.prices.other_case * (is_whole + self.lattice.has_other_case)
            if self.ways[row + IS_COMMON] and self.lattice.pairs:
                self.sound_price -= self.prices.often_partial
            self.lattice.begin(self.ways[row + WEAR], self.ways[row + TWINS], self.family)
        start = word = 0
        while word < self.wording.words:
            end = start
            has_bytes = has_others = False
            while end < self.reader.size and not costs.is_space(self.reader.raw[end]):
                if self.reader.raw[end] == FOREIGN:
                    has_others = has_others or self.reader.price_of_keeping(end) > 0
                elif self.reader.raw[end] > 127:
                    has_bytes = True
                end += 1
            # Legacy bytes cannot show where a word stops being sound.
            is_readable = has_bytes and (is_utf8 or not has_others or self.ways[row + IS_COMMON])
            read = self._read_word(row, word, start, end) if is_readable else 0
            if read:
                end = self.lattice.end if is_utf8 else end
            else:
                self.reader.keep(start, end)
                self.whole = -ENDLESS if has_bytes or has_others else self.whole
                self.has_kept = self.has_kept or has_bytes
                self.gain += self.wording.word_entries[word] - self.pricer.enter(
                    self.wording.word_scripts[word]
                )
                if has_others:
                    self._pay_for_sound_word(is_utf8)
            self.reader.keep(end, min(end + 1, self.reader.size))
            start, word = end + 1, word + max(1, read)
            if self.gain < self._least_gain(word - 1):
                return False
            self.leading[word - 1] = max(self.leading[word - 1], self.gain)
        if not (is_utf8 or self.ways[row + IS_COMMON]):
            # Legacy bytes have no structure to confirm a guess, so it must be good text.
            self.doubt += max(0, self.excess) + (0 if self.letters else self.prices.symbols_only)
        return self.digest != 0 or self.gain == 0

    def _pay_for_sound_word(self, is_utf8: bool) -> None:
        """The first pays for all."""
        self.gain -= self.sound_price
        self.sound_price = 0
        self.keep_price = self.trust if is_utf8 else self.keep_price

    def _read_word(self, row: int, word: int, start: int, end: int) -> int:
        """Gives the number of words that were read, which a worn space can join. 0 keeps it."""
        is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
        family, script = self.family, self.pricer.script
        inferred, dearest = self.lattice.inferred, self.lattice.dearest
        joined = 1
        if is_utf8:
            room = min(
                self.keep_price + self.prices.sound_by_chance, self.gain - self._least_gain(word)
            )
            price = self.lattice.read(
                start, end, self.wording.as_it_is(word, family) + room, self.patience
            )
            for place in range(end, self.lattice.end):
                joined += 1 if costs.is_space(self.reader.raw[place]) else 0
            end = self.lattice.end
        else:
            price = self.reader.read_legacy(self.ways[row + WRITTEN], start, end)
            if not self.reader.changes:
                return 0
        keep_price = self.keep_price
        if is_utf8 and self.lattice.whole and self.gain > 0:
            keep_price += self.prices.sound_by_chance
        if REFUTED <= price < ENDLESS:
            self.gain = -REFUTED
        saved = -price
        for index in range(word, word + joined):
            saved += self.wording.as_it_is(index, family) + self.wording.word_entries[index]
        first, last = self.reader.base + start, self.reader.base + end
        least = self._least_gain(word + joined - 1) - self.prices.familiar_letter
        bound = min(saved + keep_price, saved + self.gain - least)
        if self.reader.changes and bound > 0:
            leeway = ANY_WORDS if self._may_be_odd(row, price) else AS_REPAIRED
            cost = self.pricer.words(first, last, self.family, leeway, bound)
            if end < self.reader.size and costs.is_space(self.pricer.cells[last - 1]):
                cost += self.prices.double_space
            if cost < bound:
                digest = self.pricer.digest(0, first, last)
                # A word that is repeated is no more evidence than it was at first.
                self.gain += min(0, saved - cost) if digest == self.last_word else saved - cost
                self.last_word = digest
                if not is_utf8 and saved > cost:
                    self.keep_price = self.run_price = self.prices.partly_sound_legacy + self.trust
                self.digest = costs.with_cell(self.digest, digest)
                self._weigh_letters(word, joined, start, end)
                self.excess += cost - self.pricer.usual(first, last)
                self.whole = -ENDLESS if price else self.whole + self.lattice.whole
                return joined
        self.pricer.script = script
        self.lattice.inferred, self.lattice.dearest = inferred, dearest
        if is_utf8:
            self._pay_for_sound_word(True)
        else:
            # The first of a run pays for all, and the next word need not be as clearly sound.
            self.gain -= self.run_price
            self.keep_price, self.run_price = self.prices.partly_sound + self.trust, 0
        return 0

    def _may_be_odd(self, row: int, price: int) -> bool:
        """Whether the word that was just read, with wear at this price, need not be good text."""
        if self.trust:
            return True
        is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
        if self.ways[row + IS_COMMON]:
            return price <= self.reader.kept or (is_utf8 and self.lattice.whole > 0)
        # Where a change of case has left a word alone, it is the commonest damage.
        is_known = self.ways[row + TWINS] != NO_TABLE or self.gain > self.prices.decisive
        return is_utf8 and is_known and not price

    def _least_gain(self, word: int) -> int:
        """What a way must have gained by this word, to stay in contention."""
        leeway = max(
            self.prices.partly_sound, self.prices.partly_sound_legacy - max(0, self.leading[word])
        )
        least = self.leading[word] - self.prices.rival - leeway - self.trust
        return max(least, self.floor) if word >= self.wording.last_odd and not self.trust else least

    def _weigh_letters(self, word: int, joined: int, start: int, end: int) -> None:
        first, last = self.reader.base + start, self.reader.base + end
        for place in range(start, end):
            cell = self.pricer.cells[self.reader.base + place]
            is_new = cell != self.reader.seen[place] and 127 < cell & CODE < HALF_WIDTHS
            if is_new and end - start > 1 and self.pricer.trait(cell, LETTER):
                self.letters += 1
                is_word = end - start == 2 and self._is_also_sound(cell, word)
                self.doubt += self.prices.strange_letter if is_word else 0
        if len(self.familiar):
            # A letter of the language and a no-break space may be a word, as in Welsh.
            if (
                end - start > 2
                and self.pricer.cells[first] == 0xA0
                and self.reader.seen[start] != 0xA0
            ):
                is_word = not self._is_strange(
                    self.wording.word_starts[word], self.wording.word_starts[word] + 1
                )
                self.doubt += 2 * self.prices.strange_letter if is_word else 0
            was_strange = self._is_strange(
                self.wording.word_starts[word], self.wording.word_starts[word + joined] - 1
            )
            if self._is_strange(first, last):
                self.doubt += 0 if was_strange else self.prices.strange_letter
            elif was_strange:
                self.gain += self.prices.familiar_letter

    def _is_also_sound(self, cell: int, word: int) -> bool:
        """A short text that has a letter both ways may be about mojibake."""
        if not self.wording.is_sparse:
            return False
        for place in range(self.wording.length):
            is_elsewhere = (
                not self.wording.word_starts[word] <= place < self.wording.word_starts[word + 1]
            )
            if self.pricer.cells[place] == cell and is_elsewhere:
                return True
        return False

    def _is_strange(self, start: int, end: int) -> bool:
        for place in range(start, end):
            letter = self.pricer.trait(self.pricer.cells[place], LETTER)
            if 127 < letter < ALPHABET_SIZE and not self.familiar[letter]:
                return True
        return False

    def read(self, way: int) -> None:
        """Leaves the reading of the pricer's text in `out`, its `edges`, and what it `inferred`.

        An edge is a place in the text and one in `out`, where a change starts or ends.
        The last is the end of both.
        """
        with cython.nogil:
            row = way * WAY_COLUMNS
            self.load(-REFUTED)
            is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
            self.reader.load_text(self.ways[row + READ], is_utf8, 0)
            self.patience = ENDLESS
            self.floor = -REFUTED
            self.through(row)
            self.copy(0)

    def copy(self, row: int) -> None:
        count = index = written = 0
        for place in range(self.reader.size):
            cell, seen = self.pricer.cells[self.reader.base + place], self.reader.seen[place]
            if seen != USED_UP:
                if (cell != seen) != (count & 1 == 1):
                    self.edges[2 * count], self.edges[2 * count + 1] = index, written
                    count += 1
                index += 1
            if cell != USED_UP:
                self.out[written] = REPLACEMENT if cell & (GONE | UNSURE) else cell & CODE
                written += 1
        self.edges[2 * count], self.edges[2 * count + 1] = index, written
        self.is_whole = not self.has_kept
        self.kept_row, self.edge_count, self.inferred = row, count + 1, self.lattice.inferred
