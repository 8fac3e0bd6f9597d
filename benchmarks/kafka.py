"""The daemon on a real broker: a backlog beside its peers, then latency, idle load and memory."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from confluent_kafka import Producer
from kafka import KafkaAdminClient

from benchmarks.harness import STREAMSVM, Figure, Process, Row, Timing, process, race
from benchmarks.kafka_formats import FEATURES, NAMES, serialized
from benchmarks.kafka_peers import polls
from scripts.broker import Broker, free_port
from scripts.registry import Registry

RATE = 1000
PEERS = {
    "river_loop": ("kafka-python, json and river", 4),
    "quix": ("Quix Streams and river", 3),
    "bare_poll": ("a bare poll() loop", 0.7),
}


def rows(scale: float) -> Iterator[Row | Figure]:
    count = int(1_000_000 * scale)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        cluster = Cluster(broker.address)
        yield from backlog(cluster, count)
        yield from framed_backlog(cluster, count)
        yield from live(cluster, Path(folder, "state"), seconds=max(5, 30 * scale))
        yield from memory(cluster, count)


class Cluster:
    """Fills topics with records of 20 numbers and a label that is wrong 1 time in 20."""

    def __init__(self, address: str) -> None:
        self.address = address
        rng = np.random.default_rng(0)
        x = rng.normal(size=(100_000, FEATURES)).round(4)
        y = (x @ rng.normal(size=FEATURES) > 0) ^ (rng.random(len(x)) < 0.05)
        self.values = [
            json.dumps(dict(zip(NAMES, [*row, label], strict=True))).encode()
            for row, label in zip(x.tolist(), y.tolist(), strict=True)
        ]

    def create(self, topic: str, partitions: int = 1, **configs: str) -> None:
        with KafkaAdminClient(bootstrap_servers=self.address) as admin:
            layout = {"num_partitions": partitions, "configs": configs}
            admin.create_topics({topic: layout}, wait_for_metadata=True)

    def fill(
        self, topic: str, count: int, rate: float | None = None, values: Sequence[bytes] = ()
    ) -> None:
        """In batches of 16 KiB, as the Java client and kafka-python make by default."""
        config = {"batch.size": 2**14, "linger.ms": 0 if rate else 5, "enable.idempotence": True}
        producer = Producer({"bootstrap.servers": self.address, **config})
        values = values or self.values
        producer.produce(topic, values[0])
        producer.flush()
        began = time.monotonic()
        for sent, value in enumerate(islice(cycle(values), 1, count), 1):
            producer.produce(topic, value)
            if rate and (ahead := began + sent / rate - time.monotonic()) > 0:
                time.sleep(ahead)
            if sent % 50_000 == 0:
                producer.flush()
        producer.flush()

    def command(self, topic: str, state: object) -> list[Any]:
        return [
            *STREAMSVM,
            "consume",
            "--brokers",
            self.address,
            "--topic",
            topic,
            "--state",
            state,
        ]

    def consume(self, topic: str, count: int, *flags: str) -> Process:
        """The whole process, with its default checkpoints and its HTTP port."""
        with tempfile.TemporaryDirectory() as state:
            done = process(
                *self.command(topic, state), "--until-end", "--json", "--http", "0", *flags
            )
        assert json.loads(done.stdout)["samples"] == count
        return done

    def peer(self, name: str, topic: str, count: int, *more: str) -> Timing[float | None]:
        done = process(
            sys.executable, "-m", "benchmarks.kafka_peers", name, self.address, topic, count, *more
        )
        return Timing(*json.loads(done.stdout))


def backlog(cluster: Cluster, count: int) -> Iterator[Row]:
    for partitions, peers in ((1, list(PEERS)), (6, ["bare_poll"])):
        topic = f"backlog-{partitions}"
        cluster.create(topic, partitions)
        cluster.fill(topic, count)
        ours, *theirs = race(
            partial(cluster.consume, topic, count),
            *(partial(cluster.peer, name, topic, count) for name in peers),
            rounds=2,
        )
        work = f"Kafka backlog, {count:,} records, {partitions} partition{'s' * (partitions > 1)}"
        accuracy = json.loads(ours.result.stdout)["rolling_accuracy"]
        for name, timing in zip(peers, theirs, strict=True):
            title, target = PEERS[name]
            rates = count / ours.seconds, count / timing.seconds
            yield Row(work, title, *rates, "records/s", target, accuracy, timing.result)


def framed_backlog(cluster: Cluster, count: int) -> Iterator[Row]:
    records = [json.loads(value) for value in cluster.values]
    with Registry() as registry:
        for form in ("Avro", "Protobuf"):
            cluster.create(form)
            cluster.fill(form, count, values=serialized(form, records, registry.url))
            ours, theirs = race(
                partial(cluster.consume, form, count, "--schema-registry", registry.url),
                partial(cluster.peer, "quix", form, count, form, registry.url),
                rounds=2,
            )
            work, (title, target) = f"Kafka backlog, {count:,} records, {form}", PEERS["quix"]
            rates = count / ours.seconds, count / theirs.seconds
            accuracy = json.loads(ours.result.stdout)["rolling_accuracy"]
            yield Row(work, title, *rates, "records/s", target, accuracy, theirs.result)


def live(cluster: Cluster, state: Path, seconds: float) -> Iterator[Figure]:
    """Latency runs from the producer's clock on a record to the broker's on its prediction."""
    count, http = int(RATE * seconds), f"127.0.0.1:{free_port()}"
    cluster.create("live", 6)
    cluster.create("answers", **{"message.timestamp.type": "LogAppendTime"})
    flags = ["--predictions-topic", "answers", "--metrics-topic", "metrics", "--http", http]

    def metric(name: str) -> float:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{http}/metrics") as response:
            return float(re.findall(rf"(?m)^streamsvm_{name} (\S+)", response.read().decode())[0])

    command = [*cluster.command("live", state), *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as daemon:
        try:
            assert daemon.stderr
            assert any(b" idle " in line for line in daemon.stderr), "the daemon did not start"
            used = metric("process_cpu_seconds_total")
            time.sleep(seconds)
            idle = (metric("process_cpu_seconds_total") - used) / seconds
            cluster.fill("live", count, RATE)
            sent = [m for part in polls(cluster.address, "live", count) for m in part]
            answers = [m for part in polls(cluster.address, "answers", count) for m in part]
        finally:
            daemon.terminate()

    made = {(message.partition, message.offset): message.timestamp for message in sent}
    delays = [
        answer.timestamp - made[fields["partition"], fields["offset"]]
        for answer in answers
        for fields in [json.loads(answer.value)]
    ]
    yield Figure("Kafka prediction at 1,000/s, median", float(np.median(delays)), "ms")
    yield Figure("Kafka prediction at 1,000/s, p99", float(np.percentile(delays, 99)), "ms", 50)
    yield Figure("Idle daemon", 100 * idle, "% of a core", 2)


def memory(cluster: Cluster, count: int) -> Iterator[Figure]:
    first = cluster.consume("backlog-6", count).peak_mb
    yield Figure(f"Daemon's peak memory, {count:,} records", first, "MB", 300)
    cluster.fill("backlog-6", 9 * count)
    later = cluster.consume("backlog-6", 10 * count).peak_mb
    yield Figure(
        f"Daemon's peak memory, {10 * count:,} records", later, "MB", min(300, 1.1 * first)
    )
