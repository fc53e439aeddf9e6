"""Walk the tokens of HTML or XML, and list the stretches that a person reads."""

import cython

from scrapy_charset.kernels import eights
from scrapy_charset.kernels.lines import Lines, Row
from scrapy_charset.kernels.tags import Tokeniser
from scrapy_charset.kernels.vocabulary import (
    ATTRIBUTE_NAME,
    CONTENT,
    DESCRIPTIVE,
    ELEMENT_NAME,
    END,
    END_TAG,
    ENTITY_VALUE,
    HIDDEN_ELEMENTS,
    IN_ATTRIBUTE,
    IN_HTML,
    IN_RAW_TEXT,
    IN_TEXT,
    JSON_SCRIPT,
    OPTION,
    PROSE_ATTRIBUTES,
    PURPOSES,
    RAW_TEXT,
    SCRIPT,
    START_TAG,
    TEXT,
    TITLE,
    TYPE,
    VALUE,
    VERBATIM,
    VERBATIM_ELEMENTS,
    WHOLE_VALUE,
)

JSON = b"json"


class Walker:
    """Its tokeniser and its lines read the same text."""

    def __init__(self, tags: Tokeniser, lines: Lines) -> None:
        self.tags, self.lines = tags, lines
        self.verbatim_end = self.unclosed = self.code_start = self.code_end = 0
        self.name_start = self.name_end = 0
        self.is_hidden = self.is_json = False

    def next_rows(self) -> list[Row]:
        """Empty at the end."""
        with cython.nogil:
            while not self.lines.is_full() and self._step():
                pass
        return self.lines.take()

    def _step(self) -> bool:
        if self.code_start < self.code_end:
            self._next_piece_of_code()
        elif self.tags.is_xml and self.tags.next_attribute():
            self._add_value(self.tags.attribute_start, self.tags.attribute_end, ATTRIBUTE_NAME)
        else:
            if self.tags.is_open and self.tags.name != VALUE:
                self.name_start, self.name_end = self.tags.name_start, self.tags.name_end
            token = self.tags.next()
            if token == END:
                return False
            if self.tags.is_xml:
                self._in_xml(token)
            else:
                self._in_html(token)
        return True

    def _in_xml(self, token: int) -> None:
        """A text stands under its element's name. Scrapy's `<value>` is a member of a list."""
        if token == TEXT:
            self._add_value(self.name_start, self.name_end, ELEMENT_NAME)
        elif token == ENTITY_VALUE:
            if self.lines.tells(self.tags.attribute_start, self.tags.attribute_end):
                self.lines.has_own_entities = True
            self._add_value(self.tags.attribute_start, self.tags.attribute_end, ATTRIBUTE_NAME)
        elif token == END_TAG and self.tags.name != VALUE:
            self.name_start = self.name_end = 0

    def _add_value(self, name_start: int, name_end: int, kind: int) -> None:
        if self.lines.tells(self.tags.start, self.tags.end):
            self.lines.add(name_start, name_end, kind, 0)
            self.lines.add(self.tags.start, self.tags.end, WHOLE_VALUE, IN_TEXT)

    def _in_html(self, token: int) -> None:
        start, end, name = self.tags.start, self.tags.end, self.tags.name
        verbatim = VERBATIM if start < self.verbatim_end else 0
        if token == START_TAG:
            self._in_start_tag()
        elif token == END_TAG:
            self.is_hidden = False
        elif token == TEXT and not self.is_hidden:
            self.lines.add_text(start, end, IN_HTML | verbatim, False)
        elif token != RAW_TEXT or name & HIDDEN_ELEMENTS:
            pass
        elif name != SCRIPT:
            syntax = IN_HTML if name == TITLE else IN_RAW_TEXT
            self.lines.add_text(start, end, syntax | verbatim, False)
        elif not self.is_json:
            self.code_start, self.code_end = start, end
        elif self.lines.tells(start, end):
            self.lines.add(start, end, JSON_SCRIPT, 0)

    def _in_start_tag(self) -> None:
        """Of two attributes with one name, the first counts."""
        seen, count, name = 0, self.lines.count, self.tags.name
        self.is_json = False
        while self.tags.next_attribute():
            start, end, attribute = self.tags.start, self.tags.end, self.tags.attribute & ~seen
            seen |= attribute
            if attribute & PROSE_ATTRIBUTES or (attribute == CONTENT and self._is_descriptive()):
                self.lines.add_text(start, end, IN_ATTRIBUTE, True)
            elif attribute == TYPE and name == SCRIPT:
                for place in range(start, end - 3):
                    self.is_json = self.is_json or self.tags.spells(place, JSON)
        if self.tags.is_cut:
            self.lines.count = count
        # The text of an option with no value is its value.
        self.is_hidden = self.tags.is_open and name == OPTION and not seen & VALUE
        may_open = self.tags.is_open and self.tags.place >= self.verbatim_end
        if may_open and name & VERBATIM_ELEMENTS & ~self.unclosed:
            end = self.tags.end_tag(name, self.tags.place)
            # An element that is never closed is a slip, and must not hide the rest of the page.
            if end == self.tags.size:
                self.unclosed |= name
            else:
                self.verbatim_end = end

    def _is_descriptive(self) -> bool:
        """The attribute that says what a `content` is may stand before it or after it."""
        if not self.lines.tells(self.tags.start, self.tags.end):
            return False
        place, self.tags.place = self.tags.place, self.tags.name_end
        is_descriptive = False
        while self.tags.next_attribute():
            if self.tags.attribute & PURPOSES and not is_descriptive:
                self.lines.addresses.end = self.tags.end
                is_descriptive = self.lines.addresses.follows(self.tags.end, DESCRIPTIVE) > 0
        self.tags.place, self.tags.is_in_tag = place, True
        return is_descriptive

    def _next_piece_of_code(self) -> None:
        """Between quotes and line ends, if it goes beyond ASCII."""
        start = end = eights.next_high(
            self.tags.body, self.tags.groups, self.code_start, self.code_end
        )
        if start < self.code_end:
            while start > self.code_start and self.tags.body[start - 1] not in b"\"'`\n":
                start -= 1
            while end < self.code_end and self.tags.body[end] not in b"\"'`\n":
                end += 1
            self.lines.add_text(start, end, IN_TEXT | VERBATIM, True)
        self.code_start = end
