"""Damage that maps no single characters to bytes, and so is undone by codecs, a run at a time."""

import re
from collections.abc import Iterator
from functools import cache

from scrapy_charset.decoding import BOM, as_misread_bytes, python_codec
from scrapy_charset.model.channels import Channel, recodings
from scrapy_charset.model.text_model import cost_with_controls
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.entries import Parts

# A document gives these a meaning, so a reading may not bring more of them.
_SYNTAX = re.compile("[<>&\"'\\\\,;|\t\r\n]")


@cache
def _runs(run: str) -> re.Pattern[str]:
    return re.compile(f"({run})")


def readings(text: str, only: Channel | None) -> Iterator[tuple[Channel, float, Parts | None]]:
    """Each with the bits that it gains. It has no parts if it is not safe to write."""
    run, pieces = "", [text]
    for channel in (only,) if only else recodings():
        if channel.run != run:
            run, pieces = channel.run, _runs(channel.run).split(text)
        parts, gain = [(piece, piece) for piece in pieces], 0.0
        for index in range(1, len(pieces), 2):
            seen, meant = pieces[index], _undone(pieces[index], channel)
            if seen != meant and (bits := _gain(seen, meant)) > 0:
                parts[index], gain = (seen, meant), gain + bits
        if gain:
            is_safe = all(_SYNTAX.findall(seen) == _SYNTAX.findall(meant) for seen, meant in parts)
            yield channel, gain, parts if is_safe else None


def _gain(seen: str, meant: str) -> float:
    """A reading that is bad text gains nothing, however odd the text was."""
    cost = cost_with_controls(meant)
    is_text = cost < weights()["usual_word"] + weights()["text_byte"] * len(meant.encode())
    return cost_with_controls(seen) - cost if is_text else 0


def _undone(seen: str, channel: Channel) -> str:
    steps, text = [channel.written, channel.read, *channel.then], seen
    try:
        while steps:
            read, written = steps.pop(), steps.pop()
            text = as_misread_bytes(text, read).decode(python_codec(written))
    except UnicodeError:
        return seen
    return text.removeprefix(BOM).rstrip("\0")
