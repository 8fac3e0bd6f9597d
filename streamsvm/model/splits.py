"""Where to split a leaf: the threshold that best parts the hinge steps of its hard samples.

Each of those samples pulls a class's score up (g = +1) or down (g = −1). Where the pulls cancel,
the model is as good as its features allow. A split gains (Σg)²/n of each side, less that of the
whole, so it gains where it can tell the pulls apart. With many classes, a search watches one.
"""

from typing import Any

import cython
import numpy as np

from streamsvm.records import values as record_values

if not cython.compiled:
    from math import fabs
    from math import inf as INFINITY

    from streamsvm.features.vocabulary import GOLDEN, Vocabulary, scramble
    from streamsvm.model.hard_samples import MOST_SAMPLES, HardSamples
    from streamsvm.model.weights import Weights

FEATURES = 6  # tried in one search, at most
CUTS = 8  # thresholds tried for each, and as many again close to the best
FEWEST = 6  # samples in a leaf that is worth a search
PRIOR = 0.5  # samples without a pull that each side is taken to have
DOUBT = 10.0  # the same, when the sides' first weights are chosen
BELOW_ALL = -2 * record_values.LARGEST  # only a missing value is not above this


def _pull(ups: float, downs: float) -> float:
    return (ups - downs) * (ups - downs) / (ups + downs + PRIOR)


def _count_above(values: Any, count: int, cut: float) -> float:
    """Four sums side by side, as in a dot product."""
    a = b = c = d = 0.0
    for block in range(count >> 2):
        a += 1.0 if values[4 * block] > cut else 0.0
        b += 1.0 if values[4 * block + 1] > cut else 0.0
        c += 1.0 if values[4 * block + 2] > cut else 0.0
        d += 1.0 if values[4 * block + 3] > cut else 0.0
    for k in range(count & -4, count):
        a += 1.0 if values[k] > cut else 0.0
    return a + b + c + d


def _between(low: float, high: float) -> float:
    """A threshold that parts two values, of which the lower may stand for a missing one."""
    if low == -INFINITY:
        return 0.5 if high == 1 else BELOW_ALL  # a category's absence is as good as a 0
    middle = (low + high) / 2
    return middle if middle < high else low


class Search:
    """Tries a few features, at values that the samples have. So thresholds follow the data's
    quantiles, whatever the scale. `find` leaves its result in `slot`, `threshold` and the lifts.
    """

    STORED = "draws"

    def __init__(self, samples: HardSamples, vocabulary: Vocabulary, many: bool, seed: int) -> None:
        self.samples, self.vocabulary, self.many = samples, vocabulary, many
        self.draws = seed << 31
        self.members = np.zeros(MOST_SAMPLES, np.intc)
        """The `ups` samples that pull the watched class up, and then the `downs` others."""
        self.values = np.zeros(MOST_SAMPLES)
        self.candidates, self.priorities = np.zeros(FEATURES, np.intc), np.zeros(FEATURES)
        self.absent = self.threshold = self.gain = self.left_lift = self.right_lift = 0.0
        self.watched = self.ups = self.downs = self.slot = 0

    def draw(self, below: int) -> int:
        """A pseudo-random whole number, which is the same in every run."""
        self.draws += 1
        return (scramble(self.draws * GOLDEN) >> 32) * below >> 32

    def find(self, leaf: Any, count: int, weights: list[Weights], least_gain: float) -> bool:
        """Whether a split of the `count` samples in the C array `leaf` gains at least so much."""
        if count < FEWEST:
            return False
        self._watch(leaf, count)
        ups, downs = self.ups, self.downs
        most = _pull(ups, 0) + _pull(0, downs) - _pull(ups, downs)
        if ups + downs < FEWEST or most < least_gain:
            return False
        self._choose_features(weights[self.watched if self.many else 0])
        self.gain = 0.0
        for k in range(FEATURES):
            if self.candidates[k] >= 0:
                self._gather(self.candidates[k])
                for _ in range(CUTS):
                    self._try(self.candidates[k], self.values[self.draw(ups + downs)])
        if self.gain < least_gain / 2:
            return False
        self._gather(self.slot)
        for _ in range(CUTS):
            self._try(self.slot, self._value_near(self.threshold))
        self._settle()
        return self.gain >= least_gain

    def _watch(self, leaf: Any, count: int) -> None:
        samples = self.samples
        self.watched = 1
        if self.many:
            one = leaf[self.draw(count)]
            self.watched = samples.truths[one] if self.draw(2) else samples.rivals[one]
        size = 0
        for k in range(count):
            self.members[size] = leaf[k]
            size += samples.truths[leaf[k]] == self.watched
        self.ups = size
        for k in range(count):
            self.members[size] = leaf[k]
            size += samples.rivals[leaf[k]] == self.watched
        self.downs = size - self.ups

    def _choose_features(self, weights: Weights) -> None:
        """Deal one sample's features into lots by their names, so that their order is no matter,
        and draw one from each lot. Every other lot favours those with heavy weights."""
        samples = self.samples
        sample, salt = self.members[self.draw(self.ups + self.downs)], self.draws * GOLDEN
        for lot in range(FEATURES):
            self.candidates[lot], self.priorities[lot] = -1, -1.0
        for entry in range(samples.starts[sample], samples.starts[sample + 1]):
            slot = samples.slots[entry]
            if slot < self.vocabulary.limit and samples.values[entry] != 0:
                luck = scramble(self.vocabulary.keys[slot] + salt)
                lot = (luck >> 32) * FEATURES >> 32
                priority: float = luck & 0xFFFFFF
                if lot & 1:
                    priority *= fabs(weights.latest_of(slot)) + 1e-3
                if priority > self.priorities[lot]:
                    self.candidates[lot], self.priorities[lot] = slot, priority

    def _gather(self, slot: int) -> None:
        members, values = cython.address(self.members[0]), cython.address(self.values[0])
        self.samples.gather(members, self.ups + self.downs, slot, self.absent, values)
        self.last_cut = INFINITY

    def _value_near(self, target: float) -> float:
        nearest = self.values[self.draw(self.ups + self.downs)]
        for _ in range(CUTS):
            other = self.values[self.draw(self.ups + self.downs)]
            if fabs(other - target) < fabs(nearest - target):
                nearest = other
        return nearest  # type: ignore[no-any-return]

    def _try(self, slot: int, cut: float) -> None:
        if cut == self.last_cut:  # as is common, where the feature is a category
            return
        self.last_cut = cut
        right_ups = _count_above(cython.address(self.values[0]), self.ups, cut)
        right_downs = _count_above(cython.address(self.values[self.ups]), self.downs, cut)
        left_ups, left_downs = self.ups - right_ups, self.downs - right_downs
        gain = _pull(left_ups, left_downs) + _pull(right_ups, right_downs)
        gain -= _pull(self.ups, self.downs)
        if gain > self.gain and right_ups + right_downs > 0:
            self.gain, self.slot, self.threshold = gain, slot, cut
            self.left_lift = self._lift(left_ups, left_downs)
            self.right_lift = self._lift(right_ups, right_downs)

    def _lift(self, ups: float, downs: float) -> float:
        """How much harder than the whole leaf one side pulls, for each of its samples."""
        usual = (self.ups - self.downs) / float(self.ups + self.downs)
        return (ups - downs - usual * (ups + downs)) / (ups + downs + DOUBT)

    def _settle(self) -> None:
        """Move the threshold from a sample's value into the gap above it."""
        above = INFINITY
        for k in range(self.ups + self.downs):
            above = min(above, self.values[k] if self.values[k] > self.threshold else INFINITY)
        self.threshold = _between(self.threshold, above)
