"""Walk a field through each kind of damage, and note those that stay in contention."""

from array import array

import cython

from scrapy_charset.kernels.layout import (
    ENDLESS,
    FAMILY,
    FOUND_COLUMNS,
    IS_COMMON,
    NO_TABLE,
    READ,
    TWINS,
    UTF8_TABLE,
    WAY_COLUMNS,
    WEAR,
    WRITTEN,
)
from scrapy_charset.kernels.presence import Presence
from scrapy_charset.kernels.walk import Walk

SURE_CHARACTERS = 4
SHARES = 1024
# The turns of the search.
FIRST_TURN, UTF8_TURN, LEGACY_TURN, WORN_UTF8_TURN = range(4)


class Lineup:
    """The number and the price of each way that is to be tried."""

    def __init__(self, chosen: memoryview) -> None:
        self.chosen = chosen


class Search:
    def __init__(self, walk: Walk, ways: memoryview) -> None:
        self.walk, self.ways = walk, ways
        self.lattice, self.reader, self.prices = walk.lattice, walk.reader, walk.prices
        self.presence, count = Presence(self.reader, ways), len(ways) // WAY_COLUMNS
        self.numbers = array("i", bytes(4 * count))
        self.way_prices = array("i", bytes(4 * count))
        self.spellings = array("q", bytes(8 * count))
        self.spelled = array("i", bytes(4 * count))
        self.found = array("q", bytes(8 * FOUND_COLUMNS * count))
        self.size = self.loaded = self.rivals = self.count = self.best_net = 0
        self.is_table = self.is_exact = False

    def search(self, lineup: Lineup) -> int:
        """Writes a row into `found` for each way that is in contention for the pricer's text.

        The reading of the likeliest, which is the `kept_row`, is left in the walk.
        """
        with cython.nogil:
            self.walk.load(0)
            return self._through(lineup.chosen)

    def _through(self, chosen: memoryview) -> int:
        """The ways that look likeliest go first, so that the others are dropped sooner."""
        self.loaded = self.rivals = NO_TABLE
        self.count = self.best_net = 0
        self.is_table = self.is_exact = False
        self.presence.look()
        self._line_up(chosen, 1)
        least = self._survey(0, 1)
        for turn in range(4):
            if turn == UTF8_TURN:
                self._line_up(chosen, len(chosen) // 2)
                least = self._survey(1, least) if self.rivals == NO_TABLE else least
            for index in range(self.size):
                if self._turn_of(self.numbers[index] * WAY_COLUMNS, index, least) == turn:
                    self._try(self.numbers[index], self.way_prices[index], turn)
            if self.is_table and not self.walk.trust:
                return 0  # in any other encoding, a table of characters is just another table
            if self.is_exact and turn:
                break
        return self.count

    def _line_up(self, chosen: memoryview, count: int) -> None:
        """Once a way has explained every character, a rival's table must have them all."""
        self.size = 0
        for index in range(count):
            if not index or self.presence.holds(chosen[2 * index], self.is_exact):
                self.numbers[self.size] = chosen[2 * index]
                self.way_prices[self.size] = chosen[2 * index + 1]
                self.size += 1

    def _try(self, way: int, price: int, turn: int) -> None:
        row = way * WAY_COLUMNS
        self.walk.floor = max(0, self.best_net + price - self.prices.rival)
        self.walk.floor = -self.walk.trust if self.walk.trust else self.walk.floor
        is_likely = self.ways[row + IS_COMMON] and self.best_net < self.prices.rival
        self.walk.patience = ENDLESS if turn != WORN_UTF8_TURN or is_likely else 1
        if not self._load(row, 1) or not self.walk.through(row):
            self.walk.gain = self.walk.floor
        elif self.walk.gain > self.walk.floor and self.ways[row + WRITTEN] != UTF8_TABLE:
            self.walk.gain -= (
                self.walk.wording.behind(self.walk.family)
                if self.walk.digest and not self.walk.trust
                else 0
            )
        if self.walk.gain > self.walk.floor:
            at, net = self.count * FOUND_COLUMNS, self.walk.gain - self.walk.doubt - price
            self.found[at], self.found[at + 1] = way, self.walk.gain
            self.found[at + 2], self.found[at + 3] = self.walk.doubt, self.walk.digest
            if net > self.best_net or not self.count:
                self.walk.copy(self.count)
            self.best_net = max(self.best_net, net)
            self.count += 1
            self._narrow(row, net)

    def _narrow(self, row: int, net: int) -> None:
        """Good text that a way gives throughout can be bettered only by a way of its kin.

        Legacy text spells UTF-8 throughout only by chance, and only if it is very short.
        """
        if self.ways[row + WRITTEN] != UTF8_TABLE:
            is_good = self.walk.excess <= 0 and not self.walk.has_kept
            if is_good and net > self.prices.decisive and not self.ways[row + IS_COMMON]:
                self.rivals = self.walk.family
        elif net > 0 and self.walk.whole > 0:
            is_sure = self.walk.whole >= SURE_CHARACTERS or self.walk.excess <= self.prices.rival
            self.is_exact = self.is_exact or is_sure

    def _turn_of(self, row: int, index: int, least: int) -> int:
        """Only the commonest damage is believed where the bytes hardly look like UTF-8."""
        if self.ways[row + WRITTEN] != UTF8_TABLE:
            is_rival = self.rivals == NO_TABLE or self.rivals == self.ways[row + FAMILY]
            return FIRST_TURN if not index else LEGACY_TURN if is_rival else NO_TABLE
        if self.rivals != NO_TABLE:
            return NO_TABLE
        if not index and 4 * self.spelled[index] > 3 * SHARES:
            return FIRST_TURN
        if self.spelled[index] < least:
            return WORN_UTF8_TURN if self.ways[row + IS_COMMON] else NO_TABLE
        is_likely = self.ways[row + IS_COMMON] or 4 * self.spelled[index] > 3 * SHARES
        return UTF8_TURN if is_likely else WORN_UTF8_TURN

    def _load(self, row: int, least: int) -> bool:
        is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
        if self.loaded != 2 * self.ways[row + READ] + is_utf8:
            self.loaded = NO_TABLE
            if not self.reader.load_text(self.ways[row + READ], is_utf8, least):
                return False
            self.loaded = 2 * self.ways[row + READ] + is_utf8
            self.is_table = self.is_table or self.reader.is_table
        return True

    def _survey(self, start: int, least: int) -> int:
        """Notes what share of the bytes each way takes for UTF-8, and gives the share that will do.

        The more of them one way explains, the more its rivals must.
        """
        for index in range(start, self.size):
            row = self.numbers[index] * WAY_COLUMNS
            self.spelled[index] = self.spellings[index] = 0
            is_utf8 = self.ways[row + WRITTEN] == UTF8_TABLE
            if not (is_utf8 and self.presence.may_spell(self.numbers[index])):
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
