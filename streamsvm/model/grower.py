"""When the trees grow, and which.

Now and then one tree is given the hard samples, and each of its leaves is split if that gains
enough. Those turns come ever more seldom, so that a model that has settled spends little on them.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamsvm.features.trees import MOST_TREES, Trees
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import Vocabulary
    from streamsvm.model.hard_samples import MOST_SAMPLES, HardSamples
    from streamsvm.model.leaves import Leaves
    from streamsvm.model.splits import Search
    from streamsvm.model.weights import Weights

PAUSE = 0.035  # between two turns, as a share of the hard samples so far...
LONGEST_PAUSE = 2048.0  # ...and at most
USUAL_ENTRIES = 16.0  # longer sparse rows make the pauses longer, and a trial shorter
ROOT_GAIN, LEAST_GAIN = 5.0, 3.5  # what a new tree must gain, and a further split...
RARE_GAIN = 6.0  # ...or this, where a class is rare: its few samples are searched again and again
# Features that matter only together gain nothing alone. So a few trees are planted on a venture.
VENTURES, SAMPLES_A_VENTURE, ANY_GAIN = 4, 32, 0.01
LIFT = 0.5  # how far a new leaf's weight starts in the direction that its samples pull
DEEPEST = 10
MOST_NODES = 511  # in one tree...
MOST_WEIGHTS = 2**17  # ...whose nodes each have a weight for every class
NEW_NODES = 48  # in one turn
CHANCES = 2**30


class Grower:
    STORED = "samples search seen due turn"

    def __init__(
        self, trees: Trees, leaves: Leaves, vocabulary: Vocabulary, many: bool, seed: int
    ) -> None:
        self.trees, self.leaves, self.many = trees, leaves, many
        self.samples = HardSamples()
        self.search = Search(self.samples, vocabulary, many, seed)
        self.seen = self.due = 0.0
        """Hard samples since growth began, and how many there will be at the next turn."""
        self.turn = 0
        self.has_rare_class = False
        self.order = np.zeros(MOST_SAMPLES, np.intc)
        """The samples' numbers, with those of each node side by side."""
        self.values = np.zeros(MOST_SAMPLES)
        self.most_nodes = self.last_node = self.stuck = 0

    def make_room(self, outputs: int, width: int, entries: int, shrinks: bool) -> None:
        """Make room for a row of this many entries, and for what it may cause to grow."""
        self.most_nodes = min(MOST_NODES, MOST_WEIGHTS // max(outputs, 1))
        nodes = MOST_TREES * min(MOST_NODES, self.trees.largest() + 1 + NEW_NODES)
        self.samples.make_room(entries)
        self.trees.make_room(nodes, width)
        self.leaves.make_room(outputs, nodes, shrinks)

    def note(
        self, row: SparseVector, truth: int, rival: int, s: float, weights: list[Weights]
    ) -> None:
        """Take note of a hard sample. One of weight s < 1 is kept with that probability."""
        if s < 1 and self.search.draw(CHANCES) >= s * CHANCES:
            return
        self.samples.add(row, truth, rival)
        self.seen += 1
        if self.seen >= self.due:
            self.due = self.seen + min(LONGEST_PAUSE, PAUSE * self.seen) * self.cost(row)
            self._take_turn(weights)

    def cost(self, row: SparseVector) -> float:
        """How many times the usual a search on such rows costs, as it must scan the sparse."""
        if 2 * row.size > self.search.vocabulary.width():  # `dense` would depend on the order
            return 1.0
        return max(1.0, row.size / USUAL_ENTRIES)

    def hurry(self) -> None:
        """Start again as with a new stream, but from the trees that there are."""
        self.samples.clear()
        self.seen = self.due = 0

    def fell_all(self) -> None:
        for tree in range(self.trees.count):
            self._clear_weights(tree)
        self.leaves.clear_bias()
        self.trees.count = self.leaves.row.size = 0
        self.hurry()

    def _clear_weights(self, tree: int) -> None:
        for k in range(self.trees.sizes[tree]):
            self.leaves.clear(self.trees.node(tree, k))

    def _take_turn(self, weights: list[Weights]) -> None:
        """Plant a tree if there is room and cause. If not, the next one in turn grows on."""
        trees, count, order = self.trees, self.samples.count, cython.address(self.order[0])
        for k in range(count):
            order[k] = k
        is_venture = trees.count < VENTURES and count > (trees.count + 1) * SAMPLES_A_VENTURE
        least_gain = ANY_GAIN if is_venture else ROOT_GAIN
        if trees.count < MOST_TREES and self.search.find(order, count, weights, least_gain):
            self._plant(trees.count, weights)
        elif trees.count:
            tree = self.turn = (self.turn + 1) % trees.count
            self.last_node, self.stuck = trees.sizes[tree] + NEW_NODES, 0
            self._grow(tree, 0, order, count, weights)
            if 2 * self.stuck > count and self.search.find(order, count, weights, ROOT_GAIN):
                self._replace(tree, weights)

    def _plant(self, tree: int, weights: list[Weights]) -> None:
        """With the split that has just been found."""
        self.trees.plant(tree)
        self.last_node = 1 + NEW_NODES
        self._split(tree, 0)
        self._grow(tree, 0, cython.address(self.order[0]), self.samples.count, weights)

    def _replace(self, tree: int, weights: list[Weights]) -> None:
        """A tree that cannot grow where most of the hard samples lie makes way for a new one."""
        self._move_to_bias(tree, cython.address(self.order[0]), self.samples.count)
        self._clear_weights(tree)
        self._plant(tree, weights)

    def _grow(
        self, node: int, depth: int, samples: Any, count: int, weights: list[Weights]
    ) -> None:
        """Split the leaves from `node` down. The C array `samples` has those that reach it."""
        trees = self.trees
        if count == 0:
            return
        if trees.is_leaf(node):
            size = trees.sizes[node % MOST_TREES] + 2
            if depth == DEEPEST or size > self.most_nodes:
                self.stuck += count
                return
            least_gain = RARE_GAIN if self.has_rare_class else LEAST_GAIN
            if size > self.last_node or not self.search.find(samples, count, weights, least_gain):
                return
            self._split(node, depth)
        left = self._partition(node, samples, count)
        self._grow(trees.lefts[node], depth + 1, samples, left, weights)
        self._grow(trees.right(node), depth + 1, samples + left, count - left, weights)

    def _split(self, node: int, depth: int) -> None:
        """As the search has just found best."""
        search, leaves = self.search, self.leaves
        self.trees.split(node, depth, search.slot, search.threshold)
        left, right = self.trees.lefts[node], self.trees.right(node)
        leaves.bequeath(node, left)
        leaves.bequeath(node, right)
        leaves.clear(node)
        output = search.watched if self.many else 0
        leaves.lift(left, output, LIFT * search.left_lift)
        leaves.lift(right, output, LIFT * search.right_lift)

    def _partition(self, node: int, samples: Any, count: int) -> int:
        """Put first the samples that go left, and return how many they are."""
        values, threshold = cython.address(self.values[0]), self.trees.thresholds[node]
        self.samples.gather(samples, count, self.trees.slots[node], self.search.absent, values)
        left = 0
        for k in range(count):
            samples[k], samples[left] = samples[left], samples[k]
            left += values[k] <= threshold
        return left

    def _move_to_bias(self, node: int, samples: Any, count: int) -> None:
        """Keep the mean of what these leaves add to the scores of the hard samples."""
        if self.trees.is_leaf(node):
            self.leaves.move_to_bias(node, count / float(self.samples.count))
        elif count:
            left = self._partition(node, samples, count)
            self._move_to_bias(self.trees.lefts[node], samples, left)
            self._move_to_bias(self.trees.right(node), samples + left, count - left)
