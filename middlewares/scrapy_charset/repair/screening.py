"""Whether a body is worth tokenising. The scan lists its odd words, and those are searched."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from scrapy_charset.decoding import LOST, UTF8, decode, decoder_of, keeps_ascii
from scrapy_charset.document import Document, scan
from scrapy_charset.formats import escapes
from scrapy_charset.formats.escapes import Syntax
from scrapy_charset.kernels.layout import NO_TABLE, STEPS_PER_BIT
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.ways import table
from scrapy_charset.model.weights import DERIVED, prices, weights
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import lone_net_of
from scrapy_charset.repair.entries import Prose
from scrapy_charset.repair.lineup import DESTROYED
from scrapy_charset.repair.table import costs, costs_through

# Past these, it is quicker to tokenise the page than to look at the lines of a word.
REACH, MOST_LINES = 300, 8
LONG_FIELD, FEW_WORDS, SHORT_AND_ODD = 24, 4, 4 * STEPS_PER_BIT
_EDGE = re.compile('[<>"\n]')

Suspects = list[str] | None  # None if they are too many to list, or some bytes are not valid


def suspect_words(document: Document, encoding: str) -> Suspects:
    if encoding == UTF8 or (document.is_ascii and keeps_ascii(encoding)):
        return _read(document.as_utf8.odd_words, UTF8)
    if (decoder := table("decoders", decoder_of(encoding))) == NO_TABLE:
        return suspects_in(document.text(encoding))
    return _read(scan(document.body, decoder).odd_words, encoding)


def suspects_in(text: str) -> Suspects:
    return _read(scan(text.encode(errors="surrogatepass")).odd_words, UTF8)


def is_suspect(text: str, oddity: int) -> bool:
    """Whether a field needs the search. If it is long or hardly odd, a few odd words can tell."""
    if not oddity or oddity > (SHORT_AND_ODD if len(text) < LONG_FIELD else prices().decisive):
        return oddity > 0
    words = suspects_in(text)
    return words is None or len(words) > FEW_WORDS or may_be_damaged(words)


def _read(words: list[bytes] | None, encoding: str) -> Suspects:
    if not words:
        return None if words is None else []
    return decode(b"\n".join(words), encoding).split("\n")


def may_be_damaged(words: Suspects, whole: Callable[[], str] | None = None) -> bool:
    """Whether a channel stays in contention for one of them.

    If the `whole` text is at hand, such a word is searched again in its lines.
    """
    if words is None:
        return True
    close = []
    for word in filter(_contenders, words):
        if not whole or max(_contenders(word).values()) > 0:
            return True
        close.append(word)
    for word in close:
        lines = _lines_with(word, whole()) if whole else []
        if not 0 < len(lines) <= MOST_LINES:
            return True
        for line, channel in product(lines, _contenders(word)):
            row = costs_through(Prose(line), channel, b"", 0)
            # Its page can help it by its letters, and by other such words.
            has_help = channel is not DESTROYED or len(close) > 1
            if row and lone_net_of(row[0]) + weights()["familiar_letter"] * has_help > 0:
                return True
    return False


# The pages of a site have many of their odd words in common.
@lru_cache(maxsize=8192)
def _contenders(word: str) -> dict[Channel, float]:
    text = _unescaped(word)
    if LOST in text or certain.shows_damage(text):
        return {DESTROYED: math.inf}
    return {entry.channel: lone_net_of(entry) for entry in costs(Prose(text)) if entry.digest}


DERIVED.append(_contenders.cache_clear)


def _unescaped(raw: str) -> str:
    return escapes.read(raw.replace("\\\\u", "\\u"), Syntax.ANY)


def _lines_with(word: str, text: str) -> list[str]:
    """Empty if the word is too frequent."""
    lines: set[str] = set()
    end = 0
    for _ in range(MOST_LINES**2):
        if (start := text.find(word, end)) < 0:
            return list(map(_unescaped, lines))
        before, end = text[max(end, start - REACH) : start], start + len(word)
        lines.add(_EDGE.split(before)[-1] + word + _EDGE.split(text[end : end + REACH], 1)[0])
    return []
