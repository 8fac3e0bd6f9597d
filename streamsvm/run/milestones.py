"""The numbers of samples at which a run takes its figures, wherever in a batch they fall."""

from collections.abc import Callable

from streamsvm.metrics.summary import Summary
from streamsvm.results import Results
from streamsvm.run.trainee import Trainee


class Milestones:
    """A point of the history at each stride, and a summary at each multiple of `report_every`."""

    def __init__(
        self, trainee: Trainee, report_every: int | None, summary: Callable[[], Summary]
    ) -> None:
        self._trainee = trainee
        self._report_every = report_every
        self._summary = summary

    def next_version(self) -> int:
        """The number of steps at which `reach` is next due."""
        trainee = self._trainee
        steps = (trainee.history.stride, self._report_every or trainee.history.stride)
        return trainee.learner.step.t + min(step - trainee.samples % step for step in steps)

    def reach(self, results: Results) -> None:
        trainee = self._trainee
        if trainee.samples % trainee.history.stride == 0 and trainee.scorecard.overall.count:
            point = trainee.point()
            results.points.append(point)
            trainee.history.add(point)
        if self._report_every and trainee.samples % self._report_every == 0:
            results.summaries.append(self._summary())
