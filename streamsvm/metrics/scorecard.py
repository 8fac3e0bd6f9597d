"""How one model's answers did: over all samples, over the latest few, and by probability."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.metrics.summary import Drift

if not cython.compiled:
    from streamsvm.metrics.drift import DriftDetector
    from streamsvm.metrics.tally import Tally
    from streamsvm.metrics.window import Window

BINS = 10
MAX_DRIFTS = 100


class Scorecard:
    STORED = "overall hinge window bins detector drifts drift_events"

    def __init__(self, window: int, many: bool) -> None:
        self.many = many
        self.overall = Tally()
        self.hinge = 0.0
        self.window = Window(window)
        self.bins = np.zeros((BINS, 3))
        """For each tenth of probability: its samples, their probabilities, how many came true."""
        self.detector = DriftDetector()
        self.drifts: list[Drift] = []
        self.drift_events = 0

    def count(self, truth: int, guess: int, margin: float, probability: float) -> Drift | None:
        """Judge one answer. Returns the rise in error that it shows, if any."""
        if max(truth, guess) >= len(self.overall.confusion):
            self.overall.widen(max(truth, guess) + 1)
            self.window.tally.widen(max(truth, guess) + 1)
        hinge, beyond = max(0.0, 1 - margin), margin >= 1
        self.overall.add(truth, guess, beyond, 1)
        self.hinge += hinge
        self.window.add(truth, guess, beyond, hinge)

        bin_ = min(int(probability * BINS), BINS - 1)
        self.bins[bin_, 0] += 1
        self.bins[bin_, 1] += probability
        self.bins[bin_, 2] += truth == (guess if self.many else 1)
        return self._note_drift() if self.detector.update(guess != truth) else None

    def _note_drift(self) -> Drift:
        drift = Drift(
            samples=self.overall.count,
            error_before=self.detector.error_before,
            error_after=float(self.detector.recent_errors) / self.detector.recent,
        )
        self._add_drifts([drift], 1)
        return drift

    def _add_drifts(self, drifts: list[Drift], events: int) -> None:
        self.drift_events += events
        self.drifts = [*self.drifts, *drifts]
        del self.drifts[: max(0, len(self.drifts) - MAX_DRIFTS)]

    def figures(self) -> dict[str, Any]:
        """The metrics of the summary."""
        rolling = self.window.figures(self.many)
        overall = self.overall.figures(self.many, self.hinge)
        return overall | {f"rolling_{name}": value for name, value in rolling.items()}

    def reliability(self) -> list[tuple[float, float, int]]:
        """For each bin in use: the mean probability, the share that came true, and the count."""
        bins = np.asarray(self.bins).tolist()
        return [(said / count, true / count, int(count)) for count, said, true in bins if count]

    def merge(self, other: Any, numbers: NDArray[Any]) -> None:
        """Go on with the other's samples. `numbers` has the number here of each of its classes."""
        self.overall.merge(other.overall, numbers)
        self.window.merge(other.window, numbers)
        self.hinge += other.hinge
        self.bins = np.add(self.bins, other.bins)

    def take_over_drifts(self, other: Any) -> list[Drift]:
        """Before a `merge`, adopt the other's detector and its events, and return those."""
        before = self.overall.count
        drifts: list[Drift] = [one | {"samples": before + one["samples"]} for one in other.drifts]
        self._add_drifts(drifts, other.drift_events)
        self.detector = other.detector
        return drifts
