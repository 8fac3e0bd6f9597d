"""A model in a run, with the record of how it has done there."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from streamsvm.metrics.history import History
from streamsvm.metrics.scorecard import Scorecard
from streamsvm.metrics.summary import Point
from streamsvm.model.explain import weight_norm
from streamsvm.model.merge import merge_learners
from streamsvm.results import Results
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import SVM


class Trainee:
    """It owns the metrics. The position, the schema and the waiting labels are the stream's."""

    STORED = "scorecard history first_version version_offset"

    def __init__(self, model: SVM, window: int) -> None:
        self.model = model
        self.learner = model._learner
        self.scorecard = Scorecard(window, self.learner.many)
        self.history = History()
        self.first_version = self.learner.step.t
        self.version_offset = 0

    @property
    def version(self) -> int:
        """It rises with each step, and when another model takes this one's place. So no two
        models of a run have the same."""
        return self.learner.step.t + self.version_offset

    def succeed(self, other: "Trainee") -> None:
        """Go on with the metrics and the counts of a model whose place this one takes."""
        restore(self, snapshot(other))
        self.first_version = self.learner.step.t - other.samples
        self.version_offset = other.version + 1 - self.learner.step.t

    @property
    def samples(self) -> int:
        """How many it has learned in this run."""
        return self.learner.step.t - self.first_version

    def point(self) -> Point:
        figures = self.scorecard.quick_figures()
        figures.update(samples=self.samples, learning_rate=self.learner.learning_rate())
        return cast(Point, {name: figures[name] for name in Point.__annotations__})

    def figures(self) -> dict[str, Any]:
        """Its part of the summary."""
        learner, classes = self.learner, self.learner.labels.classes
        figures = self.scorecard.figures()
        confusion = np.pad(self.scorecard.overall.confusion, (0, len(classes)))
        return figures | {
            "samples": self.samples,
            "window": self.scorecard.window.size,
            "drift_events": self.scorecard.drift_events,
            "model_version": self.version,
            "learning_rate": learner.learning_rate(),
            "weight_norm": weight_norm(learner),
            "features": len(learner.encoder.vocabulary),
            "hashed_values": learner.hashed_values,
            "stray_words": sum(learner.encoder.fields.stray_words().values()),
            "classes": list(classes),
            "confusion": confusion[: len(classes), : len(classes)].tolist(),
        }

    def merge(self, parts: Sequence["Trainee"], results: Results) -> None:
        """Take in what the parts, which each began as a copy of this model, have learned.

        The figures become those of their samples laid end to end.
        """
        merged = merge_learners(self.learner, [part.learner for part in parts])
        # Every part sees the same drift, so only one of them reports it.
        reporter = max(parts, key=lambda part: (part.scorecard.drift_events, part.samples))
        scorecard, samples = self.scorecard, self.samples
        with self.learner:
            self.learner.become(merged)
            for part in parts:
                if part is reporter:
                    results.drifts += scorecard.take_over_drifts(part.scorecard)
                figures, window = scorecard.figures(), scorecard.window.size
                results.points += part.history.after(samples, figures, window)
                numbers = np.array(merged.labels.numbers(part.learner.labels), np.intp)
                scorecard.merge(part.scorecard, numbers)
                samples += part.samples
            if scorecard.overall.count:
                results.points.append(self.point())
            self.history.extend(results.points, self.samples)
