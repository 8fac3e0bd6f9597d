"""Learning a rare class.

Where one class is nowhere the majority, hinge loss is least at w = 0, and such a score ranks
nothing. So the step weighs the common class down, and calibration undoes that by an offset.
"""

import numpy as np

from streamsvm.store.merging import Parts

ODDS = 6.0  # a class is rare where the other outweighs it by more than this...
LEAST_ODDS = 2.0  # ...and the rarer it is, the nearer to this the other is weighed down
PRIOR = 10.0  # samples that the rare class is taken to have, so that a first run proves nothing
SURE = 100.0  # the same, in judging how far below ODDS to go
MEMORY = 10_000.0  # samples, as they are weighed, that the counts are taken from


class Rarity:
    STORED = "counts"

    def __init__(self) -> None:
        self.counts = np.zeros(2)
        self.restored()

    def restored(self) -> None:
        self.rare_class = self._rare_class()
        """The class for whose sake the other is being weighed down, or -1."""

    def weigh(self, truth: int, s: float, is_false_alarm: bool) -> float:
        """Count a sample of weight s, and return the factor on that weight.

        A false alarm is not weighed down. Those are few, and they show where exactly the rare class
        begins, if it has a region to itself.
        """
        factor = 1.0
        if self.rare_class == 1 - truth and not is_false_alarm:
            common, rare = self.counts[truth], self.counts[1 - truth]
            odds = min(ODDS, max(LEAST_ODDS, ODDS * ODDS * (rare + SURE) / common))
            factor = odds * (rare + PRIOR) / common
        keep = 1 - s * factor * (1 / MEMORY)
        self.counts[0] = keep * self.counts[0] + (1 - truth) * s
        self.counts[1] = keep * self.counts[1] + truth * s
        self.rare_class = self._rare_class()
        return factor

    def _rare_class(self) -> int:
        if self.counts[0] > ODDS * (self.counts[1] + PRIOR):
            return 1
        return 0 if self.counts[1] > ODDS * (self.counts[0] + PRIOR) else -1

    def merge(self, parts: Parts) -> None:
        self.counts = parts.mean("counts")
        self.restored()
