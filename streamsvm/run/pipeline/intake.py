"""A batch's rows, as a pipeline is given them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from streamsvm.kinds import IGNORED
from streamsvm.model.learner import Learner
from streamsvm.records.batch import Samples
from streamsvm.records.schema import Schema
from streamsvm.records.values import is_missing, number, typed
from streamsvm.run.pipeline.pipeline import Inputs, Pipeline
from streamsvm.run.pipeline.steps import Context, Features

EPOCH = datetime(1970, 1, 1)  # river's times have no zone


class Record(dict[Any, Any]):
    """A flat record of numbers and words, which any transformer can go through. A time, a list or
    an inner object is there too, as it came, for a step that asks for it by name."""

    __slots__ = ("others",)
    others: dict[Any, Any]

    def __missing__(self, name: Any) -> Any:
        return self.others[name]

    def get(self, name: Any, default: Any = None) -> Any:
        return super().get(name, self.others.get(name, default))


def record_for_pipeline(fields: dict[Any, Any], schema: Schema) -> Record:
    record = Record(typed(fields, schema.kinds))
    record.others = {
        name: _as_in_any_format(value)
        for name, value in fields.items()
        if not (name in record or is_missing(value) or schema.kinds.get(name) is IGNORED)
    }
    return record


def _as_in_any_format(value: Any) -> Any:
    """A table gives a time in seconds as text."""
    spelled = number(value) if isinstance(value, str) else None
    return value if spelled is None else spelled


@dataclass(slots=True)
class Transformed:
    """A row, and what the pipeline has made of it. No step has learned it yet."""

    pipeline: Pipeline
    record: Features
    time: datetime | None
    features: Features
    inputs: Inputs

    def observe(self) -> bytes | None:
        return self.pipeline.observe(self.inputs, Context(self.time))


class Intake:
    def __init__(
        self,
        pipeline: Pipeline,
        schema: Schema,
        samples: Samples,
        time_of: Callable[[int], float],
        learner: Learner,
        learns: bool,
    ) -> None:
        self._pipeline, self._schema, self._samples = pipeline, schema, samples
        self._time_of = time_of
        self._learner, self._learns = learner, learns

    def transform(self, i: int) -> Transformed:
        record = self._samples.features.record(i)
        if self._samples.from_records:
            record = record_for_pipeline(record, self._schema)
        if not self._learns:
            return Transformed(self._pipeline, record, None, self._pipeline.peek(record), [])
        return Transformed(self._pipeline, record, self._time(i), *self._pipeline.transform(record))

    def learn(self, row: Transformed, label: Any, weight: float) -> Features | None:
        """See `Pipeline.learn`."""
        return self._pipeline.learn(row.record, row.inputs, self._context(row.time, label, weight))

    def teach(self, kept: bytes, label: Any, weight: float) -> bool:
        """See `Pipeline.teach`."""
        return self._pipeline.teach(kept, self._context(None, label, weight))

    def _time(self, i: int) -> datetime | None:
        seconds = self._time_of(i) if self._pipeline.takes_time else math.nan
        return None if math.isnan(seconds) else EPOCH + timedelta(seconds=seconds)

    def _context(self, time: datetime | None, label: Any, weight: float) -> Context:
        is_positive = None if self._learner.many else self._learner.labels.index(label) == 1
        return Context(time, label, is_positive, weight)
