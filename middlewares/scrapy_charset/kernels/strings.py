"""The strings of JSON, whole or broken, in a text that has one byte for each character."""

from array import array

import cython

FOUND_AT_ONCE = 1024
# Below this depth, values count as standing under the deepest key that is known.
DEEPEST = 128
# Keys that were seen are kept in a table of this size. One that was pushed out is new again.
SLOTS = 512
LF, SPACE, QUOTE, COMMA, COLON, UNKNOWN, BACKSLASH = 10, 32, 34, 44, 58, 63, 92
OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT = 91, 93, 123, 125


class Strings:
    """Keys get numbers as they come, and 0 is the document's. `?` stands for any rare character.

    If it `counts_places`, each place in a list has a key too.
    """

    def __init__(self, data: bytes, counts_places: bool) -> None:
        self.data, self.size, self.counts_places = data, len(data), counts_places
        self.place = self.depth = self.key = self.last_key = self.count = 0
        # For each open bracket: its key, and the place reached in its list, or -1 in an object.
        self.holders = array("q", bytes(16 * (DEEPEST + 1)))
        self.holders[1] = -1
        # For each slot: a key's number, its holder, its start and its length.
        self.seen = array("q", bytes(32 * SLOTS))
        self.found = array("q")

    def next_strings(self) -> "array[int]":
        """Three numbers for each: its key, its start and its end.

        A new key has ~holder for the first. A place in a list has -1 for a start, then its index.
        """
        found = array("q", bytes(24 * (min(FOUND_AT_ONCE, self.size) + 2)))
        self.found, self.count = found, 0
        with cython.nogil:
            while self.place < self.size and self.count < 3 * FOUND_AT_ONCE:
                byte = self.data[self.place]
                self.place += 1
                level = 2 * min(self.depth, DEEPEST)
                if byte == QUOTE:
                    self._string(level)
                elif byte == OPEN_LIST or byte == OPEN_OBJECT:  # noqa: SIM109
                    self._open(level, byte == OPEN_LIST)
                elif byte == CLOSE_LIST or byte == CLOSE_OBJECT:  # noqa: SIM109
                    self.key, self.depth = self.holders[level], max(self.depth - 1, 0)
                elif byte == COMMA and self.holders[level + 1] >= 0:
                    self.holders[level + 1] += 1
        return found[: self.count]

    def _open(self, level: int, is_list: bool) -> None:
        self._enter_place(level)
        self.depth += 1
        if self.depth <= DEEPEST:
            self.holders[level + 2], self.holders[level + 3] = self.key, 0 if is_list else -1

    def _string(self, level: int) -> None:
        start = self.place
        end = self._end_of_string(start)
        self.place = end + (end < self.size and self.data[end] == QUOTE)
        while self.place < self.size and self.data[self.place] <= SPACE:
            self.place += 1
        if self.place < self.size and self.data[self.place] == COLON:
            self.key = self._member(self.holders[level], start, end)
        else:
            self._enter_place(level)
            self._add(self.key, start, end)

    def _end_of_string(self, place: int) -> int:
        """A line that opens an object ends it too, so that one cut line does not upset the rest."""
        while place < self.size:
            byte = self.data[place]
            if byte == QUOTE:
                break
            if byte == BACKSLASH and place + 1 < self.size and self.data[place + 1] != LF:
                place += 1
            elif byte == LF and place + 1 < self.size and self.data[place + 1] == OPEN_OBJECT:
                break
            place += 1
        return place

    def _enter_place(self, level: int) -> None:
        if self.counts_places and self.holders[level + 1] >= 0:
            self.key = self._new_key(self.holders[level], -1, self.holders[level + 1])

    def _member(self, holder: int, start: int, end: int) -> int:
        mixed = holder
        for place in range(start, end):
            mixed = (31 * mixed + self.data[place]) & 0xFFFFFFF
        slot = 4 * (mixed % SLOTS)
        if not (
            self.seen[slot] and self.seen[slot + 1] == holder and self._is_at(slot, start, end)
        ):
            self.seen[slot], self.seen[slot + 1] = self._new_key(holder, start, end), holder
            self.seen[slot + 2], self.seen[slot + 3] = start, end - start
        return self.seen[slot]

    def _is_at(self, slot: int, start: int, end: int) -> bool:
        if self.seen[slot + 3] != end - start:
            return False
        for place in range(start, end):
            byte = self.data[place]
            if byte == UNKNOWN or byte != self.data[self.seen[slot + 2] + place - start]:
                return False
        return True

    def _new_key(self, holder: int, start: int, end: int) -> int:
        self._add(~holder, start, end)
        self.last_key += 1
        return self.last_key

    def _add(self, key: int, start: int, end: int) -> None:
        self.found[self.count], self.found[self.count + 1] = key, start
        self.found[self.count + 2] = end
        self.count += 3
