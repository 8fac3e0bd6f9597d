"""The latest samples that fell short of the margin. The trees choose their splits on these."""

from typing import Any

import cython
import numpy as np

from streamsvm.features.vector import grown

if not cython.compiled:
    from streamsvm.features.vector import SparseVector

MOST_SAMPLES = 1024
MOST_ENTRIES = 2**16
LONGEST = 2**12  # of longer rows, too few would fit to show anything


def _last_entry(slots: Any, start: int, stop: int, slot: int) -> int:
    """Where the slot last occurs in this part of a C array, or -1. Mostly it does not, and a count
    is much quicker than a search."""
    matches = 0
    for entry in range(start, stop):
        matches += slots[entry] == slot
    if matches == 0:
        return -1
    while slots[stop - 1] != slot:
        stop -= 1
    return stop - 1


class HardSamples:
    """Raw rows, oldest first, each with its true class and the top rival of that class."""

    STORED = "count starts slots values truths rivals"

    def __init__(self) -> None:
        self.count = 0
        self.starts = np.zeros(1, np.intc)
        self.slots = np.zeros(1, np.intc)
        self.values = np.zeros(1)
        self.truths = np.zeros(1, np.intc)
        self.rivals = np.zeros(1, np.intc)

    def make_room(self, entries: int) -> None:
        """Make room for one more row, of this many entries."""
        if self.count + 2 > len(self.starts):
            self.truths = grown(self.truths, self.count + 2)
            self.rivals = grown(self.rivals, self.count + 2)
            self.starts = grown(self.starts, self.count + 2)  # last, as its length tells the room
        needed = min(self.starts[self.count] + min(entries, LONGEST), MOST_ENTRIES)
        if needed > len(self.slots):
            self.values = grown(self.values, needed)
            self.slots = grown(self.slots, needed)

    def add(self, row: SparseVector, truth: int, rival: int) -> None:
        """Keep the row, unless it is too long. Where there is no more room, the oldest go."""
        if row.size > LONGEST:
            return
        while self.count + 1 == MOST_SAMPLES or self.starts[self.count] + row.size > MOST_ENTRIES:
            self._drop(self.count // 8 + 1)
        start = self.starts[self.count]
        for k in range(row.size):
            self.slots[start + k] = row.slots[k]
            self.values[start + k] = row.values[k]
        self.truths[self.count], self.rivals[self.count] = truth, rival
        self.count += 1
        self.starts[self.count] = start + row.size

    def clear(self) -> None:
        self._drop(self.count)

    def _drop(self, oldest: int) -> None:
        """Dropped values are wiped, so that no saved model holds them."""
        shift, end = self.starts[oldest], self.starts[self.count]
        for k in range(end - shift):
            self.slots[k] = self.slots[k + shift]
            self.values[k] = self.values[k + shift]
        for k in range(end - shift, end):
            self.slots[k], self.values[k] = 0, 0.0
        self.count -= oldest
        for k in range(self.count):
            self.truths[k], self.rivals[k] = self.truths[k + oldest], self.rivals[k + oldest]
            self.starts[k + 1] = self.starts[k + 1 + oldest] - shift

    def gather(self, samples: Any, count: int, slot: int, absent: float, found: Any) -> None:
        """Fill the C array `found` with one feature's value in each of these samples."""
        slots, values = cython.address(self.slots[0]), cython.address(self.values[0])
        starts = cython.address(self.starts[0])
        for k in range(count):
            start, stop = starts[samples[k]], starts[samples[k] + 1]
            at = start + slot  # where it is in a dense row
            if at >= stop or slots[at] != slot:
                at = _last_entry(slots, start, stop, slot)
            found[k] = absent if at < 0 else values[at]

    def copy_to(self, sample: int, row: SparseVector) -> None:
        row.size, row.dense = 0, False
        for entry in range(self.starts[sample], self.starts[sample + 1]):
            row.push(self.slots[entry], self.values[entry])
