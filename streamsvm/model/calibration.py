"""From scores to probabilities: a logistic curve through ½ at score 0, with a learned slope on
each side. With many classes, a softmax with one learned slope.

While a class is rare, the curve has one slope and an `offset`, which the learner adds to the score.
"""

import math

import cython
import numpy as np

from streamsvm.store.merging import Parts

if not cython.compiled:
    from math import exp

    from streamsvm.model.scores import Scores

MEMORY = 1000.0  # samples that a slope is taken from
RARE_MEMORY = 400.0  # the same while a class is rare, in samples as the step weighs them
LEAST_RARE_SLOPE = 0.25  # or the offset that makes up for it would have no bound
OFFSET_FADING = 0.01  # for each sample, once no class is rare
JUST_OVER_HALF = math.nextafter(0.5, 1)


class Calibration:
    STORED = "slopes curvatures offset moments"

    def __init__(self, many: bool) -> None:
        self.slopes = np.ones(2)
        self.curvatures = np.zeros(2)
        self.offset = 0.0
        self.moments = np.zeros(3)
        """Fading sums of the loss's curvature, times the score before its offset to 0, 1 and 2."""
        self.probabilities = Scores(many)

    def apply(self, scores: Scores) -> float:
        """Set `probabilities`. Returns the positive class's; with many, the likeliest one's."""
        p = self.probabilities
        p.size = scores.size
        if not scores.many:
            score = scores.values[0]
            side = score > 0
            chance = 1 / (1 + exp(min(-self.slopes[side] * score, 700.0)))
            # However small, a positive score must give the likelier class.
            p.values[0] = max(chance, side * JUST_OVER_HALF)
            return float(p.values[0])
        if scores.size == 0:
            return 0.0
        highest, total = scores.values[scores.guess()], 0.0
        for k in range(p.size):
            p.values[k] = exp(self.slopes[0] * (scores.values[k] - highest))
            total += p.values[k]
        for k in range(p.size):
            p.values[k] /= total
        return 1 / total

    def update(self, scores: Scores, truth: int, s: float) -> None:
        """One Newton step on the log loss of the scores that were last applied."""
        p = self.probabilities
        if scores.many:
            side, mean, curvature = 0, 0.0, 0.0
            for k in range(p.size):
                mean += p.values[k] * scores.values[k]
            for k in range(p.size):
                curvature += p.values[k] * (scores.values[k] - mean) ** 2
            gradient = scores.values[truth] - mean
        else:
            score, chance = scores.values[0], p.values[0]
            side = score > 0
            gradient, curvature = (truth - chance) * score, chance * (1 - chance) * score * score
        self.curvatures[side] += s * curvature - self.curvatures[side] * (1 / MEMORY)
        slope = self.slopes[side]
        change = s * gradient / (self.curvatures[side] + 1)
        change = min(slope / 2, max(-slope / 2, change))  # no single sample upsets it
        self.slopes[side] = min(100.0, max(1e-100, slope + change))
        self.offset *= 1 - OFFSET_FADING

    def update_rare(self, scores: Scores, truth: int, s: float, weighed: float) -> None:
        """The same step, on the slope and the intercept of the log odds together."""
        chance, score = self.probabilities.values[0], scores.values[0] - self.offset
        curvature, keep = s * chance * (1 - chance), 1 - weighed * (1 / RARE_MEMORY)
        self.moments[0] = keep * self.moments[0] + curvature
        self.moments[1] = keep * self.moments[1] + curvature * score
        self.moments[2] = keep * self.moments[2] + curvature * score * score
        plain, mixed, squared = self.moments[0] + 1, self.moments[1], self.moments[2] + 1
        size = s * (truth - chance) / (plain * squared - mixed * mixed)

        slope = self.slopes[0]
        intercept = slope * self.offset + min(1.0, max(-1.0, size * (squared - mixed * score)))
        slope += min(slope / 2, max(-slope / 2, size * (plain * score - mixed)))
        self.slopes[0] = self.slopes[1] = min(100.0, max(LEAST_RARE_SLOPE, slope))
        self.offset = intercept / self.slopes[0]

    def slope(self, scores: Scores) -> float:
        """What turns the margin of these scores into log odds."""
        return float(self.slopes[not scores.many and scores.values[0] > 0])

    def merge(self, parts: Parts) -> None:
        self.slopes, self.curvatures = parts.mean("slopes"), parts.mean("curvatures")
        self.offset, self.moments = parts.mean("offset"), parts.mean("moments")
