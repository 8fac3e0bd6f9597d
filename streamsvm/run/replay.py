"""Replaying a recorded stream through a model, as tests do."""

from collections.abc import Iterable, Sequence
from typing import Any

from river import base

from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm.metrics.summary import Summary
from streamsvm.protocols import Sink, Source
from streamsvm.run.loop import drive
from streamsvm.run.pipeline.pipeline import Pipeline
from streamsvm.run.run import Run
from streamsvm.run.stream import Pairs, Stream
from streamsvm.settings import Parameters, Rules, RunSettings, Waiting
from streamsvm.svm import SVM


def replay(
    stream: Stream | Source | Iterable[Sequence[Any]],
    model: base.Estimator | None = None,
    *,
    sinks: Sequence[Sink] = (),
    **settings: Any,
) -> Summary:
    """Test, then train, on each sample of `stream`, and return the metrics.

    `stream` comes from `streamsvm_adapters.read`, or is a `Source` or any iterable of `(x, y)`.
    `model` is one of this package's, or a river pipeline that ends in one; it is trained in place.
    `settings` are those of the command line, such as `window` and `delay`.

    Raises if most records were rejected or none was learned, so that a test cannot pass on nothing.
    """
    if not isinstance(stream, Stream):
        stream = Stream(stream if isinstance(stream, Source) else Pairs(stream), Rules.of({}))
    chosen = RunSettings.of(stream.rules.part(Rules) | stream.waiting.part(Waiting) | settings)
    if model is None:
        run = Run.of(chosen)
    else:
        if fixed := settings.keys() & {*Parameters.model_fields, "multiclass"}:
            raise SettingsError(f"{', '.join(sorted(fixed))}: set it on the model")
        run = Run.of(chosen, *_taken_apart(model, chosen))
    drive(run, stream.source, sinks)
    if fault := run.verdict():
        raise StreamsvmError(fault)
    return run.summary()


def _taken_apart(model: base.Estimator, settings: RunSettings) -> tuple[SVM, Pipeline | None]:
    *transformers, last = model.steps.values() if hasattr(model, "steps") else [model]
    if not isinstance(last, SVM):
        raise TypeError("replay needs an OnlineSVM, a MulticlassSVM or a pipeline ending in one")
    if transformers and settings.pipeline:
        raise SettingsError("pipeline: the model is in a pipeline already")
    return last, Pipeline(transformers) if transformers else None
