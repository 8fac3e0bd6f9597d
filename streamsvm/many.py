"""Learning and scoring a batch: the same steps as one row at a time, without Python between."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError
from streamsvm.storage import restore, snapshot

if not cython.compiled:
    from streamsvm.learner import Learner, check_weight
    from streamsvm.rows import Column, Rows, Values


def learn(learner: Learner, rows: Rows, labels: Values, weights: Column | None) -> None:
    """Learn every row or, if one is refused, none."""
    backup: Any = None if _is_surely_valid(learner, rows, labels, weights) else snapshot(learner)
    rows.prepare(learner.encoder)
    i = 0
    try:
        for i in range(rows.length):
            y = labels.get(i)
            truth = learner.labels.index(y)
            s = 1.0 if weights is None else check_weight(weights.get(i))
            _score(learner, rows, i)
            if s > 0:
                learner.learn(y, truth, s)
    except RecordError as error:
        restore(learner, backup)
        raise RecordError(f"row {i}: {error}", error.reason) from None


def _is_surely_valid(learner: Learner, rows: Rows, labels: Values, weights: Column | None) -> bool:
    """Spares the usual batch a copy of the model."""
    try:
        if weights is not None:
            for i in range(rows.length):
                check_weight(weights.get(i))
        known = set(labels.values) <= learner.labels.codes.keys()
    except (RecordError, TypeError):
        return False
    return known and learner.kernel is None and rows.is_surely_valid(learner.encoder.kinds)


def _score(learner: Learner, rows: Rows, i: int) -> None:
    learner.encoder.begin(False)
    rows.encode(i, learner.encoder)
    learner.score()


def score(learner: Learner, rows: Rows, calibrated: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each row's scores or probabilities, and the number of its class (-1 if none is known)."""
    table = np.empty((rows.length, len(learner.weights)))
    guesses = np.empty(rows.length, np.intp)
    scores = learner.calibration.probabilities if calibrated else learner.answer
    rows.prepare(learner.encoder)
    i = 0
    try:
        for i in range(rows.length):
            _score(learner, rows, i)
            guesses[i] = learner.answer.guess()
            if calibrated:
                learner.calibrate()
            for k in range(scores.size):
                table[i, k] = scores.values[k]
    except RecordError as error:
        raise RecordError(f"row {i}: {error}", error.reason) from None
    return np.asarray(table), np.asarray(guesses)
