"""How fast each class's labels come. It depends on the stream alone, and on no batch or restart."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamsvm.run.late import horizon as rule

if not cython.compiled:
    from math import ceil, log, log2
    from math import inf as INFINITY

MOST_CLASSES = 64  # later ones are counted together
STEPS_AN_OCTAVE, SHORTEST_LAG, STEPS = rule.STEPS_AN_OCTAVE, rule.SHORTEST_LAG, rule.STEPS
LONGEST_BETWEEN_REVIEWS = 2000  # labels
FEW_CORRECTIONS, OFTEN_CORRECTED = 5, 0.1
STARVED, IMPROBABLE = 4.0, 20.0


class Pace:
    """Times and lags are in seconds or, in a stream without a clock, in records. Classes are given
    by their codes, which begin at 1."""

    STORED = (
        "horizon trusts_order table totals usual labelled corrected since faded_at until_review "
        "has_late_labels first_entry noted run_class run run_entry"
    )

    def __init__(self, many: bool, max_age: float) -> None:
        self.many, self.max_age = many, max_age
        self.classes = MOST_CLASSES if many else 2
        self.labelled, self.corrected = np.zeros(self.classes), np.zeros(self.classes)
        """By class: all labels, late or not, and those of them that were corrections."""
        self.has_late_labels = False
        self.trusts_order = True
        """Whether labels are mostly final. Then one that overtook no record favours no class."""
        self.usual = np.zeros(self.classes)
        self.restart()

    def restart(self) -> None:
        """Forget the speeds."""
        self.horizon = 0.0
        """The age under which a labelled record is held."""
        self.table = np.zeros((self.classes, STEPS))
        self.totals = np.zeros(self.classes)
        self.since, self.faded_at = INFINITY, INFINITY
        """When the oldest record in the table came, and when the counts were last halved."""
        self.noted = self.until_review = self.first_entry = 0
        self.run_class, self.run, self.run_entry = -1, 0, 0
        """The latest labels' class, how many in a row had it, and the next entry at the first."""

    def _row(self, code: int) -> int:
        return min(code, self.classes) - 1

    def count(self, code: int, is_correction: bool) -> None:
        """Count any label."""
        row = self._row(code)
        self.labelled[row] += 1
        if is_correction:
            self.corrected[row] += 1
            self._review_corrections()

    def count_late(self, code: int) -> None:
        """Count a record's first label that came after it. The samples of a history that went
        before have no say in how often such labels are corrected."""
        if not self.has_late_labels:
            self.has_late_labels = True
            self.labelled, self.corrected = np.zeros(self.classes), np.zeros(self.classes)
        self.count(code, False)

    def _review_corrections(self) -> None:
        self.trusts_order = True
        for row in range(self.classes):
            if self.corrected[row] >= max(FEW_CORRECTIONS, OFTEN_CORRECTED * self.labelled[row]):
                self.trusts_order = False

    def note(
        self, code: int, lag: float, now: float, entry: int, learned: Callable[[], Any]
    ) -> None:
        """Take in a late label. `entry` is the number of the next entry, and `learned` gives the
        code and the count of each class that the model has learned."""
        row, count = self._row(code), 1
        if row != self.run_class:
            self.run_class, self.run, self.run_entry = row, 0, entry
        if self._have_others_stopped(row, entry):
            count += self.run
            self.restart()
        self.run += 1
        if self.noted == 0:
            self.first_entry, self.faded_at = entry, now
            self._take_usual(learned())
        step = ceil(STEPS_AN_OCTAVE * log2(max(lag, SHORTEST_LAG) / SHORTEST_LAG))
        column = cython.cast(cython.int, min(step, STEPS - 1))
        self.table[row, column] += count
        self.totals[row] += count
        self.noted += count
        self.since = min(self.since, now - lag)
        self.until_review -= 1
        if self.until_review < 0:
            self._review(now, learned)

    def _have_others_stopped(self, row: int, entry: int) -> bool:
        """Whether labels have become scarce, and too many in a row are of one class for chance.
        The speeds seen so far then no longer hold. A mere run of one class is not scarce."""
        before = self.noted - self.run
        labels_an_entry = before / max(1.0, self.run_entry - self.first_entry)
        if before <= 0 or (entry - self.run_entry) * labels_an_entry <= STARVED * self.run:
            return False
        total = 0.0
        for k in range(self.classes):
            total += self.totals[k]
        share = (max(0.0, self.totals[row] - self.run) + 1) / (max(0.0, total - self.run) + 1)
        return self.run * log(share) < -IMPROBABLE

    def _take_usual(self, learned: Any) -> None:
        self.usual = np.zeros(self.classes)
        for code, count in learned:
            self.usual[self._row(code)] += count

    def _review(self, now: float, learned: Callable[[], Any]) -> None:
        self.until_review = min(self.noted // 16, LONGEST_BETWEEN_REVIEWS)
        if now > self.faded_at + self.max_age:
            self.faded_at = now
            self.table, self.totals = np.divide(self.table, 2), np.divide(self.totals, 2)
            self.labelled = np.divide(self.labelled, 2)
            self.corrected = np.divide(self.corrected, 2)
            self._take_usual(learned())
        self._review_corrections()
        # Until a model knows better, any class may be half of all, and the negative one all.
        bounds = np.full(self.classes, 0.5)
        bounds[0] = 0.5 if self.many else 1.0
        table, usual = np.asarray(self.table), np.asarray(self.usual)
        self.horizon = rule.horizon(table, usual, bounds, now - self.since)
