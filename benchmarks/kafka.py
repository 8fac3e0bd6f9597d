"""The daemon on a real broker: a backlog beside its peers, then latency, idle load and memory.

In the backlog, every side reads each record's time, answers under the record's key in a topic of
predictions, keeps metrics, and learns.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from confluent_kafka import Producer
from kafka import KafkaAdminClient, OffsetSpec, TopicPartition

from benchmarks.harness import STREAMSVM, Figure, Process, Row, Timing, process, race
from benchmarks.kafka_formats import FEATURES, NAMES, serialized
from benchmarks.kafka_peers import polls
from scripts.broker import Broker, free_port
from scripts.registry import Registry

RATE = 1000
START, STEP = datetime(2024, 5, 6, tzinfo=UTC), timedelta(milliseconds=200)
PEERS = {"quix": ("Quix Streams and river", 4), "river_loop": ("kafka-python, json and river", 4)}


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

    def timed_values(self, count: int) -> list[bytes]:
        """The same with a time in ISO 8601, five to a second."""
        times = ((START + n * STEP).isoformat(timespec="milliseconds") for n in range(count))
        pairs = zip(times, cycle(self.values))
        return [b'{"at": "%b", %b' % (at.encode(), value[1:]) for at, value in pairs]

    def create(self, topic: str, partitions: int = 1, **configs: str) -> None:
        with KafkaAdminClient(bootstrap_servers=self.address) as admin:
            layout = {"num_partitions": partitions, "configs": configs}
            admin.create_topics({topic: layout}, wait_for_metadata=True)

    def fill(
        self, topic: str, count: int, rate: float | None = None, values: Sequence[bytes] = ()
    ) -> None:
        """With keys, in batches of 16 KiB, as the Java client and kafka-python make by default."""
        config = {"batch.size": 2**14, "linger.ms": 0 if rate else 5, "enable.idempotence": True}
        producer = Producer({"bootstrap.servers": self.address, **config})
        values = values or self.values
        producer.produce(topic, values[0], b"card-0")
        producer.flush()
        began = time.monotonic()
        for sent, value in enumerate(islice(cycle(values), 1, count), 1):
            producer.produce(topic, value, b"card-%d" % (sent % 100_000))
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

    @contextmanager
    def answers(self, count: int) -> Iterator[str]:
        """A new topic of 6 partitions, which must get `count` messages."""
        topic = f"answers-{uuid.uuid4().hex}"
        self.create(topic, 6)
        yield topic
        with KafkaAdminClient(bootstrap_servers=self.address) as admin:
            wanted = {TopicPartition(topic, number): OffsetSpec.LATEST for number in range(6)}
            ends = admin.list_partition_offsets(wanted).values()
            assert sum(end.offset for end in ends) == count
            admin.delete_topics([topic])

    def consume(self, topic: str, count: int, *more: str) -> Process:
        """The whole process, with its default checkpoints and its HTTP port."""
        with tempfile.TemporaryDirectory() as state, self.answers(count) as answers:
            flags = ["--time", "at", "--predictions-topic", answers, "--http", "0", *more]
            done = process(*self.command(topic, state), "--until-end", "--json", *flags)
        assert json.loads(done.stdout)["samples"] == count
        return done

    def peer(self, name: str, topic: str, count: int, *more: str) -> Timing[float]:
        with self.answers(count) as answers:
            job = name, self.address, topic, answers, count, *more
            done = process(sys.executable, "-m", "benchmarks.kafka_peers", *job)
        return Timing(*json.loads(done.stdout))

    def compared(
        self, work: str, topic: str, count: int, peers: Sequence[str], *framing: str
    ) -> Iterator[Row]:
        """The peers are timed on the first fifth, without their start-up."""
        flags = ("--schema-registry", framing[1]) if framing else ()
        ours, *theirs = race(
            partial(self.consume, topic, count, *flags),
            *(partial(self.peer, name, topic, count // 5, *framing) for name in peers),
            rounds=2,
        )
        accuracy = json.loads(ours.result.stdout)["rolling_accuracy"]
        for name, timing in zip(peers, theirs, strict=True):
            title, target = PEERS[name]
            rates = count / ours.seconds, count // 5 / timing.seconds
            yield Row(work, title, *rates, "records/s", target, accuracy, timing.result)


def backlog(cluster: Cluster, count: int) -> Iterator[Row]:
    for partitions, peers in ((1, list(PEERS)), (6, ["quix"])):
        topic = f"backlog-{partitions}"
        cluster.create(topic, partitions)
        cluster.fill(topic, count, values=cluster.timed_values(count))
        work = f"Kafka backlog, {count:,} records, {partitions} partition{'s' * (partitions > 1)}"
        yield from cluster.compared(work, topic, count, peers)


def framed_backlog(cluster: Cluster, count: int) -> Iterator[Row]:
    records = [json.loads(value) for value in cluster.timed_values(len(cluster.values))]
    with Registry() as registry:
        for form in ("Avro", "Protobuf"):
            cluster.create(form)
            cluster.fill(form, count, values=serialized(form, records, registry.url))
            work = f"Kafka backlog, {count:,} records, {form}"
            yield from cluster.compared(work, form, count, ["quix"], form, registry.url)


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
    cluster.fill("backlog-6", 9 * count, values=cluster.timed_values(count))
    later = cluster.consume("backlog-6", 10 * count).peak_mb
    yield Figure(
        f"Daemon's peak memory, {10 * count:,} records", later, "MB", min(300, 1.1 * first)
    )
