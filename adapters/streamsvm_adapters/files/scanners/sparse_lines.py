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
    from cython.cimports.streamsvm_adapters.files.scanners.interner import AT_ONCE, packed
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import (
        end_of_word,
        likely,
        number,
        past_digits,
    )

    from streamsvm_adapters.files.scanners.interner import Interner
    from streamsvm_adapters.files.scanners.lexing import any_number

Pointer = Any

MAX_RECORD_BYTES = limits.MAX_RECORD_BYTES
MAX_NAME, MAX_FIELDS = limits.MAX_NAME, limits.MAX_FIELDS
MOST_NAME_BYTES = 2**25
"""A scan ends early once the names take this much: a namespace is part of each of its names."""
ENTRY_BYTES = 64  # about what keeping a namespace takes, besides its letters


class Fault(IntEnum):
    SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = range(8)


SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED = map(int, Fault)


class SparseLines:
    """Turns blocks of lines into compressed sparse rows. Each scan makes new arrays, but
    adds to `names` and `spaces`. The group of a name is the code of its namespace in `spaces`.

    `labels` and `tags` are codes in `words`. Each line that is not blank is a row, and `firsts`
    tells which. A row that is not sound has no entries, and `columns` tells where its fault is.
    """

    if TYPE_CHECKING:
        waiting: Any
        """Names that are yet to be looked up, packed. Their sizes and values follow the entries."""
        waiting_spaces: Any
        ordinal: Any
        last_rows: Any
        """By the low bits of a code, the last row that had such a name, in any scan."""

    def __init__(self, vw: bool) -> None:
        self.vw = vw
        self.names, self.spaces = Interner(), Interner()
        self.name_count = self.name_bytes = 0
        """How many names there are, and how long they are together, each with its namespace."""
        self.by_index = np.zeros(2**19, np.intc)
        """A short cut to one more than an index's code. The last stands for all large ones."""
        self.seen = np.zeros(1024, np.intc)
        """Where each name last stood among the entries, of this scan or an earlier one."""
        self.size = 0
        self.is_full = False

    def scan(self, data: bytes, starts: Any) -> int:
        """Returns how many lines were read: all, unless it `is_full` of names."""
        lines = len(starts) - 1
        self.words = Interner()
        self.indptr, self.firsts = np.empty(lines + 1, np.longlong), np.empty(lines, np.intp)
        room = self.size + self.size // 4 + 1  # a little more than the last block took
        self.indices, self.values = np.empty(room, np.intc), np.empty(room)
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

    def _make_room(self, entries: int) -> None:
        indices, values = self.indices[: self.size], self.values[: self.size]
        self.indices, self.values = np.empty(entries, np.intc), np.empty(entries)
        self.indices[: self.size], self.values[: self.size] = indices, values

    def _add_row(self, line: Pointer, size: int) -> int:
        row = self.row
        self.labels[row] = self.tags[row] = -1
        self.weights[row] = NAN
        self.noted = self.size
        """The row's entries before this one are in `seen`."""
        if size > MAX_RECORD_BYTES:
            fault = TOO_LARGE
        else:
            if self.size + size >= self.values.shape[0]:  # an entry takes at least a byte
                with cython.gil:
                    self._make_room(2 * (self.size + size))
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
        self.highest = -1
        while True:
            self.at = p = self._numbered(p)
            if p[0] == ord("\n") or p[0] == ord("#"):
                return SOUND
            if not _is_qid(p):
                return REPEATED if self.is_repeated else BAD_FEATURE
            p = _past_spaces(end_of_word(p, self.limit, ord("#"), ord("#")))

    def _numbered(self, p: Pointer) -> Pointer:
        """Add `index:value` pairs of the first namespace, and return where they stop: at anything
        else, or at an index that `is_repeated`."""
        limit, largest, highest = self.limit, self.by_index.shape[0] - 1, self.highest
        stop, value = ord("|") if self.vw else ord("#"), 0.0
        self.is_repeated = False
        while True:
            digits = 0
            end = past_digits(p, cython.address(digits))
            if not likely(end != p and end[0] == ord(":")):
                break
            index = digits
            if not likely(end - p < 19 and index < largest and p[0] != ord("0")):
                if self.vw and end - p > 1:  # there 7 and 007 are two names
                    break
                index = _small_index(p, end, largest)
            after = _past_value(end + 1, limit, cython.address(value), stop)
            if not likely(after != cython.NULL):
                break
            code = self.by_index[index] - 1
            if not likely(code >= 0):
                code = self.names.code(0, p, end - p, limit)
                self.by_index[index] = code + 1 if index < largest else 0
                self._note_new_names()
            if likely(index > highest):
                highest = index
            elif self._earlier(code) >= 0:
                self.is_repeated = True
                break
            self._append(code, value)
            p = _past_spaces(after)
        self.highest = highest
        return p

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
        limit, scale, value = self.limit, 1.0, 1.0
        while p[0] != ord("\n"):
            self.at = end = p
            if likely(p[0] != ord(":")):
                end = end_of_word(p + 1, limit, ord(":"), ord("|"))
            after, value = end, 1.0
            if end[0] == ord(":"):
                after = _past_value(end + 1, limit, cython.address(value), ord("|"))
            if not likely(p[0] != ord("|")):
                if after == cython.NULL:
                    return BAD_FEATURE
                space_size, scale, unnamed = end - p, value, 0
                if space_size <= 4 * MAX_NAME:  # or else its first feature is refused
                    space = self._space(p + 1, space_size - 1)
                p = _past_spaces(after)
                if space == 0 and scale == 1 and space_size < 64 and self._is_first(count):
                    p = self._numbered_first(p)
                continue
            if likely(after != cython.NULL):
                value *= scale
            elif any_number(end + 1, limit, cython.address(value), ord("."), True) != end + 1:
                return BAD_FEATURE
            else:  # as in colour:red, all of which is the name; VW does not scale these
                end = after = end_of_word(end, limit, ord("|"), ord("|"))
                value = 1.0
            spelled += space_size + (end - p)
            if space_size + (end - p) > 4 * MAX_NAME:  # the library counts the characters
                return LONG_NAME
            if spelled > MOST_NAME_BYTES:
                return TOO_LARGE
            token, size = packed(p, end - p, limit) if end != p else 0, end - p
            if not likely(size != 0):  # as in :3, which VW numbers from 0 within its namespace
                size = snprintf(self.ordinal, 16, "%d", unnamed)
                ordinal: Pointer = cython.cast(cython.p_uchar, self.ordinal)
                token, unnamed = packed(ordinal, size, ordinal + size), unnamed + 1
            self.waiting[count], self.waiting_spaces[count] = token, space
            self.indices[self.size + count], self.values[self.size + count] = size, value
            count = count + 1 if likely(count + 1 < AT_ONCE) else self._add_waiting(AT_ONCE)
            p = _past_spaces(after)
        self._add_waiting(count)
        return SOUND

    def _is_first(self, waiting: int) -> bool:
        """Whether the next feature is its row's first."""
        return bool(self.size + waiting == self.indptr[self.row])

    def _numbered_first(self, p: Pointer) -> Pointer:
        """Many files of VW text are LIBSVM with a bar, and can be read as quickly. It is for
        namespaces with short names, so that no feature's name can be too long."""
        self.highest = -1
        p = self._numbered(p)
        for entry in range(self.indptr[self.row], self.size if p[0] != ord("\n") else 0):
            self.last_rows[self.indices[entry] & 4095] = self.row
        return p

    def _add_waiting(self, count: int) -> int:
        """Returns how many wait then: none."""
        codes: Pointer = cython.address(self.indices[self.size])
        values: Pointer = cython.address(self.values[self.size])
        self.names.give_codes(self.waiting, codes, self.waiting_spaces, count)
        self._note_new_names()
        row = self.row
        for k in range(count):
            code = codes[k]
            # Most names are spared the look into `seen`, which is too large for the cache.
            is_new = self.last_rows[code & 4095] != row
            self.last_rows[code & 4095] = row
            earlier = -1 if likely(is_new) else self._earlier(code)
            if earlier >= 0:
                self.values[earlier] += values[k]
            else:
                self._append(code, values[k])
        return 0

    def _space(self, name: Pointer, size: int) -> int:
        known = self.spaces.count
        code = self.spaces.code(0, name, size, self.limit)
        self.name_bytes += size + 1 + ENTRY_BYTES if code == known else 0
        return code

    def _note_new_names(self) -> int:
        for code in range(self.name_count, self.names.count):
            self.name_bytes += self.names.starts[code + 1] - self.names.starts[code]
            if self.vw:
                space = self.names.groups[code]
                self.name_bytes += self.spaces.starts[space + 1] - self.spaces.starts[space] + 2
        self.name_count = self.names.count
        if self.name_count > self.seen.shape[0]:
            with cython.gil:
                self.seen = np.pad(self.seen, (0, self.name_count))
        return 0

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


def _is_qid(p: Pointer) -> bool:
    return bool(p[0] == ord("q") and p[1] == ord("i") and p[2] == ord("d") and p[3] == ord(":"))


def _small_index(p: Pointer, end: Pointer, largest: int) -> int:
    """The number that these digits spell, or `largest` if that is less."""
    index = 0
    while p < end:
        index = min(10 * index + (p[0] - ord("0")), largest)
        p += 1
    return index


def _past_spaces(p: Pointer) -> Pointer:
    if likely(p[0] == ord(" ") and p[1] > ord(" ")):
        return p + 1
    while p[0] in b" \t":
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
    if likely(p[0] != ord("-")):  # as in most sparse data; then no digit waits for that test
        end = number(p, limit, result, ord("."), True)
    else:
        end = any_number(p, limit, result, ord("."), True)
    if not likely(end != p):
        if p[0] in b"nN" and p[1] in b"aA" and p[2] in b"nN":
            result[0] = NAN
        elif p[0] in b"iI" and p[1] in b"nN" and p[2] in b"fF":
            result[0] = INFINITY
        else:
            return cython.NULL
        end += 3
    is_whole_word = likely(end[0] == ord(" ")) or end[0] in b"\t\n" or end[0] == stop
    return end if is_whole_word else cython.NULL
