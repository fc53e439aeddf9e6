"""The price of text in a language that the model has never seen.

Such a language spells much as others do, with accents and quotation marks of its own. So its text
costs what it would cost without them, and each of them costs much the first time and little after.
"""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

from scrapy_charset.decoding import BEYOND_ASCII
from scrapy_charset.model.weights import weights

_WITHOUT_STROKE = dict(zip("øæœßðþđłıØÆŒÐÞĐŁ", "oeesdtdliOEEDTDL", strict=True))
# People type these for Latin letters, by mistake or for show.
_LOOK_ALIKES = dict(zip("асеорхуіАВСЕНКМОРТХαεικορυ", "aceopxyiABCEHKMOPTXaeikopu", strict=True))
_LATIN = re.compile("[A-Za-z]")
_QUOTATION = re.compile(
    r"(?<!\S)(?:[„“]([^„“”]{1,300})[“”]|[«»]\xa0?([^«»]{1,300}?)\xa0?[«»]|‘([^‘’]{1,300})’)(?!\w)"
)


@cache
def _plain(character: str, among_latin: bool) -> str:
    if "\x80" <= character < "\xa0" or (character < "\u0300" and not character.isalpha()):
        return " " * (character == "\xa0")
    if among_latin and character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if character >= "\u0530" or character in "йЙ" or unicodedata.category(character)[0] not in "LM":
        return character
    parts = unicodedata.normalize("NFD", _WITHOUT_STROKE.get(character, character))
    return "".join(part for part in parts if not unicodedata.combining(part))


@lru_cache(maxsize=4)  # the readings of one field ask in turn
def without_habits(text: str) -> tuple[str, float]:
    """The text without its accents, symbols, paired quotes and controls, and the bits for those."""
    tuned = weights()
    text, quotations = _QUOTATION.subn(lambda found: found[found.lastindex or 0], text)
    counts = Counter(BEYOND_ASCII.findall(text))
    among_latin = len(_LATIN.findall(text, 0, 1000)) > counts.total()
    changes = {c: plain for c in counts if c < "\u0530" and (plain := _plain(c, among_latin)) != c}
    controls = sum([counts[c] for c in changes if c < "\xa0"])
    accents = [c for c in changes if c >= "\xa0"]
    # A symbol could stand anywhere, so it is a rarer habit than an accent is.
    symbols = sum([not changes[c] and c < "\u0300" for c in accents])
    bits = (
        (quotations + symbols + len({c.lower() for c in accents})) * tuned.new_habit
        + sum([counts[c] for c in accents]) * tuned.repeated_habit
        + controls * tuned.stray_control
    )
    return text.translate(str.maketrans(changes)), bits
