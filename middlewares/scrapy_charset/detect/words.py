"""A block of bytes as words, each of which is UTF-8, damaged UTF-8, or in another encoding."""

import re
from collections.abc import Set
from itertools import compress, pairwise
from operator import not_

import numpy as np

from scrapy_charset.decoding import LOST, UTF8, decode
from scrapy_charset.document import BLOCK, DELIMITERS

# A stretch this long with no delimiter is not text with words in it.
LONGEST_BLOCK = 2 * BLOCK

# The Unicode Standard, table 3-7.
UTF8_CHARACTER = (
    rb"[\xc2-\xdf][\x80-\xbf]"
    rb"|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]"
    rb"|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}"
)
UNFINISHED_CHARACTER = re.compile(
    rb"[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}"
)
# Four CJK or Thai characters in a row, which no legacy text spells by chance.
UNSPACED_UTF8 = re.compile(
    rb"[\xe0\xe3-\xed][\x80-\xbf]{2}(?:[\xe0\xe2-\xed\xef][\x80-\xbf]{2}){3,}+"
)
# No more bad bytes than this are strays, each of which must be plausible, rather than a block.
MOST_STRAYS = 3
# In text decoded with surrogateescape, the bytes that were not UTF-8.
ESCAPED_BYTES = re.compile("([\udc80-\udcff]+)")

# With this many good characters to each bad byte, a word is UTF-8 whatever they are.
DAMAGED_WORD = 4

_IS_DELIMITER = bytes(byte in DELIMITERS for byte in range(256))
# Quotes and dashes are on any page: one without its last byte, or without its first.
_PART_OF_PUNCTUATION = re.compile(rb"\xe2\x80|\x80[\x93\x94\x98-\x9e\xa2\xa6]")
_NOT_LEADS = bytes(range(0xC2))
_CAPITALS = bytes.maketrans(bytes(range(0xE2, 0xF2)), bytes(range(0xC2, 0xD2)))
_LOWERED_LEAD = re.compile(rb"[\xe2-\xf1](?=[\x80-\xbf](?![\x80-\xbf]))")
_LOWERED_IN_WORD = re.compile(rb"[a-z][\xe3-\xe5][\x80-\xbf][a-z]")
_CJK_LEADS = frozenset(range(0xE3, 0xEE))
_DECODED_BEYOND_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")


class Words:
    """The words that hold a high byte. Each keeps the delimiter on either side, as context."""

    def __init__(self, block: bytes) -> None:
        self.block = block
        self.padded = b" %b " % (block if len(block) <= LONGEST_BLOCK else b"")
        data = np.frombuffer(self.padded, np.uint8)
        delimiters = np.frombuffer(self.padded.translate(_IS_DELIMITER), bool).nonzero()[0]
        high = data > 127
        after = delimiters.searchsorted((high[1:] > high[:-1]).nonzero()[0] + 1)
        after = after[np.diff(after, prepend=0).nonzero()]
        self.starts: list[int] = delimiters[after - 1].tolist()
        self.ends: list[int] = (delimiters[after] + 1).tolist()
        plain = self.padded.replace(b"\0", b" ")
        self._read([plain[start:end] for start, end in zip(self.starts, self.ends, strict=True)])
        if UNSPACED_UTF8.search(b" ".join(compress(self.raw, map(not_, self.is_valid)))):
            self._split_joined_words()

    def _read(self, raw: list[bytes]) -> None:
        self.raw = raw
        self.as_utf8 = b"\0".join(raw).decode("utf-8", "surrogateescape").split("\0") if raw else []
        self.is_valid = [not found for found in map(ESCAPED_BYTES.search, self.as_utf8)]

    def _split_joined_words(self) -> None:
        """Scripts without spaces can change encoding with no delimiter in between."""
        pieces: list[tuple[int, int, bytes]] = []
        for start, word, text in zip(self.starts, self.raw, self.as_utf8, strict=True):
            cuts = [1, len(word) - 1]
            if sum(map(len, ESCAPED_BYTES.findall(text))) > MOST_STRAYS:
                cuts = sorted(
                    {*cuts, *(edge for run in UNSPACED_UTF8.finditer(word) for edge in run.span())}
                )
            for a, b in pairwise(cuts):
                piece = word if len(cuts) == 2 else b" %b " % word[a:b]
                pieces += [(start + a - 1, start + b + 1, piece)] * (not piece.isascii())
        self.starts, self.ends, raw = (list(column) for column in zip(*pieces, strict=True))
        self._read(raw)

    def decoded(self, indices: list[int], encoding: str) -> list[str]:
        if not indices:
            return []
        return decode(b"\0".join([self.raw[i] for i in indices]), encoding).split("\0")

    def valid_text(self) -> str:
        return "".join(
            [word for word, valid in zip(self.as_utf8, self.is_valid, strict=True) if valid]
        )


def unescaped(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def familiar_leads(utf8_text: str) -> frozenset[int]:
    """The first bytes of the page's own characters: a cut character starts with one of them."""
    leads = {0xC3, *utf8_text.encode().translate(None, _NOT_LEADS)}
    leads |= {lead ^ 1 for lead in leads if lead < 0xE0}  # an alphabet spans two leads
    return frozenset(leads | _CJK_LEADS if leads & _CJK_LEADS else leads)


def is_lower_cased(data: bytes) -> bool:
    """Whether bytes are UTF-8, some of which was put in lower case as if it were Latin-1."""
    is_utf8 = LOST not in decode(
        _LOWERED_LEAD.sub(lambda lead: lead[0].translate(_CAPITALS), data), UTF8
    )
    return is_utf8 and _LOWERED_IN_WORD.search(data) is not None


def is_cut(piece: bytes, leads: Set[int]) -> bool:
    """Whether undecodable bytes are what is left of a character like the page's others."""
    if _PART_OF_PUNCTUATION.fullmatch(piece):
        return True
    return piece[0] in leads and UNFINISHED_CHARACTER.fullmatch(piece) is not None


def is_foreign(word: str, leads: Set[int]) -> bool:
    """Whether a word that is not valid UTF-8 is in another encoding, rather than damaged."""
    decoded = _DECODED_BEYOND_ASCII.findall(word)
    pieces = ESCAPED_BYTES.findall(word)
    if not decoded:
        # A lone byte inside a word is a legacy letter; text is cut at the end of one.
        may_be_cut = len(pieces) == 1 and (len(pieces[0]) > 1 or word[:-1].endswith(pieces[0]))
        return not (may_be_cut and is_cut(unescaped(pieces[0]), leads))
    if len(pieces) == 1 and is_cut(unescaped(pieces[0]), leads):
        return False
    bad_bytes = sum(map(len, pieces))
    if len(decoded) > DAMAGED_WORD * bad_bytes:
        return False
    # What is valid by chance in a legacy word is unlike the page's other characters.
    is_familiar = leads >= set("".join(decoded).encode().translate(None, _NOT_LEADS))
    return not (is_familiar and bad_bytes <= max(len(decoded), 2))
