"""Which tables have the characters of a text. Most have none, and need not be looked at."""

from array import array

from scrapy_charset.kernels.layout import CODE, NO_TABLE, READ, TWINS, UNSAVED, WAY_COLUMNS
from scrapy_charset.kernels.reading import Reader

# A set of tables is a number. If there are more tables than bits, some share one.
BITS = 63
# The latest characters are remembered, each with the tables that have it at all, as a first byte of
# UTF-8, as a later byte, and as two bytes.
SLOTS, SLOT = 2048, 5
HOLDERS, AS_LEAD, AS_TAIL, AS_PAIR = range(1, SLOT)


class Presence:
    def __init__(self, reader: Reader, ways: memoryview) -> None:
        self.reader, self.ways = reader, ways
        tables = list(ways[READ::WAY_COLUMNS])
        distinct = list(dict.fromkeys(tables))
        self.first_ways = array("i", map(tables.index, distinct))
        self.bits = array("q", [1 << distinct.index(table) % BITS for table in tables])
        self.known = array("q", bytes(8 * SLOT * SLOTS))
        self.holders = self.full_holders = self.spellers = 0

    def look(self) -> None:
        """At the reader's text."""
        self.holders = self.spellers = leads = after = 0
        self.full_holders = -1
        for number in range(self.reader.highs):
            place = self.reader.high[number]
            at = self._recalled(self.reader.pricer.cells[place] & CODE)
            self.holders |= self.known[at + HOLDERS]
            self.full_holders &= self.known[at + HOLDERS]
            self.spellers |= self.known[at + AS_PAIR]
            self.spellers |= leads & self.known[at + AS_TAIL] if place == after else 0
            leads, after = self.known[at + AS_LEAD], place + 1
            if after < self.reader.length and self.reader.pricer.cells[after] == UNSAVED:
                self.spellers |= leads

    def holds(self, way: int, needs_all: bool) -> bool:
        return (self.full_holders if needs_all else self.holders) & self.bits[way] != 0

    def may_spell(self, way: int) -> bool:
        """Whether two bytes in a row could start a character of UTF-8."""
        return self.spellers & self.bits[way] != 0

    def _recalled(self, code: int) -> int:
        at = (code & SLOTS - 1) * SLOT
        if self.known[at] != code:
            self.known[at] = code
            for column in range(1, SLOT):
                self.known[at + column] = 0
            for index in range(len(self.first_ways)):
                self._note(self.first_ways[index], code, at)
        return at

    def _note(self, way: int, code: int, at: int) -> None:
        value = self.reader.encoded(self.ways[way * WAY_COLUMNS + READ], code)
        # After a change of case, a byte may have been another.
        may_be_either = self.ways[way * WAY_COLUMNS + TWINS] != NO_TABLE
        bit = self.bits[way] if value else 0
        self.known[at + HOLDERS] |= bit
        self.known[at + AS_LEAD] |= bit if value >= 0xC2 or may_be_either else 0
        self.known[at + AS_TAIL] |= bit if value < 0xC0 or may_be_either else 0
        self.known[at + AS_PAIR] |= bit if value > 255 else 0
