"""What goes into the table of costs, and what comes out of it."""

from collections.abc import Sequence

from scrapy_charset.model.channels import Channel

Parts = list[tuple[str, str]]


class Prose:
    """A field as it is read, with the places of the characters beyond ASCII that were escaped.

    Those that an earlier layer has restored can count as such. Its `oddity` is 0 if it is sound.
    """

    def __init__(self, text: str, oddity: int) -> None:
        self.text, self.oddity = text, oddity
        self.escaped: Sequence[int] = ()
        self.has_escapes = self.is_all_escaped = False


class Reading:
    """`parts` cover a field, each as it is seen and as it was meant.

    One that `is_whole` has left no word as it was that the channel could have read.
    """

    def __init__(self, channel: Channel, parts: Parts) -> None:
        self.channel, self.parts = channel, parts
        self.text = "".join([meant for _, meant in parts])
        self.inferred, self.is_whole = 0, False


class Entry:
    """Entries with one `digest` change the same words alike. It is 0 if nothing is changed.

    The `evidence` is the gain, less what makes it doubtful. A gain that was taken on trust is none.
    The likeliest of the search has its `reading`, and so has each recoding that is safe to write.
    """

    def __init__(self, channel: Channel, gain: float, evidence: float, digest: int) -> None:
        self.channel, self.gain, self.evidence, self.digest = channel, gain, evidence, digest
        self.reading: Reading | None = None


Row = list[Entry]
