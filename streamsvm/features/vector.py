"""A sparse vector, reused from sample to sample."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.records import values as limits

if not cython.compiled:
    from cython.cimports.libc.string import memcpy
    from cython.cimports.streamsvm.features.vector import prefetch

LARGEST = limits.LARGEST


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """A copy padded with zeros to the next power of two, so that growing is cheap on average."""
    old = np.asarray(array)
    new = np.zeros((1 << (max(size, len(old)) - 1).bit_length(), *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new


def _dot(x: Any, y: Any, size: int, slots: Any) -> float:
    """Σ x[k]·y[slots[k]], or Σ x[k]·y[k]. Four sums side by side do not wait for each other."""
    a = b = c = d = 0.0
    for block in range(size >> 2):
        k = 4 * block
        a += x[k] * y[slots[k] if slots else k]
        b += x[k + 1] * y[slots[k + 1] if slots else k + 1]
        c += x[k + 2] * y[slots[k + 2] if slots else k + 2]
        d += x[k + 3] * y[slots[k + 3] if slots else k + 3]
    total = (a + c) + (b + d)
    for k in range(size & -4, size):
        total += x[k] * y[slots[k] if slots else k]
    return total


def inner(x: Any, y: Any, size: int) -> float:
    """The inner product of two C arrays."""
    return _dot(x, y, size, cython.NULL)


def are_ordinary(values: Any, size: int) -> bool:
    """A quick test of a C array, which fails if it has a NaN, or anything near too large."""
    return inner(values, values, size) < LARGEST * LARGEST


class SparseVector:
    """The first `size` entries of `slots` and `values`. A slot may occur more than once.

    In a `dense` row entry k has slot k. Loops say `k if dense else slots[k]`, from which the
    compiler makes one vectorised version and one general, with the same result.
    """

    def __init__(self) -> None:
        self.slots = np.zeros(1, np.intc)
        self.values = np.zeros(1)
        self.size = 0
        self.dense = False

    def make_room(self, entries: int) -> None:
        """Make room for this many entries in all, and for one more."""
        if entries >= len(self.slots):
            self.values = grown(self.values, entries + 1)
            self.slots = grown(self.slots, entries + 1)  # last, as its length tells the room

    def reserve(self, more: int) -> int:
        """Make room for `more` entries, and return where they start."""
        self.make_room(self.size + more)
        return self.size

    def push(self, slot: int, value: float) -> None:
        self.reserve(1)
        self.append(slot, value)

    def append(self, slot: int, value: float) -> None:
        """`push`, where room has been made."""
        self.slots[self.size] = slot
        self.values[self.size] = value
        self.size += 1

    def classify(self) -> None:
        """Set `dense`, once the row is complete."""
        astray = self.size > 0 and self.slots[self.size - 1] != self.size - 1
        for k in range(0 if astray else self.size):
            astray |= self.slots[k] ^ k
        self.dense = not astray

    def follow(self, other: "SparseVector") -> None:
        """Take the other's slots, for which there is room. The caller fills in the values."""
        if not (self.dense and other.dense and self.size >= other.size):
            assert other.size <= len(self.slots)
            slots = cython.address(other.slots[0])
            memcpy(cython.address(self.slots[0]), slots, other.size * cython.sizeof(cython.int))
        self.size, self.dense = other.size, other.dense

    def is_within(self, length: int) -> bool:
        """Whether an array of this length has all its slots."""
        for k in range(self.size):  # noqa: SIM110
            if not 0 <= self.slots[k] < length:
                return False
        return True

    def dot(self, vector: Any) -> float:
        values = cython.address(self.values[0])
        if self.dense:
            return _dot(values, vector, self.size, cython.NULL)
        return _dot(values, vector, self.size, cython.address(self.slots[0]))

    def dots(self, first: Any, second: Any) -> tuple[float, float]:
        values, size = cython.address(self.values[0]), self.size
        if self.dense:
            return _dot(values, first, size, cython.NULL), _dot(values, second, size, cython.NULL)
        slots = cython.address(self.slots[0])
        return _dot(values, first, size, slots), _dot(values, second, size, slots)

    def add_to(self, vector: Any, factor: float) -> None:
        dense = self.dense
        for k in range(self.size):
            vector[k if dense else self.slots[k]] += factor * self.values[k]

    def extend(self, slots: Any, values: Any, count: int) -> None:
        """Add the entries of two C arrays."""
        end = self.reserve(count)
        memcpy(cython.address(self.slots[end]), slots, count * cython.sizeof(cython.int))
        memcpy(cython.address(self.values[end]), values, count * cython.sizeof(cython.double))
        self.size = end + count

    def take_from(self, other: "SparseVector", start: int, stop: int) -> None:
        slots, values = cython.address(other.slots[start]), cython.address(other.values[start])
        self.extend(slots, values, stop - start)

    def take_slots(self, slots: Any, count: int) -> None:
        """Become those of a C array. The caller fills in the values, if it needs them."""
        self.make_room(count)
        memcpy(cython.address(self.slots[0]), slots, count * cython.sizeof(cython.int))
        self.size = count

    def prefetch_from(self, vector: Any) -> None:
        """Start to load its entries of a C array. A slot that is none does no harm."""
        for k in range(self.size):
            prefetch(vector + self.slots[k])
