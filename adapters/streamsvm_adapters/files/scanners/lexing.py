"""What every scanner makes of bytes: lines and numbers.

None needs the GIL. The bytes must end in a line feed, at which every scan stops. Some go
eight bytes at a time (see the .pxd), and so are told the `limit` of what they may read.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.libc.stdlib import strtod
    from cython.cimports.libc.string import memchr
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import leading_digits, past_digits

Pointer = Any

WHOLE_POWERS = [10**power for power in range(9)]
POWERS = [0.0] * 28
EXACT_POWERS = [float(10**power) for power in range(23)]
MOST_DIGITS = 19  # that fit into 64 bits
EXTENDED = bool(np.finfo(np.longdouble).nmant >= 63)
"""Whether a long double holds 19 digits, and 10²⁷, exactly."""

POWERS[0] = 1
for _power in range(1, 28):
    POWERS[_power] = POWERS[_power - 1] * 10


def any_number(
    start: Pointer, limit: Pointer, result: Pointer, point: int, bare_point: bool
) -> Pointer:
    """Store the decimal number at `start`, correctly rounded. Returns its end, or else `start`.

    `point` is the decimal mark. With `bare_point`, no digit need follow it.
    """
    p = start
    negative = p[0] == ord("-")
    p += negative | (p[0] == ord("+"))
    first = p
    mantissa = exponent = 0
    p = past_digits(p, cython.address(mantissa))
    digits = p - first
    if p[0] == point:
        p += 1
        count, part = 8, 0
        while count == 8:
            count = leading_digits(p, limit, cython.address(part))
            mantissa = WHOLE_POWERS[count] * mantissa + part
            exponent -= count
            p += count
        if exponent == 0 and not bare_point:
            return start
        digits -= exponent
    if digits == 0:
        return start
    while digits > MOST_DIGITS and (first[0] == ord("0") or first[0] == point):
        digits -= first[0] != point
        first += 1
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
    value = _scaled(mantissa, exponent) if digits <= MOST_DIGITS else -1.0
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


def survey(data: bytes) -> tuple[Any, bool]:
    """Where each line starts, and then where the last one ends. And whether all is ASCII."""
    text: Pointer = data
    size, at, count, bits = len(data), 0, 0, 0
    found = np.empty(size // 32 + 2, np.intp)
    found[0] = 0
    while at < size:
        starts = found = np.concatenate((found, found)) if count else found
        with cython.nogil:
            while at < size and count + 1 < starts.shape[0]:
                end = memchr(text + at, ord("\n"), size - at)
                at = cython.cast(cython.p_uchar, end) - text + 1
                count += 1
                starts[count] = at
            for each in range(size if at == size else 0):
                bits |= text[each]
    return found[: count + 1], bits < 128


def longest_line(starts: Any) -> int:
    """With its line feed."""
    longest = 0
    for line in range(len(starts) - 1):
        longest = max(longest, starts[line + 1] - starts[line])
    return longest
