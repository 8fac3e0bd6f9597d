"""The one run loop: read, process, write, and now and then checkpoint."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pydantic import Field

from streamsvm.protocols import Sink, Source
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import Duration, Settings

# A large state stretches the interval, so that checkpoints take at most a tenth of the time.
_WORK_PER_CHECKPOINT = 9


class Schedule(Settings):
    """When to checkpoint. Either limit is acted on at the end of a batch."""

    checkpoint_seconds: Duration = Field(10, description="checkpoint at least this often")
    checkpoint_records: int | None = Field(
        None, ge=1, description="also checkpoint after this many records"
    )


def drive(
    run: Run,
    source: Source,
    sinks: Sequence[Sink] = (),
    folder: StateFolder | None = None,
    schedule: Schedule | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> None:
    """Feed `run` until the source ends or `stop()` is true, then checkpoint.

    After an error nothing more is saved: drop `run`, and resume from the folder.
    """
    schedule = schedule or Schedule.model_construct()

    def commit() -> float:
        """Outputs first, position last. Returns when the next checkpoint is due."""
        flushed = {sink.name: sink.flush() for sink in sinks}
        run.positions.update({name: at for name, at in flushed.items() if at is not None})
        run.positions[source.name] = source.position()
        began = time.monotonic()  # the wait for a slow sink says nothing about the next save
        if folder:
            folder.save(run)
            source.committed()
        now = time.monotonic()
        return now + max(schedule.checkpoint_seconds, _WORK_PER_CHECKPOINT * (now - began))

    with ExitStack() as opened:
        opened.callback(source.close)
        source.open(run.positions.get(source.name), run.schema)
        for sink in sinks:
            opened.callback(sink.close)
            sink.open(run.positions.get(sink.name), run.view)
        due, unsaved = commit(), 0
        while not stop():
            batch = source.read()
            results = run.finish() if batch is None else run.process(batch)
            for sink in sinks:
                sink.write(results)
            if batch is None:
                break
            unsaved += len(batch)
            if time.monotonic() >= due or unsaved >= (schedule.checkpoint_records or math.inf):
                due, unsaved = commit(), 0
        commit()
