"""Every use of kafka-python's private parts, each with its reason.

They touch only the clients that are made here. `tests/streaming/test_private.py` has a test for
each, which fails when the part changes or the reason goes.
"""

import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector
from kafka.producer.future import FutureRecordMetadata
from kafka.producer.producer_batch import ProducerBatch
from kafka.record import MemoryRecordsBuilder

from streamsvm_adapters.kafka.client.fetched import FetchedBatches
from streamsvm_adapters.kafka.pack import Packer

_AUTO_CREATE = "allow_auto_create_topics"
_RECEIVED_AT_ONCE = 2**20


class Network(KafkaNetClient):  # type: ignore[misc]
    """A client's connections, for its `kafka_client` setting.

    A client that cannot connect raises a bare timeout, whatever kept it out. `on_failure` hears
    the cause.
    """

    def __init__(self, on_failure: Callable[[Exception], object], **config: Any) -> None:
        selector = NetworkSelector(**config)
        super().__init__(selector, _Connections(selector, on_failure, **config))
        # A consumer takes this setting but does not pass it on, and would create missing topics.
        self.cluster.config[_AUTO_CREATE] = config.get(_AUTO_CREATE, False)


class _Connections(KafkaConnectionManager):  # type: ignore[misc]
    def __init__(
        self, selector: Any, on_failure: Callable[[Exception], object], /, **config: Any
    ) -> None:
        super().__init__(selector, **config)
        self._on_failure = on_failure

    def get_connection(self, *arguments: Any, **options: Any) -> Any:
        connection = super().get_connection(*arguments, **options)
        if not self.bootstrapped:
            connection.init_future.add_errback(self._on_failure)
        return connection

    async def _build_transport(self, *arguments: Any, **options: Any) -> Any:
        transport = await super()._build_transport(*arguments, **options)
        transport._sock_recv = partial(_receive, transport, transport._sock_recv)
        return transport


def _receive(transport: Any, own_way: Callable[[], Any]) -> tuple[bytes, Exception | None]:
    """A transport reads 4 KiB at a time, and must win the interpreter's lock again after each.

    It also drops bytes that it reads together with the connection's end. A broker refuses a
    password in just that way, which would then be waited out as an outage.
    """
    if type(transport._sock) is socket.socket:  # TLS gives only one of its small records a call
        with suppress(OSError):
            if data := transport._sock.recv(_RECEIVED_AT_ONCE):
                return data, None
    data, error = own_way()
    return data, None if data else error  # the next read meets the end again


def keep_packed(consumer: KafkaConsumer) -> None:
    """Make `poll` return one `FetchedBatches` for each response, in place of its records.

    The consumer unpacks in Python, at several times the cost of learning, and hangs for good
    after a record that it cannot read.
    """
    consumer._fetcher.PartitionRecords = _PackedRecords


class _PackedRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
    def _unpack_records(self, partition: Any, records: Any, *_: Any) -> Iterator[FetchedBatches]:
        data = bytes(records._buffer)
        fetched = FetchedBatches(partition, self.fetch_offset, data, self.aborted_transactions)
        if fetched.batches:
            last, _batch = fetched.batches[-1]
            self.next_fetch_offset = max(self.fetch_offset, last.end)
            self.leader_epoch = last.leader_epoch
            yield fetched
        self.drain()


def limit_requests(producer: KafkaProducer, size: int) -> None:
    """Fill a request only up to `size`, and send a larger message alone.

    The producer has one setting for both, so small requests would also mean small messages.
    """
    producer._sender.config["max_request_size"] = min(size, producer.config["max_request_size"])


class PackedBatch(ProducerBatch):  # type: ignore[misc]
    """A producer's batch that takes its records ready packed, and has one future for them all."""

    def __init__(self, partition: TopicPartition, config: dict[str, Any], timestamp: int) -> None:
        self._room = min(config["batch_size"], config["max_request_size"])
        records = MemoryRecordsBuilder(2, config["compression_attrs"], self._room)
        super().__init__(partition, records)
        del self._record_futures
        records._builder._first_timestamp = records._builder._max_timestamp = timestamp
        self.size = 0
        """That of its records, before compression."""
        self._futures = [self._future(0)]

    def _future(self, index: int) -> Any:
        return FutureRecordMetadata(self.produce_future, index, None, None, -1, -1, -1)

    @cached_property
    def _record_futures(self) -> list[Any]:
        """The client asks for these only to split a batch that a broker has found too large."""
        self._futures = [self._future(index) for index in range(self.record_count)]
        return self._futures

    def is_answered(self) -> bool:
        return all(future.is_done for future in self._futures)

    def wait(self, seconds: float) -> None:
        """Until one more part of it is answered."""
        if future := next((future for future in self._futures if not future.is_done), None):
            future._produce_future.wait(seconds)

    def error(self) -> BaseException | None:
        return next((future.exception for future in self._futures if future.exception), None)

    def fill(self, packer: Packer, timestamp: int) -> None:
        """Take as many of the packer's messages as fit."""
        builder = self.records._builder
        if builder is None:  # it has been sent
            return
        delay = timestamp - builder._first_timestamp
        data, count = packer.pack(self.record_count, delay, self._room - builder.size())
        if count:
            builder._buffer += data
            builder._max_timestamp = max(builder._max_timestamp, timestamp)
            builder._num_records = self.records._next_offset = self.record_count + count
            builder._last_offset = self.record_count - 1
            self.size += len(data)


def send_packed(
    producer: KafkaProducer, partition: TopicPartition, packer: Packer, timestamp: int
) -> Iterator[tuple[PackedBatch | None, int]]:
    """Do what `send` would with the packer's messages. Each time that a batch takes some, this
    gives how many bytes they have, and the batch itself if it is new.

    `send` packs in Python and makes a future for each message, at twice the cost of all else that
    is done for a record. A producer that is used here must not be used with `send`.
    """
    accumulator = producer._accumulator
    while packer.left:
        new, added = None, 0
        with accumulator._tp_lock(partition):
            batches = accumulator._batches[partition]
            if batches and isinstance(last := batches[-1], PackedBatch):
                before = last.size
                last.fill(packer, timestamp)
                added = last.size - before
            if not added:
                new = PackedBatch(partition, producer.config, timestamp)
                new.fill(packer, timestamp)
                added = new.size
                producer._ensure_valid_record_size(new.records.size_in_bytes())
                accumulator._incomplete.add(new)
                batches.append(new)
        if new:
            producer._sender.wakeup()
        yield new, added


def partitions_with_a_leader(producer: KafkaProducer, topic: str) -> set[int]:
    """`send` keeps messages without a key away from the others."""
    partitions: set[int] = producer._metadata.available_partitions_for_topic(topic)
    return partitions
