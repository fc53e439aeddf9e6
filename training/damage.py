"""Damage text on purpose, through the rows of channels.toml."""

import random
import re
import unicodedata
from collections.abc import Callable

from scrapy_charset.decoding import LOST, UTF8, decode, python_codec
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.hypotheses import hypotheses

_HOLES = re.compile("[\x81\x8d\x8f\x90\x9d]")
_STRAIGHT = str.maketrans("‘’‚“”„–—", "'''\"\"\"--")


def _without_accents(text: str) -> str:
    return re.sub("(?<=[A-Za-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


# What programs that tidy text do to mojibake.
CLEANERS: dict[str, Callable[[str], str]] = {
    "nfkc": lambda text: unicodedata.normalize("NFKC", text),
    "straight quotes": lambda text: text.translate(_STRAIGHT),
    "no accents": _without_accents,
}


def languages_in(encoding: str) -> list[str]:
    """The languages that an encoding was made for."""
    own = [h.language for h in hypotheses() if h.encoding == encoding and h.is_usual]
    return own or ["de"]


def misread(text: str, channel: Channel) -> str:
    """A character that the written encoding lacks becomes "?"."""
    codec = "utf-8" if channel.written == UTF8 else python_codec(channel.written)
    garbled = passed_on(decode(text.encode(codec, "replace"), channel.read), channel)
    return str(getattr(garbled, channel.case)()) if channel.case else garbled


def passed_on(garbled: str, channel: Channel) -> str:
    """Through the later steps of a chain. Excel writes "_" for what an encoding lacks."""
    for saved, read in zip(channel.then[::2], channel.then[1::2], strict=True):
        garbled = decode(garbled.encode(python_codec(saved), "replace"), read).replace("?", "_")
    return garbled


def worn(garbled: str, rng: random.Random) -> str:
    """One kind of wear, on UTF-8 that was read as windows-1252."""
    return rng.choice(
        (
            garbled.replace("\xa0", " "),
            re.sub("[\xa0 ]+", " ", garbled),
            _HOLES.sub("", garbled),
            _HOLES.sub("?", garbled),
            _HOLES.sub(LOST, garbled),
            garbled.replace("â€", "€"),
            re.sub("[\x81-\x9f\u0100-\uffff]", "?", garbled),
            re.sub("[\x81-\x9f\u0100-\uffff]", "", garbled),
            rng.choice(list(CLEANERS.values()))(garbled),
        )
    )
