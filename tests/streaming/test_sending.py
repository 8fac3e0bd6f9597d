"""Messages are packed here, and not by the client. The client and a real broker check them."""

import random
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kafka import TopicPartition
from kafka.partitioner.default import murmur2 as clients_murmur2
from kafka.record import MemoryRecordsBuilder

from streamsvm_adapters.errors import LastingFault
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.outbox import Outbox
from streamsvm_adapters.kafka.client.private import PackedBatch
from streamsvm_adapters.kafka.options import ConnectionSettings
from streamsvm_adapters.kafka.pack import Packer, murmur2

blobs = st.none() | st.binary(max_size=200)


@given(st.binary(max_size=50))
def test_a_key_has_the_hash_that_the_client_gives_it(key):
    assert murmur2(key) == clients_murmur2(key)


@given(
    st.lists(st.tuples(st.integers(0, 2**45), blobs, blobs), min_size=1, max_size=80),
    st.integers(0, 20_000),
)
def test_a_batch_has_the_bytes_that_the_client_would_pack(records, room):
    config = {"batch_size": room, "max_request_size": 2**20, "compression_attrs": 0}
    ours, packer = PackedBatch(TopicPartition("t", 0), config, records[0][0]), Packer()
    theirs = MemoryRecordsBuilder(2, 0, room)
    for timestamp, key, value in records:
        packer.start([key], [value])
        ours.fill(packer, timestamp)
        assert packer.left == (theirs.append(timestamp, key, value) is None)
    ours.records.close()
    theirs.close()
    assert ours.records.buffer() == theirs.buffer()


def send(topic, keys, values, **client):
    cluster = Cluster(ConnectionSettings.of({"brokers": [topic.address], "client": client}))
    with closing(Outbox(cluster, topic.name, threading.Event())) as outbox:
        outbox.open()
        for start in range(0, len(keys), 700):
            outbox.send(keys[start : start + 700], values[start : start + 700])
        outbox.flush()
        return outbox.delivered


@pytest.mark.parametrize("client", [{}, {"compression_type": "zstd"}, {"batch_size": 0}])
def test_messages_arrive_as_the_client_itself_sends_them(new_topic, client):
    ours, theirs, chance = new_topic(5), new_topic(5), random.Random(0)
    keys = [chance.randbytes(chance.randrange(6)) for _ in range(1500)]
    values = [chance.choice([None, b"", chance.randbytes(2000)]) for _ in keys]
    assert send(ours, keys, values, **client) == len(keys)
    theirs.send(values, lambda index, _: {"key": keys[index]})
    found = [
        sorted((one.partition, one.offset, one.key, one.value) for one in topic.messages())
        for topic in (ours, theirs)
    ]
    assert found[0] == found[1]


def test_a_batch_that_is_too_large_for_the_topic_is_split(new_topic):
    topic, values = new_topic(max_message_bytes=5000), [b"%0100d" % n for n in range(600)]
    assert send(topic, [None] * len(values), values) == len(values)
    assert [message.value for message in topic.messages()] == values


def test_a_refusal_of_any_part_of_a_split_batch_is_heard(new_topic):
    values = [b"small"] * 40 + [bytes(6000)]
    with pytest.raises(LastingFault, match="MessageSizeTooLarge"):
        send(new_topic(max_message_bytes=5000), [None] * len(values), values)
