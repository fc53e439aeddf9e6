"""From decoded text to repaired text, and what that adds to its record."""

from codecs import BOM_UTF8
from dataclasses import replace

from scrapy_charset.decoding import (
    BOM,
    LOST,
    UTF8,
    is_ascii_compatible,
    is_shifted,
    is_single_byte,
    is_wide,
    keeps_ascii,
)
from scrapy_charset.detect.label_fit import decodes_to_characters
from scrapy_charset.detect.strays import realign
from scrapy_charset.document import Document
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Provenance, Repair, Status, Step
from scrapy_charset.repair.loss import has_masked_loss, measure_loss, unmask_losses
from scrapy_charset.repair.mojibake import is_suspect, undo_mojibake
from scrapy_charset.repair_log import RepairLog

_FINDINGS_OF_STEP = {
    Step.MIXED: (Finding.MIXED,),
    Step.STRAY_BYTES: (Finding.MIXED, Finding.INVALID_BYTES),
    Step.REALIGNED: (Finding.INVALID_BYTES,),
    Step.DOUBLE_ENCODED: (Finding.DOUBLE_ENCODED,),
    Step.C1_CONTROLS: (Finding.DOUBLE_ENCODED,),
}


def is_sound(document: Document, encoding: str, options: Options) -> bool:
    """A cheap test that nearly every undamaged page passes."""
    if is_wide(encoding) or document.body.startswith(BOM_UTF8):  # a mark after another mark
        return False
    if document.is_ascii and keeps_ascii(encoding):
        return True
    if encoding == UTF8:
        return bool(document.sample) and not is_suspect(document.sample, options)
    # In one legacy encoding, misread UTF-8 is UTF-8 again as bytes, and was looked for as such.
    if is_single_byte(encoding) and is_ascii_compatible(encoding):
        return decodes_to_characters(document, encoding)
    text = document.text(encoding)
    return LOST not in text and not has_masked_loss(text) and not text.startswith(BOM)


def repair_text(
    document: Document, text: str, encoding: str, media_type: str, options: Options, log: RepairLog
) -> str:
    is_markup = "html" in media_type or text[:256].lstrip().startswith("<")
    is_two_byte = not (
        encoding == UTF8 or is_wide(encoding) or is_shifted(encoding) or is_single_byte(encoding)
    )
    if is_two_byte and not log.repairs:
        text = realign(document.body, text, encoding, log)
    return unmask_losses(undo_mojibake(text, is_markup, options, log), is_markup, log)


def with_damage(
    provenance: Provenance, text: str, decoded: str, body: bytes, repairs: tuple[Repair, ...] = ()
) -> Provenance:
    """`decoded` is the text before its mojibake was undone."""
    loss = measure_loss(text, decoded, body, str(provenance.encoding))
    if not repairs and not loss.characters:
        return provenance
    of_steps = (finding for repair in repairs for finding in _FINDINGS_OF_STEP[repair.step])
    return replace(
        provenance,
        status=Status.LOST if loss.characters else Status.REPAIRED,
        browser_garbles=bool(repairs) or provenance.browser_garbles,
        findings=tuple(dict.fromkeys((*provenance.findings, *of_steps, *loss.findings))),
        repairs=repairs,
        lost_characters=loss.characters,
        lost_positions=loss.positions,
    )
