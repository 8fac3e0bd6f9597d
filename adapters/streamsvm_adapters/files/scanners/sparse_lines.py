"""A scanner of LIBSVM and Vowpal Wabbit lines, which no library reads as a quick stream."""

from enum import IntEnum
from typing import TYPE_CHECKING, Any

import cython
import numpy as np

from streamsvm.records import values as limits

if not cython.compiled:
    from math import inf as INFINITY
    from math import nan as NAN

    from cython.cimports.libc.stdio import snprintf
    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm_adapters.files.scanners.lexing import Interner, number

Pointer = Any

WAITING = 64
MAX_RECORD_BYTES = limits.MAX_RECORD_BYTES
MAX_NAME = limits.MAX_NAME
MOST_NAME_BYTES = 2**25
"""A scan ends early once the names take this much: a namespace is part of each of its names."""


class Fault(IntEnum):
    SOUND, BLANK, TOO_LARGE, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = range(8)


SOUND, BLANK, TOO_LARGE, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = map(int, Fault)


class SparseLines:
    """Turns blocks of lines into compressed sparse rows. Each scan overwrites the last, but
    for `names`.

    `labels` and `tags` are codes in `words`. A line that is not sound has no entries, and
    `columns` tells where its fault is.
    """

    if TYPE_CHECKING:
        waiting: Any

    def __init__(self, vw: bool) -> None:
        self.vw = vw
        self.names = Interner()
        self.by_index = np.zeros(2**19, np.intc)
        """A short cut to one more than a LIBSVM index's code. All large ones share the last."""
        self.seen = np.zeros(1024, np.longlong)
        """Where each name last stood, counting all entries ever from 1."""
        self.indices, self.values = np.empty(0, np.intc), np.empty(0)
        self.base = self.size = 0
        self.is_full = False

    def scan(self, data: bytes, starts: Any) -> int:
        """Returns how many lines were read: all, unless it `is_full` of names."""
        lines = len(starts) - 1
        self.words = Interner()
        self.indptr = np.zeros(lines + 1, np.longlong)
        if len(self.values) < len(data) // 2:  # an entry takes at least two bytes
            self.indices = np.empty(len(data), np.intc)
            self.values = np.empty(len(data))
        self.labels, self.tags, self.faults, self.columns = np.full((4, lines), -1, np.intc)
        self.weights = np.full(lines, NAN)
        self.base += self.size
        self.size = 0
        text: Pointer = data
        with cython.nogil:
            for row in range(lines):
                self.row = row
                line = text + starts[row]
                self.at = _past_spaces(line)
                if self.at[0] == ord("\n") or self.at[0] == ord("#"):
                    fault = BLANK
                elif starts[row + 1] - starts[row] - 1 > MAX_RECORD_BYTES:
                    fault = TOO_LARGE
                else:
                    fault = self._vw(self.at) if self.vw else self._libsvm(self.at)
                if fault != SOUND:
                    self.base += self.size - self.indptr[row]
                    self.size = self.indptr[row]
                self.faults[row] = fault
                self.columns[row] = self.at - line
                self.indptr[row + 1] = self.size
                if self.names.starts[self.names.count] > MOST_NAME_BYTES:
                    self.is_full = True
                    return row + 1
        return lines

    def _libsvm(self, p: Pointer) -> int:
        """`label qid:7 index:value ... # comment`"""
        end = _past_word(p, ord(":"), ord("#"))
        if end[0] != ord(":"):
            self.labels[self.row] = self.words.code(p, end - p)
            p = _past_spaces(end)
        value = 0.0
        while p[0] != ord("\n") and p[0] != ord("#"):
            self.at = p
            end, index = p, 0
            while ord("0") <= end[0] <= ord("9"):
                index = min(10 * index + (end[0] - ord("0")), self.by_index.shape[0] - 1)
                end += 1
            if p[0] == ord("q") and p[1] == ord("i") and p[2] == ord("d") and p[3] == ord(":"):
                p = _past_spaces(_past_word(p, ord("#"), ord("#")))
                continue
            if end == p or end[0] != ord(":"):
                return BAD_FEATURE
            after = _past_value(end + 1, cython.address(value), ord("#"))
            if after == cython.NULL:
                return BAD_FEATURE
            if self.by_index[index] == 0 or index == self.by_index.shape[0] - 1:
                self.by_index[index] = self.names.code(p, end - p) + 1
            if not self._add(self.by_index[index] - 1, value):
                return REPEATED
            p = _past_spaces(after)
        return SOUND

    def _vw(self, p: Pointer) -> int:
        """`label importance base 'tag|namespace:scale feature:value ... |namespace ...`"""
        bar = p
        while bar[0] != ord("|"):
            if bar[0] == ord("\n"):
                return NO_BAR
            bar += 1
        p = _past_remark(p, bar)
        count, amount = 0, 0.0
        while p != bar:
            self.at = p
            end = _past_word(p, ord("|"), ord("|"))
            if _is_tag(p, bar):
                p += p[0] == ord("'")
                self.tags[self.row] = self.words.code(p, end - p)
            elif count == 0:
                self.labels[self.row] = self.words.code(p, end - p)
            elif count > 2 or number(p, cython.address(amount), ord("."), True) != end:
                return BAD_HEADER
            elif count == 1:
                self.weights[self.row] = amount
            count += 1
            p = _past_spaces(end)
        return self._namespaces(bar)

    def _namespaces(self, p: Pointer) -> int:
        space = p
        space_size = count = spelled = unnamed = 0
        scale = value = 1.0
        while p[0] != ord("\n"):
            self.at = p
            end = after = _past_word(p + (p[0] == ord("|")), ord(":"), ord("|"))
            value = 1.0
            if end[0] == ord(":"):
                after = _past_value(end + 1, cython.address(value), ord("|"))
            if p[0] == ord("|"):
                if after == cython.NULL:
                    return BAD_FEATURE
                space, space_size, scale, unnamed = p, end - p, value, 0
                p = _past_spaces(after)
                continue
            if after != cython.NULL:
                value *= scale
            elif number(end + 1, cython.address(value), ord("."), True) != end + 1:
                return BAD_FEATURE
            else:  # as in colour:red, all of which is the name; VW does not scale these
                end = after = _past_word(end, ord("|"), ord("|"))
                value = 1.0
            spelled += space_size + (end - p)
            if space_size + (end - p) > 4 * MAX_NAME:  # the library counts the characters
                return LONG_NAME
            if spelled > MOST_NAME_BYTES:
                return TOO_LARGE
            feature: Pointer = cython.address(self.waiting[count])
            feature.space, feature.space_size = space, space_size
            feature.name, feature.size, feature.value = p - 1, end - p + 1, value
            if end == p:  # as in :3, which VW numbers from 0 within its namespace
                feature.name = cython.cast(cython.p_uchar, feature.ordinal)
                feature.size = snprintf(feature.ordinal, 16, " %d", unnamed)
                unnamed += 1
            feature.key = self.names.key(space, space_size, feature.name, feature.size)
            count = self._add_waiting(count + 1) if count + 1 == WAITING else count + 1
            p = _past_spaces(after)
        self._add_waiting(count)
        return SOUND

    def _add_waiting(self, count: int) -> int:
        """Names are looked up many at a time, so that their waits for memory overlap."""
        for k in range(count):
            one: Pointer = cython.address(self.waiting[k])
            one.key = self.names.joined(one.key, one.space, one.space_size, one.name, one.size)
            prefetch(cython.address(self.seen[0]) + one.key)
        for k in range(count):
            self._add(self.waiting[k].key, self.waiting[k].value)
        return 0

    def _add(self, code: int, value: float) -> int:
        """Add an entry to the row. If the name is there already, add to its value and return 0."""
        if code >= self.seen.shape[0]:
            with cython.gil:
                self.seen = np.pad(self.seen, (0, code))
        earlier = self.seen[code] - 1 - self.base
        if earlier >= self.indptr[self.row]:
            self.values[earlier] += value
            return 0
        self.indices[self.size] = code
        self.values[self.size] = value
        self.size += 1
        self.seen[code] = self.base + self.size
        return 1


def _is_space(c: int) -> bool:
    return c == ord(" ") or c == ord("\t")


def _past_spaces(p: Pointer) -> Pointer:
    while _is_space(p[0]):
        p += 1
    return p


def _past_word(p: Pointer, stop: int, other: int) -> Pointer:
    while not _is_space(p[0]) and p[0] != ord("\n") and p[0] != stop and p[0] != other:
        p += 1
    return p


def _is_tag(p: Pointer, bar: Pointer) -> bool:
    """VW takes a word that touches the bar for the tag, even if it is the only one."""
    return bool(p[0] == ord("'") or _past_word(p, ord("|"), ord("|")) == bar)


def _past_remark(start: Pointer, bar: Pointer) -> Pointer:
    """VW passes over what stands before a tab. Here that holds only if a label follows the tab."""
    p = start
    while p != bar and p[0] != ord("\t"):
        p += 1
    p = _past_spaces(p)
    return start if _is_tag(p, bar) else p


def _past_value(p: Pointer, result: Pointer, stop: int) -> Pointer:
    """The end of a word that is a number, `nan` or `inf`, or else NULL."""
    end = number(p, result, ord("."), True)
    if end == p and p[0] in b"nN" and p[1] in b"aA" and p[2] in b"nN":
        result[0] = NAN
        end += 3
    elif end == p and p[0] in b"iI" and p[1] in b"nN" and p[2] in b"fF":
        result[0] = INFINITY
        end += 3
    return end if end != p and _past_word(end, stop, stop) == end else cython.NULL
