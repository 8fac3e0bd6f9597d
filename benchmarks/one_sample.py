"""`predict_one` then `learn_one`, against river and Vowpal Wabbit's Python binding."""

import json
import os
from functools import partial

import vowpalwabbit
from river import compose, datasets, feature_extraction, linear_model, multiclass, optim
from river.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import samples
from benchmarks.harness import Row, Timing, race, timed
from streamsvm import MulticlassSVM, OnlineSVM

POLL = 500
"""Records at a time, which is what a Kafka consumer fetches by default."""


def hinge():
    return linear_model.LogisticRegression(loss=optim.losses.Hinge())


def prequential(new_model, stream, poll=POLL):
    """The dicts are fresh from `json.loads`, `poll` at a time. Decoding is not timed."""
    messages = [json.dumps(sample) for sample in stream]

    def count_right(model, polled):
        right = 0
        for x, y in polled:
            right += model.predict_one(x) == y
            model.learn_one(x, y)
        return right

    def side():
        model, seconds, right = new_model(), 0.0, 0
        for first in range(0, len(messages), poll):
            polled = [json.loads(message) for message in messages[first : first + poll]]
            timing = timed(partial(count_right, model, polled))
            seconds, right = seconds + timing.seconds, right + timing.result
        return Timing(seconds, right / len(messages))

    return side


def vowpal(stream):
    """At its best: the text is ready, and one `learn` call both predicts and learns."""
    lines = [
        f"{1 if y else -1} | " + " ".join(f"{name}:{value:.6g}" for name, value in x.items())
        for x, y in stream
    ]

    def workspace():
        return vowpalwabbit.Workspace("--loss_function hinge --quiet")

    vw, right = workspace(), 0
    for line, (_, y) in zip(lines, stream, strict=True):
        right += (vw.predict(line) > 0) == y
        vw.learn(line)

    def learn(vw):
        for line in lines:
            vw.learn(line)
        return right / len(lines)

    def side():
        vw = workspace()
        return timed(lambda: learn(vw))

    return side


def on_one_core(side):
    """VW's threads can be quicker there."""

    def pinned():
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)})
        try:
            return side()
        finally:
            os.sched_setaffinity(0, cores)

    return pinned


def compare(work, stream, ours, peers, target):
    """One row, against the fastest of `peers`."""
    mine, *others = race(prequential(ours, stream), *peers.values())
    peer, theirs = min(zip(peers, others, strict=True), key=lambda pair: pair[1].seconds)
    rates = len(stream) / mine.seconds, len(stream) / theirs.seconds
    return Row(f"one sample, {work}", peer, *rates, "samples/s", target, mine.result, theirs.result)


def rows(scale):
    count = int(40_000 * scale)
    shapes = {
        "10 numbers": samples.pairs(*samples.dense(count, 10)),
        "100 numbers": samples.pairs(*samples.dense(count // 2, 100)),
        "1,000 numbers": samples.pairs(*samples.dense(count // 20, 1000)),
        "60 of 50,000 words": samples.pairs(*samples.words(count)),
    }
    for work, stream in shapes.items():
        if work in ("10 numbers", "100 numbers"):
            scaled = prequential(lambda: StandardScaler() | hinge(), stream)
            yield compare(work, stream, OnlineSVM, {"river, scaled": scaled}, 25)
        vw = vowpal(stream)
        peers = {"river, unscaled": prequential(hinge, stream), "VW binding": vw}
        if hasattr(os, "sched_setaffinity"):
            peers["VW binding, one core"] = on_one_core(vw)
        yield compare(work, stream, OnlineSVM, peers, 2)

    def versus(work, stream, ours, name, theirs, target):
        return compare(work, stream, ours, {name: prequential(theirs, stream)}, target)

    X, y = samples.dense(count // 2, 12)
    levels = [
        ({k: f"v{hash(round(v, 0)) % 30}" for k, v in x.items()}, y) for x, y in samples.pairs(X, y)
    ]
    one_hot = lambda: OneHotEncoder(drop_zeros=True) | hinge()  # noqa: E731
    yield versus("12 categories", levels, OnlineSVM, "river, one-hot", one_hot, 2)

    texts = [({"text": " ".join(x)}, y) for x, y in samples.pairs(*samples.words(count // 2, 20))]
    bag = lambda: compose.Pipeline(feature_extraction.BagOfWords(on="text"), hinge())  # noqa: E731
    yield versus("text of 20 words", texts, OnlineSVM, "river, bag of words", bag, 2)

    for features, classes in ((16, 26), (128, 6)):
        stream = samples.pairs(*samples.dense(count // 8, features, classes))
        yield versus(
            f"{features} numbers, {classes} classes",
            stream,
            MulticlassSVM,
            "river, scaled one-vs-rest",
            lambda: StandardScaler() | multiclass.OneVsRestClassifier(hinge()),
            20,
        )

    yield versus(
        "poly, 8 numbers",
        samples.pairs(*samples.dense(count // 4, 8)),
        lambda: OnlineSVM(kernel="poly"),
        "river, PolynomialExtender",
        lambda: StandardScaler() | feature_extraction.PolynomialExtender() | hinge(),
        10,
    )
    # river draws its components for each feature: 2 × 128 is our width of 256.
    yield versus(
        "rbf, Bananas",
        list(datasets.Bananas().take(count)),
        lambda: OnlineSVM(kernel="rbf"),
        "river, RBFSampler",
        lambda: (
            StandardScaler() | feature_extraction.RBFSampler(n_components=128, seed=0) | hinge()
        ),
        10,
    )
