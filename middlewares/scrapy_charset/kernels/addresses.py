"""Where an address in running text ends, and whether a value has the form of one.

Escapes are read on the way, so that a text gives the same answers in every format.
"""

from scrapy_charset.kernels.vocabulary import (
    ADDRESS_ATTRIBUTES,
    EXTENSIONS,
    LONGEST_ADDRESS,
    NARROW,
)

HIGH_CHARACTER = 0xFF
LONGEST_NAME, LONGEST_SCHEME, LONGEST_PARAMETER, LONGEST_HOST_PART = 32, 16, 40, 63
# In a URL that ends as a file name does.
MOST_SPACES = 8

AMP, QUOT, APOS, LT, GT = b"amp;", b"quot;", b"apos;", b"lt;", b"gt;"
MAILTO, WWW, URL, ID = b"mailto ", b"www ", b"url ", b"id "


def is_letter(code: int) -> bool:
    return ord("a") <= code | 0x20 <= ord("z")


def is_in_word(code: int) -> bool:
    return is_letter(code) or ord("0") <= code <= ord("9") or code == ord("_")


def is_blank(code: int) -> bool:
    return code == 32 or 9 <= code <= 13


class Addresses:
    """The text is seen up to `end`."""

    def __init__(self, text: bytearray) -> None:
        self.text = text
        self.end = self.next = 0

    def at(self, place: int) -> int:
        return self.text[place] if 0 <= place < self.end else ord("\n")

    def read(self, place: int) -> int:
        """The character that is written here. `next` is the place after it."""
        code = self.at(place)
        self.next = place + 1
        if code == ord("&"):
            return self._reference(place + 1)
        if code != ord("\\"):
            return code
        code = self.at(place + 1)
        if code == ord("u"):
            return self._number(place + 2, 16, 4, ord("\\"))
        if code not in b"nrt\"'/\\":
            return ord("\\")
        self.next += 1
        return ord("\n") if code == ord("n") else ord(" ") if code in b"rt" else code

    def _reference(self, place: int) -> int:
        while self._spells(place, AMP):
            place += 4
        self.next = end = place
        if self.at(place) == ord("#"):
            if self.at(place + 1) in b"xX":
                code = self._number(place + 2, 16, 8, ord("&"))
            else:
                code = self._number(place + 1, 10, 8, ord("&"))
            self.next += 1 if self.at(self.next) == ord(";") else 0
            return code
        while end - place < LONGEST_NAME and is_in_word(self.at(end)):
            end += 1
        if end == place or self.at(end) != ord(";"):
            return ord("&")
        self.next = end + 1
        if self._spells(place, QUOT) or self._spells(place, APOS):
            return ord('"') if self.at(place) == ord("q") else ord("'")
        if self._spells(place, LT) or self._spells(place, GT):
            return ord("<") if self.at(place) == ord("l") else ord(">")
        return HIGH_CHARACTER

    def _number(self, start: int, base: int, most_digits: int, otherwise: int) -> int:
        code, place = 0, start
        while place - start < most_digits:
            digit = self.at(place)
            digit = (digit | 0x20) - ord("a") + 10 if is_letter(digit) else digit - ord("0")
            if not 0 <= digit < base or not is_in_word(self.at(place)):
                break
            code = code * base + digit
            place += 1
        if place == start:
            return otherwise
        self.next = place
        return NARROW[min(code, 0xFFFF)]

    def _spells(self, place: int, word: bytes) -> bool:
        same = 0
        while same < len(word) and self.at(place + same) == word[same]:
            same += 1
        return same == len(word)

    def follows(self, place: int, words: bytes) -> int:
        """The length of the word before the place, in any case, if it is one of these. Else 0."""
        index = len(words) - 1
        while index > 0:
            same = 1
            while same <= index and words[index - same] != ord(" "):
                code = self.at(place - same)
                if words[index - same] != (code | 0x20 if is_letter(code) else code):
                    break
                same += 1
            if same > index or words[index - same] == ord(" "):
                return same - 1
            index -= same
            while index > 0 and words[index] != ord(" "):
                index -= 1
        return 0

    def host_after(self, mark: int) -> int:
        """If the colon or the dot at this place shows a URL, where its host starts. Else 0."""
        if self.at(mark) == ord("."):
            is_www = self.at(mark - 1) == ord("w") and self.follows(mark, WWW) > 0
            return mark + 1 if is_www and not is_in_word(self.at(mark - 4)) else 0
        if self.at(mark) != ord(":") or not is_letter(self.at(mark - 1)):
            return 0
        if self.read(mark + 1) == ord("/") and self.read(self.next) == ord("/"):
            return self.next
        return mark + 1 if self.follows(mark, MAILTO) else 0

    def end_of_url(self, host: int, only_ascii: bool) -> int:
        return self._end_of_address(host, only_ascii, self._delimiter_before(host))

    def _delimiter_before(self, host: int) -> int:
        """The one that the URL opens right after, as in a row of a table. Else 0."""
        place = host - 1
        while host - place < LONGEST_NAME and self.at(place) not in b":.":
            place -= 1
        mark, place = place, place - 1
        while mark - place < LONGEST_SCHEME and is_letter(self.at(place)):
            place -= 1
        mark, place = place, place - 1
        while mark - place < LONGEST_NAME and is_in_word(self.at(place)):
            place -= 1
        if self.at(mark) == ord(";") and self.at(place - (self.at(place) == ord("#"))) == ord("&"):
            return 0  # it ends a character reference
        return self.at(mark) if self.at(mark) in b";,|" else 0

    def _end_of_address(self, place: int, only_ascii: bool, delimiter: int) -> int:
        """It ends with the quotes, brackets or delimiters that it stands in, as in SQL or BBCode.

        Once it has gone beyond ASCII, it also ends where another one starts.
        """
        depth = before = 0
        is_quoted = is_query = is_beyond = False
        while place < self.end:
            if is_beyond and self.host_after(place):
                break
            code = self.read(place)
            following = self.next
            if code <= 32 or code in b'<>"`\x7f' or (code > 127 and only_ascii):
                break
            if code == ord("'"):
                if not is_quoted and self._ends_string(following):
                    break
                is_quoted = not is_quoted and before in b"(=,"
            elif code in b"([{":
                depth += 1
            elif code in b")]}":
                if not depth:
                    break
                depth -= 1
            elif (code == ord("|") and not is_query) or (
                code == delimiter and not depth and self._starts_cell(following, delimiter)
            ):
                break
            is_query, is_beyond = is_query or code == ord("?"), is_beyond or code > 127
            place, before = following, code
        return place

    def _starts_cell(self, place: int, delimiter: int) -> bool:
        """After a delimiter. In a URL, `Paris,_Texas`, `a,b/c` and `news,12,title.html` go on."""
        if self.read(place) in b"_%+":
            return False
        is_plain = True
        code = self.read(place)
        while code > 32 and code != delimiter and code not in b'<>"':
            place = self.next
            if code in b"/=" or (code == ord(".") and self._marks_address(code, place)):
                return False
            is_plain = is_plain and code < 128 and code != ord("?")
            code = self.read(place)
        # Plain ASCII has nothing to repair, so what follows it decides.
        return not (is_plain and code == delimiter)

    def _ends_string(self, place: int) -> bool:
        """After an apostrophe. In a URL, `Rockin',_Rollin'` goes on."""
        return self.read(place) in b",;:)]}" and self.read(self.next) not in b"_/%"

    def end_of_argument(self, mark: int) -> int:
        """If `url(` or an attribute such as `href=` ends here, where its value does. Else 0."""
        if self.at(mark) == ord("("):
            return self._until(ord(")"), mark + 1) if self.follows(mark, URL) else 0
        length = self.follows(mark, ADDRESS_ATTRIBUTES)
        if not (length or is_in_word(self.at(mark - 3))):
            length = self.follows(mark, ID)
        # `Name=` starts a line of settings, not an attribute.
        if not length or (self.at(mark - length) ^ self.at(mark - 1)) & 0x20:
            return 0
        quote = self.read(mark + 1)
        place = self.next
        if quote not in b"\"'":
            return self._end_of_address(mark + 1, False, 0)
        # CSV and SQL write a quote twice, and so does an empty value.
        count = 1
        while self.read(place) == quote:
            place, count = self.next, count + 1
        code = self.read(place)
        if code == ord("/"):
            code = ord(">") if self.read(self.next) == ord(">") else code
        is_empty = count > 1 and (is_blank(code) or code == ord(">"))
        return place if is_empty else self._until(quote, place)

    def _until(self, closing: int, start: int) -> int:
        place = start
        while place - start < LONGEST_ADDRESS and self.at(place) != ord("\n"):
            if self.read(place) == closing:
                break
            place = self.next
        return place

    def is_whole(self, first: int) -> bool:
        """Whether all from here on is a path, a query, a file name or an e-mail address."""
        if self.end - first > LONGEST_ADDRESS:
            return False
        while first < self.end and is_blank(self.read(first)):
            first = self.next
        place = end = first
        spaces = blanks = last = 0
        is_marked = False
        while place < self.end:
            code = self.read(place)
            following = self.next
            if is_blank(code):
                blanks += 1 if code == ord(" ") else 2
            else:
                spaces += blanks
                if blanks and (blanks > 1 or spaces > MOST_SPACES or not self._has_scheme(first)):
                    return False
                if code in b"?&@." and place > first and not is_marked:
                    is_marked = self._marks_address(code, following)
                end, last, blanks = following, code, 0
            place = following
        if self._has_scheme(first) and self._has_short_extension(end):
            return True
        if spaces or end - first < 2:
            return False
        return is_marked or last == ord("/") or self._starts_as_path(first, end)

    def _has_scheme(self, start: int) -> bool:
        place = start
        while place - start < LONGEST_SCHEME and (
            is_letter(self.at(place)) or self.at(place) in b"+.-"
        ):
            place += 1
        if place - start < 2 or self.at(place) != ord(":"):
            return False
        return self.host_after(place) > place + 1

    def _has_short_extension(self, end: int) -> bool:
        letters = 0
        while letters < 3 and is_letter(self.at(end - 1 - letters)):
            letters += 1
        return letters == 3 and self.at(end - 4) == ord(".")

    def _marks_address(self, mark: int, start: int) -> bool:
        """Whether an extension, a host or a parameter follows the mark."""
        place = start
        if mark == ord("."):
            while is_in_word(self.at(place)):
                place += 1
            return 1 < place - start < 5 and self.follows(place, EXTENSIONS) > 0
        while is_in_word(self.at(place)) or self.at(place) in b"-[]":
            place += 1
        if mark == ord("@"):
            is_host = self.at(place) == ord(".") and is_in_word(self.at(place + 1))
            return is_host and 0 < place - start <= LONGEST_HOST_PART
        return self.at(place) == ord("=") and 0 < place - start <= LONGEST_PARAMETER

    def _starts_as_path(self, start: int, end: int) -> bool:
        place = start
        if self.at(start) == ord("?"):
            while place < end and self.at(place) != ord("="):
                place += 1
            return start + 1 < place < end
        while place - start < 2 and self.at(place) == ord("."):
            place += 1
        return self.read(place) == ord("/")
