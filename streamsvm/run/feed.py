"""Test, then train: each row of a batch is scored, counted and learned, in order."""

from typing import TYPE_CHECKING, Any

import cython
import numpy as np

from streamsvm.errors import RecordError
from streamsvm.records.roles import Samples
from streamsvm.records.values import is_missing, number
from streamsvm.run.results import Results

if not cython.compiled:
    from streamsvm.model.learner import check_weight
    from streamsvm.model.scores import Scores
    from streamsvm.records.columns import Values
    from streamsvm.records.rows import Records

if TYPE_CHECKING:
    from streamsvm.run.run import Run


class Feed:
    """One batch on its way through a run, where each label comes with its features."""

    def __init__(self, run: "Run", samples: Samples, results: Results) -> None:
        self.run = run
        self.learner = run.learner
        self.encoder = run.learner.encoder
        self.counts = run.counts
        self.metrics = run.metrics
        self.detector = run.detector
        self.next_mark = run.next_mark()
        self.rows = samples.features
        self.labels = samples.labels
        coded = samples.labels if isinstance(samples.labels, Values) else Values([])
        self.codes = coded.codes if len(coded) else None
        self.truths = np.full(len(coded.values), -1, np.intc)
        """The class of each coded label that has been learned: it needs no second reading."""
        self.weights = samples.weights
        self.from_records = samples.from_records
        self.exact_labels = samples.exact_labels
        self.results = results
        self.versions, self.guesses = results.versions, results.labels
        self.scores, self.probabilities = results.scores, results.probabilities
        self.rows.prepare(self.encoder)

    def take(self, start: int, stop: int) -> None:
        errors = self.results.errors
        records = self.rows.records if isinstance(self.rows, Records) else None
        for i in range(start, stop):
            self.learner.acquire()
            try:
                self.counts.records += 1
                if errors and i in errors:
                    self.counts.reject(errors[i].reason)
                elif records is not None and records[i] is None:
                    self.counts.tombstones += 1
                else:
                    self._take_row(i)
            except RecordError as error:
                self.counts.reject(error.reason)
                errors[i] = error.with_traceback(None)
                self.versions[i] = -1
            finally:
                self.learner.release()

    def _take_row(self, i: int) -> None:
        code = -1 if self.codes is None else self.codes[i]
        if code >= 0 and self.truths[code] >= 0:
            y, truth = None, self.truths[code]
        else:
            y = self._as_label(self.labels.get(i))
            truth = -1 if y is None else self.learner.labels.index(y)
        s = self._weight(i)
        self._encode(i)
        self._serve(i)
        if truth < 0 or s == 0:
            self.counts.unlabelled += 1
        else:
            self._count(self.learner.answer, self.learner.probability, truth)
            self.learner.learn(y, truth, s)
            if code >= 0:
                self.truths[code] = truth
            self._mark()

    def _as_label(self, value: Any) -> Any:
        return value if self.exact_labels else self.learner.labels.read(value)

    def _weight(self, i: int) -> float:
        weight: Any = None if self.weights is None else self.weights.get(i)
        if weight is None or is_missing(weight):
            return 1.0
        spelled = number(weight.strip()) if isinstance(weight, str) else None
        return check_weight(weight if spelled is None else spelled)

    def _encode(self, i: int) -> None:
        self.encoder.begin(self.from_records)
        self.rows.encode(i, self.encoder)

    def _serve(self, i: int) -> None:
        """Score the encoded row, and write down the answer."""
        self.learner.score()
        self.versions[i] = self.learner.step.t
        self.guesses[i] = self.learner.guess()
        self.scores[i] = self.learner.answer.headline()
        self.probabilities[i] = self.learner.calibrate()

    def _count(self, served: Scores, probability: float, truth: int) -> None:
        guess = served.guess()
        if guess >= 0:  # a model that knows no class yet gave no answer
            self.metrics.count(truth, guess, served.margin(truth), probability)
            if self.detector.update(guess != truth):
                self.run.note_drift(self.results)

    def _mark(self) -> None:
        if self.learner.step.t >= self.next_mark:
            self.run.mark(self.results)
            self.next_mark = self.run.next_mark()
