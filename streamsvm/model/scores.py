"""One row's scores: a single one with two classes, else one a class."""

import cython
import numpy as np

from streamsvm.model.labels import MAX_CLASSES

if not cython.compiled:
    from math import inf as INFINITY


class Scores:
    def __init__(self, many: bool) -> None:
        self.many = many
        self.values = np.zeros(MAX_CLASSES if many else 1)
        self.size = 0
        self.best, self.headline = -1, 0.0
        """After `mix`: the class that wins, or -1, and the one score that stands for them all.
        With many classes, that is the winner's."""

    def as_list(self) -> list[float]:
        return [self.values[k] for k in range(self.size)]

    def assign(self, values: list[float]) -> None:
        self.size = len(values)
        for k in range(self.size):
            self.values[k] = values[k]

    def copy(self, other: "Scores") -> None:
        self.size = other.size
        for k in range(self.size):
            self.values[k] = other.values[k]

    def mix(self, start: "Scores", end: "Scores", share: float, offset: float) -> None:
        """Become the scores at `share` of the way from `start` to `end`, plus the offset."""
        self.size = start.size
        for k in range(self.size if self.many else 1):  # the compiler makes no loop of the latter
            self.values[k] = (1 - share) * start.values[k] + share * end.values[k] + offset
        if self.many:
            self.best = self.top(-1)
            self.headline = self.values[self.best] if self.size else 0.0
        else:
            self.best, self.headline = self.values[0] > 0, self.values[0]

    def top(self, apart_from: int) -> int:
        """The class with the highest score, the first among equals; -1 if there is none."""
        best = -1
        for k in range(self.size):
            if k != apart_from and (best < 0 or self.values[k] > self.values[best]):
                best = k
        return best

    def lesser_margin(self, other: "Scores", truth: int) -> float:
        return min(self.margin(truth), other.margin(truth))

    def margin(self, truth: int) -> float:
        """y·f(x); with many classes, the true class's lead over its top rival."""
        if not self.many:
            return float(self.values[0]) * (2 * truth - 1)
        return self._lead(truth)

    def _lead(self, truth: int) -> float:
        rival = self.top(truth)
        if rival < 0:
            return INFINITY
        if truth >= self.size:  # a class that was not known yet cannot have been right
            return min(0.0, -self.values[rival])
        return float(self.values[truth] - self.values[rival])
