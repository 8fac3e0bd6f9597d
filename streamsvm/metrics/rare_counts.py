"""Counts over all events, and over a window that reaches as far back as a rare class needs."""

from typing import Any

import cython
import numpy as np

from streamsvm.features.vector import grown

ENOUGH = 100  # of each class, within the window
LONGEST = 2**18  # events in the window, unless it is asked to be longer


class RareCounts:
    """Each event has a code, whose lowest bit is its class, and a whole amount.

    The window holds the last `window` events, and as many before them as it takes to hold ENOUGH
    of both classes. All is in whole numbers, so that taking an event out again is exact.
    """

    STORED = "counts amount codes amounts first size"

    def __init__(self, window: int, codes: int) -> None:
        self.window = window
        self.counts = np.zeros(codes, np.longlong)
        self.amount = 0.0
        self.codes, self.amounts = np.zeros(1, np.ushort), np.zeros(1, np.intc)
        self.first = self.size = 0
        """The events of the window lie in a ring, from `first` on."""
        self.restored()

    def restored(self) -> None:
        codes, amounts = self._events()
        self.rolling_counts = np.bincount(codes, minlength=len(self.counts)).astype(np.longlong)
        self.rolling_amount = int(amounts.sum(dtype=np.longlong))
        self.rolling_positives = int(np.count_nonzero(codes & 1))
        self._shorten()

    def _events(self) -> tuple[Any, Any]:
        """The codes and the amounts of the window, oldest first."""
        codes, amounts = np.roll(self.codes, -self.first), np.roll(self.amounts, -self.first)
        return codes[: self.size], amounts[: self.size]

    def add(self, codes: Any, amounts: Any, count: int) -> None:
        """Add the events of two C arrays."""
        for k in range(count):
            self.count(codes[k], amounts[k], 1)
        self._enter(codes, amounts, count)

    def count(self, code: int, amount: int, change: int) -> None:
        """Change the counts over all events alone."""
        self.counts[code] += change
        self.amount += change * amount

    def _enter(self, codes: Any, amounts: Any, count: int) -> None:
        """Move the window on over these events."""
        done = 0
        while done < count:
            if self.size == len(self.codes):
                self._grow()
            last = min(count, done + len(self.codes) - self.size)
            for k in range(done, last):
                at = (self.first + self.size) & (len(self.codes) - 1)
                self.codes[at], self.amounts[at] = codes[k], amounts[k]
                self._roll(codes[k], amounts[k], 1)
            self._shorten()
            done = last

    def _grow(self) -> None:
        codes, amounts = self._events()
        self.codes, self.amounts = grown(codes, self.size + 1), grown(amounts, self.size + 1)
        self.first = 0

    def _shorten(self) -> None:
        while self.size > self.window and (self.size >= LONGEST or self._can_spare_oldest()):
            self._roll(self.codes[self.first], self.amounts[self.first], -1)
            self.first = (self.first + 1) & (len(self.codes) - 1)

    def _can_spare_oldest(self) -> bool:
        is_positive: int = self.codes[self.first] & 1
        positives = self.rolling_positives - is_positive
        return min(positives, self.size - 1 - positives) >= ENOUGH

    def _roll(self, code: int, amount: int, change: int) -> None:
        self.size += change
        self.rolling_counts[code] += change
        self.rolling_positives += change * (code & 1)
        self.rolling_amount += change * amount

    def merge(self, other: "RareCounts") -> None:
        """Go on with the other's events."""
        self.counts = np.add(self.counts, other.counts)
        self.amount += other.amount
        if other.size < np.sum(other.counts):  # its window has no need of what came before
            self.size = 0
            self.restored()
        for k in range(other.size):
            at = (other.first + k) & (len(other.codes) - 1)
            self._enter(cython.address(other.codes[at]), cython.address(other.amounts[at]), 1)
