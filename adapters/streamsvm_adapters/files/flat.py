"""Columns from lines that each hold a flat JSON object, with known keys in a known order.

The columnar JSON readers of pyarrow and polars are several times slower, and lose the order of
a record's fields, on which the model's last bits depend. This only finds the values: strings
are decoded by the JSON library, and so is the whole block if any line has another shape.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import isfinite
    from math import nan as NAN

    from streamsvm_adapters.files.tokens import Tokens, number

Pointer = Any


class FlatObjects:
    """`cells` has a row a line: the number, or the value's code in `tokens`, or NaN for none."""

    def __init__(self, keys: list[bytes], numeric: list[bool], lines: int) -> None:
        self.keys = b"".join(keys)
        self.key_starts = np.cumsum([0, *map(len, keys)], dtype=np.longlong)
        self.numeric = bytes(numeric)
        self.cells = np.empty((lines, len(keys)))
        self.tokens = Tokens()

    def scan(self, data: bytes) -> bool:
        """Fill `cells`. False if some line does not fit."""
        p: Pointer = data
        with cython.nogil:
            for row in range(self.cells.shape[0]):
                p = self._line(p, row)
                if p == cython.NULL:
                    break
        return bool(p != cython.NULL)

    def _line(self, p: Pointer, row: int) -> Pointer:
        """Read the line at `p`. Returns the next one, or NULL."""
        width = self.cells.shape[1]
        for column in range(width):
            self.cells[row, column] = NAN
        if p[0] != ord("{"):
            return cython.NULL
        p = _past_spaces(p + 1)
        for column in range(width):
            size = self._key(p, column)
            if size == 0:
                continue
            p = _past_spaces(p + size)
            if p[0] != ord(":"):
                return cython.NULL
            p = _past_spaces(p + 1)
            cell = cython.address(self.cells[row, column])
            if p[0] == ord("n") and p[1] == ord("u") and p[2] == ord("l") and p[3] == ord("l"):
                end = p + 4
            elif self.numeric[column]:
                end = _past_number(p, cell)
            else:
                end = _past_scalar(p)
                cell[0] = self.tokens.code(p, 0, p, end - p)
            if end == p:
                return cython.NULL
            p = _past_spaces(end)
            if p[0] == ord("}"):
                p = _past_spaces(p + 1)
                return p + 1 if p[0] == ord("\n") else cython.NULL
            if p[0] != ord(","):
                return cython.NULL
            p = _past_spaces(p + 1)
        return cython.NULL

    def _key(self, p: Pointer, column: int) -> int:
        """The size of the column's key if it stands at `p`, or else 0."""
        start = self.key_starts[column]
        size: int = self.key_starts[column + 1] - start
        for i in range(size):
            if p[i] != self.keys[start + i]:
                return 0
        return size


def _past_spaces(p: Pointer) -> Pointer:
    while p[0] == ord(" "):
        p += 1
    return p


def _past_number(p: Pointer, result: Pointer) -> Pointer:
    """JSON has no plus sign, no leading zero, and digits on both sides of a point."""
    digits = p + (p[0] == ord("-"))
    end = digits
    while ord("0") <= end[0] <= ord("9"):
        end += 1
    if end == digits or (digits[0] == ord("0") and end > digits + 1):
        return p
    if end[0] == ord(".") and not ord("0") <= end[1] <= ord("9"):
        return p
    end = number(p, result)
    return end if isfinite(result[0]) else p


def _past_scalar(p: Pointer) -> Pointer:
    """The end of a string, or of a run of the characters that numbers and keywords have."""
    end = p
    if p[0] != ord('"'):
        while ord("0") <= end[0] <= ord("9") or ord("a") <= end[0] <= ord("z") or end[0] in b"+-.E":
            end += 1
        return end
    end += 1
    while end[0] != ord('"'):
        end += end[0] == ord("\\")
        if end[0] == ord("\n"):
            return p
        end += 1
    return end + 1
