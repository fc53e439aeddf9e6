"""The tokeniser for HTML and XML. It reads a byte for each character, and never goes back.

https://html.spec.whatwg.org/#tokenization and https://www.w3.org/TR/xml/#sec-documents
Like lxml, which spiders read pages with, it takes `<script/>` for empty and SVG for HTML.
"""

import cython

from scrapy_charset.kernels import eights
from scrapy_charset.kernels.vocabulary import (
    ATTRIBUTES,
    ELEMENTS,
    END,
    END_TAG,
    ENTITY,
    ENTITY_VALUE,
    HTML_ROOTS,
    META,
    NAMES,
    OTHER,
    PLAINTEXT,
    RAW_ELEMENTS,
    RAW_TEXT,
    SCRIPT,
    START_TAG,
    TEXT,
    VALUE,
)


def is_space(byte: int) -> bool:
    return byte <= 32 and byte in b" \t\n\f\r"


def is_letter(byte: int) -> bool:
    return ord("a") <= byte | 0x20 <= ord("z")


def ends_name(byte: int) -> bool:
    return byte <= ord(">") and byte in b" \t\n\f\r/>"


def ends_value(byte: int) -> bool:
    return byte == ord(">") or is_space(byte)


def lower(byte: int) -> int:
    return byte | 0x20 if ord("A") <= byte <= ord("Z") else byte


def places_of(group: int, byte: int) -> int:
    """Sets the high bit of each of eight bytes that is this one. The first byte is the lowest."""
    differences = group ^ ONES * byte
    return ~((differences & ~HIGH_BITS) + ONES * 0x7F | differences) & HIGH_BITS


def slot_of(first: int, last: int, length: int) -> int:
    return ((first & 31) * 37 + (last & 31) * 5 + length) & 255


def _hash_table() -> bytes:
    """Each slot has a name's number, counted from 1."""
    slots = bytearray(256 + len(NAMES))
    for number, name in enumerate(NAMES, 1):
        slots[slots.index(0, slot_of(name[0], name[len(name) - 1], len(name)))] = number
    return bytes(slots)


ONES = 0x0101010101010101
HIGH_BITS = 0x8080808080808080
SLOTS = _hash_table()
SPELLINGS = b"".join([name.ljust(16) for name in NAMES])
CDATA, CHARSET, XML = b"[cdata[", b"charset", b"xml "


class Tokeniser:
    """After `next()`, `start` and `end` are those of a text, and `name` is the bit of a tag's name.

    After `next_attribute()`, they are those of its value, and `attribute` is the bit of its name.
    `groups` is the body by eight bytes. HTML's prescan sees tags even in scripts.
    """

    def __init__(self, body: bytes, groups: memoryview, is_xml: bool, is_prescan: bool) -> None:
        self.body, self.groups, self.size = body, groups, len(body)
        self.is_xml, self.is_prescan = is_xml, is_prescan
        self.place = self.start = self.end = self.name = self.name_start = self.name_end = 0
        self.attribute = self.attribute_start = self.attribute_end = 0
        self.root_start = self.root_end = 0
        self.is_in_tag = self.is_open = self.is_cut = False

    def next_charset_meta(self, limit: int) -> tuple[int, int] | None:
        """The span of the next meta tag that mentions a charset, if it starts before `limit`."""
        with cython.nogil:
            start = self._next_charset_meta(min(limit, self.size))
        return (start, self.place) if start >= 0 else None

    def attributes(self) -> list[tuple[int, int, int, int]]:
        """The spans of each name and value, if the body starts inside a tag."""
        found = []
        self.is_in_tag = True
        while self.next_attribute():
            found.append((self.attribute_start, self.attribute_end, self.start, self.end))
        return found

    def _next_charset_meta(self, limit: int) -> int:
        likely = self._likely_meta(self.place, limit)
        while likely < limit:
            if self.next() == START_TAG and self.name_start - 1 == likely:
                self.finish_tag()
                return likely
            self.finish_tag()
            if self.place > likely:
                likely = self._likely_meta(self.place, limit)
        return -1

    def _likely_meta(self, place: int, limit: int) -> int:
        """Looks ahead without tokenising, which takes ten times as long."""
        while place < limit:
            if not place & 7:
                place = max(place, self._group_with_m(place >> 3, limit >> 3) * 8 - 1)
            is_meta = self.at(place) == ord("<") and self.is_named(place + 1, META)
            if is_meta and not self._is_other_meta(place + 5):
                return place
            place += 1
        return limit

    def _is_other_meta(self, place: int) -> bool:
        """Whether the tag plainly ends with no mention of a charset."""
        quote = 0
        while place < self.size and self.body[place] != ord("<"):
            byte = self.body[place]
            if byte == ord(">"):
                return not quote
            if byte in b"\"'" and quote in (0, byte):
                quote ^= byte
            elif byte in b"hH" and self.spells(place - 1, CHARSET):
                break
            place += 1
        return False

    def _group_with_m(self, index: int, end: int) -> int:
        """The first with an `m` after a `<`."""
        before = 0
        while index < end:
            opens = places_of(self.groups[index], ord("<"))
            if (opens << 8 | before >> 56) & places_of(self.groups[index] | ONES * 0x20, ord("m")):
                break
            before = opens
            index += 1
        return index

    def next(self) -> int:
        self.finish_tag()
        place = self.start = self.place
        if self.is_open:
            self.is_open = False
            if self.name & RAW_ELEMENTS and not (self.is_xml or self.is_prescan):
                self.place = self.end = self._end_of_raw_text(place)
                return RAW_TEXT
        while place < self.size and not self._starts_markup(place):
            place = self.find(ord("<"), place + 1)
        if place > self.start:
            self.place = self.end = place
            return TEXT
        if place == self.size:
            return END
        second = self.body[place + 1]
        if self._starts_name(second):
            self._read_name(place + 1, ELEMENTS if self.root_end else ELEMENTS | HTML_ROOTS)
            self.is_open = True
            if not self.root_end:
                self.root_start, self.root_end = self.name_start, self.name_end
                self.is_xml = self.is_xml and not self.name & HTML_ROOTS
            return START_TAG
        if second == ord("/") and self._starts_name(self.at(place + 2)):
            self._read_name(place + 2, VALUE if self.is_xml else 0)
            return END_TAG
        if second == ord("!") and self.at(place + 2) == self.at(place + 3) == ord("-"):
            self.place = self._end_of_comment(place + 4)
        elif self.is_xml and second == ord("!"):
            return self._declaration(place + 2)
        elif self.is_xml and second == ord("?") and not self.spells(place + 2, XML):
            self.place = min(self.size, self._closing(ord("?"), 1, place + 2) + 2)
        else:
            self.place = min(self.size, self.find(ord(">"), place) + 1)
        return OTHER

    def _starts_markup(self, place: int) -> bool:
        if self.body[place] != ord("<"):
            return False
        second = self.at(place + 1)
        if second == ord("/"):
            return place + 2 < self.size
        return self._starts_name(second) or second in b"!?"

    def _starts_name(self, byte: int) -> bool:
        return is_letter(byte) or (self.is_xml and (byte > 127 or byte in b"_:"))

    def _read_name(self, place: int, wanted: int) -> None:
        self.name_start = place
        while place < self.size and not ends_name(self.body[place]):
            place += 1
        self.place = self.name_end = place
        self.name = self._bit_of(self.name_start, place, wanted) if wanted else 0
        self.is_in_tag = True

    def finish_tag(self) -> None:
        while self.is_in_tag:
            self.next_attribute()

    def next_attribute(self) -> bool:
        if not self.is_in_tag:
            return False
        place = self.place
        while place < self.size and ends_name(self.body[place]) and self.body[place] != ord(">"):
            place += 1
        if place == self.size or self.body[place] == ord(">"):
            if place > self.place and self.body[place - 1] == ord("/"):
                self.is_open = False
            self.is_in_tag, self.is_cut = False, place == self.size
            self.place = min(self.size, place + 1)
            return False
        self.attribute_start = place
        place += 1
        while (
            place < self.size and self.body[place] != ord("=") and not ends_name(self.body[place])
        ):
            place += 1
        self.start = self.end = self.place = self.attribute_end = place
        self.attribute = self._bit_of(self.attribute_start, place, ATTRIBUTES)
        place = self._after_spaces(place)
        if self.at(place) == ord("="):
            self._read_value(self._after_spaces(place + 1))
        return True

    def _read_value(self, place: int) -> None:
        quote = self.at(place)
        if quote in b"\"'":
            self.start, self.end = place + 1, self.find(quote, place + 1)
            self.place = min(self.size, self.end + 1)
        else:
            self.start = place
            while place < self.size and not ends_value(self.body[place]):
                place += 1
            self.place = self.end = place

    def _end_of_comment(self, start: int) -> int:
        """In HTML, `<!-->` is whole, and `--!>` ends a comment too."""
        place = self.find(ord(">"), start)
        while place < self.size:
            last = place - 1
            if not self.is_xml and self.body[last] == ord("!") and last - 2 >= start:
                last -= 1
            is_end = self.body[last] == self.body[last - 1] == ord("-")
            if is_end and (last > start or not self.is_xml):
                return place + 1
            place = self.find(ord(">"), place + 1)
        return place

    def _closing(self, byte: int, count: int, start: int) -> int:
        """Where one or two of this byte stand before a `>`."""
        place = self.find(ord(">"), start + count)
        while place < self.size and not self.body[place - 1] == self.body[place - count] == byte:
            place = self.find(ord(">"), place + 1)
        return place - count if place < self.size else place

    def _declaration(self, place: int) -> int:
        """A doctype ends at its `[`, so that the declarations in it are tokens of their own."""
        if self.spells(place, CDATA):
            self.start, self.end = place + 7, self._closing(ord("]"), 2, place + 7)
            self.place = min(self.size, self.end + 3)
            return TEXT
        self._read_name(place, ENTITY)
        is_entity = self.name == ENTITY
        place = self.attribute_start = self._after_spaces(self.place)
        while (
            place < self.size and not ends_name(self.body[place]) and self.body[place] != ord("[")
        ):
            place += 1
        self.is_in_tag, self.attribute_end = False, place
        if not (is_entity or self.root_end) and self._bit_of(
            self.attribute_start, place, HTML_ROOTS
        ):
            self.is_xml = False
        place = self._after_spaces(place)
        is_entity = is_entity and self.at(place) in b"\"'"
        while place < self.size and self.body[place] not in b">[":
            if self.body[place] in b"\"'":
                self._read_value(place)
                place = self.place
            else:
                place += 1
        self.place = min(self.size, place + 1)
        return ENTITY_VALUE if is_entity else OTHER

    def _end_of_raw_text(self, place: int) -> int:
        if self.name == SCRIPT:
            return self._end_of_script(place)
        return self.size if self.name == PLAINTEXT else self.end_tag(self.name, place)

    def _end_of_script(self, place: int) -> int:
        """Within `<!--` and `-->`, a script may write a script, whose end tag is not its own."""
        is_escaped = is_nested = False
        while place < self.size:
            if self.body[place] == ord("<"):
                second = self.at(place + 1)
                if second == ord("/") and self.is_named(place + 2, SCRIPT):
                    if not is_nested:
                        break
                    is_nested = False
                elif second == ord("!") and self.at(place + 2) == self.at(place + 3) == ord("-"):
                    is_escaped = True
                elif is_escaped and self.is_named(place + 1, SCRIPT):
                    is_nested = True
            elif self.body[place] == ord(">") and self.at(place - 1) == self.at(place - 2) == ord(
                "-"
            ):
                is_escaped = is_nested = False
            place = place + 1 if is_escaped else self.find(ord("<"), place + 1)
        return place

    def end_tag(self, name: int, place: int) -> int:
        """Where the next end tag of this name starts, or else the size."""
        place = self.find(ord("<"), place)
        while place < self.size:
            if self.at(place + 1) == ord("/") and self.is_named(place + 2, name):
                break
            place = self.find(ord("<"), place + 1)
        return place

    def is_named(self, start: int, name: int) -> bool:
        end = start
        while is_letter(self.at(end)):
            end += 1
        return end > start and ends_name(self.at(end)) and self._bit_of(start, end, name) != 0

    def _bit_of(self, start: int, end: int, wanted: int) -> int:
        """That of the name here, if it is one of those that are wanted. Else 0."""
        length = end - start
        if not 0 < length < 16:
            return 0
        slot = slot_of(self.body[start], self.body[end - 1], length)
        while SLOTS[slot]:
            number = SLOTS[slot] - 1
            slot += 1
            if not wanted >> number & 1:
                continue
            same = 0
            while same < length and lower(self.body[start + same]) == SPELLINGS[16 * number + same]:
                same += 1
            if same == length and SPELLINGS[16 * number + same] == ord(" "):
                bit = 1
                return bit << number
        return 0

    def spells(self, place: int, word: bytes) -> bool:
        same = 0
        while same < len(word) and lower(self.at(place + same)) == word[same]:
            same += 1
        return same == len(word)

    def find(self, byte: int, place: int) -> int:
        """Its next place, or else the size."""
        index, skipped = place >> 3, 8 * (place & 7)
        while index < len(self.groups):
            found = places_of(self.groups[index], byte) >> skipped << skipped
            if found:
                return 8 * index + eights.first_of(found)
            index, skipped = index + 1, 0
        place = max(place, 8 * index)
        while place < self.size and self.body[place] != byte:
            place += 1
        return min(place, self.size)

    def _after_spaces(self, place: int) -> int:
        while is_space(self.at(place)):
            place += 1
        return place

    def at(self, place: int) -> int:
        return self.body[place] if 0 <= place < self.size else 0
