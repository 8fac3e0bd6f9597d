"""A pass that joins records and labels by their id, whichever comes first."""

import time
from collections.abc import Iterator
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.records.schema import Schema
from streamsvm.run.immediate import Sitting
from streamsvm.run.late.fields import FeatureFields

if not cython.compiled:
    from streamsvm.records.rows import Records
    from streamsvm.run.delayed import HoldingPass
    from streamsvm.run.late.agenda import NO_LABEL, Pupil
    from streamsvm.run.late.entries import Entry
    from streamsvm.run.late.keys import LABEL, RECORD, SAMPLE, Keys
    from streamsvm.run.late.pending import Pending

LESSONS_A_TURN = 256  # after a pause millions can be due, and other threads need the model too
SURVEYED, SURVEY_STRIDE = 1000, 256  # the records whose fields are noted: the first, then a few


class JoiningPass(HoldingPass):
    def __init__(
        self,
        sitting: Sitting,
        pending: Pending,
        fields: FeatureFields,
        schema: Schema,
        expired_label: Any,
        delayed: int,
    ) -> None:
        """`delayed` is how many samples have waited for a delay, in earlier runs."""
        HoldingPass.__init__(self, sitting)
        self.pending, self.fields, self.schema = pending, fields, schema
        self.keys = Keys(sitting.results.batch, sitting.samples, schema.rules)
        self.has_waiting = fields.has_waiting
        self.lessons, self.delayed = 0, delayed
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
            x = None
            if self.intake is not None or self.lessons != lessons:  # which have used the encoder
                x = self._encode(i)
            self._take_record(i, x, key, code)

    def _take_record(self, i: int, x: Any, key: str | None, code: int) -> None:
        """`x` is what the pipeline has made of row i, if there is one."""
        is_new = x is not None and (key is None or not self.pending.has_record(key))
        lesson = self._serve(i, x, self._observe() if is_new else None, True)
        self._note_fields(i, code == NO_LABEL)
        rows, at, s = self.rows, i, self.reader.weight
        if x is not None:
            rows, at = Records([x]), 0
        if key is not None:
            self.pending.add_record(
                key, rows, at, lesson.from_record, lesson.answer, code, s, lesson.attachment
            )
        elif s > 0:
            lesson.features = rows.record(at)
            self._teach(lesson, self.reader.label, s, None)
        self.counts.unlabelled += code == NO_LABEL

    def _sort_of(self, i: int) -> int:
        """Without a pipeline, it leaves a record or a sample in the encoder."""
        has_label = self.reader.label is not None
        if self.keys.is_label(i):
            if not has_label:
                message = f"a message of a label topic has no {quote(self.schema.rules.label)}"
                raise RecordError(message, "label")
            return LABEL
        if has_label and self.keys.is_bare(i):
            return LABEL
        is_plain = self.intake is None
        if is_plain:
            self.reader.encode(i)
        if not has_label:
            return RECORD
        if is_plain and self.learner.encoder.size() == 0:
            return LABEL
        if not self.reader.from_records:  # the format itself says what is a feature
            return SAMPLE
        knows_fields = is_plain and self.learner.step.t > 0
        is_learned = self.learner.encoder.recognition.knows_one_of if knows_fields else None
        is_sample = self.fields.is_sample(self.rows.record(i), self.schema, is_learned)
        return SAMPLE if is_sample else LABEL

    def _note_fields(self, i: int, waits: bool) -> None:
        number = self.pending.entries.end + self.learner.step.t
        is_surveyed = number < SURVEYED or self.counts.records % SURVEY_STRIDE == 0
        if self.reader.from_records and (is_surveyed or (waits and not self.has_waiting)):
            self.fields.note(self.rows.record(i), self.schema, waits, self.learner.step.t)
            self.has_waiting = self.fields.has_waiting

    def teach(self, entry: Entry, label: Any, weight: float, old_label: Any) -> bool:
        """Returns whether it was learned. With an `old_label`, this is a correction."""
        self.lessons += 1
        if self.lessons % LESSONS_A_TURN == 0:
            self._let_others_in()
        lesson = self.lesson
        lesson.features, lesson.from_record = entry.features, entry.from_record
        lesson.answer, lesson.attachment = entry.served, entry.attachment
        lesson.is_of_other_models = entry.number < self.pending.first_since_succession
        y = self.learner.labels.revive(label) if isinstance(label, str) else label
        return self._teach_or_reject(lesson, y, weight, old_label, self.delayed + entry.number)

    def _let_others_in(self) -> None:
        self.learner.lock.release()
        try:
            time.sleep(0)
        finally:
            self.learner.lock.acquire()


class _ModelPupil(Pupil):
    def __init__(self, joining: JoiningPass) -> None:
        self.joining = joining

    def learn(self, entry: Entry, label: Any, weight: float) -> bool:
        return self.joining.teach(entry, label, weight, None)

    def correct(self, entry: Entry, old_label: Any, label: Any, weight: float) -> bool:
        return self.joining.teach(
            entry, label, weight, self.joining.learner.labels.revive(old_label)
        )

    def learned(self) -> Iterator[tuple[int, float]]:
        learner, pending = self.joining.learner, self.joining.pending
        counts = np.asarray(learner.labels.counts).tolist()
        for truth, label in enumerate(learner.labels.classes):
            yield pending.code_of(label, -1) if learner.many else truth + 1, counts[truth]
