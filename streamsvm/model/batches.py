"""Learning and scoring a batch: the same steps as one row at a time, without Python between."""

from collections.abc import Hashable, Sequence
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError
from streamsvm.features.readers import MatrixReader, RecordReader, SparseReader
from streamsvm.features.table_reader import TableReader
from streamsvm.kinds import CATEGORY
from streamsvm.model.prediction import Prediction
from streamsvm.records.batch import Samples
from streamsvm.records.rows import Matrix, Rows, Sparse, Table
from streamsvm.records.values import is_missing, number
from streamsvm.store.parts import snapshot

if not cython.compiled:
    from cython.cimports.cpython.exc import PyErr_CheckSignals

    from streamsvm.features.encoder import Encoder
    from streamsvm.features.readers import RowReader
    from streamsvm.model.learner import Learner, check_weight
    from streamsvm.records.columns import Values

SLOTS_A_ROW = 50  # copying this many slots of a model takes about as long as checking a row
SIGNAL_CHECK_MASK = 255  # signals are handled before every 256th row


def _reader_of(rows: Rows, encoder: Encoder) -> RowReader:
    if isinstance(rows, Table):
        return TableReader(encoder, rows)
    if isinstance(rows, Matrix):
        return MatrixReader(encoder, rows.names, rows.block)
    if isinstance(rows, Sparse):
        return SparseReader(encoder, rows)
    return RecordReader(encoder, rows)


class SampleReader:
    """A batch as one learner reads it. All that it caches is its own, so that several learners
    can read the same batch."""

    def __init__(self, learner: Learner, samples: Samples) -> None:
        self.learner = learner
        self.rows = _reader_of(samples.features, learner.encoder)
        self.features = samples.features
        self.from_records, self.exact_labels = samples.from_records, samples.exact_labels
        self.labels, self.weights = samples.labels, samples.weights
        coded = samples.labels if isinstance(samples.labels, Values) else Values([])
        self.codes = coded.codes if len(coded) else None
        self.known_labels: list[Any] = [None] * len(coded.values)
        self.known_truths = np.full(len(coded.values), -1, np.intc)
        """For each code whose label the model knows already, that label and its class."""

    def encode(self, i: int) -> None:
        """Put row i into the learner's encoder."""
        self.learner.encoder.begin(self.from_records)
        self.rows.encode(i)

    def check_known(self, i: int) -> None:
        """Refuse to answer for row i, which is encoded, if it has none of the learned fields."""
        encoder = self.learner.encoder
        if not (encoder.has_own_slot() or self._is_known_as_a_whole()):
            encoder.recognition.check(self.features.record(i))

    def _is_known_as_a_whole(self) -> bool:
        """A bag of words may have only new ones, and a program's table has its columns."""
        rows, recognition = self.features, self.learner.encoder.recognition
        if isinstance(rows, Matrix):
            return recognition.knows_one_of(rows.names)
        if isinstance(rows, Table) and not self.from_records:
            return recognition.knows_one_of(rows.columns)
        return isinstance(rows, Sparse)

    def read_outcome(self, i: int) -> None:
        """Set row i's `label`, its class `truth` (None and -1 if it has none) and its `weight`."""
        code = -1 if self.codes is None else self.codes[i]
        if code >= 0 and self.known_truths[code] >= 0:
            self.label, self.truth = self.known_labels[code], self.known_truths[code]
        else:
            self._read_label(i, code)
        self.weight = 1.0 if self.weights is None else self._weight(self.weights.get(i))

    def _read_label(self, i: int, code: int) -> None:
        labels, value = self.learner.labels, self.labels.get(i)
        self.label = value if self.exact_labels else labels.read(value)
        self.truth = -1 if self.label is None else labels.index(self.label)
        if code >= 0 and self.truth >= 0 and not labels.is_new(self.truth):
            self.known_labels[code], self.known_truths[code] = self.label, self.truth

    def _weight(self, value: Any) -> float:
        if self.exact_labels:
            return check_weight(value)
        if value is None or is_missing(value):
            return 1.0
        spelled = number(value.strip()) if isinstance(value, str) else None
        return check_weight(value if spelled is None else spelled)


def learn(learner: Learner, samples: Samples, categories: Sequence[Hashable]) -> None:
    """Learn every row or, if one is refused, none. After any other exception, such as that of
    Ctrl-C, the rows before it are learned. The fields in `categories` are declared as such."""
    fields, vocabulary = learner.encoder.fields, learner.encoder.vocabulary
    new = [name for name in categories if name not in fields.declared and name not in vocabulary]
    is_small = len(samples) * SLOTS_A_ROW < learner.width() and not new
    backup: Any = None if is_small and _is_sound(learner, samples) else snapshot(learner)
    if new:
        fields.declare(dict.fromkeys(new, CATEGORY))
    reader, i = SampleReader(learner, samples), 0
    try:
        for i in range(len(samples)):
            _heed_signals(i)
            reader.read_outcome(i)
            if reader.truth < 0:
                learner.labels.index(None)  # which raises, and says what a label can be
            reader.encode(i)
            if reader.weight > 0:
                learner.test_then_train(reader.label, reader.truth, reader.weight, None)
    except RecordError as error:
        learner.become(learner.revived(backup))
        raise RecordError(f"row {i}: {error}", error.reason) from None


def _is_sound(learner: Learner, samples: Samples) -> bool:
    """A dry run, which spares a small batch the copy of a large model."""
    reader = SampleReader(learner, samples)
    try:
        for i in range(len(samples)):
            reader.read_outcome(i)
            if reader.truth < 0 or learner.labels.is_new(reader.truth):
                return False  # later rows would be held to the label that this one brings
            reader.encode(i)
            learner.score()
    except RecordError:
        return False
    return True


def _heed_signals(i: int) -> None:
    if i & SIGNAL_CHECK_MASK == 0:
        PyErr_CheckSignals()


def score(learner: Learner, rows: Rows, calibrated: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each row's scores or probabilities, and the number of its class (-1 if none is known)."""
    table = np.empty((len(rows), len(learner.weights)))
    guesses = np.empty(len(rows), np.intp)
    scores = learner.calibration.probabilities if calibrated else learner.answer
    reader, i = SampleReader(learner, Samples(rows)), 0
    try:
        for i in range(len(rows)):
            _heed_signals(i)
            reader.encode(i)
            reader.check_known(i)
            learner.score()
            guesses[i] = learner.choice()
            if calibrated:
                learner.calibrate()
            for k in range(scores.size):
                table[i, k] = scores.values[k]
    except RecordError as error:
        raise RecordError(f"row {i}: {error}", error.reason) from None
    return np.asarray(table), np.asarray(guesses)


def predict(
    learner: Learner, record: Any, version: int, checks_fields: bool
) -> Prediction | RecordError:
    """The answer for a record's features, or why it is refused. With `checks_fields`, one that
    has none of the learned fields is."""
    try:
        learner.encoder.read(record, True)
        if checks_fields and not learner.encoder.has_own_slot():
            learner.encoder.recognition.check(record)
        learner.score()
    except RecordError as error:
        return error
    return {
        "label": learner.guess(),
        "score": learner.answer.headline,
        "probability": learner.calibrate(),
        "model_version": version,
    }
