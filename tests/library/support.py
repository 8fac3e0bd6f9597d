"""Seeded streams, and ways to compare states."""

import json

import numpy as np

from streamsvm.protocols import Batch
from streamsvm.records.decoding import parse_messages
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm.store.packing import pack
from streamsvm.store.parts import snapshot

PLAIN = {"adaptive": False, "learning_rate": 0.1, "power": 0}


def matrix(rows, features=5, noise=0.05, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    return X, (X @ random.normal(size=features) > 0) ^ (random.random(rows) < noise)


def pairs(X, y):
    return [(dict(enumerate(x)), label) for x, label in zip(X.tolist(), y.tolist(), strict=True)]


def stream(rows, **options):
    return pairs(*matrix(rows, **options))


def messy(rows, seed=0):
    """Numbers on far scales, a category, text, a bool and gaps."""
    random = np.random.default_rng(seed)
    for _ in range(rows):
        amount, colour = random.normal(), str(random.choice(["red", "green", "blue"]))
        x = {
            "amount": 1e6 + 1e3 * amount,
            "colour": colour,
            "tiny": 1e-9 * random.normal() if random.random() < 0.8 else None,
            "note": f"Word{random.integers(9)} and word{random.integers(9)}",
            "flag": bool(random.random() < 0.5),
        }
        yield x, bool(amount + (colour == "red") > 0.3)


def train(model, samples):
    for x, y in samples:
        model.learn_one(x, y)
    return model


def hits(model, samples):
    """Test, then train: whether each prediction was right."""
    right = []
    for x, y in samples:
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    return np.array(right)


def state(model):
    """Equal only if every bit of the two models is."""
    return pack(model.__getstate__())


def run_state(run):
    return state(run.model), pack(snapshot(run))


def new_run(**settings):
    return Run.of(RunSettings(**settings))


def send(run, *records, times=None):
    """Process records as the JSON messages of one batch."""
    raw = [json.dumps(one).encode() if isinstance(one, dict) else one for one in records]
    return run.process(Batch(*parse_messages(raw), times=times))
