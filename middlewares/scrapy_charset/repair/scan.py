"""A table lookup that dismisses sound text. It only chooses what is searched, and judges nothing.

Each pair of characters has its evidence: how many bits likelier it is in damaged text than in
sound. A text is suspect if some stretch of it adds up to enough.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, SURROGATE, WESTERN, decode
from scrapy_charset.model.arrays import load_arrays
from scrapy_charset.model.pair_model import code_units
from scrapy_charset.model.text_model import code_points
from scrapy_charset.repair.channels import channels, misread_losses

STEPS_PER_BIT = 4
# Less costs time on sound text; more misses damage that the search would have found.
FIELD_EVIDENCE = 2 * STEPS_PER_BIT
# A page has many fields, and so many chances to look odd. It needs more, unless it has only a few
# fields or a good share of them is odd.
PAGE_EVIDENCE = 9 * STEPS_PER_BIT
FEW_FIELDS, ODD_THROUGHOUT = 12, 0.15
COMMON_CHANNEL = 3
# What the table gives a pair that is next to never sound.
CERTAIN = 30 * STEPS_PER_BIT
# What is left of a field that was restored in part is garbled if it shows this much.
REMAINS_EVIDENCE = 20 * STEPS_PER_BIT
CHARACTERS_AT_ONCE = 64 * 1024
OVERLAP = 256

_PLAIN_SIGNS = re.compile("[&?\x1a\ud800-\udfff]")
_BREAK = -1000


@cache
def _table() -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int8]]:
    arrays = load_arrays("scan.npz")
    symbols, evidence = arrays["symbol_of"].astype(np.intp), arrays["evidence"]
    return symbols, np.array(len(evidence)), evidence.ravel()


def evidence_of(units: NDArray[np.integer]) -> NDArray[np.int8]:
    """For each UTF-16 code unit but the last, of the pair that starts there."""
    symbol_of, size, evidence = _table()
    symbols = symbol_of.take(units)
    rows = symbols[:-1] * size
    rows += symbols[1:]
    return evidence.take(rows)


def running_totals(evidence: NDArray[np.integer]) -> NDArray[np.int64]:
    """At each place, the most that a stretch which ends there adds up to."""
    totals = np.add.accumulate(evidence, dtype=np.int64)
    totals -= np.minimum.accumulate(totals - evidence)
    return totals


def may_be_damaged(text: str) -> bool:
    if any(seen in text for seen in misread_losses()):
        return True
    if _PLAIN_SIGNS.search(text) or (len(text) > CHARACTERS_AT_ONCE and not text.isascii()):
        return True
    return not text.isascii() and _peak(text) >= FIELD_EVIDENCE


def _peak(text: str) -> int:
    evidence = evidence_of(code_units(f"\n{text}\n"))
    if evidence.item(evidence.argmax()) <= 0:
        return 0
    totals = running_totals(evidence)
    return int(totals.item(totals.argmax()))


def suspects(texts: Sequence[str], is_column: bool = False) -> list[int]:
    """The indexes of the fields of one page that are worth a search, the worst first."""
    peaks = peaks_of(texts)
    found = [index for index, peak in peaks.items() if peak >= FIELD_EVIDENCE]
    if not is_column and len(peaks) > FEW_FIELDS and len(found) < ODD_THROUGHOUT * len(peaks):
        letters = set("".join([texts[index] for index in found]))
        twins = misread_twins(letters, "".join([texts[index] for index in peaks]))
        found = [i for i in found if peaks[i] >= PAGE_EVIDENCE or not twins.isdisjoint(texts[i])]
    return sorted(found, key=lambda index: -peaks[index])


def odd_among(texts: Sequence[str]) -> list[int]:
    """The indexes of the texts that `may_be_damaged()`, for very many at once."""
    ends = np.fromiter(map(len, texts), np.intp, len(texts))
    ends = np.add.accumulate(ends + 2)
    joined = "\n\n".join(["", *texts, ""])[1:]
    places = []
    for start in range(0, len(joined), CHARACTERS_AT_ONCE):
        lead = min(start, OVERLAP)
        piece = joined[start - lead : start + CHARACTERS_AT_ONCE + 1]
        places.append(_odd_places(piece) + (start - lead))
    found = ends.searchsorted(np.concatenate(places), "right")
    return sorted(set(found[found < len(texts)].tolist()))


def _odd_places(text: str) -> NDArray[np.intp]:
    """In texts that two line breaks keep apart."""
    codes = code_points(text)
    # A lone question mark ends many a sound sentence, and a bare "&" stands between words.
    is_sign = (codes == ord("?")) | (codes == ord("&"))
    is_sign[:-1] &= codes[1:] > ord(" ")
    is_sign |= codes == 0x1A
    if text.isascii():
        return np.flatnonzero(is_sign)
    is_sign |= codes >> 11 == 0xD800 >> 11
    for seen in misread_losses():
        if seen in text:
            is_sign[[found.start() for found in re.finditer(seen, text)]] = True
    # Beyond the first plane, all characters are alike to the table.
    evidence = evidence_of(np.where(codes > 0xFFFF, 0xDC00, codes)).astype(np.int32)
    is_break = codes == ord("\n")
    evidence[is_break[:-1] & is_break[1:]] = -(2**30)
    is_sign[:-1] |= (running_totals(evidence) >= FIELD_EVIDENCE) & (evidence > 0)
    return np.flatnonzero(is_sign)


def peaks_of(texts: Sequence[str]) -> dict[int, int]:
    """For each text beyond ASCII, by its index: the most evidence that a stretch of it has."""
    indexes = [index for index, text in enumerate(texts) if not text.isascii()]
    joined = "\0\0".join([texts[index].replace("\0", " ") for index in indexes])
    if len(indexes) < 2:
        peaks = [_peak(texts[index]) for index in indexes]
    else:
        units = code_units(f"\0{joined}\0")
        evidence = evidence_of(units).astype(np.int64)
        starts = (units == 0).nonzero()[0][::2]
        evidence[starts[1:] - 1] = _BREAK * len(units)
        peaks = np.maximum.reduceat(running_totals(evidence), starts).tolist()
    found = dict(zip(indexes, peaks, strict=True))
    if SURROGATE.search(joined):  # in UTF-16 they cannot be told from sound characters
        found |= {index: PAGE_EVIDENCE for index in indexes if SURROGATE.search(texts[index])}
    return found


def misread_twins(letters: set[str], page: str) -> set[str]:
    """The letters that a page has few of, beside many of what they are in another Latin encoding.

    Such damage says little in each word: `è` is no stranger, except on a page full of `č`.
    """
    twins = latin_twins()
    return {
        seen
        for seen in letters & twins.keys()
        if max(map(page.count, twins[seen])) > max(1, page.count(seen))
    }


@cache
def latin_twins() -> dict[str, set[str]]:
    twins: dict[str, set[str]] = {}
    for row in channels():
        if row.languages and row.read == WESTERN and row.rarity < COMMON_CHANNEL:
            for seen, meant in zip(
                *(decode(HIGH_BYTES, n) for n in (row.read, row.written)), strict=True
            ):
                if meant.isalpha() and meant > "\xff" and meant != seen:
                    twins.setdefault(seen, set()).add(meant.lower())
    return twins
