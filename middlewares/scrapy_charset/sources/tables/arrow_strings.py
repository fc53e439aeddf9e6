"""The strings in an Arrow batch, however nested. Only arrays that change are built anew."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scrapy_charset.decoding import with_surrogates_joined
from scrapy_charset.sources.tables.mending import Column, Edit

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())

Places = NDArray[np.intp]


class Strings(NamedTuple):
    """An array of strings or of JSON, and the row of each."""

    name: str
    array: Any
    places: Places

    def as_column(self) -> Column:
        values = _texts(self.array)
        if _is_json(self.array.type):
            values = list(map(_unquoted, values))
        return Column(self.name, values, self.places.tolist(), self.name.rpartition(".")[2])


# It gives the array to write.
Visit = Callable[[Strings], Any]


def strings_in(batch: Any) -> list[Strings]:
    found = []

    def read(strings: Strings) -> Any:
        found.append(strings)
        return strings.array

    _walked(batch, read)
    return found


def with_edits(batch: Any, edits: Iterable[Edit]) -> Any:
    changed: dict[int, dict[int, str]] = {}
    for edit in edits:
        changed.setdefault(edit.column, {})[edit.position] = edit.text
    numbers = count()

    def write(strings: Strings) -> Any:
        if not (texts := changed.get(next(numbers))):
            return strings.array
        kind, old = strings.array.type, _storage(strings.array)
        if _is_json(kind):
            values = _texts(old)
            texts = {n: _quoted_as(values[n], text) for n, text in texts.items()}
        mask = np.zeros(len(old), bool)
        mask[list(texts)] = True
        new = pa.array([with_surrogates_joined(texts[n]) for n in sorted(texts)], pa.large_string())
        new = pc.replace_with_mask(old.cast(new.type), mask, new).cast(old.type)
        return kind.wrap_array(new) if _is_json(kind) else new

    if not changed:
        return batch
    return pa.RecordBatch.from_arrays(_walked(batch, write), schema=batch.schema)


def _is_json(kind: Any) -> bool:
    return isinstance(kind, pa.JsonType)


def _storage(array: Any) -> Any:
    return array.storage if _is_json(array.type) else array


def _unquoted(value: str) -> str:
    """Repair looks into an object or a list, but takes a lone JSON string for a quotation."""
    if value.lstrip().startswith('"'):
        with suppress(ValueError):
            return str(json.loads(value))
    return value


def _quoted_as(old: str, text: str) -> str:
    return text if _unquoted(old) is old else json.dumps(text, ensure_ascii=old.isascii())


def _texts(array: Any) -> list[str]:
    array = _storage(array)
    try:
        return [text or "" for text in array.to_pylist()]
    except UnicodeDecodeError:  # some writers put any bytes in a string
        values = array.cast(pa.large_binary()).to_pylist()
        return [(value or b"").decode(errors="replace") for value in values]


def _walked(batch: Any, visit: Visit) -> list[Any]:
    places = np.arange(len(batch))
    index = _index_of(batch.schema)
    return [
        array if name in index else _visited(name, pa.concat_arrays([array]), places, visit)
        for name, array in zip(batch.schema.names, batch.columns, strict=True)
    ]


def _index_of(schema: Any) -> list[object]:
    """The columns that hold a pandas index. They stay, because joins depend on them."""
    index: list[object] = [name for name in schema.names if name.startswith("__index_level_")]
    with suppress(ValueError, LookupError, TypeError):
        index += schema.pandas_metadata["index_columns"]
    return index


def _visited(name: str, array: Any, places: Places, visit: Visit) -> Any:
    kind = array.type
    if kind in _STRINGS or _is_json(kind):
        return visit(Strings(name, array, places))
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        sizes = array.value_lengths().fill_null(0).to_numpy()
        values = _visited(name, pa.concat_arrays([array.flatten()]), places.repeat(sizes), visit)
        offsets = sizes.cumsum() - sizes
        return type(array).from_arrays(offsets, sizes, values, kind, mask=array.is_null())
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
    if (new := visit(Strings(name, old, places))) is old:
        return array
    renamed = dict(zip(old.to_pylist(), new.to_pylist(), strict=True))
    numbers: dict[str, int] = {}
    merged = [
        numbers.setdefault(renamed.get(n, n), len(numbers)) for n in array.dictionary.to_pylist()
    ]
    indices = pa.array(merged, array.type.index_type).take(array.indices)
    categories = pa.array(list(numbers), array.type.value_type)
    return pa.DictionaryArray.from_arrays(indices, categories, ordered=array.type.ordered)
