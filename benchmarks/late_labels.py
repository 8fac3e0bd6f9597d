"""Late labels at scale: what 10 million waiting records cost, from a file and in the daemon.

Every figure is that of a whole process with a state folder. The rates compare the same records,
with their labels in them and no `--id`, against records and labels that come apart.
"""

import http.client
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import STREAMSVM, Figure, Row, process
from benchmarks.kafka import Cluster
from scripts.broker import Broker, free_port

NAMES = [f"f{number}" for number in range(20)]
EPOCH, STEP = 1_700_000_000, 0.2  # five records a second, so that none expires in 30 days
JOIN = ("--id", "id", "--max-age", "30d")


class Orders:
    """Records of 20 numbers, numbered from 0, of which about half are positive."""

    def __init__(self) -> None:
        random = np.random.default_rng(0)
        self.x = random.normal(size=(100_000, len(NAMES)))
        self.y = self.x @ random.normal(size=len(NAMES)) > 0
        rows = self.x.round(4).tolist()
        self.texts = [json.dumps(dict(zip(NAMES, row, strict=True)))[1:-1] for row in rows]

    def record(self, n: int, with_label: bool = False) -> str:
        fields = f'"t": {EPOCH + STEP * n}, {self.texts[n % len(self.x)]}'
        return f"{{{fields}, {self._label(n)}}}" if with_label else f'{{"id": "o{n}", {fields}}}'

    def label(self, n: int, now: int) -> str:
        return f'{{"id": "o{n}", "t": {EPOCH + STEP * now}, {self._label(n)}}}'

    def _label(self, n: int) -> str:
        return f'"label": {"true" if self.y[n % len(self.y)] else "false"}'

    def write_waiting(self, path: Path, count: int) -> None:
        """With all 17 digits, which take the most room on disk."""
        tables = (self._table(first, count) for first in range(0, count, len(self.x)))
        with pq.ParquetWriter(path, self._table(0, 1).schema, use_dictionary=False) as writer:
            for table in tables:
                writer.write_table(table)

    def _table(self, first: int, end: int) -> pa.Table:
        numbers = np.arange(first, min(first + len(self.x), end))
        columns = {name: self.x[: len(numbers), k] for k, name in enumerate(NAMES)}
        labels = pa.array(self.y[: len(numbers)], mask=numbers >= 1000)
        keys = {"id": [f"o{n}" for n in numbers], "t": EPOCH + STEP * numbers, "label": labels}
        return pa.table(keys | columns)


def streams(orders: Orders, waiting: int, count: int) -> dict[str, list[str]]:
    """What follows the waiting records. Each stream has `count` records, and teaches as many."""
    new = range(waiting, waiting + count)
    chosen = 1000 + np.random.default_rng(1).permutation(waiting - 1000)[:count]
    return {
        "plain": [orders.record(n, with_label=True) for n in new],
        "labels in order": [
            line for n in new for line in (orders.record(n), orders.label(n - waiting + 1000, n))
        ],
        "labels at random": [
            line
            for n, old in zip(new, chosen.tolist(), strict=True)
            for line in (orders.record(n), orders.label(old, n))
        ],
    }


def rows(scale: float) -> Iterator[Row | Figure]:
    waiting, count, orders = int(10_000_000 * scale), int(1_000_000 * scale), Orders()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from fill(folder, orders, waiting)
        lines = streams(orders, waiting, count)
        yield from from_files(folder, lines)
        with Broker(folder / "broker") as broker:
            cluster = Cluster(broker.address)
            publish(cluster, lines)
            yield from from_topics(folder, cluster, lines)
            yield from serving(folder, cluster)


def fill(folder: Path, orders: Orders, waiting: int) -> Iterator[Figure]:
    orders.write_waiting(folder / "waiting.parquet", waiting)
    state = ("--state", folder / "full", "--time", "t", "--json")
    done = process(*STREAMSVM, "replay", folder / "waiting.parquet", *state, *JOIN)
    assert json.loads(done.stdout)["pending"] == waiting - 1000
    size = sum(path.stat().st_size for path in (folder / "full").iterdir())
    yield Figure(f"{waiting:,} waiting records: disk for each", size / waiting, "bytes", 400)


def state_for(folder: Path, stream: str) -> tuple[object, ...]:
    """The flags of a new state folder, or of a copy of the full one."""
    shutil.rmtree(folder / "state", ignore_errors=True)
    if stream != "plain":
        shutil.copytree(folder / "full", folder / "state")
        subprocess.run(["sync"], check=True)
    return "--state", folder / "state", "--time", "t"


def compared(place: str, lines: dict[str, list[str]], runs: dict) -> Iterator[Row | Figure]:
    count = len(lines["plain"])
    plain = count / runs["plain"].seconds
    for stream in list(lines)[1:]:
        seconds, work = runs[stream].seconds, f"{place}, {stream}"
        assert json.loads(runs[stream].stdout)["samples"] == 1000 + count
        yield Row(work, "no late labels", len(lines[stream]) / seconds, plain, "messages/s", 0.5)
        yield Row(work, "no late labels", count / seconds, plain, "samples/s", 0.5)
        yield Figure(f"{work}: peak memory", runs[stream].peak_mb, "MB", 500)


def from_files(folder: Path, lines: dict[str, list[str]]) -> Iterator[Row | Figure]:
    runs, path = {}, folder / "stream.jsonl"
    for stream in lines:
        path.write_text("\n".join(lines[stream]) + "\n")
        runs[stream] = process(*STREAMSVM, "replay", path, *state_for(folder, stream), "--json")
    yield from compared("JSON Lines", lines, runs)


def topic_of(stream: str) -> str:
    return stream.replace(" ", "-")


def publish(cluster: Cluster, lines: dict[str, list[str]]) -> None:
    for stream in lines:
        cluster.create(topic_of(stream))
        values = [line.encode() for line in lines[stream]]
        cluster.fill(topic_of(stream), len(values), values=values)


def from_topics(
    folder: Path, cluster: Cluster, lines: dict[str, list[str]]
) -> Iterator[Row | Figure]:
    runs = {}
    for stream in lines:
        _, state, *flags = state_for(folder, stream)
        command = cluster.command(topic_of(stream), state)
        runs[stream] = process(*command, *flags, "--until-end", "--json", "--http", "0")
    yield from compared("Kafka backlog", lines, runs)


def serving(folder: Path, cluster: Cluster) -> Iterator[Figure]:
    """One client asks every 2 ms, while the daemon works off a backlog and checkpoints."""
    _, state, *flags = state_for(folder, "labels at random")
    port, body = free_port(), json.dumps(dict.fromkeys(NAMES, 0.5))
    flags += ["--until-end", "--http", f"127.0.0.1:{port}", "--checkpoint-seconds", "1"]
    command = [*map(str, cluster.command("labels-at-random", state)), *flags]
    began, answered, waits = time.perf_counter(), [], []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
        while daemon.poll() is None:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            with suppress(ConnectionError):  # the port is not open yet, or no longer
                while True:
                    asked = time.perf_counter()
                    connection.request("POST", "/predict", body)
                    response = connection.getresponse()
                    response.read()
                    if response.status == 200:
                        answered.append(time.perf_counter())
                        waits.append(answered[-1] - asked)
                    time.sleep(0.002)
            connection.close()
            time.sleep(0.01)
    assert daemon.returncode == 0
    yield Figure("From a start to the first /predict", answered[0] - began, "s", 2)
    yield Figure("Slowest /predict, with a checkpoint a second", 1000 * max(waits), "ms", 100)
