"""Send messages, with a bound on those in flight, and know when each is safe."""

import random
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.errors import explain, explained
from streamsvm_adapters.kafka.client.private import (
    PackedBatch,
    limit_requests,
    partitions_with_a_leader,
    send_packed,
)
from streamsvm_adapters.kafka.pack import Blobs, Packer, by_partition

_MOST_BYTES = 8 * 2**20
_BOOKKEEPING_BYTES = 4000  # what the client holds for each batch, roughly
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
        self._packer = Packer()

    def open(self) -> None:
        self._unanswered: deque[PackedBatch] = deque()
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

    def send(self, keys: Blobs, values: Blobs, timestamp: int | None = None) -> None:
        """A key chooses the partition, as in Java's client. Those without one go together."""
        timestamp = int(1000 * time.time()) if timestamp is None else timestamp
        with explained(self._doing):
            count = len(self._producer.partitions_for(self.topic))
            usable = partitions_with_a_leader(self._producer, self.topic) or range(count)
            shares = by_partition(keys, values, count, random.choice(list(usable)))
            for number, share in shares.items():
                self._packer.start(*share)
                self._send_share(TopicPartition(self.topic, number), timestamp)

    def _send_share(self, partition: TopicPartition, timestamp: int) -> None:
        waiting = self._unanswered
        for new_batch, size in send_packed(self._producer, partition, self._packer, timestamp):
            self._bytes += size
            if new_batch:
                self._bytes += _BOOKKEEPING_BYTES
                waiting.append(new_batch)
            while waiting and (self._bytes > _MOST_BYTES or waiting[0].is_answered()):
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
        batch = self._unanswered.popleft()
        if not batch.is_answered():
            self._await(batch)
        if error := batch.error():
            raise explain(self._doing, error)
        self._bytes -= _BOOKKEEPING_BYTES + batch.size
        self.delivered += batch.record_count

    def _await(self, batch: PackedBatch) -> None:
        # The client's own deadline does not run while it is asking for a producer id.
        began = time.monotonic()
        deadline = began + self._producer.config["delivery_timeout_ms"] / 1000 + _GRACE
        while not batch.is_answered():
            if self._stop.is_set():
                deadline = min(deadline, time.monotonic() + _GRACE)
            if time.monotonic() > deadline:
                raise Outage(f"cannot {self._doing}: the broker does not answer")
            batch.wait(_TICK)
            self.stuck = not batch.is_answered() and time.monotonic() - began > _GRACE
