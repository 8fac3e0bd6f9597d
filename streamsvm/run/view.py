"""A run as its sinks, its report and its HTTP port see it."""

from collections.abc import Callable, Hashable
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.kinds import Kind
from streamsvm.metrics.summary import Cut, Drift, Point, Summary
from streamsvm.model import batches
from streamsvm.model.prediction import Prediction
from streamsvm.protocols import RunView
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema
from streamsvm.run.absences import Absences
from streamsvm.run.diagnosis import Diagnosis
from streamsvm.run.trainee import Trainee
from streamsvm.settings import RunSettings


class View(RunView):
    """Whatever changes a run holds the learner's lock, so each answer is of one moment."""

    def __init__(
        self,
        settings: RunSettings,
        schema: Schema,
        trainee: Trainee,
        diagnosis: Diagnosis,
        absences: Absences,
        stream_figures: Callable[[], dict[str, Any]],
    ) -> None:
        self._settings = settings
        self._schema = schema
        self._trainee = trainee
        self._diagnosis = diagnosis
        self._in_stream, self._in_requests = absences, Absences("the requests")
        self._expected_at = -1  # the model version whose steady fields the requests are held to
        self._stream_figures = stream_figures

    @property
    def settings(self) -> RunSettings:
        return self._settings

    def summary(self) -> Summary:
        with self._trainee.learner:
            gone = self._in_stream.gone | self._in_requests.gone
            figures = self._stream_figures() | self._trainee.figures()
            return Summary.model_construct(**figures, missing_fields=len(gone))

    def predict(self, records: list[dict[str, Any]]) -> list[Prediction | RecordError]:
        errors: dict[int, RecordError] = {}
        samples = self._schema.split(Records(records), errors)
        features = samples.features
        assert isinstance(features, Records)
        with self._trainee.learner as learner:
            version = learner.step.t
            answers = [batches.predict(learner, one, version, True) for one in features.records]
            if learner.step.t != self._expected_at:
                self._expected_at = learner.step.t
                self._in_requests.expect(learner.encoder)
            self._in_requests.watch(samples, errors, learner.encoder)
        for index, error in errors.items():
            answers[index] = error
        return answers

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
