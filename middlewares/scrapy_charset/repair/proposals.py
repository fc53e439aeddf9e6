"""What the ways of undoing a misreading share: the suspect fields, and the form of an answer."""

import re
from collections.abc import Callable
from typing import NamedTuple

from scrapy_charset.detect.likelihood import gains_of, is_proof
from scrapy_charset.repair.fields import Edit, Field, neighbours, suspect_fields

# A misreading is first tried on the fields that look worst.
TRIAL_FIELDS = 24
# Quoted mojibake is left alone, unless the page as a whole was misread: that shows outside the
# quotations too, or else runs longer than any example would.
PAIRS_OUTSIDE_QUOTES = 6
LONGEST_QUOTATION = 400

_EDGES = re.compile(r"\A[^\x00-\x7f]|[^\x00-\x7f]\Z")
_BINARY = re.compile(r"[\x00-\x08]")


class Proposal(NamedTuple):
    """One way to undo one layer. `gain` is the bits that it showed on trial."""

    gain: float
    encoding: str
    misread_as: str
    edits: Callable[[], list[Edit]]


class Suspects:
    """The flagged fields of a text, and the `share` of its non-ASCII pairs that are flagged."""

    def __init__(self, text: str, is_markup: bool) -> None:
        self.text = text
        fields, self.share = suspect_fields(text, is_markup)
        self._fields = [f for f in fields if not _BINARY.search(text, f.start, f.end)]
        self.flags = 0
        pairs = {False: 0, True: 0}
        for field in self._fields:
            self.flags |= field.flags
            pairs[field.quoted] += field.suspect_pairs or 1
        self.may_be_whole_page = (
            not any(field.quoted for field in self._fields)
            or pairs[False] >= PAIRS_OUTSIDE_QUOTES
            or pairs[True] > LONGEST_QUOTATION
        )

    def flagged(self, flag: int, quoted_too: bool = False) -> list[Field]:
        return [f for f in self._fields if f.flags & flag and (quoted_too or not f.quoted)]

    def gains(self, edits: list[Edit]) -> list[float]:
        return gains_of(*self._in_context(edits))

    def prove_utf8(self, edits: list[Edit]) -> bool:
        # Sound characters beside an edit are no part of what it restores.
        seen, meant = self._in_context(edits)
        return is_proof(" ".join(seen), " ".join(_EDGES.sub(" ", text) for text in meant))

    def _in_context(self, edits: list[Edit]) -> tuple[list[str], list[str]]:
        text = self.text
        seen, meant = [], []
        for start, end, replacement in edits:
            before, after = neighbours(text, start, end)
            seen.append(before + text[start:end] + after)
            meant.append(before + replacement + after)
        return seen, meant


def worst(fields: list[Field]) -> list[Field]:
    return sorted(fields, key=lambda field: -field.suspect_pairs)[:TRIAL_FIELDS]
