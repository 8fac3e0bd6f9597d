"""From Arrow's columns to the library's, as Parquet files and Spark bring them."""

import logging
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
from streamsvm.records.values import is_spark_vector
from streamsvm_adapters.uses import Use, uses_of

log = logging.getLogger(__name__)


def table(batch: pa.RecordBatch, schema: Schema, noticed: set[str] | None = None) -> Table:
    """The rows of `batch`, as the same records in JSON would give them.

    A struct's fields become columns with dotted names. Ignored columns are empty. Those that
    cannot be features are left out: each gets a notice once, and is added to `noticed`.
    """
    columns: dict[str, Column] = {}
    for name, array, use in _leaves(batch.schema.names, batch.columns, schema):
        if name in columns:
            raise StreamsvmError(f"two columns are named {quote(name)}")
        try:
            columns[name] = _column(name, array, use)
        except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
            fault = f"the column {quote(name)} ({array.type}) cannot be read: {error}"
            if use is Use.ROLE:
                raise StreamsvmError(fault) from None
            if noticed is not None and name not in noticed:
                noticed.add(name)
                log.warning("%s; it is left out", fault)
    return Table(columns, batch.num_rows)


def _leaves(
    names: list[str], arrays: list[pa.Array], schema: Schema
) -> Iterator[tuple[str, pa.Array, Use]]:
    uses = uses_of(names, schema)
    for name, array in zip(names, arrays, strict=True):
        is_split = types.is_struct(array.type) and not is_spark_vector(array.type.names)
        if is_split and uses[name] is not Use.IGNORED:
            inner = [f"{name}.{field.name}" for field in array.type]
            yield from _leaves(inner, array.flatten(), schema)
        else:
            yield name, array, uses[name]


def _column(name: str, array: pa.Array, use: Use) -> Column:
    if use is Use.IGNORED:
        return Values([], np.full(len(array), -1, np.intc))
    if array.type == pa.uuid():
        return Values([value and str(value) for value in array.to_pylist()])
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if _is_binary(array.type.value_type if types.is_dictionary(array.type) else array.type):
        return _binary(array, use)
    if array.type in (pa.large_string(), pa.string_view()):
        array = array.cast(pa.string())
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


def _is_binary(kind: pa.DataType) -> bool:
    plain = (pa.binary(), pa.large_binary(), pa.binary_view())
    return kind in plain or (types.is_fixed_size_binary(kind) and not types.is_decimal(kind))


def _binary(array: pa.Array, use: Use) -> Values:
    """Bytes that are text are that text. Others can be an id, in hexadecimal, but no feature."""
    coded = array if types.is_dictionary(array.type) else array.dictionary_encode()
    texts: list[str | None] = []
    for raw in coded.dictionary.to_pylist():
        try:
            texts.append(raw.decode())
        except UnicodeDecodeError:
            texts.append(raw.hex() if use is Use.ROLE else None)
    if 2 * texts.count(None) > len(texts):
        raise ValueError("its bytes are not text")
    return Values(texts, _codes(coded.indices))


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
    plain = _as_in_json(array.type)
    if plain != array.type:
        array = array.cast(plain)
    values: list[Any] = array.to_pylist(maps_as_pydicts="lossy" if "map<" in str(plain) else None)
    return values


def _as_in_json(kind: pa.DataType) -> pa.DataType:
    """`kind` with what JSON lacks as JSON would have it: times and bytes as text."""
    if types.is_struct(kind):
        return pa.struct([field.with_type(_as_in_json(field.type)) for field in kind])
    if types.is_map(kind):
        return pa.map_(pa.string(), _as_in_json(kind.item_type))
    if isinstance(kind, pa.BaseExtensionType):
        return kind if kind == pa.uuid() else _as_in_json(kind.storage_type)
    if types.is_nested(kind) and kind.num_fields == 1:  # a list of any sort
        inner = _as_in_json(kind.value_type)
        return kind if inner == kind.value_type else pa.large_list(inner)
    if types.is_duration(kind):
        return pa.int64()
    if types.is_temporal(kind) or _is_binary(kind):
        return pa.string()
    return kind
