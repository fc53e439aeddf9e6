"""Lines of UTF-16 among other lines, as when a program appends to another's log or export."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress

from scrapy_charset.decoding import BOM, LOST, UTF8, WESTERN, as_misread_bytes, decode
from scrapy_charset.detect.race import likeliest_encoding
from scrapy_charset.detect.verdict import Decoded, by_structure
from scrapy_charset.document import Document
from scrapy_charset.formats.patterns import pattern
from scrapy_charset.model.text_model import cost_with_controls
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.provenance import Step
from scrapy_charset.repair_log import EXAMPLE_LENGTH, RepairLog

# In bytes. So much of a stretch is priced.
SAMPLE = 128
_NARROW = rb"[^\0-\x08\x0e-\x1f]"
_NARROW_LINES = _NARROW + rb"{5,}(?:\Z|(?<=[^\0]{7}\n))"
_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)
_START_AFTER_LINE = {
    "UTF-16LE": pattern(rb"\n\0(?=(\xff\xfe(?=..)|%b))" % _NARROW_LINES),
    "UTF-16BE": pattern(rb"\0\n(?=(\xfe\xff(?=..)|%b))" % _NARROW_LINES),
}

Stretch = tuple[bytes, str | None]  # its bytes, and its byte order if it is UTF-16


def decode_appended(document: Document, bom: str | None, options: Options) -> Decoded | None:
    """None unless the body has lines of both kinds, or a new byte order mark after a line."""
    stretches = list(_stretches(document.body, bom, options))
    orders = {order for _, order in stretches}
    if len(stretches) < 2 or not all(map(options.permits, filter(None, orders))):
        return None
    rest = b"".join([data for data, order in stretches if not order])
    if b"\0" in rest:
        return None
    narrow = likeliest_encoding(Document(rest), options)
    main, log, texts = stretches[0][1] or narrow, RepairLog(), []
    for data, order in stretches:
        texts.append(text := decode(data, encoding := order or narrow).removeprefix(BOM))
        if encoding != main or (len(texts) > 1 and data.startswith(_MARKS)):
            before = decode(data[: 2 * EXAMPLE_LENGTH], main)
            log.note(Step.MIXED, encoding, main, 1, before, text)
    return Decoded(by_structure(main), "".join(texts), log)


def _stretches(body: bytes, bom: str | None, options: Options) -> Iterator[Stretch]:
    place = 0
    if bom in _START_AFTER_LINE:
        place = _end_of_wide(body, 0, bom, options)
        yield body[:place], bom
    while (nul := body.find(b"\0", place)) >= 0:
        # The byte of a line feed is also half of many characters in UTF-16.
        start = max(place, body.rfind(b"\n", place, nul) + 1)
        if not _is_narrow(body[place : min(start, place + SAMPLE)], options):
            start = place
        if not (order := _byte_order(body[start : start + SAMPLE])):
            break
        if start > place:
            yield body[place:start], None
        place = _end_of_wide(body, start, order, options)
        yield body[start:place], order
    if place < len(body):
        yield body[place:], None


def _is_narrow(sample: bytes, options: Options) -> bool:
    if not re.fullmatch(_NARROW + b"{3,}", sample):
        return False
    cost = min(
        _cost(sample, name) for name in (UTF8, likeliest_encoding(Document(sample), options))
    )
    if sample.isascii():  # ids and JSON are no language
        cost = min(cost, weights()["text_byte"] * len(sample))
    return cost + weights()["switch"] < min(_cost(sample, order) for order in _START_AFTER_LINE)


def _byte_order(sample: bytes) -> str | None:
    """None unless the first line is text in UTF-16, and better text than as single bytes."""
    costs = {}
    for order in _START_AFTER_LINE:
        line = "".join(decode(sample[: len(sample) & ~1], order).partition("\n")[:2])
        data = sample[: 2 * len(line)]
        is_text = not {LOST, "\0"} & set(line[:-1])
        if is_text and (cost := _cost(data, order)) < _cost(data, WESTERN):
            costs[order] = cost / len(data)
    return min(costs, key=costs.__getitem__, default=None)


def _end_of_wide(body: bytes, start: int, order: str, options: Options) -> int:
    for found in _START_AFTER_LINE[order].finditer(body, start):
        sample = body[found.start(1) : min(found.end(1), found.start(1) + SAMPLE)]
        if (found.end() - start) % 2 == 0 and (sample in _MARKS or _is_narrow(sample, options)):
            return found.end()
    return len(body)


def _cost(data: bytes, encoding: str) -> float:
    return cost_with_controls(decode(data, encoding).removeprefix(BOM))


def decode_recoded(document: Document) -> Decoded | None:
    """A whole file in UTF-16 that was read as windows-1252, and saved as UTF-8."""
    if document.is_ascii or not document.is_utf8:
        return None
    seen = document.text(UTF8)
    with suppress(UnicodeError):
        data = as_misread_bytes(seen, WESTERN)
        if order := _byte_order(data[:SAMPLE]):
            text, log = data.decode(order).removeprefix(BOM), RepairLog()
            log.note(Step.DOUBLE_ENCODED, order, WESTERN, 1, seen, text)
            return Decoded(by_structure(UTF8), text, log)
    return None
