"""Transactions, gaps, and topics that change."""

import json
import signal
from contextlib import suppress

from kafka import TopicPartition
from kafka.errors import KafkaError

from streamsvm.run.resuming import StateFolder
from tests.streaming.kit import consume, encoded, eventually, learned, replayed, samples

RECORDS = list(samples(300))


def position(state):
    return StateFolder(state).load().positions["kafka"]


def delete_before(topic, offset):
    with topic.admin() as admin:
        admin.delete_records({TopicPartition(topic.name, 0): offset})


def test_only_committed_transactions_are_learned(topic, state, start, tmp_path):
    def begin(producer, records):
        producer.begin_transaction()
        for record in records:
            producer.send(topic.name, encoded(record))
        producer.flush()

    with (
        topic.producer(transactional_id=f"{topic.name}-1") as one,
        topic.producer(transactional_id=f"{topic.name}-2") as other,
    ):
        one.init_transactions()
        other.init_transactions()
        begin(one, samples(50, seed=1))
        begin(other, RECORDS[:50])
        one.abort_transaction()
        other.commit_transaction()
        begin(one, RECORDS[50:100])
        one.commit_transaction()
        begin(other, samples(50, seed=2))
        other.abort_transaction()
        begin(one, RECORDS[100:200])  # open from here on
        eventually(lambda: sum(topic.ends().values()) == 304)
        consume(topic, state)
        assert learned(state)[2].samples == 100
        assert position(state)["topics"][topic.name]["offsets"] == [204]

        daemon = start(topic, state)
        daemon.becomes("idle")
        assert daemon.metric("lag_records") == 0
        one.commit_transaction()
        daemon.has_read(200)
        daemon.stop()

    consume(topic, state)
    assert position(state)["topics"][topic.name]["offsets"] == [305], "past the last marker"
    assert learned(state) == replayed(tmp_path / "committed", RECORDS[:200])


def test_deleted_records_stop_it_until_the_gap_is_accepted(topic, state, tmp_path):
    topic.send(RECORDS[:100])
    consume(topic, state)
    topic.send(RECORDS[100:])
    delete_before(topic, 150)

    refusal = consume(topic, state, status=1).stderr
    assert f"topic {topic.name}, partition 0: offsets 100 to 149 were deleted" in refusal
    consume(topic, state, "--accept-gaps")
    assert learned(state) == replayed(tmp_path / "rest", RECORDS[:100] + RECORDS[150:])
    assert [(gap["from"], gap["to"]) for gap in position(state)["gaps"]] == [(100, 150)]
    consume(topic, state)


def test_records_deleted_under_a_running_daemon(topic, state, start):
    topic.send(RECORDS[:100])
    daemon = start(topic, state, "--checkpoint-seconds", "1h")
    daemon.has_read(100)
    daemon.process.send_signal(signal.SIGSTOP)
    topic.send(RECORDS[100:101])  # answers the fetch that is under way
    topic.send(RECORDS[101:])
    delete_before(topic, 250)
    daemon.process.send_signal(signal.SIGCONT)
    daemon.ends(1)
    saved = learned(state)[2].samples
    assert saved >= 100
    assert f"offsets {saved} to 249 were deleted" in daemon.log


def test_a_re_created_topic_stops_it_until_that_is_accepted(topic, state, start, tmp_path):
    topic.send(RECORDS[:100])
    daemon = start(topic, state, "--checkpoint-records", 1)
    daemon.has_saved(100)
    topic.delete()
    topic.create()
    topic.send(RECORDS[100:])  # past the old offset, so only the topic's id tells
    daemon.ends(1)
    assert f"topic {topic.name}, partition 0: the topic was deleted and created" in daemon.log

    consume(topic, state, "--accept-gaps")
    assert learned(state) == replayed(tmp_path / "both", RECORDS)


def test_added_partitions_are_read_from_their_start(topic, state, start):
    topic.send(RECORDS[:100])
    daemon = start(topic, state, "--start", "latest")
    daemon.becomes("idle")
    topic.grow(3)
    topic.send(RECORDS[100:], lambda index, _: {"partition": index % 3})
    daemon.has_read(200)
    daemon.stop()
    topic.grow(4)
    topic.send(RECORDS[:10], lambda *_: {"partition": 3})
    assert json.loads(consume(topic, state, "--start", "latest").stdout)["samples"] == 210


def test_a_damaged_batch_can_be_skipped(broker, topic, state, tmp_path):
    marked = [{"a": 1, "shop": "to be damaged", "label": True}] * 10
    for part in (RECORDS[:100], marked, RECORDS[100:]):
        topic.send(part, linger_ms=1000 if part is marked else 20)
    (segment,) = (broker.folder / "data" / f"{topic.name}-0").glob("*.log")
    with segment.open("r+b") as file:
        file.seek(file.read().index(b"to be damaged"))
        file.write(b"T")

    skip = f"{topic.name}:0=110"
    assert f"--skip-to {skip}" in consume(topic, state, status=1).stderr
    assert learned(state)[2].samples == 100
    for _ in range(2):  # the flag may stay in a unit file
        consume(topic, state, "--skip-to", skip)
        assert learned(state) == replayed(tmp_path / "rest", RECORDS)
    assert "ends at offset 310" in consume(topic, state, "--skip-to", f"{skip}0", status=2).stderr


def test_the_group_shows_the_checkpoint_and_is_never_read(topic, state, start, tmp_path):
    topic.send(RECORDS)
    daemon = start(topic, state, "--checkpoint-seconds", 0.2)
    group = f"streamsvm-{topic.name}"
    with topic.admin() as admin:

        def committed():
            with suppress(KafkaError):  # until the broker has made its offsets topic
                return [mark.offset for mark in admin.list_group_offsets(group)[group].values()]

        daemon.until(lambda: committed() == [300])
    assert json.loads(consume(topic, tmp_path / "other").stdout)["samples"] == 300
