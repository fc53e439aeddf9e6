"""Read a Parquet file in batches, and write one that is as like it as pyarrow allows."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from scrapy_charset.sources.source import SourceError
from scrapy_charset.sources.tables.blocks import BLOCK

MOST_ROWS = 20_000
# Rows are gathered up to this size before they are written as one row group.
ROW_GROUP_BYTES = 32 * 1024 * 1024

_ARROW_SCHEMA, _POLARS_ENUM = b"ARROW:schema", b"_PL_ENUM_VALUES"
# pyarrow reads Hadoop's LZ4, but has no name for it and cannot write it.
_HADOOP_LZ4 = ("UNKNOWN", "LZ4_HADOOP")
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", **dict.fromkeys(_HADOOP_LZ4, "LZ4")}
# What a schema may say or leave unsaid, with the same meaning.
_IMPLIED = re.compile(
    r" field_id=-1| \(Int\(bitWidth=(?:32|64), isSigned=true\)\)|, \w+_converted_type=\w+|[;{]$"
    r"| \S+(?= field_id=\S+ .*\(Decimal\()"
)


class _Geometry(pa.ExtensionType):  # type: ignore[misc]
    """Unless this type is known, pyarrow reads GEOMETRY and GEOGRAPHY as plain bytes."""

    def __init__(self, storage: Any, description: bytes) -> None:
        self._description = description
        super().__init__(storage, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return self._description

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: Any, description: bytes) -> "_Geometry":
        return cls(storage, description)


with suppress(pa.ArrowKeyError):
    pa.register_extension_type(_Geometry(pa.binary(), b"{}"))


def opened(stream: BinaryIO, **options: str) -> Any:
    return pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False, **options)


def row_groups(table: Any) -> list[Any]:
    return list(map(table.metadata.row_group, range(table.num_row_groups)))


def batches_of(table: Any, number: int) -> Iterator[Any]:
    """With dictionaries, a row takes more room in memory than its group's size says."""
    group = table.metadata.row_group(number)
    rows = min(max(BLOCK * group.num_rows // max(group.total_byte_size, 1), 1), MOST_ROWS)
    yield from table.iter_batches(rows, [number], use_threads=False)


def write_copy(
    stream: BinaryIO, draft: Path, edit: Callable[[Any], Any], changed: Set[str]
) -> Iterator[str]:
    """`edit` alters the `changed` columns of each batch. Gives what could not be kept."""
    table = _with_exact_times(stream)
    groups = row_groups(table)
    changed = {n for n in table.schema_arrow.names if any(_is_within(c, {n}) for c in changed)}
    order = _order_that_holds(table, groups, changed)
    schema = table.schema_arrow
    for number, field in enumerate(table.schema_arrow):
        if field.name in changed and (opened_field := _with_open_categories(field)) is not field:
            schema = schema.set(number, opened_field)
            yield f"in the copy, polars reads {field.name} as Categorical, and not as Enum"
    with _writer(table, schema, draft, order) as writer:
        for number in range(len(groups)):
            held, size = [], 0
            for batch in map(edit, batches_of(table, number)):
                held.append(batch)
                if (size := size + batch.nbytes) > ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(held))
                    held, size = [], 0
            if held:
                writer.write_table(pa.Table.from_batches(held))
    if any(group.sorting_columns != order for group in groups):
        yield "the copy does not say that it is sorted by columns in which that may have changed"
    chunks = [groups[0].column(number) for number in range(len(table.schema))]
    if any(chunk.compression in _HADOOP_LZ4 for chunk in chunks):
        yield "the copy is compressed with LZ4_RAW, because Hadoop's LZ4 cannot be written"
    if any(getattr(chunk, "bloom_filter_offset", None) for chunk in chunks):
        yield "the copy has no Bloom filters"
    written = _schema_lines(pq.read_metadata(draft).schema)
    if missing := [line for line in _schema_lines(table.schema) if line not in written]:
        yield f"the copy has all the data, but its schema could not keep: {'; '.join(missing)}"


def _with_open_categories(field: Any) -> Any:
    """polars lists the values of an Enum beside it, and reads any other value as null."""
    if any(_POLARS_ENUM in bytes(pa.schema([inner]).serialize()) for inner in _fields_in(field)):
        raise SourceError(f"no copy could keep the nested Enum in {field.name}")
    notes = field.metadata or {}
    kept = {key: value for key, value in notes.items() if not key.startswith(_POLARS_ENUM)}
    return field if kept == notes else field.with_metadata(kept)


def _fields_in(field: Any) -> Iterator[Any]:
    return map(field.type.field, range(field.type.num_fields))


def _is_within(path: str, columns: Set[str]) -> bool:
    return any(f"{path}.".startswith(f"{name}.") for name in columns)


def _schema_lines(schema: Any) -> dict[str, None]:
    return dict.fromkeys(_IMPLIED.sub("", line).strip() for line in str(schema).splitlines()[2:])


def _order_that_holds(table: Any, groups: list[Any], changed: Set[str]) -> tuple[Any, ...]:
    if any(group.sorting_columns != groups[0].sorting_columns for group in groups):
        return ()
    return tuple(
        takewhile(
            lambda key: not _is_within(table.schema[key.column_index].path, changed),
            groups[0].sorting_columns,
        )
    )


def _writer(table: Any, schema: Any, draft: Path, order: tuple[Any, ...]) -> Any:
    columns, footer = list(table.schema), dict(table.metadata.metadata or {})
    chunks = list(map(table.metadata.row_group(0).column, range(len(columns))))
    codecs = {c.path_in_schema: _CODECS.get(c.compression, c.compression) for c in chunks}
    writer = pq.ParquetWriter(
        draft,
        schema,
        compression=next(iter(codecs.values())) if len(set(codecs.values())) == 1 else codecs,
        data_page_version="1.0",  # every reader knows it
        store_schema=footer.pop(_ARROW_SCHEMA, None) is not None,
        sorting_columns=order or None,
        write_page_index=any(chunk.has_offset_index for chunk in chunks),
        write_time_adjusted_to_utc=any(
            "Time(isAdjustedToUTC=true" in str(c.logical_type) for c in columns
        ),
        use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in columns),
        use_compliant_nested_type=not any(".list.item" in c.path for c in columns),
        store_decimal_as_integer=any(
            c.converted_type == "DECIMAL" and c.physical_type.startswith("INT") for c in columns
        ),
    )
    writer.add_key_value_metadata(footer)
    return writer


def _with_exact_times(stream: BinaryIO) -> Any:
    """INT96 times are read in nanoseconds, unless a date such as 9999-12-31 would overflow them."""
    exact = opened(stream)
    paths = [column.path for column in exact.schema if column.physical_type == "INT96"]
    if not paths:
        return exact
    wide = opened(stream, coerce_int96_timestamp_unit="us")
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
