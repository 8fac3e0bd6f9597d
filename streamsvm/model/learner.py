# cython: binding=False, always_allow_keywords=False
"""The half of a model that learns: count, review, step, grow."""

from collections.abc import Mapping
from typing import Any

import cython

from streamsvm.errors import RecordError, SettingsError, quote
from streamsvm.model.places import Places
from streamsvm.settings import Parameters
from streamsvm.store.parts import array_bytes, restore, snapshot

if not cython.compiled:
    from streamsvm.features.attendance import FIRST_SAMPLES, STRIDE
    from streamsvm.features.dict_reader import DictReader
    from streamsvm.features.vocabulary import GOLDEN
    from streamsvm.model.forest import Forest
    from streamsvm.model.labels import Labels
    from streamsvm.model.rarity import Rarity
    from streamsvm.model.review import Review
    from streamsvm.model.scorer import Scorer
    from streamsvm.model.step import AdaptiveStep, Step
    from streamsvm.model.trial import ON_TRIAL, RESTING
    from streamsvm.model.weights import Weights

HEAVIEST = 1e30
UNDER_WAY = 2000  # samples
AUDIT = 8.0  # from then on, one sample in so many is audited


def check_weight(weight: Any) -> float:
    try:
        s: float = weight  # the assignment converts it to a C double
    except (TypeError, OverflowError):
        s = -1.0
    if not 0 <= s <= HEAVIEST:
        message = f"a sample's weight is a number from 0 to {HEAVIEST:g}, not {quote(weight)}"
        raise RecordError(message, "weight")
    return s


def _check_threshold(parameters: Parameters, many: bool) -> None:
    if many and parameters.threshold != 0.5:
        raise SettingsError("threshold: it is for two classes; of many, the likeliest is answered")


class Judge:
    """Whoever wants to know how the model answers a sample before it learns it."""

    def hear(self, truth: int) -> None:
        """The learner's `answer` is set. `truth` is the class that is about to be learned."""


class Learner(Scorer):
    """A model's whole state."""

    STORED = (
        "encoder labels scaler kernel weights forest step blend rarity calibration "
        "hashed_values absent_is_zero"
    )

    def __init__(self, parameters: Parameters, many: bool) -> None:
        _check_threshold(parameters, many)
        Scorer.__init__(self, parameters, many)
        adaptive = parameters.adaptive
        self.step = AdaptiveStep(parameters, self.blend) if adaptive else Step(parameters)
        self.rarity = Rarity() if adaptive and not many else None
        self.review = Review(self.blend, self.calibration, many)
        self.hashed_values = 0
        self.restored()

    def learn_one(self, x: Mapping[Any, Any], y: Any, weight: Any) -> None:
        self.lock.acquire()
        try:
            truth, s = self.labels.index(y), check_weight(weight)
            if not (self.has_answered and self.dicts.has_read(x)):
                self._read(x)
            if s > 0:
                self._test_then_train(y, truth, s, None)
        finally:
            self.lock.release()

    def test_then_train(self, y: Any, truth: int, s: float, judge: Judge | None) -> None:
        """Score the encoded row, let `judge` count it, and learn it as label `y` of class `truth`,
        with weight s > 0. If anything is raised, nothing has been learned."""
        self.has_answered = False
        self._test_then_train(y, truth, s, judge)

    def _test_then_train(self, y: Any, truth: int, s: float, judge: Judge | None) -> None:
        takes_attendance = self.step.t < FIRST_SAMPLES or self.step.t & (STRIDE - 1) == 0
        if takes_attendance:
            self.encoder.propose_attendance()
        if self.encoder.upcoming.size and self.kernel is None:
            self.step.expect(self.encoder.upcoming)
        if not self.has_answered:
            self.score()
        self.has_answered = False
        if judge is not None:
            judge.hear(truth)
        is_new_label = (self.many or not self.labels.spelled) and self.labels.is_new(truth)
        grows = is_new_label or self.encoder.fresh_amounts.size > 0
        if self.longest_expansion >= len(self.step.direction.slots):
            self.step.direction.make_room(self.longest_expansion)
        if self.forest is not None and self.forest.trial.state != RESTING:
            self._make_room_to_grow(self.forest, truth)
        if grows:
            self._admit(self.labels.knowing(y) if is_new_label else self.labels)
        else:
            if self.has_far_slots:
                self._make_room(self.weights, self.encoder.vocabulary.width())
            if self.encoder.unsettled:
                self.encoder.admit()
        self._learn(truth, s, grows)
        if takes_attendance:
            self.encoder.fields.attendance.accept()

    def served(self) -> list[float]:
        """What `recall` needs to know of the answer that was last given."""
        return self.latest.as_list() + self.mean.as_list()

    def recall(self, served: list[float]) -> None:
        """The next sample to be learned was answered earlier, with what `served` gave then. An
        empty list takes that back."""
        self.review.recall(served)

    def _learn(self, truth: int, s: float, has_grown: bool) -> None:
        """Learn the row that was scored. Nothing from here on allocates or calls Python, so no
        exception, signal or fork can come between two of its changes."""
        self.absent_is_zero |= self.encoder.omits_zeros
        s *= self.labels.count(truth)
        audited = self._is_audited()
        if not self._is_routine(truth):
            self._learn_fully(truth, s, 1.0, audited, has_grown)
        elif audited:
            self._learn_fully(truth, s, AUDIT, True, has_grown)
        else:
            self._observe(False, has_grown)
            self.step.t += 1

    def _learn_fully(
        self, truth: int, s: float, times: float, audited: bool, has_grown: bool
    ) -> None:
        """In the running figures, the sample counts this many `times`."""
        s = given = self.step.temper(s, times)
        if self.rarity is not None:
            is_false_alarm = self.rarity.rare_class == 1 - truth and self.answer.margin(truth) <= 0
            s *= self.rarity.weigh(truth, given * times, is_false_alarm)
        share, margin = self.blend.share, self._blended_margin(truth)
        self._review(truth, margin, given, s, times, audited)
        if self._observe(audited, has_grown):
            margin = self._blended_margin(truth)
        self._take_step(truth, s)
        self._follow_step(truth, margin, share, s * times)

    def _is_audited(self) -> bool:
        """Scales and calibration move slowly: once under way, one sample in eight does for them.
        The golden ratio picks it, so that no period in the stream can hide from it."""
        t = self.step.t
        return self.step.t < UNDER_WAY or (t * GOLDEN) >> 61 == 0

    def _is_routine(self, truth: int) -> bool:
        """Whether the sample is beyond the margin by both weights, so that it changes neither.
        Such samples tell little, so the audited ones stand for them all in the running figures."""
        if not self.blend.adaptive or self.step.shrinks or self.step.t < UNDER_WAY:
            return False
        if self.review.is_recalling or self._is_on_trial():
            return False
        return self.latest.lesser_margin(self.mean, truth) >= 1

    def _is_on_trial(self) -> bool:
        return self.forest is not None and self.forest.trial.state == ON_TRIAL

    def _blended_margin(self, truth: int) -> float:
        """That of `answer`, without calibration's offset."""
        return self.answer.margin(truth) - (2 * truth - 1) * self.calibration.offset

    def _review(
        self, truth: int, margin: float, given: float, s: float, times: float, audited: bool
    ) -> None:
        if (audited or margin <= 0 or self.review.is_recalling) and self.blend.adaptive:
            self.blend.refresh()
        elif not (audited or self.blend.adaptive or self.review.is_recalling):
            return
        self.review.given, self.review.weight, self.review.times = given, s, times
        self.review.is_audited, self.review.has_rare_class = audited, self._rare_class() >= 0
        self.review.judge(self.latest, self.mean, self.answer, truth, margin <= 0)

    def _observe(self, audited: bool, has_grown: bool) -> bool:
        """Add the row to the statistics of features. Returns whether it was scored again."""
        if has_grown:
            self._standardise()
        if self.has_shared_slots:
            for k in range(self.encoder.row.size):
                self.hashed_values += self.encoder.row.slots[k] >= self.encoder.vocabulary.limit
        if self.scaler is not None and (audited or self.scaler.watched):
            has_grown |= self.scaler.observe(self.encoder.row, self.standardised, audited)
        if has_grown:
            self._evaluate()
        if self.kernel is not None:
            self.kernel.observe(self.standardised)
        return has_grown

    def _take_step(self, truth: int, s: float) -> None:
        self.step.pace = self.blend.pace
        if self.forest is None or self.forest.trial.state == RESTING:
            self.step.take(self.weights, self.expanded, None, self.latest, truth, s)
        else:
            self.forest.take_step(self.step, self.weights, self.expanded, self.latest, truth, s)

    def _follow_step(self, truth: int, margin: float, share: float, s: float) -> None:
        """Average the weights, and grow the trees."""
        if self.averaged:
            latest_share = self.blend.advance(s)
            for w in self.weights:
                w.average(latest_share)
            if self.forest is not None and self.forest.trees.count:
                self.forest.leaves.average(latest_share)
        if self.forest is not None:
            if self.forest.trial.state == ON_TRIAL:
                self.forest.judge(self.encoder.row, share, truth, self._rare_class(), s)
            self.forest.grower.has_rare_class = self._rare_class() >= 0
            self.forest.grow(self.encoder.row, self.answer, margin, truth, s, self.weights)

    def _rare_class(self) -> int:
        return -1 if self.rarity is None else self.rarity.rare_class

    # Growing. Room is made first, which may fail but changes no answer.

    def _admit(self, labels: Labels) -> None:
        """Take in the row's new names, and these labels."""
        weights = self._weights_for(labels)
        self._make_room(weights, self.encoder.vocabulary.width_with(len(self.encoder.fresh)))
        self.encoder.admit()  # the last thing that can fail
        self.labels, self.weights = labels, weights
        self.has_shared_slots = self.encoder.vocabulary.is_full()
        if self.scaler is not None:
            self.scaler.widen(self.encoder.vocabulary.width())

    def _weights_for(self, labels: Labels) -> list[Weights]:
        known, needed = len(self.weights), len(labels.classes) if self.many else 1
        if known == needed:
            return self.weights
        return self.weights + list(map(self.new_weights, range(known, needed)))

    def new_weights(self, class_number: int) -> Weights:
        return Weights(self.averaged, Places(class_number, self.placed) if self.many else None)

    def _make_room(self, weights: list[Weights], features: int) -> None:
        width = features if self.kernel is None else self.kernel.width
        entries = self.encoder.size() if self.kernel is None else self.longest_expansion
        if self.scaler is not None:
            self.scaler.make_room(features)
        self.step.make_room(width)
        for w in weights:
            w.make_room(width, entries, self.step.shrinks)
            self.has_far_slots |= w.has_far_slots

    def _make_room_to_grow(self, forest: Forest, truth: int) -> None:
        outputs = max(len(self.weights), truth + 1) if self.many else 1
        entries = self.encoder.size()
        width = self.encoder.vocabulary.width_with(entries - self.encoder.row.size)
        forest.grower.make_room(outputs, width, entries, self.step.shrinks)

    def learning_rate(self) -> float:
        return self.step.rate()

    def tune(self, parameters: Parameters) -> None:
        """Go on under parameters that differ only in the live ones. After an error, none does."""
        _check_threshold(parameters, self.many)
        labels = self.labels.under(parameters)
        rate, l2, C = parameters.learning_rate, parameters.l2 or 0.0, parameters.C or 0.0
        for w in self.weights:
            w.make_room(self.width(), 0, l2 > 0 or C > 0)
        self.threshold = parameters.threshold
        self.step.tune(rate, l2, C)
        self.parameters, self.labels = parameters, labels

    # Storing.

    def restored(self) -> None:
        self.has_far_slots = self.has_answered = False
        self.dicts = DictReader(self.encoder)
        self.longest_row = self.longest_expansion = -1
        self.encoder.begin(False)
        self._make_room_for_row(0)
        self._admit(self.labels)

    def revived(self, state: dict[str, Any]) -> "Learner":
        """Another learner with the same parameters, and the state of this snapshot."""
        other = Learner(self.parameters, self.many)
        restore(other, state)
        return other

    def become(self, other: "Learner") -> None:
        """Take over all that another learner with the same parameters has, in one step."""
        self.encoder, self.labels, self.scaler = other.encoder, other.labels, other.scaler
        self.kernel, self.weights, self.step = other.kernel, other.weights, other.step
        self.blend, self.calibration = other.blend, other.calibration
        self.forest, self.rarity, self.review = other.forest, other.rarity, other.review
        self.zeros, self.absent_is_zero = other.zeros, other.absent_is_zero
        self.hashed_values, self.has_far_slots = other.hashed_values, other.has_far_slots
        self.standardised, self.expanded = other.standardised, other.expanded
        self.placed, self.longest_row = other.placed, -1
        self.has_shared_slots, self.dicts = other.has_shared_slots, other.dicts
        self.has_answered = False

    def __reduce__(self) -> tuple[Any, ...]:
        with self:
            return Learner, (self.parameters, self.many), snapshot(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)

    def __sizeof__(self) -> int:
        """With the arrays, which river's walk through a model's memory cannot see."""
        return object.__sizeof__(self) + array_bytes(self)
