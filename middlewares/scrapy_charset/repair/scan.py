"""A table lookup that dismisses sound text. It only chooses what is searched, and judges nothing.

Each pair of characters has its evidence: how many bits likelier it is in damaged text than in
sound. A text is suspect if some stretch of it adds up to enough, outside the words that we know.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, WESTERN, decode
from scrapy_charset.model.arrays import load_arrays
from scrapy_charset.model.known_words import is_in_known_word
from scrapy_charset.model.pair_model import STEPS_PER_BIT
from scrapy_charset.model.text_model import code_points
from scrapy_charset.repair.channels import channels, misread_losses

# Less costs time on sound text; more misses damage that the search would have found.
FIELD_EVIDENCE = 2 * STEPS_PER_BIT
# A page has many fields, and so many chances to look odd. It needs more, unless it has only a few
# fields or a good share of them is odd.
PAGE_EVIDENCE = 9 * STEPS_PER_BIT
FEW_FIELDS, ODD_THROUGHOUT = 12, 0.15
COMMON_CHANNEL = 3
# What the table gives a pair that is next to never sound.
CERTAIN = 30 * STEPS_PER_BIT
# More than this shows the kind of damage no better, and a longer field is slower to search.
AMPLE = 10 * CERTAIN
# What is left of a field that was restored in part is garbled if it shows this much.
REMAINS_EVIDENCE = 20 * STEPS_PER_BIT
# Small arrays stay in the processor's cache.
CHARACTERS_AT_ONCE = 32 * 1024

_NOT_POSITIVE = bytes([0, *range(128, 256)])
# A question mark ends many a sound sentence, and a bare "&" stands between words.
_PLAIN_SIGNS = re.compile("[&?\x1a](?:(?<=\x1a)|\\S)")


@cache
def _table() -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int8]]:
    arrays = load_arrays("scan.npz")
    symbols, evidence = arrays["symbol_of"].astype(np.intp), arrays["evidence"]
    return symbols, np.array(len(evidence)), evidence.ravel()


def evidence_of(text: str) -> NDArray[np.int8]:
    """For each character but the last, of the pair that starts there."""
    symbol_of, size, evidence = _table()
    symbols = symbol_of.take(code_points(text), mode="clip")
    rows = symbols[:-1] * size
    rows += symbols[1:]
    return evidence.take(rows)


def totals_at(odd: NDArray[np.intp], evidence: NDArray[np.integer]) -> NDArray[np.int64]:
    """The most that a stretch adds up to if it ends at each `odd` place: those with evidence."""
    totals = np.add.accumulate(evidence, dtype=np.int64).take(odd)
    totals -= np.minimum.accumulate(totals - evidence.take(odd))
    return totals


def may_be_damaged(text: str) -> bool:
    if has_plain_signs(text):
        return True
    return not text.isascii() and (
        len(text) > CHARACTERS_AT_ONCE or peak_of(text) >= FIELD_EVIDENCE
    )


def has_plain_signs(text: str) -> bool:
    """Escapes, and the marks that stand for lost characters. The table knows none of them."""
    if ("?" in text or "&" in text or "\x1a" in text) and _PLAIN_SIGNS.search(text):
        return True
    return has_misread_loss(text)


def has_misread_loss(text: str) -> bool:
    for seen in misread_losses():  # noqa: SIM110
        if seen[0] in text and seen in text:
            return True
    return False


@lru_cache(maxsize=2)  # the steps of one repair ask in turn
def peak_of(text: str) -> int:
    """The most evidence that a stretch of the text has. Past CERTAIN, it is only a rough guide."""
    padded = f"\n{text}\n"
    evidence = evidence_of(padded)
    positive = evidence.tobytes().translate(None, _NOT_POSITIVE)
    if (total := sum(positive)) < FIELD_EVIDENCE or CERTAIN in positive:
        return total if total >= FIELD_EVIDENCE else 0
    most = total = 0
    for place, step in enumerate(evidence.tolist()):
        total += step
        if total < 0:
            total = 0
        elif step > 0 and total >= FIELD_EVIDENCE and total > most:
            if total < 2 * CERTAIN and is_in_known_word(padded, place):
                total -= step
            else:
                most = total
    return most


def suspects(texts: Sequence[str], peaks: dict[int, int], is_column: bool) -> list[int]:
    """The indexes of the fields of one page that are worth a search, the worst first."""
    found = [index for index, peak in peaks.items() if peak >= FIELD_EVIDENCE]
    if not is_column and len(peaks) > FEW_FIELDS and len(found) < ODD_THROUGHOUT * len(peaks):
        letters = set("".join([texts[index] for index in found]))
        twins = misread_twins(letters, "".join([texts[index] for index in peaks]))
        found = [i for i in found if peaks[i] >= PAGE_EVIDENCE or not twins.isdisjoint(texts[i])]
    return sorted(found, key=lambda index: (-min(peaks[index], AMPLE), len(texts[index])))


def peaks_of(texts: Sequence[str], among: Iterable[int] | None = None) -> dict[int, int]:
    """`peak_of()` each text beyond ASCII, by its index."""
    indexes = [i for i in (range(len(texts)) if among is None else among) if not texts[i].isascii()]
    if len(indexes) < 4:
        return {index: peak_of(texts[index]) for index in indexes}
    chosen = list(map(texts.__getitem__, indexes))
    ends = np.add.accumulate(np.fromiter(map(len, chosen), np.intp, len(chosen)) + 2)
    peaks: list[int] = []
    while (first := len(peaks)) < len(chosen):
        start = ends[first - 1] if first else 0
        last = int(ends.searchsorted(start + CHARACTERS_AT_ONCE)) + 1
        edges = ends[first:last][:-1] - start
        joined = "\n{}\n".format("\n\n".join(chosen[first:last]))
        evidence = evidence_of(joined).astype(np.int64)
        evidence[edges - 1] = -(2**40)
        odd = np.flatnonzero(evidence > 0)
        totals = totals_at(odd, evidence)
        doubtful = odd[(totals >= FIELD_EVIDENCE) & (totals < CERTAIN)].tolist()
        evidence[[place for place in doubtful if is_in_known_word(joined, place)]] = 0
        found = np.zeros(len(edges) + 1, np.int64)
        np.maximum.at(found, edges.searchsorted(odd, "right"), totals_at(odd, evidence))
        peaks += found.tolist()
    return dict(zip(indexes, peaks, strict=True))


def misread_twins(letters: set[str], page: str) -> set[str]:
    """The letters that a page has few of, beside many of what they are in another Latin encoding.

    Such damage says little in each word: `è` is no stranger, except on a page full of `č`.
    """
    twins = latin_twins()
    return {
        seen
        for seen in letters & twins.keys()
        for meant in twins[seen]
        if meant in page and page.count(meant) > max(1, page.count(seen))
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
