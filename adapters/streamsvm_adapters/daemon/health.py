"""Tell a daemon that is learning from one that is idle, stalled or cut off."""

import math
import time
from collections import deque
from collections.abc import Sequence

from streamsvm.protocols import Position, RunView, Sink
from streamsvm.results import Results
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.http.status import Health, Status
from streamsvm_adapters.kafka.client.outbox import Outbox
from streamsvm_adapters.kafka.source import KafkaSource

_RECENT = 5.0
_STALLED = 120.0  # far longer than the largest checkpoint takes


def checkpoint_age(folder: StateFolder) -> float | None:
    """Seconds since the last checkpoint, if this process has made one."""
    saved_at = folder.saved_at
    return None if saved_at is None else max(0.0, time.time() - saved_at)


class HealthTracker(Sink):
    """Follows the run loop, as its last sink. `status` may be called from any thread."""

    name = "health"

    def __init__(
        self, source: KafkaSource, outboxes: Sequence[Outbox], folder: StateFolder
    ) -> None:
        self.started = False
        """Whether the source and all sinks have ever been open."""
        self._open = False
        self._source = source
        self._outboxes = outboxes
        self._folder = folder
        self._last_record = -math.inf
        self._rate = 0.0

    def open(self, position: Position, run: RunView) -> None:
        self._last_progress = time.monotonic()
        self._records = 0
        self._marks = deque([(self._last_progress, 0)])
        self.started = self._open = True

    def write(self, results: Results) -> None:
        now = time.monotonic()
        if count := len(results.batch):
            self._records += count
            self._last_record = now
        if count or not self._source.connected or not any(self._source.reader.lag().values()):
            self._last_progress = now
        self._marks.append((now, self._records))
        while now - self._marks[1][0] > _RECENT:
            self._marks.popleft()
        then, records = self._marks[0]
        self._rate = (self._records - records) / max(now - then, 1e-3)

    def status(self) -> Status:
        health = self._health()
        rate = self._rate if health == "learning" else 0.0
        return Status(health, self._source.reader.lag(), rate, checkpoint_age(self._folder))

    def close(self) -> None:
        self._open = False

    def _health(self) -> Health:
        now = time.monotonic()
        if not self.started:
            return "starting"
        if not (self._open and self._source.connected) or any(o.stuck for o in self._outboxes):
            return "cut_off"
        if now - self._last_progress > _STALLED:
            return "stalled"
        return "learning" if now - self._last_record < _RECENT else "idle"
