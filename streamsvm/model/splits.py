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
FAVOUR = 1000.0  # how much likelier a feature with a weight of 1 is drawn than one without
PRIOR = 0.5  # samples without a pull that each side is taken to have
DOUBT = 10.0  # the same, when the sides' first weights are chosen
MULTIPLIER = 6364136223846793005  # Knuth's, for a congruential generator of 64 bits
BELOW_ALL = -2 * record_values.LARGEST  # only a missing value is not above this


def _pull(ups: float, downs: float) -> float:
    return (ups - downs) * (ups - downs) / (ups + downs + PRIOR)


def _count_above(values: Any, count: int, cuts: Any, above: Any) -> None:
    """For each of the CUTS in a C array, how many values are above it. The sums lie side by side,
    so that one pass does for them all."""
    a = b = c = d = e = f = g = h = 0.0
    for k in range(count):
        value = values[k]
        a += 1.0 if value > cuts[0] else 0.0
        b += 1.0 if value > cuts[1] else 0.0
        c += 1.0 if value > cuts[2] else 0.0
        d += 1.0 if value > cuts[3] else 0.0
        e += 1.0 if value > cuts[4] else 0.0
        f += 1.0 if value > cuts[5] else 0.0
        g += 1.0 if value > cuts[6] else 0.0
        h += 1.0 if value > cuts[7] else 0.0
    above[0], above[1], above[2], above[3] = a, b, c, d
    above[4], above[5], above[6], above[7] = e, f, g, h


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
        self.draws = scramble(seed)
        self.members = np.zeros(MOST_SAMPLES, np.intc)
        """The `ups` samples that pull the watched class up, and then the `downs` others."""
        self.values = np.zeros(MOST_SAMPLES)
        self.candidates, self.priorities = np.zeros(FEATURES, np.intc), np.zeros(FEATURES)
        self.cuts, self.gains, self.right_ups, self.right_downs = np.zeros((4, CUTS))
        self.absent = self.threshold = self.gain = self.left_lift = self.right_lift = 0.0
        self.watched = self.ups = self.downs = self.slot = 0

    def draw(self, below: int) -> int:
        """A pseudo-random whole number, which is the same in every run."""
        self.draws = self.draws * MULTIPLIER + GOLDEN
        return (self.draws >> 32) * below >> 32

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
                for cut in range(CUTS):
                    self.cuts[cut] = self.values[self.draw(ups + downs)]
                self._try_cuts(self.candidates[k])
        if self.gain < least_gain / 2:
            return False
        self._gather(self.slot)
        for cut in range(CUTS):
            self.cuts[cut] = self.threshold + (2 * (cut & 1) - 1) * self._small_distance()
        self._try_cuts(self.slot)
        if self.gain < least_gain:
            return False
        self._settle()
        return True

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
        sample, salt = self.members[self.draw(self.ups + self.downs)], self.draws
        for lot in range(FEATURES):
            self.candidates[lot], self.priorities[lot] = -1, -1.0
        for entry in range(samples.starts[sample], samples.starts[sample + 1]):
            slot = samples.slots[entry]
            if slot < self.vocabulary.limit and samples.values[entry] != 0:
                luck = (self.vocabulary.keys[slot] ^ salt) * GOLDEN
                luck = (luck ^ luck >> 32) * GOLDEN
                lot = (luck >> 32) * FEATURES >> 32
                favour = 1 + (lot & 1) * FAVOUR * fabs(weights.latest_of(slot))
                priority = favour * (luck >> 8 & 0xFFFFFF)
                rival, highest = self.candidates[lot], self.priorities[lot]
                self.candidates[lot] = rival + (slot - rival) * (priority > highest)  # no branch
                self.priorities[lot] = max(priority, highest)

    def _gather(self, slot: int) -> None:
        members, values = cython.address(self.members[0]), cython.address(self.values[0])
        self.samples.gather(members, self.ups + self.downs, slot, self.absent, values)

    def _small_distance(self) -> float:
        """From the threshold to the nearest of a few values."""
        least = INFINITY
        for _ in range(CUTS):
            least = min(least, fabs(self.values[self.draw(self.ups + self.downs)] - self.threshold))
        return least

    def _try_cuts(self, slot: int) -> None:
        ups, downs, cuts = self.ups, self.downs, cython.address(self.cuts[0])
        right_ups, right_downs = (
            cython.address(self.right_ups[0]),
            cython.address(self.right_downs[0]),
        )
        _count_above(cython.address(self.values[0]), self.ups, cuts, right_ups)
        _count_above(cython.address(self.values[self.ups]), self.downs, cuts, right_downs)
        whole, best = _pull(ups, downs), 0
        for k in range(CUTS):
            left = _pull(ups - right_ups[k], downs - right_downs[k])
            self.gains[k] = left + _pull(right_ups[k], right_downs[k]) - whole
        most = self.gains[0]
        for k in range(1, CUTS):
            best = k if self.gains[k] > most else best
            most = max(most, self.gains[k])
        if most > self.gain and right_ups[best] + right_downs[best] > 0:
            self.gain, self.slot, self.threshold = most, slot, cuts[best]
            self.left_lift = self._lift(ups - right_ups[best], downs - right_downs[best])
            self.right_lift = self._lift(right_ups[best], right_downs[best])

    def _lift(self, ups: float, downs: float) -> float:
        """How much harder than the whole leaf one side pulls, for each of its samples."""
        usual = (self.ups - self.downs) / float(self.ups + self.downs)
        return (ups - downs - usual * (ups + downs)) / (ups + downs + DOUBT)

    def _settle(self) -> None:
        """Move the threshold to the middle of the gap that it lies in."""
        below, above = -INFINITY, INFINITY
        for k in range(self.ups + self.downs):
            value = self.values[k]
            below = max(below, value if value <= self.threshold else -INFINITY)
            above = min(above, value if value > self.threshold else INFINITY)
        self.threshold = _between(below, above)
