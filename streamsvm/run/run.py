"""A run: a model, how it has done so far, what waits for labels, and where the stream stands."""

from collections import deque
from collections.abc import Hashable
from typing import Any, Self, cast

import numpy as np
from river import base

from streamsvm.errors import RecordError, SettingsError, quote
from streamsvm.kinds import Kind
from streamsvm.metrics.drift import DriftDetector
from streamsvm.metrics.summary import Drift, Point, Summary
from streamsvm.metrics.tally import Counts, Metrics
from streamsvm.model.explain import weight_norm
from streamsvm.protocols import Batch, Position
from streamsvm.records.roles import Samples, split
from streamsvm.records.rows import Records, Rows
from streamsvm.records.table import Table
from streamsvm.run import survey
from streamsvm.run.feed import Feed
from streamsvm.run.late import DelayedFeed, JoinFeed
from streamsvm.run.pending import Pending
from streamsvm.run.results import Prediction, Results
from streamsvm.settings import Parameters, RunSettings
from streamsvm.svm import SVM, MulticlassSVM, OnlineSVM

SLICE = 256  # rows between two chances for another thread to run
MAX_POINTS = 512
MAX_DRIFTS = 100


class Run:
    STORED = "metrics detector pending delayed counts first_version history stride drifts positions"

    def __init__(
        self,
        model: SVM,
        settings: RunSettings,
        learn: bool = True,
        pipeline: base.Estimator | None = None,
    ) -> None:
        self.model = model
        self.learner = model._learner
        self.settings = settings
        self.learn = learn
        """Off, labels are passed over and every record is only predicted."""
        self.pipeline = pipeline
        """The river pipeline that ends in the model, if any."""
        self.report_every: int | None = None
        """Put a summary among the results at each multiple of this many samples."""

        self.metrics = Metrics(settings.window, self.learner.many)
        self.detector = DriftDetector()
        self.pending = Pending(settings)
        self.delayed: deque[Any] = deque()
        self.counts = Counts()
        self.first_version = self.learner.step.t
        self.history: list[Point] = []
        """A point every `stride` samples. It is thinned as it grows."""
        self.stride = 1
        self.drifts: list[Drift] = []
        self.positions: dict[str, Position] = {}

        self._pipeline_kinds: dict[Hashable, Kind] = {}
        self._read = self._refused = 0
        self._has_learned = False
        self._doubt: str | None = None
        self._check_settings()

    @classmethod
    def of(cls, settings: RunSettings, learn: bool = True) -> Self:
        """A run of a new model."""
        new = MulticlassSVM if settings.multiclass else OnlineSVM
        return cls(new(**settings.part(Parameters)), settings, learn)

    def restored(self) -> None:
        self.delayed = deque(self.delayed)

    def _check_settings(self) -> None:
        settings, labels = self.settings, self.learner.labels
        if settings.id and (settings.delay or self.pipeline):
            raise SettingsError("id: late labels are joined for a plain model, and without delay")
        expired = labels.read(settings.expired_label)
        if expired is not None and not labels.accepts(expired):
            raise SettingsError(f"expired_label: {quote(expired)} is not one of the labels")
        survey.declare(settings, self.kinds, self.learner.encoder.vocabulary)

    @property
    def kinds(self) -> dict[Hashable, Kind]:
        """The kinds of the records' fields. In a pipeline, those are not the model's features."""
        return self._pipeline_kinds if self.pipeline else self.learner.encoder.kinds

    @property
    def samples(self) -> int:
        return self.learner.step.t - self.first_version

    def survey(self, head: Rows | Samples) -> dict[Any, Kind]:
        """Fix the kinds of new fields from a file's first records, and check their labels.

        Returns the kinds of a table's feature columns, under the table's own names.
        """
        with self.learner:
            samples = split(head, self.settings, self.kinds, {})
            numbers = () if self.pipeline else self.learner.encoder.vocabulary
            if not self.learn:
                survey.check_fields(samples, self.kinds, numbers)
            if samples.from_records:
                survey.infer_kinds(samples, self.kinds, numbers)
            if self.learn:
                survey.check_labels(samples, self.settings, self.learner)
        if isinstance(head, Table):
            return survey.column_kinds(head, self.settings, self.kinds, numbers)
        return dict(self.kinds)

    def process(self, batch: Batch) -> Results:
        """Score, count and learn each row in turn."""
        results = Results(batch)
        if not len(batch):
            return results
        results.errors.update(batch.errors)
        samples = split(batch.rows, self.settings, self.kinds, results.errors)
        results.ids = samples.ids
        if not self.learn:
            samples = Samples(samples.features, from_records=samples.from_records)
        before = self.samples
        feed = self._feed_type()(self, samples, results)
        for start in range(0, len(batch), SLICE):
            feed.take(start, min(start + SLICE, len(batch)))
        results.errors = dict(sorted(results.errors.items()))

        self._read += len(batch)
        self._refused += len(results.errors)
        self._has_learned |= self.samples > before
        if self.learn and not self._has_learned and (results.errors or not self._doubt):
            self._doubt = survey.doubt(samples, results.errors, self.settings, self.learner.labels)
        return results

    def _feed_type(self) -> type[Feed]:
        if self.learn and self.settings.id:
            return JoinFeed
        return DelayedFeed if self.settings.delay or self.delayed or self.pipeline else Feed

    def finish(self) -> Results:
        """The stream has ended: the labels that `delay` held back arrive."""
        results = Results(Batch(Records([])))
        if self.learn and self.delayed:
            with self.learner:
                DelayedFeed(self, Samples(Records([])), results).release(0)
        return results

    def predict(self, records: list[dict[str, Any]]) -> list[Prediction | RecordError]:
        """Answer for each record, from any thread. Nothing is counted or learned."""
        errors: dict[int, RecordError] = {}
        samples = split(Records(records), self.settings, (), errors)
        answers: list[Prediction | RecordError] = []
        for index in range(len(records)):
            try:
                record = samples.features.record(index)
                answers.append(errors.get(index) or self.learner.predict_record(record))
            except RecordError as error:
                answers.append(error)
        return answers

    def next_mark(self) -> int:
        """The model version at which `mark` is next due."""
        steps = (self.stride, self.report_every or self.stride)
        return self.learner.step.t + min(step - self.samples % step for step in steps)

    def mark(self, results: Results) -> None:
        if self.samples % self.stride == 0 and self.metrics.overall.count:
            figures = self.metrics.figures()
            figures.update(samples=self.samples, learning_rate=self.learner.learning_rate())
            point = cast(Point, {name: figures[name] for name in Point.__annotations__})
            results.points.append(point)
            self.history.append(point)
            if self.samples >= MAX_POINTS * self.stride:
                self.thin_history()
        if self.report_every and self.samples % self.report_every == 0:
            results.summaries.append(self.summary())

    def thin_history(self) -> None:
        """Lengthen the stride as far as needed, and keep the last point of each."""
        while self.samples >= MAX_POINTS * self.stride:
            self.stride *= 2
        last_of_each = {-point["samples"] // self.stride: point for point in self.history}
        self.history = list(last_of_each.values())

    def note_drift(self, results: Results) -> None:
        drift = Drift(
            samples=self.metrics.overall.count,
            error_before=self.detector.error_before,
            error_after=self.detector.recent_errors / self.detector.recent,
        )
        self.counts.drift_events += 1
        self.drifts = [*self.drifts, drift][-MAX_DRIFTS:]
        results.drifts.append(drift)

    def summary(self) -> Summary:
        with self.learner as learner:
            counts, pending, classes = self.counts, self.pending, learner.labels.classes
            confusion = np.pad(self.metrics.overall.confusion, (0, len(classes)))
            return Summary.model_construct(
                **self.metrics.figures(),
                records=counts.records,
                samples=self.samples,
                unlabelled=counts.unlabelled,
                tombstones=counts.tombstones,
                rejected=sum(counts.rejected.values()),
                rejected_by_reason=dict(counts.rejected),
                window=self.settings.window,
                drift_events=counts.drift_events,
                pending=len(pending.waiting) + len(self.delayed),
                duplicates=pending.duplicates,
                expired=pending.expired,
                evicted=pending.evicted,
                model_version=learner.step.t,
                learning_rate=learner.learning_rate(),
                weight_norm=weight_norm(learner),
                features=len(learner.encoder.vocabulary.names),
                hashed_values=learner.hashed_values,
                classes=list(classes),
                confusion=confusion[: len(classes), : len(classes)].tolist(),
            )

    def reliability(self) -> list[tuple[float, float, int]]:
        return self.metrics.reliability()

    def diagnosis(self) -> str | None:
        """Why this process has learned none of the records that it has read, if that is so."""
        return None if self._has_learned else self._doubt

    def verdict(self) -> str | None:
        """Why the run, if it ends here, has failed."""
        if self._refused > self._read / 2:
            fault = f"{self._refused:,} of {self._read:,} records were rejected"
        elif self.learn and self.counts.records and not self.learner.step.t:
            fault = "nothing was learned"
        else:
            return None
        return f"{fault}: {self.diagnosis()}" if self.diagnosis() else fault
