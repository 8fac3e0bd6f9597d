"""Send messages, with a bound on those in flight, and know when each is safe."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.errors import explain, explained
from streamsvm_adapters.kafka.client.private import limit_requests

_MOST_BYTES = 16 * 2**20
_BOOKKEEPING_BYTES = 1000  # what the client holds for each message, roughly
_REQUEST_BYTES = 1_000_000  # Azure Event Hubs closes the connection past 1,046,528
_LINGER_MS = 2
_GRACE = 5.0
_TICK = 0.2


class _Producer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        """`close` flushes first, and would leave the producer running if that raised."""
        with suppress(KafkaError):
            super().flush(timeout)


class Outbox:
    """A producer for one topic. Once `stop` is set, it waits only a few seconds for a broker."""

    def __init__(self, cluster: Cluster, topic: str, stop: threading.Event) -> None:
        self.topic = topic
        self.delivered = 0
        self.stuck = False
        """Whether it has been waiting some seconds for one answer."""
        self._cluster = cluster
        self._stop = stop
        self._doing = f"write to topic {topic}"
        self._producer: Any = None

    def open(self) -> None:
        self._unanswered: deque[tuple[Any, int]] = deque()
        self._bytes, self.stuck = 0, False
        # The client refuses a deadline that is shorter than one attempt.
        given = self._cluster.settings.client
        attempt_ms = given.get("linger_ms", _LINGER_MS) + given.get("request_timeout_ms", 30_000)
        self._producer = self._cluster.connect(
            _Producer,
            acks="all",
            linger_ms=_LINGER_MS,
            batch_size=2**17,
            max_request_size=2**23,
            max_block_ms=10_000,
            delivery_timeout_ms=max(60_000, 2 * attempt_ms),
        )
        limit_requests(self._producer, _REQUEST_BYTES)
        with explained(f"find or create topic {self.topic}"):
            self._producer.partitions_for(self.topic)

    def send(self, key: bytes | None, value: bytes | None, timestamp: int | None = None) -> None:
        try:
            future = self._producer.send(self.topic, value, key, timestamp_ms=timestamp)
        except KafkaError as error:
            raise explain(self._doing, error) from None
        size = _BOOKKEEPING_BYTES + len(key or b"") + len(value or b"")
        self._unanswered.append((future, size))
        self._bytes += size
        while self._unanswered and (self._bytes > _MOST_BYTES or self._unanswered[0][0].is_done):
            self._settle_oldest()

    def flush(self) -> None:
        """Return once the broker has every message. The client's own flush hides failures."""
        self._producer.flush(_TICK)  # to cut the lingering short
        while self._unanswered:
            self._settle_oldest()

    def close(self) -> None:
        """Drop what is not yet sent."""
        if self._producer:
            self._producer.close(0)
            self._producer = None

    def _settle_oldest(self) -> None:
        future, size = self._unanswered.popleft()
        self._bytes -= size
        if not future.is_done:
            self._await(future)
        if future.exception:
            raise explain(self._doing, future.exception)
        self.delivered += 1

    def _await(self, future: Any) -> None:
        # The client's own deadline does not run while it is asking for a producer id.
        began = time.monotonic()
        deadline = began + self._producer.config["delivery_timeout_ms"] / 1000 + _GRACE
        while not future.is_done:
            if self._stop.is_set():
                deadline = min(deadline, time.monotonic() + _GRACE)
            if time.monotonic() > deadline:
                raise Outage(f"cannot {self._doing}: the broker does not answer")
            with suppress(KafkaError):
                future.get(_TICK)
            self.stuck = not future.is_done and time.monotonic() - began > _GRACE
