"""What a scanner finds in a block of records that all have the same parts."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamsvm.records.columns import Column, Numbers, Values

if not cython.compiled:
    from streamsvm_adapters.files.scanners.lexing import Interner

Pointer = Any


class Grid:
    """A cell for each record and part. It holds a number, or a span of the text, or nothing."""

    def __init__(self, data: bytes, rows: int, parts: int) -> None:
        self.data = data
        self.text: Pointer = data
        self.rows = rows
        """A scanner lowers this if it finds fewer records."""
        self.numbers = np.empty((rows, parts))
        """NaN where a cell holds no number."""
        self.spans = np.zeros((parts, rows, 2), np.intc)
        self.span_sizes = np.zeros(parts, np.intc)
        """How many bytes the spans of each part have together."""

    def set_span(self, row: int, part: int, start: Pointer, end: Pointer) -> None:
        self.spans[part, row, 0] = start - self.text
        self.spans[part, row, 1] = end - self.text
        self.span_sizes[part] += end - start

    def column(self, part: int, decode: Callable[[list[bytes]], list[Any]]) -> Column:
        """The cells of one part. `decode` turns its distinct spans into values."""
        numbers = np.asarray(self.numbers)[: self.rows, part]
        if self.span_sizes[part] == 0:
            return Numbers(numbers)
        distinct, codes = self._coded(part)
        others = Values(decode(distinct), codes)
        return others if np.isnan(numbers).all() else Numbers(numbers, others)

    def _coded(self, part: int) -> tuple[list[bytes], Any]:
        """A part's distinct spans, and each record's index among them."""
        interner = Interner()
        codes = np.full(self.rows, -1, np.intc)
        with cython.nogil:
            for row in range(self.rows):
                start, end = self.spans[part, row, 0], self.spans[part, row, 1]
                if start < end:
                    codes[row] = interner.code(self.text + start, end - start)
        return interner.since(0), codes
