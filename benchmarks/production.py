"""What a long life costs: endless new names, and a reversed concept."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import samples
from benchmarks.harness import Figure, timed
from streamsvm import OnlineSVM
from streamsvm.protocols import Batch
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Numbers
from streamsvm.records.rows import Matrix
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings


def new_names(count):
    """The last tenth of the stream against the second, by when the vocabulary is full."""
    model, tenth = OnlineSVM(max_features=min(2**18, count // 20)), count // 10
    stream = samples.pairs(*samples.dense(1000, 5))
    seconds, sizes, memory = [], [], []

    def learn(first):
        for i in range(first, first + tenth):
            x, y = stream[i % len(stream)]
            model.learn_one(x | {f"name{i}": 1.0}, y)

    with tempfile.TemporaryDirectory() as folder:
        for first in range(0, count, tenth):
            seconds.append(timed(lambda first=first: learn(first)).seconds)
            model.save(Path(folder) / "model")
            sizes.append((Path(folder) / "model").stat().st_size)
            memory.append(model._raw_memory_usage)
    work = f"{count:,} new names, last tenth / second"
    yield Figure(f"{work}: time", seconds[-1] / seconds[1], "x", 1.2)
    yield Figure(f"{work}: memory", memory[-1] / memory[1], "x", 1.05)
    yield Figure(f"{work}: file", sizes[-1] / sizes[1], "x", 1.2)


def reversal(count, seed):
    """Samples until 180 of the last 200 are right, and the drift events before and after."""
    X, y = samples.dense(count + 5000, 10, seed=seed)
    y[count:] ^= True
    results = Run.of(RunSettings()).process(Batch(Samples(Matrix(range(10), X), Numbers(y))))
    right = (results.scores[count:] > 0) == y[count:]
    (relearned,) = np.nonzero(np.convolve(right, np.ones(200), "valid") >= 180)
    early = sum(event["samples"] <= count for event in results.drifts)
    return relearned.min(initial=len(right)) + 200, early + abs(len(results.drifts) - early - 1)


def rows(scale):
    yield from new_names(int(10_000_000 * scale))
    count = int(10_000_000 * scale)
    needed, wrong_events = zip(*(reversal(count, seed) for seed in range(5)), strict=True)
    yield Figure(f"reversal after {count:,}: worst of 5 seeds", max(needed), "samples", 600)
    yield Figure("the same: false or missing drift events", sum(wrong_events), "events", 0)
