"""The driver's run: it takes in what the partitions have learned and counted."""

from dataclasses import dataclass, field
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError, SettingsError
from streamsvm.merging import merge_states
from streamsvm.metrics.summary import Point
from streamsvm.protocols import Batch
from streamsvm.records.rows import Records
from streamsvm.run.results import Results
from streamsvm.run.run import MAX_DRIFTS, Run
from streamsvm.run.state import StateFolder
from streamsvm.settings import RunSettings
from streamsvm.store.parts import restore, snapshot
from streamsvm_adapters.spark.partition import Part, Reject, learned

State = dict[str, Any]

_IN_ORDER = "one process that sees the whole stream in order; use `consume` or `replay`"
_RING = ("truths", "guesses", "beyonds", "hinges")


@dataclass
class MicroBatch(Batch):
    """Records that the partitions have processed. An index counts only the rejected ones."""

    parts: list[Part] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)

    @classmethod
    def of(cls, parts: list[Part]) -> Self:
        rejects = [reject for part in parts for reject in part["rejects"]]
        errors = dict(enumerate(RecordError(one["error"], one["reason"]) for one in rejects))
        return cls(Records([]), errors, parts=parts, rejects=rejects)

    def __len__(self) -> int:
        return sum(part["run"]["counts"]["records"] for part in self.parts)

    def place(self, index: int) -> dict[str, Any]:
        return self.rejects[index]["place"]

    def raw(self, index: int) -> bytes | None:
        return self.rejects[index]["raw"]


class SparkRun(Run):
    """Its figures are those of the partitions' rows, laid end to end in partition order."""

    @classmethod
    def resume(cls, folder: StateFolder, settings: RunSettings) -> Self:
        stored = folder.resume(settings)
        if stored.settings.id:
            raise SettingsError(f"id: joining late labels needs {_IN_ORDER}")
        if stored.settings.delay or stored.delayed:
            raise SettingsError(f"delay: holding labels back needs {_IN_ORDER}")
        run = cls(stored.model, stored.settings)
        restore(run, snapshot(stored))
        return run

    def process(self, batch: Batch) -> Results:
        """The results hold no predictions: those stay on the executors."""
        if not isinstance(batch, MicroBatch) or not batch.parts:
            return super().process(batch)
        results = Results(Batch(batch.rows))
        results.batch, results.errors = batch, batch.errors
        model = merge_states(self.model.__getstate__(), [part["model"] for part in batch.parts])
        with self.learner:
            before = samples = self.samples
            # Every partition sees the same drift, so only one of them reports it.
            witness = max(batch.parts, key=_alarms_then_size)["run"]
            restore(self.learner, model["learner"])
            restore(self.detector, witness["detector"])
            for part in batch.parts:
                if part["run"] is witness:
                    self._add_drifts(witness, results)
                self._add_points(part["run"]["history"], samples, results)
                self._add_counts(part["run"]["counts"])
                self._add_metrics(part)
                samples += learned(part)
                self._doubt = part["doubt"] or self._doubt
            self._extend_history(results)
        self._read += len(batch)
        self._refused += len(batch.errors)
        self._has_learned |= samples > before
        if self.report_every and samples // self.report_every > before // self.report_every:
            results.summaries.append(self.summary())
        return results

    def _add_counts(self, added: State) -> None:
        counts = self.counts
        counts.records += added["records"]
        counts.unlabelled += added["unlabelled"]
        counts.tombstones += added["tombstones"]
        for reason, count in added["rejected"].items():
            counts.rejected[reason] = counts.rejected.get(reason, 0) + count

    def _add_drifts(self, part: State, results: Results) -> None:
        for drift in part["drifts"]:
            results.drifts.append(
                drift | {"samples": self.metrics.overall.count + drift["samples"]}
            )
        self.counts.drift_events += part["counts"]["drift_events"]
        self.drifts = [*self.drifts, *results.drifts][-MAX_DRIFTS:]

    def _add_points(self, points: list[Point], before: int, results: Results) -> None:
        """A partition's points, as they stand after the `before` samples ahead of it."""
        past = self.metrics.figures()
        for point in points:
            own = point["samples"]
            if own < min(before, self.settings.window):  # its rolling figures cover too few
                continue
            for name in ("accuracy", "hinge_loss", "zero_one_loss"):
                point[name] = (before * (past[name] or 0) + own * point[name]) / (before + own)
            point["samples"] += before
            results.points.append(point)

    def _extend_history(self, results: Results) -> None:
        """End the points with the merged model's, and keep the last one of each stride."""
        figures = self.metrics.figures()
        figures.update(samples=self.samples, learning_rate=self.learner.learning_rate())
        if self.metrics.overall.count:
            results.points.append(
                cast(Point, {name: figures[name] for name in Point.__annotations__})
            )
        self.history += results.points
        self.thin_history()

    def _add_metrics(self, part: Part) -> None:
        ours, theirs = snapshot(self.metrics), part["run"]["metrics"]
        numbers = np.arange(2)
        if self.learner.many:
            classes = part["model"]["learner"]["labels"]["classes"]
            numbers = np.array([self.learner.labels.index(label) for label in classes], np.short)
        size = max(len(self.learner.labels.classes), 2)

        overall, added = ours["overall"], theirs["overall"]
        overall["confusion"] = np.pad(overall["confusion"], (0, size - len(overall["confusion"])))
        truths, guesses = np.nonzero(added["confusion"])
        overall["confusion"][numbers[truths], numbers[guesses]] += added["confusion"][
            truths, guesses
        ]
        overall["count"] += added["count"]
        overall["beyond"] += added["beyond"]
        ours["hinge"] += theirs["hinge"]
        ours["bins"] += theirs["bins"]

        older, newer = _window(ours), _window(theirs)
        newer["truths"], newer["guesses"] = numbers[newer["truths"]], numbers[newer["guesses"]]
        _set_window(ours, {name: np.concatenate([older[name], newer[name]]) for name in _RING})
        restore(self.metrics, ours)


def _alarms_then_size(part: Part) -> tuple[int, int]:
    return part["run"]["counts"]["drift_events"], part["run"]["metrics"]["overall"]["count"]


def _window(metrics: State) -> dict[str, NDArray[Any]]:
    """The samples in the window of a `Metrics`, oldest first."""
    at, count = metrics["at"], metrics["rolling"]["count"]
    ring = {name: metrics[name][:count] for name in _RING}
    sums = ring["hinges"][at:]  # the last lap's entries each hold the sum from there on
    ring["hinges"] = np.concatenate([ring["hinges"][:at], -np.diff(sums, append=0.0)])
    return {name: np.roll(column, -at) for name, column in ring.items()}


def _set_window(metrics: State, samples: dict[str, NDArray[Any]]) -> None:
    window = len(metrics["hinges"])
    count = min(window, len(samples["hinges"]))
    for name in _RING:
        metrics[name][:count] = samples[name][-window:]
    confusion = np.zeros_like(metrics["overall"]["confusion"])
    np.add.at(confusion, (metrics["truths"][:count], metrics["guesses"][:count]), 1)
    metrics["rolling"] = {
        "confusion": confusion,
        "count": count,
        "beyond": metrics["beyonds"].sum(),
    }
    metrics["at"], metrics["lap_hinge"] = count, metrics["hinges"].sum()
    if count == window:
        metrics["hinges"] = np.cumsum(metrics["hinges"][::-1])[::-1].copy()
        metrics["at"], metrics["lap_hinge"] = 0, 0.0
