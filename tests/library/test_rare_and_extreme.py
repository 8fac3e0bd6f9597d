"""Rare classes, far tails, zeros that are left out, missing values and late labels."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.metrics import f1_score, roc_auc_score

from streamsvm import MulticlassSVM, OnlineSVM, replay
from tests.library.support import hits, matrix, pairs


def rare(rows, intercept):
    """X, y and the true probabilities."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 10))
    chances = 1 / (1 + np.exp(-intercept - 0.5 * X.sum(axis=1)))
    return 5 + 3 * X, random.random(rows) < chances, chances


def stated(model, X, y, batch=500):
    """Each batch's probabilities, from before it was learned."""
    found = []
    for start in range(0, len(y), batch):
        found.append(model.predict_proba_many(X[start : start + batch])[:, 1])
        model.learn_many(X[start : start + batch], y[start : start + batch])
    return np.concatenate(found)


@pytest.mark.parametrize("is_positive", [True, False])
@pytest.mark.parametrize(("rows", "intercept"), [(40_000, -5), (150_000, -6.5)])
def test_a_rare_class_is_ranked_and_priced(rows, intercept, is_positive):
    X, y, chances = rare(rows, intercept)
    ours = stated(OnlineSVM(), X, y) if is_positive else 1 - stated(OnlineSVM(), X, ~y)
    late = slice(np.flatnonzero(y)[300], None)
    assert roc_auc_score(y[late], ours[late]) > roc_auc_score(y[late], chances[late]) - 0.02
    assert ours[late].mean() == pytest.approx(chances[late].mean(), rel=0.2)


def test_the_score_keeps_its_sign_and_class_weights_their_meaning():
    X, y, _ = rare(100_000, -6)
    model = OnlineSVM(class_weight={True: 10})
    chances = stated(model, X, y)[50_000:]
    weights = np.where(y[50_000:], 10, 1)
    weighed_rate = np.average(y[50_000:], weights=weights)
    assert np.average(chances, weights=weights) == pytest.approx(weighed_rate, rel=0.2)
    assert ((model.decision_many(X) > 0) == (model.predict_proba_many(X)[:, 1] > 0.5)).all()


@pytest.mark.parametrize("tail", ["lognormal", "pareto"])
def test_a_rule_on_a_far_tail(tail):
    random = np.random.default_rng(0)
    X = random.normal(size=(50_000, 4))
    amounts = {
        "lognormal": np.exp(3 + 1.5 * X[:, 0]),
        "pareto": 10 + 10 * random.pareto(1.2, len(X)),
    }
    X[:, 0] = amounts[tail]
    y = X[:, 0] > 1000
    assert f1_score(y, stated(OnlineSVM(), X, y, batch=50) > 0.5) > 0.9


def test_the_linear_kernel_tells_large_values_apart():
    model = OnlineSVM(kernel="linear")
    X, _ = matrix(1000, features=1)
    model.learn_many(X, X[:, 0] > 0)
    scores = model.decision_many(np.array([[3.0], [30.0], [3000.0], [1e50], [1e100]]))
    assert scores[0] < scores[1] < scores[2] < scores[3] == scores[4]


@pytest.mark.parametrize("learned_from", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("kernel", ["auto", "linear", "rbf"])
def test_an_omitted_entry_is_zero(kernel, learned_from):
    X, y = load_digits(return_X_y=True)
    model = MulticlassSVM(kernel=kernel)
    model.learn_many(learned_from(X), y)
    assert model.decision_many(sparse.csr_matrix(X)) == pytest.approx(model.decision_many(X))
    assert (model.predict_many(X) == y).mean() > 0.9


def test_a_model_of_sparse_rows_takes_what_a_dict_omits_for_zero():
    X = np.random.default_rng(0).poisson(3, size=(2000, 2)) * 1.0
    model = OnlineSVM()
    model.learn_many(sparse.csr_matrix(X), X[:, 0] > 1)
    assert model.decision_one({1: 2}) == pytest.approx(model.decision_one({0: 0, 1: 2}))
    assert not model.predict_one({1: 2})


def test_a_feature_that_has_become_sparse_is_not_put_back_for_ever():
    X, y = matrix(100_000)
    X[500:, 0] = 0
    model = OnlineSVM(kernel="linear")
    model.learn_many(sparse.csr_matrix(X), y)
    assert model.formula()["features"][0]["centre"] == 0


@pytest.mark.parametrize("share", [0.03, 0.3])
@pytest.mark.parametrize("draw", ["normal", "poisson"])
def test_a_missing_value_can_tell_the_label(draw, share):
    random = np.random.default_rng(0)
    X = getattr(random, draw)(size=(6000, 3)) * 1.0
    y = random.random(len(X)) < share
    X[y, 1] = np.nan
    model = OnlineSVM()
    assert hits(model, pairs(X, y))[3000:].mean() > 0.998
    assert "1 is missing" in model.weights


def test_late_labels_do_not_trust_weights_that_copy_the_last_one():
    """Labels come in runs, so copying the last is right at once, and a toss-up 100 samples on."""
    random = np.random.default_rng(0)
    y = np.repeat(random.random(1000) < 0.5, 30)
    X = random.normal(size=(len(y), 3)) + np.outer(y, [2, 0, 0])
    samples = pairs(X, y)
    best_without_copying = ((X[:, 0] > 1) == y).mean()
    assert replay(samples).accuracy > best_without_copying + 0.05
    assert replay(samples, delay=100).accuracy > best_without_copying - 0.03


def served_probabilities(X, y):
    model, stated = OnlineSVM(), []
    for start in range(0, len(y), 50):
        stated.append(model.predict_proba_many(X[start : start + 50])[:, 1])
        model.learn_many(X[start : start + 50], y[start : start + 50])
    return np.concatenate(stated)


def test_a_rare_class_is_ranked_on_a_curved_concept():
    random = np.random.default_rng(0)
    X = random.normal(size=(50_000, 5))
    truth = 1 / (1 + np.exp(5.2 - 4 * np.exp(-((X[:, :2] - 0.7) ** 2).sum(axis=1) / 0.7)))
    y = random.random(len(X)) < truth
    stated, late = served_probabilities(X, y), slice(np.flatnonzero(y)[300], None)
    assert roc_auc_score(y[late], stated[late]) > roc_auc_score(y[late], truth[late]) - 0.03
    assert stated[late].mean() == pytest.approx(truth[late].mean(), rel=0.2)


def test_a_score_that_told_nothing_for_long_is_believed_once_it_does():
    random = np.random.default_rng(0)
    X = random.normal(size=(130_000, 3))
    y = np.where(np.arange(len(X)) < 120_000, random.random(len(X)) < 0.5, X[:, 0] > 0)
    model = OnlineSVM()
    model.learn_many(X, y)
    low, high = model.predict_proba_many(np.array([[-1.0, 0, 0], [1.0, 0, 0]]))[:, 1]
    assert low < 0.1
    assert high > 0.9


@pytest.mark.parametrize("share", [0.02, 0.15, 1])
def test_a_feature_that_comes_late_soon_has_its_scale_and_is_centred_only_if_common(share):
    random, model = np.random.default_rng(0), OnlineSVM()
    model.learn_many(*matrix(5000))
    X, y = matrix(int(100 / share), seed=1)
    amounts = np.where(random.random(len(y)) < share, random.uniform(100, 300, len(y)), np.nan)
    amounts[0] = 0.001
    model.learn_many(np.column_stack([X, amounts]), y)
    late = model.formula()["features"][5]
    assert late["centre"] == pytest.approx(200 if share == 1 else 0, rel=0.1)
    assert 1 / late["gain"] == pytest.approx(100 if share == 1 else 200, rel=0.25)


def test_the_scale_keeps_up_with_numbers_that_grow_steadily():
    random = np.random.default_rng(0)
    X = random.normal(size=(40_000, 5))
    y = X @ random.normal(size=5) > 0
    growing = (X + 2) * np.geomspace(1, 20, len(X))[:, None]
    assert hits(OnlineSVM(), pairs(growing, y)).mean() > 0.98


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["a weak signal of a minority", "a sharp rule with noise"])
def test_probabilities_stay_true_where_the_curve_wants_to_be_flat(shape, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(100_000, 4))
    if "weak" in shape:
        chances = 1 / (1 + np.exp(1.55 - 0.25 * X.sum(axis=1)))
    else:
        chances = np.where(X.sum(axis=1) > 0.5, 0.9, 0.1)
    y = random.random(len(X)) < chances
    said = stated(OnlineSVM(), X, y)[20_000:]
    gaps = np.bincount((said * 10).astype(int), y[20_000:] - said)
    assert abs(gaps).sum() / len(said) < 0.035


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_a_rare_class_that_nothing_predicts_is_stated_at_its_rate(rate):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200_000, 4)), random.random(200_000) < rate
    assert stated(OnlineSVM(), X, y)[50_000:].mean() == pytest.approx(y[50_000:].mean(), rel=0.07)
