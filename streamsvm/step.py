"""The learning rule: one subgradient step a sample on the soft-margin SVM objective,

λ/2·‖w‖² + mean of s·max(0, 1 − y·(w·x + b)),    where λ is `l2`, or 1/(C·t).
"""

import cython
import numpy as np

from streamsvm.row import grown
from streamsvm.settings import Parameters

if not cython.compiled:
    from math import pow, sqrt

    from streamsvm.row import Row
    from streamsvm.scores import Scores
    from streamsvm.weights import Weights

BOOST = 8.0  # a step that stops at the margin can afford a high rate...
POLY_BOOST = 2.0  # ...but less so on products, whose tails are heavy
BIAS_SIZE = 2.0  # b moves as would the weight of a constant feature of this size
LEAST_ENERGY = 0.25
MEMORY = 1000.0  # steps that a feature's rate remembers, so that it levels off above 0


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
        self.direction = Row()
        self.bias_direction = 1.0

    def take(self, weights: list[Weights], x: Row, scores: Scores, truth: int, s: float) -> None:
        margin = scores.margin(truth)
        eta = self.rate()
        self.t += 1
        penalty = 1 / (self.C * self.t) if self.C else self.l2

        if penalty:
            for w in weights:
                w.shrink(max(0.0, 1 - eta * penalty))

        if margin < 1 and scores.many:
            size = self._aim(x, s, eta, (1 - margin) / 2)
            gains, loses = weights[truth], weights[scores.top(truth)]
            gains.add(size, self.direction, self.bias_direction)
            loses.add(-size, self.direction, self.bias_direction)
        elif margin < 1:
            size = self._aim(x, s, eta, 1 - margin)
            w = weights[0]
            w.add(size if truth else -size, self.direction, self.bias_direction)

    def rate(self) -> float:
        """η for the next sample."""
        return self.learning_rate * self._decay(self.t + 1)

    def _decay(self, t: float) -> float:
        return 1 / sqrt(t) if self.power == 0.5 else pow(t, -self.power)

    def _aim(self, x: Row, s: float, eta: float, slack: float) -> float:
        """Set the direction of the step, and return its size."""
        self.direction = x
        return eta * s

    def temper(self, s: float) -> float:
        """A sample's weight as the step uses it."""
        return s

    def fit(self, width: int) -> None:
        """Make room for this many weights."""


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
        self.heaviest = 0.0

    def rate(self) -> float:
        return self.learning_rate * self._decay(self.steps + 1)

    def _aim(self, x: Row, s: float, eta: float, slack: float) -> float:
        self.steps += s * (1 - self.steps / MEMORY)
        self.bias_direction = BIAS_SIZE**2 * self._decay(self.steps + LEAST_ENERGY)
        gain, square = self.bias_direction, 1.0
        direction = self.direction
        direction.size = 0
        direction.reserve(x.size)
        for k in range(x.size):
            slot, value = x.slots[k], x.values[k]
            if value != 0:
                self.energy[slot] += s * (value * value - self.energy[slot] / MEMORY)
                move = value * self._decay(self.energy[slot] + LEAST_ENERGY)
                direction.slots[direction.size] = slot
                direction.values[direction.size] = move
                direction.size += 1
                gain += move * value
                square += value * value
        return s * min(self.boost * self.learning_rate / sqrt(square), slack / gain)

    def temper(self, s: float) -> float:
        """Steps already go as far as the margin, so a heavy sample makes the others lighter."""
        self.heaviest = max(s, self.heaviest * (1 - 1e-4))
        return s / self.heaviest

    def fit(self, width: int) -> None:
        if width > len(self.energy):
            self.energy = grown(self.energy, width)
