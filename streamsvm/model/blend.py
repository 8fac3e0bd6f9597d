"""How far the answer leans from the latest weights to their average, and how far back that reaches.

The average is the better answer on a steady stream, and much the worse on one that drifts. So the
adaptive step lets recent mistakes decide both.
"""

import cython

from streamsvm.store.merging import Parts

if not cython.compiled:
    from streamsvm.model.scores import Scores

POWER = 2.0  # the average weighs the iterate of age t by about t**(POWER − 1)

LEAST_SHARE = 0.2
FULL_LEAD = 16.0  # with this many mistakes fewer, the average answers alone
HANDICAP = 1.05  # on the latest weights, whose edge is lost when labels come late
MEMORY = 10_000.0  # samples that the lead is counted over

MATURE, OLDEST = 1000.0, 30_000.0  # the ages between which the probe steers
PROBE = 0.25  # how far the probe lies from the average towards the latest weights
AGE_RATE = 0.05

ALLOWANCE = 0.3  # extra mistakes a sample that the average may make...
STALE = 10.0  # ...and how many beyond that show a sudden drift


class Blend:
    STORED = "age lead staleness"

    def __init__(self, averaged: bool, adaptive: bool, many: bool) -> None:
        self.averaged = averaged
        self.adaptive = adaptive
        self.age = self.lead = self.staleness = 0.0
        self.probe = Scores(many)

    def share(self) -> float:
        """The average's share of the answer."""
        if self.averaged and self.adaptive:
            return min(1.0, max(LEAST_SHARE, self.lead / FULL_LEAD))
        return self.averaged

    def update(self, latest: Scores, mean: Scores, truth: int, s: float) -> float:
        """Judge both on a sample, and return the share of the average that the new iterate gets."""
        self.age += 1
        if self.adaptive:
            self.probe.mix(mean, latest, PROBE)
            self._judge(
                s * (latest.margin(truth) <= 0),
                s * (mean.margin(truth) <= 0),
                s * (self.probe.margin(truth) <= 0),
            )
        return POWER / (self.age + POWER)

    def _judge(self, latest: float, mean: float, probe: float) -> None:
        """Each argument is the sample's weight if those scores were wrong, else 0."""
        self.lead += HANDICAP * latest - mean - self.lead * (1 / MEMORY)
        if self.age > MATURE:  # gradual drift: reach less far back while fresher weights do better
            self.age = min(OLDEST, max(MATURE, self.age * (1 - AGE_RATE * (mean - probe))))
        self.staleness = max(0.0, self.staleness + mean - latest - ALLOWANCE)
        if self.staleness > STALE:  # sudden drift: start the average again
            self.age, self.staleness = POWER, 0.0
            self.lead = min(FULL_LEAD, max(-FULL_LEAD, self.lead))

    def merge(self, parts: Parts) -> None:
        self.age, self.lead = parts.mean("age"), parts.mean("lead")
        self.staleness = parts.mean("staleness")
