"""A batch's rows, as a pipeline is given them."""

import math
from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from typing import Any

import cython

from streamsvm.kinds import CATEGORY, IGNORED, Kind
from streamsvm.records.batch import Samples
from streamsvm.records.values import typed
from streamsvm.run.pipeline.pipeline import Inputs
from streamsvm.run.pipeline.steps import Features

if not cython.compiled:
    from streamsvm.records.values import is_missing, number
    from streamsvm.run.pipeline.pipeline import Pipeline
    from streamsvm.run.pipeline.steps import Context

EPOCH = datetime(1970, 1, 1)  # river's times have no zone


class Record(dict[Any, Any]):
    """A flat record of numbers and words, which any transformer can go through. A time, a list or
    an inner object is there too, as it came, for a step that asks for it by name.

    Records that wait for their labels are pickled under this class's name, so it cannot move.
    """

    __slots__ = ("others",)
    others: dict[Any, Any]

    def __missing__(self, name: Any) -> Any:
        return self.others[name]

    def get(self, name: Any, default: Any = None) -> Any:
        return super().get(name, self.others.get(name, default))


def record_for_pipeline(fields: dict[Any, Any], kinds: dict[Hashable, Kind]) -> dict[Any, Any]:
    flat = typed(fields, kinds)
    others: dict[Any, Any] = {}
    for name, value in fields.items():
        if name in flat or (kind := kinds.get(name)) is IGNORED:
            continue
        if kind is CATEGORY and isinstance(value, str):  # such as the message "?"
            others[name] = value
        elif not is_missing(value):
            spelled = number(value) if isinstance(value, str) else None  # a table's time is text
            others[name] = value if spelled is None else spelled
    if not others:  # steps read a plain dict faster
        return flat
    record = Record(flat)
    record.others = others
    return record


class Intake:
    """It holds the row at hand, from `transform` until the steps have learned that."""

    def __init__(
        self,
        pipeline: Pipeline,
        kinds: dict[Hashable, Kind],
        samples: Samples,
        time_of: Callable[[int], float],
        many: bool,
        learns: bool,
    ) -> None:
        self._pipeline, self._kinds, self._time_of = pipeline, kinds, time_of
        self._rows, self._from_records = samples.features, samples.from_records
        self._many, self._learns = many, learns
        self._record: Features = None
        self._time: datetime | None = None
        self._inputs: Inputs = []

    def transform(self, i: int) -> Features:
        """The features of row i. No step learns it yet."""
        record = self._rows.record(i)
        self._record = record_for_pipeline(record, self._kinds) if self._from_records else record
        if not self._learns:
            return self._pipeline.peek(self._record)
        if self._pipeline.takes_time:
            seconds = self._time_of(i)
            self._time = None if math.isnan(seconds) else EPOCH + timedelta(seconds=seconds)
        features, self._inputs = self._pipeline.transform(self._record)
        return features

    def observe(self) -> bytes | None:
        """See `Pipeline.observe`, as for the next two."""
        return self._pipeline.observe(self._inputs, Context(self._time, None, None, 1.0))

    def learn(self, label: Any, truth: int, weight: float) -> Features | None:
        return self._pipeline.learn(self._record, self._inputs, self._context(label, truth, weight))

    def teach(self, kept: bytes, label: Any, truth: int, weight: float) -> bool:
        return self._pipeline.teach(kept, self._context(label, truth, weight))

    def _context(self, label: Any, truth: int, weight: float) -> Context:
        return Context(self._time, label, None if self._many else truth == 1, weight)
