"""What a field gains if its marks stand for destroyed letters, as in `S?o` and `?????? ???`."""

from array import array

import cython

from scrapy_charset.kernels.costs import Pricer
from scrapy_charset.kernels.layout import (
    ANY_LANGUAGE,
    CODE,
    ENDLESS,
    IS_CAPITAL,
    LATIN,
    LETTER,
    SCRIPT,
    TRAITS,
)

# So many marks after a word are only emphasis.
EMPHASIS = 4
REACH = 30


def is_alphanumeric(code: int) -> bool:
    return 0x61 <= code | 0x20 <= 0x7A or 0x30 <= code <= 0x39


def may_start_word(before: int) -> bool:
    """After a space, a quote, a bracket, a tag or a hyphen."""
    return before <= 0x22 or before > 127 or before in (0x27, 0x28, 0x2C, 0x2D, 0x3B, 0x3E)


def may_end_word(following: int, after: int) -> bool:
    """A query or a script goes on in other ways than a sentence does."""
    if following in (0x21, 0x29, 0x2C, 0x2E, 0x3A, 0x3B):
        return (
            after <= 0x22 or after > 127 or after in (0x26, 0x2E, 0x3C, 0x5C) or following == 0x2C
        )
    return following <= 0x22 or following > 127 or following in (0x26, 0x27, 0x2D, 0x3C, 0x5C)


def is_misplaced(before: int, following: int) -> bool:
    """Where a space belongs and no question ends, as in `10?km`, `Mr.?Li` and `2008?/?Drama`."""
    is_letter = following > 127 or 0x61 <= following | 0x20 <= 0x7A
    return is_letter and (0x2C <= before <= 0x3B or before == 0x7C)


class Marks:
    def __init__(self, pricer: Pricer, marks: str, stand_ins: str) -> None:
        """`stand_ins` are the letters that are tried in place of a mark, each with its capital."""
        self.pricer = pricer
        self.marks, self.stand_ins = array("i", map(ord, marks)), array("i", map(ord, stand_ins))
        self.length, self.digest, self.is_expected = 0, 0, False

    def gain_of(self, is_expected: bool) -> int:
        """Of the pricer's text. Unless a loss `is_expected`, a mark after a word is a question."""
        with cython.nogil:
            self.is_expected = is_expected
            return self._gain()

    def _gain(self) -> int:
        self.length = self.pricer.length
        has_other_script = has_mark = False
        for place in range(self.length):
            self.pricer.cells[place] = cell = self.pricer.cells[place] & CODE
            has_mark = has_mark or self._is_mark(cell)
            has_other_script = has_other_script or self.pricer.trait(cell, SCRIPT) > LATIN
        gain = place = 0
        while has_mark and place < self.length:
            end = place
            while end < self.length and self._is_in_word(self.pricer.cells[end]):
                end += 1
            # Whatever destroys whole words leaves no other script behind.
            if not has_other_script:
                gain += self._in_runs(place, end) * self.pricer.prices.destroyed_letter
            gain += self._in_gaps(place, end) * self.pricer.prices.misplaced_mark
            gain += self._filled(place, end)
            place = end + 1
        self.digest = self.pricer.digest(1, 0, self.length)
        return gain

    def _at(self, place: int) -> int:
        return self.pricer.cells[place] if 0 <= place < self.length else 32

    def _is_mark(self, cell: int) -> bool:
        for index in range(len(self.marks)):  # noqa: SIM110
            if cell == self.marks[index]:
                return True
        return False

    def _is_gap(self, cell: int) -> bool:
        """A mark that is itself a letter counts only in runs."""
        return self._is_mark(cell) and not self.pricer.trait(cell, LETTER)

    def _is_in_word(self, cell: int) -> bool:
        return self.pricer.trait(cell, SCRIPT) == LATIN or self._is_mark(cell)

    def _is_letter(self, place: int) -> bool:
        cell = self._at(place)
        return self.pricer.trait(cell, LETTER) != 0 and not self._is_mark(cell)

    def _in_runs(self, start: int, end: int) -> int:
        """A run counts unless it is where emphasis would be: after a word or a sentence."""
        count = 0
        while start < end:
            stop = start + 1
            while stop < end and self._at(stop) == self._at(start):
                stop += 1
            is_run = stop - start > 1 and self._is_mark(self._at(start))
            if is_run and not self._is_in_number(start, stop):
                goes_on = is_alphanumeric(self._at(stop))
                if self._is_letter(start - 1) or self._at(start - 1) in (0x21, 0x29):
                    count += max(0, stop - start - EMPHASIS) if goes_on else 0
                elif self._is_letter(start - 2) and not goes_on:
                    count += max(0, stop - start - EMPHASIS)
                else:
                    count += stop - start
            start = stop
        return count

    def _is_in_number(self, start: int, end: int) -> bool:
        """Digits that nobody knew, as in the date `19??-??-??`."""
        is_short, has_digit = end - start <= EMPHASIS, False
        for step in range(-1, 2, 2):
            place = start + step
            while (place - start) * step < REACH and 0x2D <= self._at(place) <= 0x3F:
                has_digit = has_digit or 0x30 <= self._at(place) <= 0x39
                place += step
        is_parted = 0x2D <= self._at(start - 1) <= 0x2F or 0x2D <= self._at(end) <= 0x2F
        return is_short and has_digit and is_parted

    def _in_gaps(self, start: int, end: int) -> int:
        """The runs of question marks that stand for no-break spaces."""
        count, first = 0, start
        for place in range(start, end):
            following = self._at(place + 1)
            if self._at(place) != 0x3F:
                first = place + 1
            elif following != 0x3F:
                before = self._at(first - 1)
                is_word = self._at(end) > 127 or may_end_word(self._at(end), self._at(end + 1))
                count += 1 if is_word and is_misplaced(before, following) else 0
                count += 1 if following in (0x2F, 0x7C) and self._at(place + 2) == 0x3F else 0
                is_between_scripts = before < 128 < following and self._is_letter(first - 1)
                count += 1 if place > first + 1 and is_between_scripts else 0
        return count

    def _filled(self, start: int, end: int) -> int:
        """Marks are filled in one at a time, each with the letter that fits best."""
        if not (
            may_start_word(self._at(start - 1)) and may_end_word(self._at(end), self._at(end + 1))
        ):
            return 0
        is_last_letter = self.is_expected and self._is_letter(end - 2)
        while end > start and self._is_gap(self._at(end - 1)) and not is_last_letter:
            end -= 1
        marks = 0
        for place in range(start, end):
            marks += 1 if self._is_gap(self._at(place)) else 0
        if not marks or end - start > REACH or 3 * marks > 2 * (end - start):
            return 0
        cost = as_it_is = self.pricer.spelled(start, end, ANY_LANGUAGE, ENDLESS)
        for place in range(start, end):
            if self._is_gap(self._at(place)):
                cost = self._fill(place, start, end)
        return as_it_is - cost + self.pricer.prices.destroyed_letter

    def _fill(self, place: int, start: int, end: int) -> int:
        beside = self._at(place + 1 if place + 1 < end else place - 1)
        in_capitals = self.pricer.trait(beside, TRAITS) & IS_CAPITAL
        best, least = 0, ENDLESS
        for index in range(1 if in_capitals else 0, len(self.stand_ins), 2):
            self.pricer.cells[place] = self.stand_ins[index]
            cost = self.pricer.spelled(start, end, ANY_LANGUAGE, least)
            if cost < least:
                best, least = index, cost
        self.pricer.cells[place] = self.stand_ins[best]
        return least
