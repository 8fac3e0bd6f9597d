# cython: binding=False, always_allow_keywords=False
"""The path of one sample: encode, standardise, expand, score, step, grow."""

from collections.abc import Mapping
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError, SettingsError, quote
from streamsvm.features.kernels import Poly, Rbf
from streamsvm.model.places import Places
from streamsvm.settings import Parameters
from streamsvm.store.parts import array_bytes, restore, snapshot

if not cython.compiled:
    from math import inf as INFINITY

    from streamsvm.features.encoder import Encoder
    from streamsvm.features.scaler import Scaler
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import GOLDEN
    from streamsvm.features.zeros import Zeros
    from streamsvm.model.blend import Blend
    from streamsvm.model.calibration import Calibration
    from streamsvm.model.forest import Forest
    from streamsvm.model.labels import Labels
    from streamsvm.model.lock import Lock
    from streamsvm.model.rarity import Rarity
    from streamsvm.model.scores import Scores
    from streamsvm.model.step import AdaptiveStep, Step
    from streamsvm.model.weights import Weights

HEAVIEST = 1e30
UNDER_WAY = 2000  # samples
KERNELS = {"poly": Poly, "rbf": Rbf}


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


class Learner:
    """A model's whole state. It works on the row that the encoder holds, so a caller takes its
    turn (`with learner:`) from encoding a row until it has the answer.
    """

    STORED = (
        "encoder labels scaler kernel weights forest step blend rarity calibration "
        "hashed_values absent_is_zero"
    )

    def __init__(self, parameters: Parameters, many: bool) -> None:
        adaptive, kernel = parameters.adaptive, parameters.kernel
        self.parameters = parameters
        self.threshold = parameters.threshold
        self.many = many
        self.averaged = adaptive if parameters.average is None else parameters.average
        self.lock = Lock()
        _check_threshold(parameters, many)

        self.encoder = Encoder(parameters.max_features)
        self.labels = Labels(parameters, many)
        self.scaler = Scaler(kernel not in KERNELS) if adaptive or kernel == "rbf" else None
        self.zeros = None if self.scaler is None else Zeros(self.scaler)
        self.kernel = (
            KERNELS[kernel](self.encoder.vocabulary, parameters) if kernel in KERNELS else None
        )
        self.weights: list[Weights] = []
        self.forest: Forest | None = None
        if adaptive and kernel == "auto":
            self.forest = Forest(self.encoder.vocabulary, many, self.averaged, parameters.seed)
        self.blend = Blend(self.averaged, adaptive)
        self.step = AdaptiveStep(parameters, self.blend) if adaptive else Step(parameters)
        self.rarity = Rarity() if adaptive and not many else None
        self.calibration = Calibration(many)
        self.hashed_values = 0
        self.absent_is_zero = False
        """Whether it has learned from rows that leave out their zeros."""

        self.standardised = self.encoder.row if self.scaler is None else SparseVector()
        self.expanded = self.standardised if self.kernel is None else self.kernel.row
        self.placed = SparseVector()
        self.latest, self.mean, self.blended = Scores(many), Scores(many), Scores(many)
        self.answer = self.blended if self.rarity is None else Scores(many)
        """The blend of the latest weights' scores and the average's, with calibration's offset."""
        self.served_latest, self.served_mean = Scores(many), Scores(many)
        self.served_blend = Scores(many)
        self.probability = -1.0
        self.restored()

    def test_then_train(self, y: Any, truth: int, s: float, judge: Judge | None) -> None:
        """Score the encoded row, let `judge` count it, and learn it as label `y` of class `truth`,
        with weight s > 0. If anything is raised, nothing has been learned."""
        self.encoder.propose_attendance(self.step.t)
        self.score()
        if judge is not None:
            judge.hear(truth)
        is_new_label = self.labels.is_new(truth)
        grows = is_new_label or self.encoder.unsettled > 0
        if self.forest is not None and not self.forest.is_resting():
            self._make_room_to_grow(self.forest, truth)
        if grows:
            self._admit(self.labels.knowing(y) if is_new_label else self.labels)
        elif self.has_far_slots:
            self._make_room(self.weights, self.encoder.vocabulary.width())
        self._learn(truth, s, grows)
        self.encoder.fields.attendance.accept()

    def score(self) -> None:
        """Set `answer` for the encoded row. Changes no state."""
        if self.zeros is not None and self._omits_zeros():
            self.zeros.put_back(self.encoder.row)
        if self.encoder.row.size + self.encoder.fresh_amounts.size > self.longest_row:
            self._make_room_for_row(self.encoder.size())
        self._standardise()
        self._evaluate()

    def _omits_zeros(self) -> bool:
        return self.absent_is_zero or self.encoder.omits_zeros

    def _standardise(self) -> None:
        if self.encoder.row.size == self.encoder.dense_size:
            self.encoder.row.dense = True
        else:
            self.encoder.row.classify()
        if self.scaler is not None:
            self.scaler.standardise(self.encoder.row, self.standardised)

    def _evaluate(self) -> None:
        if self.kernel is not None:
            self.kernel.expand(self.standardised)
        self.latest.size = self.mean.size = len(self.weights)
        for k in range(len(self.weights)):
            w = self.weights[k]
            w.evaluate(self.expanded)
            self.latest.values[k] = w.score
            self.mean.values[k] = w.mean_score
        if self.forest is not None and not self.forest.is_resting():
            absent = 0.0 if self._omits_zeros() else -INFINITY
            self.forest.add_scores(self.encoder.row, absent, self.latest, self.mean)
        self.blended.mix(self.latest, self.mean, self.blend.share)
        if self.rarity is not None:
            self.answer.size = 1
            self.answer.values[0] = self.blended.values[0] + self.calibration.offset
        self.probability = -1.0

    def calibrate(self) -> float:
        """The probability of `answer`, worked out once."""
        if self.probability < 0:
            self.probability = self.calibration.apply(self.answer)
        return self.probability

    def served(self) -> list[float]:
        """What `recall` needs to know of the answer that was last given."""
        return self.latest.as_list() + self.mean.as_list()

    def recall(self, served: list[float]) -> None:
        """The next sample to be learned was answered earlier, with what `served` gave then. An
        empty list takes that back."""
        self.served_latest.assign(served[: len(served) // 2])
        self.served_mean.assign(served[len(served) // 2 :])

    def _learn(self, truth: int, s: float, has_grown: bool) -> None:
        """Learn the row that was scored. Nothing from here on allocates or calls Python, so no
        exception, signal or fork can come between two of its changes."""
        row, share = self.encoder.row, self.blend.share
        self.labels.count(truth)
        self.absent_is_zero |= self.encoder.omits_zeros
        given = self.step.temper(s * self.labels.weigh(truth))
        s = given if self.rarity is None else given * self.rarity.weigh(truth, given)
        audited = self._is_audited()
        if self.served_latest.size:
            self._review(self.served_latest, self.served_mean, truth, given, s, audited)
            self.served_latest.size = 0
        else:
            self._review(self.latest, self.mean, truth, given, s, audited)

        if has_grown:
            self._standardise()
        if self.encoder.vocabulary.is_full():
            for k in range(row.size):
                self.hashed_values += row.slots[k] >= self.encoder.vocabulary.limit
        if self.scaler is not None and (audited or not self.scaler.is_settled()):
            has_grown |= self.scaler.observe(row, self.standardised)
        if has_grown:
            self._evaluate()
        if self.kernel is not None:
            self.kernel.observe(self.standardised)

        if self.forest is None:
            self.step.take(self.weights, self.expanded, None, self.latest, truth, s)
        else:
            self.forest.take_step(self.step, self.weights, self.expanded, self.latest, truth, s)
        if self.averaged:
            self._average(self.blend.advance(s))
        if self.forest is not None:
            self.forest.judge(row, share, truth, self._rare_class(), s)
            self.forest.grow(row, self.blended, truth, s, self.weights)

    def _review(
        self, latest: Scores, mean: Scores, truth: int, given: float, s: float, audited: bool
    ) -> None:
        """Teach the blend and calibration how the scores that were served have turned out."""
        if self.many and (truth >= latest.size or latest.size < 2):
            return
        served, calibration = self.served_blend, self.calibration
        served.mix(latest, mean, self.blend.share)
        margin = served.margin(truth)
        self.blend.count(margin <= 0, self.blended.margin(truth) <= 0, s)
        if self.rarity is not None:
            served.values[0] += calibration.offset
            margin = served.margin(truth)
        if self.averaged and self.blend.adaptive:
            slope = calibration.slope(served)
            self.blend.judge(
                latest.margin(truth), mean.margin(truth), slope * margin, slope, given, s
            )
        if self._rare_class() >= 0:
            calibration.apply(served)
            calibration.update_rare(served, truth, given, s)
        elif audited:
            calibration.apply(served)
            calibration.update(served, truth, given)

    def _rare_class(self) -> int:
        return -1 if self.rarity is None else self.rarity.rare_class()

    def _average(self, share: float) -> None:
        for w in self.weights:
            w.average(share)
        if self.forest is not None and self.forest.trees.count:
            self.forest.leaves.average(share)

    def _is_audited(self) -> bool:
        """Scales and calibration move slowly: once under way, one sample in eight does for them.
        The golden ratio picks it, so that no period in the stream can hide from it."""
        t = self.step.t
        return t < UNDER_WAY or (t * GOLDEN) >> 61 == 0

    # Growing. Room is made first, which may fail but changes no answer.

    def _admit(self, labels: Labels) -> None:
        """Take in the row's new names, and these labels."""
        weights = self._weights_for(labels)
        self._make_room(weights, self.encoder.vocabulary.width_with(len(self.encoder.fresh)))
        self.encoder.admit()  # the last thing that can fail
        self.labels, self.weights = labels, weights
        if self.scaler is not None:
            self.scaler.widen(self.encoder.vocabulary.width())

    def _weights_for(self, labels: Labels) -> list[Weights]:
        known, needed = len(self.weights), len(labels.classes) if self.many else 1
        if known == needed:
            return self.weights
        return self.weights + [self.new_weights(number) for number in range(known, needed)]

    def new_weights(self, class_number: int) -> Weights:
        return Weights(self.averaged, Places(class_number, self.placed) if self.many else None)

    def _make_room(self, weights: list[Weights], features: int) -> None:
        width = features if self.kernel is None else self.kernel.width
        entries = self.encoder.size() if self.kernel is None else self.longest_expansion
        if self.scaler is not None:
            self.scaler.make_room(features)
        self.step.make_room(width)
        for w in weights:
            w.make_room(width, entries, self.step.shrinks())
            self.has_far_slots |= w.has_far_slots

    def _make_room_to_grow(self, forest: Forest, truth: int) -> None:
        outputs = max(len(self.weights), truth + 1) if self.many else 1
        entries = self.encoder.size()
        width = self.encoder.vocabulary.width_with(entries - self.encoder.row.size)
        forest.grower.make_room(outputs, width, entries, self.step.shrinks())

    def _make_room_for_row(self, size: int) -> None:
        expansion = size if self.kernel is None else self.kernel.longest(size)
        self.standardised.make_room(size)
        self.expanded.make_room(expansion)
        self.step.direction.make_room(expansion)
        if self.many:
            self.placed.make_room(expansion)
        self.longest_row, self.longest_expansion = size, expansion

    def width(self) -> int:
        """How many slots the weights have."""
        return self.encoder.vocabulary.width() if self.kernel is None else self.kernel.width

    def grown_features(self) -> int:
        """How many leaves have a part in the answer."""
        if self.forest is None or not self.forest.is_serving():
            return 0
        sizes = np.asarray(self.forest.trees.sizes)[: self.forest.trees.count]
        return int((sizes + 1).sum()) // 2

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
        self.has_far_slots = False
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
        self.forest, self.rarity = other.forest, other.rarity
        self.zeros, self.absent_is_zero = other.zeros, other.absent_is_zero
        self.hashed_values, self.has_far_slots = other.hashed_values, other.has_far_slots
        self.standardised, self.expanded = other.standardised, other.expanded
        self.placed, self.longest_row = other.placed, -1

    def __reduce__(self) -> tuple[Any, ...]:
        with self:
            return Learner, (self.parameters, self.many), snapshot(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)

    def __sizeof__(self) -> int:
        """With the arrays, which river's walk through a model's memory cannot see."""
        return object.__sizeof__(self) + array_bytes(self)

    # One sample at a time.

    def __enter__(self) -> "Learner":
        self.lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def learning_rate(self) -> float:
        return self.step.rate()

    def guess(self) -> Any:
        """The label that `answer` stands for; None before any class is known."""
        return self.labels.classes[self.choice()] if self.answer.size else None

    def choice(self) -> int:
        """The number of that label, or -1."""
        if self.threshold == 0.5:
            return self.answer.guess()
        return self.calibrate() > self.threshold

    def score_one(self, x: Mapping[Any, Any]) -> None:
        self.encoder.read(x, False)
        self.score()

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        self.lock.acquire()
        try:
            self.score_one(x)
            return self.guess()
        finally:
            self.lock.release()

    def decision_one(self, x: Mapping[Any, Any]) -> Any:
        self.lock.acquire()
        try:
            self.score_one(x)
            if self.many:
                return dict(zip(self.labels.classes, self.answer.as_list(), strict=True))
            return self.answer.values[0]
        finally:
            self.lock.release()

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        self.lock.acquire()
        try:
            self.score_one(x)
            p, classes = self.calibrate(), self.labels.classes
            if self.many:
                return dict(zip(classes, self.calibration.probabilities.as_list(), strict=True))
            return {classes[0]: 1 - p, classes[1]: p}
        finally:
            self.lock.release()

    def learn_one(self, x: Mapping[Any, Any], y: Any, weight: Any) -> None:
        self.lock.acquire()
        try:
            truth, s = self.labels.index(y), check_weight(weight)
            self.encoder.read(x, False)
            if s > 0:
                self.test_then_train(y, truth, s, None)
        finally:
            self.lock.release()
