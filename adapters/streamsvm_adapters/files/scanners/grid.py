"""What a scanner finds in a block of records that all have the same parts."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamsvm.records.columns import CodedTexts, Column, Numbers, Texts, Values

if not cython.compiled:
    from math import nan as NAN

    from cython.cimports.libc.string import memcpy

    from streamsvm_adapters.files.scanners.interner import Interner

Pointer = Any
Decode = Callable[[Texts], Texts | list[Any]]
"""Gives the values that a part's distinct words stand for."""

BYTES_A_WORD = 64  # a guess at how much of a block there is for each of its distinct words


class Grid:
    """A cell for each record and part. It holds a number, or a word, or nothing.

    A word is any run of bytes. Each part has a dictionary of its words, so that a word is looked
    at once for the whole block, however often it comes.
    """

    def __init__(self, data: bytes, rows: int, parts: int) -> None:
        self.data = data
        self.text: Pointer = data
        self.limit: Pointer = cython.address(self.text[len(data)])
        self.rows = rows
        """A scanner lowers this if it finds fewer records."""
        # With an odd number of cache lines in each part, a record's cells do not evict each other.
        room = rows if rows < 256 else (rows | 31) + 17
        self.numbers, self.codes = np.empty((parts, room)), np.empty((parts, room), np.intc)
        """NaN and -1 where a cell holds no number or no word, in a part that has any."""
        self.has_numbers, self.has_words = np.zeros((2, parts), np.uint8)
        self.words = Interner(len(data) // BYTES_A_WORD, len(data))

    def set_number(self, row: int, part: int, value: float) -> None:
        if not self.has_numbers[part]:
            self.has_numbers[part] = True
            for each in range(self.numbers.shape[1]):
                self.numbers[part, each] = NAN
        self.numbers[part, row] = value

    def set_word(self, row: int, part: int, word: Pointer, size: int, limit: Pointer) -> int:
        if not self.has_words[part]:
            self.has_words[part] = True
            for each in range(self.codes.shape[1]):
                self.codes[part, each] = -1
        self.codes[part, row] = self.words.code(part, word, size, limit)
        return 0

    def finish(self) -> None:
        """After the scan, sort the words into their parts' dictionaries."""
        words, parts = self.words, len(self.has_words)
        self.firsts = np.zeros(parts + 1, np.intc)
        """Where each part's dictionary starts among `offsets`."""
        self.offsets = np.empty(words.count + 1, np.intc)
        self.letters = np.empty(words.starts[words.count] + 1, np.uint8)
        order, renumbered = np.empty((2, words.count + 1), np.intc)
        counts = np.zeros(parts, np.intc)
        with cython.nogil:
            renumbered[0] = -1
            for code in range(words.count):
                renumbered[code + 1] = counts[words.groups[code]]
                counts[words.groups[code]] += 1
            for part in range(parts):
                self.firsts[part + 1] = self.firsts[part] + counts[part]
                for row in range(self.rows if self.has_words[part] else 0):
                    self.codes[part, row] = renumbered[self.codes[part, row] + 1]
            for code in range(words.count):
                order[self.firsts[words.groups[code]] + renumbered[code + 1]] = code
            self._spell(cython.address(order[0]))

    def _spell(self, order: Pointer) -> None:
        """Lay the words end to end, in this order of their codes."""
        self.offsets[0] = 0
        for k in range(self.words.count):
            start = self.words.starts[order[k]]
            size = self.words.starts[order[k] + 1] - start
            place = cython.address(self.letters[self.offsets[k]])
            memcpy(place, cython.address(self.words.text[start]), size)
            self.offsets[k + 1] = self.offsets[k] + size

    def column(self, part: int, decode: Decode) -> Column:
        """The cells of one part."""
        others = None
        if self.has_words[part] or not self.has_numbers[part]:
            others = self._coded(part, decode)
        if others is not None and not self.has_numbers[part]:
            return others
        return Numbers(np.asarray(self.numbers)[part, : self.rows], others)

    def _coded(self, part: int, decode: Decode) -> Values | CodedTexts:
        if not self.has_words[part]:
            return Values([], np.full(self.rows, -1, np.intc))
        offsets = np.asarray(self.offsets)[self.firsts[part] : self.firsts[part + 1] + 1]
        distinct = decode(Texts(offsets, self.letters))
        codes = np.asarray(self.codes)[part, : self.rows]
        return (
            Values(distinct, codes) if isinstance(distinct, list) else CodedTexts(distinct, codes)
        )
