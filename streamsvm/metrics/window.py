"""The latest samples, which the rolling figures cover."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from cython.cimports.libc.string import memcpy

    from streamsvm.metrics.tally import Tally
    from streamsvm.metrics.verdicts import Verdicts


class Window:
    """A ring that is written in laps.

    Subtracting old hinge losses would let rounding pile up. So at the end of a lap each entry of
    `hinges` becomes the sum from there on: the part of that lap that is still in the window.
    """

    STORED = "tally at truths guesses beyonds hinges lap_hinge"

    def __init__(self, size: int) -> None:
        self.size = size
        self.tally = Tally()
        self.at = 0
        self.truths = np.zeros(size, np.short)
        self.guesses = np.zeros(size, np.short)
        self.beyonds = np.zeros(size, np.byte)
        self.hinges = np.zeros(size)
        self.lap_hinge = 0.0

    def restored(self) -> None:
        self.size = len(self.hinges)

    def add(self, verdicts: Verdicts) -> None:
        done = 0
        while done < verdicts.size:
            count = min(verdicts.size - done, self.size - self.at)
            self._overwrite(verdicts, done, count)
            done += count
            if self.at == self.size:
                for i in range(self.size - 2, -1, -1):
                    self.hinges[i] += self.hinges[i + 1]
                self.at, self.lap_hinge = 0, 0.0

    def _overwrite(self, verdicts: Verdicts, first: int, count: int) -> None:
        """Put so many of them, which fit into this lap, in the places of the oldest."""
        truths = cython.address(self.truths[self.at])
        guesses = cython.address(self.guesses[self.at])
        beyonds = cython.address(self.beyonds[self.at])
        if self.tally.count == self.size:
            self.tally.add_all(truths, guesses, beyonds, count, -1)
        memcpy(truths, cython.address(verdicts.truths[first]), count * cython.sizeof(cython.short))
        memcpy(
            guesses, cython.address(verdicts.guesses[first]), count * cython.sizeof(cython.short)
        )
        memcpy(beyonds, cython.address(verdicts.beyonds[first]), count)
        self.tally.add_all(truths, guesses, beyonds, count, 1)
        for k in range(count):
            self.hinges[self.at + k] = hinge = verdicts.hinges[first + k]
            self.lap_hinge += hinge
        self.at += count

    def figures(self, many: bool) -> dict[str, Any]:
        return self.tally.figures(many, self.lap_hinge + self.hinges[self.at])

    def merge(self, other: "Window", numbers: NDArray[Any]) -> None:
        """Go on with the other's samples. `numbers` has the number here of each of its classes."""
        self.tally.widen(numbers.max(initial=0) + 1)
        classes = numbers.tolist()
        oldest = other.at if other.tally.count == other.size else 0
        verdicts = Verdicts(other.size)
        verdicts.size = other.tally.count
        for k in range(verdicts.size):
            i = (oldest + k) % other.size
            verdicts.truths[k] = classes[other.truths[i]]
            verdicts.guesses[k] = classes[other.guesses[i]]
            verdicts.beyonds[k], verdicts.hinges[k] = other.beyonds[i], other._hinge(i)
        self.add(verdicts)

    def _hinge(self, i: int) -> float:
        is_a_sum = self.at <= i < self.size - 1
        return float(self.hinges[i] - self.hinges[i + 1] if is_a_sum else self.hinges[i])
