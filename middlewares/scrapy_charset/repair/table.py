"""The table of costs: what a field gains, in bits, by being read back through each channel."""

import math
import unicodedata
from codecs import utf_32_le_decode
from zlib import crc32

from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels.layout import ESCAPED, FOUND_COLUMNS, STEPS_PER_BIT
from scrapy_charset.kernels.marks import Marks
from scrapy_charset.kernels.search import Lineup, Search
from scrapy_charset.kernels.walk import Walk
from scrapy_charset.kernels.wording import Wording
from scrapy_charset.model.channels import Channel, channels, rows
from scrapy_charset.model.text_model import USUAL_SIZE, PerThread, new_lattice
from scrapy_charset.model.ways import as_rows
from scrapy_charset.repair import recoding
from scrapy_charset.repair.entries import Entry, Prose, Reading, Row
from scrapy_charset.repair.lineup import DESTROYED, family_scripts, in_order, ways

# In characters, with no space or line end to cut at. A longer field is not searched.
LONGEST_FIELD = 1_000_000

# Mojibake that was normalised to NFD, as macOS does with the names of files.
_ACCENT_AND_SIGN = pattern("[\u0300-\u030a][\x80-\xbf\u0152-\u02dc\u2013-\u2122]")


class Searcher:
    """The kernels, with one field loaded."""

    def __init__(self, size: int = USUAL_SIZE) -> None:
        lattice, numbers = new_lattice(size), as_rows(ways().values())
        self.pricer = lattice.reader.pricer
        self.walk = Walk(lattice, Wording(lattice.reader, family_scripts()), numbers)
        self.search = Search(self.walk, numbers)
        destroyed = rows()["destroyed"]
        both = [c + (c.upper() if len(c.upper()) == 1 else c) for c in destroyed["stand_ins"]]
        self.marks = Marks(self.pricer, destroyed["marks"], "".join(both))
        self.out = memoryview(self.walk.out)

    def load(self, field: Prose, familiar: bytes, trust: float) -> None:
        text = field.text
        is_plain = not (field.has_escapes or field.escaped)
        if is_plain and unicodedata.is_normalized("NFD", text) and _ACCENT_AND_SIGN.search(text):
            text = unicodedata.normalize("NFC", text)
        self.walk.expect(familiar, int(trust * STEPS_PER_BIT + 0.5))
        self.pricer.load(text)
        for place in () if field.is_all_escaped else field.escaped:
            self.pricer.cells[place] |= ESCAPED

    def searched(self, field: Prose, lineup: Lineup) -> Row:
        row = []
        for number in range(self.search.search(lineup) if self.pricer.highest > 127 else 0):
            at = number * FOUND_COLUMNS
            channel, gain = channels()[self.search.found[at]], self.search.found[at + 1]
            evidence = (gain - self.search.found[at + 2]) / STEPS_PER_BIT
            entry = Entry(channel, gain / STEPS_PER_BIT, evidence, self.search.found[at + 3])
            if self.walk.trust:
                entry.evidence = -math.inf
            elif number == self.walk.kept_row:
                entry.reading = self.reading(field, channel)
            row.append(entry)
        return row

    def reading(self, field: Prose, channel: Channel) -> Reading:
        """The one that the walk has kept."""
        size = self.walk.edges[2 * self.walk.edge_count - 1]
        meant = utf_32_le_decode(self.out[:size], "surrogatepass", True)[0]
        parts = [] if field.has_escapes else [(field.text, meant)]
        start = first = 0
        for edge in range(self.walk.edge_count if field.has_escapes else 0):
            end, last = self.walk.edges[2 * edge], self.walk.edges[2 * edge + 1]
            parts.append((field.text[start:end], meant[first:last]))
            start, first = end, last
        reading = Reading(channel, parts)
        reading.inferred, reading.is_whole = self.walk.inferred, self.walk.is_whole
        return reading

    def may_be_recoded(self) -> bool:
        """Each recoding leaves controls, or what is beyond the alphabets and their punctuation."""
        return self.pricer.lowest < 0x06 or self.pricer.highest > 0x2122


_searcher = PerThread(Searcher)


def _loaded(field: Prose, familiar: bytes, trust: float) -> Searcher:
    size = len(field.text)
    searcher = _searcher.own if size <= USUAL_SIZE else Searcher(size)
    searcher.load(field, familiar, trust)
    return searcher


def costs(field: Prose, familiar: bytes = b"", first: Channel | None = None) -> Row:
    """The field's row. The search is quicker if its winner comes `first`."""
    searcher = _loaded(field, familiar, 0)
    is_faint = field.oddity <= searcher.pricer.prices.odd_evidence and not searcher.may_be_recoded()
    row = searcher.searched(field, in_order(None, first, is_faint))
    if searcher.may_be_recoded() and not (row and searcher.search.is_exact):
        row += _recoded(field, None)
    return row + _destroyed(searcher)


def costs_through(field: Prose, channel: Channel, familiar: bytes, trust: float) -> Row:
    """The channel's entry, if it loses less than `trust`."""
    searcher = _loaded(field, familiar, trust)
    if channel is DESTROYED:
        return _destroyed(searcher)
    if channel.run:
        return _recoded(field, channel) if searcher.may_be_recoded() else []
    return searcher.searched(field, in_order(channel, None, False))


def _recoded(field: Prose, only: Channel | None) -> Row:
    row = []
    for channel, gain, parts in recoding.readings(field.text, only):
        entry = Entry(channel, gain, gain, crc32(ascii(parts).encode()) + 1)
        entry.reading = Reading(channel, parts) if parts else None
        row.append(entry)
    return row


def _destroyed(searcher: Searcher) -> Row:
    bits = searcher.marks.gain_of(False) / STEPS_PER_BIT
    return [Entry(DESTROYED, bits, bits, searcher.marks.digest)] if bits > 0 else []


def gain_of_last_letters(field: Prose) -> float:
    """As that of the destroyed channel, if a mark at the end of a word can be a letter too."""
    return _loaded(field, b"", 0).marks.gain_of(True) / STEPS_PER_BIT


def reading_of(field: Prose, channel: Channel, trust: float) -> Reading:
    searcher = _loaded(field, b"", trust)
    searcher.walk.read(channels().index(channel))
    return searcher.reading(field, channel)


def familiar_letters(texts: list[str]) -> bytes:
    """For each letter, whether the texts have it. Empty if they have none beyond ASCII."""
    return _searcher.own.walk.letters_of("".join(texts))
