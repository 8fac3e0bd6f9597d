"""Counts of how the scores did, over all samples and over the latest few."""

from typing import Any

import numpy as np

BINS = 10


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Counts:
    """What became of the records that were not learned."""

    STORED = "records unlabelled tombstones rejected drift_events"

    def __init__(self) -> None:
        self.records = self.unlabelled = self.tombstones = self.drift_events = 0
        self.rejected: dict[str, int] = {}

    def reject(self, reason: str) -> None:
        self.rejected[reason] = self.rejected.get(reason, 0) + 1


class Tally:
    """Whole-number counts, so that taking a sample out again is exact."""

    STORED = "confusion count beyond"

    def __init__(self) -> None:
        self.confusion = np.zeros((2, 2), np.longlong)
        self.count = 0
        self.beyond = 0

    def widen(self, classes: int) -> None:
        self.confusion = np.pad(self.confusion, (0, max(0, classes - len(self.confusion))))

    def add(self, truth: int, guess: int, beyond: bool, change: int) -> None:
        self.confusion[truth, guess] += change
        self.count += change
        self.beyond += beyond * change

    def figures(self, many: bool, hinge: float) -> dict[str, Any]:
        """Precision, recall and F1 are the positive class's, or means over the classes present."""
        right = commonest = precision = recall = f1 = actual = predicted = 0.0
        seen = 0
        for i in range(len(self.confusion)):
            actual = predicted = 0.0
            for j in range(len(self.confusion)):
                actual += self.confusion[i, j]
                predicted += self.confusion[j, i]
            hits = self.confusion[i, i]
            right += hits
            commonest = max(commonest, actual)
            if (many or i == 1) and actual + predicted:
                seen += 1
                precision += hits / max(predicted, 1)
                recall += hits / max(actual, 1)
                f1 += 2 * hits / (actual + predicted)
        return {
            "accuracy": _share(right, self.count),
            "baseline_accuracy": _share(commonest, self.count),
            "precision": _share(precision, seen if many or predicted else 0),
            "recall": _share(recall, seen if many or actual else 0),
            "f1": _share(f1, seen),
            "hinge_loss": _share(hinge, self.count),
            "zero_one_loss": _share(self.count - right, self.count),
            "beyond_margin": _share(self.beyond, self.count),
            "inside_margin": _share(right - self.beyond, self.count),
        }


class Metrics:
    """The window is a ring that is written in laps.

    Subtracting old hinge losses would let rounding pile up. So at the end of a lap each entry of
    `hinges` becomes the sum from there on: the part of that lap that is still in the window.
    """

    STORED = "overall rolling hinge lap_hinge bins at truths guesses beyonds hinges"

    def __init__(self, window: int, many: bool) -> None:
        self.many = many
        self.window = window
        self.overall = Tally()
        self.rolling = Tally()
        self.hinge = self.lap_hinge = 0.0
        self.at = 0
        self.truths = np.zeros(window, np.short)
        self.guesses = np.zeros(window, np.short)
        self.beyonds = np.zeros(window, np.byte)
        self.hinges = np.zeros(window)
        self.bins = np.zeros((BINS, 3))
        """For each tenth of probability: its samples, their probabilities, how many came true."""

    def count(self, truth: int, guess: int, margin: float, probability: float) -> None:
        if max(truth, guess) >= len(self.overall.confusion):
            self.overall.widen(max(truth, guess) + 1)
            self.rolling.widen(max(truth, guess) + 1)
        hinge, beyond = max(0.0, 1 - margin), margin >= 1
        self.overall.add(truth, guess, beyond, 1)
        self.hinge += hinge

        at = self.at
        if self.rolling.count == self.window:
            self.rolling.add(self.truths[at], self.guesses[at], self.beyonds[at], -1)
        self.rolling.add(truth, guess, beyond, 1)
        self.truths[at], self.guesses[at], self.beyonds[at] = truth, guess, beyond
        self.hinges[at] = hinge
        self.lap_hinge += hinge
        self.at += 1
        if self.at == self.window:
            for i in range(self.window - 2, -1, -1):
                self.hinges[i] += self.hinges[i + 1]
            self.at, self.lap_hinge = 0, 0.0

        bin_ = min(int(probability * BINS), BINS - 1)
        self.bins[bin_, 0] += 1
        self.bins[bin_, 1] += probability
        self.bins[bin_, 2] += truth == (guess if self.many else 1)

    def figures(self) -> dict[str, Any]:
        rolling = self.rolling.figures(self.many, self.lap_hinge + self.hinges[self.at])
        overall = self.overall.figures(self.many, self.hinge)
        return overall | {f"rolling_{name}": value for name, value in rolling.items()}

    def reliability(self) -> list[tuple[float, float, int]]:
        """For each bin in use: the mean probability, the share that came true, and the count."""
        bins = np.asarray(self.bins).tolist()
        return [(said / count, true / count, int(count)) for count, said, true in bins if count]
