"""UTF-8 that was read in another encoding and saved again."""

import math
from collections.abc import Iterator

from scrapy_charset.decoding import BEYOND_ASCII, UTF8, is_single_byte
from scrapy_charset.repair.fields import Edit, Field
from scrapy_charset.repair.misreadings import MISREADINGS, Misreading
from scrapy_charset.repair.proposals import Proposal, Suspects, worst

# The bits that a repair must gain. Lower repairs more lone symbols; higher spares more look-alikes.
CLEARLY_LIKELIER = 13.0
# Once a page has shown a misreading, more of the same needs less proof.
ALREADY_SHOWN = 5.0
# Sound characters in the same field speak for a look-alike. Letters that touch it and would have
# been misread with it (MAÇÃ”, or a list of the alphabet) mean that it can never be the first proof.
BESIDE_SOUND_TEXT = 9.0
TOUCHING_SOUND_TEXT = 12.0
# Bytes that were blanked or lost leave less to check.
WORN = 8.0
# UTF-8 that was misread whole has far more of its pairs flagged than this.
WHOLE_PAGE_SHARE = 0.1


def proposals_for_utf8(suspects: Suspects) -> Iterator[Proposal]:
    """A proposal for the whole page has infinite gain, and is the last."""
    for index, misreading in enumerate(MISREADINGS):
        flag = 1 << index
        if not suspects.flags & flag:
            continue
        if proposal := _whole_page(suspects, suspects.flagged(flag, quoted_too=True), misreading):
            yield proposal
            return
        if proposal := _some_fields(suspects, suspects.flagged(flag), misreading):
            yield proposal


def _whole_page(suspects: Suspects, fields: list[Field], misreading: Misreading) -> Proposal | None:
    if not suspects.may_be_whole_page or suspects.share < WHOLE_PAGE_SHARE:
        return None
    text = suspects.text
    trial = [(f.start, f.end, misreading.undo(text[f.start : f.end]) or "") for f in worst(fields)]
    if not all(edit[2] for edit in trial) or not (undone := misreading.undo(text)):
        return None
    # A look-alike that a page repeats is no likelier to be mojibake for that.
    distinct = {"".join(BEYOND_ASCII.findall(edit[2], 0, 400)): edit for edit in trial}
    edits = list(distinct.values())
    if sum(
        suspects.gains(edits)
    ) <= CLEARLY_LIKELIER + misreading.rarity or not suspects.prove_utf8(edits):
        return None
    return Proposal(math.inf, UTF8, misreading.encoding, lambda: [(0, len(text), undone)])


def _some_fields(
    suspects: Suspects, fields: list[Field], misreading: Misreading
) -> Proposal | None:
    def accepted(chosen: list[Field], needed: float, touching: float) -> dict[Edit, float]:
        found = [c for f in chosen for c in _candidates(suspects.text, f, misreading, touching)]
        gains = suspects.gains([edit for edit, _ in found])
        return {
            edit: gain - misreading.rarity
            for (edit, doubt), gain in zip(found, gains, strict=True)
            if gain > needed + misreading.rarity + doubt
        }

    def edits() -> list[Edit]:
        return list(accepted(fields, ALREADY_SHOWN, TOUCHING_SOUND_TEXT))

    shown = accepted(worst(fields), CLEARLY_LIKELIER, math.inf)
    if not suspects.prove_utf8(list(shown)):
        return None
    return Proposal(sum(shown.values()), UTF8, misreading.encoding, edits)


def _candidates(
    text: str, field: Field, misreading: Misreading, touching: float
) -> Iterator[tuple[Edit, float]]:
    """The stretches of a field that can be undone, each with the bits of doubt about it."""
    if not is_single_byte(misreading.encoding):
        # These misreadings swallow bytes. A field that lost any is left whole, not half restored.
        if undone := misreading.undo(text[field.start : field.end]):
            yield (field.start, field.end, undone), 0.0
        return
    for stretch in misreading.stretch.finditer(text, field.start, field.end):
        start, end = stretch.span()
        undone, doubt = misreading.undo(stretch[0]), 0.0
        if undone is None:
            undone, doubt = misreading.undo_worn(stretch[0]), WORN
        if undone is None:
            continue
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if any(c.isalpha() and c in misreading.byte_of for c in neighbours):
            doubt += touching
        elif BEYOND_ASCII.search(text, field.start, start) or BEYOND_ASCII.search(
            text, end, field.end
        ):
            doubt += BESIDE_SOUND_TEXT if end - start == 2 else BESIDE_SOUND_TEXT / 2
        yield (start, end, undone), doubt
