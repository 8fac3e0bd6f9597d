"""Learn on Spark Structured Streaming: partitions learn apart, and each micro-batch is merged."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from streamsvm.metrics.summary import Summary
from streamsvm.protocols import Sink
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from streamsvm_adapters.spark.partition import Layout
from streamsvm_adapters.spark.run import SparkRun

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["learn"]


def learn(
    frame: DataFrame,
    state: str | os.PathLike[str],
    *,
    json: str | None = None,
    place: Sequence[str] = (),
    sinks: Sequence[Sink] = (),
    until_end: bool = False,
    stop: Callable[[], bool] = lambda: False,
    start_over: bool = False,
    **settings: Any,
) -> Summary:
    """Learn a streaming DataFrame into the folder `state`, until `stop()` is true.

    Each row is a record, or holds one as JSON in the column that `json` names. The columns in
    `place` are no features: they tell where a rejected row came from. `until_end` stops after
    the data that is there at the start. `start_over` keeps the model and reads from the start if
    Spark's checkpoint is lost. `settings` are the model's and the record rules, such as `label`.
    """
    from streamsvm_adapters.spark.query import FrameQuery

    with StateFolder(state) as folder:
        run = SparkRun.resume(folder, RunSettings.of(settings))
        layout = Layout(json, {name: name for name in place})
        FrameQuery(frame, layout, folder, until_end, start_over).feed(run, sinks, stop)
    return run.summary()
