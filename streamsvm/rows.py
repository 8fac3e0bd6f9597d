"""The shapes in which a batch of rows arrives, and each one's quick way into the encoder."""

from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm import kinds
from streamsvm.kinds import IGNORED, Kind

if not cython.compiled:
    from math import fabs

    from streamsvm.encoder import Encoder
    from streamsvm.row import Row, inner

    def prefetch(address: Any) -> None: ...


LARGEST = kinds.LARGEST
TILE = 32
AHEAD = 256


class Column:
    """One value a row. This base class is the column that is absent in every row."""

    def get(self, i: int) -> Any:
        return None

    def __getitem__(self, i: int) -> Any:
        return self.get(i)


class Numbers(Column):
    """NaN is absent."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = np.asarray(array, np.float64)

    def __len__(self) -> int:
        return len(self.array)

    def get(self, i: int) -> Any:
        value = self.array[i]
        return value if value == value else None


class Values(Column):
    """Any Python values. With `codes`, row i holds `values[codes[i]]`, and -1 is absent."""

    def __init__(self, values: list[Any], codes: NDArray[Any] | None = None) -> None:
        self.values = values
        self.codes = np.asarray(np.arange(len(values)) if codes is None else codes, np.intc)
        if len(self.codes) and np.max(self.codes) >= len(values):
            raise IndexError("a code has no value")

    def __len__(self) -> int:
        return len(self.codes)

    def get(self, i: int) -> Any:
        code = self.codes[i]
        return self.values[code] if code >= 0 else None


class Rows:
    """A batch of rows of features."""

    length: int

    def __len__(self) -> int:
        return self.length

    def record(self, i: int) -> Any:
        """Row i as a dict."""
        raise NotImplementedError

    def prepare(self, encoder: Encoder) -> None:
        """Get ready to `encode` into this encoder."""

    def encode(self, i: int, encoder: Encoder) -> None:
        """Add row i to the row that the encoder has begun."""
        encoder.read(self.record(i), encoder.from_record)


class Records(Rows):
    """A dict a row. None is a tombstone."""

    def __init__(self, records: list[Any]) -> None:
        self.records = records
        self.length = len(records)

    def record(self, i: int) -> Any:
        return self.records[i]


class _Numeric(Rows):
    """Numbers in numbered columns. `bound` has each column's slot + 1, or 0 until it is known."""

    names: Any
    bound: NDArray[Any]

    def _name(self, column: int) -> Hashable:
        return column if self.names is None else self.names[column]

    def _add(self, encoder: Encoder, values: Any, size: int, columns: Any) -> None:
        """Add C arrays of values and of their columns; without `columns`, they are 0, 1, 2, …"""
        row = encoder.row
        start = row.reserve(size)
        slots, unbound = cython.address(row.slots[start]), 0
        for k in range(size):
            slots[k] = self.bound[columns[k] if columns else k] - 1
            unbound |= slots[k]
            row.values[start + k] = values[k]
        for k in range(0, min(size, AHEAD), 8):  # a later row loads while this one is learned
            prefetch(cython.address(values[k + max(size, AHEAD)]))
            if columns:
                prefetch(cython.address(columns[k + max(size, AHEAD)]))
        if unbound >= 0 and inner(values, values, size) < LARGEST:  # no NaN, and nothing huge
            row.size = start + size
        else:
            self._add_each(encoder, values, size, columns)

    def _add_each(self, encoder: Encoder, values: Any, size: int, columns: Any) -> None:
        for k in range(size):
            column, value = columns[k] if columns else k, values[k]
            if value == value and self.bound[column] == 0:
                self.bound[column] = encoder.number_slot(self._name(column)) + 1
            if self.bound[column] and fabs(value) <= LARGEST:
                encoder.row.push(self.bound[column] - 1, value)
            elif value == value:
                encoder.add(self._name(column), value)


class Matrix(_Numeric):
    """Dense numbers, in which NaN is absent."""

    def __init__(self, names: Sequence[Hashable], block: NDArray[Any]) -> None:
        self.names = names
        self.block = np.ascontiguousarray(block, np.float64)
        self.length = len(block)

    def record(self, i: int) -> Any:
        return _present(self.names, np.asarray(self.block[i]).tolist())

    def prepare(self, encoder: Encoder) -> None:
        self.bound = np.zeros(len(self.names), np.intc)

    def encode(self, i: int, encoder: Encoder) -> None:
        self._add(encoder, cython.address(self.block[i, 0]), self.block.shape[1], cython.NULL)


class Sparse(_Numeric):
    """Compressed sparse rows. Without `names`, a column's name is its index.

    Look-ups are cached from batch to batch for as long as `names` is the same, growing, list.
    """

    def __init__(
        self,
        names: list[Any] | None,
        indptr: NDArray[Any],
        indices: NDArray[Any],
        values: NDArray[Any],
    ) -> None:
        self.names = names
        self.indptr = np.ascontiguousarray(indptr, np.longlong)
        self.indices = np.ascontiguousarray(indices, np.intc)
        self.values = np.ascontiguousarray(values, np.float64)
        self.length = len(indptr) - 1
        self.width = int(np.max(indices, initial=0)) + 1 if names is None else len(names)

    def record(self, i: int) -> Any:
        entries = slice(self.indptr[i], self.indptr[i + 1])
        names = [self._name(column) for column in np.asarray(self.indices)[entries]]
        return _present(names, np.asarray(self.values)[entries].tolist())

    def prepare(self, encoder: Encoder) -> None:
        self.bound = encoder.binding(self.names, self.width)

    def encode(self, i: int, encoder: Encoder) -> None:
        start, stop = self.indptr[i], self.indptr[i + 1]
        values, columns = cython.address(self.values[start]), cython.address(self.indices[start])
        self._add(encoder, values, stop - start, columns)


class _NumberColumns(Matrix):
    """Neighbouring columns of numbers, turned into rows a few at a time, within the cache."""

    def __init__(self, names: list[Hashable], columns: list[Numbers]) -> None:
        self.tile = np.zeros((TILE, len(names)))
        Matrix.__init__(self, names, self.tile)
        self.columns = columns
        self.first = -1

    def _load(self, first: int) -> None:
        self.first = first
        for j in range(len(self.columns)):
            column = self.columns[j]
            for k in range(min(TILE, len(column.array) - first)):
                self.tile[k, j] = column.array[first + k]

    def encode(self, i: int, encoder: Encoder) -> None:
        if not 0 <= self.first <= i < self.first + TILE:
            self._load(i)
        Matrix.encode(self, i - self.first, encoder)


class _ValueColumn(Rows):
    """Remembers what each distinct value added to a row, once that can no longer change."""

    def __init__(self, name: Hashable, column: Values) -> None:
        self.name = name
        self.column = column

    def prepare(self, encoder: Encoder) -> None:
        self.memo = Row()
        self.starts = np.full(len(self.column.values), -1, np.intc)
        self.stops = np.zeros(len(self.column.values), np.intc)

    def encode(self, i: int, encoder: Encoder) -> None:
        code = self.column.codes[i]
        if code >= 0 and self.starts[code] >= 0:
            encoder.row.extend(self.memo, self.starts[code], self.stops[code])
        elif code >= 0:
            start, unsettled = encoder.row.size, encoder.unsettled
            encoder.add(self.name, self.column.values[code])
            if encoder.unsettled == unsettled and len(self.column.values) < len(self.column.codes):
                self.starts[code] = self.memo.size
                self.memo.extend(encoder.row, start, encoder.row.size)
                self.stops[code] = self.memo.size


class Table(Rows):
    """Named columns."""

    def __init__(self, columns: dict[Any, Any], length: int) -> None:
        if any(len(column) != length for column in columns.values()):
            raise ValueError("the columns differ in length")
        self.columns: dict[Any, Column] = columns
        self.length = length

    def record(self, i: int) -> Any:
        return _present(self.columns, [column.get(i) for column in self.columns.values()])

    def _parts(self, kinds: dict[Hashable, Kind]) -> list[Rows]:
        parts: list[Rows] = []
        used: list[Any] = [
            item for item in self.columns.items() if kinds.get(item[0]) is not IGNORED
        ]
        for column_type, group in groupby(used, lambda item: type(item[1])):
            if column_type is Numbers:
                parts.append(_NumberColumns(*map(list, zip(*group, strict=True))))
            else:
                parts.extend([_ValueColumn(name, column) for name, column in group])
        return parts

    def prepare(self, encoder: Encoder) -> None:
        self.parts = self._parts(encoder.kinds)
        for part in self.parts:
            part.prepare(encoder)

    def encode(self, i: int, encoder: Encoder) -> None:
        for part in self.parts:
            part.encode(i, encoder)


def _present(names: Any, values: list[Any]) -> dict[Hashable, Any]:
    pairs = zip(names, values, strict=True)
    return {name: value for name, value in pairs if value is not None and value == value}
