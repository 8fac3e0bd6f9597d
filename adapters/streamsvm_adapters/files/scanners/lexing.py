"""What every scanner makes of bytes: lines, numbers, and codes for words.

None needs the GIL. The bytes must end in a line feed, at which every scan stops.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.libc.stdlib import strtod
    from cython.cimports.libc.string import memchr, memcpy
    from cython.cimports.streamsvm.features.vector import prefetch

Pointer = Any

SCRAMBLE = 0x9E3779B97F4A7C15
"""2⁶⁴ divided by the golden ratio."""
POWERS = [0.0] * 28
EXACT_POWERS = [float(10**power) for power in range(23)]
EXTENDED = bool(np.finfo(np.longdouble).nmant >= 63)
"""Whether a long double holds 19 digits, and 10²⁷, exactly."""

POWERS[0] = 1
for _power in range(1, 28):
    POWERS[_power] = POWERS[_power - 1] * 10


def number(start: Pointer, result: Pointer, point: int, bare_point: bool) -> Pointer:
    """Store the decimal number at `start`, correctly rounded. Returns its end, or else `start`.

    `point` is the decimal mark. With `bare_point`, no digit need follow it.
    """
    p = start
    negative = p[0] == ord("-")
    p += negative | (p[0] == ord("+"))
    first = p
    mantissa = digits = exponent = 0
    while ord("0") <= p[0] <= ord("9"):
        mantissa = 10 * mantissa + (p[0] - ord("0"))
        digits += (mantissa | digits) != 0
        p += 1
    if p[0] == point:
        p += 1
        first += 1
        while ord("0") <= p[0] <= ord("9"):
            mantissa = 10 * mantissa + (p[0] - ord("0"))
            digits += (mantissa | digits) != 0
            exponent -= 1
            p += 1
        if exponent == 0 and not bare_point:
            return start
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


def line_starts(data: bytes) -> Any:
    """Where each line starts, and then where the last one ends."""
    text: Pointer = data
    size, at, count = len(data), 0, 0
    found = np.zeros(size // 64 + 2, np.intp)
    while at < size:
        starts = found = np.concatenate((found, found)) if count else found
        with cython.nogil:
            while at < size and count + 1 < starts.shape[0]:
                end = memchr(text + at, ord("\n"), size - at)
                at = cython.cast(cython.p_uchar, end) - text + 1
                count += 1
                starts[count] = at
    return found[: count + 1]


class Interner:
    """Numbers distinct runs of bytes in the order in which they first appear.

    A row of `table` holds a token's key, and its size and code. The key of a token of up to
    eight bytes is the token itself, and that of a longer one a 64-bit hash.
    """

    def __init__(self) -> None:
        self.count = 0
        self.text: Any = np.empty(1024, np.uint8)
        self.starts: Any = np.zeros(64, np.longlong)
        self.table: Any = np.zeros((128, 2), np.ulonglong)

    def since(self, first: int) -> list[bytes]:
        """The tokens from code `first` on."""
        base = self.starts[first]
        text = np.asarray(self.text)[base : self.starts[self.count]].tobytes()
        tokens = []
        for code in range(first, self.count):
            tokens.append(text[self.starts[code] - base : self.starts[code + 1] - base])
        return tokens

    def code(self, token: Pointer, size: int) -> int:
        return self.joined(self.key(token, 0, token, size), token, 0, token, size)

    def key(self, prefix: Pointer, prefix_size: int, token: Pointer, size: int) -> int:
        """The key of `prefix` and `token` joined. Its row of the table starts to load."""
        key = _folded(_folded(0, prefix, prefix_size), token, size)
        prefetch(cython.address(self.table[self._home(key), 0]))
        return key

    def joined(self, key: int, prefix: Pointer, prefix_size: int, token: Pointer, size: int) -> int:
        """The code of `prefix` and `token` joined, whose `key` is known."""
        total = prefix_size + size
        slot = self._home(key)
        while self.table[slot, 1]:
            if self.table[slot, 0] == key and self.table[slot, 1] >> 32 == total:
                code: int = (self.table[slot, 1] & 0x7FFFFFFF) - 1
                return code
            slot = (slot + 1) & (self.table.shape[0] - 1)
        start = self.starts[self.count]
        end = start + total
        if end >= self.text.shape[0] or self.count + 1 == self.starts.shape[0]:
            with cython.gil:
                self._grow(end)
        memcpy(cython.address(self.text[start]), prefix, prefix_size)
        memcpy(cython.address(self.text[start + prefix_size]), token, size)
        self.count += 1
        self.starts[self.count] = end
        self._enter(key, total << 32 | self.count)
        return self.count - 1

    def _home(self, key: int) -> int:
        mixed = (key ^ key >> 29) * SCRAMBLE
        slot: int = (mixed >> 36) & (self.table.shape[0] - 1)
        return slot

    def _enter(self, key: int, entry: int) -> None:
        slot = self._home(key)
        while self.table[slot, 1]:
            slot = (slot + 1) & (self.table.shape[0] - 1)
        self.table[slot, 0] = key
        self.table[slot, 1] = entry

    def _grow(self, size: int) -> int:
        if size >= self.text.shape[0]:
            self.text = np.concatenate((self.text, np.empty(size, np.uint8)))
        if self.count + 1 == self.starts.shape[0]:
            self.starts = np.concatenate((self.starts, self.starts))
            old, self.table = self.table, np.zeros((2 * len(self.starts), 2), np.ulonglong)
            for slot in range(old.shape[0]):
                if old[slot, 1]:
                    self._enter(old[slot, 0], old[slot, 1])
        return 0


def _folded(key: int, data: Pointer, size: int) -> int:
    """Shift bytes into a key. Those that fall out at the top are scrambled back in."""
    for i in range(size):
        key = key << 8 ^ data[i] ^ (key >> 56) * SCRAMBLE
    return key
