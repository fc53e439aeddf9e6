"""In a body that is partly UTF-8, which words are: the cheapest path, paying for each switch."""

from array import array

import cython

from scrapy_charset.kernels.layout import ENDLESS, IN_LEGACY, IN_UTF8, LONGEST_WORD, STRAY
from scrapy_charset.kernels.race import Race

# No legacy text spells so many bytes of UTF-8 by chance, and no UTF-8 word has so many strays.
SURELY_VALID, MOST_STRAYS = 10, 3


class Splitter:
    def __init__(self, race: Race) -> None:
        self.race = race
        self.words, self.reader, self.prices = self.race.words, self.race.reader, self.race.prices
        self.entrant = self.strays = self.count = self.kind = 0
        self.stretches = self.leads = array("q")

    def choose(self, entrant: int, strays: int) -> None:
        """The legacy encoding, and the table of single bytes among UTF-8."""
        self.entrant, self.strays = entrant, strays

    def gain_of_utf8_words(self) -> int:
        """What the words that the survey found to be mostly UTF-8 gain, beyond a switch each.

        Priced by the character, any bytes are cheaper as UTF-8. So a few must be good words.
        """
        with cython.nogil:
            total, is_trusted = 0, self.words.valid_words >= self.words.bad_words
            for index in range(self.words.utf8_count):
                self.words.end = self.words.utf8[2 * index]
                self.words.next()
                total += max(0, self._gain(is_trusted) - self.prices.switch)
        return total

    def _gain(self, is_trusted: bool) -> int:
        """Of reading the latest word as UTF-8. Past two switches, more changes nothing."""
        most = 4 * self.prices.switch
        valid, bad = self.words.valid, self.words.bad
        if bad > max(MOST_STRAYS, valid // 2):
            return -most
        if valid > SURELY_VALID * (bad + 1):
            return most
        self.race.load(self.words.start, self.words.end, LONGEST_WORD)
        self.race.is_mostly_utf8 = False
        as_utf8 = self.race.cost_as_utf8(self.strays, True, is_trusted, ENDLESS)
        return max(-most, min(most, self.race.cost(self.entrant, True, as_utf8 + most) - as_utf8))

    def split(self, words: int, prefers_utf8: bool) -> memoryview:
        """The start and the kind of each stretch. `words` is the number that the survey counted."""
        self.leads = array("q", bytes(8 * words))
        most = words + 2 * MOST_STRAYS * self.words.bad_words + 1
        self.stretches = array("q", bytes(16 * most))
        with cython.nogil:
            self._find_path(words, prefers_utf8)
            self.count, self.kind = 0, STRAY
            self.words.end = 0
            for index in range(words):
                self.words.next()
                self._begin(self.words.start, IN_UTF8 if self.leads[index] else IN_LEGACY)
                if self.leads[index] and 0 < self.words.bad <= MOST_STRAYS:
                    self._mark_strays()
        found = memoryview(self.stretches)[: 2 * self.count]
        self.stretches = self.leads = array("q")
        return found

    def _find_path(self, words: int, prefers_utf8: bool) -> None:
        """With two states, it is enough to carry how far the path in UTF-8 leads (Viterbi)."""
        switch = self.prices.switch
        lead = switch if prefers_utf8 else -switch
        self.words.end = 0
        for index in range(words):
            self.words.next()
            # A word that plainly goes on as its stretch does is not worth pricing.
            if lead > switch and self.words.valid > MOST_STRAYS and not self.words.bad:
                lead = 2 * switch
            elif lead < -switch and not self.words.valid:
                lead = -2 * switch
            else:
                lead = self._gain(True) + max(-switch, min(switch, lead))
            self.leads[index] = lead
        is_utf8 = prefers_utf8
        for index in range(words - 1, -1, -1):
            is_utf8 = self.leads[index] > (-switch if is_utf8 else switch)
            self.leads[index] = is_utf8

    def _begin(self, start: int, kind: int) -> None:
        if kind != self.kind:
            self.stretches[2 * self.count], self.stretches[2 * self.count + 1] = start, kind
            self.count += 1
            self.kind = kind

    def _mark_strays(self) -> None:
        self.race.load(self.words.start, self.words.end, LONGEST_WORD)
        self.race.cost_as_utf8(self.strays, True, False, ENDLESS)
        place = self.race.start
        while place < self.race.end:
            at, length = place - self.race.start, self.words.length_at(place)
            is_kept = self.race.pricer.cells[self.reader.base + at] == self.reader.seen[at]
            if is_kept and length == 1 and self.reader.raw[at] > 127:
                self._begin(place, STRAY)
            else:
                self._begin(place, IN_UTF8)
            place += length
        self._begin(place, IN_UTF8)
