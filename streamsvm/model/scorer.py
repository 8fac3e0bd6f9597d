# cython: binding=False, always_allow_keywords=False
"""The half of a model that answers: encode, standardise, expand, score."""

from collections.abc import Mapping
from typing import Any, Self

import cython
import numpy as np

from streamsvm.features.kernels import Poly, Rbf
from streamsvm.settings import Parameters

if not cython.compiled:
    from math import inf as INFINITY

    from streamsvm.features.dict_reader import DictReader
    from streamsvm.features.encoder import Encoder
    from streamsvm.features.scaler import Scaler
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.zeros import Zeros
    from streamsvm.model.blend import Blend
    from streamsvm.model.calibration import Calibration
    from streamsvm.model.forest import Forest
    from streamsvm.model.labels import Labels
    from streamsvm.model.lock import Lock
    from streamsvm.model.scores import Scores
    from streamsvm.model.trial import RESTING
    from streamsvm.model.weights import Weights

KERNELS = {"poly": Poly, "rbf": Rbf}


class Scorer:
    """It works on the row that the encoder holds, so a caller takes its turn (`with learner:`)
    from encoding a row until it has the answer. Nothing here changes what is stored.
    """

    def __init__(self, parameters: Parameters, many: bool) -> None:
        adaptive, kernel = parameters.adaptive, parameters.kernel
        self.parameters = parameters
        self.threshold = parameters.threshold
        self.many = many
        self.averaged = adaptive if parameters.average is None else parameters.average
        self.lock = Lock()

        self.encoder = Encoder(parameters.max_features)
        self.dicts = DictReader(self.encoder)
        self.has_answered = False
        """Whether `answer` is that of the last dict, and nothing has been done since."""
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
        self.calibration = Calibration(many)
        self.absent_is_zero = False
        """Whether it has learned from rows that leave out their zeros."""

        self.standardised = self.encoder.row if self.scaler is None else SparseVector()
        self.expanded = self.standardised if self.kernel is None else self.kernel.row
        self.placed = SparseVector()
        self.longest_row = self.longest_expansion = -1
        self.latest, self.mean, self.answer = Scores(many), Scores(many), Scores(many)
        """The scores by the latest weights and by their average, and the blend of the two with
        calibration's offset."""
        self.probability = -1.0

    def score(self) -> None:
        """Set `answer` for the encoded row."""
        self.has_answered = False
        if self.encoder.upcoming.size:
            self._expect(self.encoder.upcoming)
        if self._omits_zeros() and self.zeros is not None:
            self.zeros.put_back(self.encoder.row)
        if self.encoder.row.size + self.encoder.fresh_amounts.size > self.longest_row:
            self._make_room_for_row(self.encoder.size())
        self._standardise()
        self._evaluate()

    def _expect(self, upcoming: SparseVector) -> None:
        """A processor waits no longer for many of a large model's numbers than for one."""
        if self.scaler is not None:  # in other rows than sparse ones, so many names are words
            self.scaler.expect(upcoming, self.encoder.omits_zeros)
        if self.kernel is None and not self.many:
            weights = self.weights[0]
            weights.expect(upcoming)
        upcoming.size = 0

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
            self.latest.values[k], self.mean.values[k] = w.score, w.mean_score
        if self.forest is not None and self.forest.trial.state != RESTING:
            absent = 0.0 if self._omits_zeros() else -INFINITY
            self.forest.add_scores(self.encoder.row, absent, self.latest, self.mean)
        self.answer.mix(self.latest, self.mean, self.blend.share, self.calibration.offset)
        self.probability = -1.0

    def _make_room_for_row(self, size: int) -> None:
        expansion = size if self.kernel is None else self.kernel.longest(size)
        self.standardised.make_room(size)
        self.expanded.make_room(expansion)
        if self.many:
            self.placed.make_room(expansion)
        self.longest_row, self.longest_expansion = size, expansion

    def calibrate(self) -> float:
        """The probability of `answer`, worked out once."""
        if self.probability < 0:
            self.probability = self.calibration.apply(self.answer)
        return self.probability

    def width(self) -> int:
        """How many slots the weights have."""
        return self.encoder.vocabulary.width() if self.kernel is None else self.kernel.width

    def grown_features(self) -> int:
        """How many leaves have a part in the answer."""
        if self.forest is None or not self.forest.is_serving():
            return 0
        sizes = np.asarray(self.forest.trees.sizes)[: self.forest.trees.count]
        return int((sizes + 1).sum()) // 2

    # One sample at a time.

    def __enter__(self) -> Self:
        self.lock.acquire()
        self.has_answered = False
        return self

    def __exit__(self, *_: object) -> None:
        self.has_answered = False
        self.lock.release()

    def guess(self) -> Any:
        """The label that `answer` stands for; None before any class is known."""
        return self.labels.classes[self.choice()] if self.answer.size else None

    def choice(self) -> int:
        """The number of that label, or -1."""
        if self.threshold == 0.5:
            return self.answer.best
        return self.calibrate() > self.threshold

    def score_one(self, x: Mapping[Any, Any]) -> None:
        self._read(x)
        self.score()
        self.has_answered = True

    def _read(self, x: Mapping[Any, Any]) -> None:
        self.has_answered = False
        self.dicts.read(x)

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        self.lock.acquire()
        try:
            Scorer.score_one(self, x)  # by its class, as no subclass need be asked
            return Scorer.guess(self)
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
