"""The passes that answer a row first and learn it afterwards."""

from collections import deque
from typing import Any

import cython

from streamsvm.errors import RecordError
from streamsvm.records.rows import NonZeros
from streamsvm.run.immediate import Sitting
from streamsvm.run.plain import plain
from streamsvm.store.packing import pack, unpack

if not cython.compiled:
    from streamsvm.metrics.drift import JUST_ANSWERED
    from streamsvm.run.immediate import ImmediatePass
    from streamsvm.run.seat import Lesson

NO_ANSWERS: dict[str, Any] = {}


class Delayed:
    """The samples that `delay` holds back, oldest first, each with its label and weight."""

    STORED = "plain_samples released first_since_succession"

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self.samples: deque[tuple[tuple[Any, bool, list[float], bytes | None], Any, float]] = (
            deque()
        )
        self.released = 0
        """How many have been let go, which is the number of the oldest that is held."""
        self.first_since_succession = 0
        """The samples before this one were answered before a promotion or a rollback."""

    @property
    def end(self) -> int:
        """The number of the next sample."""
        return self.released + len(self.samples)

    @property
    def plain_samples(self) -> list[Any]:
        """The samples as a checkpoint holds them, each with whether it leaves out its zeros."""
        return [
            ((plain(features), *rest), y, s, isinstance(features, NonZeros))
            for (features, *rest), y, s in self.samples
        ]

    @plain_samples.setter
    def plain_samples(self, stored: list[Any]) -> None:
        self.samples = deque(
            ((NonZeros(x) if omits_zeros else x, from_record, answer, attachment), y, s)
            for (x, from_record, answer, attachment), y, s, omits_zeros in stored
        )


class HoldingPass(ImmediatePass):
    """What they share. Each model learns the features that it was served."""

    def __init__(self, sitting: Sitting) -> None:
        ImmediatePass.__init__(self, sitting)
        self.learner, self.intake = self.champion.learner, sitting.intake
        self.lesson, self.detector = Lesson(), self.champion.scorecard.detector

    def _encode(self, i: int) -> Any:
        """Leave row i in the champion's encoder. Returns the pipeline's features, or None."""
        x = None if self.intake is None else self.intake.transform(i)
        self.champion.encode(i, x)
        return x

    def _observe(self) -> bytes | None:
        """Have the pipeline's unsupervised steps learn the row. Returns what the others will need
        of it when its label is there."""
        return None if self.intake is None else self.intake.observe()

    def _serve(self, i: int, x: Any, kept: bytes | None, for_blend: bool) -> Lesson:
        """Answer for the encoded row. The lesson has yet to be given its features and label."""
        self.champion.serve(i)
        lesson = self.lesson
        lesson.from_record, lesson.answer = (
            self.reader.from_records,
            self.champion.answer(for_blend),
        )
        lesson.attachment, lesson.is_of_other_models = None, False
        if self.challengers or kept is not None:
            answers = {}
            for seat in self.challengers:
                if seat.follow_answer(i, x):
                    answers[seat.name] = seat.answer(for_blend), seat.is_ready()
            lesson.attachment = pack((self.counts.records, answers, kept))
        return lesson

    def _teach(self, lesson: Lesson, y: Any, s: float, old_label: Any) -> None:
        lesson.label, lesson.weight, lesson.old_label = y, s, old_label
        number, kept = 0, None
        answers: Any = NO_ANSWERS
        if lesson.attachment is not None:
            number, answers, kept = unpack(lesson.attachment)
        if kept is not None and self.intake is not None:
            goes_on = self.intake.teach(kept, y, self.learner.labels.index(y), s)
            lesson.features = lesson.features if goes_on else None
        self.champion.learn_late(lesson, lesson.answer, True)
        for seat in self.challengers:
            answer, was_ready = answers.get(seat.name, (None, False))
            is_judged = answer is not None and number > seat.since
            seat.follow_late(lesson, answer, is_judged, is_judged and was_ready)

    def _teach_or_reject(
        self, lesson: Lesson, y: Any, s: float, old_label: Any, place: int
    ) -> bool:
        """A row that was sound when it came can clash with a kind or label fixed since.
        `place` is how many records had waited before it, for an id or for a delay."""
        self.detector.record = place
        try:
            self._teach(lesson, y, s, old_label)
        except RecordError as error:
            self.counts.reject(error.reason)
            return False
        finally:
            self.detector.record = JUST_ANSWERED
        return True


class DelayedPass(HoldingPass):
    """Learns each sample `delay` samples after it came."""

    def __init__(self, sitting: Sitting, delayed: Delayed, entries: int) -> None:
        """`entries` is how many have waited for an id, in earlier runs."""
        HoldingPass.__init__(self, sitting)
        self.delayed, self.entries = delayed, entries
        self.first_since_succession = delayed.first_since_succession

    def _take_row(self, i: int) -> None:
        x = self._encode(i)
        kept = self._observe()
        if self._is_sample():
            lesson = self._serve(i, x, kept, True)
            features = self.rows.record(i) if x is None else x
            held = features, lesson.from_record, lesson.answer, lesson.attachment
            self.delayed.samples.append((held, self.reader.label, self.reader.weight))
            self.release(self.delayed.delay)
        else:
            self._only_serve(i, x)

    def release(self, keep: int) -> None:
        """Learn all but the last `keep` samples that wait."""
        lesson = self.lesson
        while len(self.delayed.samples) > keep:
            held, y, s = self.delayed.samples.popleft()
            lesson.features, lesson.from_record, lesson.answer, lesson.attachment = held
            number = self.delayed.released
            self.delayed.released = number + 1
            lesson.is_of_other_models = number < self.first_since_succession
            y = self.learner.labels.revive(y)
            self._teach_or_reject(lesson, y, s, None, self.entries + number)


class PipelinePass(HoldingPass):
    """With a pipeline and no late labels, a sample goes as it does through river's `predict_one`
    and `learn_one`: it is transformed a second time, as the steps learn it."""

    def _take_row(self, i: int) -> None:
        x = self._encode(i)
        if self._is_sample():
            y, s = self.reader.label, self.reader.weight
            features = self.intake.learn(y, self.reader.truth, s)  # type: ignore[union-attr]
            lesson = self._serve(i, x, None, False)
            lesson.features = features
            self._teach(lesson, y, s, None)
        else:
            self._observe()
            self._only_serve(i, x)
