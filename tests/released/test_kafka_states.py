"""State folders that the release filled from Kafka go on from their offsets.

A topic that is made anew has another id, so the broker here starts on the data of the one that the
release read. Its topics hold as many messages again as the release had seen.
"""

import json
from datetime import datetime

import pytest
from kafka import KafkaProducer

from scripts.broker import Broker
from tests.released import answers
from tests.released.answers import run
from tests.released.stored import (
    LATER_ORDERS,
    assert_opens_whole,
    assert_same_counts,
    assert_went_on,
    expected,
    unpack,
    with_later_orders,
)
from tests.scaling.kit import require_spark
from tests.support import require

RELEASED = expected("kafka")


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    require("java", "mvn")
    with Broker(unpack("kafka", tmp_path_factory.mktemp("released")) / "broker") as broker:
        yield broker.address


@pytest.fixture
def folder(tmp_path):
    return unpack("kafka", tmp_path)


def go_on(state, brokers, folder):
    run(RELEASED[state]["go_on"].format(brokers=brokers), folder)
    assert_went_on(answers.of_state(folder, state), RELEASED[state]["later"])


def places(path):
    lines = map(json.loads, path.read_text().splitlines())
    return sorted((line["partition"], line["offset"]) for line in lines)


@pytest.mark.parametrize("state", ["consumed", "joined", "sparked"])
def test_it_opens_whole(state, folder):
    assert_opens_whole(answers.of_state(folder, state), RELEASED[state]["opened"])


@pytest.mark.parametrize("state", ["consumed", "sparked"])
def test_the_daemon_goes_on(state, brokers, folder):
    line = f"consume --topic payments --state {state} --brokers {brokers} --until-end --http off"
    run(line, folder)
    assert_went_on(answers.of_state(folder, state), RELEASED[state]["later"])
    assert places(folder / state / "dead-letters.jsonl") == [(0, 26), (0, 293)]


def test_the_daemon_continues_its_recording(brokers, folder):
    go_on("consumed", brokers, folder)
    every_place = [(0, n) for n in range(400)] + [(1, n) for n in range(200)]
    assert places(folder / "recording.jsonl") == every_place


def test_the_daemon_joins_what_waited(brokers, folder):
    with KafkaProducer(bootstrap_servers=brokers) as producer:
        for order in LATER_ORDERS:
            fields = {name: order[name] for name in ("order", "amount")}
            stamp = int(1000 * datetime.fromisoformat(order["at"]).timestamp())
            producer.send("orders", json.dumps(fields).encode(), timestamp_ms=stamp).get(60)
    run(RELEASED["joined"]["go_on"].format(brokers=brokers), folder)
    wanted = with_later_orders(RELEASED["joined"]["later"])
    assert_went_on(answers.of_state(folder, "joined"), wanted)


def test_spark_goes_on(brokers, folder):
    require_spark()
    go_on("sparked", brokers, folder)


def test_another_topic_of_the_same_name_is_told_apart(broker, folder):
    run(f"publish probes.csv --brokers {broker.address} --topic payments", folder)
    line = RELEASED["consumed"]["go_on"].format(brokers=broker.address)
    assert "deleted and created again" in answers.failure(line, folder)


@pytest.mark.parametrize("recording", ["recorded.jsonl", "recording.jsonl"])
def test_a_recording_is_replayed(recording, folder):
    run(f"replay {recording} --state replayed", folder)
    found = answers.of_state(folder, "replayed")
    assert_went_on(found, RELEASED["replayed"]["later"])
    assert_same_counts(found["inspect"], RELEASED["consumed"]["opened"]["inspect"])
