"""Replaying a recorded stream through a model, as tests do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from river import base

from streamsvm.errors import RecordError, SettingsError, StreamsvmError
from streamsvm.metrics.summary import Summary
from streamsvm.protocols import Batch, Position, Sink, Source
from streamsvm.records.columns import Values
from streamsvm.records.roles import Samples, split
from streamsvm.records.rows import Records
from streamsvm.records.values import typed
from streamsvm.run.loop import drive
from streamsvm.run.run import Run
from streamsvm.settings import Parameters, Rules, RunSettings
from streamsvm.svm import SVM

BATCH = 1000


@dataclass
class Stream:
    """A source and the rules for its records. Iterating gives river's `(x, y)`; a record that
    breaks the rules raises."""

    source: Source
    rules: Rules

    def __iter__(self) -> Iterator[tuple[dict[Any, Any], Any]]:
        run = Run.of(RunSettings.of(self.rules.part(Rules)), learn=False)
        with closing(self.source):
            self.source.open(None, run)
            while (batch := self.source.read()) is not None:
                errors = dict(batch.errors)
                samples = split(batch.rows, self.rules, run.kinds, errors)
                for i in range(len(batch)):
                    try:
                        if i in errors:
                            raise errors[i]
                        if (record := samples.features.record(i)) is not None:
                            yield (
                                typed(record, run.kinds),
                                run.learner.labels.read(samples.labels[i]),
                            )
                    except RecordError as error:
                        raise RecordError(f"{batch.place(i)}: {error}", error.reason) from None


class _Pairs:
    """A source over `(x, y)` or `(x, y, {"w": weight})`, as river's streams yield them."""

    name = "pairs"

    def __init__(self, pairs: Iterable[Sequence[Any]]) -> None:
        self.pairs = iter(pairs)

    def open(self, position: Position, run: Run) -> None:
        pass

    def read(self) -> Batch | None:
        xs, ys, weights = [], [], []
        for x, y, *more in islice(self.pairs, BATCH):
            xs.append(copy(x))  # a generator may fill one dict again and again
            ys.append(y)
            weights.append(more[0].get("w") if more else None)
        samples = Samples(Records(xs), Values(ys), Values(weights), exact_labels=True)
        return Batch(samples) if xs else None

    def position(self) -> Position:
        return None

    def committed(self) -> None:
        pass

    def close(self) -> None:
        pass


def replay(
    stream: Stream | Iterable[Sequence[Any]],
    model: base.Estimator | None = None,
    *,
    sinks: Sequence[Sink] = (),
    **settings: Any,
) -> Summary:
    """Test, then train, on each sample of `stream`, and return the metrics.

    `stream` comes from `streamsvm_adapters.read`, or is any iterable of `(x, y)`. `model` is one
    of this package's, or a river pipeline that ends in one; it is trained in place. `settings`
    are those of the command line, such as `window` and `delay`.

    Raises if most records were rejected or none was learned, so that a test cannot pass on nothing.
    """
    rules = stream.rules.part(Rules) if isinstance(stream, Stream) else {}
    chosen = RunSettings.of(rules | settings)
    if model is None:
        run = Run.of(chosen)
    else:
        if fixed := settings.keys() & {*Parameters.model_fields, "multiclass"}:
            raise SettingsError(f"{', '.join(sorted(fixed))}: set it on the model")
        last = model._last_step if hasattr(model, "_last_step") else model
        if not isinstance(last, SVM):
            raise TypeError(
                "replay needs an OnlineSVM, a MulticlassSVM or a pipeline ending in one"
            )
        run = Run(last, chosen, pipeline=None if last is model else model)
    drive(run, stream.source if isinstance(stream, Stream) else _Pairs(stream), sinks)
    if fault := run.verdict():
        raise StreamsvmError(fault)
    return run.summary()
