"""What a pipeline and a challenger cost, and how soon a replica has a new model."""

import json
import random
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import STREAMSVM, Figure, Row, Timing, process, race, race_at_best
from benchmarks.kafka import Cluster
from scripts.broker import Broker, free_port
from streamsvm.protocols import Batch, Records
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings


def payments(count: int) -> list[dict[str, Any]]:
    """Of 10,000 cards at 200 shops, a quarter of which are crooked."""
    draw, records = random.Random(0), []
    for number in range(count):
        shop, amount = draw.randrange(200), round(draw.lognormvariate(3, 0.8), 2)
        fields = {"card": f"c{draw.randrange(10_000)}", "shop": f"s{shop}", "amount": amount}
        is_fraud = draw.random() < (0.8 if shop % 4 == 0 and amount > 10 else 0.05)
        records.append(
            {"at": 1_700_000_000 + number}
            | fields
            | {"country": draw.choice("ABCDEF"), "label": is_fraud}
        )
    return records


def rows(scale: float) -> Iterator[Row | Figure]:
    records = payments(int(500_000 * scale))
    yield challenger_cost(records)
    yield replica_delay(records)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        yield pipeline(Cluster(broker.address), records)


def challenger_cost(records: list[dict[str, Any]]) -> Figure:
    """Four twins of the champion, against the champion alone, on records that are decoded."""
    batches = [Batch(Records(records[at : at + 5000])) for at in range(0, len(records), 5000)]

    def learn(twins: int) -> None:
        run = Run.of(
            RunSettings.of({"time": "at", "challenger": {f"twin{n}": {} for n in range(twins)}})
        )
        for batch in batches:
            run.process(batch)

    alone, together = race(partial(learn, 0), partial(learn, 4))
    share = (together.seconds - alone.seconds) / 4 / alone.seconds
    return Figure("A challenger's time, over the champion's", share, "x", 1)


def replica_delay(records: list[dict[str, Any]]) -> Figure:
    address, delays = f"127.0.0.1:{free_port()}", []
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def version() -> int | None:
        with (
            suppress(OSError),
            opener.open(f"http://{address}/predict", b'{"amount": 1}') as answer,
        ):
            return int(json.load(answer)["model_version"])
        return None

    with tempfile.TemporaryDirectory() as state, StateFolder(state) as folder:
        run, tenth = folder.resume(RunSettings.of({})), len(records) // 10
        command = [*STREAMSVM, "serve", state, "--http", address]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as replica:
            try:
                for at in range(0, 10 * tenth, tenth):
                    run.process(Batch(Records(records[at : at + tenth])))
                    folder.save(run)
                    saved = time.perf_counter()
                    while version() != run.samples and replica.poll() is None:
                        time.sleep(0.005)
                    delays.append(time.perf_counter() - saved)
                assert replica.poll() is None
            finally:
                replica.terminate()
    # The first delay is that of the replica's start.
    return Figure("From a checkpoint to a replica's answers, worst of 9", max(delays[1:]), "s", 2)


def pipeline(cluster: Cluster, records: list[dict[str, Any]]) -> Row:
    count = len(records)
    cluster.create("payments")
    cluster.fill("payments", count, values=[json.dumps(record).encode() for record in records])

    def peer(*before: str) -> Timing[float]:
        with cluster.answers(count) as answers:
            job = cluster.address, "payments", answers, count
            done = process(*before, sys.executable, "-m", "benchmarks.lifecycle_peer", *job)
        return Timing(*json.loads(done.stdout))

    flags = ("--pipeline", "benchmarks.lifecycle_peer:build")
    ours, theirs, _ = race_at_best(partial(cluster.consume, "payments", count, *flags), peer, 2)
    rates = count / ours.seconds, count / theirs.seconds
    accuracies = json.loads(ours.result.stdout)["accuracy"], theirs.result
    work = f"Kafka backlog through a pipeline, {count:,} records"
    return Row(work, "the same in Quix Streams", *rates, "records/s", 1, *accuracies)
