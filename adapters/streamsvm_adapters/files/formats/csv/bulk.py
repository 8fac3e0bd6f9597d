"""Whole blocks of well-formed records at once, through the compiled scanner."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from streamsvm.features.texts import TokenizedTexts
from streamsvm.records.columns import CodedTexts, Column, Numbers, Texts, Values
from streamsvm.records.rows import Table
from streamsvm.records.values import MAX_RECORD_BYTES, number
from streamsvm_adapters.files.formats.csv.dates import DateOrder
from streamsvm_adapters.files.formats.csv.layout import TableLayout
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import LineBatch
from streamsvm_adapters.files.scanners.table_lines import TableLines
from streamsvm_adapters.files.text import Block
from streamsvm_adapters.uses import Use

_WITHIN_NUMBERS = "+-.0123456789eE"


class BulkReader:
    def __init__(self, layout: TableLayout, numbers_as_text: bool) -> None:
        self._layout = layout
        points = bytearray(len(layout.header))
        if not numbers_as_text and layout.dialect.separator not in _WITHIN_NUMBERS:
            for name, place in layout.columns.items():
                spelling = layout.spellings.get(name)
                mark, unit = spelling if isinstance(spelling, Spelling) else Spelling()
                may_hold_numbers = layout.uses[name] is Use.FEATURE
                if may_hold_numbers and not unit and mark != layout.dialect.separator:
                    points[place] = ord(mark or ".")
        self._points = bytes(points)

    def read(self, block: Block) -> LineBatch | None:
        """None if the block needs a closer look."""
        layout = self._layout
        if len(layout.header) * len(block) > 2 * len(block.data) or not block.is_utf8():
            return None
        lines = TableLines(block.data, len(block), layout.dialect, self._points)
        if not lines.scan():
            return None
        count = lines.grid.rows
        firsts, lasts = np.asarray(lines.firsts)[:count], np.asarray(lines.lasts)[:count]
        if lines.longest > MAX_RECORD_BYTES:
            return None
        if not layout.dialect.backslashes and lines.spans_lines and b'\\"' in block.data:
            return None  # a quote that seems to be open at a line's end may be an escaped one
        columns = {
            name: lines.grid.column(place, partial(self._distinct, name))
            for name, place in layout.columns.items()
        }
        table = Table(columns, count)
        if _may_hold_no_record(table):
            return None
        return LineBatch(table, block=block.first(lasts[-1] + 1), firsts=firsts, lasts=lasts)

    def _distinct(self, name: str, cells: Texts) -> Texts | list[str]:
        """A column's distinct cells. They stay bytes unless Python has to see them."""
        spelling = self._layout.spellings.get(name)
        if (
            self._layout.uses[name] is Use.ROLE
            or isinstance(spelling, DateOrder)
            or (spelling is not None and (spelling.unit or _may_hold_numbers(cells)))
        ):
            return self._layout.respelled(name, cells.as_list())
        return TokenizedTexts(name, cells.offsets, cells.data)


def _may_hold_numbers(cells: Texts) -> bool:
    """Whether some cell has none of the letters and signs that no spelling of a number has."""
    offsets = np.asarray(cells.offsets)
    letters = np.asarray(cells.data)[offsets[0] : offsets[-1]]
    telling = (letters > ord("9")) & (letters < 128) & (letters | 32 != ord("e"))
    return not np.logical_or.reduceat(telling, offsets[:-1] - offsets[0]).all()


def _may_hold_no_record(table: Table) -> bool:
    """Whether some row could be bare separators, or the header again."""
    suspects: NDArray[np.intp] | slice = slice(None)
    for name, column in sorted(table.columns.items(), key=lambda one: _cost(one[1])):
        if isinstance(column, (Values, CodedTexts)):
            codes = np.asarray(column.codes)[suspects]
            empty = [cell.strip() in ("", name) for cell in _listed(column)]
            if not any(empty) and codes.min() >= 0:  # as with a label in every row
                return False
            fits = np.array([*empty, True])[codes]
        elif isinstance(column, Numbers):
            numbers = np.asarray(column.array)[suspects]
            fits = np.isnan(numbers) | (numbers == number(name))
        suspects = np.flatnonzero(fits) if isinstance(suspects, slice) else suspects[fits]
        if not len(suspects):
            return False
    return True


def _cost(column: Column) -> int:
    """Of finding a column's empty cells, as a number of strings to look at."""
    if isinstance(column, CodedTexts):
        return len(column.dictionary)
    return len(column.values) if isinstance(column, Values) else 100


def _listed(column: Values | CodedTexts) -> list[str]:
    return column.values if isinstance(column, Values) else column.dictionary.as_list()
