"""Judge one table: its results while it is read, and then its judgement."""

import codecs
import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from io import BufferedReader
from pathlib import Path

from scrapy_charset.audit.recorder import pattern_of
from scrapy_charset.decoding import UTF8
from scrapy_charset.masking import safe_url
from scrapy_charset.provenance import Finding, Provenance, Source, Status, as_lost
from scrapy_charset.record import with_damage
from scrapy_charset.sources.compression import COMPRESSORS, Unpacker
from scrapy_charset.sources.copies import new_draft
from scrapy_charset.sources.files import Kind
from scrapy_charset.sources.results import Draft, Judgement, Result, Task
from scrapy_charset.sources.source import Body, File, Problem, SourceError
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.delimited import DelimitedTable
from scrapy_charset.sources.tables.json_rows import JsonTable, is_json_lines, mend_json_lines
from scrapy_charset.sources.tables.mending import Mender

_OF_PARQUET = Provenance(UTF8, Source.META, Status.CLEAN, 1.0, browser_garbles=False)
_DELIMITED = (Kind.CSV, Kind.TSV)


def judge_table(
    file: File, kind: Kind, stream: BufferedReader, task: Task
) -> Iterator[Result | Body]:
    """A file that is no table after all is given back as a body."""
    mender = Mender(file.name, task)
    draft = new_draft(task.drafts) if task.drafts else None
    if kind is Kind.PARQUET:
        provenance = yield from _of_parquet(stream, draft, mender)
    else:
        unpacker = Unpacker(stream)
        blocks = TextBlocks(unpacker, task.options)
        is_binary = blocks.provenance.status is Status.BINARY
        if is_binary or (
            kind is Kind.JSON and not blocks.first_text.lstrip().startswith(("{", "["))
        ):
            data = blocks.start if is_binary else blocks.all_bytes()
            yield Body(file.name, file.copy_path, data, ("application/json",) * (kind is Kind.JSON))
            return
        provenance = yield from _of_text(file, kind, unpacker, blocks, draft, mender, task)
    yield from mender.last_results()
    repaired = mender.tally.result("")
    provenance = with_damage(provenance, b"", "", provenance.repairs, repaired)
    if Finding.INVALID_BYTES in provenance.findings and provenance.lost_characters:
        findings = (f for f in provenance.findings if f is not Finding.REPLACEMENT_CHARACTERS)
        provenance = replace(provenance, findings=tuple(findings))
    if mender.has_lost_bytes():
        provenance = as_lost(provenance, Finding.INVALID_BYTES)
    if mender.is_truncated:
        provenance = as_lost(provenance, Finding.TRUNCATED)
    example = json.dumps({"url": safe_url(file.uri or ""), "scrapy": "", "resolved": ""})
    yield Judgement(
        file.name,
        provenance,
        mender.is_nfc,
        dict(sorted(mender.invisible.items())),
        ("", pattern_of(provenance), example) if task.is_audited and file.size != 0 else None,
        Draft(draft, file.copy_path) if draft else None,
        table=mender.counts,
    )


def _of_parquet(
    stream: BufferedReader, draft: Path | None, mender: Mender
) -> Generator[Result, None, Provenance]:
    try:
        from scrapy_charset.sources.tables.parquet import mend_parquet
    except ImportError:
        raise SourceError(
            "Parquet needs pyarrow: pip install pyarrow, or the extra [parquet]"
        ) from None
    for share in mend_parquet(stream, draft, mender):
        yield from mender.pending_results(share)
    return _OF_PARQUET


def _of_text(
    file: File,
    kind: Kind,
    unpacker: Unpacker,
    blocks: TextBlocks,
    draft: Path | None,
    mender: Mender,
    task: Task,
) -> Generator[Result, None, Provenance]:
    mender.recoded, mender.has_lost_bytes = blocks.recoded, lambda: blocks.has_lost_bytes
    texts: Iterable[str]
    if kind in _DELIMITED:
        texts = DelimitedTable(blocks, mender, kind is Kind.TSV, task.has_header)
    elif kind is Kind.JSON_LINES or is_json_lines(blocks.first_text):
        texts = mend_json_lines(blocks, mender)
    else:
        texts = JsonTable(blocks, mender)
    with ExitStack() as stack:
        copy = stack.enter_context(draft.open("xb")) if draft else None
        if copy and unpacker.kind:
            copy = stack.enter_context(COMPRESSORS[unpacker.kind](copy))
        if copy and task.with_bom and kind in _DELIMITED:
            copy.write(codecs.BOM_UTF8)
        for text in texts:
            if copy:
                copy.write(text.encode(errors="replace"))
            yield from mender.pending_results(
                unpacker.bytes_read / file.size if file.size else None
            )
    if unpacker.failure:
        mender.is_truncated = True
        yield Problem(file.name, f"the file is cut off or damaged ({unpacker.failure})")
    provenance = blocks.provenance
    if kind not in _DELIMITED and provenance.encoding == UTF8:  # JSON needs no label
        findings = (f for f in provenance.findings if f is not Finding.UNDECLARED)
        return replace(provenance, findings=tuple(findings))
    return provenance
