"""Whether one model answers the same samples better than another, beyond chance.

People look at a comparison again and again, and would sooner or later see an ordinary test come
out significant. So the p-value here holds however often it is looked at. With S the sum of the
differences and V the sum of their squares,

    evidence = sqrt(PRIOR / (PRIOR + V)) · exp(S² / (2 (PRIOR + V)))

reaches 1/p at any time with a chance of at most p, if each difference is as likely to have either
sign. It is the normal mixture of Robbins, normalised by V.
"""

import math
from typing import Any

import cython

from streamsvm.metrics.summary import Lead

if not cython.compiled:
    from math import log

    from streamsvm.metrics.ranking import LEAST_CHANCE

PRIOR = 20.0  # the test is keenest after about ten times this many disagreements
SIGNIFICANCE = 0.05


def _chance_of(truth: int, probability: float) -> float:
    return max(probability if truth == 1 else 1 - probability, LEAST_CHANCE)


class Differences:
    """Of the champion's loss less the challenger's, one for each sample."""

    STORED = "total squares"

    def __init__(self) -> None:
        self.total = self.squares = 0.0

    def add(self, difference: float, times: int) -> None:
        self.total += times * difference
        self.squares += times * difference * difference

    def lead(self, samples: int) -> Lead:
        spread = PRIOR + self.squares
        log_evidence = self.total**2 / (2 * spread) + math.log(PRIOR / spread) / 2
        p_value = math.exp(-max(log_evidence, 0.0))
        side = "ahead" if self.total > 0 else "behind"
        verdict: Any = side if p_value < SIGNIFICANCE else "undecided"
        return Lead(lead=self.total / samples, p_value=p_value, verdict=verdict)


class Comparison:
    """A challenger's answers against the champion's."""

    STORED = "samples errors log_losses"

    def __init__(self, many: bool) -> None:
        self.many = many
        self.samples = 0
        self.errors, self.log_losses = Differences(), Differences()

    def count_answers(self, champion_errs: bool, challenger_errs: bool, times: int) -> None:
        """`times` is 1, or -1 to take a sample back."""
        self.samples += times
        self.errors.add(champion_errs - challenger_errs, times)

    def count_probabilities(
        self, truth: int, champion: float, challenger: float, times: int
    ) -> None:
        if not self.many:
            ratio = _chance_of(truth, challenger) / _chance_of(truth, champion)
            self.log_losses.add(log(ratio), times)

    def figures(self) -> dict[str, Any]:
        samples = self.samples
        return {
            "compared": samples,
            "accuracy_lead": self.errors.lead(samples) if samples else None,
            "log_loss_lead": self.log_losses.lead(samples) if samples and not self.many else None,
        }
