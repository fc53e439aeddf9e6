"""Damage that cannot be sound text: C1 controls, surrogates, and U+FFFD that was misread."""

import re

from scrapy_charset.decoding import UTF8, WESTERN, controls_as_punctuation, with_surrogates_joined
from scrapy_charset.repair.channels import Channel, Reading, misread_bytes, misread_losses

C1_CONTROLS = Channel(WESTERN, "ISO-8859-1", 0, is_certain=True)
SURROGATES = Channel(UTF8, "UTF-16", 0, is_certain=True)

# U+0085 between two words, with no space, is a line end.
DAMAGE = re.compile(r"[\x80-\x84\x86-\x9f\ud800-\udfff]|\x85(?:(?![^\W_])|(?<=\s.))")
_CONTROLS = re.compile("([\x80-\x9f]+)")
_SURROGATES = re.compile("([\ud800-\udfff]+)")


def reading_of(text: str) -> Reading | None:
    if not DAMAGE.search(text):
        return None
    channel, pattern, mend = (
        (SURROGATES, _SURROGATES, with_surrogates_joined)
        if _SURROGATES.search(text)
        else (C1_CONTROLS, _CONTROLS, controls_as_punctuation)
    )
    parts = [(piece, mend(piece)) for piece in pattern.split(text)]
    meant = "".join([after for _, after in parts])
    return None if DAMAGE.search(meant) else Reading(channel, parts, meant)


def reading_of_losses(text: str) -> Reading | None:
    for seen, channel in misread_losses().items():
        if seen in text:
            marks = (misread_bytes(seen, channel.read) or b"").decode()
            parts = [(p, marks if p == seen else p) for p in re.split(f"({seen})", text) if p]
            return Reading(channel, parts, text.replace(seen, marks))
    return None
