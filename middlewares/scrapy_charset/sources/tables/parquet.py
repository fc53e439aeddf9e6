"""Judge a Parquet file. It is written anew only if a string has changed."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pyarrow as pa

from scrapy_charset.sources.copies import copy_as_it_is
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.source import SourceError
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.arrow_strings import Strings, strings_in, with_edits
from scrapy_charset.sources.tables.mending import Mended, Mender
from scrapy_charset.sources.tables.parquet_files import batches_of, opened, row_groups, write_copy
from scrapy_charset.sources.tables.sharing import shared_out

_NOT_RAW = ("String", "JSON", "Decimal", "Geometry", "Geography")


def is_summary(stream: BinaryIO, name: str) -> bool:
    """Whether it is a data set's `_metadata`, whose row groups are in other files."""
    with _as_source_error():
        chunks = [group.column(0) for group in row_groups(opened(stream)) if group.num_columns]
        return any(chunk.file_path or Path(name).name == "_metadata" for chunk in chunks)


@contextmanager
def _as_source_error() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise SourceError(f"not a Parquet file that can be read ({error})") from None


def mend_parquet(stream: BinaryIO, draft: Path | None, account: Account) -> Iterator[float]:
    """Gives the share of the rows that is done."""
    with _as_source_error():
        table = opened(stream)
        _remark_on_columns(table, account)
        # The footer's own count may be wrong.
        rows = sum(group.num_rows for group in row_groups(table))
        names: deque[list[str]] = deque()
        changed: set[str] = set()
        with TemporaryFile(dir=draft.parent if draft else None) as edits:
            for mended in shared_out(_parts(table, account.task, names), account.task.jobs):
                account.add(mended)
                own = names.popleft()
                changed.update(own[edit.column] for edit in mended.edits)
                if draft:
                    pickle.dump(mended.edits, edits)
                yield account.counts.rows / max(rows, 1)
            edits.seek(0)
            if draft and changed:
                for loss in write_copy(
                    stream, draft, lambda batch: with_edits(batch, pickle.load(edits)), changed
                ):
                    account.remark(loss)
            elif draft:
                copy_as_it_is(stream, draft)


def _remark_on_columns(table: Any, account: Account) -> None:
    account.remark_on_names(table.schema_arrow.names)
    if raw := [
        column.path
        for column in table.schema
        if column.physical_type == "BYTE_ARRAY"
        and not str(column.logical_type).startswith(_NOT_RAW)
    ]:
        account.remark(f"these columns hold bytes and are not judged: {', '.join(raw)}")


def _parts(table: Any, task: Task, names: deque[list[str]]) -> Iterator[Callable[[], Mended]]:
    """For each, the names of its columns are put in `names`."""
    for group in range(table.num_row_groups):
        for batch in batches_of(table, group):
            found = strings_in(batch)
            names.append([strings.name for strings in found])
            yield partial(_mended, found, len(batch), task)


def _mended(found: list[Strings], rows: int, task: Task) -> Mended:
    mender = Mender(task, lambda place: (place + 1, None))
    return mender.mend([strings.as_column() for strings in found], rows)
