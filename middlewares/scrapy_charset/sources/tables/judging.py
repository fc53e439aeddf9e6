"""Judge one table, or a zip of them: the results while it is read, and then its judgement."""

import codecs
import json
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from io import BufferedRandom, BufferedReader
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from scrapy_charset.audit.recorder import pattern_of
from scrapy_charset.decoding import UTF8
from scrapy_charset.detect.structure import has_binary_signature
from scrapy_charset.masking import safe_url
from scrapy_charset.provenance import Finding, Provenance, Source, Status, as_lost
from scrapy_charset.record import with_damage
from scrapy_charset.sources.compression import COMPRESSORS, Unpacker
from scrapy_charset.sources.copies import copy_as_it_is, new_draft
from scrapy_charset.sources.files import Kind
from scrapy_charset.sources.results import Draft, Judgement, Result, Task
from scrapy_charset.sources.source import Body, File, Problem, SourceError
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.delimited import delimited_parts
from scrapy_charset.sources.tables.json_rows import is_json_lines
from scrapy_charset.sources.tables.json_tables import json_lines_parts, json_parts
from scrapy_charset.sources.tables.sharing import shared_out

_OF_UNICODE = Provenance(UTF8, Source.META, Status.CLEAN, 1.0, browser_garbles=False, codec="utf-8")
_DELIMITED = (Kind.CSV, Kind.TSV)
_LIST_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")


def judge_table(file: File, kind: Kind, stream: BinaryIO, task: Task) -> Iterator[Result | Body]:
    """A file that is no table after all is given back as a body."""
    account = Account(file.name, task)
    draft = new_draft(task.drafts) if task.drafts else None
    if kind is Kind.ZIP:
        from scrapy_charset.sources.tables.bundles import judge_zip  # zipfile is slow to import

        with _seekable(stream, task) as stream:
            yield from judge_zip(file, stream, task, judge_table)
        return
    if kind in (Kind.PARQUET, Kind.WORKBOOK):
        with _seekable(stream, task) as stream:
            provenance = yield from _of_binary(kind, stream, draft, account)
    else:
        provenance = yield from _of_text(file, kind, stream, draft, account)
    if provenance:
        yield from account.last_results()
        yield _judgement(file, provenance, draft, account)


def _judgement(
    file: File, provenance: Provenance, draft: Path | None, account: Account
) -> Judgement:
    is_lost = provenance.status is Status.LOST
    provenance = with_damage(provenance, b"", "", provenance.repairs, account.damage)
    provenance = replace(provenance, status=Status.LOST) if is_lost else provenance
    if Finding.INVALID_BYTES in provenance.findings and provenance.lost_characters:
        findings = (f for f in provenance.findings if f is not Finding.REPLACEMENT_CHARACTERS)
        provenance = replace(provenance, findings=tuple(findings))
    if account.is_truncated:
        provenance = as_lost(provenance, Finding.TRUNCATED)
    example = json.dumps({"url": safe_url(file.uri or ""), "scrapy": "", "resolved": ""})
    is_audited = account.task.is_audited and file.size != 0
    return Judgement(
        file.name,
        provenance,
        account.is_nfc,
        dict(sorted(account.invisible.items())),
        ("", pattern_of(provenance), example) if is_audited else None,
        Draft(draft, file.copy_path) if draft else None,
        table=account.counts,
    )


@contextmanager
def _seekable(stream: BinaryIO, task: Task) -> Iterator[BinaryIO]:
    """These formats have their index at the end, which a pipe or a zip's member is slow to give."""
    if isinstance(stream, BufferedReader | BufferedRandom) and stream.seekable():
        yield stream
        return
    with TemporaryFile(dir=task.drafts) as spooled:
        shutil.copyfileobj(stream, spooled)
        spooled.seek(0)
        yield cast(BinaryIO, spooled)


def _of_binary(
    kind: Kind, stream: BinaryIO, draft: Path | None, account: Account
) -> Generator[Result, None, Provenance | None]:
    if kind is Kind.WORKBOOK:
        from scrapy_charset.sources.tables.workbook import mend_workbook as mend
    else:
        try:
            from scrapy_charset.sources.tables.parquet import is_summary
            from scrapy_charset.sources.tables.parquet import mend_parquet as mend
        except ImportError:
            raise SourceError(
                "Parquet needs pyarrow: pip install pyarrow, or the extra [parquet]"
            ) from None
        if is_summary(stream, account.name):
            reason = (
                "it only says where the rows are in other files, and would not fit their copies"
            )
            yield Problem(account.name, f"{reason}; it is left out", is_remark=True)
            return None
    for share in mend(stream, draft, account):
        yield from account.pending_results(share)
    return _OF_UNICODE


def _of_text(
    file: File, kind: Kind, stream: BinaryIO, draft: Path | None, account: Account
) -> Generator[Result | Body, None, Provenance | None]:
    task, unpacker = account.task, Unpacker(stream)
    blocks = TextBlocks(unpacker, task.options)
    if blocks.provenance.status is Status.BINARY:
        yield from _of_no_text(file, blocks)
        return None
    if kind is Kind.JSON and not blocks.first_text.lstrip().startswith(("{", "[")):
        yield Body(file.name, file.copy_path, blocks.all_bytes(), ("application/json",))
        return None
    may_be_document = kind is Kind.JSON or (
        kind is Kind.JSON_LINES and _LIST_OF_OBJECTS.match(blocks.first_text) is not None
    )
    is_document = may_be_document and not is_json_lines(blocks.first_text)
    if kind in _DELIMITED:
        parts = delimited_parts(blocks, account, kind is Kind.TSV)
    else:
        parts = (json_parts if is_document else json_lines_parts)(blocks, account)
    mark = blocks.mark or codecs.BOM_UTF8 * (task.with_bom and kind in _DELIMITED)
    with ExitStack() as stack:
        copy = stack.enter_context(draft.open("xb")) if draft else None
        if copy and unpacker.kind:
            copy = stack.enter_context(COMPRESSORS[unpacker.kind](copy))
        if copy:
            copy.write(mark)
        for mended in shared_out(parts, task.jobs):
            account.add(mended, counts_on=not is_document)
            if copy:
                copy.write(mended.copy)
            share = unpacker.bytes_read / file.size if file.size else None
            yield from account.pending_results(share)
    account.counts.is_changed |= mark != blocks.mark or not blocks.is_utf8
    if unpacker.failure:
        account.is_truncated = True
        yield Problem(file.name, f"the file is cut off or damaged ({unpacker.failure})")
    elif draft and unpacker.kind and file.size and not account.counts.is_changed:
        copy_as_it_is(stream, draft)
    provenance = blocks.provenance
    if kind not in _DELIMITED and provenance.encoding == UTF8:  # JSON needs no label
        findings = (f for f in provenance.findings if f is not Finding.UNDECLARED)
        provenance = replace(provenance, findings=tuple(findings))
    return as_lost(provenance, Finding.INVALID_BYTES) if blocks.has_lost_bytes else provenance


def _of_no_text(file: File, blocks: TextBlocks) -> Iterator[Result]:
    """A file with the name of a table must not pass for one in which nothing is wrong."""
    if has_binary_signature(blocks.start):
        yield Judgement(file.name, blocks.provenance, True, {})
        hint = "; if it is a workbook or a zip file, name it so" * blocks.start.startswith(b"PK")
        yield Problem(file.name, f"it has the name of a table, but is in a binary format{hint}")
    else:
        lost = replace(blocks.provenance, status=Status.LOST, findings=(Finding.UNREADABLE,))
        yield Judgement(file.name, lost, True, {})
        yield Problem(file.name, "no encoding makes text of it, so it has no copy", is_remark=True)
