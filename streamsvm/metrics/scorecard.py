"""How one model's answers did: over all samples, over the latest few, and by probability."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.metrics.summary import Drift

if not cython.compiled:
    from streamsvm.metrics.drift import DriftDetector
    from streamsvm.metrics.ranking import Ranking
    from streamsvm.metrics.rare_counts import RareCounts
    from streamsvm.metrics.tally import Tally
    from streamsvm.metrics.window import Window

BINS = 10
MAX_DRIFTS = 100


def _tenth(probability: float) -> int:
    return min(cython.cast(cython.int, probability * BINS), BINS - 1)


def _positive_share(counts: Any) -> float | None:
    negatives, positives = counts
    return positives / (negatives + positives) if negatives + positives else None


class Scorecard:
    STORED = "overall hinge window bins ranking answers detector drifts drift_events"

    def __init__(self, window: int, many: bool) -> None:
        self.many = many
        self.overall = Tally()
        self.hinge = 0.0
        self.window_size = window
        self.window = Window(window)
        self.bins = np.zeros((BINS, 3))
        """For each tenth of probability: its samples, their probabilities, how many came true."""
        self.ranking = Ranking(window)
        self.answers = RareCounts(window, 2)
        """Those to all records, with or without a label. Like `ranking`, for two classes only."""
        self.detector = DriftDetector()
        self.drifts: list[Drift] = []
        self.drift_events = 0

    def restored(self) -> None:
        """The window may have been given another size since it was stored."""
        if self.window.size != self.window_size:
            resized = Window(self.window_size)
            resized.merge(self.window, np.arange(len(self.window.tally.confusion)))
            self.window = resized

    def note_answer(self, guess: int) -> None:
        if not self.many:
            self.answers.add(guess, 0)

    def count(self, truth: int, guess: int, margin: float, probability: float) -> Drift | None:
        """Judge one answer. Returns the rise in error that it shows, if any."""
        if max(truth, guess) >= len(self.overall.confusion):
            self.overall.widen(max(truth, guess) + 1)
            self.window.tally.widen(max(truth, guess) + 1)
        hinge, beyond = max(0.0, 1 - margin), margin >= 1 and guess == truth
        self.overall.add(truth, guess, beyond, 1)
        self.hinge += hinge
        self.window.add(truth, guess, beyond, hinge)

        if not self.many:
            self.ranking.add(truth, probability)
        bin_ = _tenth(probability)
        self.bins[bin_, 0] += 1
        self.bins[bin_, 1] += probability
        self.bins[bin_, 2] += truth == (guess if self.many else 1)
        return self._note_drift() if self.detector.update(guess != truth) else None

    def correct(
        self,
        old_truth: int,
        truth: int,
        guess: int,
        old_margin: float,
        margin: float,
        probability: float,
    ) -> None:
        """A judged answer turns out to have another label: put the lifetime counts right."""
        self.overall.widen(truth + 1)
        self.window.tally.widen(truth + 1)
        self.overall.add(old_truth, guess, old_margin >= 1 and guess == old_truth, -1)
        self.overall.add(truth, guess, margin >= 1 and guess == truth, 1)
        self.hinge += max(0.0, 1 - margin) - max(0.0, 1 - old_margin)
        foretold = guess if self.many else 1
        self.bins[_tenth(probability), 2] += (truth == foretold) - (old_truth == foretold)
        if not self.many:
            self.ranking.correct(old_truth, truth, probability)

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
        return self.quick_figures() | self.ranking.figures()

    def quick_figures(self) -> dict[str, Any]:
        """All but the lifetime ranking, which is slow, and is no part of the history."""
        rolling = self.window.figures(self.many) | self.ranking.rolling_figures()
        overall = self.overall.figures(self.many, self.hinge)
        rolling["flagged"] = _positive_share(self.answers.rolling_counts)
        overall["flagged"] = _positive_share(self.answers.counts)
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
        self.ranking.merge(other.ranking)
        self.answers.merge(other.answers)

    def take_over_drifts(self, other: Any) -> list[Drift]:
        """Before a `merge`, adopt the other's detector and its events, and return those."""
        before = self.overall.count
        drifts: list[Drift] = [one | {"samples": before + one["samples"]} for one in other.drifts]
        self._add_drifts(drifts, other.drift_events)
        self.detector = other.detector
        return drifts
