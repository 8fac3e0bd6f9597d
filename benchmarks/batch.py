"""The `*_many` methods against scikit-learn, and saving and loading against pickled river."""

import os
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from river.preprocessing import StandardScaler as RiverScaler
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks import samples
from benchmarks.harness import Row, race
from benchmarks.one_sample import hinge
from streamsvm import OnlineSVM

PLAIN = {"adaptive": False, "learning_rate": 0.1, "l2": 1e-5}


class Scikit:
    """SGDClassifier on the rows in their order, with or without a running scaler."""

    def __init__(self, scaled):
        self.scaler = StandardScaler() if scaled else None
        same_step = {"learning_rate": "invscaling", "eta0": 0.1, "power_t": 0.5, "alpha": 1e-5}
        self.model = SGDClassifier(shuffle=False, **({} if scaled else same_step))

    def learn_many(self, X, y):
        X = self.scaler.partial_fit(X).transform(X) if self.scaler else X
        self.model.partial_fit(X, y, classes=[False, True])

    def predict_many(self, X):
        return self.model.predict(self.scaler.transform(X) if self.scaler else X)


def learn(work, X, y, batch, plain, target):
    """The last tenth of the rows is held out for the accuracy."""
    end = X.shape[0] * 9 // 10
    batches = [
        (X[i : min(i + batch, end)], y[i : min(i + batch, end)]) for i in range(0, end, batch)
    ]

    def train(model):
        for rows, labels in batches:
            model.learn_many(rows, labels)
        return model

    ours, theirs = race(
        lambda: train(OnlineSVM(**PLAIN if plain else {})), lambda: train(Scikit(not plain))
    )
    peer = "SGDClassifier" if plain else "StandardScaler + SGDClassifier"
    accuracies = [np.mean(side.result.predict_many(X[end:]) == y[end:]) for side in (ours, theirs)]
    name = f"learn_many, {'plain step, ' * plain}{work}"
    return Row(name, peer, end / ours.seconds, end / theirs.seconds, "rows/s", target, *accuracies)


def predict(work, X, y):
    models = OnlineSVM(), Scikit(scaled=True)
    for model in models:
        model.learn_many(X, y)
    ours, theirs = race(*(lambda model=model: model.predict_many(X) for model in models))
    rates = len(X) / ours.seconds, len(X) / theirs.seconds
    accuracies = np.mean(ours.result == y), np.mean(theirs.result == y)
    return Row(
        f"predict_many, {work}",
        "StandardScaler + SGDClassifier",
        *rates,
        "rows/s",
        None,
        *accuracies,
    )


def save_and_load(work, stream):
    """Both sides make the file durable."""
    model, peer = OnlineSVM(), RiverScaler() | hinge()
    for x, y in stream:
        model.learn_one(x, y)
        peer.learn_one(x, y)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"

        def ours():
            model.save(path)
            return OnlineSVM.load(path)

        def theirs():
            with path.with_suffix(".new").open("wb") as file:
                pickle.dump(peer, file)
                file.flush()
                os.fsync(file.fileno())
            path.with_suffix(".new").replace(path)
            return pickle.loads(path.read_bytes())

        rates = [1 / side.seconds for side in race(ours, theirs, rounds=9)]
    return Row(f"save and load, {work}", "river, pickled", *rates, "a second", None)


def rows(scale):
    cells = int(20_000_000 * scale)
    for features in (10, 100, 1000):
        X, y = samples.dense(cells // max(features, 20), features)
        target = 2.5 if features == 10 else 2
        yield learn(f"{features:,} numbers", X, y, 10_000, plain=False, target=target)
        standardised = StandardScaler().fit_transform(X)
        yield learn(f"{features:,} numbers", standardised, y, 10_000, plain=True, target=1.5)
    X, y = samples.words(cells // 100)
    yield learn("60 of 50,000 words", X, y, 10_000, plain=True, target=1.2)
    X, y = samples.dense(cells // 200, 30)
    yield learn("30 numbers, 100 rows a call", X[:20_000], y[:20_000], 100, plain=False, target=2)
    yield learn("30 numbers, pandas", pd.DataFrame(X), y, 10_000, plain=False, target=2.5)
    yield predict("30 numbers", X, y)
    yield save_and_load("20 numbers", samples.pairs(*samples.dense(1000, 20)))
    yield save_and_load("50,000 words", samples.pairs(*samples.words(cells // 1000)))
