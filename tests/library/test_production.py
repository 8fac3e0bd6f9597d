"""Drift, rare classes, the cap on names, kernels, many classes and threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from river import datasets

from streamsvm import MulticlassSVM, OnlineSVM, RecordError, replay
from streamsvm.protocols import Batch
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Numbers
from streamsvm.records.rows import Matrix
from tests.library.support import hits, matrix, messy, new_run, pairs, state, stream, train


def test_a_reversed_concept_is_reported_once_and_relearned():
    before = 1_000_000
    X, y = matrix(before + 20_000, features=10)
    y[before:] ^= True
    run = new_run()
    results = run.process(Batch(Samples(Matrix(range(10), X), Numbers(y))))
    (event,) = results.drifts
    assert before < event["samples"] < before + 100
    assert event["error_before"] < 0.1 < 0.3 < event["error_after"]
    assert run.summary().drift_events == 1
    right = (results.scores > 0) == y
    assert np.convolve(right[before : before + 600], np.ones(200), "valid").max() >= 180


def test_balancing_finds_the_rare_class():
    random = np.random.default_rng(0)
    y = random.random(30_000) < 0.01
    samples = pairs(random.normal(size=(len(y), 8)) + 1.5 * y[:, None], y)
    plain, balanced, mapped = (
        replay(samples, class_weight=weights).recall for weights in (None, "balanced", {True: 99})
    )
    assert min(balanced, mapped) >= 0.9 > plain


def test_class_weights_follow_the_spelling():
    model = OnlineSVM(adaptive=False, class_weight={-1: 3})
    model.learn_one({"a": 1}, -1)
    assert model.weights == {"a": -3}


def test_endless_new_names_level_off(tmp_path):
    model, sizes = OnlineSVM(max_features=100), []
    for lap in range(3):
        names = ({f"n{lap}-{i}": 1.0, f"t{lap}-{i}": "x"} for i in range(15_000))
        samples = [
            (new | {"signal": x[0]}, x[0] > 0)
            for new, (x, _) in zip(names, stream(15_000), strict=True)
        ]
        summary = replay(samples, model)
        model.save(tmp_path / "model")
        sizes.append(((tmp_path / "model").stat().st_size, model._raw_memory_usage))
    assert sizes[2] == pytest.approx(sizes[1], rel=0.02)
    assert (summary.features, summary.hashed_values > 80_000) == (100, True)
    assert summary.accuracy > 0.95


def test_hashed_names_are_still_learned():
    samples = [({"user": f"u{i % 20}"}, i % 20 < 10) for i in range(2000)]
    filler = [(dict.fromkeys(range(1000), 1.0), True)]
    assert hits(train(OnlineSVM(max_features=1000), filler), samples)[-500:].all()


def test_hashing_is_the_same_in_every_process():
    program = (
        "from streamsvm import OnlineSVM\n"
        "model = OnlineSVM(max_features=3, kernel='poly')\n"
        "for i in range(50):\n"
        "    model.learn_one({f'n{i}': 1, ('t', i): 2, 'c': f'a b{i}'}, i % 3 == 0)\n"
        "print(model.decision_one({'n7': 1, ('t', 9): 2}))"
    )
    scores = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(scores) == 1


def test_rbf_bends_around_the_bananas():
    assert replay(datasets.Bananas(), kernel="rbf").zero_one_loss <= 0.12


@pytest.mark.parametrize(("kernel", "degree"), [("poly", 2), ("poly", 3), ("rbf", 2)])
def test_kernels_learn_a_product_of_late_features(kernel, degree):
    X, _ = matrix(6000, features=degree)
    samples = [({"early": 1.0}, True)] * 100 + pairs(100 * X + 7, X.prod(axis=1) > 0)
    assert hits(OnlineSVM(kernel=kernel, degree=degree), samples)[-2000:].mean() > 0.9


def test_products_have_names():
    model = train(OnlineSVM(kernel="poly", adaptive=False), [({"a": 2, "b": 3}, True)])
    assert model.weights == {"a": 2, "b": 3, "a*a": 4, "a*b": 6, "b*b": 9}


def test_a_row_with_too_many_products_is_refused():
    with pytest.raises(RecordError, match="products"):
        OnlineSVM(kernel="poly").learn_one(dict.fromkeys(range(5000), 1.0), True)


def test_the_seed_decides_the_random_features():
    one, same, other = (train(OnlineSVM(kernel="rbf", seed=s), stream(20)) for s in (1, 1, 2))
    assert one.weights == same.weights != other.weights


def test_classes_may_appear_at_any_time():
    model = MulticlassSVM()
    assert (model.predict_one({}), model.predict_proba_one({})) == (None, {})
    X, _ = matrix(6000, features=4)
    samples = pairs(X, X.argmax(axis=1))
    train(model, [(x, y) for x, y in samples[:3000] if y != 3])
    assert hits(model, samples[3000:])[-1000:].mean() > 0.92
    assert set(model.decision_one({})) == set(model.classes) == {0, 1, 2, 3}


@pytest.fixture
def restless_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


class Yielding(float):
    """A number whose conversion runs Python code, where another thread can get in."""

    def __ne__(self, other):
        return float(self) != other


@pytest.mark.usefixtures("restless_threads")
def test_readers_never_disturb_or_overtake_a_step():
    samples = [(x | {f"n{i}": Yielding(1)}, y) for i, (x, y) in enumerate(messy(1500))]
    probe = samples[0][0] | {"unseen": Yielding(2)}
    reference, whole_steps = OnlineSVM(), {0.0}
    for x, y in samples:
        reference.learn_one(x, y)
        whole_steps.add(reference.decision_one(probe))

    model = OnlineSVM()
    with ThreadPoolExecutor(3) as pool:
        learning = pool.submit(train, model, samples)
        seen = set(pool.map(lambda _: model.decision_one(probe), range(3000)))
    assert state(learning.result()) == state(reference)
    assert seen <= whole_steps
