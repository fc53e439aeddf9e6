"""The race of encodings: all read the same words, and one that falls far behind drops out."""

from array import array

import cython

from scrapy_charset.kernels import costs
from scrapy_charset.kernels.lattice import Lattice
from scrapy_charset.kernels.layout import (
    ANY_LANGUAGE,
    ANY_WORDS,
    DECODER,
    ENDLESS,
    FAMILY,
    FIRST_FAMILY,
    HOME_SCRIPT,
    KNOWN_WORDS,
    LATIN,
    LETTER,
    LONGEST_WORD,
    NAMED,
    NO_TABLE,
    READ,
    STEPS_PER_BIT,
    STRANGER,
    TWINS,
    USED_UP,
    UTF8_TABLE,
    WAY_COLUMNS,
    WEAR,
    WRITTEN,
)
from scrapy_charset.kernels.words import Words

# While many entrants are left, and many words to come, the start of a word is enough.
CROWD, FIRST_WORDS = 12, 10
# A prime, by which the words are taken from all over the body, and not in their order.
STRIDE = 7919


class Race:
    def __init__(self, lattice: Lattice, words: Words, ways: memoryview) -> None:
        self.lattice, self.words = lattice, words
        self.reader = self.lattice.reader
        self.pricer, self.prices = self.reader.pricer, self.reader.pricer.prices
        self.ways = ways
        count = len(ways) // WAY_COLUMNS
        self.alive = array("i", bytes(4 * count))
        self.losses = array("i", bytes(4 * count))
        self.word_costs = array("i", bytes(4 * count))
        self.is_upheld = array("i", bytes(4 * count))
        self.word_limits = array("i", bytes(4 * count))
        self.digests = array("q", bytes(8 * count))
        self.count = self.turn = self.high_bytes = self.price = self.digest = 0
        self.after_english = self.before_english = self.is_mostly_utf8 = self.is_amount = False
        self.start = self.end = 0

    def run(self, priors: memoryview, trusted: bytes) -> list[tuple[int, int, int]]:
        """Each entrant that is left, what its words cost more than the best, and their digest.

        A `trusted` one may hold odd words, and odd bytes too if it is named.
        One whose prior is ENDLESS does not start.
        """
        with cython.nogil:
            self.count = 0
            for entrant in range(len(priors)):
                if priors[entrant] < ENDLESS:
                    self.alive[self.count] = entrant
                    self.losses[entrant] = self.digests[entrant] = 0
                    self.count += 1
            self._drop(priors)
            for turn in range(self.words.count):
                if self.count < 2:
                    break
                self._load_telling(turn)
                self._read_in_all(priors, trusted)
                self._drop(priors)
        left = [self.alive[index] for index in range(self.count)]
        return [(entrant, self.losses[entrant], self.digests[entrant]) for entrant in left]

    def _load_telling(self, turn: int) -> None:
        at = 2 * (turn * STRIDE % self.words.count)
        is_crowded = self.count > CROWD and self.words.count > CROWD
        longest = FIRST_WORDS if is_crowded else LONGEST_WORD
        self.load(self.words.telling[at], self.words.telling[at + 1], longest)

    def load(self, start: int, end: int, longest: int) -> None:
        """A long word is cut, between characters if it has two bytes for each or is UTF-8."""
        place = start
        while self.words.body[place] < 128:
            place += 1
        limit = min(end, place + longest)
        valid = self.high_bytes = 0
        while place < limit:
            length = self.words.length_at(place)
            self.high_bytes += length if self.words.body[place] > 127 else 0
            valid += length if length > 1 else 0
            place += length
        self.is_mostly_utf8 = self.high_bytes > valid > self.high_bytes - valid
        self.start, self.end = start, place if 2 * valid > self.high_bytes else limit
        self.after_english = self._is_gap_to_latin(start - 1, start - 2)
        self.before_english = self._is_gap_to_latin(end, end + 1)
        # A sign beside a number is a unit or a currency, and is seldom odd.
        self.is_amount = self.high_bytes == 1 and (
            self._is_digit(start) or self._is_digit(start + 1)
        )
        self.turn += 1
        self.reader.load_bytes(self.words.body, self.start, self.end)

    def _is_digit(self, place: int) -> bool:
        return place < self.end and 0x30 <= self.words.body[place] <= 0x39

    def _is_gap_to_latin(self, gap: int, letter: int) -> bool:
        if not 0 < letter < self.words.size or self.words.body[gap] != 0x20:
            return False
        # The letter could be the second byte of a character.
        return 0x61 <= self.words.body[letter] | 0x20 <= 0x7A and self.words.body[letter - 1] < 128

    def _read_in_all(self, priors: memoryview, trusted: bytes) -> None:
        """One word can be anything, so there is a limit to what it takes from an entrant."""
        most = self.prices.most_per_word + self.prices.most_per_byte * self.high_bytes
        best, misfit = ENDLESS, 0
        leader = self.alive[0]
        for index in range(self.count):
            entrant = self.alive[index]
            # It need not be known by how much more than enough to drop it an entrant loses.
            lost = self.losses[entrant] - self.losses[leader]
            room = self.prices.hopeless - min(2 * lost, lost + priors[entrant] - priors[leader])
            limit = min(most, max(room + 1, self.prices.most_per_word))
            cost = self.cost(entrant, trusted[entrant] != STRANGER, best + limit)
            self.word_costs[index], self.word_limits[index] = cost, limit
            self.is_upheld[index] = trusted[entrant] == NAMED and not (self.price or self.is_amount)
            if self.is_upheld[index]:
                self.word_limits[index] = min(
                    limit, self.prices.most_against_label * self.high_bytes
                )
            self.digests[entrant] = costs.with_cell(self.digests[entrant], self.digest)
            if cost < best:
                best, misfit = cost, max(0, cost - self._usual())
        for index in range(self.count):
            loss = min(self.word_costs[index] - best, self.word_limits[index])
            if self.is_upheld[index]:
                loss = max(0, loss - misfit * self.prices.forgiven_share // STEPS_PER_BIT)
            self.losses[self.alive[index]] += loss

    def _usual(self) -> int:
        """What good text costs, of the length of the latest reading."""
        return self.pricer.usual(self.reader.base, self.reader.base + self.reader.size)

    def _drop(self, priors: memoryview) -> None:
        """One that is behind only for its prior may still catch up. The leader goes first."""
        leader = 0
        least = best = ENDLESS
        for index in range(self.count):
            entrant = self.alive[index]
            least = min(least, self.losses[entrant])
            if self.losses[entrant] + priors[entrant] < best:
                leader, best = index, self.losses[entrant] + priors[entrant]
        self.alive[0], self.alive[leader] = self.alive[leader], self.alive[0]
        count = 0
        for index in range(self.count):
            entrant = self.alive[index]
            behind = self.losses[entrant] + priors[entrant] - best
            if min(behind, 2 * (self.losses[entrant] - least)) <= self.prices.hopeless:
                self.alive[count] = entrant
                count += 1
        self.count = count

    def cost(self, entrant: int, is_trusted: bool, bound: int) -> int:
        """Of the word that is loaded. Leaves the `price` of its bad bytes, and its `digest`."""
        row = entrant * WAY_COLUMNS
        decoder, written = self.ways[row + DECODER], self.ways[row + WRITTEN]
        if self.ways[row + READ] != NO_TABLE:
            return self._cost_of_mojibake(row, bound)
        if written == UTF8_TABLE:
            return self.cost_as_utf8(decoder, False, is_trusted, bound)
        cost = ENDLESS
        if self.is_mostly_utf8:
            cost = self.cost_as_utf8(decoder, True, is_trusted, bound)
        digest = self.digest
        self.price = self.reader.read_legacy(written, 0, self.reader.size)
        own = self._cost_of_cells(row, is_trusted, min(cost, bound))
        self.digest = digest if cost < own else self.digest
        return min(cost, own)

    def cost_as_utf8(self, decoder: int, has_strays: bool, is_trusted: bool, bound: int) -> int:
        self.reader.see_as(decoder, has_strays)
        self.lattice.survey(NO_TABLE, NO_TABLE)
        self.lattice.begin(NO_TABLE, NO_TABLE, ANY_LANGUAGE)
        self.price = self.lattice.read(0, self.reader.size, bound, ENDLESS)
        if self.reader.kept:
            self.price += self.prices.stray_byte * max(1, self.lattice.strays) - self.reader.kept
        return self._cost_of_cells(NO_TABLE, is_trusted, bound)

    def _cost_of_mojibake(self, row: int, bound: int) -> int:
        """A legacy file can hold text that was garbled before. It is priced as it was meant."""
        price = self.reader.read_legacy(self.ways[row + DECODER], 0, self.reader.size)
        length = 0
        for place in range(self.reader.base, self.reader.base + self.reader.size):
            if self.pricer.cells[place] != USED_UP:
                self.pricer.cells[length] = self.pricer.cells[place]
                length += 1
        digest = self.pricer.digest(0, 0, length)
        self.reader.open_text(length)
        if not self.reader.load_text(self.ways[row + READ], True, 1):
            self.reader.load_bytes(self.words.body, self.start, self.end)
            self.price, self.digest = bound + 1, digest
            return self.price
        self.lattice.survey(self.ways[row + WEAR], self.ways[row + TWINS])
        self.lattice.begin(self.ways[row + WEAR], self.ways[row + TWINS], ANY_LANGUAGE)
        self.price = price + self.lattice.read(0, self.reader.size, bound, 1)
        cost = self._cost_of_cells(NO_TABLE, False, bound)
        self.digest = digest
        self.reader.load_bytes(self.words.body, self.start, self.end)
        return cost

    def _cost_of_cells(self, row: int, is_trusted: bool, bound: int) -> int:
        first, last = self.reader.base, self.reader.base + self.reader.size
        if self.price > bound:
            self.digest = self.turn + row
            return self.price
        self.digest = self.pricer.digest(0, first, last)
        script = self.pricer.script_of(first, last)
        family, home = ANY_LANGUAGE, script
        if row != NO_TABLE:
            home = self.ways[row + HOME_SCRIPT]
            # Any page may have English with a quote or a dash, so only new letters tell a family.
            family = self.ways[row + FAMILY] if self._has_new_letter(first, last) else FIRST_FAMILY
        cost = self.price + self.pricer.change_of_script(
            LATIN if self.after_english else home, script
        )
        cost += self.pricer.change_of_script(script, LATIN) if self.before_english else 0
        bound -= cost
        leeway = ANY_WORDS if is_trusted else KNOWN_WORDS
        return cost + min(self.pricer.word(first, last, family, leeway, bound), bound + 1)

    def _has_new_letter(self, first: int, last: int) -> bool:
        for place in range(first, last):
            if self.pricer.trait(self.pricer.cells[place], LETTER) > 127:
                return True
        return False

    def misfit(self, entrant: int, most_words: int) -> tuple[int, int]:
        """What some words cost beyond good text, and how many high bytes they have."""
        with cython.nogil:
            excess = high_bytes = 0
            for turn in range(min(most_words, self.words.count)):
                self._load_telling(turn)
                excess += self.cost(entrant, False, ENDLESS)
                excess -= self._usual()
                high_bytes += self.high_bytes
        return excess, high_bytes
