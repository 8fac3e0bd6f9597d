"""A run as its sinks, its report and its HTTP port see it."""

from collections.abc import Callable, Hashable
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.kinds import Kind
from streamsvm.metrics.summary import Cut, Drift, Point, Summary
from streamsvm.model import batches
from streamsvm.model.contributions import Explainer
from streamsvm.model.prediction import Prediction
from streamsvm.protocols import RunView
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema
from streamsvm.run.absences import Absences
from streamsvm.run.diagnosis import Diagnosis
from streamsvm.run.pipeline.intake import record_for_pipeline
from streamsvm.run.pipeline.pipeline import Pipeline
from streamsvm.run.trainee import Trainee
from streamsvm.settings import RunSettings


class View(RunView):
    """Whatever changes a run holds the learner's lock, so each answer is of one moment."""

    def __init__(
        self,
        settings: RunSettings,
        schema: Schema,
        pipeline: Pipeline | None,
        trainee: Trainee,
        diagnosis: Diagnosis,
        absences: Absences,
        stream_figures: Callable[[], dict[str, Any]],
    ) -> None:
        self._settings = settings
        self._schema, self._pipeline = schema, pipeline
        self._trainee = trainee
        self._diagnosis = diagnosis
        self._in_stream, self.requests = absences, Absences("the requests")
        self._explainer: Explainer | None = None
        self._explained_at = -1  # the model version that it was made for
        self._expected_at = -1  # the model version whose steady fields the requests are held to
        self._stream_figures = stream_figures

    @property
    def settings(self) -> RunSettings:
        return self._settings

    def summary(self) -> Summary:
        with self._trainee.learner:
            gone = self._in_stream.gone | self.requests.gone
            figures = self._stream_figures() | self._trainee.figures()
            return Summary.model_construct(**figures, missing_fields=len(gone))

    def predict(
        self, records: list[dict[str, Any]], explained: bool = False
    ) -> list[Prediction | RecordError]:
        errors: dict[int, RecordError] = {}
        samples = self._schema.split(Records(records), errors)
        features = samples.features
        assert isinstance(features, Records)
        with self._trainee.learner as learner:
            version = self._trainee.version
            if self._pipeline or explained:
                answers = [self._answer(one, version, explained) for one in features.records]
            else:
                answers = [batches.predict(learner, one, version, True) for one in features.records]
            if version != self._expected_at and not self._pipeline:
                self._expected_at = version
                self.requests.expect(learner.encoder)
            self.requests.watch(samples, errors, learner.encoder)
        for index, error in errors.items():
            answers[index] = error
        return answers

    def _answer(self, x: Any, version: int, explained: bool) -> Prediction | RecordError:
        learner = self._trainee.learner
        if self._pipeline:
            try:
                x = self._pipeline.peek(record_for_pipeline(x, self._schema.kinds))
            except RecordError as error:
                return error
        answer = batches.predict(learner, x, version, checks_fields=not self._pipeline)
        if explained and not isinstance(answer, RecordError):
            if self._explainer is None or self._explained_at != version:
                self._explainer, self._explained_at = Explainer(learner), version
            answer.update(self._explainer.explanation())  # type: ignore[typeddict-item]
        return answer

    def diagnosis(self) -> str | None:
        return self._diagnosis.explanation()

    def kinds(self) -> dict[Hashable, Kind]:
        with self._trainee.learner as learner:
            return learner.encoder.fields.kinds()

    def history(self) -> list[Point]:
        with self._trainee.learner:
            return [point.copy() for point in self._trainee.history.points]

    def drifts(self) -> list[Drift]:
        with self._trainee.learner:
            return [drift.copy() for drift in self._trainee.scorecard.drifts]

    def reliability(self) -> list[tuple[float, float, int]]:
        with self._trainee.learner:
            return self._trainee.scorecard.reliability()

    def cuts(self) -> list[Cut]:
        with self._trainee.learner:
            return self._trainee.scorecard.ranking.cuts()

    def precision_recall(self) -> list[tuple[float, float]]:
        with self._trainee.learner:
            return self._trainee.scorecard.ranking.curve()

    def heaviest(self, count: int) -> list[tuple[Hashable, Any, float]]:
        return self._trainee.model.heaviest(count)
