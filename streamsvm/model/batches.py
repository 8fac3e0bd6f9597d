"""Learning and scoring a batch: the same steps as one row at a time, without Python between."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError
from streamsvm.store.parts import restore, snapshot

if not cython.compiled:
    from streamsvm.model.learner import Learner, check_weight
    from streamsvm.records.columns import Column, Values
    from streamsvm.records.rows import Rows

SLOTS_A_ROW = 50  # copying this many slots of a model takes about as long as checking a row


def learn(learner: Learner, rows: Rows, labels: Values, weights: Column | None) -> None:
    """Learn every row or, if one is refused, none."""
    rows.prepare(learner.encoder)
    small = rows.length * SLOTS_A_ROW < learner.width()
    backup: Any = None if small and _is_sound(learner, rows, labels, weights) else snapshot(learner)
    truths = np.full(len(labels.values), -1, np.intc)
    i = 0
    try:
        for i in range(rows.length):
            code = labels.codes[i]
            y = labels.values[code]
            truth = learner.labels.index(y) if truths[code] < 0 else truths[code]
            s = 1.0 if weights is None else check_weight(weights.get(i))
            _score(learner, rows, i)
            if s > 0:
                learner.learn(y, truth, s)
                truths[code] = truth
    except RecordError as error:
        restore(learner, backup)
        raise RecordError(f"row {i}: {error}", error.reason) from None


def _is_sound(learner: Learner, rows: Rows, labels: Values, weights: Column | None) -> bool:
    """A dry run, which spares a small batch the copy of a large model."""
    try:
        for i in range(rows.length):
            if weights is not None:
                check_weight(weights.get(i))
            _score(learner, rows, i)
            if learner.encoder.fresh_kinds or labels.get(i) not in learner.labels.codes:
                return False  # later rows would be held to what this one brings
    except (RecordError, TypeError):
        return False
    return True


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
