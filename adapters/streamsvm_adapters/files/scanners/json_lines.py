"""Columns from lines that all have one shape: JSON with known keys in a known order, or a table.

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

    from streamsvm_adapters.files.scanners.lexing import Interner, number

Pointer = Any


class UniformLines:
    """The shape is a list of parts, each with a key, which may be empty, and a role: a bracket,
    `n` for a number, or `v` for any other scalar. A line may lack any scalar.

    `cells` has a row a line and a column a part: the number, the scalar's code in `tokens`, or NaN.
    """

    def __init__(self, keys: list[bytes], roles: bytes, lines: int) -> None:
        self.keys = b"".join(keys)
        self.key_starts = np.cumsum([0, *map(len, keys)], dtype=np.longlong)
        self.roles: Any = roles
        self.cells = np.empty((lines, len(keys)))
        self.tokens = Interner()

    def scan(self, data: bytes) -> bool:
        """Fill `cells`. False if some line does not fit."""
        p: Pointer = data
        with cython.nogil:
            for row in range(self.cells.shape[0]):
                p = self._line(p, cython.address(self.cells[row, 0]))
                if p == cython.NULL:
                    break
        return bool(p != cython.NULL)

    def scan_table(self, data: bytes, separator: int) -> bool:
        """Likewise for a table without quotes, whose parts are `n` and `v` and have no keys."""
        p: Pointer = data
        with cython.nogil:
            for row in range(self.cells.shape[0]):
                p = self._row(p, cython.address(self.cells[row, 0]), separator)
                if p == cython.NULL:
                    break
        return bool(p != cython.NULL)

    def coded(self, part: int, values: list[Any]) -> tuple[list[Any], Any]:
        """Those of the tokens' `values` that a part has, and each line's index among them."""
        used: list[Any] = []
        codes = np.full(self.cells.shape[0], -1, np.intc)
        places = np.zeros(len(values), np.intc)
        for row in range(self.cells.shape[0]):
            if isfinite(self.cells[row, part]):
                token = cython.cast(cython.int, self.cells[row, part])
                if places[token] == 0:
                    used.append(values[token])
                    places[token] = len(used)
                codes[row] = places[token] - 1
        return used, codes

    def _line(self, p: Pointer, cells: Pointer) -> Pointer:
        """Read the line at `p`. Returns the next one, or NULL."""
        first = True
        for part in range(self.roles.shape[0]):
            role = self.roles[part]
            cells[part] = NAN
            at = p if role in b"}]" else self._value(p, part, first)
            if role in b"{}[]":
                end = at + (at != cython.NULL and at[0] == role)
            elif at == cython.NULL:
                continue
            elif at[0] == ord("n") and at[1] == ord("u") and at[2] == at[3] == ord("l"):
                end = at + 4
            elif role == ord("n"):
                end = _past_number(at, cells + part)
            else:
                end = _past_scalar(at)
                cells[part] = self.tokens.code(at, end - at)
            if end == at:
                return cython.NULL
            p = _past_spaces(end)
            first = role in b"{["
        return p + 1 if p[0] == ord("\n") else cython.NULL

    def _row(self, p: Pointer, cells: Pointer, separator: int) -> Pointer:
        last = self.roles.shape[0] - 1
        for part in range(last + 1):
            end = p
            if self.roles[part] == ord("n"):
                cells[part] = NAN
                end = number(p, cells + part, True)
            else:
                while end[0] != separator and end[0] != ord("\n"):
                    end += 1
                cells[part] = self.tokens.code(p, end - p)
            if end[0] != (separator if part < last else ord("\n")):
                return cython.NULL
            p = end + 1
        return p

    def _value(self, p: Pointer, part: int, first: bool) -> Pointer:
        """Past the comma and the part's key, if they stand at `p`, or else NULL."""
        if not first:
            if p[0] != ord(","):
                return cython.NULL
            p = _past_spaces(p + 1)
        for i in range(self.key_starts[part], self.key_starts[part + 1]):
            if p[0] != self.keys[i]:
                return cython.NULL
            p += 1
        return _past_spaces(p)


def _past_spaces(p: Pointer) -> Pointer:
    while p[0] == ord(" "):
        p += 1
    return p


def _past_number(p: Pointer, result: Pointer) -> Pointer:
    """JSON has no plus sign, no leading zero, and digits on both sides of a point."""
    digits = p + (p[0] == ord("-"))
    if not ord("0") <= digits[0] <= ord("9"):
        return p
    if (digits[0] == ord("0")) & (digits[1] >= ord("0")) & (digits[1] <= ord("9")):
        return p
    end = number(p, result, False)
    return end if end == p or isfinite(result[0]) else p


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
