"""The latest samples, which the rolling figures cover."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from streamsvm.metrics.tally import Tally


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

    def add(self, truth: int, guess: int, beyond: bool, hinge: float) -> None:
        at = self.at
        if self.tally.count == self.size:
            self.tally.add(self.truths[at], self.guesses[at], self.beyonds[at], -1)
        self.tally.add(truth, guess, beyond, 1)
        self.truths[at], self.guesses[at], self.beyonds[at] = truth, guess, beyond
        self.hinges[at] = hinge
        self.lap_hinge += hinge
        self.at += 1
        if self.at == self.size:
            for i in range(self.size - 2, -1, -1):
                self.hinges[i] += self.hinges[i + 1]
            self.at, self.lap_hinge = 0, 0.0

    def figures(self, many: bool) -> dict[str, Any]:
        return self.tally.figures(many, self.lap_hinge + self.hinges[self.at])

    def merge(self, other: "Window", numbers: NDArray[Any]) -> None:
        """Go on with the other's samples. `numbers` has the number here of each of its classes."""
        self.tally.widen(numbers.max(initial=0) + 1)
        classes = numbers.tolist()
        oldest = other.at if other.tally.count == other.size else 0
        for age in range(other.tally.count):
            i = (oldest + age) % other.size
            truth, guess = classes[other.truths[i]], classes[other.guesses[i]]
            self.add(truth, guess, other.beyonds[i], other._hinge(i))

    def _hinge(self, i: int) -> float:
        is_a_sum = self.at <= i < self.size - 1
        return float(self.hinges[i] - self.hinges[i + 1] if is_a_sum else self.hinges[i])
