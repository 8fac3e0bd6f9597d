"""Whenever the daemon is killed or stopped, each record is learned once."""

import itertools
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.streaming.kit import consume, encoded, json_lines, learned, replayed, samples

DIE_AT_A_STEP = """
import os, signal, sys
from streamsvm_adapters.cli import main

steps_left = int(sys.argv.pop(1))

def fatal(step):
    def wrapped(*arguments):
        global steps_left
        if steps_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        steps_left -= 1
        return step(*arguments)
    return wrapped

os.fsync, os.replace = fatal(os.fsync), fatal(os.replace)
sys.exit(main())
"""


def feed_and_kill(broker, topic, start_daemon, records):
    """Kill 20 daemons while records arrive, and the broker once. Returns the records sent."""
    rng, sent = random.Random(0), []
    for life in range(20):
        daemon = start_daemon()
        daemon.becomes("idle", "learning")
        if life == 10:
            broker.kill()
            broker.start()
        with topic.producer(linger_ms=0) as producer:
            futures = []
            for _ in range(rng.randrange(1, 60)):
                for record in itertools.islice(records, rng.randrange(1, 30)):
                    futures.append(producer.send(topic.name, encoded(record)))
                    sent.append(record)
                time.sleep(rng.random() / 200)
            assert daemon.process.poll() is None, daemon.log
            daemon.kill()
            for future in futures:
                future.get()
    return sent


def test_one_partition_matches_an_unbroken_replay(broker, new_topic, state, start, tmp_path):
    topic, predictions = new_topic(), new_topic()
    flags = ["--checkpoint-records", 100, "--predictions-topic", predictions.name]
    sent = feed_and_kill(broker, topic, lambda: start(topic, state, *flags), samples(10**6))
    assert learned(state)[2].samples > len(sent) / 2
    consume(topic, state, *flags)

    assert learned(state) == replayed(tmp_path / "unbroken", sent)
    answers = {(p["offset"], p["model_version"], p["score"]) for p in predictions.values()}
    assert [answer[:2] for answer in sorted(answers)] == [(n, n) for n in range(len(sent))]


def test_six_partitions_learn_each_record_once(broker, new_topic, state, start, tmp_path):
    topic, recording = new_topic(6), tmp_path / "recording.jsonl"
    flags = ["--checkpoint-records", 100, "--record", recording]
    sent = feed_and_kill(broker, topic, lambda: start(topic, state, *flags), samples(10**6))
    consume(topic, state, *flags)

    assert learned(state)[2].samples == len(sent)
    consumed = [(line["partition"], line["offset"]) for line in json_lines(recording)]
    assert sorted(consumed) == sorted((m.partition, m.offset) for m in topic.messages())
    assert learned(state) == replayed(tmp_path / "replayed", recording)


def test_killed_at_each_step_of_a_checkpoint(topic, state, tmp_path):
    recording, sent = tmp_path / "recording.jsonl", []
    flags = [*topic.flags(), "--state", state, "--record", recording, "--until-end", "--http=off"]
    for step in itertools.count():
        sent += samples(50, seed=step)
        topic.send(sent[-50:])
        command = [sys.executable, "-c", DIE_AT_A_STEP, step, "consume", *flags]
        done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=120)
        if done.returncode != -signal.SIGKILL:
            break

    assert done.returncode == 0, done.stderr
    assert step >= 8, "two checkpoints have at least four steps each"
    assert learned(state) == replayed(tmp_path / "unbroken", sent)
    assert [line["offset"] for line in json_lines(recording)] == list(range(len(sent)))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_in_mid_backlog_saves_what_was_sent(new_topic, state, start, number):
    topic, predictions = new_topic(), new_topic()
    topic.send([b'{"a": 1, "label": true}'] * 60_000, batch_size=2**17)
    slow = ["--client", "max_partition_fetch_bytes=1,batch_size=1000"]
    daemon = start(topic, state, "--predictions-topic", predictions.name, *slow)
    daemon.has_read(1)
    daemon.stop(number)

    saved = learned(state)[2].samples
    assert 0 < saved < 60_000
    assert sum(predictions.ends().values()) == saved
    consume(topic, state)
    assert learned(state)[2].samples == 60_000


def test_late_labels_survive_a_kill(new_topic, state, start, tmp_path):
    features, labels = new_topic(), new_topic()
    flags = ["--id", "id", "--max-age", "1h", "--label-topic", labels.name]
    story = [
        (features, {"id": "A", "x": 1.0}),
        (features, {"id": "B", "x": -2.0}),
        (labels, {"id": "B", "label": False}),
        (labels, {"id": "A", "label": True}),
        (labels, {"id": "A", "label": True}),
        (labels, {"id": "C", "label": True}),
        (features, {"id": "C", "x": 3.0}),
        (features, {"id": "D", "x": 4.0}),
    ]

    def tell(first, last):
        for second, (topic, record) in list(enumerate(story, 1))[first:last]:
            topic.send([record], lambda *_, second=second: {"timestamp_ms": 1000 * second})

    tell(0, 3)
    daemon = start(features, state, *flags, "--checkpoint-records", 1)
    daemon.has_saved(3)
    daemon.kill()
    tell(3, 6)
    daemon = start(features, state, *flags, "--checkpoint-seconds", "1h")
    daemon.has_read(6)
    daemon.kill()
    tell(6, 8)
    story += [(features, {"id": name, "x": 5.0}) for name in "EFG"]
    features.send([record for _, record in story[8:]], lambda *_: {"timestamp_ms": 2 * 3600_000})
    consume(features, state, *flags)

    summary = learned(state)[2]
    assert (summary.samples, summary.duplicates, summary.expired, summary.pending) == (3, 1, 1, 3)
    # A and B were scored by the blank model, though A's label came after a step.
    assert summary.hinge_loss >= 2 / 3
    from_file = replayed(tmp_path / "file", [record for _, record in story], "--id", "id")
    assert learned(state)[:2] == from_file[:2]
    assert summary.hinge_loss == from_file[2].hinge_loss
