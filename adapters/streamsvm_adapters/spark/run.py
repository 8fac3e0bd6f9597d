"""The driver's run: it takes in what the partitions have learned and counted."""

from dataclasses import dataclass, field
from typing import Self

from streamsvm.errors import RecordError, SettingsError
from streamsvm.protocols import Batch, Records, Results
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm.store.parts import restore, snapshot
from streamsvm_adapters.spark.part import Part, Reject

_IN_ORDER = "one process that sees the whole stream in order; use `consume` or `replay`"


@dataclass
class MicroBatch(Batch):
    """Records that the partitions have processed. An index counts only the rejected ones."""

    parts: list[Part] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)

    @classmethod
    def of(cls, parts: list[Part]) -> Self:
        rejects = [reject for part in parts for reject in part.rejects]
        errors = dict(enumerate(RecordError(one["error"], one["reason"]) for one in rejects))
        return cls(Records([]), errors, parts=parts, rejects=rejects)

    def __len__(self) -> int:
        return sum(part.counts.records for part in self.parts)

    def place(self, index: int) -> dict[str, object]:
        return self.rejects[index]["place"]

    def raw(self, index: int) -> bytes | None:
        return self.rejects[index]["raw"]


class SparkRun(Run):
    """Its figures are those of the partitions' rows, laid end to end in partition order."""

    @classmethod
    def resume(cls, folder: StateFolder, settings: RunSettings, decoding: str = "") -> Self:
        if settings.pipeline:
            raise SettingsError(f"pipeline: a transformer needs {_IN_ORDER}")
        stored = folder.resume(settings, decoding)
        if stored.settings.challenger:
            raise SettingsError(
                "challenger: Spark learns only one model; drop the others with --challenger off"
            )
        if stored.settings.id:
            raise SettingsError(f"id: joining late labels needs {_IN_ORDER}")
        if stored.settings.delay or stored.delayed.samples:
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
        before = self.samples
        self.trainee.merge([part.trainee for part in batch.parts], results)
        for part in batch.parts:
            self.counts.merge(part.counts)
            self.diagnosis.cause = part.diagnosis or self.diagnosis.cause
        self.diagnosis.note(len(batch), len(batch.errors), self.samples - before)
        self.notices.give(self.trainee.learner.encoder)
        if self.report_every and self.samples // self.report_every > before // self.report_every:
            results.summaries.append(self.summary())
        return results
