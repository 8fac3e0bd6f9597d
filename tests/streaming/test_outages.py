"""The broker dies, hangs or is not there."""

import json
import os
import sys
import threading
import time
import weakref
from types import SimpleNamespace

from scripts.broker import free_port
from streamsvm.protocols import Batch, Records, Sink, Source
from streamsvm.run import loop
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm_adapters.daemon.consuming import ConsumerSettings, KafkaDaemon
from streamsvm_adapters.daemon.health import HealthTracker
from streamsvm_adapters.errors import Outage
from tests.streaming.kit import consume, learned, paused, replayed, samples
from tests.support import streamsvm


def test_it_rides_out_a_restart(broker, new_topic, state, start, tmp_path):
    topic, predictions, records = new_topic(), new_topic(), list(samples(600))
    daemon = start(topic, state, "--predictions-topic", predictions.name)
    daemon.becomes("idle")
    topic.send(records[:300])
    daemon.has_read(300)
    broker.kill()
    try:
        daemon.becomes("cut_off")
        assert json.loads(daemon.get("/predict", b'{"a": 1}'))["model_version"] == 300
        latecomer = start(topic, tmp_path / "latecomer")
        latecomer.says("cannot connect.*trying again")
        latecomer.becomes("starting")
    finally:
        broker.start()
    topic.send(records[300:])
    for each in (daemon, latecomer):
        each.has_read(600)
        each.becomes("learning", "idle")
        each.stop()

    unbroken = replayed(tmp_path / "unbroken", records)
    assert learned(state) == learned(tmp_path / "latecomer") == unbroken
    assert {answer["offset"] for answer in predictions.values()} == set(range(600))


def test_no_checkpoint_passes_a_lost_output(broker, new_topic, state, start):
    topic, predictions, count = new_topic(), new_topic(), 100_000
    topic.send([b'{"a": 1, "label": true}'] * count, batch_size=2**17)
    impatient = ["--client", "request_timeout_ms=1500,delivery_timeout_ms=2000"]
    flags = ["--predictions-topic", predictions.name, "--checkpoint-records", 5000]
    daemon = start(topic, state, *flags, *impatient)
    daemon.has_read(6000)
    with paused(broker):
        daemon.says("cannot write to topic .*trying again")
        daemon.becomes("cut_off")
        assert daemon.metric("records_total") == learned(state)[2].records < count
        assert daemon.metric("process_resident_memory_bytes") < 300e6
    daemon.has_read(count)
    daemon.stop()

    assert learned(state)[2].samples == count
    assert {answer["offset"] for answer in predictions.values()} == set(range(count))


def test_only_one_run_is_in_memory_after_an_outage(topic, state, monkeypatch):
    topic.send(samples(10))
    given = {"brokers": [topic.address], "topic": [topic.name], "state": state, "http": "0"}
    settings = ConsumerSettings.of(given | {"until_end": True, "record": state / "recording"})
    outages, views_alive, views = [Outage("lost")], [], weakref.WeakSet()

    def write(self, results):
        if len(results.batch) and outages:
            raise outages.pop()

    def resume(folder, *arguments, load=StateFolder.resume):
        views_alive.append(len(views))
        run = load(folder, *arguments)
        views.add(run.view)
        return run

    monkeypatch.setattr(HealthTracker, "write", write)
    monkeypatch.setattr(StateFolder, "resume", resume)
    with StateFolder(state) as folder:
        KafkaDaemon(settings, folder, threading.Event()).serve()
    assert views_alive == [0, 0]
    assert learned(state)[2].samples == 10


def test_waiting_for_a_sink_does_not_put_off_the_next_checkpoint(monkeypatch):
    clock, flushed_at = [0.0], []
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    class Ticking(Source):
        def read(self):
            clock[0] += 1
            return Batch(Records([])) if clock[0] < 100 else None

    class SlowOnce(Sink):
        name = "slow"

        def flush(self):
            flushed_at.append(clock[0])
            clock[0] += 60 if len(flushed_at) == 2 else 0

    loop.drive(Run.of(RunSettings()), Ticking(), [SlowOnce()])
    assert flushed_at == [0, 10, 80, 90, 100]


def test_a_signal_ends_it_while_the_broker_hangs(broker, new_topic, state, start, tmp_path):
    topic, predictions = new_topic(), new_topic()
    topic.send(samples(10))
    unhurried = ["--checkpoint-seconds", "1h", "--client", "linger_ms=20000"]
    sending = start(topic, state, "--predictions-topic", predictions.name, *unhurried)
    silent = start(topic, tmp_path / "silent", *unhurried)
    sending.has_read(10)
    silent.has_read(10)
    with paused(broker):
        connecting = start(topic, tmp_path / "connecting")
        connecting.becomes("starting")
        began = time.monotonic()
        for daemon in (sending, silent, connecting):
            daemon.process.terminate()
        for daemon in (sending, silent, connecting):
            daemon.ends(0)
        assert time.monotonic() - began < 30, "Kubernetes waits 30 seconds by default"

    assert learned(state)[2].samples == 0, "its predictions were never acknowledged"
    assert learned(tmp_path / "silent")[2].samples == 10


def test_a_hung_loop_is_stalled(topic, state, start, tmp_path):
    impatient = (
        "from streamsvm_adapters import cli; from streamsvm_adapters.daemon import health;"
        "health._STALLED = 2; cli.main()"
    )
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    daemon = start(topic, state, "--record", pipe, command=[sys.executable, "-c", impatient])
    with pipe.open("rb") as unread:
        daemon.becomes("idle")
        topic.send(samples(2000))
        daemon.becomes("stalled")
        for _ in range(2000):
            unread.readline()
        daemon.becomes("learning", "idle")


def test_a_job_with_an_end_does_not_wait_for_a_wrong_address(state):
    address = f"127.0.0.1:{free_port()}"
    flags = ["--brokers", address, "--topic", "any", "--client", "bootstrap_timeout_ms=500"]
    done = streamsvm("consume", *flags, "--state", state, "--until-end", "--http", "off")
    assert done.returncode == 1
    assert f"cannot connect to {address}" in done.stderr


def test_a_missing_topic_is_named_and_not_created(topic, state, start):
    misspelt = f"{topic.name}x"
    done = consume(topic, state, "--topic", misspelt, status=1)
    assert f"there is no topic {misspelt} (the topics are: {topic.name}" in done.stderr

    topic.delete()
    daemon = start(topic, state)
    daemon.says(f"there is no topic {topic.name}")
    topic.create()
    topic.send(samples(5))
    daemon.has_read(5)
    topic.delete()
    daemon.says(f"(?s)have changed.*there is no topic {topic.name}")
    with topic.admin() as admin:
        assert {misspelt, topic.name}.isdisjoint(admin.list_topics())
