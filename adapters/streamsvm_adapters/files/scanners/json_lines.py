"""Columns from lines of JSON that all have one shape: known keys in a known order.

The columnar JSON readers of pyarrow and polars are several times slower, and lose the order of
a record's fields, on which the model's last bits depend. This only finds the values: strings
are decoded by the JSON library, and so is the whole block if any line has another shape.
"""

from typing import Any

import cython
import numpy as np

from streamsvm.records.columns import Texts

if not cython.compiled:
    from math import isfinite

    from cython.cimports.libc.string import memcpy
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import first_of, number, word_at

    from streamsvm_adapters.files.scanners.grid import Grid

Pointer = Any


class JsonLines:
    """Fills a grid from a block, with a row for each line. Its words are scalars in JSON.

    The shape is a list of parts, each with a key, which may be empty, and a role: a bracket, `n`
    for a scalar that is read here if it is a number, or `v` for one that is always left as text.
    A line may lack any scalar and, if `nests_are_optional`, any inner object or list.
    """

    def __init__(
        self, data: bytes, lines: int, keys: list[bytes], roles: bytes, nests_are_optional: bool
    ) -> None:
        self.nests_are_optional = nests_are_optional
        self.grid = Grid(data, lines, len(keys))
        self.keys: Any = b"".join(keys) + bytes(8)  # so that they can be read a word at a time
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
            else:
                self.grid.finish()
        return bool(p != cython.NULL)

    def _line(self, p: Pointer, row: int) -> Pointer:
        """Read the line at `p`. Returns the next one, or NULL."""
        first, absent, value, limit = True, 0, 0.0, self.grid.limit
        for part in range(self.roles.shape[0]):
            role = self.roles[part]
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
                end = _past_number(at, limit, cython.address(value)) if role == ord("n") else at
                if end != at:
                    self.grid.set_number(row, part, value)
                else:
                    end = _past_scalar(at, limit)
                    if end != at:
                        self.grid.set_word(row, part, at, end - at, limit)
            if end == at:
                return cython.NULL
            p = _past_spaces(end)
            first = role in b"{["
        return p + 1 if p[0] == ord("\n") else cython.NULL

    def _value(self, p: Pointer, part: int, first: bool) -> Pointer:
        """Past the comma and the part's key, if they stand at `p`, or else NULL."""
        if not first:
            if p[0] != ord(","):
                return cython.NULL
            p = _past_spaces(p + 1)
        key: Pointer = cython.address(self.keys[self.key_starts[part]])
        left = self.key_starts[part + 1] - self.key_starts[part]
        while left > 0:
            size = min(left, 8)
            if (word_at(p, self.grid.limit) ^ word_at(key, key + 8)) << 8 * (8 - size):
                return cython.NULL
            p, key, left = p + size, key + size, left - size
        return _past_spaces(p)


def plain_strings(scalars: Texts) -> Texts | None:
    """The scalars without their quotes, if all are strings of printable ASCII with no escapes."""
    starts, source = scalars.offsets, scalars.data
    count = len(starts) - 1
    offsets, letters = np.empty(count + 1, np.intc), np.empty(starts[count] - starts[0], np.uint8)
    offsets[0], is_plain = 0, True
    with cython.nogil:
        for i in range(count):
            scalar: Pointer = cython.address(source[starts[i]])
            inside, size = scalar + 1, starts[i + 1] - starts[i] - 2
            is_plain = scalar[0] == ord('"') and _is_printable(inside, size)
            if not is_plain:
                break
            memcpy(cython.address(letters[offsets[i]]), inside, size)
            offsets[i + 1] = offsets[i] + size
    return Texts(offsets, letters) if is_plain else None


def _is_printable(p: Pointer, size: int) -> bool:
    faults = 0
    for at in range(size):
        faults |= (p[at] < ord(" ")) | (p[at] > 127) | (p[at] == ord("\\"))
    return faults == 0


def _past_spaces(p: Pointer) -> Pointer:
    while p[0] == ord(" "):
        p += 1
    return p


def _past_number(p: Pointer, limit: Pointer, result: Pointer) -> Pointer:
    """JSON has no plus sign, no leading zero, and digits on both sides of a point."""
    digits = p + (p[0] == ord("-"))
    if not ord("0") <= digits[0] <= ord("9"):
        return p
    if (digits[0] == ord("0")) & (digits[1] >= ord("0")) & (digits[1] <= ord("9")):
        return p
    end = number(p, limit, result, ord("."), False)
    return end if end == p or isfinite(result[0]) else p


def _past_scalar(p: Pointer, limit: Pointer) -> Pointer:
    """The end of a string, or of a run of the characters that numbers and keywords have."""
    end = p
    if p[0] != ord('"'):
        while ord("0") <= end[0] <= ord("9") or ord("a") <= end[0] <= ord("z") or end[0] in b"+-.E":
            end += 1
        return end
    end = first_of(p + 1, limit, ord('"'), ord("\\"))
    while end[0] == ord("\\") and end[1] != ord("\n"):
        end = first_of(end + 2, limit, ord('"'), ord("\\"))
    return end + 1 if end[0] == ord('"') else p
