"""A streaming query as the run loop's source.

Spark's thread hands each micro-batch over and waits, while the loop's thread has the partitions
learn it, merges them and checkpoints. So Spark commits only what the state already holds.
"""

import logging
import queue
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.streaming.query import StreamingQuery

from streamsvm.errors import SettingsError, StateError, StreamsvmError
from streamsvm.protocols import Batch, Position, Schema, Sink, Source
from streamsvm.records.rows import Records
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.daemon.health import checkpoint_age
from streamsvm_adapters.errors import Outage
from streamsvm_adapters.http.status import Status
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.spark.partition import Layout
from streamsvm_adapters.spark.run import MicroBatch, SparkRun
from streamsvm_adapters.spark.spread import Spreader
from streamsvm_adapters.wording import plain

_POLL_SECONDS = 0.05
_OUTAGE_PAUSE_SECONDS = 2

log = logging.getLogger(__name__)


@contextmanager
def explained() -> Iterator[None]:
    """Turn Spark's pages of plans and stack frames into the first line and the deepest cause."""
    try:
        yield
    except (PySparkException, Py4JError) as error:
        cause = getattr(error, "_cause", None)  # a failed query's own trace leaves it out
        traces = (getattr(one, "getStackTrace", str)() for one in (error, cause))
        text = "\n".join([str(error), *filter(None, traces)])
        first = text.strip().partition("\n")[0]
        causes = re.findall(r"^(?:Caused by|): (.+)|^(\w+Error: .+)", text, re.MULTILINE)
        lines = [first, *("".join(last) for last in causes[-1:] if "".join(last) not in first)]
        raise StreamsvmError(f"Spark: {' '.join(plain(line, 500) for line in lines)}") from error


class Query(Source):
    """A subclass says where the stream goes on from, and where a micro-batch ends."""

    def __init__(self, layout: Layout, folder: StateFolder, until_end: bool, name: str) -> None:
        self.name = name
        self.ended = False
        self._layout, self._folder, self._until_end = layout, folder, until_end
        self._checkpoint = folder.path.resolve() / f"{name}-query"
        self._position: Position = None
        self._query: StreamingQuery | None = None
        self._offers: queue.Queue[tuple[DataFrame, int]] = queue.Queue()
        self._answers: queue.Queue[bool] = queue.Queue()
        self._holding = self._saved = False
        self._rate = 0.0
        self._supply: SchemaSupply | None = None
        self._postponed: tuple[DataFrame, int] | None = None
        """The micro-batch that waits for the schema registry."""

    def _resume(self, position: Position) -> DataFrame:
        """Set `_position` and prepare `_checkpoint`. Returns the stream."""
        raise NotImplementedError

    def _after(self, number: int, offsets: bytes) -> Position:
        """The position after a micro-batch, from its entry in Spark's log of offsets."""
        raise NotImplementedError

    def _is_new(self, number: int) -> bool:
        return True

    def _lag(self) -> dict[tuple[str, int], int]:
        return {}

    def feed(self, run: SparkRun, sinks: Sequence[Sink], stop: Callable[[], bool]) -> None:
        """Run the loop, with a checkpoint after every micro-batch."""
        self._spreader = Spreader(run, self._layout, self._supply)
        with explained():
            drive(run, self, sinks, self._folder, Schedule.of({"checkpoint_records": 1}), stop)

    def status(self) -> Status:
        """Safe to call from any thread."""
        age = checkpoint_age(self._folder)
        if self._query is None:
            return Status("starting", checkpoint_age=age)
        if self._postponed:
            return Status("cut_off", self._lag(), 0.0, age)
        if self._holding:
            return Status("learning", self._lag(), self._rate, age)
        return Status("idle", self._lag(), 0.0, age)

    def open(self, position: Position, schema: Schema) -> None:
        writer = self._resume(position).writeStream.foreachBatch(self._hand_over)
        if self._until_end:
            writer = writer.trigger(availableNow=True)
        self._query = writer.option("checkpointLocation", f"file:{self._checkpoint}").start()

    def _hand_over(self, frame: DataFrame, number: int) -> None:
        self._offers.put((frame, number))
        if not self._answers.get():
            raise StreamsvmError("the run ended before this micro-batch was saved")

    def read(self) -> Batch | None:
        assert self._query
        began = time.monotonic()
        if self._holding and not self._postponed:
            self._holding = False
            self._answers.put(True)
        try:
            frame, number = self._postponed or self._offers.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            self.ended = not self._query.isActive
            if self.ended and (error := self._query.exception()):
                raise error from None
            return None if self.ended else Batch(Records([]))
        self._holding, self._saved = True, False
        if not self._is_new(number):
            frame.write.format("noop").mode("append").save()  # a stateful query needs it read
            return Batch(Records([]))
        try:
            batch = MicroBatch.of(self._spreader.parts(frame))
        except Outage as outage:
            if not self._postponed:
                log.warning("%s; trying again", outage)
            self._postponed = frame, number
            time.sleep(_OUTAGE_PAUSE_SECONDS)
            return Batch(Records([]))
        self._postponed = None
        offsets = (self._checkpoint / "offsets" / str(number)).read_bytes()
        self._position = self._after(number, offsets)
        self._rate = len(batch) / (time.monotonic() - began)
        return batch

    def position(self) -> Position:
        return self._position

    def committed(self) -> None:
        self._saved = not self._postponed

    def close(self) -> None:
        if self._holding:
            self._answers.put(self._saved)
        self._answers.put(False)  # for a micro-batch that is on its way
        if self._query:
            self._query.stop()


class FrameQuery(Query):
    """Any streaming DataFrame. Spark's checkpoint knows the offsets, and the state knows the last
    micro-batch that it holds. Where they differ, the state is right."""

    def __init__(
        self,
        frame: DataFrame,
        layout: Layout,
        folder: StateFolder,
        until_end: bool,
        start_over: bool,
    ) -> None:
        if not frame.isStreaming:
            raise SettingsError("the DataFrame is not a stream: make it with `spark.readStream`")
        super().__init__(layout, folder, until_end, "spark")
        self._frame, self._start_over = frame, start_over

    def _resume(self, position: Position) -> DataFrame:
        if position and not self._leads_to(position):
            fault = (
                f"Spark's checkpoint, {self._checkpoint}, does not hold micro-batch "
                f"{position['batch']}, which the model learned last"
            )
            if not self._start_over:
                raise StateError(
                    f"{fault}. Put it back, or add --start-over to keep the model and read the "
                    "source from its start"
                )
            log.warning("%s: reading the source from its start", fault)
            position = None
        if position:
            self._rewind(position["batch"])
        elif self._checkpoint.exists():
            shutil.rmtree(self._checkpoint)
        self._position = position
        return self._frame

    def _leads_to(self, position: Position) -> bool:
        number = position["batch"]
        entry = self._checkpoint / "offsets" / str(number)
        return entry.exists() and self._after(number, entry.read_bytes()) == position

    def _rewind(self, learned: int) -> None:
        """Have Spark run again what it has committed past the state, as after a fallback to the
        previous checkpoint. The next micro-batch keeps the offsets that it was planned with."""
        for name, last in (("commits", learned), ("offsets", learned + 1)):
            numbers = [int(entry.name) for entry in (self._checkpoint / name).glob("[0-9]*")]
            for number in sorted(numbers, reverse=True):  # so that a kill leaves no hole
                if number > last:
                    (self._checkpoint / name / str(number)).unlink()
                    (self._checkpoint / name / f".{number}.crc").unlink(missing_ok=True)

    def _is_new(self, number: int) -> bool:
        return not self._position or number > self._position["batch"]

    def _after(self, number: int, offsets: bytes) -> Position:
        # The entry holds the time at which it was planned, so no other query's is the same.
        return {"batch": number, "offsets_crc": zlib.crc32(offsets)}
