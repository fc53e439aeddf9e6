"""Damage text on purpose, through the rows of channels.toml."""

import random
import re

from scrapy_charset.decoding import LOST, UTF8, decode, python_codec
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.hypotheses import hypotheses

_HOLES = re.compile("[\x81\x8d\x8f\x90\x9d]")


def languages_in(encoding: str) -> list[str]:
    """The languages that an encoding was made for."""
    own = [h.language for h in hypotheses() if h.encoding == encoding and h.is_usual]
    return own or ["de"]


def misread(text: str, channel: Channel) -> str:
    """A character that the written encoding lacks becomes "?"."""
    codec = "utf-8" if channel.written == UTF8 else python_codec(channel.written)
    garbled = decode(text.encode(codec, "replace"), channel.read)
    return str(getattr(garbled, channel.case)()) if channel.case else garbled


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
        )
    )
