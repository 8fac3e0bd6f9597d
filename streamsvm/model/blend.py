"""How far the answer leans from the latest weights to their average, and how fast to learn.

The average is the better answer on a steady stream, and much the worse on one that drifts. So the
adaptive step judges both, by the scores that were served. Fresh scores would flatter weights that
only copy the last label, which is of no use where labels come late.
"""

import cython

from streamsvm.store.merging import Parts

if not cython.compiled:
    from math import exp, sqrt

PLAIN_POWER, POWER = 2.0, 1.5  # the average weighs the iterate of age t by about t**(POWER − 1)
OLDEST = 30_000.0  # the age after which it forgets at an even pace...
SHORTEST = 1000.0  # ...or that of this many samples, while it has no part in the answer

LEAD_RATE = 0.4  # how far one sample's log loss can move the lead...
MISTAKE_RATE = 0.1  # ...and one mistake
LEAST_SPREAD = 0.1
LONGEST_LEAD = 4.0
MEMORY = 3000.0  # samples that the lead is counted over
CERTAIN = 6.0  # log odds beyond which a sample has nothing to tell

ALLOWANCE = 0.3  # extra mistakes a sample that the average may make...
STALE = 10.0  # ...and how many beyond that show a sudden drift

ERROR_MEMORY = 1000.0
STEADY_BRAKE = 1.75  # the rate falls by e to this power if the average answers alone...
NOISE_BRAKE = 3.0  # ...and to this power times the error
FEW_ERRORS = 0.002

BURST_MEMORY = 16.0  # samples
COLLAPSE = 0.4  # how far their error must exceed the usual, on a steady stream...
HASTE = 30.0  # ...for the rate to rise by this times the excess


def _rough_exp(x: float) -> float:
    """(1 + x/64)⁶⁴, which is near enough for a gradient, and several times as fast."""
    power = max(0.0, 1 + x * (1 / 64.0))
    for _ in range(6):
        power *= power
    return power


class Blend:
    """Samples are counted by their weight."""

    STORED = "age share pace lead usual_lead spread lead_gain staleness error fresh_error burst"

    def __init__(self, averaged: bool, adaptive: bool) -> None:
        self.averaged = averaged
        self.adaptive = adaptive
        self.share = 0.5 if averaged and adaptive else float(averaged)
        """The average's share of the answer."""
        self.lead = self.usual_lead = self.spread = 0.0
        """That share's log odds, their mean, and the fading sum of squares of what moved them."""
        self.lead_gain = 1 / sqrt(LEAST_SPREAD)
        """What that sum makes of a gradient."""
        self.pace = exp(-STEADY_BRAKE * self.share) if adaptive else 1.0
        """A factor on the rate."""
        self.age = self.staleness = 0.0
        self.error = self.fresh_error = 0.0
        """The recent error of the answers served, and of those given once the label was there."""
        self.burst = 0.0
        """The error of the last few."""

    def count(self, is_wrong: bool, is_wrong_now: bool, s: float) -> None:
        self.error += (is_wrong - self.error) * s * (1 / ERROR_MEMORY)
        self.burst += (is_wrong_now - self.burst) * s * (1 / BURST_MEMORY)
        self.fresh_error += (is_wrong_now - self.fresh_error) * s * (1 / ERROR_MEMORY)

    def judge(
        self, latest: float, mean: float, log_odds: float, slope: float, given: float, s: float
    ) -> None:
        """Take a sample's margins by both weights, and the `log_odds` that their blend gave the
        truth. Its weight is s for the step, and was `given` before a rare class was helped."""
        extra_mistakes = s * ((mean <= 0) - (latest <= 0))
        self.staleness = max(0.0, self.staleness + extra_mistakes - s * ALLOWANCE)
        if self.staleness > STALE:  # sudden drift: start the average again, with its good name
            self.age, self.staleness = POWER, 0.0
            self.lead = max(self.lead, self.usual_lead)
            if self._was_steady():  # so the latest mistakes are no noise
                self.error = self.fresh_error = 0.0

        keep = 1 - s * (1 / MEMORY)
        self.usual_lead += (self.lead - self.usual_lead) * (1 - keep)
        self.lead *= keep
        self.spread *= keep
        if log_odds < CERTAIN:  # exponentiated gradient, scaled by its own recent size
            gradient = given * slope * (mean - latest) / (1 + _rough_exp(log_odds))
            self.spread += self.share * (1 - self.share) * gradient * gradient
            move = min(1.0, max(-1.0, gradient * self.lead_gain))
            self.lead += LEAD_RATE * move - MISTAKE_RATE * extra_mistakes
            self.lead = min(LONGEST_LEAD, max(-LONGEST_LEAD, self.lead))

    def refresh(self) -> None:
        """Work out what follows from the figures above. That is slow, and now and then will do.

        Long steps do harm on a steady stream, on a noisy one, and where what they gain is gone by
        the time that the next answer is served.
        """
        if self.averaged:
            self.share = 1 / (1 + exp(-self.lead))
            self.lead_gain = 1 / sqrt(self.spread + LEAST_SPREAD)
        timeliness = min(1.0, (self.fresh_error + FEW_ERRORS) / (self.error + FEW_ERRORS))
        self.pace = (
            timeliness * timeliness * exp(-STEADY_BRAKE * self.share - NOISE_BRAKE * self.error)
        )
        if self._was_steady():
            self.pace *= 1 + HASTE * max(0.0, self.burst - self.fresh_error - COLLAPSE)

    def _was_steady(self) -> bool:
        return self.usual_lead > 1

    def advance(self, s: float) -> float:
        """Count a step, and return the share of the average that the new iterate gets."""
        if not self.adaptive:
            self.age += 1
            return PLAIN_POWER / (self.age + PLAIN_POWER)
        self.age = min(OLDEST, self.age + s)
        idle = (1 - self.share) * (1 - self.share)
        return s * max(POWER / (self.age + max(1.0, s) * POWER), idle * (1 / SHORTEST))

    def merge(self, parts: Parts) -> None:
        for name in self.STORED.split():
            setattr(self, name, parts.mean(name))
