"""A quick look at a string, which spares most words the test of whether they are more than that.

The test itself is in records/values.py. This look only has to be sure when it says no.
"""

from typing import Any

import cython

from streamsvm.features.vocabulary import fingerprint
from streamsvm.records.values import MISSING

if not cython.compiled:
    from cython.cimports.streamsvm.features.vocabulary import extend

    from streamsvm.features.vocabulary import FNV_BASIS

SHORTEST_NAMED_DATE, LONGEST_TIME = 10, 49  # "May 6 2024"
LOWER_CASE = 0x20
NAMED_NUMBERS = [fingerprint(name) for name in ("true", "false", "inf", "infinity", "nan")]
LONGEST_MISSING = max(map(len, MISSING))
MISSING_KEYS = [*map(fingerprint, sorted(MISSING)), *[0] * (48 - len(MISSING))]
OPENS_MISSING = [any(word[:1] == chr(letter) for word in MISSING) for letter in range(128)]
RUN, LETTER, MARK, COLON, SPACE = 1, 1 << 8, 1 << 16, 1 << 24, 1 << 32
"""Five counters in one integer. A digit adds to RUN if it begins a run of digits."""


def _tally(letter: str) -> int:
    if letter.isalnum():  # an e may be part of a number
        return RUN if letter.isdigit() else 0 if letter in "eE" else LETTER
    return MARK + {":": COLON, " ": SPACE}.get(letter, 0)


TALLIES = [_tally(chr(letter)) for letter in range(128)]


def is_not_as_written(text: Any, size: int) -> bool:
    """Whether `size` ASCII letters may mean something else even in a category: they spell a
    missing value, or end like a whole number that was saved as a float."""
    start = 0
    while start < size and text[start] <= ord(" "):
        start += 1
    while start < size and text[size - 1] <= ord(" "):
        size -= 1
    if size - start > 2 and text[size - 2] == ord(".") and text[size - 1] == ord("0"):
        return True
    if start == size or size - start > LONGEST_MISSING or not OPENS_MISSING[text[start]]:
        return False
    key = FNV_BASIS
    for at in range(start, size):
        key = extend(key, text[at])
    for k in range(48):  # noqa: SIM110
        if MISSING_KEYS[k] == key:
            return True
    return False


def outline(text: Any, size: int) -> int:
    """0 for `size` ASCII letters that are surely no number or time. Otherwise a fingerprint of
    them with every digit as 0, which all dates that are written in one way have in common."""
    if size == 0:
        return 0
    first, last = text[0], text[size - 1]
    if first <= ord(" ") or last <= ord(" ") or first == ord("+") or first == ord("-"):
        return _shape(text, size)
    if _is_digit(first) or first == ord(".") or SHORTEST_NAMED_DATE <= size <= LONGEST_TIME:
        return _shape(text, size) if _has_the_parts(text, size) else 0
    return _shape(text, size) if _is_named_number(text, size) else 0


def hour_of(text: Any, size: int) -> int:
    """A fingerprint of a time without its minutes and seconds. Times that are written in one way
    and have the same one lie in the same hour."""
    key, run_start, is_past_hour, is_zone = FNV_BASIS, 0, False, False
    for at in range(size):
        letter = text[at]
        if not _is_digit(letter):
            follows_date = run_start > 0 and ord("-") <= text[run_start - 1] <= ord("/")
            is_zone |= is_past_hour and (letter == ord("+") or letter == ord("-"))
            is_past_hour |= letter == ord(":") and at - run_start <= 2 and not follows_date
            run_start = at + 1
        elif is_past_hour and not is_zone and not (text[at - 1] == ord(":") and letter > ord("5")):
            letter = ord("0")
        key = extend(key, letter)
    if is_zone and not text[size - 2] == text[size - 1] == ord("0"):  # the minutes may carry over
        for at in range(size):
            key = extend(key, text[at])
    return key


def _is_digit(letter: int) -> bool:
    return ord("0") <= letter <= ord("9")


def _has_the_parts(text: Any, size: int) -> bool:
    """Whether its digits, letters and marks could make a number or a time."""
    total = previous = 0
    for at in range(min(size, LONGEST_TIME)):  # the start of a longer one tells enough
        tally = TALLIES[text[at]]
        total, previous = total + tally - (tally & previous & 1), tally
    runs_of_digits, letters, marks = total & 255, total >> 8 & 255, total >> 16 & 255
    colons, spaces = total >> 24 & 255, total >> 32
    if not (spaces or _is_digit(text[0]) or text[0] == ord(".")):
        return False
    may_be_number = letters == 0 and spaces == 0 and runs_of_digits <= 3
    may_be_time = runs_of_digits >= 2 and (colons > 0 or (runs_of_digits <= 3 and marks >= 2))
    return may_be_number or (may_be_time and size <= LONGEST_TIME)


def _is_named_number(text: Any, size: int) -> bool:
    first = text[0] | LOWER_CASE
    if size > 8 or not (
        first == ord("t") or first == ord("f") or first == ord("i") or first == ord("n")
    ):
        return False
    key = FNV_BASIS
    for at in range(size):
        key = extend(key, text[at] | LOWER_CASE)
    for k in range(5):  # noqa: SIM110
        if NAMED_NUMBERS[k] == key:
            return True
    return False


def _shape(text: Any, size: int) -> int:
    key = FNV_BASIS
    for at in range(size):
        key = extend(key, ord("0") if _is_digit(text[at]) else text[at])
    return key | 1
