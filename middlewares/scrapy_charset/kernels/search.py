"""What a field gains, in steps, by being read back through each kind of damage.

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
    FOUND_COLUMNS,
    GONE,
    IS_COMMON,
    LATIN,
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

NOT_YET = -ENDLESS
# With more characters beyond ASCII, the words around them tip nothing. A few show the language.
FEW_CHARACTERS, CONTEXT_WORDS = 6, 8
SURE_CHARACTERS = 4
# Nearly any single byte is one of these in Shift_JIS, so they count as symbols.
HALF_WIDTHS = 0xFF00
SHARES = 1024
# The turns of the search.
FIRST, IN_UTF8, IN_LEGACY, IN_WORN_UTF8 = range(4)


class Search:
    def __init__(self, lattice: Lattice, ways: memoryview, family_scripts: memoryview) -> None:
        self.lattice, self.reader = lattice, lattice.reader
        self.pricer, self.prices = self.reader.pricer, self.reader.pricer.prices
        self.ways, self.family_scripts = ways, family_scripts
        self.families = len(family_scripts)
        size = self.reader.base
        self.word_starts = array("i", bytes(4 * size))
        self.word_scripts = array("i", bytes(4 * size))
        self.word_entries = array("i", bytes(4 * size))
        self.word_costs = array("i", bytes(4 * size * self.families))
        self.leading = array("i", bytes(4 * size))
        self.read_keys = array("q", bytes(8 * size))
        self.read_costs = array("i", bytes(4 * size))
        self.read_scripts = array("i", bytes(4 * size))
        self.totals = array("i", bytes(4 * self.families))
        self.spellings = array("q", bytes(8 * len(ways)))
        self.spelled = array("i", bytes(4 * len(ways)))
        self.out = array("i", bytes(8 * size))
        self.edges = array("i", bytes(8 * size + 16))
        self.patience = self.kept_row = self.edge_count = self.inferred = 0
        self.familiar = b""
        self.loaded = NO_TABLE
        self.is_table = self.is_exact = self.is_whole = self.has_kept = False
        self.length = self.words = self.gain = self.doubt = self.digest = 0
        self.rivals = self.count = self.best_net = 0
        self.whole = self.excess = self.letters = self.keep_price = self.sound_price = 0
        self.run_price = self.last_word = self.trust = self.family = self.context = self.floor = (
            self.last_odd
        ) = self.beyond_ascii = 0

    def expect(self, familiar: bytes, trust: int) -> None:
        """For each letter, whether the page or its language has it. Empty if nothing is known.

        With `trust`, the damage is already known. Then a reading may be as odd as sound text may,
        and it costs that much more to keep a word.
        """
        self.familiar, self.trust = familiar, trust

    def search(self, text: memoryview, chosen: memoryview, found: memoryview) -> int:
        """Writes a row for each way in contention. `chosen` has their numbers and prices.

        The reading of the likeliest, which is the `kept_row`, is left as `read` leaves one.
        """
        with cython.nogil:
            self.load(text)
            return self._through(chosen, found)

    def load(self, text: memoryview) -> None:
        self.length, self.words, self.beyond_ascii = len(text), 1, 0
        self.word_starts[0] = 0
        for place in range(self.length):
            self.pricer.cells[place] = text[place]
            if costs.is_space(text[place]):
                self.word_starts[self.words] = place + 1
                self.words += 1
            elif text[place] > 127:
                self.last_odd = self.words - 1
                self.beyond_ascii += 1
        self.word_starts[self.words] = self.length + 1
        self.reader.open_text(self.length)
        self.pricer.script = START_OF_TEXT
        for word in range(self.words):
            script = self.pricer.script_of(self.word_starts[word], self.word_starts[word + 1] - 1)
            self.word_scripts[word] = script
            self.word_entries[word] = self.pricer.enter(script)
            self.leading[word] = self.read_keys[word] = 0
        for index in range(self.words * self.families):
            self.word_costs[index] = NOT_YET
        for family in range(self.families):
            self.totals[family] = NOT_YET
        self.context = NOT_YET if self.beyond_ascii <= FEW_CHARACTERS else ANY_LANGUAGE

    def _through(self, chosen: memoryview, found: memoryview) -> int:
        """The ways that look likeliest go first, so that the others are dropped sooner."""
        self.loaded = self.rivals = NO_TABLE
        self.count = self.best_net = 0
        self.is_table = self.is_exact = False
        least = self._survey(chosen, 0, 1, 1)
        for turn in range(4):
            if turn == IN_UTF8 and self.rivals == NO_TABLE:
                least = self._survey(chosen, 1, len(chosen) // 2, least)
            for index in range(len(chosen) // 2 if turn else 1):
                if self._turn_of(chosen[2 * index] * WAY_COLUMNS, index, least) == turn:
                    self._try(chosen[2 * index], chosen[2 * index + 1], turn, found)
            if self.is_table and not self.trust:
                return 0  # in any other encoding, a table of characters is just another table
            if self.is_exact and turn:
                break
        return self.count

    def _try(self, way: int, price: int, turn: int, found: memoryview) -> None:
        row = way * WAY_COLUMNS
        self.floor = max(0, self.best_net + price - self.prices.rival)
        self.floor = -self.trust if self.trust else self.floor
        is_likely = self.ways[row + IS_COMMON] and self.best_net < self.prices.rival
        self.patience = ENDLESS if turn != IN_WORN_UTF8 or is_likely else 1
        if not self._load(row, 1) or not self._walk(row):
            self.gain = self.floor
        elif self.gain > self.floor and self.ways[row + WRITTEN] != UTF8_TABLE:
            self.gain -= self._behind(self.family) if self.digest and not self.trust else 0
        if self.gain > self.floor:
            at, net = self.count * FOUND_COLUMNS, self.gain - self.doubt - price
            found[at], found[at + 1] = way, self.gain
            found[at + 2], found[at + 3] = self.doubt, self.digest
            if net > self.best_net or not self.count:
                self._copy(self.count)
            self.best_net = max(self.best_net, net)
            self.count += 1
            self._narrow(row, net)

    def _narrow(self, row: int, net: int) -> None:
        """Good text that a way gives throughout can be bettered only by a way of its kin.

        Legacy text spells UTF-8 throughout only by chance, and only if it is very short.
        """
        if self.ways[row + WRITTEN] != UTF8_TABLE:
            is_good = self.excess <= 0 and not self.has_kept and self.family != ANY_LANGUAGE
            self.rivals = self.family if is_good and net > self.prices.decisive else self.rivals
        elif net > 0 and self.whole > 0:
            is_sure = self.whole >= SURE_CHARACTERS or self.excess <= self.prices.rival
            self.is_exact = self.is_exact or is_sure

    def _turn_of(self, row: int, index: int, least: int) -> int:
        """Only the commonest damage is believed where the bytes hardly look like UTF-8."""
        if self.ways[row + WRITTEN] != UTF8_TABLE:
            is_rival = self.rivals == NO_TABLE or self.rivals == self.ways[row + FAMILY]
            return FIRST if not index else IN_LEGACY if is_rival else NO_TABLE
        if self.rivals != NO_TABLE:
            return NO_TABLE
        if not index and 4 * self.spelled[index] > 3 * SHARES:
            return FIRST
        if self.spelled[index] < least:
            return IN_WORN_UTF8 if self.ways[row + IS_COMMON] else NO_TABLE
        is_likely = self.ways[row + IS_COMMON] or 4 * self.spelled[index] > 3 * SHARES
        return IN_UTF8 if is_likely else IN_WORN_UTF8

    def _load(self, row: int, least: int) -> bool:
        is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
        if self.loaded != 2 * self.ways[row + READ] + is_utf8:
            self.loaded = NO_TABLE
            if not self.reader.load_text(self.ways[row + READ], is_utf8, least):
                return False
            self.loaded = 2 * self.ways[row + READ] + is_utf8
            self.is_table = self.is_table or self.reader.is_table
        return True

    def _survey(self, chosen: memoryview, start: int, end: int, least: int) -> int:
        """Notes what share of the bytes each way takes for UTF-8, and gives the share that will do.

        The more of them one way explains, the more its rivals must.
        """
        for index in range(start, end):
            row = chosen[2 * index] * WAY_COLUMNS
            self.spelled[index] = self.spellings[index] = 0
            if self.ways[row + WRITTEN] != UTF8_TABLE:
                continue
            if not self._load(row, max(1, least * self.reader.highs // SHARES)):
                continue
            self.spellings[index] = self.reader.digest + self.ways[row + TWINS]
            if self._is_spelled_before(index):
                continue
            spelled = self.lattice.survey(self.ways[row + WEAR], self.ways[row + TWINS])
            if self.lattice.pairs > 2 or self.lattice.strays < 2 * spelled:
                self.spelled[index] = SHARES * spelled // (spelled + self.lattice.strays)
                least = max(least, 2 * self.spelled[index] - SHARES - SHARES // 8)
        return least

    def _is_spelled_before(self, latest: int) -> bool:
        """A table that gives the same bytes as a commoner one gives the same reading."""
        for index in range(latest):  # noqa: SIM110
            if self.spellings[index] == self.spellings[latest]:
                return True
        return False

    def _walk(self, row: int) -> bool:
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
            self.lattice.survey(self.ways[row + WEAR], self.ways[row + TWINS])
            is_whole = not (
                self.lattice.strays or self.lattice.broken or self.ways[row + TWINS] >= 0
            )
            self.family = ANY_LANGUAGE if is_whole else self._family_of_context()
            if self.ways[row + IS_COMMON] and self.lattice.pairs:
                self.sound_price -= self.prices.often_partial
            self.lattice.begin(self.ways[row + WEAR], self.ways[row + TWINS], self.family)
        start = word = 0
        while word < self.words:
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
                self.gain += self.word_entries[word] - self.pricer.enter(self.word_scripts[word])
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
                start, end, self._as_it_is(word, family) + room, self.patience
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
            saved += self._as_it_is(index, family) + self.word_entries[index]
        first, last = self.reader.base + start, self.reader.base + end
        least = self._least_gain(word + joined - 1) - self.prices.familiar_letter
        bound = min(saved + keep_price, saved + self.gain - least)
        if self.reader.changes and bound > 0:
            is_common = self.ways[row + IS_COMMON] and (
                price <= self.reader.kept or (is_utf8 and self.lattice.whole > 0)
            )
            leeway = ANY_WORDS if is_common or self.trust else AS_REPAIRED
            digest = self.pricer.digest(0, first, last)
            cost = self._cost_as_read(word, digest, first, last, leeway, bound)
            if end < self.reader.size and costs.is_space(self.pricer.cells[last - 1]):
                cost += self.prices.double_space
            if cost < bound:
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

    def _cost_as_read(
        self, word: int, digest: int, first: int, last: int, leeway: int, bound: int
    ) -> int:
        """Many ways read a word alike, and its cost is then worked out once."""
        key = costs.with_cell(
            digest, (self.pricer.script * 3 + leeway) * self.families + self.family
        )
        if self.read_keys[word] == key:
            self.pricer.script = self.read_scripts[word]
            return self.read_costs[word]
        cost = self.pricer.words(first, last, self.family, leeway, bound)
        if cost < bound:
            self.read_keys[word], self.read_costs[word] = key, cost
            self.read_scripts[word] = self.pricer.script
        return cost

    def _least_gain(self, word: int) -> int:
        """What a way must have gained by this word, to stay in contention."""
        leeway = max(
            self.prices.partly_sound, self.prices.partly_sound_legacy - max(0, self.leading[word])
        )
        least = self.leading[word] - self.prices.rival - leeway - self.trust
        return max(least, self.floor) if word >= self.last_odd and not self.trust else least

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
                is_word = not self._is_strange(self.word_starts[word], self.word_starts[word] + 1)
                self.doubt += 2 * self.prices.strange_letter if is_word else 0
            was_strange = self._is_strange(
                self.word_starts[word], self.word_starts[word + joined] - 1
            )
            if self._is_strange(first, last):
                self.doubt += 0 if was_strange else self.prices.strange_letter
            elif was_strange:
                self.gain += self.prices.familiar_letter

    def _is_also_sound(self, cell: int, word: int) -> bool:
        """A short text that has a letter both ways may be about mojibake."""
        if self.beyond_ascii > FEW_CHARACTERS:
            return False
        for place in range(self.length):
            is_elsewhere = not self.word_starts[word] <= place < self.word_starts[word + 1]
            if self.pricer.cells[place] == cell and is_elsewhere:
                return True
        return False

    def _is_strange(self, start: int, end: int) -> bool:
        for place in range(start, end):
            letter = self.pricer.trait(self.pricer.cells[place], LETTER)
            if 127 < letter < ALPHABET_SIZE and not self.familiar[letter]:
                return True
        return False

    def _as_it_is(self, word: int, family: int) -> int:
        """A family's text may have a word of any other language, or of none."""
        at = word * self.families
        if self.word_costs[at + family] == NOT_YET:
            start, end = self.word_starts[word], self.word_starts[word + 1] - 1
            if start == end:
                cost = self.prices.double_space if word < self.words - 1 else 0
            elif family == ANY_LANGUAGE:
                cost = self.pricer.word(start, end, ANY_LANGUAGE, ANY_WORDS, ENDLESS)
            else:
                cost = self._as_it_is(word, ANY_LANGUAGE) + self.prices.guest_word
                cost = min(cost, self.pricer.spelled(start, end, family, cost))
            self.word_costs[at + family] = cost
        return self.word_costs[at + family]

    def _family_of_context(self) -> int:
        """UTF-8 is for every language, so the words in plain ASCII say whose letters to expect."""
        if self.context == NOT_YET:
            self.context, most = ANY_LANGUAGE, self.prices.guest_word
            for family in range(self.families):
                saved = 0
                for word in range(min(self.words, CONTEXT_WORDS)):
                    if self.family_scripts[family] == LATIN and self._is_ascii(word):
                        saved += self._as_it_is(word, ANY_LANGUAGE) - self._as_it_is(word, family)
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
                total += self._as_it_is(word, family)
            self.totals[family] = total
        return self.totals[family]

    def _behind(self, family: int) -> int:
        """How much better the field, as it is, fits some other family of the same script."""
        if family == ANY_LANGUAGE:
            return 0
        least = self._total(ANY_LANGUAGE)
        for other in range(self.families):
            if self.family_scripts[other] == self.family_scripts[family]:
                least = min(least, self._total(other))
        return self._total(family) - least

    def read(self, text: memoryview, way: int) -> None:
        """Leaves the reading in `out`, its `edges`, and how many characters it `inferred`.

        An edge is a place in the text and one in `out`, where a change starts or ends.
        The last is the end of both.
        """
        with cython.nogil:
            row = way * WAY_COLUMNS
            self.load(text)
            is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
            self.reader.load_text(self.ways[row + READ], is_utf8, 0)
            self.patience = ENDLESS
            for word in range(self.words):
                self.leading[word] = -REFUTED
            self.floor = -REFUTED
            self._walk(row)
            self._copy(0)

    def _copy(self, row: int) -> None:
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
