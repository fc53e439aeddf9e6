"""What a word costs as text. The word lies in `cells`, from `start` to `end`.

A known word pays for each letter given the four before it, and for each shape (case, digit, mark)
given the two before it. A word in an unknown language pays for its letters without their accents,
given two, and then for each accent. A drawn word, such as a formula, pays by the character.
A sum that passes its `bound` is left unfinished, and says only that.
"""

from array import array
from collections.abc import Mapping

import cython

from scrapy_charset.kernels.layout import (
    ALPHABETS,
    ALPHABETS_END,
    ANY_LANGUAGE,
    ANY_WORDS,
    AS_REPAIRED,
    AS_WRITTEN,
    BASE_COST,
    CODE,
    COLUMNS,
    COST_OFFSET,
    DEPOSIT_SHIFT,
    DEPOSIT_UNIT,
    ENDLESS,
    FINGERPRINT_SHIFT,
    FIRST_CASE,
    GONE,
    IS_CAPITAL,
    IS_IDEOGRAPH,
    KNOWN_SLOTS,
    KNOWN_WORDS,
    LAST_CODE,
    LATIN,
    LETTER,
    LETTER_BITS,
    LONE_COST,
    LONGEST_WORD,
    NO_PLAIN_LETTER,
    NO_SCRIPT,
    ORDER,
    PLAIN_LETTER,
    RARITY,
    SCRIPT,
    SHAPE,
    START_OF_TEXT,
    TRAITS,
    UNKNOWN_LANGUAGE,
    USED_UP,
)
from scrapy_charset.kernels.prices import Prices

ALL_BITS = 0xFFFFFFFFFFFFFFFF
MIXER = 0x9E3779B97F4A7C15
HISTORY = ALL_BITS >> 64 - LETTER_BITS * (ORDER - 1)


def gram_key(history: int, letter: int, order: int, family: int) -> int:
    """`history` holds the letters before this one, the latest in its lowest bits."""
    key = history & (HISTORY >> LETTER_BITS * (ORDER - order))
    key = (key * MIXER + (letter << 8 | family << 3 | order)) & ALL_BITS
    return ((key ^ key >> 32) * MIXER) & ALL_BITS


def bucket_of(key: int) -> int:
    return key >> 46


def home_of(key: int, homes: int) -> int:
    """A key's slot, before the offset of its bucket is added."""
    return (key >> 21 & 0xFFFFFF) * homes >> 24


def fingerprint_of(key: int) -> int:
    return key >> 6 & 0x7FFF


def is_space(cell: int) -> bool:
    """U+001A is no space: it stands for a letter that was destroyed."""
    return cell <= 32 and cell != 0x1A


def is_filler(cell: int) -> bool:
    """A soft hyphen, the stroke that stretches an Arabic word, or a point of a Hebrew letter."""
    return cell & CODE == 0xAD or cell & CODE == 0x640 or is_point(cell)


def is_point(cell: int) -> bool:
    return 0x5B0 <= cell & CODE <= 0x5C2 and cell & CODE != 0x5BE


def with_cell(digest: int, cell: int) -> int:
    """A short hash, by which equal texts are known."""
    return ((digest + cell + 1) * MIXER & ALL_BITS) >> 17


class Pricer:
    def __init__(self, model: Mapping[str, memoryview], prices: Prices, size: int) -> None:
        self.prices = prices
        self.characters = model["characters"]
        self.shape_costs = model["shape_costs"]
        self.case_of_shape = model["case_of_shape"]
        self.script_costs = model["script_costs"]
        self.homoglyphs = model["homoglyphs"]
        self.offsets = model["offsets"]
        self.grams = model["grams"]
        self.shapes = len(self.case_of_shape)
        self.scripts = round(len(self.script_costs) ** 0.5)
        self.homes = len(self.grams) - (1 << 16)
        self.cells = array("i", bytes(4 * (size + LONGEST_WORD)))
        self.known = array("q", bytes(16 * KNOWN_SLOTS))
        self.script = START_OF_TEXT
        self.stem = self.length = self.lowest = self.highest = 0
        self.has_accents = self.is_mixed = False

    def load(self, text: str) -> None:
        """Into the first cells. Notes its `length`, and its `lowest` and `highest` code."""
        place = lowest = highest = 0
        for character in text:
            self.cells[place] = code = ord(character)
            lowest, highest = min(lowest, code) if place else code, max(highest, code)
            place += 1
        self.length, self.lowest, self.highest = place, lowest, highest

    def cost_of(self, text: str, family: int) -> int:
        """Of whole words in the languages that the model knows."""
        self.load(text)
        with cython.nogil:
            self.script = START_OF_TEXT
            return self.words(0, self.length, family, KNOWN_WORDS, ENDLESS)

    def trait(self, cell: int, column: int) -> int:
        return self.characters[min(cell & CODE, LAST_CODE) * COLUMNS + column]

    def word_end(self, start: int, end: int) -> int:
        while start < end and not is_space(self.cells[start]):
            start += 1
        return start

    def words(self, start: int, end: int, family: int, leeway: int, bound: int) -> int:
        """They follow a word in `script`, and leave it as that of the last."""
        total = 0
        while start < end and total <= bound:
            stop = self.word_end(start, end)
            if stop > start:
                total += self.enter(self.script_of(start, stop))
                total += self.word(start, stop, family, leeway, bound - total)
            else:
                total += self.prices.double_space
            start = stop + 1
        return total

    def script_of(self, start: int, end: int) -> int:
        for place in range(start, end):
            script = self.trait(self.cells[place], SCRIPT)
            if script and not self.cells[place] & USED_UP:
                return script
        return NO_SCRIPT

    def change_of_script(self, before: int, after: int) -> int:
        return self.script_costs[before * self.scripts + after] if before and after else 0

    def enter(self, script: int) -> int:
        cost = self.change_of_script(self.script, script)
        if script:
            self.script = script
        return cost

    def word(self, start: int, end: int, family: int, leeway: int, bound: int) -> int:
        """The cheapest way to write it, of those that the `leeway` allows."""
        best = self.drawn(start, end) if leeway >= ANY_WORDS else ENDLESS
        best += self.prices.guest_word if family != ANY_LANGUAGE else 0
        return min(best, self._recalled(start, end, family, leeway, min(best, bound)))

    def _recalled(self, start: int, end: int, family: int, leeway: int, bound: int) -> int:
        """Words are repeated, and many ways read a word alike, so its cost is remembered.

        One that is only known to pass a bound is noted as the least cost that does, plus a half.
        """
        key = with_cell(self.prices.edition, (family << 2 | leeway) << 32)
        for place in range(start, end):
            key = with_cell(key, self.cells[place])
        slot = 2 * (key & KNOWN_SLOTS - 1)
        halves = self.known[slot + 1]
        if self.known[slot] != key or (halves & 1 and halves >> 1 <= bound):
            cost = self._in_languages(start, end, family, leeway, bound)
            halves = 2 * cost if cost <= bound else 2 * (bound + 1) + 1
            self.known[slot], self.known[slot + 1] = key, halves
        return min(halves >> 1, bound + 1)

    def _in_languages(self, start: int, end: int, family: int, leeway: int, bound: int) -> int:
        shapes = self._shapes(start, end, False)
        best = shapes + self._letters(start, family, bound - shapes)
        is_mixed = self.is_mixed
        price = self.prices.odd_word if leeway == AS_REPAIRED else 0
        if family != ANY_LANGUAGE:
            price += self.prices.guest_word
            paid = price + shapes
            best = min(best, paid + self._letters(start, ANY_LANGUAGE, min(best, bound) - paid))
        if leeway == KNOWN_WORDS:
            return best
        paid = price + self.prices.unknown_word
        paid += self._shapes(start, end, True) if self.has_accents else shapes
        best = min(best, paid + self._letters(start, UNKNOWN_LANGUAGE, min(best, bound) - paid))
        first = 0 if leeway == AS_WRITTEN else 1  # Latin is the first
        for alphabet in range(first, ALPHABETS if is_mixed and end - start <= LONGEST_WORD else 0):
            best = min(best, self._in_alphabet(start, end, alphabet, family, min(best, bound)))
        return best

    def _in_alphabet(self, start: int, end: int, alphabet: int, family: int, bound: int) -> int:
        """As a word in which some letters were typed as those of another alphabet."""
        script = self.trait(self.homoglyphs[0x41 * ALPHABETS + alphabet], SCRIPT)
        spare = len(self.cells) - LONGEST_WORD - start
        for place in range(start, end):
            cell = self.cells[place]
            if self.trait(cell, SCRIPT) not in (NO_SCRIPT, script) and not cell & USED_UP:
                cell = self.homoglyphs[min(cell & CODE, ALPHABETS_END - 1) * ALPHABETS + alphabet]
                if not cell:
                    return ENDLESS
            self.cells[spare + place] = cell
        price = self.prices.homoglyph
        return price + self.spelled(spare + start, spare + end, family, bound - price)

    def spelled(self, start: int, end: int, family: int, bound: int) -> int:
        shapes = self._shapes(start, end, False)
        return shapes + self._letters(start, family, bound - shapes)

    def _shapes(self, start: int, end: int, without_accents: bool) -> int:
        """All that is the same in every language. It comes first, as it needs no n-grams."""
        self.stem = min(end, self._without_possessive(start, end))
        total = self.prices.possessive if self.stem < end else 0
        in_word = self.has_accents = self.is_mixed = False
        script = NO_SCRIPT
        shape = self.trait(32, SHAPE)
        case = FIRST_CASE
        for place in range(start, self.stem + 1):
            cell = self.cells[place] if place < self.stem else 32
            if cell & USED_UP:
                continue
            if in_word and is_filler(cell) and self._is_within_word(place):
                total += self.prices.soft_hyphen
                continue
            row = min(cell & CODE, LAST_CODE) * COLUMNS
            if in_word and self.characters[row + PLAIN_LETTER] == NO_PLAIN_LETTER:
                self.has_accents = True
                if without_accents:
                    continue
            following = self.characters[row + SHAPE]
            total += self.shape_costs[(case * self.shapes + shape) * self.shapes + following]
            case, shape = self.case_of_shape[shape], following
            own = self.characters[row + SCRIPT]
            if own:
                if script and own != script:
                    total += self.change_of_script(script, own)
                    total += self.prices.script_inside_word if in_word else 0
                    self.is_mixed = True
                script = own
            in_word = self.characters[row + LETTER] != 0
            total += 0 if in_word else self.characters[row + BASE_COST]
        return total

    def _letters(self, start: int, family: int, bound: int) -> int:
        """Of the word whose shapes were priced last."""
        total = deposit = history = 0
        order = 1  # of the longest n-gram that ended at the letter before
        in_word = False
        for place in range(start, self.stem + 1):
            if total - deposit > bound:
                break
            cell = self.cells[place] if place < self.stem else 32
            if cell & USED_UP or (in_word and is_filler(cell) and self._is_within_word(place)):
                continue
            row = min(cell & CODE, LAST_CODE) * COLUMNS
            letter = self.characters[row + LETTER]
            if letter and family == UNKNOWN_LANGUAGE:
                plain = self.characters[row + PLAIN_LETTER]
                if plain == NO_PLAIN_LETTER and in_word:
                    total += max(self.prices.accent, self.characters[row + RARITY] // 2)
                    continue
                total += self.prices.accent if plain != letter else 0
                letter = plain
            if letter and cell & GONE:
                total += self.prices.gone_letter - deposit
                order = deposit = 0
            elif letter or in_word:
                order = min(order + 1, ORDER)
                entry = self._entry(gram_key(history, letter, order, family))
                while not entry and order > 1:
                    order -= 1
                    entry = self._entry(gram_key(history, letter, order, family))
                deposit = (entry >> DEPOSIT_SHIFT & 63) * DEPOSIT_UNIT
                total += (entry & 1023) - COST_OFFSET if entry else 0
                if letter:
                    total += self.characters[row + BASE_COST]
                    total += 0 if entry else self.prices.unseen_letter
                else:
                    order = 1
            history = (history << LETTER_BITS & HISTORY) | (letter & (1 << LETTER_BITS) - 1)
            in_word = letter != 0
        return total

    def _without_possessive(self, start: int, end: int) -> int:
        if end - start < 4 or self.cells[end - 1] | 0x20 != 0x73:
            return end
        end -= 2
        while end > start + 1 and self.cells[end] == USED_UP:
            end -= 1
        is_possessive = self.cells[end] in (0x27, 0x2019) and self.trait(
            self.cells[end - 1], LETTER
        )
        return end if is_possessive else ENDLESS

    def _entry(self, key: int) -> int:
        entry = self.grams[home_of(key, self.homes) + self.offsets[bucket_of(key)]]
        return entry if entry >> FINGERPRINT_SHIFT == fingerprint_of(key) else 0

    def _is_within_word(self, place: int) -> bool:
        """After a capital beyond ASCII, a soft hyphen is more often a byte of misread UTF-8."""
        before = self.cells[place - 1]
        if is_point(self.cells[place]):  # a letter has two at most
            letter = self.cells[place - 2] if is_point(before) and place > 1 else before
            return 0x5D0 <= letter & CODE <= 0x5EA
        if self.cells[place] & CODE != 0xAD and self.trait(before, SCRIPT) == LATIN:
            return False
        if before & CODE > 127 and self.trait(before, TRAITS) & IS_CAPITAL:
            return False
        return place + 1 < self.stem and self.trait(self.cells[place + 1], LETTER) != 0

    def drawn(self, start: int, end: int) -> int:
        """A line repeats a character, and a list of letters counts upwards, also across spaces."""
        before = self.cells[start - 2] & CODE if start > 1 else 0
        second = third = fourth = 0
        total = self.prices.drawn_word
        if before > 127 and 0 < (self.cells[start] & CODE) - before <= 3:
            total = 0
        for place in range(start, end):
            if not self.cells[place] & USED_UP:
                code = self.cells[place] & CODE
                if code == before or (before > 127 and 0 < code - before <= 3):
                    total += self.prices.foreseen_character
                else:
                    is_recent = code > 127 and code in (second, third, fourth)
                    total += (
                        self.prices.recent_character if is_recent else self.trait(code, LONE_COST)
                    )
                script, last = self.trait(code, SCRIPT), self.trait(before, SCRIPT)
                if place > start and (script == LATIN) != (last == LATIN) and script and last:
                    total += self.prices.script_inside_word
                before, second, third, fourth = code, before, second, third
        return total

    def usual(self, start: int, end: int) -> int:
        """What good text of this length costs."""
        total = self.prices.usual_word
        for place in range(start, end):
            if not self.cells[place] & USED_UP:
                is_ideograph = self.trait(self.cells[place], TRAITS) & IS_IDEOGRAPH
                total += self.prices.usual_ideograph if is_ideograph else self.prices.usual_letter
        return total

    def digest(self, digest: int, start: int, end: int) -> int:
        for place in range(start, end):
            if not self.cells[place] & USED_UP:
                digest = with_cell(digest, self.cells[place])
        return digest
