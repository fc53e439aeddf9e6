"""A field under repair."""

from itertools import accumulate
from typing import NamedTuple

from scrapy_charset.decoding import LOST
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.model.channels import Channel
from scrapy_charset.repair.screening import may_be_damaged
from scrapy_charset.repair.table import Prose, Reading


class Undone(NamedTuple):
    channel: Channel
    before: str
    after: str
    inferred: int


class Span:
    """`raw` is how it is now written, and `steps` how it came to that.

    The escapes in a `verbatim` one are the code's own business, and are not read. One
    `is_refused` if its best reading may not be written.
    """

    __slots__ = (
        "is_refused",
        "is_unreadable",
        "prose",
        "raw",
        "received",
        "steps",
        "syntax",
        "verbatim",
    )

    def __init__(self, received: str, syntax: Syntax, verbatim: bool = False) -> None:
        self.received, self.syntax, self.verbatim = received, syntax, verbatim
        self.steps: tuple[Undone, ...] = ()
        self.is_unreadable = self.is_refused = False
        self._write(received)

    def _write(self, raw: str) -> None:
        self.raw, text = raw, raw if self.verbatim else escapes.read(raw, self.syntax)
        if text == raw:
            self.prose = Prose(text)
        else:
            places = () if text.isascii() else escapes.escaped_places(raw, self.syntax)
            self.prose = Prose(text, places, True, raw.isascii() and bool(places))

    def undo(self, reading: Reading) -> bool:
        """Whether the text has changed."""
        before = self.prose
        if before.has_escapes:
            self._write(escapes.rewrite(self.raw, self.syntax, reading.parts))
        else:
            self._write(reading.text)
        if self.prose.text == before.text:
            return False
        self.steps += (Undone(reading.channel, before.text, self.prose.text, reading.inferred),)
        return True

    def protect_restored_words(self) -> None:
        """If other words remain, these are sound, whatever has happened to those."""
        text, old = self.prose.text, set(self.steps[-1].before.split(" "))
        words = text.split(" ")
        if any(word in old and not word.isascii() for word in words):
            starts = accumulate([len(word) + 1 for word in words], initial=0)
            restored = (
                (start, word)
                for start, word in zip(starts, words, strict=False)
                if word not in old and not may_be_damaged([word])
            )
            places = [
                at for start, word in restored for at, c in enumerate(word, start) if c > "\x7f"
            ]
            self.prose = self.prose._replace(escaped=sorted({*self.prose.escaped, *places}))

    def give_up(self) -> None:
        """Half a repair would destroy what someone else could still reverse."""
        self.is_unreadable, self.steps = True, ()
        self._write(self.received)

    @property
    def is_lost(self) -> bool:
        return self.is_unreadable or LOST in self.prose.text
