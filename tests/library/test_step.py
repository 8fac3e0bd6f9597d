"""The step against the textbook."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from streamsvm import MulticlassSVM, OnlineSVM, SettingsError, replay
from tests.library.support import PLAIN, matrix, pairs, stream, train

NAMES = "abcdefg"
rows = st.dictionaries(st.sampled_from(NAMES), st.floats(-3, 3))
penalties = st.one_of(
    st.fixed_dictionaries({"l2": st.floats(0, 30)}),
    st.fixed_dictionaries({"C": st.floats(0.01, 100)}),
)


def dense(x):
    return np.array([x.get(name, 0.0) for name in NAMES])


@given(
    st.lists(st.tuples(rows, st.booleans(), st.floats(0.1, 5)), max_size=60),
    penalties,
    st.floats(0.011, 0.97),
    st.sampled_from([0, 0.3, 0.5, 1]),
    st.booleans(),
)
def test_the_plain_step_is_the_formula(samples, penalty, learning_rate, power, average):
    model = OnlineSVM(
        adaptive=False, learning_rate=learning_rate, power=power, average=average, **penalty
    )
    w, b = np.zeros(len(NAMES)), 0.0
    mean_w, mean_b = w.copy(), b
    for t, (x, label, s) in enumerate(samples, 1):
        y, eta = 1 if label else -1, learning_rate / t**power
        margin = y * (w @ dense(x) + b)
        if abs(margin - 1) < 1e-9:
            return  # rounding decides
        w = max(0, 1 - eta * (penalty["l2"] if "l2" in penalty else 1 / (penalty["C"] * t))) * w
        if margin < 1:
            w, b = w + eta * s * y * dense(x), b + eta * s * y
        share = 2 / (t + 2) if average else 1
        mean_w, mean_b = mean_w + share * (w - mean_w), mean_b + share * (b - mean_b)

        model.learn_one(x, label, s)
        assert dense(model.weights) == pytest.approx(mean_w, abs=1e-9)
        assert model.intercept == pytest.approx(mean_b, abs=1e-9)
        assert model.decision_one(x) == pytest.approx(mean_w @ dense(x) + mean_b, abs=1e-9)


def test_the_multiclass_step_moves_the_class_and_its_top_rival():
    model = MulticlassSVM(labels=(0, 1, 2, 3), l2=0.01, **PLAIN)
    random = np.random.default_rng(0)
    W, b = np.zeros((4, 3)), np.zeros(4)
    for x, y in zip(random.normal(size=(300, 3)), random.integers(4, size=300), strict=True):
        scores = W @ x + b
        rival = max((k for k in range(4) if k != y), key=scores.__getitem__)
        W *= 1 - 0.1 * 0.01
        if scores[y] - scores[rival] < 1:
            W[y], b[y] = W[y] + 0.1 * x, b[y] + 0.1
            W[rival], b[rival] = W[rival] - 0.1 * x, b[rival] - 0.1
        model.learn_one(dict(enumerate(x)), y)
    assert np.allclose([list(w.values()) for w in model.weights.values()], W, rtol=0, atol=1e-9)
    assert list(model.intercept.values()) == pytest.approx(b, abs=1e-9)


def test_four_samples_by_hand():
    samples = [({"a": 1}, True), ({"a": 1, "b": 2}, False), ({"b": 1}, False), ({"a": 3}, True)]
    model, scores = OnlineSVM(l2=0, average=False, **PLAIN), []
    for x, y in samples:
        scores.append(model.decision_one(x))
        model.learn_one(x, y)
    assert scores == pytest.approx([0, 0.2, -0.2, -0.1])
    assert model.weights == pytest.approx({"a": 0.3, "b": -0.3})
    assert model.intercept == pytest.approx(0)

    summary = replay(samples, model.clone(), window=2)
    assert summary.hinge_loss == pytest.approx(1.025)
    assert (summary.zero_one_loss, summary.f1, summary.rolling_accuracy) == (0.75, 0, 0.5)


def test_a_margin_of_exactly_one_takes_no_step():
    model = train(OnlineSVM(adaptive=False, learning_rate=0.5, power=0), [({"a": 1}, True)] * 3)
    assert (model.weights, model.intercept) == ({"a": 0.5}, 0.5)


def test_a_weight_of_five_is_five_times_the_step():
    model = OnlineSVM(**PLAIN)
    model.learn_one({"a": 2}, True, w=5)
    assert (model.weights, model.intercept) == ({"a": 1.0}, 0.5)


@pytest.mark.parametrize("adaptive", [True, False])
def test_weights_outvote_numbers(adaptive):
    model = OnlineSVM(adaptive=adaptive)
    for _ in range(2000):
        for y, w in [(False, 1), (True, 3), (False, 1)]:
            model.learn_one({"a": 1}, y, w)
    assert model.predict_one({"a": 1}) is True


@pytest.mark.parametrize("average", [True, False])
@pytest.mark.parametrize("l2", [10, 30, 9.99])
def test_a_shrink_to_nothing_leaves_bounded_weights(l2, average):
    model = train(OnlineSVM(l2=l2, average=average, **PLAIN), stream(2000))
    assert 0 < max(map(abs, model.weights.values())) < 1


def test_an_explicit_zero_changes_no_score():
    one, other = OnlineSVM(l2=0.1, **PLAIN), OnlineSVM(l2=0.1, **PLAIN)
    one.learn_one({"a": 1}, True)
    other.learn_one({"a": 1, "b": 0}, True)
    for x, y in stream(100, features=2):
        x = {"a": x[0], "b": x[1]}
        assert one.decision_one(x) == other.decision_one(x)
        one.learn_one(x, y)
        other.learn_one(x, y)


def test_passes_approach_the_exact_solution():
    X, y = matrix(20_000, features=20, noise=0.1)
    l2, signs = 1e-3, np.where(y, 1, -1)

    def objective(w, b):
        return l2 / 2 * w @ w + np.maximum(0, 1 - signs * (X @ w + b)).mean()

    exact = LinearSVC(loss="hinge", C=1 / (l2 * len(y)), max_iter=100_000, random_state=0).fit(X, y)
    model = OnlineSVM(adaptive=False, learning_rate=0.1, l2=l2)
    for _ in range(5):
        model.learn_many(X, y)
    ours = objective(np.array(list(model.weights.values())), model.intercept)
    assert ours < 1.005 * objective(exact.coef_[0], exact.intercept_[0])


@pytest.mark.parametrize("adaptive", [True, False])
def test_a_smaller_c_widens_the_margin(adaptive):
    samples = pairs(*matrix(3000))
    runs = [
        replay(samples, adaptive=adaptive, kernel="linear", C=C) for C in (0.001, 0.01, 0.1, 10)
    ]
    norms, inside = [run.weight_norm for run in runs], [run.inside_margin for run in runs]
    assert norms == sorted(set(norms))
    assert inside == sorted(set(inside), reverse=True)


def test_the_default_rate_decays_and_levels_off():
    model, rates = OnlineSVM(), []
    for rows in (10, 1000, 100_000, 200_000):
        model.learn_many(*matrix(rows))
        rates.append(model._learner.learning_rate())
    assert rates[0] > rates[1] > rates[2] == pytest.approx(rates[3])


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"C": 1, "l2": 1}, "C or l2"),
        ({"C": 0}, "C"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"kernel": "sigmoid"}, "kernel"),
        ({"labels": ("a", "a")}, "labels"),
        ({"labels": ("a", "b", "c")}, "labels"),
        ({"class_weight": {"spam": 2}}, "class_weight"),
    ],
)
def test_wrong_parameters_are_named(parameters, named):
    with pytest.raises(SettingsError, match=named):
        OnlineSVM(**parameters)
