"""The table of costs: what a field gains, in bits, by being read back through each channel."""

import math
import re
import unicodedata
from array import array
from codecs import utf_32_le_decode
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from scrapy_charset.formats.patterns import pattern
from scrapy_charset.kernels import layout
from scrapy_charset.kernels.layout import FOUND_COLUMNS, STEPS_PER_BIT
from scrapy_charset.kernels.marks import Marks
from scrapy_charset.kernels.search import Search
from scrapy_charset.kernels.walk import Walk
from scrapy_charset.kernels.wording import Wording
from scrapy_charset.model.channels import Channel, channels, rows
from scrapy_charset.model.text_model import USUAL_SIZE, cells_of, new_lattice, per_thread
from scrapy_charset.model.ways import as_rows
from scrapy_charset.model.weights import steps
from scrapy_charset.repair import recoding
from scrapy_charset.repair.lineup import DESTROYED, family_scripts, in_order, ways
from scrapy_charset.repair.recoding import Parts

# In characters, with no space or line end to cut at. A longer field is not searched.
LONGEST_FIELD = 1_000_000

_MARK = re.compile("|".join(map(re.escape, rows()["destroyed"]["marks"])))
# Mojibake that was normalised to NFD, as macOS does with the names of files.
_ACCENT_AND_SIGN = pattern("[\u0300-\u030a][\x80-\xbf\u0152-\u02dc\u2013-\u2122]")


class Prose(NamedTuple):
    """A field as it is read, with the places of the characters beyond ASCII that were escaped.

    Those that an earlier layer has restored can count as such.
    """

    text: str
    escaped: Sequence[int] = ()
    has_escapes: bool = False
    is_all_escaped: bool = False


class Reading(NamedTuple):
    """`parts` cover a field, each as it is seen and as it was meant.

    One that `is_whole` has left no word as it was that the channel could have read.
    """

    channel: Channel
    parts: Parts
    inferred: int = 0
    is_whole: bool = False

    @property
    def text(self) -> str:
        return "".join([meant for _, meant in self.parts])


class Entry(NamedTuple):
    """Entries with one `digest` change the same words alike. It is 0 if nothing is changed.

    The `evidence` is the gain, less what makes it doubtful. A gain that was taken on trust is none.
    The likeliest of the search has its `reading`, and so has each recoding that is safe to write.
    """

    channel: Channel
    gain: float
    evidence: float
    digest: int
    reading: Reading | None = None


class _Kernels:
    def __init__(self, size: int = USUAL_SIZE) -> None:
        lattice, numbers = new_lattice(size), as_rows(ways().values())
        self.walk = Walk(lattice, Wording(lattice.reader, family_scripts()), numbers)
        self.search = Search(self.walk, numbers)
        destroyed = rows()["destroyed"]
        both = "".join(
            [c + (c.upper() if len(c.upper()) == 1 else c) for c in destroyed["stand_ins"]]
        )
        self.marks = Marks(lattice.reader.pricer, cells_of(destroyed["marks"]), cells_of(both))
        self.found = memoryview(array("q", bytes(8 * FOUND_COLUMNS * len(channels()))))
        self.out, self.edges = memoryview(self.walk.out), memoryview(self.walk.edges)

    def reading(self, field: Prose, text: str, channel: Channel) -> Reading:
        count = self.walk.edge_count
        meant = utf_32_le_decode(self.out[: self.edges[2 * count - 1]], "surrogatepass", True)[0]
        parts = [(field.text, meant)]
        if field.has_escapes:
            edges = [0, 0, *self.edges[: 2 * count]]
            ends = pairwise(zip(edges[::2], edges[1::2], strict=True))
            parts = [(text[a:b], meant[c:d]) for (a, c), (b, d) in ends]
        return Reading(channel, parts, self.walk.inferred, self.walk.is_whole)


_usual_kernels = per_thread(_Kernels)


def _prepared(field: Prose, familiar: bytes, trust: float) -> tuple[_Kernels, str, memoryview]:
    text = field.text
    if (
        not (field.has_escapes or field.escaped)
        and _ACCENT_AND_SIGN.search(text)
        and unicodedata.is_normalized("NFD", text)
    ):
        text = unicodedata.normalize("NFC", text)
    kernels = _usual_kernels() if len(text) <= USUAL_SIZE else _Kernels(len(text))
    kernels.walk.expect(familiar, steps(trust))
    cells = cells_of(text)
    if field.escaped and not field.is_all_escaped:
        cells = memoryview(bytearray(cells)).cast("i")
        for place in field.escaped:
            cells[place] |= layout.ESCAPED
    return kernels, text, cells


def costs(
    field: Prose,
    familiar: bytes = b"",
    only: Channel | None = None,
    trust: float = 0,
    first: Channel | None = None,
) -> list[Entry]:
    """The field's row, for all channels or `only` one. It has those that lose less than `trust`.

    The search is quicker if its winner comes `first`.
    """
    kernels, text, cells = _prepared(field, familiar, trust)
    row = []
    if (not only or only in ways()) and not text.isascii():
        count = kernels.search.search(cells, in_order(only, first), kernels.found)
        found = kernels.found[: count * FOUND_COLUMNS].tolist()
        for number in range(count):
            way, gain, doubt, digest = found[number * FOUND_COLUMNS : (number + 1) * FOUND_COLUMNS]
            channel, is_kept = channels()[way], number == kernels.walk.kept_row
            evidence = -math.inf if trust else (gain - doubt) / STEPS_PER_BIT
            reading = kernels.reading(field, text, channel) if is_kept and not trust else None
            row.append(Entry(channel, gain / STEPS_PER_BIT, evidence, digest, reading))
    is_explained = any(entry.channel.common for entry in row) and kernels.search.is_exact
    if (not only or only.run) and not is_explained and _may_be_recoded(text):
        row += _recoded(text, only)
    has_mark = only in (None, DESTROYED) and _MARK.search(text)
    if has_mark and (bits := kernels.marks.gain_of(cells, False) / STEPS_PER_BIT) > 0:
        row.append(Entry(DESTROYED, bits, bits, kernels.marks.digest))
    return row


def gain_of_last_letters(field: Prose) -> float:
    """As that of the destroyed channel, if a mark at the end of a word can be a letter too."""
    kernels, _, cells = _prepared(field, b"", 0)
    return kernels.marks.gain_of(cells, True) / STEPS_PER_BIT


def _may_be_recoded(text: str) -> bool:
    """Each recoding leaves controls, or characters beyond the alphabets and their punctuation."""
    return min(text, default=" ") < "\x06" or max(text, default=" ") > "\u2122"


def _recoded(text: str, only: Channel | None) -> Iterator[Entry]:
    for channel, gain, parts in recoding.readings(text, only):
        reading = parts and Reading(channel, parts)
        yield Entry(channel, gain, gain, crc32(ascii(parts).encode()) + 1, reading or None)


def reading_of(field: Prose, channel: Channel, trust: float = 0) -> Reading:
    kernels, text, cells = _prepared(field, b"", trust)
    kernels.walk.read(cells, in_order(channel)[0])
    return kernels.reading(field, text, channel)


def familiar_letters(texts: Iterable[str]) -> bytes:
    """For each letter, whether the texts have it. Empty if they have none beyond ASCII."""
    letters = [ord(c) for c in set("".join(texts).lower()) if not c.isascii() and c.isalpha()]
    found = bytearray(layout.ALPHABET_SIZE)
    for code in letters:
        found[min(code, layout.ALPHABET_SIZE) % layout.ALPHABET_SIZE] = 1
    return bytes(found) if letters else b""
