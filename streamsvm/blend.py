"""How far the answer leans from the latest weights towards their average.

The average is the better answer on a steady stream, and much the worse on one that drifts.
"""

POWER = 3.0  # the average weighs the iterate of step t by about t**POWER...
MEMORY = 10_000.0  # ...and reaches back no further than about this many samples
LEAST_SHARE = 0.25
FULL_LEAD = 4.0  # with this many mistakes fewer, the average answers alone
MOST_LEAD = 32.0
BEHIND = 16.0  # with this many more, it has gone stale...
YOUNG = 100.0  # ...and is taken back to this age


class Blend:
    STORED = "age lead"

    def __init__(self, averaged: bool, adaptive: bool) -> None:
        self.averaged = averaged
        self.adaptive = adaptive
        self.age = 0.0
        self.lead = 0.0
        """Mistakes that the average has lately made fewer than the latest weights."""

    def share(self) -> float:
        """The average's share of the answer."""
        if self.averaged and self.adaptive:
            return min(1.0, max(LEAST_SHARE, self.lead / FULL_LEAD))
        return self.averaged

    def update(self, latest_margin: float, mean_margin: float, s: float) -> float:
        """Judge both on a sample, and return the share of the average that the new iterate gets."""
        self.age += 1
        if self.adaptive:
            self.lead += s * ((latest_margin <= 0) - (mean_margin <= 0))
            self.lead = min(self.lead, MOST_LEAD)
            if self.lead <= -BEHIND:
                self.age, self.lead = min(self.age, YOUNG), 0.0
        return max(POWER / (self.age + POWER), 1 / MEMORY)
