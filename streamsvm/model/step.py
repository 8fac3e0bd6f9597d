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
    from streamsvm.model.scores import Scores
    from streamsvm.model.weights import Weights

BOOST = 8.0  # a step that stops at the margin can afford a high rate...
POLY_BOOST = 2.0  # ...but less so on products, whose tails are heavy
BIAS_SIZE = 2.0  # b moves as would the weight of a constant feature of this size
LEAST_ENERGY = 0.25  # bounds a feature's first rate
MOST_OUTWEIGHED = 1000.0  # or one absurd sample weight would mute all that follow
MEMORY = 1000.0  # steps that a feature's rate remembers, so that it levels off above 0


def _decayed(rate: float, t: float, power: float) -> float:
    return rate / (sqrt(t) if power == 0.5 else pow(t, power))


def _roughly_decayed(energy: float, power: float) -> float:
    """In single precision, which is plenty for a feature's rate and four times as fast."""
    root = sqrtf(energy) if power == 0.5 else powf(energy, power)
    return 1 / root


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
        self.learning_rate = parameters.learning_rate
        self.power = parameters.power
        self.l2 = parameters.l2 or 0.0
        self.C = parameters.C or 0.0
        self.t = 0
        self.direction = SparseVector()
        self.bias_direction = 1.0

    def take(
        self, weights: list[Weights], x: SparseVector, scores: Scores, truth: int, s: float
    ) -> None:
        margin = scores.margin(truth)
        penalty = 1 / (self.C * (self.t + 1)) if self.C else self.l2

        if penalty:
            factor = max(0.0, 1 - self.rate() * penalty)
            for w in weights:
                w.shrink(factor)

        if margin < 1 and scores.many:
            size = self._aim(x, s, (1 - margin) / 2)
            gains, loses = weights[truth], weights[scores.top(truth)]
            gains.add(size, self.direction, self.bias_direction)
            loses.add(-size, self.direction, self.bias_direction)
        elif margin < 1:
            size = self._aim(x, s, 1 - margin)
            w = weights[0]
            w.add(size * (2 * truth - 1), self.direction, self.bias_direction)
        self.t += 1

    def rate(self) -> float:
        """η for the next sample."""
        return _decayed(self.learning_rate, self.t + 1, self.power)

    def _aim(self, x: SparseVector, s: float, slack: float) -> float:
        """Set the direction of the step, and return its size."""
        self.direction = x
        return self.rate() * s

    def temper(self, s: float) -> float:
        """A sample's weight as the step uses it."""
        return s

    def shrinks(self) -> bool:
        return self.C > 0 or self.l2 > 0

    def make_room(self, width: int) -> None:
        """Make room for this many weights."""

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
    - The size is divided by the row's length, and cut short where the margin reaches 1.
    """

    STORED = "t energy steps heaviest"

    def __init__(self, parameters: Parameters) -> None:
        Step.__init__(self, parameters)
        self.boost = POLY_BOOST if parameters.kernel == "poly" else BOOST
        self.energy = np.zeros(1)
        self.steps = 0.0
        """The energy of b: a fading count of the steps."""
        self.heaviest = 0.0

    def rate(self) -> float:
        return _decayed(self.learning_rate, self.steps + 1, self.power)

    def _aim(self, x: SparseVector, s: float, slack: float) -> float:
        direction, dense, power = self.direction, x.dense, self.power
        direction.follow(x)
        rate_of_fading, least = 1 / MEMORY, LEAST_ENERGY
        for k in range(x.size):
            slot, value = k if dense else x.slots[k], x.values[k]
            fading = rate_of_fading if value else 0.0
            self.energy[slot] += s * (value * value - fading * self.energy[slot])
            direction.values[k] = self.energy[slot] + least
        for k in range(x.size):
            direction.values[k] = x.values[k] * _roughly_decayed(direction.values[k], power)
        self.steps += s * (1 - self.steps * rate_of_fading)
        self.bias_direction = _decayed(BIAS_SIZE * BIAS_SIZE, self.steps + LEAST_ENERGY, power)

        values, moves = cython.address(x.values[0]), cython.address(direction.values[0])
        length = sqrt(1 + inner(values, values, x.size))
        gain = inner(values, moves, x.size) + self.bias_direction  # in margin, for a size of 1
        return s * min(self.boost * self.learning_rate / length, slack / gain)

    def temper(self, s: float) -> float:
        """Steps already go as far as the margin, so a heavy sample makes the others lighter."""
        self.heaviest = max(s, min(self.heaviest * (1 - 1 / MEMORY), MOST_OUTWEIGHED * s))
        return 1.0 if s == self.heaviest else s / self.heaviest

    def make_room(self, width: int) -> None:
        if width > len(self.energy):
            self.energy = grown(self.energy, width)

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
