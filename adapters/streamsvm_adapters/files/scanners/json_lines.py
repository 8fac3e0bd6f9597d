"""Columns from lines of JSON that all have one shape: known keys in a known order.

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

    from cython.cimports.libc.string import memcpy

    from streamsvm_adapters.files.scanners.grid import Grid
    from streamsvm_adapters.files.scanners.lexing import number

Pointer = Any


class JsonLines:
    """Fills a grid from a block, with a row for each line.

    The shape is a list of parts, each with a key, which may be empty, and a role: a bracket, `n`
    for a scalar that is read here if it is a number, or `v` for one that is always left as text.
    A line may lack any scalar and, if `nests_are_optional`, any inner object or list.
    """

    def __init__(
        self, data: bytes, lines: int, keys: list[bytes], roles: bytes, nests_are_optional: bool
    ) -> None:
        self.nests_are_optional = nests_are_optional
        self.grid = Grid(data, lines, len(keys))
        self.keys = b"".join(keys)
        self.key_starts = np.cumsum([0, *map(len, keys)], dtype=np.longlong)
        self.roles: Any = roles

    def scan(self) -> bool:
        """False if some line does not fit."""
        p = self.grid.text
        with cython.nogil:
            for row in range(self.grid.rows):
                p = self._line(p, row)
                if p == cython.NULL:
                    break
        return bool(p != cython.NULL)

    def _line(self, p: Pointer, row: int) -> Pointer:
        """Read the line at `p`. Returns the next one, or NULL."""
        numbers: Pointer = cython.address(self.grid.numbers[row, 0])
        first, absent = True, 0
        for part in range(self.roles.shape[0]):
            role = self.roles[part]
            numbers[part] = NAN
            if absent:  # how many levels deep this part lies in a nest that the line lacks
                absent += (role in b"{[") - (role in b"}]")
                continue
            at = p if role in b"}]" else self._value(p, part, first)
            if at == cython.NULL and role in b"{[" and self.nests_are_optional:
                absent = 1
                continue
            if role in b"{}[]":
                end = at + (at != cython.NULL and at[0] == role)
            elif at == cython.NULL:
                continue
            elif at[0] == ord("n") and at[1] == ord("u") and at[2] == at[3] == ord("l"):
                end = at + 4
            else:
                end = _past_number(at, numbers + part) if role == ord("n") else at
                if end == at:
                    end = _past_scalar(at)
                    numbers[part] = NAN
                    self.grid.set_span(row, part, at, end)
            if end == at:
                return cython.NULL
            p = _past_spaces(end)
            first = role in b"{["
        return p + 1 if p[0] == ord("\n") else cython.NULL

    def texts(self, part: int) -> tuple[Any, Any] | None:
        """Where a part's strings begin, and their bytes in a row. None if it has other values."""
        grid = self.grid
        letters = np.empty(grid.span_sizes[part] + 1, np.uint8)
        offsets, size = np.zeros(grid.rows + 1, np.intc), 0
        with cython.nogil:
            for row in range(grid.rows):
                start, end = grid.spans[part, row, 0], grid.spans[part, row, 1]
                if start < end:
                    if grid.text[start] != ord('"'):
                        with cython.gil:
                            return None
                    inside = end - start - 2
                    memcpy(cython.address(letters[size]), grid.text + start + 1, inside)
                    size += inside
                offsets[row + 1] = size
        return np.asarray(offsets), np.asarray(letters)[:size]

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
    end = number(p, result, ord("."), False)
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
