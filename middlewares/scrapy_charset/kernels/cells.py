"""The rows and cells of CSV, in a text that has one byte for each character."""

from array import array

import cython

from scrapy_charset.kernels.cell_layout import (
    BACKSLASHED,
    BROKEN,
    DOUBLED,
    HOLDS_QUOTES,
    LITERAL,
    PLAIN,
    QUOTED,
    ROW,
)

ROWS_AT_ONCE = 1024
NUL, TAB, LF, CR, SPACE, QUOTE, BACKSLASH = 0, 9, 10, 13, 32, 34, 92


class Cells:
    """`width` is the usual number of cells, or 0. The rows before `place` have been given."""

    def __init__(self, data: bytes, delimiter: int, skips_spaces: bool, width: int) -> None:
        self.data, self.size = data, len(data)
        self.delimiter, self.skips_spaces, self.width = delimiter, skips_spaces, width
        self.place = self.swallowed_once = self.swallowed_twice = 0
        self.start = self.end = self.style = self.count = self.filled = 0
        self.is_open = self.has_escape = self.is_whole = self.has_line_end = False
        self.quoting = DOUBLED

    def next_rows(self, may_go_on: bool) -> "array[int]":
        """Rows that hold a value. If the text `may_go_on`, those that are surely whole."""
        found = array("q", bytes(8 * ROW * ROWS_AT_ONCE))
        rows, count = found, 0
        with cython.nogil:
            while self.place < self.size and count < ROW * ROWS_AT_ONCE:
                end = self._best_row(may_go_on)
                if end == self.place:
                    break
                if self.filled:
                    rows[count], rows[count + 1] = self.place, end
                    rows[count + 2], rows[count + 3] = self.quoting, self.filled
                    count += ROW
                self.place = end
        return found[:count]

    def _best_row(self, may_go_on: bool) -> int:
        r"""`"C:\",2` is as usual, so a row is read as MySQL's only if that fits better."""
        start, limit = self.place, self.size
        # After two open quotes have swallowed a line in vain, it is read alone. So time is linear.
        if start < self.swallowed_twice:
            limit = self._row(start, limit, LITERAL)
        end = reach = self._row(start, limit, DOUBLED)
        is_cut = self._is_cut(end)
        if self.has_escape:
            misfit = self._misfit()
            end = self._row(start, limit, BACKSLASHED)
            reach, is_cut = max(reach, end), is_cut or self._is_cut(end)
            if self._misfit() >= misfit:
                end = self._row(start, limit, DOUBLED)
        if may_go_on and is_cut:
            return start
        if not self.is_whole:
            end = self._row(start, limit, LITERAL if self.delimiter == TAB else BROKEN)
        if reach > end:
            self.swallowed_twice = max(self.swallowed_twice, min(self.swallowed_once, reach))
            self.swallowed_once = max(self.swallowed_once, reach)
        return start if may_go_on and self._is_cut(end) else end

    def _is_cut(self, end: int) -> bool:
        """A CR at the very end may have its LF still to come."""
        return end == self.size and not (self.has_line_end and self.data[end - 1] == LF)

    def _misfit(self) -> int:
        if not self.is_whole:
            return 3
        return 0 if self.count == self.width else 1 if self.count < self.width else 2

    def _row(self, place: int, limit: int, quoting: int) -> int:
        """Gives its end, or how far it was read."""
        self.quoting, self.count, self.filled, self.has_escape = quoting, 0, 0, False
        while True:
            place = self._cell(place, limit, quoting)
            self.count += 1
            if self.end > self.start:
                self.filled = self.count
            if place == limit or self.data[place] != self.delimiter:
                break
            place += 1
        if self.count == 1 and self._after_padding(self.start, self.end, True) == self.end:
            self.filled = 0
        end = place
        if end < limit and self.data[end] == CR:
            end += 1
        if end < limit and self.data[end] == LF:
            end += 1
        self.has_line_end = end > place
        self.is_whole = self.has_line_end or (end == limit and not self.is_open)
        return end

    def _cell(self, place: int, limit: int, quoting: int) -> int:
        """Gives what follows it. NULs, with which some programs pad a value, are no part of it."""
        has_quotes = quoting <= BACKSLASHED
        place = self._after_padding(place, limit, self.skips_spaces and has_quotes)
        self.is_open = False
        if has_quotes and place < limit and self.data[place] == QUOTE:
            return self._quoted(place + 1, limit, quoting)
        self.start, self.style = place, PLAIN
        while place < limit:
            byte = self.data[place]
            if byte == self.delimiter or (byte <= CR and (byte == LF or byte == CR)):  # noqa: SIM109
                break
            place += self._escape(place, limit, quoting) if byte == BACKSLASH else 1
        self.end = place
        while self.end > self.start and self.data[self.end - 1] == NUL:
            self.end -= 1
        return place

    def _quoted(self, place: int, limit: int, quoting: int) -> int:
        self.start, self.style = place, QUOTED
        while place < limit:
            byte = self.data[place]
            if byte == BACKSLASH:
                step = self._escape(place, limit, quoting)
                if step == 2 and self.data[place + 1] == QUOTE:
                    self.style = HOLDS_QUOTES
                place += step
            elif byte != QUOTE:
                place += 1
            elif quoting == DOUBLED and place + 1 < limit and self.data[place + 1] == QUOTE:
                self.style = HOLDS_QUOTES
                place += 2
            else:
                self.end = place
                return self._after_padding(place + 1, limit, True)
        self.end, self.is_open = place, True
        return place

    def _escape(self, place: int, limit: int, quoting: int) -> int:
        """How many characters the backslash here takes."""
        if place + 1 == limit:
            return 1
        byte = self.data[place + 1]
        if byte == QUOTE or byte == self.delimiter or byte == LF or byte == CR:  # noqa: SIM109
            self.has_escape = True
        return 2 if quoting == BACKSLASHED else 1

    def _after_padding(self, place: int, limit: int, has_spaces: bool) -> int:
        while place < limit and self.data[place] != self.delimiter:
            if not (self.data[place] == NUL or (has_spaces and self.data[place] == SPACE)):
                break
            place += 1
        return place

    def in_row(self, place: int, end: int, quoting: int) -> list[tuple[int, int, int]]:
        """The start and the end of each value, and how its cell is written."""
        found = []
        while True:
            place = self._cell(place, end, quoting)
            found.append((self.start, self.end, self.style))
            if place == end or self.data[place] != self.delimiter:
                return found
            place += 1

    def next_column(self, rows: "array[int]") -> "array[int]":
        """The same three numbers for the first cell of each row. The rows then start after it."""
        count = len(rows) // ROW
        found = array("q", bytes(24 * count))
        cells = found
        with cython.nogil:
            for row in range(count):
                end = rows[ROW * row + 1]
                place = self._cell(rows[ROW * row], end, rows[ROW * row + 2])
                cells[3 * row], cells[3 * row + 1] = self.start, self.end
                cells[3 * row + 2] = self.style
                has_more = place < end and self.data[place] == self.delimiter
                rows[ROW * row] = place + 1 if has_more else end
        return found
