"""Some encodings differ in a few letters, which the fields that were searched first may lack."""

import re
from itertools import islice

from scrapy_charset.decoding import ASCII_BYTES, NOT_A_CHARACTER, UTF8, decode, is_single_byte
from scrapy_charset.model.text_model import least_costs
from scrapy_charset.repair.channels import Channel, channels, foreign_to, misread_bytes

# Siblings read at least this share of a text's bytes alike.
ALIKE = 0.7
MOST_WORDS = 12


def likeliest_sibling(channel: Channel, text: str) -> Channel:
    """The channel, or one much like it that makes better words of the text."""
    if not (_is_by_byte(channel) and is_single_byte(channel.read)):
        return channel
    data = misread_bytes(foreign_to(channel.read).sub(" ", text), channel.read) or b""
    high = data.translate(None, ASCII_BYTES)
    distinct = bytes(sorted(set(high)))
    best, read, languages = channel, channel.read, channel.languages
    for row in channels():
        if row.read != read or row.languages != languages or not _is_by_byte(row):
            continue
        own, other = decode(distinct, best.written), decode(distinct, row.written)
        differing = bytes(byte for byte, a, b in zip(distinct, own, other, strict=True) if a != b)
        is_alike = len(high.translate(None, differing)) >= ALIKE * len(high)
        if differing and is_alike and not NOT_A_CHARACTER.search(other):
            words = _words_with(differing, data)
            as_best, as_row = least_costs([decode(words, c.written) for c in (best, row)], False)
            if as_row + row.prior < as_best + best.prior or NOT_A_CHARACTER.search(own):
                best = row
    return best


def _is_by_byte(channel: Channel) -> bool:
    return not channel.is_certain and channel.written != UTF8 and is_single_byte(channel.written)


def _words_with(telling: bytes, data: bytes) -> bytes:
    is_telling = re.compile(b"[%b]" % telling).search
    return b" ".join(islice(filter(is_telling, dict.fromkeys(data.split())), MOST_WORDS))
