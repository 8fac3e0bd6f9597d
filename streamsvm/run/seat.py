"""One model's part in a batch: it answers, is judged, and learns."""

from typing import Any

import cython

from streamsvm.errors import RecordError
from streamsvm.model.contributions import Explainer
from streamsvm.records.batch import Batch, Samples
from streamsvm.records.rows import Records
from streamsvm.results import Results
from streamsvm.run.challengers import Challenger, share_classes
from streamsvm.run.milestones import Milestones
from streamsvm.run.trainee import Trainee

if not cython.compiled:
    from streamsvm.model.batches import SampleReader
    from streamsvm.model.learner import Judge
    from streamsvm.model.scores import Scores

NEVER = 2**62
NO_ANSWER = [0.0, -1, 0]
OCCASIONS = range(4)
AT_ONCE, LATE, CORRECTION, UNJUDGED = OCCASIONS
"""What the sample that is being learned is to the metrics."""


class Lesson:
    """A sample that was answered earlier. Whoever makes one sets its attributes."""

    features: Any
    """None if a pipeline's filter keeps the sample from the models, which then only count it."""
    from_record: bool
    answer: list[float]
    """The champion's."""
    is_of_other_models: bool
    """Whether it was answered before a promotion or a rollback. The metrics still judge those
    scores, but they say nothing about the calibration of the models that there are now."""
    attachment: bytes | None
    """What the challengers and the pipeline have kept of it."""
    label: Any
    weight: float
    old_label: Any
    """Unless it is None, the sample has been learned with this label, and is now corrected."""


class Seat(Judge):
    """With a late label, the metrics judge the answer that was served when the record came, and
    the step uses the weights of the moment when the label is there."""

    def __init__(
        self, trainee: Trainee, milestones: Milestones | None, samples: Samples, results: Results
    ) -> None:
        self.trainee, self.learner, self.scorecard = trainee, trainee.learner, trainee.scorecard
        self.version_offset = trainee.version_offset
        self.milestones: Any = milestones
        self.next_milestone = NEVER if milestones is None else milestones.next_version()
        self.reader = SampleReader(trainee.learner, samples)
        self.results, self.is_heard = results, True
        self.versions, self.guesses = results.versions, results.labels
        self.scores, self.probabilities = results.scores, results.probabilities
        self.explainer: Explainer | None = None
        self.index = 0
        """That of the row at hand."""
        self.occasion, self.truth, self.old_truth = AT_ONCE, -1, -1
        self.served, self.probability, self.guess = Scores(self.learner.many), 0.0, -1
        """The answer that was last given or judged."""

    def encode(self, i: int, x: Any) -> None:
        """Put row i into the encoder or, unless they are None, the features `x` made from it."""
        if x is None:
            self.reader.encode(i)
        else:
            self.learner.encoder.read(x, self.reader.from_records)

    def serve(self, i: int) -> None:
        """Answer for the encoded row, without learning it."""
        self.index = i
        self.learner.score()
        self._give_answer()
        if self.explainer is not None:
            self.results.explanations[i] = self.explainer.explanation()

    def answer(self, for_blend: bool) -> list[float]:
        """The answer just given: its probability, its class, how many scores, and those. Then,
        if asked for, what the learner's blend needs to judge it."""
        scores = self.learner.answer
        answer = [self.probability, self.guess, scores.size]
        answer += scores.as_list()
        if for_blend:
            answer += self.learner.served()
        return answer

    def learn_at_once(self, i: int) -> None:
        """Answer for the encoded row, whose label has been read, and learn it."""
        self.index, self.occasion = i, AT_ONCE
        self.learner.test_then_train(self.reader.label, self.reader.truth, self.reader.weight, self)
        self._pass_milestones()

    def learn_late(self, lesson: Lesson, answer: list[float], is_judged: bool) -> None:
        labels, is_new = self.learner.labels, lesson.old_label is None
        self.occasion = UNJUDGED if not is_judged else LATE if is_new else CORRECTION
        truth = labels.index(lesson.label)
        self.old_truth = -1 if is_new else labels.index(lesson.old_label)
        self.probability, self.guess, self.served.size = answer[0], int(answer[1]), int(answer[2])
        for k in range(self.served.size):
            self.served.values[k] = answer[3 + k]
        if lesson.features is None:
            self.hear(truth)
        else:
            self.learner.encoder.read(lesson.features, lesson.from_record)
            self.learner.recall([] if lesson.is_of_other_models else answer[3 + self.served.size :])
            self.learner.test_then_train(lesson.label, truth, lesson.weight, self)
            if not is_new:  # it is a step of the model, and yet no new sample
                self.trainee.first_version += 1
                self.next_milestone += 1
            self._pass_milestones()

    def hear(self, truth: int) -> None:
        self.truth = truth
        if self.occasion == AT_ONCE:
            self._give_answer()
            self._count(self.learner.answer)
        elif self.occasion == LATE:
            self._count(self.served)
        elif self.occasion == CORRECTION and self.guess >= 0:
            old_margin, margin = self.served.margin(self.old_truth), self.served.margin(truth)
            self.scorecard.correct(
                self.old_truth, truth, self.guess, old_margin, margin, self.probability
            )

    def _give_answer(self) -> None:
        self.probability, self.guess = self.learner.calibrate(), self.learner.choice()
        self.scorecard.note_answer(self.guess)
        if self.is_heard:
            i = self.index
            self.versions[i] = self.learner.step.t + self.version_offset
            self.guesses[i] = self.learner.labels.classes[self.guess] if self.guess >= 0 else None
            self.scores[i], self.probabilities[i] = self.learner.answer.headline, self.probability

    def _count(self, scores: Scores) -> None:
        if self.guess >= 0:  # a model that knows no class yet gave no answer
            margin = scores.margin(self.truth)
            drift = self.scorecard.count(self.truth, self.guess, margin, self.probability)
            if drift is not None:
                self.results.drifts.append(drift)

    def _pass_milestones(self) -> None:
        if self.learner.step.t >= self.next_milestone:
            self._reach_milestone()

    def _reach_milestone(self) -> None:
        self.scorecard.settle()
        self.milestones.reach(self.results)
        self.next_milestone = self.milestones.next_version()


class ChallengerSeat(Seat):
    """It does what the champion has just done. Its answers go nowhere, and a row that it alone
    cannot take, such as one too wide for its kernel, is no rejected record."""

    def __init__(self, challenger: Challenger, champion: Seat, samples: Samples) -> None:
        Seat.__init__(self, challenger, None, samples, Results(Batch(Records([]))))
        self.is_heard = False
        self.name, self.since = challenger.name, challenger.since
        self.ready_at, self.is_compared = challenger.ready_at, False
        self.champion, self.comparison = champion, challenger.comparison

    def follow_answer(self, i: int, x: Any) -> bool:
        """Returns whether it has answered."""
        try:
            self.encode(i, x)
            self.serve(i)
        except RecordError:
            return False
        return True

    def is_ready(self) -> bool:
        """Whether an answer that it gives now is to be compared."""
        return self.learner.step.t >= self.ready_at

    def follow_at_once(self, i: int) -> None:
        self.is_compared = self.is_ready()
        try:
            self.reader.read_outcome(i)
            self.reader.encode(i)
            self.learn_at_once(i)
        except RecordError:  # the row may have brought a class
            share_classes(self.champion.learner, self.learner)

    def follow_late(
        self, lesson: Lesson, answer: list[float] | None, is_judged: bool, is_compared: bool
    ) -> None:
        """Without an `answer`, the record came before the challenger did."""
        self.is_compared = is_compared
        try:
            self.learn_late(lesson, answer or NO_ANSWER, is_judged)
        except RecordError:
            share_classes(self.champion.learner, self.learner)

    def hear(self, truth: int) -> None:
        Seat.hear(self, truth)
        if self.is_compared and self.guess >= 0 and self.champion.guess >= 0:
            if self.occasion == CORRECTION:
                self._compare(self.champion.old_truth, self.old_truth, -1)
            self._compare(self.champion.truth, truth, 1)

    def _compare(self, champions_truth: int, truth: int, times: int) -> None:
        champion = self.champion
        self.comparison.count_answers(champion.guess != champions_truth, self.guess != truth, times)
        self.comparison.count_probabilities(truth, champion.probability, self.probability, times)
