"""A confusion matrix, and the figures that follow from it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Tally:
    """Whole-number counts, so that taking a sample out again is exact."""

    STORED = "confusion count beyond"

    def __init__(self) -> None:
        self.confusion = np.zeros((2, 2), np.longlong)
        self.count = 0
        self.beyond = 0

    def widen(self, classes: int) -> None:
        if classes > len(self.confusion):
            self.confusion = np.pad(self.confusion, (0, classes - len(self.confusion)))

    def add(self, truth: int, guess: int, beyond: bool, change: int) -> None:
        self.confusion[truth, guess] += change
        self.count += change
        self.beyond += beyond * change

    def add_all(self, truths: Any, guesses: Any, beyonds: Any, count: int, change: int) -> None:
        """The same for C arrays."""
        for k in range(count):
            self.add(truths[k], guesses[k], beyonds[k], change)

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

    def merge(self, other: "Tally", numbers: NDArray[Any]) -> None:
        """Add the other's samples. `numbers` has the number here of each of its classes."""
        self.widen(numbers.max(initial=0) + 1)
        theirs = np.asarray(other.confusion)
        truths, guesses = np.nonzero(theirs)
        np.asarray(self.confusion)[numbers[truths], numbers[guesses]] += theirs[truths, guesses]
        self.count += other.count
        self.beyond += other.beyond
