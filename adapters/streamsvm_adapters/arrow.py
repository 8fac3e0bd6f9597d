"""From Arrow's columns to the library's, as Parquet files and Spark bring them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import types
from streamsvm.records.table import Table

from streamsvm.errors import StreamsvmError, quote
from streamsvm.kinds import Kind
from streamsvm.records.columns import Column, Numbers, Texts, Values


def table(batch: pa.RecordBatch, kinds: Mapping[Any, Kind] | None = None) -> Table:
    """The rows of `batch`, as the same records in JSON would give them.

    A struct's fields become columns with dotted names. Columns that `kinds` ignores are left out.
    """
    kinds = kinds or {}
    columns: dict[str, Column] = {}
    for name, array in _leaves(batch.schema.names, batch.columns, kinds):
        if name in columns:
            raise StreamsvmError(f"two columns are named {quote(name)}")
        try:
            columns[name] = column(name, array, kinds.get(name))
        except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
            raise StreamsvmError(
                f"the column {quote(name)} ({array.type}) cannot be read: {error}; "
                "leave it out with --ignore"
            ) from None
    return Table(columns, batch.num_rows)


def _leaves(
    names: list[str], arrays: list[pa.Array], kinds: Mapping[Any, Kind]
) -> Iterator[tuple[str, pa.Array]]:
    for name, array in zip(names, arrays, strict=True):
        if kinds.get(name) is Kind.IGNORED:
            continue
        if types.is_struct(array.type):
            inner = [f"{name}.{field.name}" for field in array.type]
            yield from _leaves(inner, array.flatten(), kinds)
        else:
            yield name, array


def column(name: str, array: pa.Array, kind: Kind | None) -> Column:
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if types.is_dictionary(array.type):
        if len(array.dictionary) <= len(array):
            return Values(_python(array.dictionary), codes(array.indices))
        array = array.dictionary_decode()
    if types.is_decimal(array.type) and array.type.scale > 0:
        array = array.cast(pa.string()).cast(pa.float64())  # a direct cast rounds twice
    if types.is_floating(array.type) or (types.is_integer(array.type) and kind is Kind.NUMBER):
        return Numbers(floats(array))
    if types.is_nested(array.type) or types.is_null(array.type):
        return Values(_python(array))
    if kind in (Kind.STRING, Kind.CATEGORY) and types.is_string(array.type):
        array = array.fill_null("") if array.null_count else array
        _, offsets, data = array.buffers()
        bounds = np.frombuffer(offsets, np.int32, array.offset + len(array) + 1)[array.offset :]
        letters = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        if 2 * np.count_nonzero(letters > 127) < len(array):  # mostly ASCII, the quick kind
            return Texts(name, bounds, data)
    coded = array.dictionary_encode()
    return Values(_python(coded.dictionary), codes(coded.indices))


def floats(array: pa.Array) -> NDArray[np.float64]:
    """An array of numbers, with NaN for null."""
    return _filled(array, np.float64, np.nan)


def codes(indices: pa.Array) -> NDArray[np.int32]:
    """A dictionary's indices, with -1 for null."""
    return _filled(indices, np.int32, -1)


def _filled(array: pa.Array, dtype: Any, null: float) -> NDArray[Any]:
    # `to_numpy` would import pandas, which takes longer than reading most files.
    stored = (
        f"{'f' if types.is_floating(array.type) else str(array.type)[0]}{array.type.byte_width}"
    )
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data or b"", stored, span.stop)[span].astype(dtype, copy=False)
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span]
    return np.where(valid, values, dtype(null))


def _python(array: pa.Array) -> list[Any]:
    plain = _plain(array.type)
    if plain != array.type:
        array = array.cast(plain)
    values: list[Any] = array.to_pylist(maps_as_pydicts="lossy" if "map<" in str(plain) else None)
    return values


def _plain(kind: pa.DataType) -> pa.DataType:
    """`kind` with what JSON lacks as JSON would have it: times and bytes as text."""
    if types.is_struct(kind):
        return pa.struct([field.with_type(_plain(field.type)) for field in kind])
    if types.is_map(kind):
        return pa.map_(pa.string(), _plain(kind.item_type))
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        inner = _plain(kind.value_type)
        return kind if inner == kind.value_type else pa.large_list(inner)
    if types.is_duration(kind):
        return pa.int64()
    if types.is_temporal(kind) or types.is_binary(kind) or types.is_large_binary(kind):
        return pa.string()
    return kind
