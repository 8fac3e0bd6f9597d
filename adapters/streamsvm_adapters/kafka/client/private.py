"""Every use of kafka-python's private parts, each with its reason.

They touch only the clients that are made here. `tests/streaming/test_private.py` has a test for
each, which fails when the part changes or the reason goes.
"""

from collections.abc import Callable, Iterator
from typing import Any

from kafka import KafkaConsumer, KafkaProducer
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

from streamsvm_adapters.kafka.client.fetched import FetchedBatches

_AUTO_CREATE = "allow_auto_create_topics"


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
        """A transport drops bytes that it reads together with the connection's end. A broker
        refuses a password in just that way, which would then be waited out as an outage."""
        transport = await super()._build_transport(*arguments, **options)
        receive = transport._sock_recv

        def receive_before_failing() -> tuple[bytes, Exception | None]:
            data, error = receive()
            return data, None if data else error  # the next read meets the end again

        transport._sock_recv = receive_before_failing
        return transport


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
