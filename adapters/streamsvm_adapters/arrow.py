"""From Arrow's columns to the library's, as Parquet files and Spark bring them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import types

from streamsvm.errors import StreamsvmError, quote
from streamsvm.features.texts import TokenizedTexts
from streamsvm.records.columns import CodedTexts, Column, Numbers, Values
from streamsvm.records.rows import Table
from streamsvm.records.schema import Schema
from streamsvm.records.values import is_spark_vector
from streamsvm_adapters.uses import Use, uses_of

Placed = tuple[int, str, NDArray[np.float64]]
"""A feature's place among the columns, its name, and its numbers."""

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_PLAIN_NUMBERS = {pa.type_for_alias(name).id for name in ("float32", "float64", *_INTEGERS)}

log = logging.getLogger(__name__)


@dataclass
class Memory:
    """What lasts from one batch of a file to the next."""

    noticed: set[str] = field(default_factory=set)
    """The columns that were left out."""
    dictionaries: dict[str, tuple[pa.Array, TokenizedTexts]] = field(default_factory=dict)
    """Each column's last one. While it stays the same object, a model looks it up only once."""

    def dictionary(self, name: str, texts: pa.Array) -> TokenizedTexts:
        if name not in self.dictionaries or not texts.equals(self.dictionaries[name][0]):
            self.dictionaries[name] = texts, _texts(name, texts)
        return self.dictionaries[name][1]


def table(
    batch: pa.RecordBatch,
    schema: Schema,
    memory: Memory | None = None,
    apart: Iterable[Placed] = (),
) -> Table:
    """The rows of `batch`, as the same records in JSON would give them.

    A struct's fields become columns with dotted names. Ignored columns are empty. Those that
    cannot be features are left out: with a `memory`, each gets a notice once.
    `apart` has further columns, in order, which are converted already.
    """
    columns: dict[str, Column] = {}
    outermost, kept = _named(batch, schema), memory or Memory()
    for place, name, array in apart:
        outermost.insert(place, (name, Numbers(array), Use.FEATURE))
    for name, array, use in _leaves(outermost, schema):
        if name in columns:
            raise StreamsvmError(f"two columns are named {quote(name)}")
        try:
            is_ready = isinstance(array, Numbers)
            columns[name] = array if is_ready else _column(name, array, use, kept)
        except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
            fault = f"the column {quote(name)} ({array.type}) cannot be read: {error}"
            if use is Use.ROLE:
                raise StreamsvmError(fault) from None
            if memory and name not in memory.noticed:
                memory.noticed.add(name)
                log.warning("%s; it is left out", fault)
    return Table(columns, batch.num_rows)


def is_plain_number(kind: pa.DataType, use: Use) -> bool:
    """Whether such a column can be given to `numbers`."""
    return use is Use.FEATURE and kind.id in _PLAIN_NUMBERS


def numbers(batch: pa.RecordBatch) -> list[NDArray[np.float64]]:
    """Its columns, which are plain numbers and not empty, with NaN for null.

    Doubles without nulls stay where they are. The others are converted together, since each call
    gives up the GIL, which is slow to get back.
    """
    columns, others = batch.columns, []
    for place, column in enumerate(columns):
        if types.is_float64(column.type) and not column.null_count:
            data = column.buffers()[1]
            columns[place] = np.frombuffer(data, np.float64, len(column), 8 * column.offset)
        else:
            others.append(place)
    if others:
        tensor = batch.select(others).to_tensor(null_to_nan=True, row_major=False)
        for place, column in zip(others, np.asarray(tensor, np.float64).T, strict=True):
            columns[place] = column
    return list(columns)


def _named(batch: pa.RecordBatch, schema: Schema) -> list[tuple[str, Any, Use]]:
    """The columns, with their names and uses. Plain numbers are `Numbers` already."""
    names, kinds = batch.schema.names, batch.schema.types
    uses = uses_of(names, schema)
    plain = [place for place, name in enumerate(names) if is_plain_number(kinds[place], uses[name])]
    ready = {}
    if plain and len(batch):
        ready = dict(zip(plain, map(Numbers, numbers(batch.select(plain))), strict=True))
    return [
        (name, ready[place] if place in ready else batch.column(place), uses[name])
        for place, name in enumerate(names)
    ]


def _leaves(columns: list[tuple[str, Any, Use]], schema: Schema) -> Iterator[tuple[str, Any, Use]]:
    for name, array, use in columns:
        is_split = isinstance(array, pa.StructArray) and not is_spark_vector(array.type.names)
        if is_split and use is not Use.IGNORED:
            inner = [f"{name}.{one.name}" for one in array.type]
            batch = pa.RecordBatch.from_arrays(array.flatten(), inner)
            yield from _leaves(_named(batch, schema), schema)
        else:
            yield name, array, use


def _column(name: str, array: pa.Array, use: Use, memory: Memory) -> Column:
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
            return _coded(name, array, use, memory)
        array = array.dictionary_decode()
    if types.is_decimal(array.type) and array.type.scale > 0:
        array = array.cast(pa.string()).cast(pa.float64())  # a direct cast rounds twice
    if types.is_floating(array.type) or (types.is_integer(array.type) and use is Use.FEATURE):
        return Numbers(_floats(array))
    if types.is_nested(array.type) or types.is_null(array.type):
        return Values(_python(array))
    if types.is_string(array.type) and use is not Use.ROLE:
        bounds, data = _bounds(array), array.buffers()[2]
        letters = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        if 2 * np.count_nonzero(letters > 127) < len(array):  # mostly ASCII, the quick kind
            return _texts(name, array)
    return _coded(name, array.dictionary_encode(), use, memory)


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


def _texts(name: str, texts: pa.Array) -> TokenizedTexts:
    texts = texts.fill_null("") if texts.null_count else texts
    return TokenizedTexts(name, _bounds(texts), texts.buffers()[2])


def _coded(name: str, array: pa.DictionaryArray, use: Use, memory: Memory) -> Values | CodedTexts:
    distinct, codes = array.dictionary, _codes(array.indices)
    if types.is_string(distinct.type) and len(distinct) and use is not Use.ROLE:
        return CodedTexts(memory.dictionary(name, distinct), codes)
    return Values(_python(distinct), codes)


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
        return pa.struct([one.with_type(_as_in_json(one.type)) for one in kind])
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
