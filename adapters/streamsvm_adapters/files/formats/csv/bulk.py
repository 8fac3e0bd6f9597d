"""Whole blocks of well-formed records at once, through the compiled scanner."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.features.tokens import TokenizedTexts
from streamsvm.records.columns import Column, Numbers, Values
from streamsvm.records.rows import Table
from streamsvm.records.values import MAX_RECORD_BYTES, number
from streamsvm_adapters.files.formats.csv.dates import DateOrder
from streamsvm_adapters.files.formats.csv.layout import TableLayout
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import FEW_WORDS, LineBatch, is_utf8
from streamsvm_adapters.files.scanners.table_lines import TableLines
from streamsvm_adapters.files.text import Block
from streamsvm_adapters.uses import Use

_WITHIN_NUMBERS = "+-.0123456789eE"


class BulkReader:
    """The first records choose how each column is parsed. That changes the speed, and no result."""

    def __init__(self, layout: TableLayout, numbers_as_text: bool) -> None:
        self._layout = layout
        self._free_text = {name for name in layout.columns if _is_free_text(name, layout)}
        points = bytearray(len(layout.header))
        if not numbers_as_text and layout.dialect.separator not in _WITHIN_NUMBERS:
            for name, place in layout.columns.items():
                spelling = layout.spellings.get(name)
                mark, unit = spelling if isinstance(spelling, Spelling) else Spelling()
                may_hold_numbers = layout.uses[name] is Use.FEATURE and name not in self._free_text
                if may_hold_numbers and not unit and mark != layout.dialect.separator:
                    points[place] = ord(mark or ".")
        self._points = bytes(points)

    def read(self, block: Block) -> LineBatch | None:
        """None if the block needs a closer look."""
        layout = self._layout
        if len(layout.header) * len(block) > 2 * len(block.data) or not is_utf8(block.data):
            return None
        lines = TableLines(block.data, len(block), layout.dialect, self._points)
        if not lines.scan():
            return None
        count = lines.grid.rows
        firsts, lasts = np.asarray(lines.firsts)[:count], np.asarray(lines.lasts)[:count]
        if (block.starts[lasts + 1] - block.starts[firsts]).max() > MAX_RECORD_BYTES + 1:
            return None
        if not layout.dialect.backslashes and (firsts != lasts).any() and b'\\"' in block.data:
            return None  # a quote that seems to be open at a line's end may be an escaped one
        table = Table({name: self._column(name, lines) for name in layout.columns}, count)
        if _may_hold_no_record(table):
            return None
        return LineBatch(table, block=block.first(lasts[-1] + 1), firsts=firsts, lasts=lasts)

    def _column(self, name: str, lines: TableLines) -> Column:
        place = self._layout.columns[name]
        if name in self._free_text:
            offsets, letters = lines.texts(place)
            mostly_ascii = 2 * np.count_nonzero(letters > 127) < len(offsets)
            respelled = name in self._layout.spellings and _may_hold_numbers(offsets, letters)
            if mostly_ascii and not respelled:
                return TokenizedTexts(name, offsets, letters.data)
        return lines.grid.column(place, partial(self._cells, name))

    def _cells(self, name: str, spans: list[bytes]) -> list[str]:
        dialect, texts = self._layout.dialect, map(bytes.decode, spans)
        cells = [dialect.unquoted(one[1:]) if one[0] == dialect.quote else one for one in texts]
        return self._layout.respelled(name, cells)


def _is_free_text(name: str, layout: TableLayout) -> bool:
    """Whether a column's first cells are too varied for a dictionary, and mostly no numbers."""
    if layout.uses[name] is Use.ROLE or name in layout.numeric:
        return False
    if isinstance(layout.spellings.get(name), DateOrder):
        return False
    place = layout.columns[name]
    return len({cells[place] for cells in layout.head}) > FEW_WORDS


def _may_hold_numbers(offsets: NDArray[Any], letters: NDArray[Any]) -> bool:
    """Whether some cell has none of the letters and signs that no spelling of a number has."""
    telling = (letters > ord("9")) & (letters < 128) & (letters | 32 != ord("e"))
    starts = offsets[:-1][np.diff(offsets) > 0]
    return not np.logical_or.reduceat(telling, starts).all()


def _may_hold_no_record(table: Table) -> bool:
    """Whether some row could be bare separators, or the header again."""
    suspects = np.arange(len(table))
    cheapest_first = [Values, Numbers, TokenizedTexts].index
    for name, column in sorted(table.columns.items(), key=lambda one: cheapest_first(type(one[1]))):
        if isinstance(column, Values):
            empty = np.array([value.strip() in ("", name) for value in column.values] + [True])
            suspects = suspects[empty[np.asarray(column.codes)[suspects]]]
        elif isinstance(column, Numbers):
            numbers = np.asarray(column.array)[suspects]
            suspects = suspects[np.isnan(numbers) | (numbers == number(name))]
        else:
            cells = (column[index] or "" for index in suspects.tolist())
            suspects = suspects[[cell.strip() in ("", name) for cell in cells]]
        if not len(suspects):
            return False
    return True
