"""Parquet. Only the arrays that hold a changed string are built anew."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from scrapy_charset.sources.source import SourceError, read_body
from scrapy_charset.sources.tables.blocks import BLOCK
from scrapy_charset.sources.tables.mending import Column, Mender, Rows

MOST_ROWS = 20_000
# Rows are gathered up to this size before they are written as one row group.
ROW_GROUP_BYTES = 32 * 1024 * 1024

_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())

Places = NDArray[np.intp]
# Takes a column's name, an array of strings and the place of each, and gives the array to write.
Visit = Callable[[str, Any, Places], Any]


def mend_parquet(stream: BufferedReader, draft: Path | None, mender: Mender) -> Iterator[float]:
    """Gives the share of the rows that is done."""
    try:
        source = stream if stream.seekable() else pa.BufferReader(read_body(stream))
        table = _opened(source, is_copied=draft is not None)
        mender.remark_on_names(table.schema_arrow.names)
        if raw := [field.name for field in table.schema_arrow if field.type in _BYTES]:
            mender.remark(f"these columns hold bytes and are not judged: {', '.join(raw)}")
        with ExitStack() as stack:
            writer = stack.enter_context(_writer(table, draft)) if draft else None
            done = 0
            for group in range(table.num_row_groups):
                held, size = [], 0
                rows = _rows_at_once(table.metadata.row_group(group))
                for batch in table.iter_batches(rows, [group], use_threads=False):
                    mended = _mended(batch, done, mender)
                    done += len(batch)
                    if writer:
                        held.append(mended)
                        if (size := size + mended.nbytes) > ROW_GROUP_BYTES:
                            writer.write_table(pa.Table.from_batches(held))
                            held, size = [], 0
                    yield done / table.metadata.num_rows
                if writer and held:
                    writer.write_table(pa.Table.from_batches(held))
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise SourceError(f"not a Parquet file that can be read ({error})") from None


def _opened(source: Any, is_copied: bool) -> Any:
    """INT96 times are read in nanoseconds, unless a date such as 9999-12-31 would overflow them."""
    open_in = partial(pq.ParquetFile, source, buffer_size=1 << 16, pre_buffer=False)
    exact = open_in()
    paths = [column.path for column in exact.schema if column.physical_type == "INT96"]
    if not (is_copied and paths):
        return exact
    wide = open_in(coerce_int96_timestamp_unit="us")
    overflows = has_nanoseconds = False
    both = (table.iter_batches(MOST_ROWS, columns=paths) for table in (exact, wide))
    for batches in zip(*both, strict=True):
        nanoseconds, microseconds = (np.concatenate(list(_times(b.columns))) for b in batches)
        fits = np.abs(microseconds) < 2**63 // 1000
        overflows |= not fits.all()
        has_nanoseconds |= bool((nanoseconds[fits] % 1000).any())
    if overflows and has_nanoseconds:
        raise SourceError("no copy could keep both its nanoseconds and its dates past 1677 to 2262")
    return wide if overflows else exact


def _times(arrays: Iterable[Any]) -> Iterator[NDArray[np.int64]]:
    yield np.zeros(0, np.int64)
    for array in arrays:
        if pa.types.is_timestamp(array.type):
            yield array.drop_null().cast(pa.int64()).to_numpy()
        elif pa.types.is_struct(array.type):
            yield from _times(array.flatten())
        elif pa.types.is_nested(array.type):
            yield from _times([array.values])


def _rows_at_once(group: Any) -> int:
    """With dictionaries, a row takes more room in memory than its group's size says."""
    return int(min(max(BLOCK * group.num_rows // max(group.total_byte_size, 1), 1), MOST_ROWS))


def _writer(table: Any, draft: Path) -> Any:
    columns = list(table.schema)
    codecs: Any = "snappy"
    if table.num_row_groups:
        chunks = map(table.metadata.row_group(0).column, range(len(columns)))
        codecs = {c.path_in_schema: _CODECS.get(c.compression, c.compression) for c in chunks}
        codecs = next(iter(codecs.values())) if len(set(codecs.values())) == 1 else codecs
    return pq.ParquetWriter(
        draft,
        table.schema_arrow,
        compression=codecs or "snappy",
        use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in columns),
        use_compliant_nested_type=not any(".list.item" in c.path for c in columns),
        store_decimal_as_integer=any(
            c.converted_type == "DECIMAL" and c.physical_type.startswith("INT") for c in columns
        ),
    )


def _mended(batch: Any, rows_before: int, mender: Mender) -> Any:
    columns: list[Column] = []

    def walk(visit: Visit) -> list[Any]:
        places = np.arange(len(batch))
        named = zip(batch.schema.names, batch.columns, strict=True)
        return [_visited(name, pa.concat_arrays([array]), places, visit) for name, array in named]

    def read(name: str, array: Any, places: Places) -> Any:
        columns.append(Column(name, _texts(array), places.tolist()))
        return array

    walk(read)
    edits = mender.mend(columns, Rows(range(rows_before + 1, rows_before + 1 + len(batch))))
    if not edits:
        return batch
    changed: dict[int, dict[int, str]] = {}
    for edit in edits:
        changed.setdefault(edit.column, {})[edit.position] = edit.text
    numbers = count()

    def write(name: str, array: Any, places: Places) -> Any:
        if not (texts := changed.get(next(numbers))):
            return array
        mask = np.zeros(len(array), bool)
        mask[list(texts)] = True
        new = pa.array([texts[position] for position in sorted(texts)], pa.large_string())
        return pc.replace_with_mask(array.cast(new.type), mask, new).cast(array.type)

    return pa.RecordBatch.from_arrays(walk(write), schema=batch.schema)


def _texts(array: Any) -> list[str]:
    try:
        return [text or "" for text in array.to_pylist()]
    except UnicodeDecodeError:  # some writers put any bytes in a string
        values = array.cast(pa.large_binary()).to_pylist()
        return [(value or b"").decode(errors="replace") for value in values]


def _visited(name: str, array: Any, places: Places, visit: Visit) -> Any:
    kind = array.type
    if kind in _STRINGS:
        return visit(name, array, places)
    if pa.types.is_dictionary(kind) and kind.value_type in _STRINGS:
        return _visited_dictionary(name, array, places, visit)
    if pa.types.is_struct(kind):
        children = [
            _visited(f"{name}.{field.name}", array.field(index), places, visit)
            for index, field in enumerate(kind)
        ]
    elif pa.types.is_fixed_size_list(kind):
        children = [_visited(name, array.values, places.repeat(kind.list_size), visit)]
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_map(kind):
        places = places.repeat(np.diff(array.offsets.to_numpy()))
        if pa.types.is_map(kind):  # its keys stay as they are
            pairs = [array.keys, _visited(name, array.items, places, visit)]
            children = [pa.StructArray.from_arrays(pairs, fields=[kind.key_field, kind.item_field])]
        else:
            children = [_visited(name, array.values, places, visit)]
    else:
        return array
    own = array.buffers()[: kind.num_buffers]
    return pa.Array.from_buffers(kind, len(array), own, children=children)


def _visited_dictionary(name: str, array: Any, places: Places, visit: Visit) -> Any:
    """The categories keep their order. Two that become the same are merged."""
    old = array.dictionary_decode()
    if (new := visit(name, old, places)) is old:
        return array
    renamed = dict(zip(old.to_pylist(), new.to_pylist(), strict=True))
    numbers: dict[str, int] = {}
    merged = [
        numbers.setdefault(renamed.get(n, n), len(numbers)) for n in array.dictionary.to_pylist()
    ]
    indices = pa.array(merged, array.type.index_type).take(array.indices)
    categories = pa.array(list(numbers), array.type.value_type)
    return pa.DictionaryArray.from_arrays(indices, categories, ordered=array.type.ordered)
