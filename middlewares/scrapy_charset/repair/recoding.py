"""Damage that maps no single characters to bytes, and so is undone by codecs, a run at a time."""

import re
from functools import cache

from scrapy_charset.decoding import BOM, as_misread_bytes, python_codec
from scrapy_charset.model.channels import Channel, recodings
from scrapy_charset.model.text_model import cost_with_controls
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.entries import Parts

# A document gives these a meaning, so a reading may not bring more of them.
_SYNTAX = re.compile("[<>&\"'\\\\,;|\t\r\n]")


@cache
def _runs() -> dict[Channel, re.Pattern[str]]:
    return {channel: re.compile(f"({channel.run})") for channel in recodings()}


def readings(text: str, only: Channel | None) -> list[tuple[Channel, float, Parts | None]]:
    """Each with the bits that it gains. It has no parts if it is not safe to write."""
    found = []
    for channel, run in _runs().items():
        pieces = run.split(text) if only in (None, channel) else []
        undone, gain = {}, 0.0
        for index in range(1, len(pieces), 2):
            meant = _undone(pieces[index], channel)
            if meant and (bits := _gain(pieces[index], meant)) > 0:
                undone[index], gain = meant, gain + bits
        if gain:
            parts = [(seen, undone.get(index, seen)) for index, seen in enumerate(pieces)]
            is_safe = all(_SYNTAX.findall(seen) == _SYNTAX.findall(meant) for seen, meant in parts)
            found.append((channel, gain, parts if is_safe else None))
    return found


def _gain(seen: str, meant: str) -> float:
    """A reading that is bad text gains nothing, however odd the text was."""
    cost = cost_with_controls(meant)
    is_text = cost < weights()["usual_word"] + weights()["text_byte"] * len(meant.encode())
    return cost_with_controls(seen) - cost if is_text else 0


def _undone(seen: str, channel: Channel) -> str:
    """Empty if the channel cannot have left this."""
    text = seen
    try:
        for read, written in _steps_back(channel):
            text = as_misread_bytes(text, read).decode(written)
    except UnicodeError:
        return ""
    return text.removeprefix(BOM).rstrip("\0")


@cache
def _steps_back(channel: Channel) -> list[tuple[str, str]]:
    steps = [channel.written, channel.read, *channel.then]
    return list(zip(steps[::-2], map(python_codec, steps[-2::-2]), strict=True))
