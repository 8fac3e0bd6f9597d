"""The shapes in which a batch of rows arrives, and each one's quick way into the encoder."""

from collections.abc import Hashable, Sequence
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.records import values

if not cython.compiled:
    from math import fabs

    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.encoder import Encoder
    from streamsvm.features.vector import inner


LARGEST = values.LARGEST
AHEAD = 256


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
        for k in range(0, size, 8):  # a later row loads while this one is learned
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
        return present(self.names, np.asarray(self.block[i]).tolist())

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
        return present(names, np.asarray(self.values)[entries].tolist())

    def prepare(self, encoder: Encoder) -> None:
        self.bound = encoder.binding(self.names, self.width)

    def encode(self, i: int, encoder: Encoder) -> None:
        start, stop = self.indptr[i], self.indptr[i + 1]
        values, columns = cython.address(self.values[start]), cython.address(self.indices[start])
        self._add(encoder, values, stop - start, columns)


def present(names: Any, values: list[Any]) -> dict[Hashable, Any]:
    pairs = zip(names, values, strict=True)
    return {name: value for name, value in pairs if value is not None and value == value}
