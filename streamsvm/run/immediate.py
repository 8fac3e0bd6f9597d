"""A batch's pass through a model, where each label comes with its features."""

import cython

from streamsvm.errors import RecordError
from streamsvm.records.batch import Samples
from streamsvm.results import Results
from streamsvm.run.milestones import Milestones
from streamsvm.run.trainee import Trainee

if not cython.compiled:
    from streamsvm.metrics.counts import Counts
    from streamsvm.model.batches import SampleReader
    from streamsvm.model.learner import Judge
    from streamsvm.model.scores import Scores
    from streamsvm.records.rows import Records


class ImmediatePass(Judge):
    """Each row is answered, counted and learned, in order."""

    def __init__(
        self,
        trainee: Trainee,
        counts: Counts,
        milestones: Milestones,
        samples: Samples,
        results: Results,
    ) -> None:
        self.learner, self.scorecard = trainee.learner, trainee.scorecard
        self.counts = counts
        self.milestones, self.next_milestone = milestones, milestones.next_version()
        self.rows = samples.features
        self.reader = SampleReader(trainee.learner, samples)
        self.results = results
        self.versions, self.guesses = results.versions, results.labels
        self.scores, self.probabilities = results.scores, results.probabilities
        self.index = 0
        """That of the row at hand."""

    def take(self, start: int, stop: int) -> None:
        errors = self.results.errors
        records = self.rows.records if isinstance(self.rows, Records) else None
        for i in range(start, stop):
            self.index = i
            self.counts.records += 1
            try:
                if errors and i in errors:
                    self.counts.reject(errors[i].reason)
                elif records is not None and records[i] is None:
                    self.counts.tombstones += 1
                else:
                    self.reader.read_outcome(i)
                    self._take_row(i)
            except RecordError as error:
                self.counts.reject(error.reason)
                errors[i] = error.with_traceback(None)
                self.versions[i] = -1

    def _take_row(self, i: int) -> None:
        self.reader.encode(i)
        if self.reader.truth < 0 or self.reader.weight == 0:
            if self.reader.truth < 0 and self.reader.from_records:
                self.reader.check_known(i)
            self._serve()
            self.counts.unlabelled += 1
        else:
            self._learn(self.reader.label, self.reader.truth, self.reader.weight)

    def _learn(self, y: object, truth: int, s: float) -> None:
        self.learner.test_then_train(y, truth, s, self)
        self._pass_milestones()

    def hear(self, truth: int) -> None:
        self._write_answer()
        learner = self.learner
        self._count(learner.answer, learner.choice(), learner.probability, truth)

    def _serve(self) -> None:
        """Answer for the encoded row, without learning it."""
        self.learner.score()
        self._write_answer()

    def _write_answer(self) -> None:
        i = self.index
        self.versions[i] = self.learner.step.t
        self.guesses[i] = self.learner.guess()
        self.scores[i] = self.learner.answer.headline()
        self.probabilities[i] = self.learner.calibrate()
        self.scorecard.note_answer(self.learner.choice())

    def _count(self, served: Scores, guess: int, probability: float, truth: int) -> None:
        if guess >= 0:  # a model that knows no class yet gave no answer
            drift = self.scorecard.count(truth, guess, served.margin(truth), probability)
            if drift is not None:
                self.results.drifts.append(drift)

    def _pass_milestones(self) -> None:
        if self.learner.step.t >= self.next_milestone:
            self.milestones.reach(self.results)
            self.next_milestone = self.milestones.next_version()
