"""Metrics against river's, and against a recount."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from river import datasets, metrics, utils

from streamsvm import MulticlassSVM, OnlineSVM, StreamsvmError, replay
from streamsvm.metrics.scorecard import Scorecard
from tests.library.support import new_run, pairs, send, stream

TWO = {"precision": metrics.Precision, "recall": metrics.Recall, "f1": metrics.F1}
MANY = {"precision": metrics.MacroPrecision, "recall": metrics.MacroRecall, "f1": metrics.MacroF1}


@pytest.mark.parametrize(
    ("model", "samples", "kinds"),
    [(OnlineSVM(), datasets.Phishing(), TWO), (MulticlassSVM(), datasets.ImageSegments(), MANY)],
)
def test_they_equal_rivers(model, samples, kinds):
    summary = replay(samples, model.clone(), window=300)
    kinds = kinds | {"accuracy": metrics.Accuracy}
    theirs = {name: new() for name, new in kinds.items()}
    theirs |= {f"rolling_{name}": utils.Rolling(new, 300) for name, new in kinds.items()}
    for x, y in samples:
        if (guess := model.predict_one(x)) is not None:
            for metric in theirs.values():
                metric.update(y, guess)
        model.learn_one(x, y)
    for name, metric in theirs.items():
        assert getattr(summary, name) == pytest.approx(metric.get()), name


scores = st.floats(-3, 3) | st.sampled_from([0, 1, -1, 1e30, -1e30])


@given(st.lists(st.tuples(st.booleans(), scores), min_size=1), st.integers(1, 9))
def test_rolling_figures_equal_a_recount(samples, window):
    counted = Scorecard(window, many=False)
    for truth, score in samples:
        counted.count(truth, score > 0, score if truth else -score, 0.5)
    figures = counted.figures()
    for prefix, part in (("", samples), ("rolling_", samples[-window:])):
        y, score = map(np.array, zip(*part, strict=True))
        margin, right = np.where(y, score, -score), (score > 0) == y
        recount = {
            "accuracy": right.mean(),
            "zero_one_loss": (~right).mean(),
            "hinge_loss": np.maximum(0, 1 - margin).mean(),
            "baseline_accuracy": max(y.mean(), 1 - y.mean()),
            "beyond_margin": (margin >= 1).mean(),
            "inside_margin": (right & (margin < 1)).mean(),
        }
        assert {name: figures[prefix + name] for name in recount} == pytest.approx(recount)
        assert recount["hinge_loss"] >= recount["zero_one_loss"]


def test_undefined_figures_are_none():
    run = new_run()
    send(run, {"a": 1})
    assert '"accuracy":null' in run.summary().model_dump_json()
    send(run, {"a": 1, "label": False})
    summary = run.summary()
    assert (summary.accuracy, summary.rolling_f1, summary.precision) == (1, None, None)


def test_accuracy_stands_beside_its_baseline():
    summary = replay([({"a": 1}, False)] * 999 + [({"a": 1}, True)])
    assert (summary.accuracy, summary.baseline_accuracy, summary.recall) == (0.999, 0.999, 0)


def test_the_history_is_bounded_and_evenly_spaced():
    run = new_run()
    results = send(run, *({"a": x[0], "label": y} for x, y in stream(5000)))
    assert {2**k for k in range(13)} <= {point["samples"] for point in results.points}
    assert [point["samples"] for point in run.view.history()] == list(range(16, 5000, 16))


def test_probabilities_are_calibrated():
    random = np.random.default_rng(0)
    X = random.normal(size=(30_000, 5))
    y = random.random(len(X)) < 1 / (1 + np.exp(-X.sum(axis=1)))
    run = new_run()
    send(run, *({**x, "label": label} for x, label in pairs(X, y)))
    error = sum(abs(said - true) * count for said, true, count in run.view.reliability()) / len(X)
    assert error < 0.02


@pytest.mark.parametrize("samples", [[({"a": 1}, "spam")], [({"a": 1}, None)]])
def test_a_replay_that_learns_nothing_raises(samples):
    with pytest.raises(StreamsvmError, match="label"):
        replay(samples)
