"""A few small decision trees. Each leaf is a feature, which is 1 for the rows that reach it."""

from typing import Any

import cython
import numpy as np

from streamsvm.features.vector import grown

if not cython.compiled:
    from math import inf as INFINITY

    from streamsvm.features.vector import SparseVector

MOST_TREES = 16


class Trees:
    """A node sends a row right if its raw value in `slots[node]` is above `thresholds[node]`.

    The k-th node of tree t has the number k·MOST_TREES + t, so that the trees share arrays that
    are only as long as they need be. A right child follows its left one in that order. A leaf is
    its own left child, with a threshold that nothing is above.
    """

    STORED = "count sizes depths slots thresholds lefts"

    def __init__(self) -> None:
        self.count = 0
        self.sizes = np.zeros(MOST_TREES, np.intc)
        self.depths = np.zeros(MOST_TREES, np.intc)
        self.slots = np.zeros(1, np.intc)
        self.thresholds = np.zeros(1)
        self.lefts = np.zeros(1, np.intc)
        self.restored()

    def restored(self) -> None:
        self.reach = int(np.max(self.slots)) + 1
        """One more than the highest slot that a node may ask for."""
        self.by_slot = np.zeros(self.reach + 1)
        """Scratch for a sparse row. Between rows, its first `blank` entries are all `absent`."""
        self.blank, self.absent = 0, 0.0

    def largest(self) -> int:
        """How many nodes the largest tree has."""
        most = 0
        for tree in range(self.count):
            most = max(most, self.sizes[tree])
        return most

    def make_room(self, nodes: int, width: int) -> None:
        """Make room for nodes numbered below `nodes`, that ask for slots below `width`."""
        if width >= len(self.by_slot):
            self.by_slot = grown(self.by_slot, width + 1)
        if nodes > len(self.lefts):
            self.slots = grown(self.slots, nodes)
            self.thresholds = grown(self.thresholds, nodes)
            self.lefts = grown(self.lefts, nodes)  # last, as its length tells the room

    def route(self, row: SparseVector, absent: float, leaves: Any) -> None:
        """Fill the C array `leaves` with the row's leaf in each tree. A feature that the row
        lacks has the value `absent`."""
        if row.dense and row.size >= self.reach:
            self._descend(cython.address(row.values[0]), leaves)
            return
        if absent != self.absent:
            self.blank, self.absent = 0, absent
        while self.blank < self.reach:
            self.by_slot[self.blank] = absent
            self.blank += 1
        for k in range(row.size):
            self.by_slot[min(row.slots[k], self.reach)] = row.values[k]
        self._descend(cython.address(self.by_slot[0]), leaves)
        for k in range(row.size):
            self.by_slot[min(row.slots[k], self.reach)] = absent

    def _descend(self, values: Any, leaves: Any) -> None:
        """Level by level and without a branch, so that the processor walks all trees at once."""
        count, depth, stride = self.count, 0, MOST_TREES
        slots, lefts = cython.address(self.slots[0]), cython.address(self.lefts[0])
        thresholds = cython.address(self.thresholds[0])
        for tree in range(count):
            leaves[tree] = tree
            depth = max(depth, self.depths[tree])
        for _ in range(depth):
            for tree in range(count):
                node = leaves[tree]
                leaves[tree] = lefts[node] + stride * (values[slots[node]] > thresholds[node])

    def is_leaf(self, node: int) -> bool:
        is_own_child: bool = self.lefts[node] == node
        return is_own_child

    def right(self, node: int) -> int:
        left: int = self.lefts[node]
        return left + MOST_TREES

    def node(self, tree: int, k: int) -> int:
        """The number of a tree's k-th node."""
        return k * MOST_TREES + tree

    def plant(self, tree: int) -> None:
        """Make this tree, which may be the next new one, a single leaf."""
        self.count = max(self.count, tree + 1)
        self.sizes[tree] = self.depths[tree] = 0
        self._add_leaf(tree)

    def split(self, node: int, depth: int, slot: int, threshold: float) -> None:
        """Give two children to a leaf at this depth."""
        tree = node % MOST_TREES
        self.slots[node], self.thresholds[node] = slot, threshold
        self.lefts[node] = self._add_leaf(tree)
        self._add_leaf(tree)
        self.depths[tree] = max(self.depths[tree], depth + 1)
        self.reach = max(self.reach, slot + 1)

    def _add_leaf(self, tree: int) -> int:
        node = self.node(tree, self.sizes[tree])
        self.slots[node], self.thresholds[node], self.lefts[node] = 0, INFINITY, node
        self.sizes[tree] += 1
        return node
