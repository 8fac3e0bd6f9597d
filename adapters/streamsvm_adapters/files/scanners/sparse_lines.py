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
    from cython.cimports.libc.string import memcpy
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import end_of_word

    from streamsvm_adapters.files.scanners.interner import Interner
    from streamsvm_adapters.files.scanners.lexing import number

Pointer = Any

WAITING = 64
MAX_RECORD_BYTES = limits.MAX_RECORD_BYTES
MAX_NAME, MAX_FIELDS = limits.MAX_NAME, limits.MAX_FIELDS
MOST_NAME_BYTES = 2**25
"""A scan ends early once the names take this much: a namespace is part of each of its names."""
ENTRY_BYTES = 64  # about what keeping a namespace takes, besides its letters


class Fault(IntEnum):
    SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = range(8)


SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = map(int, Fault)


class SparseLines:
    """Turns blocks of lines into compressed sparse rows. Each scan overwrites the last, but
    for `names` and `spaces`. The group of a name is the code of its namespace in `spaces`.

    `labels` and `tags` are codes in `words`. Each line that is not blank is a row, and `firsts`
    tells which. A row that is not sound has no entries, and `columns` tells where its fault is.
    """

    if TYPE_CHECKING:
        waiting: Any
        last_rows: Any
        """By the low bits of a code, the last row that had such a name, in any scan."""

    def __init__(self, vw: bool) -> None:
        self.vw = vw
        self.names, self.spaces = Interner(), Interner()
        self.name_bytes = 0
        """How long the names are together, each with its namespace."""
        self.by_index = np.zeros(2**19, np.intc)
        """A short cut to one more than a LIBSVM index's code. All large ones share the last."""
        self.seen = np.zeros(1024, np.intc)
        """Where each name last stood among the entries, of this scan or an earlier one."""
        self.indices, self.values = np.empty(0, np.intc), np.empty(0)
        self.size = 0
        self.is_full = False

    def scan(self, data: bytes, starts: Any) -> int:
        """Returns how many lines were read: all, unless it `is_full` of names."""
        lines = len(starts) - 1
        self.words = Interner()
        self.indptr, self.firsts = np.empty(lines + 1, np.longlong), np.empty(lines, np.intp)
        if len(self.values) < len(data) // 2:  # an entry takes at least two bytes
            self.indices = np.empty(len(data), np.intc)
            self.values = np.empty(len(data))
        self.labels, self.tags, self.faults, self.columns = np.empty((4, lines), np.intc)
        self.weights = np.empty(lines)
        self.row = self.size = self.indptr[0] = 0
        """After the scan, how many rows and entries there are."""
        self.has_faults = self.has_weights = False
        text: Pointer = data
        self.limit = text + len(data)
        line = 0
        with cython.nogil:
            while line < lines and not self.is_full:
                self.at = _past_spaces(text + starts[line])
                if self.at[0] != ord("\n") and self.at[0] != ord("#"):
                    self.firsts[self.row] = line
                    self._add_row(text + starts[line], starts[line + 1] - starts[line] - 1)
                self.is_full = self.name_bytes > MOST_NAME_BYTES
                line += 1
        return line

    def entries(self) -> tuple[Any, Any]:
        """Copies of the `indices` and `values` that were found."""
        size = self.size
        indices, values = np.empty(size + 1, np.intc), np.empty(size + 1)
        with cython.nogil:
            memcpy(cython.address(indices[0]), cython.address(self.indices[0]), 4 * size)
            memcpy(cython.address(values[0]), cython.address(self.values[0]), 8 * size)
        return indices[:size], values[:size]

    def _add_row(self, line: Pointer, size: int) -> int:
        row = self.row
        self.labels[row] = self.tags[row] = -1
        self.weights[row] = NAN
        self.noted = self.size
        """The row's entries before this one are in `seen`."""
        if size > MAX_RECORD_BYTES:
            fault = TOO_LARGE
        else:
            fault = self._vw(self.at) if self.vw else self._libsvm(self.at)
        if self.size - self.indptr[row] > MAX_FIELDS and fault == SOUND:
            fault = TOO_MANY
        if fault != SOUND:
            self.size, self.has_faults = self.indptr[row], True
        self.faults[row], self.columns[row] = fault, self.at - line
        self.indptr[row + 1] = self.size
        self.row += 1
        return 0

    def _libsvm(self, p: Pointer) -> int:
        """`label qid:7 index:value ... # comment`"""
        end = end_of_word(p, self.limit, ord(":"), ord("#"))
        if end[0] != ord(":"):
            self.labels[self.row] = self.words.code(0, p, end - p, self.limit)
            p = _past_spaces(end)
        value, highest = 0.0, -1
        while p[0] != ord("\n") and p[0] != ord("#"):
            self.at = p
            end, index = p, 0
            while ord("0") <= end[0] <= ord("9"):
                index = min(10 * index + (end[0] - ord("0")), self.by_index.shape[0] - 1)
                end += 1
            if p[0] == ord("q") and p[1] == ord("i") and p[2] == ord("d") and p[3] == ord(":"):
                p = _past_spaces(end_of_word(p, self.limit, ord("#"), ord("#")))
                continue
            if end == p or end[0] != ord(":"):
                return BAD_FEATURE
            after = _past_value(end + 1, self.limit, cython.address(value), ord("#"))
            if after == cython.NULL:
                return BAD_FEATURE
            if self.by_index[index] == 0 or index == self.by_index.shape[0] - 1:
                key = self.names.expect(0, p, end - p, self.limit)
                self.by_index[index] = self._code(key, 0, p, end - p) + 1
            code = self.by_index[index] - 1
            if index <= highest and self._earlier(code) >= 0:
                return REPEATED
            highest = max(highest, index)
            self._append(code, value)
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
            end = end_of_word(p, self.limit, ord("|"), ord("|"))
            if _is_tag(p, bar):
                p += p[0] == ord("'")
                self.tags[self.row] = self.words.code(0, p, end - p, self.limit)
            elif count == 0:
                self.labels[self.row] = self.words.code(0, p, end - p, self.limit)
            elif count > 2 or number(p, self.limit, cython.address(amount), ord("."), True) != end:
                return BAD_HEADER
            elif count == 1:
                self.weights[self.row], self.has_weights = amount, True
            count += 1
            p = _past_spaces(end)
        return self._namespaces(bar)

    def _namespaces(self, p: Pointer) -> int:
        space = space_size = count = spelled = unnamed = 0
        scale = value = 1.0
        while p[0] != ord("\n"):
            self.at = p
            end = after = end_of_word(p + (p[0] == ord("|")), self.limit, ord(":"), ord("|"))
            value = 1.0
            if end[0] == ord(":"):
                after = _past_value(end + 1, self.limit, cython.address(value), ord("|"))
            if p[0] == ord("|"):
                if after == cython.NULL:
                    return BAD_FEATURE
                space_size, scale, unnamed = end - p, value, 0
                if space_size <= 4 * MAX_NAME:  # or else its first feature is refused
                    space = self._space(p + 1, space_size - 1)
                p = _past_spaces(after)
                continue
            if after != cython.NULL:
                value *= scale
            elif number(end + 1, self.limit, cython.address(value), ord("."), True) != end + 1:
                return BAD_FEATURE
            else:  # as in colour:red, all of which is the name; VW does not scale these
                end = after = end_of_word(end, self.limit, ord("|"), ord("|"))
                value = 1.0
            spelled += space_size + (end - p)
            if space_size + (end - p) > 4 * MAX_NAME:  # the library counts the characters
                return LONG_NAME
            if spelled > MOST_NAME_BYTES:
                return TOO_LARGE
            feature: Pointer = cython.address(self.waiting[count])
            feature.space, feature.name, feature.size, feature.value = space, p, end - p, value
            limit = self.limit
            if end == p:  # as in :3, which VW numbers from 0 within its namespace
                feature.name = cython.cast(cython.p_uchar, feature.ordinal)
                feature.size = snprintf(feature.ordinal, 16, "%d", unnamed)
                limit = feature.name + feature.size
                unnamed += 1
            feature.key = self.names.expect(space, feature.name, feature.size, limit)
            count = self._add_waiting(count + 1) if count + 1 == WAITING else count + 1
            p = _past_spaces(after)
        self._add_waiting(count)
        return SOUND

    def _add_waiting(self, count: int) -> int:
        """Names are looked up many at a time, so that their waits for memory overlap."""
        for k in range(count):
            one: Pointer = cython.address(self.waiting[k])
            code = self._code(one.key, one.space, one.name, one.size)
            # Most names are spared the look into `seen`, which is too large for the cache.
            may_repeat = self.last_rows[code & 4095] == self.row
            self.last_rows[code & 4095] = self.row
            earlier = self._earlier(code) if may_repeat else -1
            if earlier >= 0:
                self.values[earlier] += one.value
            else:
                self._append(code, one.value)
        return 0

    def _space(self, name: Pointer, size: int) -> int:
        known = self.spaces.count
        code = self.spaces.code(0, name, size, self.limit)
        self.name_bytes += size + 1 + ENTRY_BYTES if code == known else 0
        return code

    def _code(self, key: int, space: int, name: Pointer, size: int) -> int:
        known = self.names.count
        code = self.names.code_by_key(key, space, name, size)
        if code == known:
            self.name_bytes += size
            if self.vw:
                self.name_bytes += self.spaces.starts[space + 1] - self.spaces.starts[space] + 2
            if code >= self.seen.shape[0]:
                with cython.gil:
                    self.seen = np.pad(self.seen, (0, code))
        return code

    def _earlier(self, code: int) -> int:
        """The entry that this name has in the row so far, or -1."""
        for entry in range(self.noted, self.size):
            self.seen[self.indices[entry]] = entry
        self.noted = self.size
        entry = self.seen[code]
        is_in_row = (self.indptr[self.row] <= entry) & (entry < self.size)
        return entry if is_in_row and self.indices[entry] == code else -1

    def _append(self, code: int, value: float) -> None:
        self.indices[self.size] = code
        self.values[self.size] = value
        self.size += 1


def _is_space(c: int) -> bool:
    return c == ord(" ") or c == ord("\t")


def _past_spaces(p: Pointer) -> Pointer:
    while _is_space(p[0]):
        p += 1
    return p


def _is_tag(p: Pointer, bar: Pointer) -> bool:
    """VW takes a word that touches the bar for the tag, even if it is the only one."""
    return bool(p[0] == ord("'") or end_of_word(p, bar + 1, ord("|"), ord("|")) == bar)


def _past_remark(start: Pointer, bar: Pointer) -> Pointer:
    """VW passes over what stands before a tab. Here that holds only if a label follows the tab."""
    p = start
    while p != bar and p[0] != ord("\t"):
        p += 1
    p = _past_spaces(p)
    return start if _is_tag(p, bar) else p


def _past_value(p: Pointer, limit: Pointer, result: Pointer, stop: int) -> Pointer:
    """The end of a word that is a number, `nan` or `inf`, or else NULL."""
    end = number(p, limit, result, ord("."), True)
    if end == p and p[0] in b"nN" and p[1] in b"aA" and p[2] in b"nN":
        result[0] = NAN
        end += 3
    elif end == p and p[0] in b"iI" and p[1] in b"nN" and p[2] in b"fF":
        result[0] = INFINITY
        end += 3
    is_whole_word = _is_space(end[0]) or end[0] == ord("\n") or end[0] == stop
    return end if end != p and is_whole_word else cython.NULL
