"""Split running text into fields: its lines, less their addresses."""

from array import array

import cython

from scrapy_charset.kernels.addresses import Addresses
from scrapy_charset.kernels.vocabulary import (
    FIELD,
    IN_HTML,
    IN_JSON,
    IN_RAW_TEXT,
    LIKE_ADDRESS,
    NARROW,
    OPEN_URL,
    RUNNING_TEXT,
    USUAL_LENGTH,
    VERBATIM,
)

# Rows are handed over in batches, so that memory does not grow with their number. Past a batch,
# there is room for a last row from each attribute of a tag.
BATCH, SPARE_ROWS = 128, 16

# In ASCII without one of these, no damage can be seen.
IS_TELLING = bytes([byte > 127 or byte in b"&?\\\x1a\0" for byte in range(256)])
MAY_BREAK = bytes([byte in b"\n\\&:.=(<>" for byte in range(256)])
HIGH_BYTES = 0xFF00FF00FF00FF00

Row = tuple[int, int, int, int]


def is_gap(before: int, after: int) -> bool:
    """Not a space that may have been a byte of the garbled character before it."""
    return not (0xC2 <= before <= 0xF0 or after == ord(" ") or 0x80 <= after <= 0xBF)


class Lines:
    """Its `text` holds a byte for each character that was loaded."""

    def __init__(self, text: bytearray) -> None:
        self.text = memoryview(text)
        self.addresses = Addresses(text)
        self.rows = array("q", bytes(32 * (BATCH + SPARE_ROWS)))
        self.count = 0
        self.has_own_entities = False

    def load(self, groups: memoryview, place: int) -> None:
        """Each group is four units of UTF-16, of which the first is the lowest."""
        with cython.nogil:
            text, narrow = self.text, NARROW
            for index in range(len(groups)):
                group = groups[index]
                if group & HIGH_BYTES or not 0 <= place < len(text) - 3:
                    for _ in range(4):
                        if place < len(text):
                            text[place] = narrow[group & 0xFFFF]
                        place += group & 0xFC00 != 0xD800  # a pair has one place
                        group >>= 16
                else:
                    text[place], text[place + 1] = group & 0xFF, group >> 16 & 0xFF
                    text[place + 2], text[place + 3] = group >> 32 & 0xFF, group >> 48
                    place += 4

    def split(self, start: int, end: int, style: int, is_value: bool) -> list[Row]:
        """The first fields. If they are not all, the last row says how to go on."""
        with cython.nogil:
            self.add_text(start, end, style, is_value)
        return self.take()

    def is_like_address(self, start: int, end: int) -> bool:
        self.addresses.end = end
        return self.addresses.is_whole(start)

    def end_of_url(self, host: int, end: int, only_ascii: bool) -> int:
        self.addresses.end = end
        with cython.nogil:
            return self.addresses.end_of_url(host, only_ascii)

    def take(self) -> list[Row]:
        count, self.count = self.count, 0
        return [
            (self.rows[at], self.rows[at + 1], self.rows[at + 2], self.rows[at + 3])
            for at in range(0, 4 * count, 4)
        ]

    def is_full(self) -> bool:
        return self.count >= BATCH

    def add(self, start: int, end: int, kind: int, style: int) -> None:
        at = 4 * self.count
        self.rows[at], self.rows[at + 1] = start, end
        self.rows[at + 2], self.rows[at + 3] = kind, style
        self.count += 1

    def tells(self, place: int, end: int) -> bool:
        while place < end and not IS_TELLING[self.text[place]]:
            place += 1
        return place < end

    def add_text(self, start: int, end: int, style: int, is_value: bool) -> None:
        """A value may be an address as a whole."""
        self.addresses.end = end
        if not self.tells(start, end):
            start = end
        elif is_value and self.addresses.is_whole(start):
            self.add(start, end, LIKE_ADDRESS, style)
            start = end
        while start < end and not self.is_full():
            start = self._add_line(start, end, style)
        if start < end:
            self.add(start, end, RUNNING_TEXT, style)

    def _add_line(self, start: int, end: int, style: int) -> int:
        """Gives the start of the next. A long one is cut, so that each part is judged by itself."""
        place = start
        length = before = gap = following = host = 0
        while place < end:
            if gap and length >= 2 * USUAL_LENGTH:
                place = following = gap
                break
            code, after = self.text[place], place + 1
            if MAY_BREAK[code]:
                if code in b":.":
                    following = host = self.addresses.host_after(place)
                else:
                    following = self._after_break(place, style)
                if following:
                    break
                code = self.addresses.read(place)
                after = self.addresses.next
            elif length >= USUAL_LENGTH and not gap and code == ord(" "):
                gap = after if is_gap(before, self.addresses.read(after)) else 0
            # Its length is the same in every format, although CSV writes a quote twice.
            length += code != ord('"')
            place, before = after, code
        if self.tells(start, place):
            self.add(start, place, FIELD, style)
        if host:
            following = self.addresses.end_of_url(host, True)
            if self.addresses.read(following) > 127:
                self.add(host, end, OPEN_URL, style)
                return end
        return following if following else end

    def _after_break(self, place: int, style: int) -> int:
        """If what starts here is to be left out, where it ends. Else 0."""
        byte = self.text[place]
        if byte in b"=(":
            return self.addresses.end_of_argument(place)
        if byte == ord("&"):
            return self._after_own_entity(place) if self.has_own_entities else 0
        syntax = style & ~VERBATIM
        if byte in b"<>":  # in `<title>` and `<noframes>`, tags are text, but still part sentences
            return place + 1 if syntax in (IN_HTML, IN_RAW_TEXT) else 0
        is_json = syntax == IN_JSON
        if byte == ord("\\") and not (is_json and self.addresses.at(place + 1) == ord("n")):
            return 0
        while place < self.addresses.end:
            if self.text[place] in b" \t\n\v\f\r":
                place += 1
            elif (
                is_json and self.text[place] == ord("\\") and self.addresses.at(place + 1) in b"nrt"
            ):
                place += 2
            else:
                break
        return place

    def _after_own_entity(self, place: int) -> int:
        """An XML document may declare entities whose names go beyond ASCII, and need them so."""
        is_beyond = False
        place += 1
        while self.addresses.at(place) not in b" \t\n\r&;<":
            is_beyond = is_beyond or self.text[place] > 127
            place += 1
        return place + 1 if is_beyond and self.addresses.at(place) == ord(";") else 0
