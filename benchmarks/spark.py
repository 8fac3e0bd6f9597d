"""Spark: against MLlib's streaming learner, what a row and a merge cost, and what merging loses."""

import copy
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyspark
from pyarrow import parquet

from benchmarks.harness import STREAMSVM, Figure, Process, Row, Timing, process, race, timed
from scripts.broker import Broker
from streamsvm import OnlineSVM, merge, replay
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from streamsvm_adapters import read
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.spark import files, learn, query, session
from streamsvm_adapters.spark.part import Part
from streamsvm_adapters.spark.partition import Layout, Task
from streamsvm_adapters.spark.run import MicroBatch, SparkRun
from streamsvm_adapters.spark.topics import TopicQuery

ROWS, HELD_OUT, WIDTH, BATCHES = 5_000_000, 500_000, 20, 5
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
NAMES = [f"x{j}" for j in range(WIDTH)]
ITERATIONS, STEPS = (1, 2, 5, 10, 20, 50), (3.0, 30.0, 100.0)
PER_CORE = 1_000_000  # rows in a micro-batch, in the projections
AS_GOOD = 0.001  # the peer may be this much less accurate


def generated(count: int, correlated: bool) -> tuple[Any, Any]:
    """Features of mean 0 and variance 1, as MLlib needs them, and a noisy linear label."""
    random = np.random.default_rng(0)
    mixing = random.normal(size=(WIDTH, WIDTH)) if correlated else np.eye(WIDTH)
    weights = random.normal(size=WIDTH)
    X = random.normal(size=(count, WIDTH)) @ (mixing / np.linalg.norm(mixing, axis=0))
    return X, X @ weights + random.normal(size=count) > 1


def table(X: Any, y: Any) -> pa.Table:
    return pa.table(dict(zip(NAMES, X.T.copy(), strict=True)) | {"label": y})


def write(folder: Path, X: Any, y: Any, batches: int) -> Path:
    """A file for each core and micro-batch."""
    folder.mkdir()
    count = batches * CORES
    for n, (rows, labels) in enumerate(
        zip(*(np.array_split(a, count) for a in (X, y)), strict=True)
    ):
        parquet.write_table(table(rows, labels), folder / f"{n:04}.parquet")
    return folder


def ours(spark: Any, folder: Path | str) -> OnlineSVM:
    """What `streamsvm spark --input FOLDER --until-end` does once it has a session."""
    with tempfile.TemporaryDirectory() as state, StateFolder(state) as held:
        run = SparkRun.resume(held, RunSettings.of({}))
        stream = files.stream(spark, str(folder), CORES, {})
        query.FrameQuery(*stream, held, True, False).feed(run, [], lambda: False)
    return run.model


def ours_from_frame(spark: Any, folder: Path) -> OnlineSVM:
    schema = spark.read.parquet(str(min(folder.iterdir()))).schema
    frame = spark.readStream.schema(schema).option("maxFilesPerTrigger", CORES).parquet(str(folder))
    with tempfile.TemporaryDirectory() as state:
        learn(frame, state, until_end=True)
        return StateFolder(state).load().model


WAYS = {
    "a path": ours,
    "a URL": lambda spark, folder: ours(spark, folder.as_uri()),
    "a DataFrame": ours_from_frame,
}


def theirs(spark: Any, folder: Path, iterations: int, step: float) -> Timing[Any]:
    def train() -> Any:
        paths = sorted(map(str, folder.iterdir()))
        schema = spark.read.parquet(paths[0]).schema
        groups = (paths[at : at + CORES] for at in range(0, len(paths), CORES))
        batches = [spark.read.schema(schema).parquet(*group)._jdf for group in groups]
        return peer.learn(spark.sparkContext._jsc, batches, iterations, step)

    peer = spark._jvm.MllibPeer
    timing = timed(train)
    peer.stop()
    return Timing(timing.seconds, np.array(list(timing.result)))


def race_mllib(spark: Any, work: Path, count: int, correlated: bool) -> Iterator[Row]:
    """MLlib runs with the fewest iterations a micro-batch that are as accurate as we are. Its step
    size is the best on the held-out rows."""
    X, y = generated(count + HELD_OUT, correlated)
    kind = "correlated" if correlated else "independent"
    folder = write(work / kind, X[:count], y[:count], BATCHES)
    # The peer's steps follow mean gradients, so a tenth of the rows is enough to tune it.
    sample = write(work / f"{kind}-sample", X[: count // 10], y[: count // 10], BATCHES)
    X, y = X[count:], y[count:]

    def score(weights: Any) -> float:
        return float(np.mean((X @ weights[:-1] + weights[-1] > 0) == y))

    def accuracy(model: OnlineSVM) -> float:
        return float(np.mean(model.predict_many(table(X, y).drop(["label"])).to_numpy() == y))

    needed = accuracy(ours(spark, folder)) - AS_GOOD
    for fewest in ITERATIONS:
        best, step = max((score(theirs(spark, sample, fewest, s).result), s) for s in STEPS)
        if best >= needed:
            break
    peer, *timings = race(
        partial(theirs, spark, folder, fewest, step),
        *(partial(way, spark, folder) for way in WAYS.values()),
    )
    for way, mine in zip(WAYS, timings, strict=True):
        yield Row(
            f"Spark, {count:,} Parquet rows from {way}, {kind} features",
            f"MLlib in the JVM, numIterations={fewest}",
            count / mine.seconds,
            count / peer.seconds,
            "rows/s",
            2,
            accuracy(mine.result),
            score(peer.result),
        )


def costs(spark: Any, work: Path, count: int) -> Iterator[Figure]:
    """A micro-batch of n rows on k cores takes about fixed + n·row/k + k·part."""
    X, y = generated(count, True)
    folders = (
        write(work / "full", X, y, BATCHES),
        write(work / "few", X[:1000], y[:1000], BATCHES),
        write(work / "many", X[:5000], y[:5000], 5 * BATCHES),
    )
    full, few, many, alone = race(
        *(lambda folder=folder: ours(spark, folder) for folder in folders),
        lambda: replay(read(folders[0])),
        rounds=2,
    )
    fixed = (many.seconds - few.seconds) / (4 * BATCHES)
    row, single = (full.seconds - few.seconds) * CORES / count, alone.seconds / count
    part = merge_seconds(table(X[:10_000], y[:10_000]))
    twice = np.arange(200_000) // 2  # a word that came only once would be taken for an id
    words = pa.table({"word": [f"w{n}" for n in twice], "label": twice % 2})
    yield Figure("Spark: a micro-batch, with its checkpoints", fixed * 1e3, "ms")
    yield Figure("Spark: merging a partition of 20 features", part * 1e3, "ms")
    yield Figure("Spark: merging a partition of 100,000 features", merge_seconds(words) * 1e3, "ms")
    by_input = {"Parquet": (row, single), "Kafka": topic_costs(spark, work, count // 10)}
    for name, (row, single) in by_input.items():
        yield Figure(f"{name}: a row on one core of Spark", row * 1e6, "µs")
        yield Figure(f"{name}: a row in one process", single * 1e6, "µs")
        rates = {k: k * PER_CORE / (fixed + PER_CORE * row + k * part) for k in range(1, 101)}
        cores = next((k for k, rate in rates.items() if rate > 1 / single), math.inf)
        yield Figure(f"{name}: Spark starts to pay above", 1 / single, "rows/s")
        yield Figure(f"{name}: which takes (projection)", cores, "cores")
        for k in (10, 100):
            yield Figure(f"{name}: {k} one-core executors (projection)", rates[k], "rows/s")


def topic_costs(spark: Any, work: Path, count: int) -> tuple[float, float]:
    """The seconds of a JSON message on one core of Spark and in `consume`, less their start."""
    X, y = generated(count, True)
    with Broker(work / "broker", properties={"num.partitions": CORES}) as broker:
        sides = []
        for topic, size in (("full", count), ("few", 1000)):
            flags = ["--brokers", broker.address, "--topic", topic]
            process(
                *STREAMSVM,
                "publish",
                write(work / f"{topic}-topic", X[:size].round(4), y[:size], 1),
                *flags,
            )
            reading = ReadingSettings.of({"brokers": [broker.address], "topic": [topic]})

            def on_spark(reading: ReadingSettings = reading) -> None:
                with tempfile.TemporaryDirectory() as state, StateFolder(state) as held:
                    run = SparkRun.resume(held, RunSettings.of({}))
                    TopicQuery(spark, reading, held, True, count, SchemaSupply(reading)).feed(
                        run, [], lambda: False
                    )

            def alone(flags: list[str] = flags) -> Process:
                with tempfile.TemporaryDirectory() as state:
                    return process(
                        *STREAMSVM, "consume", *flags, "--state", state, "--until-end", "--http=off"
                    )

            sides += [on_spark, alone]
        spark_full, full, spark_few, few = (one.seconds for one in race(*sides))
    return (spark_full - spark_few) * CORES / count, (full - few) / count


def merge_seconds(rows: pa.Table, parts: int = 16) -> float:
    """The driver's work for each partition: unpack it, and merge its model and its metrics."""
    run = SparkRun.of(RunSettings.of({}))
    run.trainee.history.stride = 2**14  # as after some millions of samples
    [packed] = Task(run, Layout(), rows.column_names)(rows.to_batches())
    raw = packed["part"][0].as_py()
    [best] = race(
        lambda: SparkRun.of(run.settings).process(
            MicroBatch.of([Part.unpacked(raw, run.settings.window) for _ in range(parts)])
        )
    )
    return best.seconds / parts


def merge_loss(count: int) -> Iterator[Figure]:
    """The hard case: raw features, a blank base, and one merge at the very end."""
    X, y = generated(count + HELD_OUT, True)
    X *= np.logspace(-3, 3, WIDTH)
    X += 100
    base = OnlineSVM()

    def accuracy(parts: int) -> float:
        models = [copy.deepcopy(base) for _ in range(parts)]
        shares = (np.array_split(array[:count], parts) for array in (X, y))
        for model, rows, labels in zip(models, *shares, strict=True):
            model.learn_many(rows, labels)
        return float(np.mean(merge(base, models).predict_many(X[count:]) == y[count:]))

    single = accuracy(1)
    for parts in (2, 8, 32):
        lost = 100 * (single - accuracy(parts))
        yield Figure(
            f"Accuracy lost by merging {parts} parts of {count:,} rows", lost, "points", 0.5
        )


def rows(scale: float) -> Iterator[Row | Figure]:
    count = int(ROWS * scale)
    yield from merge_loss(count)
    with tempfile.TemporaryDirectory() as work:
        jars, source = (
            Path(pyspark.__file__).with_name("jars"),
            Path(__file__).with_name("MllibPeer.java"),
        )
        subprocess.run(
            ["javac", "-nowarn", "-proc:none", "-cp", jars / "*", "-d", work, source], check=True
        )
        conf = {"spark.driver.extraClassPath": work, "spark.driver.memory": "4g"}
        with session.start(f"local[{CORES}]", conf, kafka=True) as spark:
            for correlated in (True, False):
                yield from race_mllib(spark, Path(work), count, correlated)
            yield from costs(spark, Path(work), count)
