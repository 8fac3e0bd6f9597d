"""Each shape of a batch has its own quick way into one encoder. That of tables has its own file."""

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
    from streamsvm.features.vector import SparseVector, inner
    from streamsvm.records.rows import Rows, Sparse

LARGEST = values.LARGEST
AHEAD = 256


class RowReader:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def encode(self, i: int) -> None:
        """Add row i to the row that the encoder has begun."""
        raise NotImplementedError


class RecordReader(RowReader):
    """Reads rows of any shape, as dicts."""

    def __init__(self, encoder: Encoder, rows: Rows) -> None:
        RowReader.__init__(self, encoder)
        self.rows = rows

    def encode(self, i: int) -> None:
        self.encoder.read(self.rows.record(i), self.encoder.from_record)


class _NumberReader(RowReader):
    """Numbers in numbered columns. `bound` has each column's slot + 1, or 0 until it is known."""

    def __init__(
        self, encoder: Encoder, names: Sequence[Hashable] | None, bound: NDArray[Any]
    ) -> None:
        RowReader.__init__(self, encoder)
        self.names = names
        self.bound = bound
        self.is_in_order = False

    def _name(self, column: int) -> Hashable:
        return column if self.names is None else self.names[column]

    def _add(self, values: Any, size: int, columns: Any) -> None:
        """Add C arrays of values and of their columns; without `columns`, they are 0, 1, 2, …"""
        row = self.encoder.row
        start = row.reserve(size)
        assert start + size <= len(row.slots)
        slots, copies = cython.address(row.slots[start]), cython.address(row.values[start])
        bound, unbound = cython.address(self.bound[0]), 0
        if columns:
            for k in range(size):
                assert 0 <= columns[k] < len(self.bound)
                slots[k] = slot = bound[columns[k]] - 1
                unbound |= slot
            for k in range(0, size, 16):
                prefetch(columns + k + max(size, AHEAD))
        else:
            for k in range(size):
                slots[k] = slot = bound[k] - 1
                unbound |= slot
        for k in range(size):
            copies[k] = values[k]
        for k in range(0, size, 8):  # a later row loads while this one is learned
            prefetch(values + k + max(size, AHEAD))
        if unbound >= 0 and inner(values, values, size) < LARGEST:  # no NaN, and nothing huge
            row.size = start + size
            if start == 0 and not columns:
                self._vouch_for(row)
        else:
            self._add_each(values, size, columns)

    def _vouch_for(self, row: SparseVector) -> None:
        """A column's slot never changes, so if one whole row is dense, all are."""
        if not self.is_in_order:
            row.classify()
            self.is_in_order = row.dense
        self.encoder.dense_size = row.size if self.is_in_order else -1

    def _add_each(self, values: Any, size: int, columns: Any) -> None:
        for k in range(size):
            column, value = columns[k] if columns else k, values[k]
            if value == value and self.bound[column] == 0:
                self.bound[column] = self.encoder.number_slot(self._name(column)) + 1
            if self.bound[column] and fabs(value) <= LARGEST:
                self.encoder.row.push(self.bound[column] - 1, value)
            elif value == value:
                self.encoder.add(self._name(column), value)


class MatrixReader(_NumberReader):
    def __init__(self, encoder: Encoder, names: Sequence[Hashable], block: NDArray[Any]) -> None:
        _NumberReader.__init__(self, encoder, names, np.zeros(block.shape[1], np.intc))
        self.block = block

    def encode(self, i: int) -> None:
        if self.block.shape[1]:
            self._add(cython.address(self.block[i, 0]), self.block.shape[1], cython.NULL)


class SparseReader(_NumberReader):
    def __init__(self, encoder: Encoder, rows: Sparse) -> None:
        _NumberReader.__init__(self, encoder, rows.names, encoder.binding(rows.names, rows.width))
        self.indptr, self.indices, self.values = rows.indptr, rows.indices, rows.values

    def encode(self, i: int) -> None:
        self.encoder.omits_zeros = True
        start, stop = self.indptr[i], self.indptr[i + 1]
        if start < stop:
            columns = cython.address(self.indices[start])
            self._add(cython.address(self.values[start]), stop - start, columns)
