"""The two things that a tokenizer makes of bytes: numbers, and codes for words.

Neither needs the GIL. The bytes must end in a line feed, at which every scan stops.
"""

from typing import Any

import cython
import numpy as np

Pointer = Any

if not cython.compiled:
    strtod: Any  # from the C library

POWERS = [0.0] * 28
EXACT_POWERS = [float(10**power) for power in range(23)]
EXTENDED = bool(np.finfo(np.longdouble).nmant >= 63)
"""Whether a long double holds 19 digits, and 10²⁷, exactly."""

POWERS[0] = 1
for _power in range(1, 28):
    POWERS[_power] = POWERS[_power - 1] * 10


def number(start: Pointer, result: Pointer) -> Pointer:
    """Store the decimal number at `start`, correctly rounded. Returns its end, or else `start`."""
    p = start
    negative = p[0] == ord("-")
    p += negative | (p[0] == ord("+"))
    first = p
    mantissa = digits = exponent = 0
    while ord("0") <= p[0] <= ord("9"):
        mantissa = 10 * mantissa + (p[0] - ord("0"))
        digits += (mantissa | digits) != 0
        p += 1
    if p[0] == ord("."):
        p += 1
        first += 1
        while ord("0") <= p[0] <= ord("9"):
            mantissa = 10 * mantissa + (p[0] - ord("0"))
            digits += (mantissa | digits) != 0
            exponent -= 1
            p += 1
    if p == first:
        return start
    if p[0] == ord("e") or p[0] == ord("E"):
        downwards = p[1] == ord("-")
        p += 1 + (downwards | (p[1] == ord("+")))
        if not ord("0") <= p[0] <= ord("9"):
            return start
        written = 0
        while ord("0") <= p[0] <= ord("9"):
            written = min(10 * written + (p[0] - ord("0")), 100_000_000)
            p += 1
        exponent += -written if downwards else written
    value = _scaled(mantissa, exponent) if digits <= 19 else -1.0
    if value >= 0:
        result[0] = value * (1 - 2 * negative)
        return p
    result[0] = strtod(
        cython.cast(cython.p_char, start), cython.cast(cython.pp_char, cython.address(first))
    )
    return p if first == p else start


def _scaled(mantissa: Any, exponent: int) -> float:
    """mantissa · 10^exponent, or -1 if one operation on exact operands cannot give it."""
    if mantissa >> 53 == 0 and -22 <= exponent <= 22:
        value: float = mantissa
        return value / EXACT_POWERS[-exponent] if exponent < 0 else value * EXACT_POWERS[exponent]
    if not (EXTENDED and -27 <= exponent <= 27):
        return -1
    wide = mantissa
    wide = wide / POWERS[-exponent] if exponent < 0 else wide * POWERS[exponent]
    value = wide
    # A second rounding is harmless unless the first one landed midway between two doubles.
    twice = wide + (wide - value)
    return -1 if wide != value and cython.cast(cython.double, twice) == twice else value


class Tokens:
    """Numbers distinct runs of bytes in the order in which they first appear."""

    def __init__(self) -> None:
        self.count = 0
        self.text: Any = np.empty(1024, np.uint8)
        self.starts: Any = np.zeros(64, np.longlong)
        self.table: Any = np.full(128, -1, np.intc)

    def since(self, first: int) -> list[bytes]:
        """The tokens from code `first` on."""
        base = self.starts[first]
        text = np.asarray(self.text)[base : self.starts[self.count]].tobytes()
        tokens = []
        for code in range(first, self.count):
            tokens.append(text[self.starts[code] - base : self.starts[code + 1] - base])
        return tokens

    def code(self, prefix: Pointer, prefix_size: int, token: Pointer, size: int) -> int:
        """The code of `prefix` and `token` joined."""
        start = self.starts[self.count]
        end = start + prefix_size + size
        if end > self.text.shape[0] or self.count + 1 == self.starts.shape[0]:
            with cython.gil:
                self._grow(end)
        for i in range(prefix_size):
            self.text[start + i] = prefix[i]
        for i in range(size):
            self.text[start + prefix_size + i] = token[i]
        slot = self._slot(start, end)
        if self.table[slot] < 0:
            self.table[slot] = self.count
            self.count += 1
            self.starts[self.count] = end
        code: int = self.table[slot]
        return code

    def _slot(self, start: int, end: int) -> int:
        """Where `text[start:end]` is in the table, or belongs. FNV-1a, with linear probing."""
        state = 0x811C9DC5
        for i in range(start, end):
            state = (state ^ self.text[i]) * 0x01000193
        mask = self.table.shape[0] - 1
        slot: int = (state * 0x61C88647 >> 24) & mask
        while self.table[slot] >= 0:
            code = self.table[slot]
            other = self.starts[code]
            if self.starts[code + 1] - other == end - start:
                i = 0
                while i < end - start and self.text[other + i] == self.text[start + i]:
                    i += 1
                if i == end - start:
                    break
            slot = (slot + 1) & mask
        return slot

    def _grow(self, size: int) -> int:
        if size > self.text.shape[0]:
            self.text = np.pad(self.text, (0, size))
        if self.count + 1 == self.starts.shape[0]:
            self.starts = np.pad(self.starts, (0, len(self.starts)))
            self.table = np.full(2 * len(self.starts), -1, np.intc)
            for code in range(self.count):
                self.table[self._slot(self.starts[code], self.starts[code + 1])] = code
        return 0
