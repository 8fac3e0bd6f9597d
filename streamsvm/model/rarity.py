"""Learning a rare class.

Where one class is nowhere the majority, hinge loss is least at w = 0, and such a score ranks
nothing. So the step weighs the common class down, and calibration undoes that by an offset.
"""

import numpy as np

from streamsvm.store.merging import Parts

ODDS = 6.0  # the common class is weighed down until it outweighs the other by no more than this
PRIOR = 10.0  # samples that the rare class is taken to have, so that a first run proves nothing
MEMORY = 10_000.0  # samples, as they are weighed, that the counts are taken from


class Rarity:
    STORED = "counts"

    def __init__(self) -> None:
        self.counts = np.zeros(2)
        self.restored()

    def restored(self) -> None:
        self.rare_class = self._rare_class()
        """The class for whose sake the other is being weighed down, or -1."""

    def weigh(self, truth: int, s: float) -> float:
        """Count a sample of weight s, and return the factor on that weight."""
        most = ODDS * (self.counts[1 - truth] + PRIOR)
        factor = 1.0 if self.counts[truth] <= most else most / self.counts[truth]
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
