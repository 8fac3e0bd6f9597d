# cython: binding=False, always_allow_keywords=False
"""The path of one sample: encode, standardise, expand, score, step."""

import time
from collections.abc import Mapping
from typing import Any

import cython

from streamsvm.errors import RecordError, quote
from streamsvm.features.kernels import Poly, Rbf
from streamsvm.run.results import Prediction
from streamsvm.settings import Parameters
from streamsvm.store.parts import array_bytes, restore, snapshot

if not cython.compiled:
    from threading import get_ident as PyThread_get_thread_ident

    from streamsvm.features.encoder import Encoder
    from streamsvm.features.scaler import Scaler
    from streamsvm.features.vector import Row
    from streamsvm.features.vocabulary import GOLDEN
    from streamsvm.model.blend import Blend
    from streamsvm.model.calibration import Calibration
    from streamsvm.model.labels import Labels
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


class Learner:
    """A model's whole state. `score` and `learn` work on the row that the encoder holds, so a
    caller takes its turn (`with learner:`) from encoding a row until it has the answer.
    """

    STORED = "encoder labels scaler kernel weights step blend calibration hashed_values"

    def __init__(self, parameters: Parameters, many: bool) -> None:
        adaptive, kernel = parameters.adaptive, parameters.kernel
        self.parameters = parameters
        self.many = many
        self.averaged = adaptive if parameters.average is None else parameters.average
        self.encoder = Encoder(parameters.max_features)
        self.labels = Labels(parameters, many)
        self.scaler = Scaler() if adaptive or kernel == "rbf" else None
        self.kernel = (
            KERNELS[kernel](self.encoder.vocabulary, parameters) if kernel in KERNELS else None
        )
        self.weights: list[Weights] = []
        self.step = AdaptiveStep(parameters) if adaptive else Step(parameters)
        self.blend = Blend(self.averaged, adaptive, many)
        self.calibration = Calibration(many)
        self.hashed_values = 0
        self.standardised = self.expanded = self.encoder.row if self.scaler is None else Row()
        self.latest, self.mean = Scores(many), Scores(many)
        self.answer = Scores(many) if self.averaged else self.latest
        self.probability = -1.0
        self.owner = self.depth = 0
        self.fit()

    def new_weights(self) -> Weights:
        return Weights(self.averaged)

    def restored(self) -> None:
        self.fit()

    def fit(self) -> None:
        """Make room for every known name and class."""
        while len(self.weights) < (len(self.labels.classes) if self.many else 1):
            self.weights.append(self.new_weights())
        if self.scaler is not None:
            self.scaler.fit(self.encoder.vocabulary.width())
        self.step.fit(self.width())
        for w in self.weights:
            w.fit(self.width())

    def width(self) -> int:
        """How many slots the weights have."""
        return self.encoder.vocabulary.width() if self.kernel is None else self.kernel.width

    def score(self) -> None:
        """Set `answer` for the encoded row. Changes no state."""
        if self.kernel is not None:
            self.kernel.check(self.encoder.row.size + len(self.encoder.fresh))
        self._standardise()
        self._evaluate()

    def _standardise(self) -> None:
        self.encoder.row.classify()
        if self.scaler is not None:
            self.scaler.standardise(self.encoder.row, self.standardised)

    def _evaluate(self) -> None:
        if self.kernel is not None:
            self.expanded = self.kernel.expand(self.standardised)
        self.latest.size = self.mean.size = len(self.weights)
        for k in range(len(self.weights)):
            w = self.weights[k]
            w.evaluate(self.expanded)
            self.latest.values[k] = w.score
            self.mean.values[k] = w.mean_score
        if self.averaged:
            self.answer.mix(self.latest, self.mean, self.blend.share())
        self.probability = -1.0

    def calibrate(self) -> float:
        """The probability of `answer`, worked out once."""
        if self.probability < 0:
            self.probability = self.calibration.apply(self.answer)
        return self.probability

    def learn(self, y: Any, truth: int, s: float) -> None:
        """Learn the row that was just scored, as label `y` of class `truth`, with weight s > 0."""
        row = self.encoder.row
        self.labels.adopt(y, truth)
        s = self.step.temper(s * self.labels.weigh(truth))
        audited = self._is_audited()
        if audited and (truth < self.answer.size or not self.many):
            self.calibrate()
            self.calibration.update(self.answer, truth, s)

        grows = self.encoder.unsettled > 0 or (self.many and truth == len(self.weights))
        if grows:
            self.encoder.admit()
            self.fit()
            self._standardise()
        if self.encoder.vocabulary.is_full():
            for k in range(row.size):
                self.hashed_values += row.slots[k] >= self.encoder.vocabulary.limit
        if self.scaler is not None and (audited or not self.scaler.is_settled()):
            grows |= self.scaler.observe(row, self.standardised)
        if grows:
            self._evaluate()
        if self.kernel is not None:
            self.kernel.observe(self.standardised)

        self.step.take(self.weights, self.expanded, self.latest, truth, s)
        if self.averaged:
            share = self.blend.update(self.latest, self.mean, truth, s)
            for w in self.weights:
                w.average(share)

    def _is_audited(self) -> bool:
        """Scales and calibration move slowly: once under way, one sample in eight does for them.
        The golden ratio picks it, so that no period in the stream can hide from it."""
        t = self.step.t
        return t < UNDER_WAY or (t * GOLDEN) >> 61 == 0

    def learning_rate(self) -> float:
        return self.step.rate()

    def guess(self) -> Any:
        """The label that `answer` stands for; None before any class is known."""
        return self.labels.classes[self.answer.guess()] if self.answer.size else None

    def score_one(self, x: Mapping[Any, Any]) -> None:
        self.encoder.read(x, False)
        self.score()

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        self.acquire()
        try:
            self.score_one(x)
            return self.guess()
        finally:
            self.release()

    def decision_one(self, x: Mapping[Any, Any]) -> Any:
        self.acquire()
        try:
            self.score_one(x)
            if self.many:
                return dict(zip(self.labels.classes, self.answer.as_list(), strict=True))
            return self.answer.values[0]
        finally:
            self.release()

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        self.acquire()
        try:
            self.score_one(x)
            p, classes = self.calibrate(), self.labels.classes
            if self.many:
                return dict(zip(classes, self.calibration.probabilities.as_list(), strict=True))
            return {classes[0]: 1 - p, classes[1]: p}
        finally:
            self.release()

    def predict_record(self, record: Mapping[Any, Any]) -> Prediction:
        with self:
            self.encoder.read(record, True)
            self.score()
            return Prediction(
                label=self.guess(),
                score=self.answer.headline(),
                probability=self.calibrate(),
                model_version=self.step.t,
            )

    def learn_one(self, x: Mapping[Any, Any], y: Any, weight: Any) -> None:
        self.acquire()
        try:
            truth, s = self.labels.index(y), check_weight(weight)
            self.score_one(x)
            if s > 0:
                self.learn(y, truth, s)
        finally:
            self.release()

    def __reduce__(self) -> tuple[Any, ...]:
        with self:
            return Learner, (self.parameters, self.many), snapshot(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)

    def __sizeof__(self) -> int:
        """With the arrays, which river's walk through a model's memory cannot see."""
        return object.__sizeof__(self) + array_bytes(self)

    def acquire(self) -> None:
        """A re-entrant lock for the price of a comparison: compiled code keeps the GIL from the
        test to the assignment, and another thread gets in only where a step calls Python."""
        me = PyThread_get_thread_ident()
        while self.depth and self.owner != me:
            time.sleep(1e-5)
        self.owner = me
        self.depth += 1

    def release(self) -> None:
        self.depth -= 1

    def __enter__(self) -> "Learner":
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
