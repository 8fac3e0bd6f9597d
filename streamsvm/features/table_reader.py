"""The quick way from a table's columns into an encoder.

Reading across many columns for each row would thrash the cache, so the columns are turned into
rows a tile at a time. Most cells give one known feature, and a row of those is simply copied.
"""

from typing import Any

import cython
import numpy as np

from streamsvm.kinds import IGNORED

if not cython.compiled:
    from streamsvm.features.cells import UNUSUAL, Cells, cells_of
    from streamsvm.features.encoder import Encoder
    from streamsvm.features.readers import RowReader
    from streamsvm.records.rows import Table

Pointer = Any

TILE_ROWS = 64
WIDE, WIDE_TILE_ROWS = 256, 32  # so that the tile of a wide table still fits into the cache


class TableReader(RowReader):
    def __init__(self, encoder: Encoder, table: Table) -> None:
        RowReader.__init__(self, encoder)
        declared = encoder.fields.declared
        self.columns: list[Cells] = [
            cells_of(encoder, name, column)
            for name, column in table.columns.items()
            if declared.get(name) is not IGNORED
        ]
        self.length, self.width = len(table), len(self.columns)
        self.height = min(WIDE_TILE_ROWS if self.width > WIDE else TILE_ROWS, self.length)
        self.slots = np.empty(self.height * self.width + 1, np.intc)
        self.values = np.empty(self.height * self.width + 1)
        self.first = self.last = 0
        """The tile holds the rows from the first up to the last, without that."""
        self.is_plain = False
        """Whether each of the tile's cells gives one known feature."""
        self.is_dense = False
        """Whether, besides, the slot of every cell is the number of its column."""

    def _fill_tile(self, first: int) -> None:
        count = min(self.height, self.length - first)
        is_plain = is_dense = True
        for j in range(self.width):
            cells = self.columns[j]
            slots, values = cython.address(self.slots[j]), cython.address(self.values[j])
            is_plain &= cells.fill(first, count, slots, values, self.width)
            is_dense &= cells.only_slot == j
        if self.width > WIDE:  # such rows are slow, and a thread that reads more must not idle
            with cython.nogil:
                pass
        self.first, self.last = first, first + count
        self.is_plain, self.is_dense = is_plain, is_plain and is_dense
        if self.encoder.vocabulary.is_large() and not self.is_dense:
            self._foresee(count * self.width)

    def _foresee(self, size: int) -> None:
        self.encoder.upcoming.take_slots(cython.address(self.slots[0]), size)
        for at in range(0 if self.is_plain else size):
            if self.slots[at] == UNUSUAL:
                cells = self.columns[at % self.width]
                cells.foresee(self.first + at // self.width)

    def encode(self, i: int) -> None:
        if not self.first <= i < self.last:
            self._fill_tile(i)
        start = (i - self.first) * self.width
        slots, values = cython.address(self.slots[start]), cython.address(self.values[start])
        if self.is_plain:
            self.encoder.row.extend(slots, values, self.width)
            self.encoder.dense_size = self.width if self.is_dense else -1
        else:
            self._add_each(i, slots, values)

    def _add_each(self, i: int, slots: Pointer, values: Pointer) -> None:
        width, row = self.width, self.encoder.row
        end = row.reserve(width)
        for j in range(width):
            slot = slots[j]
            row.slots[end], row.values[end] = slot, values[j]
            end += slot >= 0
            if slot == UNUSUAL:
                row.size, cells = end, self.columns[j]
                cells.encode(i)
                end = row.reserve(width)
        row.size = end
