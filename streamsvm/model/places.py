"""Where one of many classes keeps its weights, so that memory follows the weights in use.

A step touches two classes, so with many classes and many names most weights stay 0 for ever.
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.alignment import padded
from streamsvm.features.vector import grown

if not cython.compiled:
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import GOLDEN

DIRECT = 2**19  # the k-th class keeps 1/k of this many slots in their own places


class Places:
    """The first `direct` slots lie in their own places. Then comes a place that holds 0, and
    after it a place for each of the `far` slots, in the order in which they were given a weight.
    """

    STORED = "direct far count"

    def __init__(self, class_number: int, placed: SparseVector) -> None:
        self.direct = DIRECT // (class_number + 1)
        self.far = np.zeros(1, np.intc)
        self.count = 0
        self.placed = placed
        """Scratch, which all classes share."""
        self.restored()

    def restored(self) -> None:
        self._reindex(self.far)

    def _reindex(self, far: Any) -> None:
        """Take this array, and make an open-addressed table of its entries' numbers + 1."""
        index, shift = np.zeros(2 * len(far), np.intc), 64 - len(far).bit_length()
        self.far, self.index, self.shift = far, index, shift
        for k in range(self.count):
            self.index[self._entry(self.far[k])] = k + 1

    def _entry(self, slot: int) -> int:
        at = slot * GOLDEN >> self.shift
        while self.index[at] and self.far[self.index[at] - 1] != slot:
            at = (at + 1) & (len(self.index) - 1)
        return at

    def make_room(self, width: int, entries: int) -> int:
        """Get ready for a step on so many entries. Returns how many places that may take."""
        if width <= self.direct:
            return width
        if self.count + entries > len(self.far):
            self._reindex(grown(self.far, self.count + entries))
        return self.direct + 1 + len(self.far)

    def locate(self, z: SparseVector, adding: bool) -> None:
        """Make `placed` the same vector, with places for slots."""
        placed = self.placed
        placed.size, placed.dense = z.size, False
        for k in range(z.size):
            slot = z.slots[k]
            placed.slots[k] = slot if slot < self.direct else self._far_place(slot, adding)
            placed.values[k] = z.values[k]

    def place(self, slot: int) -> int:
        """Where a slot's weight is to be read."""
        return slot if slot < self.direct else self._far_place(slot, False)

    def _far_place(self, slot: int, adding: bool) -> int:
        at = self._entry(slot)
        if adding and self.index[at] == 0:
            self.far[self.count] = slot
            self.count += 1
            self.index[at] = self.count
        place: int = self.direct + self.index[at]
        return place

    def spread(self, by_place: NDArray[np.float64], width: int) -> NDArray[np.float64]:
        """The values of the first `width` slots."""
        by_slot = padded(by_place[: self.direct], width)
        if self.count:
            by_slot[np.asarray(self.far)[: self.count]] = by_place[self.direct + 1 :][: self.count]
        return by_slot

    def lay_out(self, in_use: NDArray[np.bool_]) -> None:
        """Start again, with places for these slots."""
        far = self.direct + np.flatnonzero(in_use[self.direct :]).astype(np.intc)
        self.far, self.count = grown(far, len(far) + 1), len(far)
        self.restored()

    def gather(self, by_slot: NDArray[np.float64]) -> NDArray[np.float64]:
        """The reverse of `spread`."""
        far = by_slot[np.asarray(self.far)[: self.count]]
        return np.concatenate([by_slot[: self.direct], [0.0], far])
