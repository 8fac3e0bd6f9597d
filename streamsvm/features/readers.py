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
    from streamsvm.features.vector import SparseVector, are_ordinary
    from streamsvm.records.rows import Rows, Sparse

LARGEST = values.LARGEST
AHEAD = 256
TILE = 1024  # entries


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
    """Numbers in numbered columns. `bound` has each column's slot, or -1 until it is known."""

    def __init__(
        self, encoder: Encoder, names: Sequence[Hashable] | None, bound: NDArray[Any]
    ) -> None:
        RowReader.__init__(self, encoder)
        self.names = names
        self.bound = bound

    def _name(self, column: int) -> Hashable:
        return column if self.names is None else self.names[column]

    def _add_plain(self, slots: Any, values: Any, size: int) -> bool:
        """Add the entries of two C arrays, unless one of them needs more than to be copied."""
        unbound = 0
        for k in range(size):
            unbound |= slots[k]
        if unbound < 0 or not are_ordinary(values, size):
            return False
        self.encoder.row.extend(slots, values, size)
        return True

    def _add_each(self, values: Any, size: int, columns: Any) -> None:
        """Add C arrays of values and of their columns; without `columns`, they are 0, 1, 2, …"""
        row = self.encoder.row
        end = row.reserve(size)
        for k in range(size):
            column, value = columns[k] if columns else k, values[k]
            if value == value and self.bound[column] < 0:
                self.bound[column] = self.encoder.number_slot(self._name(column))
            if self.bound[column] >= 0 and fabs(value) <= LARGEST:
                row.slots[end], row.values[end] = self.bound[column], value
                end += 1
            elif value == value:
                row.size = end
                self.encoder.add(self._name(column), value)
                end = row.reserve(size)
        row.size = end


class MatrixReader(_NumberReader):
    def __init__(self, encoder: Encoder, names: Sequence[Hashable], block: NDArray[Any]) -> None:
        _NumberReader.__init__(self, encoder, names, np.full(block.shape[1], -1, np.intc))
        self.block = block
        self.is_in_order = False

    def encode(self, i: int) -> None:
        width = self.block.shape[1]
        if width:
            values: Any = cython.address(self.block[i, 0])
            for k in range(0, width, 8):  # a later row loads while this one is learned
                prefetch(values + k + max(width, AHEAD))
            if self._add_plain(cython.address(self.bound[0]), values, width):
                self._vouch_for(self.encoder.row)
            else:
                self._add_each(values, width, cython.NULL)

    def _vouch_for(self, row: SparseVector) -> None:
        """A column's slot never changes, so if one whole row is dense, all are."""
        if not self.is_in_order:
            row.classify()
            self.is_in_order = row.dense
        self.encoder.dense_size = row.size if self.is_in_order else -1


class SparseReader(_NumberReader):
    """It finds the slots of many rows in one loop, where the processor can wait for all at once."""

    def __init__(self, encoder: Encoder, rows: Sparse) -> None:
        _NumberReader.__init__(
            self, encoder, rows.names, encoder.lookups.of_columns(rows.names, rows.width)
        )
        self.indptr, self.indices, self.values = rows.indptr, rows.indices, rows.values
        self.tile = SparseVector()
        self.first = 0
        """The tile has the slots of the entries from this one on."""

    def encode(self, i: int) -> None:
        self.encoder.omits_zeros = True
        start, stop = self.indptr[i], self.indptr[i + 1]
        if start < stop:
            if start < self.first or stop > self.first + self.tile.size:
                end = self.indptr[len(self.indptr) - 1]
                self._fill_tile(start, max(stop, min(start + TILE, end)))
            slots = cython.address(self.tile.slots[start - self.first])
            values: Any = cython.address(self.values[start])
            for k in range(0, stop - start, 8):
                prefetch(values + k + max(stop - start, AHEAD))
            if not self._add_plain(slots, values, stop - start):
                self._add_each(values, stop - start, cython.address(self.indices[start]))

    def _fill_tile(self, first: int, last: int) -> None:
        self.tile.make_room(last - first)
        slots = cython.address(self.tile.slots[0])
        columns: Any = cython.address(self.indices[first])
        for k in range(last - first):
            slots[k] = self.bound[columns[k]]
        for k in range(0, TILE, 16):
            prefetch(columns + (last - first) + k)
        self.first, self.tile.size = first, last - first
        if self.encoder.vocabulary.is_large():
            self.encoder.upcoming.take_slots(slots, last - first)
