"""Limit how much odd bytes count against a label: honest pages hold things that we never saw."""

from itertools import pairwise

from scrapy_charset.decoding import LOST, NOT_A_CHARACTER, decode, is_single_byte
from scrapy_charset.detect.priors import CHOSEN_LABEL
from scrapy_charset.document import Document, HighBytes
from scrapy_charset.model.byte_model import Bits

# A page of symbols or character tables fits no language. Its label stands unless another encoding
# makes better text of it than noise would be, by this much.
LABELLED_NOISE = 16.0
# One or two odd bytes on an honest page are far more common than a page full of them.
NOISE_PER_BYTE_VALUE = 3.0
# So that four bytes never overrule a chosen label, nor one byte a default.
MOST_AGAINST_A_CHOSEN_LABEL_PER_BYTE = 3.5
MOST_AGAINST_A_DEFAULT_PER_BYTE = 5.9
# A character table has this many different bytes, and this share of them count upwards.
SHORTEST_TABLE = 5
TABLE_SHARE = 0.75


def worst_fit(high: HighBytes, fit: Bits, label_weight: float) -> float:
    """The most bits that the bytes may cost a label under which they are all characters."""
    best = fit.item(fit.argmin())
    if _is_character_table(high):
        return float(best)
    as_noise = fit.item(-1) + min(NOISE_PER_BYTE_VALUE * len(high.distinct), LABELLED_NOISE)
    is_chosen = label_weight >= CHOSEN_LABEL
    per_byte = (
        MOST_AGAINST_A_CHOSEN_LABEL_PER_BYTE if is_chosen else MOST_AGAINST_A_DEFAULT_PER_BYTE
    )
    return float(min(as_noise, best + per_byte * len(high.positions)))


def decodes_to_characters(document: Document, encoding: str) -> bool:
    if is_single_byte(encoding):
        return not NOT_A_CHARACTER.search(decode(document.high.distinct, encoding))
    return LOST not in document.reading(encoding)


def _is_character_table(high: HighBytes) -> bool:
    """Bytes that count upwards spell some alphabet in every encoding, and so prove nothing."""
    # Capitals and small letters, which are 32 apart, may alternate.
    values = high.values[:16].tobytes()
    steps = [(b - a) % 32 <= 2 for a, b in pairwise(values)]
    return len(set(values)) >= SHORTEST_TABLE and sum(steps) > TABLE_SHARE * len(steps)
