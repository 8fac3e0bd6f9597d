"""A pass that joins records and labels by their id, whichever comes first."""

import time
from collections.abc import Iterator
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.metrics.counts import Counts
from streamsvm.records.batch import Samples
from streamsvm.records.schema import Schema
from streamsvm.results import Results
from streamsvm.run.late.fields import FeatureFields
from streamsvm.run.milestones import Milestones
from streamsvm.run.trainee import Trainee

if not cython.compiled:
    from streamsvm.run.delayed import HoldingPass
    from streamsvm.run.late.entries import Entry
    from streamsvm.run.late.keys import LABEL, RECORD, SAMPLE, Keys
    from streamsvm.run.late.pending import NO_LABEL, Pending, Pupil

LESSONS_A_TURN = 256  # after a pause millions can be due, and other threads need the model too
SURVEYED, SURVEY_STRIDE = 1000, 256  # the records whose fields are noted: the first, then a few


class JoiningPass(HoldingPass):
    def __init__(
        self,
        pending: Pending,
        fields: FeatureFields,
        schema: Schema,
        expired_label: Any,
        trainee: Trainee,
        counts: Counts,
        milestones: Milestones,
        samples: Samples,
        results: Results,
    ) -> None:
        HoldingPass.__init__(self, trainee, counts, milestones, samples, results)
        self.pending, self.fields, self.schema, self.trainee = pending, fields, schema, trainee
        self.keys = Keys(results.batch, samples, schema.rules)
        self.has_waiting = fields.has_waiting
        self.lessons = 0
        self.old_truth = -1
        """While a correction is learned, the class that the record was counted under."""
        label = self.learner.labels.read(expired_label)
        code = NO_LABEL if label is None else self._code(label, self.learner.labels.index(label))
        pending.begin(_ModelPupil(self), code)

    def _code(self, label: Any, truth: int) -> int:
        return self.pending.code_of(label, -1 if self.learner.many else truth)

    def _take_row(self, i: int) -> None:
        y, s = self.reader.label, self.reader.weight
        key = self.keys.id(i)
        if key is not None:
            self.pending.entries.expect(key)
        now, sort = self.keys.time(i), self._sort_of(i)
        if key is None and sort != SAMPLE:
            raise self.keys.no_id()
        lessons = self.lessons
        if now == now:
            self.pending.show_time(now, self.keys.origin(i), sort)
        code = NO_LABEL if y is None else self._code(y, self.learner.labels.index(y))
        if sort == LABEL:
            self.pending.add_label(key, code, s)  # type: ignore[arg-type]
        else:
            if self.lessons != lessons:  # they have used the encoder
                self.reader.encode(i)
            self._take_record(i, key, code)

    def _take_record(self, i: int, key: str | None, code: int) -> None:
        from_record, s = self.reader.from_records, self.reader.weight
        self._serve()
        served = self._served()
        self._note_fields(i, code == NO_LABEL)
        if key is not None:
            self.pending.add_record(key, self.rows, i, from_record, served, code, s)
        elif s > 0:
            self._teach((self.rows.record(i), from_record, served), self.reader.label, s)
        self.counts.unlabelled += code == NO_LABEL

    def _sort_of(self, i: int) -> int:
        """Leaves a record or a sample in the encoder."""
        has_label = self.reader.label is not None
        if self.keys.is_label(i):
            if not has_label:
                message = f"a message of a label topic has no {quote(self.schema.rules.label)}"
                raise RecordError(message, "label")
            return LABEL
        if has_label and self.keys.is_bare(i):
            return LABEL
        self.reader.encode(i)
        if not has_label:
            return RECORD
        if self.learner.encoder.size() == 0:
            return LABEL
        if not self.reader.from_records:  # the format itself says what is a feature
            return SAMPLE
        is_learned = self.learner.encoder.recognition.knows_one_of if self.learner.step.t else None
        is_sample = self.fields.is_sample(self.rows.record(i), self.schema, is_learned)
        return SAMPLE if is_sample else LABEL

    def _note_fields(self, i: int, waits: bool) -> None:
        number = self.pending.entries.end + self.learner.step.t
        is_surveyed = number < SURVEYED or self.counts.records % SURVEY_STRIDE == 0
        if self.reader.from_records and (is_surveyed or (waits and not self.has_waiting)):
            self.fields.note(self.rows.record(i), self.schema, waits, self.learner.step.t)
            self.has_waiting = self.fields.has_waiting

    def teach(self, entry: Entry, label: Any, weight: float, old_truth: int) -> bool:
        """Returns whether it was learned. With `old_truth` from 0 on, this is a correction."""
        self.lessons += 1
        if self.lessons % LESSONS_A_TURN == 0:
            self._let_others_in()
        self.old_truth = old_truth
        held = entry.features, entry.from_record, entry.served
        y = self.learner.labels.revive(label) if isinstance(label, str) else label
        is_taken = self._teach_or_reject(held, y, weight)
        self.old_truth = -1
        return is_taken

    def _let_others_in(self) -> None:
        self.learner.lock.release()
        try:
            time.sleep(0)
        finally:
            self.learner.lock.acquire()

    def hear(self, truth: int) -> None:
        if self.old_truth < 0:
            HoldingPass.hear(self, truth)
        else:
            self._correct_counts(truth)

    def _correct_counts(self, truth: int) -> None:
        served, guess = self.served, self.served_guess
        if guess >= 0:
            old_margin, margin = served.margin(self.old_truth), served.margin(truth)
            self.scorecard.correct(
                self.old_truth, truth, guess, old_margin, margin, self.served_probability
            )
        self.trainee.first_version += 1  # it is a step of the model, and yet no new sample
        self.next_milestone += 1


class _ModelPupil(Pupil):
    def __init__(self, joining: JoiningPass) -> None:
        self.joining = joining

    def learn(self, entry: Entry, label: Any, weight: float) -> bool:
        return self.joining.teach(entry, label, weight, -1)

    def correct(self, entry: Entry, old_label: Any, label: Any, weight: float) -> bool:
        labels = self.joining.learner.labels
        return self.joining.teach(entry, label, weight, labels.index(labels.revive(old_label)))

    def learned(self) -> Iterator[tuple[int, float]]:
        learner, pending = self.joining.learner, self.joining.pending
        counts = np.asarray(learner.labels.counts).tolist()
        for truth, label in enumerate(learner.labels.classes):
            yield pending.code_of(label, -1) if learner.many else truth + 1, counts[truth]
