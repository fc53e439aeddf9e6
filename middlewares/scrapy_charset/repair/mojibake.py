"""Undo double encoding, a layer at a time, wherever the result is clearly likelier text."""

import math
import re
from collections.abc import Iterator

from scrapy_charset.decoding import WESTERN
from scrapy_charset.document import BLOCK, without_ascii_stretches
from scrapy_charset.options import Options
from scrapy_charset.provenance import Step
from scrapy_charset.repair.controls import restore_punctuation
from scrapy_charset.repair.fields import Edit, apply, quoted_spans
from scrapy_charset.repair.flags import CONTROL
from scrapy_charset.repair.misread_legacy import may_be_legacy, proposal_for_legacy
from scrapy_charset.repair.misread_utf8 import proposals_for_utf8
from scrapy_charset.repair.proposals import Proposal, Suspects
from scrapy_charset.repair.scan import Suspicion, scan
from scrapy_charset.repair_log import EXAMPLE_LEAD, RepairLog

MOST_LAYERS = 12

_BLOCK_ENDS = (re.compile(r'[<>"\n]'), re.compile(r"[ ,]"))


def undo_mojibake(text: str, is_markup: bool, options: Options, log: RepairLog) -> str:
    edits: list[Edit] = []
    reopened = ""
    for start, end in _block_spans(text):
        # A block that starts inside a quotation is given that element's opening tag again.
        block = reopened + text[start:end]
        if len(block) == len(text) or _holds_suspects(block, options):
            undone = _undo_block(block, is_markup, options, log)
            if undone != block:
                edits.append((start, end, undone[len(reopened) :]))
        if is_markup and end < len(text):
            spans = quoted_spans(block, len(block))
            reopened = next((f"<{name}>" for _, stop, name in spans if stop > len(block)), "")
    return apply(text, edits) if edits else text


def _block_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        cuts = (pattern.search(text, start + BLOCK, start + 2 * BLOCK) for pattern in _BLOCK_ENDS)
        cut = next(filter(None, cuts), None)
        end = cut.start() if cut else min(len(text), start + 2 * BLOCK)
        yield start, end
        start = end


def is_suspect(sample: str, options: Options) -> bool:
    """Whether text, without its ASCII stretches, may hold mojibake or lost characters."""
    suspicion = scan(sample)
    if suspicion is Suspicion.WHOLE_PAGE:
        return may_be_legacy(sample, options)
    return suspicion is Suspicion.SOMEWHERE


def _holds_suspects(text: str, options: Options) -> bool:
    if text.isascii():
        return False
    condensed = without_ascii_stretches(text.encode(errors="ignore"))
    return is_suspect(f" {condensed.decode()} ", options)


def _undo_block(text: str, is_markup: bool, options: Options, log: RepairLog) -> str:
    for _ in range(MOST_LAYERS):
        suspects = Suspects(text, is_markup)
        if best := _best_proposal(suspects, options):
            edits, step, encodings = (
                best.edits(),
                Step.DOUBLE_ENCODED,
                (best.encoding, best.misread_as),
            )
        else:
            edits = restore_punctuation(text, suspects.flagged(CONTROL))
            step, encodings = Step.C1_CONTROLS, (WESTERN, "ISO-8859-1")
        if not edits:
            break
        start, end, replacement = edits[0]
        lead, tail = text[max(0, start - EXAMPLE_LEAD) : start], text[end : end + EXAMPLE_LEAD]
        spans = (
            len(suspects.flagged(-1, quoted_too=True)) if end - start == len(text) else len(edits)
        )
        log.note(step, *encodings, spans, lead + text[start:end] + tail, lead + replacement + tail)
        text = apply(text, edits)
        if not _holds_suspects(text, options):
            break
    return text


def _best_proposal(suspects: Suspects, options: Options) -> Proposal | None:
    best = max(proposals_for_utf8(suspects), key=lambda proposal: proposal.gain, default=None)
    if best and best.gain == math.inf:
        return best
    legacy = proposal_for_legacy(suspects, options)
    return legacy if legacy and (not best or legacy.gain > best.gain) else best
