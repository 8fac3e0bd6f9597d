"""The quick way from a table's columns into an encoder.

Reading across many columns for each row would thrash the cache, so neighbouring columns of one sort
are turned into rows a tile at a time.
"""

from collections.abc import Hashable
from itertools import groupby
from typing import Any

import cython
import numpy as np

from streamsvm.kinds import IGNORED

if not cython.compiled:
    from streamsvm.features.encoder import Encoder
    from streamsvm.features.fields import UNCOUNTED, TextField
    from streamsvm.features.readers import MatrixReader, RowReader
    from streamsvm.features.tokens import ASCII, PLAIN_WORD, TokenizedTexts
    from streamsvm.features.vector import SparseVector
    from streamsvm.records.columns import Column, Numbers, Texts, Values
    from streamsvm.records.rows import Table

TILE = 64
ABSENT, UNUSUAL = -1, -2
"""In place of a slot: the cell gives nothing; it gives anything but one known category."""


class TableReader(RowReader):
    def __init__(self, encoder: Encoder, table: Table) -> None:
        RowReader.__init__(self, encoder)
        declared = encoder.fields.declared
        used = [item for item in table.columns.items() if declared.get(item[0]) is not IGNORED]
        self.parts: list[RowReader] = []
        for are_numbers, neighbours in groupby(used, lambda item: type(item[1]) is Numbers):
            reader_type = _NumberColumns if are_numbers else _OtherColumns
            self.parts.append(reader_type(encoder, dict(neighbours), len(table)))

    def encode(self, i: int) -> None:
        for part in self.parts:
            part.encode(i)


class _NumberColumns(MatrixReader):
    def __init__(self, encoder: Encoder, columns: dict[Hashable, Any], length: int) -> None:
        tile = np.zeros((TILE, len(columns)))
        MatrixReader.__init__(self, encoder, list(columns), tile)
        self.columns: list[Numbers] = list(columns.values())
        self.others: list[_Cells | None] = [
            None if column.others is None else _CodedCells(encoder, name, column.others)
            for name, column in columns.items()
        ]
        self.tile, self.first, self.length = tile, -TILE, length

    def encode(self, i: int) -> None:
        self.current = i
        if not self.first <= i < self.first + TILE:
            self.first = i
            for j in range(len(self.columns)):
                column = self.columns[j]
                for k in range(min(TILE, self.length - i)):
                    self.tile[k, j] = column.array[i + k]
        MatrixReader.encode(self, i - self.first)

    def _add_in_place_of_nan(self, column: int) -> None:
        cells = self.others[column]
        if cells is not None and cells.slot(self.current) != ABSENT:
            cells.encode(self.current)


class _OtherColumns(RowReader):
    """Most of their cells are one known category, whose slot the tile holds."""

    def __init__(self, encoder: Encoder, columns: dict[Hashable, Any], length: int) -> None:
        RowReader.__init__(self, encoder)
        self.cells: list[_Cells] = []
        for name, column in columns.items():
            cells_type = _TextCells if isinstance(column, Texts) else _CodedCells
            self.cells.append(cells_type(encoder, name, column))
        self.tile = np.zeros((TILE, len(columns)), np.intc)
        self.first, self.length = -TILE, length

    def encode(self, i: int) -> None:
        width, row = len(self.cells), self.encoder.row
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
                cells.encode(i)
                end = row.reserve(width)
        row.size = end


class _Cells(RowReader):
    """One column."""

    def __init__(self, encoder: Encoder, name: Hashable, column: Column) -> None:
        RowReader.__init__(self, encoder)
        self.name = name
        self.column = column

    def slot(self, i: int) -> int:
        return UNUSUAL

    def encode(self, i: int) -> None:
        self.encoder.add(self.name, self.column.get(i))


class _CodedCells(_Cells):
    """Remembers what each distinct value added to a row, once that can no longer change."""

    def __init__(self, encoder: Encoder, name: Hashable, column: Values) -> None:
        _Cells.__init__(self, encoder, name, column)
        self.codes = column.codes
        self.repeats = len(column.values) < len(column.codes)
        self.memo = SparseVector()
        self.starts, self.stops = np.full((2, len(column.values)), -1, np.intc)
        self.slots = np.append(np.intc(ABSENT), np.full(len(column.values), UNUSUAL, np.intc))

    def slot(self, i: int) -> int:
        slot: int = self.slots[self.codes[i] + 1]
        return slot

    def encode(self, i: int) -> None:
        code, row = self.codes[i], self.encoder.row
        if self.starts[code] >= 0:
            row.extend(self.memo, self.starts[code], self.stops[code])
        else:
            self._encode_and_remember(i, code)

    def _encode_and_remember(self, i: int, code: int) -> None:
        row = self.encoder.row
        start, unsettled = row.size, self.encoder.unsettled + self.encoder.undecided
        _Cells.encode(self, i)
        if self.repeats and self.encoder.unsettled + self.encoder.undecided == unsettled:
            self.starts[code] = self.memo.size
            self.memo.extend(row, start, row.size)
            self.stops[code] = self.memo.size
            if row.size == start + 1 and row.values[start] == 1:
                self.slots[code + 1] = row.slots[start]


class _TextCells(_Cells):
    """Takes a row's ready tokens, once the field is known and if the row is surely a word."""

    def __init__(self, encoder: Encoder, name: Hashable, column: Any) -> None:
        _Cells.__init__(self, encoder, name, column)
        ignores_case = self.encoder.vocabulary.ignores_case
        if not (isinstance(column, TokenizedTexts) and column.name == str(name) and ignores_case):
            column = TokenizedTexts(name, np.asarray(column.offsets), column.data, ignores_case)
        self.texts: TokenizedTexts = column
        self.slots = np.empty(self.texts.tokens.size + 1, np.intc)
        self.texts.tokens.look_up(self.encoder.vocabulary, cython.address(self.slots[0]))
        self._meet_field()

    def _meet_field(self) -> None:
        self.field: TextField = self.encoder.fields.of_text.get(self.name)  # type: ignore[assignment]
        self.last_ready_sort = -1
        if self.field is not None and self.field.takes_words:
            self.last_ready_sort = ASCII if self.field.is_category else PLAIN_WORD

    def slot(self, i: int) -> int:
        first, last = self.texts.ends[i], self.texts.ends[i + 1]
        if self.texts.sorts[i] > self.last_ready_sort:
            return UNUSUAL
        if last == first + 1 and self.slots[first] >= 0 and self.field.words == UNCOUNTED:
            slot: int = self.slots[first]
            return slot
        return ABSENT if last == first else UNUSUAL

    def encode(self, i: int) -> None:
        if self.field is None:
            self._meet_field()
        texts, encoder = self.texts, self.encoder
        first, last = texts.ends[i], texts.ends[i + 1]
        if texts.sorts[i] > self.last_ready_sort:
            _Cells.encode(self, i)
        elif first < last:
            slots, text = cython.address(self.slots[0]), cython.address(texts.data[0])
            encoder.add_tokens(self.field, texts.tokens, slots, first, last, text, 1)
            encoder.note_word(self.field)
