"""A field as it is: its words, and what each costs in each family of languages."""

from array import array

from scrapy_charset.kernels import costs
from scrapy_charset.kernels.layout import ANY_LANGUAGE, AS_WRITTEN, ENDLESS, LATIN, START_OF_TEXT
from scrapy_charset.kernels.reading import Reader

NOT_YET = -ENDLESS
# With more characters beyond ASCII, the words around them tip nothing. A few show the language.
FEW_CHARACTERS, CONTEXT_WORDS = 6, 8


class Wording:
    def __init__(self, reader: Reader, family_scripts: memoryview) -> None:
        self.reader, self.pricer, self.prices = reader, reader.pricer, reader.pricer.prices
        self.family_scripts, self.families = family_scripts, len(family_scripts)
        size = self.reader.base
        self.word_starts = array("i", bytes(4 * size))
        self.word_scripts = array("i", bytes(4 * size))
        self.word_entries = array("i", bytes(4 * size))
        self.word_costs = array("i", bytes(4 * size * self.families))
        self.totals = array("i", bytes(4 * self.families))
        self.length = self.words = self.context = self.last_odd = 0
        self.is_sparse = False

    def load(self) -> None:
        """The pricer's text."""
        self.length, self.words, beyond_ascii = self.pricer.length, 1, 0
        self.word_starts[0] = 0
        for place in range(self.length):
            if costs.is_space(self.pricer.cells[place]):
                self.word_starts[self.words] = place + 1
                self.words += 1
            elif self.pricer.cells[place] > 127:
                self.last_odd = self.words - 1
                beyond_ascii += 1
        self.word_starts[self.words] = self.length + 1
        self.reader.open_text(self.length)
        self.pricer.script = START_OF_TEXT
        for word in range(self.words):
            script = self.pricer.script_of(self.word_starts[word], self.word_starts[word + 1] - 1)
            self.word_scripts[word] = script
            self.word_entries[word] = self.pricer.enter(script)
        for index in range(self.words * self.families):
            self.word_costs[index] = NOT_YET
        for family in range(self.families):
            self.totals[family] = NOT_YET
        self.is_sparse = beyond_ascii <= FEW_CHARACTERS
        self.context = NOT_YET if self.is_sparse else ANY_LANGUAGE

    def as_it_is(self, word: int, family: int) -> int:
        """A family's text may have a word of any other language, or of none."""
        at = word * self.families
        if self.word_costs[at + family] == NOT_YET:
            start, end = self.word_starts[word], self.word_starts[word + 1] - 1
            if start == end:
                cost = self.prices.double_space if word < self.words - 1 else 0
            elif family == ANY_LANGUAGE:
                cost = self.pricer.word(start, end, ANY_LANGUAGE, AS_WRITTEN, ENDLESS)
            else:
                cost = self.as_it_is(word, ANY_LANGUAGE) + self.prices.guest_word
                cost = min(cost, self.pricer.spelled(start, end, family, cost))
            self.word_costs[at + family] = cost
        return self.word_costs[at + family]

    def family_of_context(self) -> int:
        """UTF-8 is for every language, so the words in plain ASCII say whose letters to expect."""
        if self.context == NOT_YET:
            self.context, most = ANY_LANGUAGE, self.prices.guest_word
            for family in range(self.families):
                saved = 0
                for word in range(min(self.words, CONTEXT_WORDS)):
                    if self.family_scripts[family] == LATIN and self._is_ascii(word):
                        saved += self.as_it_is(word, ANY_LANGUAGE) - self.as_it_is(word, family)
                if saved > most:
                    self.context, most = family, saved
        return self.context

    def _is_ascii(self, word: int) -> bool:
        for place in range(self.word_starts[word], self.word_starts[word + 1] - 1):
            if self.pricer.cells[place] > 127:
                return False
        return True

    def _total(self, family: int) -> int:
        if self.totals[family] == NOT_YET:
            total = 0
            for word in range(self.words):
                total += self.as_it_is(word, family)
            self.totals[family] = total
        return self.totals[family]

    def behind(self, family: int) -> int:
        """How much better the field, as it is, fits some other family of the same script."""
        if family == ANY_LANGUAGE:
            return 0
        least = self._total(ANY_LANGUAGE)
        for other in range(self.families):
            if self.family_scripts[other] == self.family_scripts[family]:
                least = min(least, self._total(other))
        return self._total(family) - least
