"""A run: where a stream stands, what waits for labels, and the models that learn from it."""

import logging
from functools import cached_property
from typing import Any, Self

from streamsvm.errors import SettingsError, quote
from streamsvm.kinds import Kind
from streamsvm.metrics.counts import Counts
from streamsvm.metrics.summary import Summary
from streamsvm.model.contributions import Explainer
from streamsvm.protocols import Position
from streamsvm.records.batch import Batch, Head, Samples
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema, declared_kinds, implied_kinds
from streamsvm.results import Results
from streamsvm.run.absences import Absences
from streamsvm.run.challengers import Challengers
from streamsvm.run.delayed import Delayed, DelayedPass, PipelinePass
from streamsvm.run.diagnosis import Diagnosis, check_fields, check_labels, mostly_rejected
from streamsvm.run.immediate import ImmediatePass, Sitting
from streamsvm.run.late.fields import FeatureFields
from streamsvm.run.late.inheritance import take_over
from streamsvm.run.late.joining import JoiningPass
from streamsvm.run.late.keys import Keys
from streamsvm.run.late.pending import Pending
from streamsvm.run.milestones import Milestones
from streamsvm.run.notices import FieldNotices, UnmetNames, WaitingNotices
from streamsvm.run.pipeline.intake import Intake
from streamsvm.run.pipeline.naming import named_pipeline
from streamsvm.run.pipeline.pipeline import Pipeline
from streamsvm.run.seat import ChallengerSeat, Seat
from streamsvm.run.sortedness import Sortedness
from streamsvm.run.trainee import Trainee
from streamsvm.run.view import View
from streamsvm.settings import Parameters, RunSettings
from streamsvm.svm import SVM, model_type

SLICE = 256  # rows between two chances for another thread to use the model

log = logging.getLogger("streamsvm")


class Run:
    STORED = "positions counts pending feature_fields delayed trainee"

    def __init__(self, model: SVM, settings: RunSettings, pipeline: Pipeline | None = None) -> None:
        self.model = model
        """The champion: the model that answers."""
        self.settings = settings
        self.pipeline = pipeline
        self.learn = True
        """Off, labels are passed over and every record is only predicted."""
        self.explains = False
        """Whether a run that only predicts gives each answer's explanation too."""
        self.report_every: int | None = None
        """Put a summary among the results at each multiple of this many samples."""

        self.positions: dict[str, Position] = {}
        self.counts = Counts()
        self.trainee = Trainee(model, settings.window)
        self.pending = Pending(settings, self.trainee.learner.many)
        self.feature_fields = FeatureFields()
        self.delayed = Delayed(settings.delay)

        self._check_settings()
        self.schema = self._make_schema()
        self.challengers = Challengers(model, settings)
        self.diagnosis = Diagnosis()
        self.notices = FieldNotices()
        self.waiting_notices = WaitingNotices(settings)
        self.unmet_names = UnmetNames(self.schema)
        self.sortedness = Sortedness()
        self.absences = Absences("the records", joined=bool(settings.id))
        self.view = View(
            settings,
            self.schema,
            pipeline,
            self.trainee,
            self.diagnosis,
            self.absences,
            self._figures,
        )

    @classmethod
    def of(
        cls, settings: RunSettings, model: SVM | None = None, pipeline: Pipeline | None = None
    ) -> Self:
        """A new run, with the challengers that the user's settings name. The model and the
        pipeline are made from those too, unless they are given."""
        pipeline = pipeline or named_pipeline(settings.pipeline)
        run = cls(model or cls.new_model(settings), settings, pipeline)
        run.challengers.line_up({}, 0)
        return run

    @staticmethod
    def new_model(settings: RunSettings) -> SVM:
        return model_type(settings.multiclass)(**settings.part(Parameters))

    def _check_settings(self) -> None:
        settings, labels = self.settings, self.trainee.learner.labels
        if settings.id and settings.delay:
            raise SettingsError("id: late labels are joined without delay")
        expired = labels.read(settings.expired_label)
        if expired is not None and not labels.accepts(expired):
            raise SettingsError(f"expired_label: {quote(expired)} is not one of the labels")

    def _make_schema(self) -> Schema:
        """The model keeps the declared kinds too, so that it reads rows alike wherever it is
        loaded. Behind a pipeline, the records' fields are not its own, but a category that passes
        through stays one."""
        with self.trainee.learner as learner:
            fields = learner.encoder.fields
            if self.pipeline or self.settings.pipeline:
                fields.suggest(dict.fromkeys(self.settings.categorical, Kind.CATEGORY))
                texts = dict.fromkeys(
                    self.pipeline.text_fields if self.pipeline else (), Kind.CATEGORY
                )
                return Schema(self.settings, texts | implied_kinds(self.settings))
            fields.declare(declared_kinds(self.settings))
            fields.suggest(implied_kinds(self.settings))
            return Schema(self.settings, fields.declared, fields.kinds())

    def begin_era(self) -> None:
        """The user has changed how records are answered. Its effect on the error is no drift."""
        self.trainee.scorecard.detector.eras.append(self.pending.entries.end + self.delayed.end)

    def process(self, batch: Batch) -> Results:
        """Score, count and learn each row in turn."""
        if batch.head:
            self.check(batch.head)
        if self._joins():
            self._prepare_entries()
        results = Results(batch)
        if not len(batch):
            return results
        results.errors.update(batch.errors)
        samples = self.schema.split(batch.rows, results.errors)
        results.ids = samples.ids
        if not self.learn:
            samples = Samples(samples.features, from_records=samples.from_records)

        learner, before = self.trainee.learner, self._labelled()
        with learner:
            if not self.pipeline:
                self.absences.expect(learner.encoder)
            batch_pass = self._pass(samples, results)
        for start in range(0, len(batch), SLICE):
            with learner:
                batch_pass.take(start, min(start + SLICE, len(batch)))
        results.errors = dict(sorted(results.errors.items()))

        self.diagnosis.note(len(batch), len(results.errors), self._labelled() - before)
        self.absences.watch(samples, results.errors, learner.encoder)
        if self.learn:
            self.unmet_names.look(samples.features)
            self.sortedness.note(samples.labels, learner.labels)
            self.diagnosis.look_for_cause(samples, results.errors, self.settings, learner.labels)
            self.notices.give(learner.encoder)
            self.waiting_notices.give(self.pending.waiting, self.pending.clock.is_running())
        return results

    def _joins(self) -> bool:
        return self.learn and bool(self.settings.id)

    def _prepare_entries(self) -> None:
        """The work on disk that needs no model, and so holds up no other thread."""
        entries, learner = self.pending.entries, self.trainee.learner
        if entries.database is None:
            entries.open()
            take_over(self.pending, learner.labels, learner.many)
        entries.write()

    def _labelled(self) -> int:
        """How many samples are learned, or sure to be."""
        held: int = self.pending.held
        return self.samples + held

    def check(self, head: Head) -> None:
        """Stop before a file that could not be learned or, in a run that predicts, scored."""
        samples = self.schema.split(head.rows, {})
        try:
            with self.trainee.learner as learner:
                if self.learn:
                    check_labels(samples, self.settings, learner)
                    for trainee in (self.trainee, *self.challengers):
                        fields = trainee.learner.encoder.fields
                        fields.suggest(dict.fromkeys(head.categorical, Kind.CATEGORY))
                    self.unmet_names.look(samples.features, is_head=True)
                elif not self.pipeline:
                    check_fields(samples, learner)
        except SettingsError as error:
            raise SettingsError(". ".join(filter(None, [str(error), head.advice]))) from None

    def _pass(self, samples: Samples, results: Results) -> ImmediatePass:
        milestones = Milestones(self.trainee, self.report_every, self.summary)
        champion = Seat(self.trainee, milestones, samples, results)
        champion.explainer = self._explainer if self.explains else None
        challengers = [ChallengerSeat(one, champion, samples) for one in self.challengers]
        intake = None
        if self.pipeline:
            time_of, many = Keys(results.batch, samples, self.settings).time, self.model._multiclass
            intake = Intake(self.pipeline, self.schema.kinds, samples, time_of, many, self.learn)
        sitting = Sitting(champion, challengers, intake, self.counts, samples, results)
        if self._joins():
            fields, expired = self.feature_fields, self.settings.expired_label
            return JoiningPass(
                sitting, self.pending, fields, self.schema, expired, self.delayed.end
            )
        if self.learn and (self.settings.delay or self.delayed.samples):
            return DelayedPass(sitting, self.delayed, self.pending.entries.end)
        return PipelinePass(sitting) if intake else ImmediatePass(sitting)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.trainee.learner)

    def finish(self) -> Results:
        """The stream has ended: the labels that `delay` held back arrive."""
        results = Results(Batch(Records([])))
        with self.trainee.learner:
            last_pass = self._pass(Samples(Records([])), results)
            if isinstance(last_pass, DelayedPass):
                last_pass.release(0)
                last_pass.settle()
        if not self.settings.id and (warning := self.sortedness.warning()):
            log.warning("%s", warning)
        return results

    @property
    def samples(self) -> int:
        return self.trainee.samples

    def summary(self) -> Summary:
        return self.view.summary()

    def _figures(self) -> dict[str, Any]:
        """The summary, but for the champion's part."""
        counts, pending = self.counts, self.pending
        return {
            "records": counts.records,
            "unlabelled": counts.unlabelled,
            "tombstones": counts.tombstones,
            "rejected": sum(counts.rejected.values()),
            "rejected_by_reason": dict(counts.rejected),
            "pending": pending.waiting + len(self.delayed.samples),
            "held": pending.held,
            "judged_age_seconds": pending.judged_age(),
            "late_labels": pending.late_labels,
            "corrections": pending.corrections,
            "stray_times": pending.clock.strays,
            "duplicates": pending.duplicates,
            "expired": pending.expired,
            "evicted": pending.evicted,
            "challengers": {one.name: one.summary() for one in self.challengers},
        }

    def verdict(self) -> str | None:
        """Why the run, if it ends here, has failed."""
        fault = mostly_rejected(self.diagnosis.read, self.diagnosis.rejected)
        has_samples = self.trainee.learner.step.t or self.pending.held
        if not fault and self.learn and self.counts.records and not has_samples:
            fault = "nothing was learned"
        cause = self.diagnosis.explanation()
        return f"{fault}: {cause}" if fault and cause else fault
