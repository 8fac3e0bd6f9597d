"""`kernel="auto"` grows features where the data calls for them, and only there."""

import copy
import pickle

import numpy as np
import pytest

from streamsvm import MulticlassSVM, OnlineSVM, merge
from tests.library.support import hits, matrix, pairs, state, train

CURVES = {
    "ball": lambda X: (X[:, :3] ** 2).sum(axis=1) > 2.4,
    "xor": lambda X: X[:, 0] * X[:, 1] > 0,
    "wave": lambda X: X[:, 3] > np.sin(3 * X[:, 4]),
}


def curved(rows, curve="ball", seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 6))
    return X, CURVES[curve](X)


def sectors(rows, seed=0):
    """Three classes, each in two opposite sectors."""
    X, _ = curved(rows, seed=seed)
    return X, (np.arctan(X[:, 1] / X[:, 0]) * 3 / np.pi + 1.5).astype(int)


def learned(model, X, y):
    model.learn_many(X, y)
    return model


def accuracy(model, X, y):
    return (model.predict_many(X) == y).mean()


def grown(model):
    return model._learner.grown_features()


@pytest.mark.parametrize("curve", CURVES)
def test_a_curved_boundary_is_learned(curve):
    auto, linear = (
        learned(OnlineSVM(kernel=k), *curved(10_000, curve)) for k in ("auto", "linear")
    )
    held_out = curved(3000, curve, seed=1)
    assert accuracy(auto, *held_out) > 0.94 > 0.85 > accuracy(linear, *held_out)
    assert grown(linear) == 0


def test_with_many_classes_too():
    assert accuracy(learned(MulticlassSVM(), *sectors(10_000)), *sectors(3000, seed=1)) > 0.94


def test_categories_that_matter_only_together():
    random = np.random.default_rng(0)
    rows = [{"shop": f"s{a}", "card": f"c{b}"} for a, b in random.integers(4, size=(3000, 2))]
    samples = [(x, x["shop"][1] == x["card"][1]) for x in rows]
    model = OnlineSVM()
    assert hits(model, samples)[1000:].all()
    rules = [set(name.split(" & ")) for name, weight in model.weights.items() if weight > 0]
    assert any({f"shop=s{n}", f"card=c{n}"} <= rule for n in range(4) for rule in rules)


@pytest.mark.parametrize("seed", range(3))
def test_a_linear_stream_grows_nothing_and_loses_nothing(seed):
    X, y = matrix(60_000, features=10, seed=seed)
    auto, linear = (
        learned(OnlineSVM(kernel=k), X[:50_000], y[:50_000]) for k in ("auto", "linear")
    )
    assert set(auto.weights) == set(range(10))
    assert accuracy(auto, X[50_000:], y[50_000:]) > accuracy(linear, X[50_000:], y[50_000:]) - 0.003


def test_the_plain_step_grows_nothing():
    assert grown(learned(OnlineSVM(adaptive=False), *curved(3000))) == 0


@pytest.mark.parametrize("parameters", [{}, {"C": 1}, {"l2": 0.001}, {"average": False}])
@pytest.mark.parametrize("stop", [30, 150, 2500])
def test_a_stored_model_grows_on_as_if_unbroken(stop, parameters, tmp_path):
    X, y = curved(4000)
    X[::9, 1] = np.nan
    learned(OnlineSVM(**parameters), X[:stop], y[:stop]).save(tmp_path / "model")
    resumed = learned(OnlineSVM.load(tmp_path / "model"), X[stop:], y[stop:])
    assert state(resumed) == state(train(OnlineSVM(**parameters), pairs(X, y)))
    assert grown(resumed) > 100


def test_the_order_of_a_rows_features_does_not_matter():
    samples, random = pairs(*curved(2000)), np.random.default_rng(0)
    shuffled = [({k: x[k] for k in random.permutation(6).tolist()}, y) for x, y in samples]
    one, other = train(OnlineSVM(), samples), train(OnlineSVM(), shuffled)
    assert one.weights == pytest.approx(other.weights, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("before", ["linear", "reversed", "xor"])
def test_a_new_curved_concept_is_learned_late_in_life(before):
    X, y = curved(300_000)
    old = {"linear": X.sum(axis=1) > 0, "reversed": ~y, "xor": CURVES["xor"](X)}[before]
    model = learned(learned(OnlineSVM(), X, old), *curved(3000, seed=1))
    assert accuracy(model, *curved(3000, seed=2)) > 0.88


def test_trees_follow_a_feature_that_only_rises():
    """Every new row ends in the last leaf of a tree that has split on it, so trees must go."""
    X, _ = curved(200_000)
    X[:, 0] = np.arange(len(X))
    y = (X[:, 1] * X[:, 2] > 0) ^ (X[:, 0] // 2500 % 2 == 0) ^ (X[:, 3] > X[:, 0] % 5000 / 5000)
    model = learned(OnlineSVM(), X[:-500], y[:-500])
    assert accuracy(model, X[-500:], y[-500:]) > 0.75


def test_memory_levels_off():
    X, y = curved(100_000)
    y ^= np.random.default_rng(1).random(len(y)) < 0.2
    model, sizes = OnlineSVM(), []
    for turn in range(6):
        model.learn_many(np.roll(X, turn, axis=1), y)
        sizes.append(model._learner.__sizeof__())
    assert sizes[-1] == sizes[2] < 1_000_000
    assert len(pickle.dumps(model)) < 1_000_000


def merged(base, X, y, parts=8):
    shards = zip(np.array_split(X, parts), np.array_split(y, parts), strict=True)
    return merge(base, [learned(copy.deepcopy(base), *shard) for shard in shards])


@pytest.mark.parametrize("rounds", [1, 5])
@pytest.mark.parametrize(("new", "draw"), [(OnlineSVM, curved), (MulticlassSVM, sectors)])
def test_eight_parts_end_close_to_one_learner(new, draw, rounds):
    (X, y), held_out, model = draw(80_000), draw(5000, seed=1), new()
    for shard in zip(np.array_split(X, rounds), np.array_split(y, rounds), strict=True):
        model = merged(model, *shard)
    assert accuracy(model, *held_out) > accuracy(learned(new(), X, y), *held_out) - 0.02


def test_parts_that_met_their_features_in_other_orders():
    samples, parts = pairs(*curved(8000)), []
    for turn in range(4):
        names = np.roll(range(6), turn).tolist()
        parts.append(
            train(OnlineSVM(), [({k: x[k] for k in names}, y) for x, y in samples[turn::4]])
        )
    model, held_out = merge(OnlineSVM(), parts), curved(3000, seed=1)
    assert accuracy(model, *held_out) > np.mean([accuracy(part, *held_out) for part in parts])


def test_merged_parts_of_a_linear_stream_stay_linear():
    assert grown(merged(OnlineSVM(), *matrix(80_000, features=10))) == 0
