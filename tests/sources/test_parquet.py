import io
import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scrapy_charset.sources.tables import parquet_files
from tests.sources.mending import Mended
from tests.sources.probing import garbled

LINK = garbled("http://a.example/café")
WORD = "Crème brûlée"


def arrow_table(spell):
    word, sound = spell("Crème brûlée"), "Crème brûlée"
    person = pa.struct([("name", pa.string()), ("seen", pa.timestamp("ns", "UTC"))])
    columns = {
        "plain": pa.array([word, None, ""]),
        "large": pa.array([None, word, sound], pa.large_string()),
        "kind": pa.array([word, "Tarte", None]).dictionary_encode(),
        "people": pa.array([None, [], [{"name": word, "seen": 1}, None]], pa.list_(person)),
        "pair": pa.array([[word, "a"], ["b", "c"], ["d", word]], pa.list_(pa.string(), 2)),
        "labels": pa.array([[(garbled("clé"), word)], None, []], pa.map_(pa.string(), pa.string())),
        "url": pa.array([LINK] * 3),
        "bytes": pa.array([garbled("é").encode()] * 3),
        "price": pa.array([Decimal("1.50"), None, Decimal("0")], pa.decimal128(9, 2)),
    }
    return pa.table(columns, metadata={"made by": "a test"})


def as_parquet(table, **options):
    pq.write_table(table, data := io.BytesIO(), **options)
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.parquet", "part-00000"])
def test_a_parquet_copy_has_the_same_schema_types_and_groups(tmp_path, name):
    options = {"compression": "zstd", "row_group_size": 2}
    mended = Mended(tmp_path, name, as_parquet(arrow_table(garbled), **options))
    copy = pq.ParquetFile(io.BytesIO(mended.copy))
    wanted = pq.ParquetFile(io.BytesIO(as_parquet(arrow_table(str), **options)))
    assert copy.schema.equals(wanted.schema)
    assert copy.read().drop_columns("kind").equals(wanted.read().drop_columns("kind"), True)
    assert copy.read()["kind"].to_pylist() == ["Crème brûlée", "Tarte", None]
    assert (copy.num_row_groups, copy.metadata.row_group(0).column(0).compression) == (2, "ZSTD")
    assert [change[:2] for change in mended.changes] == [
        *((1, column) for column in ("plain", "kind", "pair", "labels")),
        (2, "large"),
        (3, "people.name"),
        (3, "pair"),
    ]


@pytest.mark.parametrize(
    ("times", "unit"),
    [([datetime(9999, 12, 31), datetime(1, 1, 1), None], "us"), ([1, 2, None], "ns")],
)
def test_the_times_that_spark_writes_stay_exact(tmp_path, times, unit):
    column = pa.array(times, pa.timestamp(unit))
    table = pa.table({"at": column, "nested": pa.StructArray.from_arrays([column], ["at"])})
    table = table.append_column("name", pa.array([garbled(WORD)] * 3))
    data = as_parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    copy = io.BytesIO(Mended(tmp_path, "a.parquet", data).copy)
    assert pq.read_table(copy, coerce_int96_timestamp_unit=unit).equals(
        table.set_column(2, "name", pa.array([WORD] * 3))
    )


def copy_of(mended):
    return pq.ParquetFile(io.BytesIO(mended.copy))


def test_a_sound_file_is_copied_byte_for_byte(tmp_path):
    data = as_parquet(arrow_table(str), use_byte_stream_split=True, write_page_checksum=True)
    assert Mended(tmp_path, "a.parquet", data).copy == data


def test_json_and_list_views_are_repaired(tmp_path):
    def table(spell):
        word = spell(WORD)
        values = [json.dumps({garbled("clé"): word}), json.dumps(word), None]
        lists = [None, ["a", word], []]
        return pa.table(
            {
                "json": pa.array(values, pa.json_()),
                "view": pa.array(lists, pa.list_view(pa.string())),
                "large": pa.array(lists, pa.large_list_view(pa.string())),
            }
        )

    mended = Mended(tmp_path, "a.parquet", as_parquet(table(garbled)))
    assert copy_of(mended).read().equals(table(str))
    places = [(1, "json"), (2, "json"), (2, "view"), (2, "large")]
    assert ([change[:2] for change in mended.changes], mended.problems) == (places, [])


@pytest.mark.parametrize("store_schema", [True, False])
def test_footer_keys_order_and_geometry_are_kept(tmp_path, store_schema):
    point = pa.array([bytes.fromhex("0101000000" + "00" * 16)])
    place = parquet_files._Geometry(pa.binary(), b'{"crs": "EPSG:3857"}').wrap_array(point)
    table = pa.table({"id": [1], "name": [garbled(WORD)], "place": place})
    options = {"sorting_columns": [pq.SortingColumn(0)], "store_schema": store_schema}
    with pq.ParquetWriter(data := io.BytesIO(), table.schema, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"added": b"\xff"})
    mended = Mended(tmp_path, "a.parquet", data.getvalue())
    copy = copy_of(mended)
    assert (copy.read()["name"].to_pylist(), mended.problems) == ([WORD], [])
    assert copy.metadata.metadata == pq.read_metadata(data).metadata
    assert copy.metadata.row_group(0).sorting_columns == (pq.SortingColumn(0),)
    assert "Geometry(crs=EPSG:3857)" in str(copy.schema)


def test_a_copy_does_not_claim_an_order_that_repair_may_have_broken(tmp_path):
    table = pa.table({"id": [1, 1], "name": [garbled("Été à Paris"), "Ça va"]})
    order = [pq.SortingColumn(0), pq.SortingColumn(1)]
    mended = Mended(tmp_path, "a.parquet", as_parquet(table, sorting_columns=order))
    assert copy_of(mended).metadata.row_group(0).sorting_columns == (order[0],)
    assert "sorted" in mended.problems[0]


def patched(data, old, new):
    """Other writers' files, from one change in the Thrift of a footer."""
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    assert data.count(old, start) == 1
    return data[:start] + data[start:].replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "remarks"),
    [
        (b"\x16\x02\x19\x1c\x19\x1c", b"\x16\x00\x19\x1c\x19\x1c", []),
        (b"name\x15\x0e", b"name\x15\x0a", ["LZ4_RAW"]),
    ],
    ids=["no rows in the footer", "Hadoop's LZ4"],
)
def test_the_files_of_other_writers_are_mended(tmp_path, old, new, remarks):
    data = as_parquet(pa.table({"name": [garbled(WORD)]}), compression="lz4", store_schema=False)
    mended = Mended(tmp_path, "a.parquet", patched(data, old, new))
    assert (copy_of(mended).read()["name"].to_pylist(), mended.errors) == ([WORD], [])
    assert all(word in said for word, said in zip(remarks, mended.problems, strict=True))


def test_a_type_that_cannot_be_written_is_named(tmp_path):
    data = as_parquet(pa.table({"kind": ["a"], "name": [garbled(WORD)]}), store_schema=False)
    as_enum = patched(data, b"kind%\x00L\x1c", b"kind%\x08L\x4c")
    assert "kind (Enum)" in Mended(tmp_path, "a.parquet", as_enum).problems[-1]


def test_an_enum_of_polars_is_opened_so_that_no_repaired_value_reads_as_null(tmp_path):
    word, kind = garbled(WORD), pa.dictionary(pa.int8(), pa.string())
    field = pa.field("kind", kind, metadata={"_PL_ENUM_VALUES2": f"{len(word.encode())};{word}"})
    table = pa.Table.from_pylist([{"kind": word}], pa.schema([field]))
    mended = Mended(tmp_path, "a.parquet", as_parquet(table))
    assert not copy_of(mended).schema_arrow.field("kind").metadata
    assert "Categorical" in mended.problems[0]
    nested = pa.Table.from_pylist([{"all": [word]}], pa.schema({"all": pa.list_(field)}))
    assert "nested Enum" in Mended(tmp_path, "b.parquet", as_parquet(nested)).errors[0]


def test_the_summary_of_a_data_set_is_named_and_left_out(tmp_path):
    table, groups = pa.table({"name": [garbled(WORD)]}), []
    pq.write_to_dataset(table, tmp_path / "set", metadata_collector=groups)
    pq.write_metadata(table.schema, tmp_path / "made", metadata_collector=groups)
    summary = Mended(tmp_path, "_metadata", (tmp_path / "made").read_bytes())
    assert (summary.copy, summary.errors, "left out" in summary.problems[0]) == (None, [], True)
    pq.write_metadata(table.schema, tmp_path / "made")
    schema = (tmp_path / "made").read_bytes()
    assert Mended(tmp_path, "_common_metadata", schema).copy == schema


def test_the_result_does_not_depend_on_the_number_of_jobs(tmp_path):
    table = pa.concat_tables([arrow_table(garbled).drop_columns("kind")] * 4)
    data = as_parquet(table, row_group_size=2)
    one, two = (Mended(tmp_path, "a.parquet", data, jobs=jobs) for jobs in (1, 2))
    assert (one.copy, one.lines, len(one.lines)) == (two.copy, two.lines, 24)


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize(
    ("index", "notes"),
    [
        ("__index_level_0__", "not JSON"),
        ("place", '{"index_columns": [{"kind": "range"}, "place"]}'),
    ],
)
def test_a_pandas_index_stays(tmp_path, index, notes, store_schema):
    table = pa.table({index: [garbled(WORD)], "dish": [garbled(WORD)]})
    with pq.ParquetWriter(data := io.BytesIO(), table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"pandas": notes})
    stored = as_parquet(table.replace_schema_metadata({"pandas": notes}))
    mended = Mended(tmp_path, "a.parquet", stored if store_schema else data.getvalue())
    copy = pq.ParquetFile(io.BytesIO(mended.copy)).read()
    assert copy.to_pylist() == [{index: garbled(WORD), "dish": WORD}]
    assert [change[:2] for change in mended.changes] == [(1, "dish")]
