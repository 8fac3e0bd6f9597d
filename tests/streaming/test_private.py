"""kafka-python's private parts. Each test shows the reason for one use of them, and its effect.

When one fails after an upgrade, see `kafka/client/private.py`: the part has changed, or the
reason has gone. The bytes that come with a connection's end are in `test_security.py` too, and
packed batches are in `test_sending.py`.
"""

import socket
import subprocess
import sys
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError, MessageSizeTooLargeError
from kafka.net.compat import KafkaNetClient
from kafka.net.selector import NetworkSelector
from kafka.net.transport import KafkaTCPTransport

from scripts.broker import free_port
from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.client import private
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.fetched import FetchedBatches
from streamsvm_adapters.kafka.options import ConnectionSettings
from tests.streaming.kit import eventually


def cluster(address, **client):
    return Cluster(ConnectionSettings.of({"brokers": [address], "client": client}))


def test_the_cause_of_a_failed_connection_is_hidden():
    address = f"127.0.0.1:{free_port()}"
    network = KafkaNetClient(bootstrap_servers=address)
    with closing(network), pytest.raises(KafkaTimeoutError) as stock:
        KafkaAdminClient(kafka_client=lambda **_: network, bootstrap_timeout_ms=200)
    assert "refused" not in str(stock.value).lower()
    with pytest.raises(Outage, match=r"(?i)refused"):
        cluster(address, bootstrap_timeout_ms=200).connect(KafkaAdminClient)


def test_a_consumer_ignores_its_setting_on_creating_topics(broker):
    setting = "allow_auto_create_topics"
    with KafkaConsumer(bootstrap_servers=broker.address, **{setting: False}) as stock:
        assert stock._client.cluster.config[setting]
    with cluster(broker.address).connect(KafkaConsumer, **{setting: False}) as ours:
        assert not ours._client.cluster.config[setting]


def test_last_bytes_come_together_with_an_error(broker):
    def received_by(transport):
        near, far = socket.socketpair()
        far.sendall(b"last words")
        far.close()
        with near:
            own, transport._sock = transport._sock, near
            data, error = transport._sock_recv()
            transport._sock = own
        return data, bool(error)

    with closing(NetworkSelector()) as selector:
        assert received_by(KafkaTCPTransport(selector, None)) == (b"last words", True)
    with closing(private.Network(print, bootstrap_servers=broker.address)) as network:
        connections = network._manager
        [node] = network.cluster.bootstrap_brokers()
        with closing(connections.run(connections._build_transport, node)) as transport:
            assert received_by(transport) == (b"last words", False)


def test_a_transport_reads_little_at_a_time():
    sizes = []

    class Counting:
        def recv(self, size):
            sizes.append(size)
            raise BlockingIOError

    with closing(NetworkSelector()) as selector:
        KafkaTCPTransport(selector, Counting())._sock_recv()
    assert sizes == [4096]


def test_a_consumer_can_leave_its_batches_packed(topic):
    topic.send([b"a", b"b"])
    partition = TopicPartition(topic.name, 0)
    with KafkaConsumer(bootstrap_servers=topic.address, auto_offset_reset="earliest") as consumer:
        private.keep_packed(consumer)
        consumer.assign([partition])
        [fetched] = eventually(lambda: consumer.poll(100))[partition]
        assert isinstance(fetched, FetchedBatches)
        assert [message.value for message in fetched.take(9, 9)] == [b"a", b"b"]
        assert consumer.position(partition) == 2


def test_one_setting_limits_both_a_request_and_a_message(topic):
    with topic.producer(max_request_size=1000) as stock, pytest.raises(MessageSizeTooLargeError):
        stock.send(topic.name, bytes(2000)).get(60)
    with topic.producer() as producer:
        private.limit_requests(producer, 1000)
        limits, drain = set(), producer._accumulator.drain
        producer._accumulator.drain = lambda *given, **more: (
            limits.add(given[2]) or drain(*given, **more)
        )
        producer.send(topic.name, bytes(2000)).get(60)
    assert 1000 in limits


def test_importing_the_adapter_changes_no_other_client():
    program = """
import logging, sys
import kafka
def process():
    log = logging.getLogger("kafka")
    modules = [module for name, module in sys.modules.items() if name.startswith("kafka.net")]
    classes = [one for m in modules for one in vars(m).values() if isinstance(one, type)]
    methods = {(c, name): m for c in classes for name, m in vars(c).items() if callable(m)}
    return log.level, log.propagate, list(log.handlers), methods
before = process()
import streamsvm_adapters.cli.consume
assert process() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
