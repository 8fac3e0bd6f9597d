"""What the run loop asks of a source and of a sink, and what it shows them."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol, runtime_checkable

from streamsvm.errors import RecordError
from streamsvm.kinds import Kind
from streamsvm.metrics.summary import Cut, Drift, Point, Summary
from streamsvm.model.prediction import Prediction
from streamsvm.records.batch import Batch
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema
from streamsvm.results import Results
from streamsvm.settings import RunSettings

__all__ = ["Batch", "Position", "Records", "Results", "RunView", "Schema", "Sink", "Source"]

Position = Any
"""Where a source or a sink goes on from, in values that JSON can hold. None is the start."""


@runtime_checkable
class Source(Protocol):
    """A stream of records that can be taken up again from a position alone.

    Subclass it to inherit the methods that need do nothing.
    """

    name: str = "source"
    """The key of its position in a checkpoint."""

    def open(self, position: Position, schema: Schema) -> None:
        """Get ready to read from `position`."""
        return None

    def read(self) -> Batch | None:
        """The next records: an empty batch when idle, None at the end. Returns promptly."""
        raise NotImplementedError

    def position(self) -> Position:
        """The place just after the last batch that `read` returned."""
        return None

    def committed(self) -> None:
        """Hear that a checkpoint now holds `position()`."""
        return None

    def close(self) -> None:
        """Let go of everything. Also called after an error, even one in `open`."""
        return None


class RunView(Protocol):
    """A run as sinks and reports see it. Nothing here changes it, and any thread may ask."""

    @property
    def settings(self) -> RunSettings:
        """The settings in force."""

    def summary(self) -> Summary:
        """The counts and the metrics so far."""

    def predict(
        self, records: list[dict[str, Any]], explained: bool = False
    ) -> list[Prediction | RecordError]:
        """The answer for each record, which may have the fields of an `Explanation` too. Nothing
        is counted or learned."""

    def diagnosis(self) -> str | None:
        """Why this process has learned none of the records that it has read, if that is so."""

    def kinds(self) -> dict[Hashable, Kind]:
        """What each field has held, or what the user has declared it to be."""

    def history(self) -> list[Point]:
        """The figures at some hundreds of evenly spaced samples."""

    def drifts(self) -> list[Drift]:
        """The latest rises in error."""

    def reliability(self) -> list[tuple[float, float, int]]:
        """For each tenth of probability in use: its mean, the share that came true, the count."""

    def cuts(self) -> list[Cut]:
        """What each of some round thresholds would have flagged and caught."""

    def precision_recall(self) -> list[tuple[float, float]]:
        """The recall and the precision, as the threshold falls."""

    def heaviest(self, count: int) -> Sequence[tuple[Hashable, Any, float]]:
        """The weights that matter most: (name, class or None, weight)."""


class Sink(Protocol):
    """A receiver of results. Subclass it to inherit the methods that need do nothing."""

    name: str
    """The key of its position in a checkpoint."""

    def open(self, position: Position, run: RunView) -> None:
        """Get ready to write, dropping what was written after `position` if that can be done."""
        return None

    def write(self, results: Results) -> None:
        """Accept the results of one batch. An idle source gives empty results."""
        return None

    def flush(self) -> Position:
        """Make all accepted results durable, or raise. No checkpoint passes a failed flush."""
        return None

    def close(self) -> None:
        """Let go of everything. Also called after an error, even one in `open`."""
        return None
