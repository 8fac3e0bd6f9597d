"""Three brokers, of which one dies or hangs, and a broker with a managed service's limits."""

import json
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest
from kafka.errors import KafkaError

from scripts.broker import Broker
from tests.streaming.kit import Topic, eventually, learned, paused, samples
from tests.support import require, streamsvm

EVENT_HUBS_REQUEST_BYTES = 1_046_528


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    """The first is the controller, and is left alone."""
    require("java", "mvn")
    properties = {
        "default.replication.factor": 3,
        "min.insync.replicas": 2,
        "socket.request.max.bytes": EVENT_HUBS_REQUEST_BYTES,
    }
    with ExitStack() as running:
        started = []
        for _ in range(3):
            joins = started[0] if started else None
            broker = Broker(tmp_path_factory.mktemp("node"), properties=properties, joins=joins)
            started.append(running.enter_context(broker))
        yield started


def in_turn(partitions):
    return lambda index, _: {"partition": index % partitions}


def every_place(count, partitions):
    return {(n % partitions, n // partitions) for n in range(count)}


def has_fenced_one(topic):
    """Until it has, this client may itself turn to the dead broker."""
    with suppress(KafkaError), topic.admin() as admin:
        return any(one["is_fenced"] for one in admin.describe_cluster()["brokers"])


def test_checkpoints_resume_with_a_paused_broker(brokers, state, start):
    topic, predictions = Topic(brokers[0], 3), Topic(brokers[0], 3)
    daemon = start(topic, state, "--predictions-topic", predictions.name, "--checkpoint-seconds", 1)
    daemon.becomes("idle")
    with topic.producer() as producer, topic.admin() as admin:
        [described] = admin.describe_topics([topic.name])
        [alive] = [p["partition_index"] for p in described["partitions"] if p["leader_id"] == 1]
        producer.partitions_for(topic.name)
        with paused(brokers[2]):
            for record in samples(300):
                producer.send(topic.name, json.dumps(record).encode(), partition=alive)
            daemon.has_saved(300)
    eventually(topic.ends)
    topic.send(samples(30), in_turn(3))
    daemon.has_saved(330)
    daemon.stop()
    assert learned(state)[2].samples == 330
    assert len({(one["partition"], one["offset"]) for one in predictions.values()}) == 330


def test_requests_fit_event_hubs_and_its_timeout_is_taken(brokers, tmp_path):
    topic, file = Topic(brokers[0], 96), tmp_path / "wide.jsonl"
    file.write_text((json.dumps({"text": "x" * 20_000}) + "\n") * 2000)
    patient = ["--client", "request_timeout_ms=60000,linger_ms=500"]
    done = streamsvm("publish", file, *topic.flags(), *patient)
    assert done.returncode == 0, done.stderr
    assert sum(topic.ends().values()) == 2000


def test_it_goes_on_when_the_one_broker_that_was_named_dies(brokers, state, start):
    topic, predictions = Topic(brokers[0], 3), Topic(brokers[0], 3)
    named = SimpleNamespace(flags=lambda: ["--brokers", brokers[1].address, "--topic", topic.name])
    topic.send(samples(300), in_turn(3))
    daemon = start(named, state, "--predictions-topic", predictions.name)
    daemon.has_read(300)
    brokers[1].kill()
    eventually(lambda: has_fenced_one(topic))
    with topic.admin() as admin:
        admin.create_partitions({topic.name: {"count": 4, "assignments": [[1, 3, 2]]}})
    topic.partitions = 4
    eventually(topic.ends)
    topic.send(samples(100), lambda *_: {"partition": 3})
    daemon.has_read(400)
    daemon.becomes("learning", "idle")
    daemon.stop()
    assert learned(state)[2].samples == 400
    places = {(one["partition"], one["offset"]) for one in predictions.values()}
    assert places == every_place(300, 3) | {(3, offset) for offset in range(100)}
