"""A field under repair."""

from scrapy_charset.decoding import LOST
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.model.channels import Channel
from scrapy_charset.repair.entries import Prose, Reading
from scrapy_charset.repair.screening import contenders, oddity_of


class Span:
    """`raw` is how it is now written, and `steps` how it came to that: each channel, with the text
    before and after it.

    The escapes in a `verbatim` one are the code's own business, and are not read. One
    `is_refused` if its best reading may not be written.
    """

    def __init__(self, received: str, syntax: Syntax, verbatim: bool = False) -> None:
        self.received, self.syntax, self.verbatim = received, syntax, verbatim
        self.steps: tuple[tuple[Channel, str, str], ...] = ()
        self.inferred = 0
        self.is_unreadable = self.is_refused = False
        self._write(received)

    def _write(self, raw: str) -> None:
        pieces = [raw] if self.verbatim else escapes.pieces_of(raw, self.syntax)
        text = raw if len(pieces) == 1 else "".join(pieces)
        self.raw, self.prose = raw, Prose(text, 0 if self.verbatim else oddity_of(text))
        if text is not raw and text != raw:
            self.prose.has_escapes = True
            if not text.isascii():
                self.prose.escaped = escapes.escaped_places(pieces)
                self.prose.is_all_escaped = raw.isascii() and bool(self.prose.escaped)

    def undo(self, reading: Reading) -> bool:
        """Whether the text has changed."""
        before = self.prose
        if before.has_escapes:
            self._write(escapes.rewrite(self.raw, self.syntax, reading.parts))
        else:
            self._write(reading.text)
        if self.prose.text == before.text:
            return False
        self.steps += ((reading.channel, before.text, self.prose.text),)
        self.inferred += reading.inferred
        return True

    def protect_restored_words(self) -> None:
        """If other words remain, these are sound, whatever has happened to those."""
        old, words = set(self.steps[-1][1].split(" ")), self.prose.text.split(" ")
        if "".join(old.intersection(words)).isascii():
            return
        places, start = set(self.prose.escaped), 0
        for word in words:
            if word not in old and not contenders(word):
                places.update([at for at, c in enumerate(word, start) if c > "\x7f"])
            start += len(word) + 1
        self.prose.escaped = sorted(places)

    def give_up(self) -> None:
        """Half a repair would destroy what someone else could still reverse."""
        self.is_unreadable, self.steps, self.inferred = True, (), 0
        self._write(self.received)

    def is_lost(self) -> bool:
        return self.is_unreadable or LOST in self.prose.text
