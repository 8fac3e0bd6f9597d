"""What became of each row of a batch."""

from collections.abc import Iterator

import numpy as np

from streamsvm.errors import RecordError
from streamsvm.metrics.summary import Drift, Point, Summary
from streamsvm.model.prediction import Explanation, Prediction
from streamsvm.records.batch import Batch
from streamsvm.records.columns import Column


class Results:
    """Arrays hold one entry a row. A row that was not scored has the version -1."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.versions = np.full(len(batch), -1, np.int64)
        self.scores = np.empty(len(batch))
        self.probabilities = np.empty(len(batch))
        self.labels = np.empty(len(batch), object)
        self.ids: Column | None = None
        """Each row's id, if the rules or the format name one."""
        self.errors: dict[int, RecordError] = {}
        """The rejected rows, by index, in order."""
        self.explanations: dict[int, Explanation] = {}
        """By index, in a run that explains its answers."""
        self.drifts: list[Drift] = []
        self.points: list[Point] = []
        """What this batch added to the history, which has a point at every power of two."""
        self.summaries: list[Summary] = []
        """One for each multiple of `Run.report_every` samples that this batch passed."""

    def predictions(self) -> Iterator[tuple[int, Prediction]]:
        """Each scored row's index, and the answer given before the row was learned."""
        columns = (self.labels, self.scores, self.probabilities, self.versions)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for index, (label, score, probability, version) in enumerate(rows):
            if version >= 0:
                yield (
                    index,
                    Prediction(
                        label=label, score=score, probability=probability, model_version=version
                    ),
                )
