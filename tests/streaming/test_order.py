"""A backlog is learned in the order in which it would have been live."""

import json
import random
import signal
import time
from itertools import groupby, pairwise

import pytest

from tests.streaming.kit import consume, json_lines, learned, replayed, samples

EPOCH = 1_700_000_000
SMALL_FETCHES = ["--client", "max_partition_fetch_bytes=20000,fetch_max_bytes=30000"]


@pytest.mark.parametrize("clock", ["timestamp", "field", "field in records only"])
def test_a_backlog_on_two_topics_expires_nothing(new_topic, state, tmp_path, clock):
    """Labels are small and records large, so each fetch covers far more of the labels' time."""
    features, labels, records = new_topic(3), new_topic(2), list(samples(6000))
    answers = [
        {"id": n, "meta": {"at": EPOCH + n + 5}, "label": record.pop("label")}
        for n, record in enumerate(records)
    ]
    for n, record in enumerate(records):
        record |= {"id": n, "meta": {"at": EPOCH + n}, "padding": "." * 300}

    def stamp(index, record):
        return {} if clock == "field" else {"timestamp_ms": 1000 * record["meta"]["at"]}

    features.send(records, stamp)
    if clock == "field in records only":
        bare = [{"id": answer["id"], "label": answer["label"]} for answer in answers]
        labels.send(bare, lambda index, _: stamp(index, answers[index]))
    else:
        labels.send(answers, stamp)
    flags = ["--id", "id", "--max-age", 10, "--ignore", "padding,meta.at"]
    flags += ["--time", "meta.at"] * (clock != "timestamp")
    recording = tmp_path / "recording.jsonl"
    consume(features, state, "--label-topic", labels.name, "--record", recording, *flags)
    summary = learned(state)[2]
    assert (summary.samples, summary.expired, summary.pending) == (6000, 0, 0)
    assert learned(state) == replayed(tmp_path / "replayed", recording, *flags)

    small = consume(
        features, tmp_path / "small", "--label-topic", labels.name, *flags, *SMALL_FETCHES
    )
    assert json.loads(small.stdout)["samples"] == 6000


def test_partitions_merge_by_time_and_keep_their_order(new_topic, state, tmp_path):
    rng, topic, recording = random.Random(0), new_topic(6), tmp_path / "recording.jsonl"

    def place(index, record):
        """Partition 0 is dense, 4 starts late, and 5 stays empty."""
        partition = rng.choices(range(5), [20, 3, 1, 0.05, index > 8000])[0]
        return {"partition": partition, "timestamp_ms": 1000 + index // 3}

    topic.send(samples(12_000), place)
    consume(topic, state, "--record", recording, *SMALL_FETCHES)
    lines = json_lines(recording)
    assert len(lines) == 12_000
    assert all(one["timestamp"] <= other["timestamp"] for one, other in pairwise(lines))
    for partition in range(5):
        offsets = [line["offset"] for line in lines if line["partition"] == partition]
        assert offsets == list(range(len(offsets)))


def test_a_topic_keyed_by_label_gives_no_long_runs(new_topic, state, tmp_path):
    topic, recording = new_topic(2), tmp_path / "recording.jsonl"
    records = [{"a": n % 2, "label": n % 2} for n in range(1000)]
    topic.send(records, lambda _, record: {"partition": record["label"], "timestamp_ms": 1000})
    consume(topic, state, "--record", recording)
    partitions = [line["partition"] for line in json_lines(recording)]
    assert max(len(list(run)) for _, run in groupby(partitions)) <= 2


def test_a_daemon_that_fell_behind_expires_nothing(new_topic, state, start):
    features, labels = new_topic(), new_topic()
    flags = ["--id", "id", "--max-age", 10, "--label-topic", labels.name]
    daemon = start(features, state, *flags, *SMALL_FETCHES)
    daemon.becomes("idle")
    daemon.process.send_signal(signal.SIGSTOP)
    back = time.monotonic() + 4  # any longer absence is the same to it

    def stamp(index, record):
        return {"timestamp_ms": 1000 * (EPOCH + index)}

    features.send([{"id": n, "x": n % 7, "text": "." * 300} for n in range(3000)], stamp)
    labels.send([{"id": n, "label": n % 7 > 3} for n in range(3000)], stamp)
    time.sleep(max(0, back - time.monotonic()))
    daemon.process.send_signal(signal.SIGCONT)
    daemon.has_read(6000)
    daemon.stop()
    assert learned(state)[2].samples == 3000
