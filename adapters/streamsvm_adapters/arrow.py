"""From Arrow's columns to the library's, as Parquet files and Spark bring them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import types

from streamsvm.errors import StreamsvmError, quote
from streamsvm.features.tokens import TokenizedTexts
from streamsvm.records.columns import Column, Numbers, Values
from streamsvm.records.rows import Table
from streamsvm.records.schema import Schema
from streamsvm_adapters.uses import Use, uses_of


def table(batch: pa.RecordBatch, schema: Schema) -> Table:
    """The rows of `batch`, as the same records in JSON would give them.

    A struct's fields become columns with dotted names. Ignored columns are left out.
    """
    columns: dict[str, Column] = {}
    for name, array, use in _leaves(batch.schema.names, batch.columns, schema):
        if name in columns:
            raise StreamsvmError(f"two columns are named {quote(name)}")
        try:
            columns[name] = _column(name, array, use)
        except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
            raise StreamsvmError(
                f"the column {quote(name)} ({array.type}) cannot be read: {error}; "
                "leave it out with --ignore"
            ) from None
    return Table(columns, batch.num_rows)


def _leaves(
    names: list[str], arrays: list[pa.Array], schema: Schema
) -> Iterator[tuple[str, pa.Array, Use]]:
    uses = uses_of(names, schema)
    for name, array in zip(names, arrays, strict=True):
        if uses[name] is Use.IGNORED:
            continue
        if types.is_struct(array.type):
            inner = [f"{name}.{field.name}" for field in array.type]
            yield from _leaves(inner, array.flatten(), schema)
        else:
            yield name, array, uses[name]


def _column(name: str, array: pa.Array, use: Use) -> Column:
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if types.is_dictionary(array.type):
        if not _seldom_repeats(array):
            return _coded(array)
        array = array.dictionary_decode()
    if types.is_decimal(array.type) and array.type.scale > 0:
        array = array.cast(pa.string()).cast(pa.float64())  # a direct cast rounds twice
    if types.is_floating(array.type) or (types.is_integer(array.type) and use is Use.FEATURE):
        return Numbers(_floats(array))
    if types.is_nested(array.type) or types.is_null(array.type):
        return Values(_python(array))
    if types.is_string(array.type) and use is not Use.ROLE:
        array = array.fill_null("") if array.null_count else array
        bounds, data = _bounds(array), array.buffers()[2]
        letters = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        if 2 * np.count_nonzero(letters > 127) < len(array):  # mostly ASCII, the quick kind
            return TokenizedTexts(name, bounds, data)
    return _coded(array.dictionary_encode())


def _bounds(texts: pa.Array) -> NDArray[np.int32]:
    """Where each string starts in its buffer, and then where the last one ends."""
    return np.frombuffer(texts.buffers()[1], np.int32)[texts.offset :][: len(texts) + 1]


def _seldom_repeats(array: pa.DictionaryArray) -> bool:
    """Whether this is text that would take little more room without its dictionary."""
    if not types.is_string(array.dictionary.type) or 2 * len(array.dictionary) < len(array):
        return False
    sizes = np.append(np.diff(_bounds(array.dictionary)), 0)
    return bool(sizes[_codes(array.indices)].sum() <= 2 * sizes.sum())


def _coded(array: pa.DictionaryArray) -> Values:
    return Values(_python(array.dictionary), _codes(array.indices))


def _floats(array: pa.Array) -> NDArray[np.float64]:
    """An array of numbers, with NaN for null."""
    return _filled(array, np.float64, np.nan)


def _codes(indices: pa.Array) -> NDArray[np.int32]:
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
