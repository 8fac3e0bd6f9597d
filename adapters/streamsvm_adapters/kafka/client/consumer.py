"""Fetch from given offsets, with no consumer group."""

from collections.abc import Collection

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import OffsetOutOfRangeError

from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.client import Offsets
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.errors import explained
from streamsvm_adapters.kafka.client.fetched import FetchedBatches
from streamsvm_adapters.kafka.client.private import keep_packed

_FETCH_BYTES = 8 * 2**20
_WAIT_MS = 250


class Consumer:
    """Reads committed records only."""

    def __init__(self, cluster: Cluster, offsets: Offsets) -> None:
        self._client = cluster.connect(
            KafkaConsumer,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            allow_auto_create_topics=False,
            max_poll_records=2**30,
            fetch_max_wait_ms=_WAIT_MS,
            fetch_max_bytes=_FETCH_BYTES,
            max_partition_fetch_bytes=min(2**22, max(2**16, _FETCH_BYTES // len(offsets))),
        )
        keep_packed(self._client)
        # Never subscribe(): two daemons in one group would each learn half of the records.
        self._client.assign(list(offsets))
        for partition, offset in offsets.items():
            self._client.seek(partition, offset)

    def fetch(
        self, wanted: Collection[TopicPartition]
    ) -> dict[TopicPartition, list[FetchedBatches]]:
        """What the `wanted` partitions have next. Waits a moment if they have nothing."""
        self._client.pause(*self._client.assignment().difference(wanted))
        self._client.resume(*self._client.paused().intersection(wanted))
        with explained("fetch records"):
            try:
                return dict(self._client.poll(_WAIT_MS))
            except OffsetOutOfRangeError:
                raise Outage("a partition no longer has the next offset") from None

    def close(self) -> None:
        self._client.close(timeout_ms=1000)
