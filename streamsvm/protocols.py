"""What the run loop asks of a source and of a sink."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from streamsvm.errors import RecordError
    from streamsvm.records.roles import Samples
    from streamsvm.records.rows import Rows
    from streamsvm.run.results import Results
    from streamsvm.run.run import Run

Position = Any
"""Where a source or a sink goes on from, in values that JSON can hold. None is the start."""


@dataclass
class Batch:
    """Records that were read together. Sources subclass it to tell where each came from."""

    rows: Rows | Samples
    """`Samples` for a format that itself says which part is the label."""
    errors: dict[int, RecordError] = field(default_factory=dict)
    """The rows that could not be read, by index. What `rows` holds there is passed over."""
    times: Sequence[float] | None = None
    """The transport's time of each row, in seconds. A `time` field takes precedence."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int) -> dict[str, Any]:
        """Where a row came from, such as `{"file": "day.csv", "line": 7}`."""
        return {}

    def raw(self, index: int) -> bytes | None:
        """A row as it was read, if the source still has it."""
        return None


class Source(Protocol):
    """A stream of records that can be taken up again from a position alone."""

    name: str
    """The key of its position in a checkpoint."""

    def open(self, position: Position, run: Run) -> None:
        """Get ready to read from `position`."""

    def read(self) -> Batch | None:
        """The next records: an empty batch when idle, None at the end. Returns promptly."""

    def position(self) -> Position:
        """The place just after the last batch that `read` returned."""

    def committed(self) -> None:
        """Hear that a checkpoint now holds `position()`."""

    def close(self) -> None:
        """Let go of everything. Also called after an error, even one in `open`."""


class Sink(Protocol):
    """A receiver of results. Subclass it to inherit the methods that need do nothing."""

    name: str
    """The key of its position in a checkpoint."""

    def open(self, position: Position, run: Run) -> None:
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
