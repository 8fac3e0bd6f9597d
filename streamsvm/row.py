"""A sparse vector, reused from sample to sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """A copy padded with zeros to the next power of two, so that growing is cheap on average."""
    old = np.asarray(array)
    new = np.zeros((1 << (size - 1).bit_length(), *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new


class Row:
    """The first `size` entries of `slots` and `values`. A slot may occur more than once."""

    def __init__(self) -> None:
        self.slots = np.zeros(1, np.intc)
        self.values = np.zeros(1)
        self.size = 0

    def reserve(self, more: int) -> int:
        """Make room for `more` entries, and return where they start."""
        if self.size + more > len(self.slots):
            self.slots = grown(self.slots, self.size + more)
            self.values = grown(self.values, self.size + more)
        return self.size

    def push(self, slot: int, value: float) -> None:
        end = self.reserve(1)
        self.slots[end] = slot
        self.values[end] = value
        self.size = end + 1

    def extend(self, other: "Row", start: int, stop: int) -> None:
        for i in range(start, stop):
            self.push(other.slots[i], other.values[i])
