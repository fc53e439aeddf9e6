"""Undo double encoding, a layer at a time, wherever the result is clearly likelier text."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scrapy_charset.decoding import LOST, UTF8, WESTERN, decode, is_single_byte
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import BLOCK, Document, without_ascii_stretches
from scrapy_charset.options import Options
from scrapy_charset.provenance import Step
from scrapy_charset.reconcile.legacy import judge_legacy
from scrapy_charset.repair.controls import restore_punctuation
from scrapy_charset.repair.fields import Edit, Field, apply, quoted_spans, suspect_fields
from scrapy_charset.repair.likelihood import gains_of
from scrapy_charset.repair.log import EXAMPLE_LEAD, RepairLog
from scrapy_charset.repair.misreadings import AS_WESTERN, MISREADINGS, Misreading
from scrapy_charset.repair.scan import CONTROL, LEGACY, PERHAPS_LEGACY, Suspicion, scan

# The bits that a repair must gain. Lower repairs more lone symbols; higher spares more look-alikes.
CLEARLY_LIKELIER = 13.0
# Once a page has shown a misreading, more of the same needs less proof.
ALREADY_SHOWN = 5.0
# Sound characters in the same field speak for a look-alike. Letters that touch it and would have
# been misread with it (MAÇÃ”, or a list of the alphabet) mean that it can never be the first proof.
BESIDE_SOUND_TEXT = 4.0
TOUCHING_SOUND_TEXT = 10.0
# Bytes that were blanked or lost leave less to check.
WORN = 8.0
# Legacy bytes have no structure to confirm a guess, so the statistics must do all the work.
LEGACY_PAGE = 24.0
LEGACY_FIELD = 40.0
LEGACY_ALREADY_SHOWN = 12.0
# Quoted mojibake is left alone, unless the page as a whole was misread: that shows outside the
# quotations too, or else runs longer than any example would.
PAIRS_OUTSIDE_QUOTES = 6
LONGEST_QUOTATION = 400

TRIAL_FIELDS = 24
TRIAL_LENGTH = 400
MOST_LAYERS = 8

_BLOCK_ENDS = (re.compile(r'[<>"\n]'), re.compile(r"[ ,]"))
_BINARY = re.compile(r"[\x00-\x08]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


@dataclass(frozen=True, slots=True)
class _Proposal:
    """One way to undo one layer. `gain` is what it showed on trial, beyond what it had to."""

    gain: float
    encoding: str
    misread_as: str
    edits: Callable[[], list[Edit]]


def undo_mojibake(
    text: str, condensed: bytes | None, is_markup: bool, options: Options, log: RepairLog
) -> str:
    """`condensed` is the text's UTF-8 without its ASCII stretches, if that is already at hand."""
    if condensed is not None:
        return (
            _undo_block(text, is_markup, options, log) if _is_suspect(condensed, options) else text
        )
    edits: list[Edit] = []
    reopened = ""
    for start, end in _block_spans(text):
        # A block that starts inside a quotation is given that element's opening tag again.
        block = reopened + text[start:end]
        if _holds_suspects(block, options):
            undone = _undo_block(block, is_markup, options, log)
            if undone != block:
                edits.append((start, end, undone[len(reopened) :]))
        if is_markup and end < len(text):
            unclosed = [
                name for _, stop, name in quoted_spans(block, len(block)) if stop > len(block)
            ]
            reopened = f"<{unclosed[0]}>" if unclosed else ""
    return apply(text, edits) if edits else text


def _block_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        cuts = (pattern.search(text, start + BLOCK, start + 2 * BLOCK) for pattern in _BLOCK_ENDS)
        cut = next(filter(None, cuts), None)
        end = cut.start() if cut else min(len(text), start + 2 * BLOCK)
        yield start, end
        start = end


def _is_suspect(condensed: bytes, options: Options) -> bool:
    sample = (b" %b " % condensed).decode(errors="ignore")
    suspicion = scan(sample)
    if suspicion is Suspicion.WHOLE_PAGE:
        data = AS_WESTERN.to_bytes(sample)
        return bool(data and _legacy_encoding(data, options, LEGACY_PAGE / 2))
    return suspicion is Suspicion.SOMEWHERE


def _holds_suspects(text: str, options: Options) -> bool:
    if text.isascii():
        return False
    return _is_suspect(without_ascii_stretches(text.encode(errors="ignore")), options)


def _undo_block(text: str, is_markup: bool, options: Options, log: RepairLog) -> str:
    for _ in range(MOST_LAYERS):
        fields, count = suspect_fields(text, is_markup)
        best = max(_proposals(text, fields, count, options), key=lambda p: p.gain, default=None)
        if best and (edits := best.edits()):
            step, encodings = Step.DOUBLE_ENCODED, (best.encoding, best.misread_as)
        elif edits := restore_punctuation(
            text, [f for f in fields if f.flags & CONTROL and not f.quoted]
        ):
            step, encodings = Step.C1_CONTROLS, (WESTERN, "ISO-8859-1")
        else:
            break
        start, end, replacement = edits[0]
        lead = text[max(0, start - EXAMPLE_LEAD) : start]
        tail = text[end : end + EXAMPLE_LEAD]
        spans = count if end - start == len(text) else len(edits)
        log.note(step, *encodings, spans, lead + text[start:end] + tail, lead + replacement + tail)
        text = apply(text, edits)
        if not _holds_suspects(text, options):
            break
    return text


def _proposals(text: str, fields: list[Field], count: int, options: Options) -> Iterator[_Proposal]:
    """`fields` are the suspects, among `count` that hold anything beyond ASCII."""
    fields = [field for field in fields if not _BINARY.search(text, field.start, field.end)]
    suspects = sorted(fields, key=lambda field: -field.suspect_pairs)
    unquoted = [field for field in fields if not field.quoted]
    outside = sum(field.suspect_pairs for field in unquoted)
    inside = sum(field.suspect_pairs for field in suspects) - outside
    page_may_be_misread = (
        len(unquoted) == len(fields)
        or outside >= PAIRS_OUTSIDE_QUOTES
        or inside > LONGEST_QUOTATION
    )
    found = False
    for index, misreading in enumerate(MISREADINGS):
        trial = [field for field in suspects if field.flags >> index & 1]
        if not trial:
            continue
        proposal = (
            _whole_page(text, trial, misreading)
            if page_may_be_misread and 3 * len(trial) >= count
            else None
        )
        if proposal:
            yield proposal
            return
        trial = [field for field in trial if not field.quoted][:TRIAL_FIELDS]
        flagged = [field for field in unquoted if field.flags >> index & 1]
        if proposal := _some_fields(text, flagged, trial, misreading):
            found = True
            yield proposal
    trial = [field for field in suspects if field.flags & LEGACY]
    if (
        page_may_be_misread
        and any(field.flags & (LEGACY | PERHAPS_LEGACY) for field in fields)
        and (proposal := _whole_legacy_page(text, suspects, options))
    ):
        yield proposal
    elif trial and not found and (proposal := _some_legacy_fields(text, unquoted, trial, options)):
        yield proposal


def _gains(text: str, edits: list[Edit]) -> list[float]:
    seen, meant = [], []
    for start, end, replacement in edits:
        before, after = text[start - 1] if start else " ", text[end : end + 1] or " "
        seen.append(before + text[start:end] + after)
        meant.append(before + replacement + after)
    return gains_of(seen, meant)


def _whole_page(text: str, trial: list[Field], misreading: Misreading) -> _Proposal | None:
    spans = [(field.start, field.end) for field in trial[:TRIAL_FIELDS]]
    edits = [(start, end, misreading.undo(text[start:end]) or "") for start, end in spans]
    if not all(edit[2] for edit in edits) or not (undone := misreading.undo(text)):
        return None
    # A look-alike that a page repeats is no likelier to be mojibake for that.
    distinct = {"".join(_BEYOND_ASCII.findall(edit[2][:TRIAL_LENGTH])): edit for edit in edits}
    gain = sum(_gains(text, list(distinct.values())))
    if gain <= CLEARLY_LIKELIER + misreading.rarity:
        return None
    return _Proposal(math.inf, UTF8, misreading.encoding, lambda: [(0, len(text), undone)])


def _some_fields(
    text: str, fields: list[Field], trial: list[Field], misreading: Misreading
) -> _Proposal | None:
    shown = _accepted(text, trial, misreading, CLEARLY_LIKELIER + misreading.rarity, math.inf)
    if not shown:
        return None

    def edits() -> list[Edit]:
        return list(
            _accepted(
                text, fields, misreading, ALREADY_SHOWN + misreading.rarity, TOUCHING_SOUND_TEXT
            )
        )

    return _Proposal(sum(shown.values()), UTF8, misreading.encoding, edits)


def _accepted(
    text: str, fields: list[Field], misreading: Misreading, needed: float, touching: float
) -> dict[Edit, float]:
    """The edits that gain more than is `needed`, and by how much."""
    doubts = dict(
        pair for field in fields for pair in _candidates(text, field, misreading, touching)
    )
    margins = (
        gain - needed - doubt
        for gain, doubt in zip(_gains(text, list(doubts)), doubts.values(), strict=True)
    )
    return {edit: margin for edit, margin in zip(doubts, margins, strict=True) if margin > 0}


def _candidates(
    text: str, field: Field, misreading: Misreading, touching: float
) -> Iterator[tuple[Edit, float]]:
    """The field, or else its stretches, that can be undone, each with the bits of doubt about it."""
    if not is_single_byte(misreading.encoding):
        # These misreadings swallow bytes. A field that lost any is left whole, not half restored.
        if undone := misreading.undo(text[field.start : field.end]):
            yield (field.start, field.end, undone), 0.0
        return
    for stretch in misreading.stretch.finditer(text, field.start, field.end):
        start, end = stretch.span()
        doubt = 0.0
        undone = misreading.undo(stretch[0])
        if undone is None:
            undone, doubt = misreading.undo_worn(stretch[0]), WORN
        if undone is None:
            continue
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if any(c.isalpha() and c in misreading.byte_of for c in neighbours):
            doubt += touching
        elif _BEYOND_ASCII.search(text, field.start, start) or _BEYOND_ASCII.search(
            text, end, field.end
        ):
            doubt += BESIDE_SOUND_TEXT
        yield (start, end, undone), doubt


def _legacy_encoding(data: bytes, options: Options, needed: float) -> str | None:
    """The encoding that bytes are in, if it beats windows-1252 by the bits `needed`."""
    document = Document(data)
    if document.is_utf8:  # ASCII, or one of the misreadings of UTF-8
        return None
    verdict = judge_legacy(document, Declarations(), ((WESTERN, needed),), options)
    return None if document.reads_alike(verdict.encoding, WESTERN) else verdict.encoding


def _whole_legacy_page(text: str, suspects: list[Field], options: Options) -> _Proposal | None:
    data = None if LOST in text else AS_WESTERN.to_bytes(text)
    encoding = data and _legacy_encoding(data, options, LEGACY_PAGE)
    if not data or not encoding:
        return None
    undone = decode(data, encoding)
    if LOST in undone:
        return None
    spans = [(field.start, field.end) for field in suspects[:TRIAL_FIELDS]]
    trial = [(a, b, decode(data[a:b], encoding)) for a, b in spans]
    return _Proposal(sum(_gains(text, trial)), encoding, WESTERN, lambda: [(0, len(text), undone)])


def _some_legacy_fields(
    text: str, fields: list[Field], trial: list[Field], options: Options
) -> _Proposal | None:
    def as_bytes(chosen: list[Field]) -> dict[Field, bytes]:
        pieces = ((field, text[field.start : field.end]) for field in chosen)
        encoded = (
            (field, AS_WESTERN.to_bytes(piece)) for field, piece in pieces if LOST not in piece
        )
        return {field: data for field, data in encoded if data}

    sample = as_bytes([f for f in trial if f.suspect_pairs > 2 and not f.quoted][:TRIAL_FIELDS])
    encoding = sample and _legacy_encoding(b"\n".join(sample.values()), options, LEGACY_FIELD)
    if not encoding:
        return None

    def accepted(pieces: dict[Field, bytes], needed: float) -> list[Edit]:
        edits = [(field.start, field.end, decode(data, encoding)) for field, data in pieces.items()]
        return [
            edit for edit, gain in zip(edits, _gains(text, edits), strict=True) if gain > needed
        ]

    if not accepted(sample, LEGACY_FIELD):
        return None
    return _Proposal(0, encoding, WESTERN, lambda: accepted(as_bytes(fields), LEGACY_ALREADY_SHOWN))
