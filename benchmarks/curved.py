"""What growing features costs: beside river's forest on curved streams, and beside
`kernel="linear"` on streams that need none."""

import numpy as np
from river import datasets, forest
from river.preprocessing import StandardScaler

from benchmarks import samples
from benchmarks.harness import Figure, Row, race, timed
from benchmarks.one_sample import compare, hinge, prequential
from streamsvm import OnlineSVM

FOREST_ROWS = 5000
"""The forest is timed on the first rows only. It is at its fastest there, while it is small."""


def against_river(work, stream):
    scaled = prequential(lambda: StandardScaler() | hinge(), stream)
    yield compare(work, stream, OnlineSVM, {"river, scaled": scaled}, 5)
    head = stream[:FOREST_ROWS]
    adaptive = prequential(lambda: forest.ARFClassifier(seed=0), head)
    ours, theirs = race(prequential(OnlineSVM, head), adaptive, rounds=2)
    rates = len(head) / ours.seconds, len(head) / theirs.seconds
    work = f"one sample, {work}, first {len(head):,}"
    yield Row(work, "river, ARFClassifier", *rates, "samples/s", 20, ours.result, theirs.result)


def against_linear(work, side):
    auto, linear = race(side("auto"), side("linear"), rounds=5)
    return Figure(f"auto over linear, {work}", auto.seconds / linear.seconds, "x", 1.15)


def one_by_one(stream):
    return lambda kernel: prequential(lambda: OnlineSVM(kernel=kernel), stream)


def at_once(X, y):
    return lambda kernel: lambda: timed(lambda: OnlineSVM(kernel=kernel).learn_many(X, y))


def relearned(count, seed):
    """Samples until 200 in a row are within 5 points of the accuracy before a reversal."""
    X, y = samples.curved(count + 10_000, 10, seed)
    y[count:] ^= True
    model, right = OnlineSVM(), []
    model.learn_many(X[: count - 2000], y[: count - 2000])
    for x, label in zip(X[count - 2000 :].tolist(), y[count - 2000 :].tolist(), strict=True):
        right.append(model.predict_one(dict(enumerate(x))) == label)
        model.learn_one(dict(enumerate(x)), label)
    rolling = np.convolve(right[2000:], np.ones(200) / 200, "valid")
    return np.flatnonzero(rolling >= np.mean(right[:2000]) - 0.05).min(initial=len(rolling)) + 200


def rows(scale):
    count = int(40_000 * scale)
    yield from against_river("Bananas", list(datasets.Bananas().take(count)))
    for features in (10, 30):
        stream = samples.pairs(*samples.curved(count, features))
        yield from against_river(f"{features} curved numbers", stream)

    count = int(100_000 * scale)
    for work, (X, y) in {
        "10 numbers": samples.dense(count, 10),
        "100 numbers": samples.dense(count // 4, 100),
        "60 of 50,000 words": samples.words(count // 2),
    }.items():
        yield against_linear(f"one sample, {work}", one_by_one(samples.pairs(X, y)))
    yield against_linear("learn_many, 10 numbers", at_once(*samples.dense(10 * count, 10)))

    count = int(10_000_000 * scale)
    needed = max(relearned(count, seed) for seed in range(3))
    yield Figure(f"curved reversal after {count:,}: worst of 3", needed, "samples", 3000)
