"""The cells of a block of CSV in which every record is well formed."""

from typing import Any

import cython
import numpy as np

from streamsvm.records import values

if not cython.compiled:
    from math import fabs
    from math import nan as NAN

    from cython.cimports.libc.string import memcpy

    from streamsvm_adapters.files.scanners.grid import Grid
    from streamsvm_adapters.files.scanners.lexing import number

Pointer = Any

LARGEST = values.LARGEST


class TableLines:
    """Fills a grid from a block. A quoted cell's span begins with its opening quote.

    `points` has a byte for each column: the decimal mark with which its cells are tried as
    numbers, or 0 to take them all as text.
    """

    def __init__(self, data: bytes, lines: int, dialect: Any, points: bytes) -> None:
        self.grid = Grid(data, lines, len(points))
        self.separator, self.quote = ord(dialect.separator), ord(dialect.quote)
        self.aligned, self.backslashes = dialect.aligned, dialect.backslashes
        self.points: Any = points
        self.firsts, self.lasts = np.empty((2, lines), np.intp)
        """The lines on which each record starts and ends."""
        self.end = self.grid.text + len(data)
        self.line = 0

    def scan(self) -> bool:
        """False if a record is not well formed. One that the block's end cuts is left out."""
        p, row = self.grid.text, 0
        with cython.nogil:
            while p != cython.NULL and p < self.end:
                if p[0] != ord("\n"):
                    self.firsts[row] = self.line
                    p = self._record(p, row)
                    if p == cython.NULL or p == self.end:
                        break
                    self.lasts[row] = self.line
                    row += 1
                p += 1
                self.line += 1
        self.grid.rows = row
        return bool(p != cython.NULL and row > 0)

    def _record(self, p: Pointer, row: int) -> Pointer:
        """Read the record at `p`. Returns its line feed, the block's end, or NULL."""
        numbers: Pointer = cython.address(self.grid.numbers[row, 0])
        last = self.points.shape[0] - 1
        for part in range(last + 1):
            stop = self.separator if part < last else ord("\n")
            end = self._number(p, numbers + part, self.points[part])
            if end == p or end[0] != stop:
                end = self._cell(p, row, part)
                if end == self.end:
                    return end
                if self.aligned and part == last:
                    end = self._past_spaces(end)
                if end[0] != stop or (self.aligned and self._past_spaces(p)[0] == ord("\n")):
                    return cython.NULL
            p = end + 1
        return p - 1

    def _number(self, p: Pointer, result: Pointer, point: int) -> Pointer:
        """Past the number at `p`. One that is too large is left for the library to judge."""
        if point == 0:
            return p
        end = number(p, result, point, point == ord("."))
        return end if end == p or fabs(result[0]) <= LARGEST else p

    def _cell(self, p: Pointer, row: int, part: int) -> Pointer:
        """Read any cell that is not a bare number. Returns what follows it."""
        start = end = inside = self._past_spaces(p)
        if start[0] == self.quote:
            inside += 1
            end = self._closing_quote(inside)
            if end == self.end:
                return end
            after = end + 1 if self.aligned else self._past_spaces(end + 1)
        else:
            while end[0] != self.separator and end[0] != ord("\n"):
                end += 1
            after = end
        result = cython.address(self.grid.numbers[row, part])
        if end == inside:
            result[0] = NAN
        elif inside == p or self._number(inside, result, self.points[part]) != end:
            result[0] = NAN
            self.grid.set_span(row, part, start, end)
        return after

    def _closing_quote(self, p: Pointer) -> Pointer:
        while p < self.end and not (p[0] == self.quote and p[1] != self.quote):
            self.line += p[0] == ord("\n")
            p += 1 + self._is_escape(p)
        return p

    def _is_escape(self, p: Pointer) -> bool:
        """Whether the byte at `p`, within quotes, only says that the next one is meant as it is."""
        if self.backslashes and p[0] == ord("\\"):
            return bool(p[1] == self.quote or p[1] == ord("\\"))
        return bool(p[0] == self.quote)

    def _past_spaces(self, p: Pointer) -> Pointer:
        while p[0] == ord(" ") and (self.aligned or self.separator != ord(" ")):
            p += 1
        return p

    def texts(self, part: int) -> tuple[Any, Any]:
        """A column's cells without their quotes: where each begins, and their bytes in a row."""
        grid = self.grid
        letters = np.empty(grid.span_sizes[part] + 1, np.uint8)
        offsets, size = np.zeros(grid.rows + 1, np.intc), 0
        with cython.nogil:
            for row in range(grid.rows):
                p, end = grid.text + grid.spans[part, row, 0], grid.text + grid.spans[part, row, 1]
                if p[0] == self.quote:
                    size += self._unquote(p + 1, end, cython.address(letters[size]))
                else:
                    memcpy(cython.address(letters[size]), p, end - p)
                    size += end - p
                offsets[row + 1] = size
        return np.asarray(offsets), np.asarray(letters)[:size]

    def _unquote(self, p: Pointer, end: Pointer, result: Pointer) -> int:
        """Copy what stands within quotes, and return its size."""
        size = 0
        while p < end:
            p += self._is_escape(p)
            result[size] = p[0]
            size += 1
            p += 1
        return size
