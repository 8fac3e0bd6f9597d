"""What a scanner finds in a block of records that all have the same parts."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamsvm.records.columns import CodedTexts, Column, Numbers, Texts, Values

if not cython.compiled:
    from math import nan as NAN

    from cython.cimports.streamsvm.features.vector import prefetch
    from cython.cimports.streamsvm_adapters.files.scanners.interner import packed

    from streamsvm_adapters.files.scanners.interner import Interner

Pointer = Any
Decode = Callable[[Texts], Texts | list[Any]]
"""Gives the values that a part's distinct words stand for."""

AHEAD = 16  # the processor cannot follow the writes to so many parts by itself
SAMPLE = 2048
"""If nearly all of a part's first words are distinct, the others are taken to be so too."""


class Grid:
    """A cell for each record and part. It holds a number, or a word, or nothing.

    A word is any run of bytes. Each part has a dictionary of its words, so that a word is looked
    at once for the whole block, however often it comes. Where few repeat, it may list one twice.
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
        self.tokens: Any = np.empty((parts, room), np.ulonglong)
        """Each word, packed. Until `finish`, its size stands in for its code."""
        self.has_numbers, self.has_words = np.zeros((2, parts), np.uint8)
        self.words = Interner(rows, len(data))
        self.firsts = np.zeros(parts + 1, np.intc)
        """Where each part's dictionary starts among the `words`."""

    def set_number(self, row: int, part: int, value: float) -> None:
        if not self.has_numbers[part]:
            self.has_numbers[part] = True
            for each in range(self.numbers.shape[1]):
                self.numbers[part, each] = NAN
        self.numbers[part, row] = value

    def set_word(self, row: int, part: int, word: Pointer, size: int, limit: Pointer) -> None:
        """The word has at least one byte, and must stay where it is until `finish`."""
        if not self.has_words[part]:
            self.has_words[part] = True
            for each in range(self.codes.shape[1]):
                self.codes[part, each] = -1
        token: Pointer = cython.address(self.tokens[part, row])
        code: Pointer = cython.address(self.codes[part, row])
        token[0], code[0] = packed(word, size, limit), size
        prefetch(token + AHEAD)
        prefetch(code + AHEAD)

    def finish(self) -> int:
        """After the scan, make the dictionaries: one at a time, so that it stays in the cache."""
        for part in range(self.has_words.shape[0]):
            if self.has_words[part]:
                self._give_codes(part)
            self.firsts[part + 1] = self.words.count
            # Its only word may have been in a record that the block's end cut.
            self.has_words[part] = self.firsts[part + 1] > self.firsts[part]
        return 0

    def _give_codes(self, part: int) -> int:
        tokens: Pointer = cython.address(self.tokens[part, 0])
        codes: Pointer = cython.address(self.codes[part, 0])
        sample = min(SAMPLE, self.rows)
        self.words.start_anew()
        self.words.give_codes(tokens, codes, cython.NULL, sample)
        if 32 * (self.words.count - self.firsts[part]) <= 31 * sample:
            rest = self.rows - sample
            return self.words.give_codes(tokens + sample, codes + sample, cython.NULL, rest)
        for row in range(sample, self.rows):
            if codes[row] >= 0:
                codes[row] = self.words.add(0, tokens[row], codes[row])
        return 0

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
        offsets = np.asarray(self.words.starts)[self.firsts[part] : self.firsts[part + 1] + 1]
        distinct = decode(Texts(offsets, self.words.text))
        codes = np.asarray(self.codes)[part, : self.rows]
        return (
            Values(distinct, codes) if isinstance(distinct, list) else CodedTexts(distinct, codes)
        )
