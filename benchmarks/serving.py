"""`POST /predict` on the real daemon: requests a second beside a peer, and latency under load."""

import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import cycle
from multiprocessing.context import SpawnProcess
from pathlib import Path
from typing import Any

import numpy as np
from confluent_kafka import Producer

from benchmarks.harness import Figure, Row, race
from benchmarks.kafka import Cluster
from benchmarks.kafka_peers import polls
from scripts.broker import Broker, free_port

TRAINING = 10_000
CONNECTIONS = 8
LEARNING_RATE = 10_000
REQUEST_RATE = 500


class Client:
    """A kept-alive connection, so lean that the server sets the pace."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def send(self, body: bytes) -> None:
        head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        self._socket.sendall(head % len(body) + body)

    def receive(self) -> bytes:
        head, _, body = self._socket.recv(2**16).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head + body
        length = int(re.findall(rb"(?i)content-length: (\d+)", head)[0])
        while len(body) < length:
            body += self._socket.recv(length - len(body), socket.MSG_WAITALL)
        return body

    def ask(self, value: Any) -> Any:
        self.send(json.dumps(value).encode())
        return json.loads(self.receive())

    def version(self) -> int:
        return int(self.ask({})["model_version"])

    def close(self) -> None:
        self._socket.close()


def rows(scale: float) -> Iterator[Row | Figure]:
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        cluster, training = Cluster(broker.address), Path(folder, "training.jsonl")
        cluster.create("served", 6)
        cluster.fill("served", TRAINING)
        cluster.create("asked")
        cluster.fill("asked", TRAINING + 1000)
        values = [m.value for part in polls(broker.address, "asked", TRAINING + 1000) for m in part]
        training.write_bytes(b"\n".join(values[:TRAINING]))
        records = [json.loads(value) for value in values[TRAINING:]]
        labels = [record.pop("label") for record in records]

        ours, theirs = free_port(), free_port()
        daemon = [*cluster.command("served", Path(folder, "state")), "--http", ours]
        with running(daemon, ours), closing(Client(ours)) as client:
            while client.version() < TRAINING:
                time.sleep(0.1)
            with running(
                [sys.executable, "-m", "benchmarks.serving_peer", theirs, training], theirs
            ):
                yield from throughput((ours, theirs), records, labels, scale)
            feeder = SpawnProcess(target=feed, args=(broker.address, values), daemon=True)
            yield from latency(feeder, client, records, seconds=max(5, 30 * scale))


@contextmanager
def running(command: list[Any], port: int) -> Iterator[None]:
    """Run a server for the block, which starts once the port is open."""
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command)], **quiet) as server:
        try:
            while True:
                time.sleep(0.2)
                assert server.poll() is None, f"{command} failed"
                with suppress(ConnectionRefusedError), closing(Client(port)):
                    break
            yield
        finally:
            server.terminate()


def throughput(
    ports: tuple[int, int], records: list[Any], labels: list[bool], scale: float
) -> Iterator[Row]:
    """Neither side learns meanwhile. Accuracy is on records that neither has seen."""
    accuracies = []
    for port in ports:
        with closing(Client(port)) as client:
            said = [answer["label"] for answer in client.ask(records)]
        accuracies.append(float(np.mean(np.equal(said, labels))))
    lists = [records[start : start + 100] for start in range(0, len(records), 100)]
    for shape, values, turns in (("1 record", records, 4000), ("100 records", lists, 200)):
        bodies, turns = [json.dumps(value).encode() for value in values], int(turns * scale)
        timings = race(*(partial(flood, port, bodies, turns) for port in ports))
        ours, theirs = (turns * CONNECTIONS / timing.seconds for timing in timings)
        work = f"POST /predict, {shape}, {CONNECTIONS} connections"
        yield Row(work, "FastAPI, uvicorn and river", ours, theirs, "requests/s", 2, *accuracies)


def flood(port: int, bodies: list[bytes], turns: int) -> None:
    """Keep one request under way on each connection."""
    with ExitStack() as stack:
        clients = [stack.enter_context(closing(Client(port))) for _ in range(CONNECTIONS)]
        for turn in range(turns + 1):
            for client in clients:
                if turn:
                    client.receive()
                if turn < turns:
                    client.send(bodies[turn % len(bodies)])


def feed(address: str, values: list[bytes]) -> None:
    """Produce for ever, a few records each millisecond."""
    producer = Producer({"bootstrap.servers": address, "linger.ms": 0})
    began = time.monotonic()
    for sent, value in enumerate(cycle(values)):
        producer.produce("served", value)
        if began + sent / LEARNING_RATE > time.monotonic():
            producer.poll(0)
            time.sleep(0.001)


def latency(
    feeder: SpawnProcess, client: Client, records: list[Any], seconds: float
) -> Iterator[Figure]:
    """A request's time runs from when it was due, so a pause counts for all that it held up."""
    bodies, delays = [json.dumps(record).encode() for record in records], []
    feeder.start()
    while client.version() < TRAINING + 2 * LEARNING_RATE:
        assert feeder.is_alive(), "the feed stopped"
        time.sleep(0.05)

    before, began = client.version(), time.perf_counter()
    for number in range(int(seconds * REQUEST_RATE)):
        due = began + number / REQUEST_RATE
        time.sleep(max(0, due - time.perf_counter()))
        client.send(bodies[number % len(bodies)])
        client.receive()
        delays.append(1000 * (time.perf_counter() - due))
    rate = (client.version() - before) / (time.perf_counter() - began)
    feeder.kill()
    assert rate > 0.97 * LEARNING_RATE, f"the daemon learned only {rate:,.0f} records a second"

    work = f"POST /predict while learning {LEARNING_RATE:,}/s"
    yield Figure(f"{work}, median", float(np.median(delays)), "ms")
    yield Figure(f"{work}, p99", float(np.percentile(delays, 99)), "ms", 10)
