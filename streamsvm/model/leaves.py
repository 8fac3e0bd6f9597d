"""The part of w that belongs to the trees' leaves."""

import cython
import numpy as np

from streamsvm.features.vector import grown

if not cython.compiled:
    from streamsvm.features.trees import MOST_TREES
    from streamsvm.features.vector import SparseVector
    from streamsvm.model.scores import Scores
    from streamsvm.model.weights import Weights

SIZE = 0.25  # the value of a leaf's feature: there is one for each tree, so they count for less
HERITAGE = 0.25  # the share of a leaf's energy that each child gets


class Leaves:
    """Each output's weights, and the step's energy, by the number of a node."""

    STORED = "weights energy"

    def __init__(self, averaged: bool) -> None:
        self.averaged = averaged
        self.weights: list[Weights] = []
        self.energy = np.zeros(1)
        self.size = SIZE
        self.row, self.direction = SparseVector(), SparseVector()
        """The leaves that the row at hand reaches, and their part of the step."""
        for _ in range(MOST_TREES):
            self.row.push(0, SIZE)
        self.row.size = 0
        self.direction.make_room(MOST_TREES)

    def new_weights(self, _: int) -> Weights:
        return Weights(self.averaged, None)

    def make_room(self, outputs: int, nodes: int, shrinks: bool) -> None:
        while len(self.weights) < outputs:
            w = self.new_weights(0)
            w.make_room(max(nodes, len(self.energy)), 0, shrinks)
            self.weights.append(w)
        if nodes > len(self.energy) or shrinks:
            for w in self.weights:
                w.make_room(nodes, 0, shrinks)
        if nodes > len(self.energy):
            self.energy = grown(self.energy, nodes)

    def add_scores(self, latest: Scores, mean: Scores) -> None:
        for k in range(latest.size):
            w = self.weights[k]
            w.evaluate(self.row)
            latest.values[k] += w.score
            mean.values[k] += w.mean_score

    def average(self, share: float) -> None:
        for w in self.weights:
            w.average(share)

    def bequeath(self, parent: int, child: int) -> None:
        """A child starts with its parent's weights, so a split alone changes no score."""
        self.energy[child] = HERITAGE * self.energy[parent]
        for w in self.weights:
            w.put(child, w.latest_of(parent), w.mean_of(parent))

    def lift(self, node: int, output: int, amount: float) -> None:
        w = self.weights[output]
        w.put(node, w.latest_of(node) + amount, w.mean_of(node) + amount)

    def move_to_bias(self, node: int, share: float) -> None:
        """Add to every score this share of what the leaf adds to those of its own rows."""
        for w in self.weights:
            w.bias += share * SIZE * w.latest_of(node)
            w.mean_bias += share * SIZE * w.mean_of(node)

    def clear(self, node: int) -> None:
        self.energy[node] = 0
        for w in self.weights:
            w.put(node, 0, 0)

    def forget(self, keep: float) -> None:
        """Keep this share of what the leaves have learned. Few samples reach each one, so to
        unlearn a weight that has turned wrong takes much longer than to start afresh."""
        for w in self.weights:
            w.forget(keep)
        for node in range(len(self.energy)):
            self.energy[node] *= keep

    def clear_bias(self) -> None:
        for w in self.weights:
            w.bias = w.mean_bias = 0
