"""The cells of a block of CSV in which every record is well formed."""

from typing import Any

import cython
import numpy as np

from streamsvm.records import values

if not cython.compiled:
    from math import fabs

    from cython.cimports.streamsvm_adapters.files.scanners.lexing import first_of, number

    from streamsvm_adapters.files.scanners.grid import Grid

Pointer = Any

LARGEST = values.LARGEST


class TableLines:
    """Fills a grid from a block. Its words are the cells without their quotes.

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
        self.end = self.grid.limit
        self.unquoted = np.empty(len(data) + 1, np.uint8)
        """The cells that have escapes, without them. Each starts where it does in the block."""
        self.line = 0
        self.longest = 0
        """The size of the longest record, without its last line feed."""
        self.spans_lines = False
        """Whether some record has a line break within quotes."""

    def scan(self) -> bool:
        """False if a record is not well formed. One that the block's end cuts is left out."""
        p, row = self.grid.text, 0
        with cython.nogil:
            while p != cython.NULL and p < self.end:
                if p[0] != ord("\n"):
                    self.firsts[row] = self.line
                    start, p = p, self._record(p, row)
                    if p == cython.NULL or p == self.end:
                        break
                    self.lasts[row] = self.line
                    self.longest = max(self.longest, p - start)
                    self.spans_lines |= self.firsts[row] != self.line
                    row += 1
                p += 1
                self.line += 1
            self.grid.rows = 0 if p == cython.NULL else row
            self.grid.finish()
        return self.grid.rows > 0

    def _record(self, p: Pointer, row: int) -> Pointer:
        """Read the record at `p`. Returns its line feed, the block's end, or NULL."""
        last = self.points.shape[0] - 1
        for part in range(last + 1):
            stop = self.separator if part < last else ord("\n")
            if p[0] == self.quote or p[0] == ord(" "):
                end = self._dressed_cell(p, row, part)
                if end == self.end:
                    return end
            else:
                end = self._bare_cell(p, row, part)
            if self.aligned:
                end = self._past_spaces(end) if part == last else end
                if self._past_spaces(p)[0] == ord("\n"):
                    return cython.NULL
            if end[0] != stop:
                return cython.NULL
            p = end + 1
        return p - 1

    def _number(self, p: Pointer, result: Pointer, point: int) -> Pointer:
        """Past the number at `p`. One that is too large is left for the library to judge."""
        if point == 0 or p[0] > ord("9"):
            return p
        end = number(p, self.end, result, point, point == ord("."))
        return end if end == p or fabs(result[0]) <= LARGEST else p

    def _bare_cell(self, p: Pointer, row: int, part: int) -> Pointer:
        """Read a cell without quotes, and return its end."""
        value = 0.0
        end = self._number(p, cython.address(value), self.points[part])
        if end != p and (end[0] == self.separator or end[0] == ord("\n")):
            self.grid.set_number(row, part, value)
            return end
        end = first_of(p, self.end, self.separator, self.separator)
        if end != p:
            self.grid.set_word(row, part, p, end - p, self.end)
        return end

    def _dressed_cell(self, p: Pointer, row: int, part: int) -> Pointer:
        """Read a cell that may have spaces before it, or quotes. Returns what follows it."""
        start = self._past_spaces(p)
        if start[0] != self.quote:
            return self._bare_cell(start, row, part)
        start += 1
        self.has_escapes = False
        end = self._closing_quote(start)
        if end == self.end:
            return end
        value = 0.0
        if self.has_escapes:
            word: Pointer = cython.address(self.unquoted[start - self.grid.text])
            size = self._unquote(start, end, word)
            self.grid.set_word(row, part, word, size, word + size)
        elif end != start and self._number(start, cython.address(value), self.points[part]) == end:
            self.grid.set_number(row, part, value)
        elif end != start:
            self.grid.set_word(row, part, start, end - start, self.end)
        return end + 1 if self.aligned else self._past_spaces(end + 1)

    def _closing_quote(self, p: Pointer) -> Pointer:
        backslash = ord("\\") if self.backslashes else self.quote
        while p < self.end:
            p = first_of(p, self.end, self.quote, backslash)
            if p[0] == self.quote and p[1] != self.quote:
                break
            self.line += p[0] == ord("\n")
            self.has_escapes |= self._is_escape(p)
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

    def _unquote(self, p: Pointer, end: Pointer, result: Pointer) -> int:
        """Copy what stands within quotes, and return its size."""
        size = 0
        while p < end:
            p += self._is_escape(p)
            result[size] = p[0]
            size += 1
            p += 1
        return size
