"""Read bytes as UTF-8, also where they are worn.

An arc is the few places that one character could have become. If its bytes are not all in sight,
it has options: each character that some wear would have left like this, a stand-in for one that
is gone, and the sound text that it seems to be. The letters on both sides choose among them.
"""

from array import array
from collections.abc import Mapping

from scrapy_charset.kernels import costs
from scrapy_charset.kernels.layout import (
    CLOSES,
    CODE,
    END_OF_FIELD,
    END_OF_VALUES,
    ENDLESS,
    ENDS_WORDS,
    ESCAPED,
    FIRST_RECORDS,
    FIRST_VALUE,
    FOREIGN,
    GONE,
    IS_CAPITAL,
    IS_FIRST_BYTE,
    IS_GONE,
    KNOWN_WORDS,
    LAST_CODE,
    LATIN,
    LETTER,
    LONGEST_MARK,
    LONGEST_WORD,
    MARK,
    NEXT_RECORD,
    NO_TABLE,
    ORDER,
    OTHER_CASE,
    OTHER_MARK,
    RARITY,
    REPLACEMENT,
    SCRIPT,
    TRAITS,
    UNSAVED,
    UNSURE,
    USED_UP,
    WEAR_BIT,
    WEAR_PRICE,
)
from scrapy_charset.kernels.reading import Reader

MOST_OPTIONS = 8
AS_SEEN = 0


def tails_after(lead: int) -> int:
    """How many bytes follow this one in UTF-8."""
    if lead < 0xC2 or lead > 0xF4:
        return 0
    return 1 if lead < 0xE0 else 2 if lead < 0xF0 else 3


def is_tail(value: int) -> bool:
    return 0x80 <= value < 0xC0


def is_spelled_so(code: int, tails: int) -> bool:
    """Neither an overlong form, nor one of the two characters that XML forbids."""
    least = 0x80 if tails == 1 else 0x800 if tails == 2 else 0x10000
    return least <= code <= 0x10FFFF and code | 1 != 0xFFFF


class Lattice:
    def __init__(self, model: Mapping[str, memoryview], reader: Reader) -> None:
        self.reader = reader
        self.pricer, self.prices = self.reader.pricer, self.reader.pricer.prices
        self.wears = model["wears"]
        self.commonest = model["commonest"]
        self.arcs = array("i", bytes(8 * self.reader.base))
        self.option_cells = array("i", bytes(4 * MOST_OPTIONS + 4))
        self.option_ends = array("i", bytes(4 * MOST_OPTIONS + 4))
        self.option_prices = array("i", bytes(4 * MOST_OPTIONS + 4))
        self.option_ranks = array("i", bytes(4 * MOST_OPTIONS + 4))
        self.lead = self.options = self.arc = self.arc_end = self.tails = self.allowed = 0
        self.wear = self.twins = NO_TABLE
        self.has_other_case = False
        self.broken = self.strays = self.whole = self.first_twin = self.pairs = self.family = 0
        self.possible = self.end = self.inferred = self.dearest = 0

    def survey(self, wear: int, twins: int) -> int:
        """How many bytes stand as UTF-8 would have them, in `pairs`. The others are `strays`.

        A character is `broken` if it ends too soon, and not at a space.
        """
        self.twins, self.first_twin, self.has_other_case = twins, 0x80, False
        spelled = due = self.pairs = self.strays = self.broken = 0
        for place in range(self.reader.size):
            value = self.reader.raw[place]
            twin = self.wears[twins + value] if twins != NO_TABLE and value < 256 else 0
            self.has_other_case = self.has_other_case or twin < 0
            if twin == OTHER_CASE:
                if value < 128:
                    self.pairs = 0
                    return 0
                self.first_twin = 0xC0  # the change of case took the tails for control codes
            self.broken += 1 if due and value > 32 and not self._may_be_tail(value) else 0
            if value < 128:
                due = 0
            elif due and self._may_be_tail(value):
                spelled, due = spelled + 1, due - 1
            else:
                due = max(tails_after(value), tails_after(self._twin(value)))
                value = self.reader.raw[place + 1] if place + 1 < self.reader.size else 0
                if due and self._may_be_tail(value):
                    spelled, self.pairs = spelled + 1, self.pairs + 1
                elif due and value == UNSAVED and wear != NO_TABLE:
                    spelled += 2 if self.wears[wear + FIRST_RECORDS + UNSAVED] else 0
                else:
                    self.strays += 1
        return spelled

    def _may_be_tail(self, value: int) -> bool:
        return is_tail(value) or is_tail(self._twin(value))

    def begin(self, wear: int, twins: int, family: int) -> None:
        """Wear strikes a whole field, so one byte that came through rules it out."""
        self.wear, self.twins, self.family = wear, twins, family
        self.possible = self.inferred = self.dearest = 0
        if wear != NO_TABLE:
            self.possible = ENDLESS - 1
            for place in range(1, self.reader.size):
                if is_tail(self.reader.raw[place]) and 0x80 <= self.reader.raw[place - 1] < 0x100:
                    self.possible &= ~self.wears[wear + self.reader.raw[place]]

    def read(self, start: int, end: int, bound: int, patience: int) -> int:
        """Gives the price of the wear. A space may be a worn byte, so `self.end` can be later.

        It gives up when the characters in doubt outnumber the whole ones by more than `patience`.
        """
        self.reader.changes = self.whole = arcs = price = least = 0
        self.reader.kept = 0
        place = start
        while place < end:
            stop = self._read_exact(place)
            if stop > place:
                self.whole += 1 if stop > place + 1 else 0
                price += self.reader.price_of_ascii(place) + self._look_alike(
                    place, stop, self.pricer.cells[self.reader.base + place]
                )
            else:
                patience -= 1 if self.reader.raw[place] != FOREIGN else 0
                if patience + self.whole < 0:
                    self.end = end
                    return ENDLESS
                self._gather(place)
                stop = self.arc_end
                self._write(0, 0)
                self.arcs[arcs] = place
                arcs += 1
                least += self._least_price()
            if price + least // 2 > bound:
                self.end = end
                return ENDLESS
            place = stop
            if place > end:
                end = place
                while end < self.reader.size and not costs.is_space(self.reader.raw[end]):
                    end += 1
        self.end = end
        for number in range(arcs):
            price += self._settle(self.arcs[number], start)
        self._join(start)
        return price

    def _read_exact(self, place: int) -> int:
        """Gives the end of the character, or `place` if its bytes leave a doubt."""
        code = self.reader.raw[place]
        stop = place + 1
        if code > 127:
            tails = tails_after(code)
            stop += tails
            if not tails or stop > self.reader.size or self._twin(code):
                return place
            code &= 0x3F >> tails
            for later in range(place + 1, stop):
                value = self.reader.raw[later]
                if not is_tail(value) or self._twin(value):
                    return place
                code = code << 6 | value & 0x3F
                self.pricer.cells[self.reader.base + later] = USED_UP
            if not is_spelled_so(code, tails):
                return place
        elif self._may_be_lead(place):
            return place
        self.pricer.cells[self.reader.base + place] = code
        return stop

    def _may_be_lead(self, place: int) -> bool:
        """Whether a letter of ASCII could be a first byte that has lost its accent."""
        if not self.possible or place + 1 == self.reader.size or self.reader.raw[place + 1] < 128:
            return False
        row = self._first_record(place, True)
        return (
            row != 0 and self.wears[row + IS_FIRST_BYTE] != 0 and self._is_tail_for(row, place + 1)
        )

    def _look_alike(self, place: int, stop: int, cell: int) -> int:
        """A word's last letter and the signs after it can spell UTF-8, as in `PÅ…` and `Å²`."""
        if cell == AS_SEEN or cell < 128:
            return 0
        # Beside raw mojibake, escapes are most often sound.
        if self.reader.seen[place] & self.reader.seen[max(place, stop - 1)] & ESCAPED:
            return self.prices.look_alike
        if stop <= place + 1 or self.pricer.cells[self.reader.base + place - 1] == USED_UP:
            return 0
        for later in range(place + 1, stop):
            is_sign = self.pricer.trait(self._as_seen(later), TRAITS) & ENDS_WORDS
            if not is_sign and not (self._as_seen(later) == 32 and cell == 0xA0):
                return 0
        before = self._as_seen(place - 1)
        first = self._as_seen(place)
        follows_letter = self.pricer.trait(before, LETTER) != 0
        if self.pricer.trait(first, TRAITS) & IS_CAPITAL:  # Â, Ã and Î to Ñ are seldom words
            is_word = self.pricer.trait(before, TRAITS) & IS_CAPITAL or (
                not follows_letter and before < 128 and first > 0xC3 and not 0xCE <= first <= 0xD1
            )
        else:
            is_word = self.pricer.trait(first, LETTER) != 0 and (
                cell > 0xFF or (cell < 0xC0 and follows_letter)
            )
        last, following = self._as_seen(stop - 1), self._as_seen(stop)
        is_last = last == 0x2019 or not self.pricer.trait(following, LETTER)
        is_last = is_last or (
            last == 0xA0 and self.pricer.trait(following, TRAITS) & IS_CAPITAL > 0
        )
        return self.prices.look_alike if is_word and is_last else 0

    def _as_seen(self, place: int) -> int:
        return self.reader.seen[place] & CODE if 0 <= place < self.reader.size else 32

    def _twin(self, value: int) -> int:
        """The other byte that a change of case has made the same character of."""
        if self.twins == NO_TABLE or not self.first_twin <= value < 256:
            return 0
        return max(0, self.wears[self.twins + value])

    def _gather(self, place: int) -> None:
        """The likeliest options of the arc that starts here, the best first."""
        self.options, self.arc, self.arc_end = 0, place, place + 1
        value = self.reader.raw[place]
        self._from_lead(value, place + 1, 0)
        self._from_lead(self._twin(value), place + 1, 1)  # a step, to mark it as inferred
        if self.wear != NO_TABLE and not tails_after(value):
            self._from_worn_lead(place)
        if 127 < value < FOREIGN:
            self._offer_stand_in(place)
        if value == FOREIGN or self.reader.can_keep(place):
            # The sound characters of a word share one price, so each is held to only part of it.
            self._offer(AS_SEEN, place, self.reader.price_of_keeping(place) * 3 // 4)

    def _from_lead(self, lead: int, place: int, price: int) -> None:
        self.lead, self.tails = lead, tails_after(lead)
        if self.tails:
            self.allowed = self.possible & self.wears[self.wear + lead] if self.possible else 0
            self._from_tails(lead & 0x3F >> self.tails, self.tails, place, price, 0)

    def _from_worn_lead(self, place: int) -> None:
        for is_seen in range(2):
            row = self._first_record(place, is_seen)
            while row:
                after = self._after_mark(row, place)
                if self.wears[row + IS_FIRST_BYTE] and self._is_tail_for(row, after):
                    for at in range(self.wears[row + FIRST_VALUE], self.wears[row + END_OF_VALUES]):
                        self._from_lead(self.wears[at], after, self.wears[row + WEAR_PRICE])
                row = self.wears[row + NEXT_RECORD]

    def _is_tail_for(self, row: int, place: int) -> bool:
        value = self.reader.raw[place] if 0 <= place < self.reader.size else 0
        return is_tail(value) and self.wears[self.wear + value] & self.wears[row + WEAR_BIT] != 0

    def _first_record(self, place: int, is_seen: int) -> int:
        """Of the wear that leaves the character which is seen here, or else leaves nothing."""
        mark = min(self._as_seen(place), OTHER_MARK) if is_seen else 0
        return self.wears[self.wear + FIRST_RECORDS + mark] if mark or not is_seen else 0

    def _after_mark(self, row: int, place: int) -> int:
        """Negative if the record's mark is not here."""
        for at in range(row + MARK, row + MARK + LONGEST_MARK):
            if not self.wears[at]:
                break
            if place >= self.reader.size or self.wears[at] != self._as_seen(place):
                return NO_TABLE
            place += 1
        return place

    def _from_tails(self, code: int, missing: int, place: int, price: int, flags: int) -> None:
        value = self.reader.raw[place] if place < self.reader.size else FOREIGN
        if missing:
            if is_tail(value):
                self._from_tails(code << 6 | value & 0x3F, missing - 1, place + 1, price, flags)
            if is_tail(self._twin(value)):
                value = self._twin(value)
                self._from_tails(code << 6 | value & 0x3F, missing - 1, place + 1, price, flags)
            self._from_worn_tail(code, missing, place, price, flags)
        # A tail that is left over would be garbage that nothing explains.
        elif is_spelled_so(code, self.tails) and not (price and is_tail(value)):
            self._offer(code | flags, place, price)

    def _from_worn_tail(self, code: int, missing: int, place: int, price: int, flags: int) -> None:
        # With no whole pair in the field, only a last byte may be missing, or those of a quote.
        may_be_dropped = self.pairs > 0 or (missing == 1 and not price) or self.lead == 0xE2
        for is_seen in range(0 if may_be_dropped else 1, 2 if self.allowed else 0):
            row = self._first_record(place, is_seen)
            while row:
                if self.allowed & self.wears[row + WEAR_BIT]:
                    self._from_record(row, code, missing, place, price, flags)
                row = self.wears[row + NEXT_RECORD]

    def _from_record(
        self, row: int, code: int, missing: int, place: int, price: int, flags: int
    ) -> None:
        after = self._after_mark(row, place)
        following = END_OF_FIELD
        if 0 <= after < self.reader.size:
            following = min(self.reader.raw[after], OTHER_MARK)
        may_follow = self.wears[self.wear + following] & self.wears[row + WEAR_BIT]
        if after >= 0 and may_follow and not self.wears[row + IS_FIRST_BYTE]:
            is_second = self.broken and self.wears[row + MARK] == 32
            own = self.wears[row + WEAR_PRICE] + (self.prices.second_wear if is_second else 0)
            price = max(price, own)
            flags |= UNSURE if self.wears[row + IS_GONE] else 0
            for at in range(self.wears[row + FIRST_VALUE], self.wears[row + END_OF_VALUES]):
                value = code << 6 | self.wears[at] & 0x3F
                self._from_tails(value, missing - 1, after, price, flags)

    def _offer_stand_in(self, place: int) -> None:
        """A character that has lost bytes is priced as the commonest one that starts as it does."""
        lead = self.reader.raw[place]
        missing = tails_after(lead)
        code = lead & 0x3F >> missing
        stop = place + 1
        while missing > 1 and stop < self.reader.size and is_tail(self.reader.raw[stop]):
            code = code << 6 | self.reader.raw[stop] & 0x3F
            missing -= 1
            stop += 1
        stand_in = REPLACEMENT
        # A two-byte table drops a byte that it finds no partner for, and garbles its own losses.
        is_unpaired = missing == 1 and stop > place + 1 and self.reader.seen[stop - 1] == USED_UP
        is_unpaired = is_unpaired and (self.whole > 0 or self._is_latin(place - 1))
        if (missing == 1 or (missing == 2 and self.pairs)) and not is_unpaired:
            first = code << 6 * (missing - 1)
            for block in range(first, min(first + (1 << 6 * (missing - 1)), LAST_CODE >> 6)):
                other = self.commonest[block]
                is_better = self.pricer.trait(other, RARITY) < self.pricer.trait(stand_in, RARITY)
                if is_spelled_so(other, tails_after(lead)) and (
                    is_better or stand_in == REPLACEMENT
                ):
                    stand_in = other
        following = self._as_seen(stop)
        is_marked = following == REPLACEMENT or following == 0x3F
        is_cut = stop == self.reader.size or following == self._as_seen(stop + 1) == 0x2E
        price = self.prices.lost_byte
        if missing and is_marked:
            stop, price = stop + 1, price // 2
        # Wear that has struck is a likelier cause than a cut.
        elif missing and (is_unpaired or (is_cut and not self.dearest)):
            price = self.prices.cut_character * missing
        self._offer(stand_in | GONE, stop, price)

    def _offer(self, cell: int, end: int, price: int) -> None:
        """Options are ranked with no context but the script of an ASCII letter beside them."""
        judged = cell if cell != AS_SEEN else self.reader.seen[self.arc]
        price += self._look_alike(self.arc, end, cell)
        rank = price + self.pricer.trait(judged, RARITY)
        if self._is_latin(self.arc - 1) or self._is_latin(max(end, self.arc + 1)):
            rank += self.pricer.change_of_script(LATIN, self.pricer.trait(judged, SCRIPT))
        if not self.options or rank <= self.option_ranks[0] + self.prices.contention:
            self._insert(cell, end, price, rank)

    def _insert(self, cell: int, end: int, price: int, rank: int) -> None:
        """The last slot is spare: what lands there is dropped."""
        slot = self.options
        self.options = min(slot + 1, MOST_OPTIONS)
        while slot and self.option_ranks[slot - 1] > rank:
            self.option_cells[slot] = self.option_cells[slot - 1]
            self.option_ends[slot] = self.option_ends[slot - 1]
            self.option_prices[slot] = self.option_prices[slot - 1]
            self.option_ranks[slot] = self.option_ranks[slot - 1]
            slot -= 1
        self.option_cells[slot], self.option_ends[slot] = cell, end
        self.option_prices[slot], self.option_ranks[slot] = price, rank
        while self.option_ranks[self.options - 1] > self.option_ranks[0] + self.prices.contention:
            self.options -= 1
        self.arc_end = self.arc + 1
        for option in range(self.options):
            self.arc_end = max(self.arc_end, self.option_ends[option])

    def _is_latin(self, place: int) -> bool:
        return 0x61 <= self._as_seen(place) | 0x20 <= 0x7A

    def _least_price(self) -> int:
        least = ENDLESS
        for option in range(self.options):
            is_kept = self.option_cells[option] == AS_SEEN
            least = min(least, 0 if is_kept else self.option_prices[option])
        return least

    def _write(self, option: int, flags: int) -> None:
        """What the option leaves of the arc stays as it was seen."""
        self.reader.keep(self.arc, self.arc_end)
        if self.option_cells[option] != AS_SEEN:
            self.pricer.cells[self.reader.base + self.arc] = self.option_cells[option] | flags
            for place in range(self.arc + 1, self.option_ends[option]):
                self.pricer.cells[self.reader.base + place] = USED_UP

    def _settle(self, place: int, start: int) -> int:
        """Chooses among an arc's options, between the likeliest ones of its neighbours."""
        self._gather(place)
        best = 0
        lead = ENDLESS
        if self.options > 1:
            first = self._reach(place, start, -1)
            last = self._reach(self.arc_end, self.end, 1)
            for option in range(self.options):
                self._write(option, 0)
                cost = self.pricer.word(first, last, self.family, KNOWN_WORDS, ENDLESS)
                if self._closes(self.option_cells[option], place):
                    cost -= self.prices.open_bracket
                self.option_ranks[option] = cost + self.option_prices[option]
                best = option if self.option_ranks[option] < self.option_ranks[best] else best
            for option in range(self.options):
                cell = self.option_cells[option]
                if cell != self.option_cells[best] and cell != AS_SEEN:
                    lead = min(lead, self.option_ranks[option] - self.option_ranks[best])
        is_sure = lead >= self.prices.lead_to_infer
        self._write(best, 0 if is_sure else UNSURE)
        cell, price = self.option_cells[best], self.option_prices[best]
        if cell == AS_SEEN:
            return self.reader.pay_for_keeping(place)
        if cell & GONE:
            return price
        self.inferred += 1 if is_sure and not cell & UNSURE and (price or self.options > 1) else 0
        # Wear that has struck once in a field is likely to strike again.
        again = min(price, self.dearest) // 2
        self.dearest = max(self.dearest, price)
        return price - again

    def _closes(self, cell: int, place: int) -> bool:
        """Whether it would close a bracket, which opened too far back for the model to see."""
        if not self.pricer.trait(cell, TRAITS) & CLOSES:
            return False
        for earlier in range(place - 1, max(0, place - LONGEST_WORD) - 1, -1):
            if 0 <= cell - self.pricer.cells[self.reader.base + earlier] <= 1:
                return cell != self.pricer.cells[self.reader.base + earlier]
        return False

    def _reach(self, place: int, limit: int, step: int) -> int:
        """The cell that lies as many characters away as the model can see."""
        letters = 0
        while place != limit and letters < ORDER - 1:
            passed = self.reader.base + min(place, place + step)
            letters += 0 if self.pricer.cells[passed] & USED_UP else 1
            place += step
        return self.reader.base + place

    def _join(self, start: int) -> None:
        """Two surrogates are one character, and the pieces of one that is gone are one loss."""
        last = before = 0
        for place in range(self.reader.base + start, self.reader.base + self.end):
            cell = self.pricer.cells[place]
            seen = self.reader.seen[place - self.reader.base]
            self.reader.changes += 1 if cell & ~ESCAPED != seen & ~ESCAPED else 0
            if cell & USED_UP:
                continue
            if 0xD800 <= before < 0xDC00 and 0xDC00 <= cell < 0xE000:
                self.pricer.cells[last] = 0x10000 + (before - 0xD800 << 10) + cell - 0xDC00
                self.pricer.cells[place] = USED_UP
            elif (before & GONE or before == REPLACEMENT) and cell == REPLACEMENT | GONE:
                self.pricer.cells[place] = USED_UP
            last, before = place, cell
