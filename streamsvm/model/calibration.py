"""From scores to probabilities: a logistic curve through ½ at score 0. Hinge loss crowds the scores
around ±1, so on each side the log odds have three learned slopes: up to KNEE, from there to the
margin, and beyond. With many classes, a softmax with one learned slope.

While a class is rare, the curve has one slope and an `offset`, which the learner adds to the score.
"""

import math

import cython
import numpy as np

from streamsvm.store.merging import Parts

if not cython.compiled:
    from math import copysign, exp, fabs, sqrt

    from streamsvm.model.scores import Scores

KNEE = 0.3
MEMORY = 250.0  # samples that a slope is taken from
DAMPING = 0.3  # added to a curvature, which is 0 at first
FLATTEST = 0.05  # the least log odds of a usual score, as a slope that got near 0 would stay there
RARE_MEMORY = 1500.0  # samples, as the step weighs them, that count while a class is rare...
RARE_CURVATURE = 100.0  # ...or as many as give this curvature, so that a wrong start is soon past
LEAST_RARE_SLOPE = 0.25  # or the offset that makes up for it would have no bound
OFFSET_FADING = 0.01  # for each sample, once no class is rare
JUST_OVER_HALF = math.nextafter(0.5, 1)


class Calibration:
    STORED = "slopes curvatures offset moments"

    def __init__(self, many: bool) -> None:
        self.slopes = np.ones(6)
        """For each of the three stretches, the slope below 0 and the one above."""
        self.curvatures = np.zeros(6)
        self.offset = 0.0
        self.moments = np.zeros(3)
        """Fading sums of the loss's curvature, times the score before its offset to 0, 1 and 2."""
        self.probabilities = Scores(many)

    def apply(self, scores: Scores) -> float:
        """Set `probabilities`. Returns the positive class's; with many, the likeliest one's."""
        self.probabilities.size = scores.size
        if scores.many:
            return self._softmax(scores) if scores.size else 0.0
        chance = 1 / (1 + exp(min(-self._log_odds(scores.headline), 700.0)))
        chance = max(chance, scores.best * JUST_OVER_HALF)  # however small a positive score is
        self.probabilities.values[0] = chance
        return chance

    def _softmax(self, scores: Scores) -> float:
        p, highest, total = self.probabilities, scores.headline, 0.0
        for k in range(p.size):
            p.values[k] = exp(self.slopes[0] * (scores.values[k] - highest))
            total += p.values[k]
        for k in range(p.size):
            p.values[k] /= total
        return 1 / total

    def _log_odds(self, score: float) -> float:
        side, size = score > 0, fabs(score)
        near, inside = min(size, KNEE), min(size, 1.0)
        log_odds = self.slopes[side] * near + self.slopes[2 + side] * (inside - near)
        return copysign(log_odds + self.slopes[4 + side] * (size - inside), score)

    def update(self, scores: Scores, truth: int, s: float) -> None:
        """One Newton step on the log loss of the scores that were last applied."""
        p = self.probabilities
        if scores.many:
            mean, curvature = 0.0, 0.0
            for k in range(p.size):
                mean += p.values[k] * scores.values[k]
            for k in range(p.size):
                curvature += p.values[k] * (scores.values[k] - mean) ** 2
            self._tilt(0, self._newton(0, s * (scores.values[truth] - mean), s * curvature))
        else:
            score, chance = scores.values[0], p.values[0]
            miss = (truth - chance) if score > 0 else (chance - truth)
            self._update_side(score > 0, fabs(score), s * miss, s * chance * (1 - chance))
        self.offset *= 1 - OFFSET_FADING

    def _update_side(self, side: int, size: float, miss: float, variance: float) -> None:
        """The steps are on the heights at the knee and at the margin. Unlike the slopes between
        them, those hardly depend on each other."""
        near, inside = min(size, KNEE), min(size, 1.0)
        of_margin = (inside - near) / (1 - KNEE)
        of_knee, beyond = near / KNEE - of_margin, size - inside
        knee = self._newton(side, miss * of_knee, variance * of_knee * of_knee)
        margin = self._newton(2 + side, miss * of_margin, variance * of_margin * of_margin)
        # A slope may refuse a part of its change. The two heights must then move together.
        rise = margin - KNEE * self._tilt(side, knee / KNEE)
        refused = rise - (1 - KNEE) * self._tilt(2 + side, rise / (1 - KNEE))
        both = self.curvatures[2 + side] + self.curvatures[side] + DAMPING
        self._tilt(side, self.curvatures[2 + side] / both * refused / KNEE)
        self._tilt(4 + side, self._newton(4 + side, miss * beyond, variance * beyond * beyond))

    def _newton(self, k: int, gradient: float, curvature: float) -> float:
        self.curvatures[k] += curvature - self.curvatures[k] * (1 / MEMORY)
        return gradient / (float(self.curvatures[k]) + DAMPING)

    def _tilt(self, k: int, change: float) -> float:
        """Returns the change that was made."""
        slope: float = self.slopes[k]
        change = min(slope / 2, max(-slope / 2, change))  # no single sample upsets it
        least = FLATTEST / sqrt(1 + self.curvatures[k] * (4 / MEMORY))
        self.slopes[k] = min(100.0, max(least, slope + change))
        return float(self.slopes[k]) - slope

    def update_rare(self, scores: Scores, truth: int, s: float, weighed: float) -> None:
        """The same step, on the slope and the intercept of the log odds together."""
        chance, score = self.probabilities.values[0], scores.values[0] - self.offset
        curvature = s * chance * (1 - chance)
        keep = 1 - weighed * (1 / RARE_MEMORY) - curvature * (1 / RARE_CURVATURE)
        self.moments[0] = keep * self.moments[0] + curvature
        self.moments[1] = keep * self.moments[1] + curvature * score
        self.moments[2] = keep * self.moments[2] + curvature * score * score
        plain, mixed, squared = self.moments[0] + 1, self.moments[1], self.moments[2] + 1
        miss, old_slope = s * (truth - chance), self.slopes[0]
        change = miss * (plain * score - mixed) / (plain * squared - mixed * mixed)
        slope = old_slope + min(old_slope / 2, max(-old_slope / 2, change))
        slope = min(100.0, max(LEAST_RARE_SLOPE, slope))
        # The intercept makes up only for the change that the slope's bounds have let through.
        lift = (miss - mixed * (slope - old_slope)) / plain
        intercept = old_slope * self.offset + min(1.0, max(-1.0, lift))
        for k in range(len(self.slopes)):
            self.slopes[k] = slope
        self.offset = intercept / self.slopes[0]

    def slope(self, scores: Scores) -> float:
        """What turns the margin of these scores into log odds."""
        if scores.many or scores.values[0] == 0:
            return float(self.slopes[0])
        return self._log_odds(scores.values[0]) / float(scores.values[0])

    def merge(self, parts: Parts) -> None:
        self.slopes, self.curvatures = parts.mean("slopes"), parts.mean("curvatures")
        self.offset, self.moments = parts.mean("offset"), parts.mean("moments")
