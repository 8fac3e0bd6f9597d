"""Named columns as a batch of rows.

Reading across many columns for each row would thrash the cache, so neighbouring columns of one sort
are turned into rows a tile at a time.
"""

from collections.abc import Hashable
from itertools import groupby
from typing import Any

import cython
import numpy as np

from streamsvm.kinds import CATEGORY, IGNORED, STRING
from streamsvm.records.rows import present

if not cython.compiled:
    from streamsvm.features.encoder import Encoder
    from streamsvm.features.vector import Row
    from streamsvm.records.columns import Column, Numbers, Texts, Values
    from streamsvm.records.rows import Matrix, Rows

TILE = 64
ABSENT, UNUSUAL = -1, -2
"""In place of a slot: the cell gives nothing; it gives anything but one known category."""


class Table(Rows):
    def __init__(self, columns: dict[Any, Any], length: int) -> None:
        if any(len(column) != length for column in columns.values()):
            raise ValueError("the columns differ in length")
        self.columns: dict[Any, Column] = columns
        self.length = length

    def record(self, i: int) -> Any:
        return present(self.columns, [column.get(i) for column in self.columns.values()])

    def prepare(self, encoder: Encoder) -> None:
        self.parts: list[Rows] = []
        for is_numbers, group in _neighbours(self.columns, encoder.kinds):
            part = _NumberColumns(group) if is_numbers else _OtherColumns(group, self.length)
            part.prepare(encoder)
            self.parts.append(part)

    def encode(self, i: int, encoder: Encoder) -> None:
        for part in self.parts:
            part.encode(i, encoder)


def _neighbours(columns: dict[Any, Column], kinds: dict[Any, Any]) -> list[tuple[bool, Any]]:
    used = [item for item in columns.items() if kinds.get(item[0]) is not IGNORED]
    groups = groupby(used, lambda item: type(item[1]) is Numbers)
    return [(is_numbers, dict(group)) for is_numbers, group in groups]


class _NumberColumns(Matrix):
    def __init__(self, columns: dict[Hashable, Numbers]) -> None:
        self.tile = np.zeros((TILE, len(columns)))
        Matrix.__init__(self, list(columns), self.tile)
        self.columns = list(columns.values())
        self.first = -TILE

    def encode(self, i: int, encoder: Encoder) -> None:
        if not self.first <= i < self.first + TILE:
            self.first = i
            for j in range(len(self.columns)):
                column = self.columns[j]
                for k in range(min(TILE, len(column.array) - i)):
                    self.tile[k, j] = column.array[i + k]
        Matrix.encode(self, i - self.first, encoder)


class _OtherColumns(Rows):
    """Most of their cells are one known category, whose slot the tile holds."""

    def __init__(self, columns: dict[Hashable, Any], length: int) -> None:
        self.columns = columns
        self.length = length
        self.tile = np.zeros((TILE, len(columns)), np.intc)

    def prepare(self, encoder: Encoder) -> None:
        self.first = -TILE
        self.cells: list[_Cells] = []
        for name, column in self.columns.items():
            if isinstance(column, Values):
                self.cells.append(_CodedCells(name, column))
            elif encoder.kinds.get(name) in (STRING, CATEGORY):
                self.cells.append(_TextCells(name, column, encoder))
            else:
                self.cells.append(_Cells(name, column))

    def encode(self, i: int, encoder: Encoder) -> None:
        width, row = len(self.cells), encoder.row
        if not self.first <= i < self.first + TILE:
            self.first = i
            for j in range(width):
                cells = self.cells[j]
                for k in range(min(TILE, self.length - i)):
                    self.tile[k, j] = cells.slot(i + k)
        end = row.reserve(width)
        for j in range(width):
            slot = self.tile[i - self.first, j]
            row.slots[end], row.values[end] = slot, 1.0
            end += slot >= 0
            if slot == UNUSUAL:
                row.size, cells = end, self.cells[j]
                cells.encode(i, encoder)
                end = row.reserve(width)
        row.size = end


class _Cells:
    def __init__(self, name: Hashable, column: Column) -> None:
        self.name = name
        self.column = column

    def slot(self, i: int) -> int:
        return UNUSUAL

    def encode(self, i: int, encoder: Encoder) -> None:
        encoder.add(self.name, self.column.get(i))


class _CodedCells(_Cells):
    """Remembers what each distinct value added to a row, once that can no longer change."""

    def __init__(self, name: Hashable, column: Values) -> None:
        _Cells.__init__(self, name, column)
        self.codes = column.codes
        self.repeats = len(column.values) < len(column.codes)
        self.memo = Row()
        self.starts, self.stops = np.full((2, len(column.values)), -1, np.intc)
        self.slots = np.append(np.intc(ABSENT), np.full(len(column.values), UNUSUAL, np.intc))

    def slot(self, i: int) -> int:
        slot: int = self.slots[self.codes[i] + 1]
        return slot

    def encode(self, i: int, encoder: Encoder) -> None:
        code, row = self.codes[i], encoder.row
        if self.starts[code] >= 0:
            row.extend(self.memo, self.starts[code], self.stops[code])
            return
        start, unsettled = row.size, encoder.unsettled
        _Cells.encode(self, i, encoder)
        if self.repeats and encoder.unsettled == unsettled:
            self.starts[code] = self.memo.size
            self.memo.extend(row, start, row.size)
            self.stops[code] = self.memo.size
            if row.size == start + 1 and row.values[start] == 1:
                self.slots[code + 1] = row.slots[start]


class _TextCells(_Cells):
    """Those of a field that is known to hold strings."""

    def __init__(self, name: Hashable, column: Texts, encoder: Encoder) -> None:
        _Cells.__init__(self, name, column)
        self.texts = column
        self.texts.tokenize(name)
        self.texts.tokens.look_up(encoder.vocabulary)

    def slot(self, i: int) -> int:
        first, last = self.texts.ends[i], self.texts.ends[i + 1]
        if last == first + 1 and self.texts.tokens.slots[first] >= 0:
            slot: int = self.texts.tokens.slots[first]
            return slot
        return ABSENT if last == first and self.texts.is_ascii[i] else UNUSUAL

    def encode(self, i: int, encoder: Encoder) -> None:
        texts = self.texts
        if texts.is_ascii[i]:
            text = cython.address(texts.data[0])
            encoder.add_tokens(self.name, texts.tokens, texts.ends[i], texts.ends[i + 1], text, 1)
        else:
            _Cells.encode(self, i, encoder)
