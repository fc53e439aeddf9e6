"""Damage that cannot be sound text, and so needs no search."""

import re

from scrapy_charset.decoding import SURROGATE, UTF8, encode_exactly, with_surrogates_joined
from scrapy_charset.model.channels import Channel, misread_losses, rows
from scrapy_charset.repair.entries import Reading

SURROGATES = Channel(UTF8, "UTF-16")

# U+0085 between two words, with no space, is a line end.
CONTROL = re.compile(r"[\x80-\x84\x86-\x9f]|\x85(?:(?![^\W_])|(?<=\s.))")
_REMAINS = re.compile("|".join([CONTROL.pattern, *map(re.escape, rows()["destroyed"]["remains"])]))
_MENDABLE = re.compile(f"({'|'.join([SURROGATE.pattern + '+', *misread_losses()])})")


def shows_damage(text: str) -> bool:
    return bool(_MENDABLE.search(text)) or is_unreadable(text)


def is_unreadable(text: str) -> bool:
    """For a text in which the search has found nothing more to undo."""
    return _REMAINS.search(text) is not None


def mended(text: str) -> Reading | None:
    """Surrogates are joined, and U+FFFD that was misread is shown as what it is."""
    if not (found := _MENDABLE.search(text)):
        return None
    parts = [(piece, _meant(piece)) for piece in _MENDABLE.split(text)]
    return Reading(misread_losses().get(found[0], SURROGATES), parts)


def _meant(piece: str) -> str:
    if channel := misread_losses().get(piece):
        return (encode_exactly(piece, channel.read) or b"").decode()
    return with_surrogates_joined(piece)
