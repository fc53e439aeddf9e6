"""A byte order mark that was misread and saved again keeps JSON and XML from parsing."""

from functools import cache

from scrapy_charset.decoding import UTF8
from scrapy_charset.detect.verdict import Decoded
from scrapy_charset.document import Document
from scrapy_charset.model.channels import rows
from scrapy_charset.provenance import Step
from scrapy_charset.repair_log import EXAMPLE_LENGTH, RepairLog


@cache
def _marks() -> dict[bytes, str]:
    return {seen.encode(): table for seen, table in rows()["misread_boms"].items()}


def without_misread_bom(document: Document, outcome: Decoded) -> Decoded:
    """For a body in UTF-8."""
    if document.body[:1].isascii():
        return outcome
    for mark, table in _marks().items():
        if document.body.startswith(mark):
            seen, log = outcome.text or document.text(UTF8), outcome.log or RepairLog()
            text = seen.removeprefix(mark.decode())
            log.note(Step.DOUBLE_ENCODED, UTF8, table, 1, seen[:EXAMPLE_LENGTH], text)
            return Decoded(outcome.verdict, text, log)
    return outcome
