"""A daemon with a pipeline, challengers and replicas, through kills, promotion and rollback."""

import json
import random
import threading
import time

from tests.lifecycle.features import HERE, payments, with_late_labels
from tests.lifecycle.kit import JOINED, ROOT, Replica, accuracy, command, models, summary
from tests.streaming.kit import consume, replayed, samples

CHALLENGERS = ("--challenger", "tight:C=0.01", "--challenger", "linear:kernel=linear")


def test_ten_kills_change_no_model_and_no_metric(new_topic, state, start, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    events, chance = with_late_labels(payments(6600)), random.Random(0)
    records, labels, recording = new_topic(2), new_topic(), tmp_path / "recording.jsonl"
    flags = [*JOINED, "--pipeline", f"{HERE}:build", *CHALLENGERS]
    live = [*flags, "--label-topic", labels.name, "--record", recording]
    for sent in range(0, len(events), 1200):
        part = events[sent : sent + 1200]
        records.send([event for event in part if "amount" in event])
        labels.send([event for event in part if "amount" not in event])
        if sent < 12_000:
            daemon = start(records, state, *live, "--checkpoint-records", chance.randrange(1, 2000))
            daemon.has_read(sent + chance.randrange(1200))
            daemon.kill()
    consume(records, state, *live)

    replayed(tmp_path / "unbroken", recording, *flags)
    assert (models(state), summary(state)) == (
        models(tmp_path / "unbroken"),
        summary(tmp_path / "unbroken"),
    )
    found = summary(state)
    assert (found.records, found.samples, found.rejected) == (len(events), 6600, 0)
    assert [one.compared for one in found.challengers.values()] == [6600, 6600]
    assert accuracy(state, list(payments(500, seed=5)), *flags[4:6]) > 0.85


class Client(threading.Thread):
    """Asks without a pause, and keeps each answer."""

    def __init__(self, port):
        super().__init__()
        self.port, self.answers, self.is_done = port, [], False

    def run(self):
        while not self.is_done:
            try:
                self.answers.append(json.loads(self.port.get("/predict", b'{"a": 1}')))
            except OSError as error:
                self.answers.append({"error": repr(error)})
            time.sleep(0.002)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.is_done = True
        self.join()

    def versions(self):
        assert not [answer for answer in self.answers if "error" in answer]
        return [answer["model_version"] for answer in self.answers]


def test_a_replica_answers_every_request_while_the_daemon_is_killed(topic, state, start):
    topic.send(samples(500))
    consume(topic, state)
    replica = Replica(state)
    try:
        with Client(replica) as client:
            for number in range(1, 4):
                daemon = start(topic, state, "--checkpoint-seconds", 0.05)
                topic.send(samples(500, number))
                replica.until(lambda n=number: client.versions()[-1:] == [500 + 500 * n])
                daemon.kill()
    finally:
        replica.kill()
    assert client.versions() == sorted(client.versions())


def test_a_running_daemon_takes_a_rollback_and_a_promotion(topic, state, start):
    held_out = list(samples(500, seed=9))
    topic.send(samples(2000))
    consume(topic, state, *CHALLENGERS)
    daemon = start(topic, state, "--kernel", "auto", *CHALLENGERS)
    topic.send([one | {"label": not one["label"]} for one in samples(1000, 1)])
    daemon.has_read(3000)
    with Client(daemon) as client:
        command("rollback", state, "--to", 2000)
        daemon.until(lambda: client.versions()[-1:] == [3001])
        assert accuracy(state, held_out) > 0.9
        command("promote", state, "linear")
        daemon.until(lambda: client.versions()[-1:] == [3002])
    topic.send(samples(100, 2))
    daemon.has_read(3100)
    daemon.stop()
    found = summary(state)
    assert (found.samples, found.model_version) == (3100, 3102)
    assert found.challengers["previous"].settings == {"kernel": "auto"}
