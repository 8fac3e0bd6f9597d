"""How one model's answers did: over all samples, over the latest few, and by probability."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.metrics.summary import Drift

if not cython.compiled:
    from math import fabs

    from streamsvm.metrics.drift import DriftDetector
    from streamsvm.metrics.ranking import Ranking
    from streamsvm.metrics.rare_counts import RareCounts
    from streamsvm.metrics.tally import Tally
    from streamsvm.metrics.verdicts import Verdicts
    from streamsvm.metrics.window import Window

BINS = 10
MAX_DRIFTS = 100
HUGE = 1e300  # in place of the infinite margin of a class that has no rival
GATHERED = 256  # answers that are counted together


def _tenth(probability: float) -> int:
    return min(cython.cast(cython.int, probability * BINS), BINS - 1)


def _hinge(margin: float) -> float:
    """max(0, 1 − margin), without the branch that a compiler makes of that."""
    slack = 1 - min(margin, HUGE)
    return (slack + fabs(slack)) / 2


def _is_beyond(truth: int, guess: int, margin: float) -> bool:
    return (margin >= 1) & (guess == truth)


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
        self.verdicts = Verdicts(GATHERED)
        self.flags, self.no_amounts = np.zeros(GATHERED, np.ushort), np.zeros(GATHERED, np.intc)
        self.answered = 0
        """The verdicts, and so many answers in `flags`, have yet to be counted."""

    def restored(self) -> None:
        """The window may have been given another size since it was stored."""
        if self.window.size != self.window_size:
            resized = Window(self.window_size)
            resized.merge(self.window, np.arange(len(self.window.tally.confusion)))
            self.window = resized

    def note_answer(self, guess: int) -> None:
        if not self.many:
            self.flags[self.answered] = guess
            self.answered += 1
            if self.answered == GATHERED:
                self._count_answers()

    def count(self, truth: int, guess: int, margin: float, probability: float) -> Drift | None:
        """Judge one answer. Returns the rise in error that it shows, if any."""
        verdicts, at = self.verdicts, self.verdicts.size
        verdicts.truths[at], verdicts.guesses[at] = truth, guess
        verdicts.hinges[at], verdicts.probabilities[at] = _hinge(margin), probability
        verdicts.beyonds[at] = _is_beyond(truth, guess, margin)
        verdicts.size += 1
        if verdicts.size == GATHERED:
            self._count_verdicts()
        return self._note_drift() if self.detector.update(guess != truth) else None

    def settle(self) -> None:
        """Bring the counts up to date. This must come before they are stored or read."""
        self._count_answers()
        self._count_verdicts()

    def _count_answers(self) -> None:
        flags, amounts = cython.address(self.flags[0]), cython.address(self.no_amounts[0])
        self.answers.add(flags, amounts, self.answered)
        self.answered = 0

    def _count_verdicts(self) -> None:
        verdicts, size, highest = self.verdicts, self.verdicts.size, 0
        truths, guesses = cython.address(verdicts.truths[0]), cython.address(verdicts.guesses[0])
        for k in range(size if self.many else 0):
            highest = max(highest, truths[k], guesses[k])
        self._widen(highest + 1)
        self.overall.add_all(truths, guesses, cython.address(verdicts.beyonds[0]), size, 1)
        self.window.add(verdicts)
        if not self.many:
            self.ranking.add(verdicts)
        for k in range(size):
            self.hinge += verdicts.hinges[k]
        for k in range(size):
            bin_ = cython.address(self.bins[_tenth(verdicts.probabilities[k]), 0])
            bin_[0] += 1
            bin_[1] += verdicts.probabilities[k]
            bin_[2] += truths[k] == (guesses[k] if self.many else 1)
        verdicts.size = 0

    def _widen(self, classes: int) -> None:
        self.overall.widen(classes)
        self.window.tally.widen(classes)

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
        self.settle()
        self._widen(truth + 1)
        self.overall.add(old_truth, guess, _is_beyond(old_truth, guess, old_margin), -1)
        self.overall.add(truth, guess, _is_beyond(truth, guess, margin), 1)
        self.hinge += _hinge(margin) - _hinge(old_margin)
        foretold = guess if self.many else 1
        self.bins[_tenth(probability), 2] += (truth == foretold) - (old_truth == foretold)
        if not self.many:
            self.ranking.correct(old_truth, truth, probability)

    def _note_drift(self) -> Drift:
        self.settle()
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
        self.settle()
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
