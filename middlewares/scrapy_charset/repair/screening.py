"""Whether a text is worth a full search. The scan lists its odd words, and those are searched."""

import math
from functools import lru_cache
from itertools import product

from scrapy_charset.decoding import LOST, UTF8, decode, decoder_of, keeps_ascii
from scrapy_charset.document import Document, Scan, scan, scanners
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.kernels.layout import NO_TABLE, STEPS_PER_BIT
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.ways import table
from scrapy_charset.model.weights import DERIVED, weights
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import lone_net_of
from scrapy_charset.repair.entries import Prose
from scrapy_charset.repair.lineup import DESTROYED
from scrapy_charset.repair.table import costs, costs_through

# Past these, it is quicker to tokenise the page than to look at the lines of a word.
REACH, MOST_LINES = 300, 24
LONG_FIELD, FEW_WORDS, SHORT_AND_ODD = 24, 4, 4 * STEPS_PER_BIT
_EDGES = bytes.maketrans(b'<>"', b"\n\n\n")


class Suspects:
    """The odd `words` of a text. They are None if there are too many, or bytes are not valid."""

    def __init__(self, scanned: Scan, encoding: str) -> None:
        self._scanned, self._encoding, words = scanned, encoding, scanned.odd_words
        if words:
            self.words: list[str] | None = decode(b"\n".join(words), encoding).split("\n")
        else:
            self.words = None if words is None else []

    def has_contender(self) -> bool:
        """Whether a channel stays in contention for one of them."""
        return self.words is None or any(map(contenders, self.words))

    def may_be_damaged(self) -> bool:
        """A word with a contender is searched again in its lines, unless it gains by itself."""
        if self.words is None:
            return True
        close = []
        for number, word in enumerate(self.words):
            if nets := contenders(word):
                if max(nets.values()) > 0:
                    return True
                close.append((number, nets))
        for number, nets in close:
            if not 0 < len(lines := self._lines_with(number)) <= MOST_LINES:
                return True
            for line, channel in product(lines, nets):
                row = costs_through(Prose(line, 0), channel, b"", 0)
                # Its page can help it by its letters, and by other such words.
                has_help = channel is not DESTROYED or len(close) > 1
                if row and lone_net_of(row[0]) + weights()["familiar_letter"] * has_help > 0:
                    return True
        return False

    def _lines_with(self, number: int) -> list[str]:
        """Empty if the words are too frequent."""
        body, _, words, sightings = self._scanned
        size, found = len(words[number]) if words else 0, memoryview(sightings).cast("q")
        lines = set()
        for index in range(0, len(found), 2):
            if found[index] == number:
                start, end = found[index + 1], found[index + 1] + size
                before = _rest_of_line(body[max(0, start - REACH) : start][::-1])[::-1]
                lines.add(before + body[start:end] + _rest_of_line(body[end : end + REACH]))
        return [_unescaped(decode(line, self._encoding)) for line in lines]


def _rest_of_line(data: bytes) -> bytes:
    """A long one is cut at a space, which is never a part of a character."""
    line = data.translate(_EDGES).partition(b"\n")[0]
    return line if len(line) < REACH else line.rpartition(b" ")[0]


def suspects_of(document: Document, encoding: str) -> Suspects:
    if encoding == UTF8 or (document.is_ascii and keeps_ascii(encoding)):
        return Suspects(document.as_utf8, UTF8)
    if (decoder := table("decoders", decoder_of(encoding))) == NO_TABLE:
        return suspects_in(document.text(encoding))
    return Suspects(scan(document.body, decoder), encoding)


def suspects_in(text: str) -> Suspects:
    return Suspects(scan(text.encode(errors="surrogatepass")), UTF8)


def oddity_of(field: str) -> int:
    """0 if it needs no search. Otherwise the evidence of its oddest pair, in steps.

    If it is long or hardly odd, a few odd words can tell.
    """
    scanner = scanners.own
    oddity = scanner.oddity(field)
    if not oddity or not scanner.is_valid or scanner.count > FEW_WORDS:
        return oddity
    if oddity <= (SHORT_AND_ODD if len(field) < LONG_FIELD else scanner.prices.decisive):
        for word in scanner.odd_words:
            if contenders(word.decode(errors="replace")):
                return oddity
        return 0
    return oddity


# The pages of a site have many of their odd words in common.
@lru_cache(maxsize=8192)
def contenders(word: str) -> dict[Channel, float]:
    """The channels that stay in contention for a word by itself, each with its net."""
    text = _unescaped(word)
    if LOST in text or certain.shows_damage(text):
        return {DESTROYED: math.inf}
    row = costs(Prose(text, scanners.own.oddity(text)))
    return {entry.channel: lone_net_of(entry) for entry in row if entry.digest}


DERIVED.append(contenders.cache_clear)


def _unescaped(raw: str) -> str:
    return escapes.read(raw.replace("\\\\u", "\\u"), Syntax.ANY)
