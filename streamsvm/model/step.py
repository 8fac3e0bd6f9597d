"""The learning rule: one subgradient step a sample on the soft-margin SVM objective,

λ/2·‖w‖² + mean of s·max(0, 1 − y·(w·x + b)),    where λ is `l2`, or 1/(C·t).
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.alignment import Alignment, SlotMean, padded
from streamsvm.features.vector import grown
from streamsvm.settings import Parameters
from streamsvm.store.merging import Parts

if not cython.compiled:
    from math import pow, sqrt
    from math import pow as powf
    from math import sqrt as sqrtf

    from streamsvm.features.vector import SparseVector, inner
    from streamsvm.model.blend import Blend
    from streamsvm.model.leaves import Leaves
    from streamsvm.model.scores import Scores
    from streamsvm.model.weights import Weights

BOOST = 12.0  # a step that stops at the margin can afford a high rate...
POLY_BOOST = 3.0  # ...but less so on products, whose tails are heavy
BIAS_SIZE = 2.0  # b moves as would the weight of a constant feature of this size...
STEADY_LEAD = 2.0  # ...or half of it, on a stream so steady that the average usually has this lead
LEAST_ENERGY = 0.2  # bounds a feature's first rate
MOST_OUTWEIGHED = 1000.0  # or one absurd sample weight would mute all that follow
WEIGHT_MEMORY = 1000.0  # samples that the heaviest is remembered for
MEMORY = 300.0  # steps that a feature's rate remembers, so that it levels off above 0


def _decayed(rate: float, t: float, power: float) -> float:
    return rate / (sqrt(t) if power == 0.5 else pow(t, power))


def _roughly_decayed(energy: float, power: float) -> float:
    """In single precision, which is plenty for a feature's rate and four times as fast."""
    root = sqrtf(energy) if power == 0.5 else powf(energy, power)
    return 1 / root


def _move(
    weights: list[Weights],
    scores: Scores,
    truth: int,
    size: float,
    direction: SparseVector,
    bias_direction: float,
) -> None:
    """Towards the truth. With many classes, its top rival moves away."""
    if scores.many:
        gains, loses = weights[truth], weights[scores.top(truth)]
        gains.add(size, direction, bias_direction)
        loses.add(-size, direction, bias_direction)
    else:
        gains = weights[0]
        gains.add(size * (2 * truth - 1), direction, bias_direction)


def _shrink(weights: list[Weights], factor: float) -> None:
    for w in weights:
        w.shrink(factor)


def _slack(scores: Scores, truth: int) -> float:
    """How far a score must move for the margin to reach 1. With many classes, two share that."""
    return (1 - scores.margin(truth)) * (0.5 if scores.many else 1.0)


class Step:
    """The plain step, for t = 1, 2, … and the margin m = y·(w·x + b) before the step:

        η = learning_rate / t^power
        w ← max(0, 1 − η·λ)·w
        if m < 1:   w ← w + η·s·y·x,   b ← b + η·s·y

    With many classes, m is the true class's lead over its top rival: the one takes the step with
    y = +1, the other with y = −1 (Crammer and Singer).
    """

    STORED = "t"

    def __init__(self, parameters: Parameters) -> None:
        self.power = parameters.power
        self.t = 0
        self.direction = SparseVector()
        self.bias_direction = self.shrinkage = 1.0
        self.pace = 1.0
        """A factor on the whole step, penalty and all."""
        self.tune(parameters.learning_rate, parameters.l2 or 0.0, parameters.C or 0.0)

    def tune(self, learning_rate: float, l2: float, C: float) -> None:
        self.learning_rate, self.l2, self.C = learning_rate, l2, C
        self.shrinks = C > 0 or l2 > 0

    def take(
        self,
        weights: list[Weights],
        x: SparseVector,
        leaves: Leaves | None,
        scores: Scores,
        truth: int,
        s: float,
    ) -> None:
        """The `leaves`, if any, are more entries of x, with weights of their own."""
        if self.shrinks:
            penalty = 1 / (self.C * (self.t + 1)) if self.C else self.l2
            self.shrinkage = max(0.0, 1 - self.rate() * self.pace * penalty)
            _shrink(weights, self.shrinkage)
            if leaves is not None:
                _shrink(leaves.weights, self.shrinkage)

        slack = _slack(scores, truth)
        if slack > 0:
            size = self._aim(x, leaves, s, slack)
            _move(weights, scores, truth, size, self.direction, self.bias_direction)
            if leaves is not None:
                _move(leaves.weights, scores, truth, size, leaves.direction, 0)
        self.t += 1

    def rate(self) -> float:
        """η for the next sample."""
        return _decayed(self.learning_rate, self.t + 1, self.power)

    def _aim(self, x: SparseVector, leaves: Leaves | None, s: float, slack: float) -> float:
        """Set the direction of the step, and return its size."""
        self.direction = x
        return self.rate() * s

    def rehearse(
        self, x: SparseVector, leaves: Leaves, scores: Scores, truth: int, s: float
    ) -> None:
        """Only the adaptive step has trees on trial."""

    def temper(self, s: float, times: float) -> float:
        """A sample's weight as the step uses it. The sample counts this many `times`."""
        return s

    def make_room(self, width: int) -> None:
        """Make room for this many weights."""

    def expect(self, x: SparseVector) -> None:
        """Start to load what a step on x will need."""

    def reached(
        self, base: Any, weights: list[Weights], base_weights: list[Weights], width: int
    ) -> NDArray[np.bool_]:
        """Which slots the steps since `base` have reached."""
        reached = np.zeros(width, bool)
        for k, w in enumerate(weights):
            before = base_weights[k].latest(width) if k < len(base_weights) else 0
            reached |= w.latest(width) != before
        return reached

    def merge(self, base: Any, parts: Parts, alignments: list[Alignment], width: int) -> None:
        self.t = parts.total("t", base)


class AdaptiveStep(Step):
    """The same step, preconditioned:

    - Each feature's rate decays with its own energy, a fading sum of x² over the steps so far
      (AdaGrad), so rare features learn as fast as common ones did.
    - The size is divided by the row's length, slowed by the blend's `pace`, and cut short where
      the margin reaches 1.
    """

    STORED = "t energy steps heaviest"

    def __init__(self, parameters: Parameters, blend: Blend) -> None:
        Step.__init__(self, parameters)
        self.blend = blend
        self.boost = POLY_BOOST if parameters.kernel == "poly" else BOOST
        self.energy = np.zeros(1)
        self.steps = 0.0
        """The energy of b: a fading count of the steps."""
        self.heaviest = 0.0
        self.gain, self.aimed_at = 0.0, -1
        """What a size of 1 adds to the margin by x and b, and the t for which that holds."""

    def rate(self) -> float:
        return _decayed(self.learning_rate, self.steps + 1, self.power)

    def _aim(self, x: SparseVector, leaves: Leaves | None, s: float, slack: float) -> float:
        self.steps += s * (1 - self.steps * (1 / MEMORY))
        self.bias_direction = self._bias_direction()
        gain = self._precondition(x, cython.address(self.energy[0]), self.direction, s)
        self.gain, self.aimed_at = gain + self.bias_direction, self.t
        return self._size(x, leaves, s, slack)

    def rehearse(
        self, x: SparseVector, leaves: Leaves, scores: Scores, truth: int, s: float
    ) -> None:
        """After a step without the leaves, move them alone as they would have moved in it."""
        if self.shrinks:
            _shrink(leaves.weights, self.shrinkage)
        slack = _slack(scores, truth)
        if slack > 0:
            if self.aimed_at != self.t - 1:
                self.gain = self._bias_direction()
            size = self._size(x, leaves, s, slack)
            _move(leaves.weights, scores, truth, size, leaves.direction, 0)

    def _bias_direction(self) -> float:
        size = BIAS_SIZE / (1 + max(0.0, self.blend.usual_lead) / STEADY_LEAD)
        return _decayed(size * size, self.steps + LEAST_ENERGY, self.power)

    def _precondition(
        self, x: SparseVector, energy: Any, direction: SparseVector, s: float
    ) -> float:
        """Add x² to the C array `energy`, fill `direction`, and return its product with x."""
        dense, power = x.dense, self.power
        direction.follow(x)
        rate_of_fading, least = 1 / MEMORY, LEAST_ENERGY
        for k in range(x.size):
            slot, value = k if dense else x.slots[k], x.values[k]
            fading = rate_of_fading if value else 0.0
            energy[slot] += s * (value * value - fading * energy[slot])
            direction.values[k] = energy[slot] + least
        for k in range(x.size):
            direction.values[k] = x.values[k] * _roughly_decayed(direction.values[k], power)
        return inner(cython.address(x.values[0]), cython.address(direction.values[0]), x.size)

    def _size(self, x: SparseVector, leaves: Leaves | None, s: float, slack: float) -> float:
        values = cython.address(x.values[0])
        square, gain = 1 + inner(values, values, x.size), self.gain
        if leaves is not None:
            energy = cython.address(leaves.energy[0])
            gain += self._precondition(leaves.row, energy, leaves.direction, s)
            square += leaves.row.size * leaves.size * leaves.size
        rate = self.boost * self.learning_rate * self.pace
        return s * min(rate / sqrt(square), slack / gain)

    def temper(self, s: float, times: float) -> float:
        """Steps already go as far as the margin, so a heavy sample makes the others lighter."""
        remembered = self.heaviest * (1 - times / WEIGHT_MEMORY)
        self.heaviest = max(s, min(remembered, MOST_OUTWEIGHED * s))
        return 1.0 if s == self.heaviest else s / self.heaviest

    def make_room(self, width: int) -> None:
        if width > len(self.energy):
            self.energy = grown(self.energy, width)

    def expect(self, x: SparseVector) -> None:
        x.prefetch_from(cython.address(self.energy[0]))

    def reached(
        self, base: Any, weights: list[Weights], base_weights: list[Weights], width: int
    ) -> NDArray[np.bool_]:
        reached: NDArray[np.bool_] = padded(self.energy, width) != padded(base.energy, width)
        return reached

    def merge(self, base: Any, parts: Parts, alignments: list[Alignment], width: int) -> None:
        Step.merge(self, base, parts, alignments, width)
        self.steps, self.heaviest = parts.mean("steps"), parts.mean("heaviest")
        energy = SlotMean(width)
        for part, (slots, says, _, _) in zip(parts, alignments, strict=True):
            energy.add(slots, padded(part.energy, len(slots)), says)
        self.energy = energy.result()
