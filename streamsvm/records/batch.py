"""Records that were read together, before and after their fields are given their roles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.records.columns import Column
from streamsvm.records.rows import Rows

HEAD_RECORDS = 1000
"""How many of a file's first records tell its layout, and are checked before any is learned."""


@dataclass
class Samples:
    """Rows of features, and beside them the fields that have another role."""

    features: Rows
    labels: Column = field(default_factory=Column)
    weights: Column | None = None
    ids: Column | None = None
    times: Column | None = None
    from_records: bool = False
    """Whether the features come from messages or files, and so may nest."""
    exact_labels: bool = False
    """Whether the labels and weights are a program's own values, to be taken as they are."""

    def __len__(self) -> int:
        return len(self.features)


@dataclass
class Head:
    """A file's first records. A run stops before a file that it could not learn or predict."""

    rows: Rows | Samples
    advice: str = ""
    """What the reader has to add if the run does stop."""
    categorical: Sequence[str] = ()
    """The columns that the file itself declares to be categories."""


@dataclass
class Batch:
    """Records that were read together. Using a batch never changes it.

    Sources subclass it to tell where each record came from.
    """

    rows: Rows | Samples
    """`Samples` for a format that itself says which part is the label."""
    errors: dict[int, RecordError] = field(default_factory=dict)
    """The rows that could not be read, by index. What `rows` holds there is passed over."""
    times: Sequence[float] | None = None
    """The transport's time of each row, in seconds. A `time` field takes precedence."""
    head: Head | None = field(default=None, kw_only=True)
    """On the first batch of a file."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int) -> dict[str, Any]:
        """Where a row came from, such as `{"file": "day.csv", "line": 7}`."""
        return {}

    def origins(self) -> Sequence[int] | None:
        """For each row a number from 0 that stands for its partition, if the source has several."""
        return None

    def label_rows(self) -> Sequence[bool] | None:
        """For each row whether it is a late label and no sample, if the source can tell."""
        return None

    def raw(self, index: int) -> bytes | None:
        """A row as it was read, if the source still has it."""
        return None
