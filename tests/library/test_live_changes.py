"""The rate, the penalty, class weights and the threshold can be changed on a live model."""

import pickle

import numpy as np
import pytest

from streamsvm import MulticlassSVM, OnlineSVM, SettingsError
from tests.library.support import matrix, state, stream, train

CHANGES = [
    {"learning_rate": 0.01},
    {"C": 0.1},
    {"l2": 10.0},
    {"class_weight": {True: 5}},
    {"class_weight": "balanced"},
    {"threshold": 0.9},
]


def answers(model, X):
    return model.predict_many(X).tolist(), model.decision_many(X).tolist()


def assign(model, values):
    for name, value in values.items():
        setattr(model, name, value)


@pytest.mark.parametrize("how", [assign, OnlineSVM.mutate])
@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_a_change_takes_effect_as_if_the_model_had_been_stored_with_it(change, how):
    samples, (X, _) = stream(1000, features=2), matrix(1000, features=2, seed=1)
    model, unchanged = train(OnlineSVM(), samples[:300]), train(OnlineSVM(), samples)
    stored = model.__getstate__()
    stored["parameters"] |= change
    how(model, change)
    train(model, samples[300:])
    assert state(model) == state(train(OnlineSVM.from_state(stored), samples[300:]))
    assert answers(model, X) != answers(unchanged, X)
    for again in (model, model.clone(), pickle.loads(pickle.dumps(model))):
        assert {name: getattr(again, name) for name in change} == change


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.8])
def test_the_answer_is_positive_above_the_threshold(threshold):
    X, y = matrix(2000, noise=0.2)
    model = OnlineSVM(threshold=threshold)
    model.learn_many(X, y)
    answers = model.predict_many(X)
    assert np.array_equal(answers, model.predict_proba_many(X)[:, 1] > threshold)
    assert [model.predict_one(dict(enumerate(x))) for x in X.tolist()] == answers.tolist()


def test_c_gives_way_to_l2_in_one_change():
    model = OnlineSVM(C=1)
    model.mutate({"l2": 0.1, "C": None})
    assert (model.C, model.l2) == (None, 0.1)


@pytest.mark.parametrize(
    "change",
    [
        {"kernel": "rbf"},
        {"power": 0.4},
        {"learning_rate": -1},
        {"threshold": 1},
        {"l2": 0.1},
        {"class_weight": {"spam": 2}},
    ],
    ids=str,
)
def test_a_refused_change_changes_nothing(change):
    model = train(OnlineSVM(C=1), stream(50))
    before = repr(model), state(model)
    with pytest.raises(SettingsError, match=next(iter(change))):
        assign(model, change)
    with pytest.raises(SettingsError):
        model.mutate({"learning_rate": 0.5} | change)
    assert (repr(model), state(model)) == before


def test_many_classes_have_no_threshold():
    with pytest.raises(SettingsError, match="two classes"):
        MulticlassSVM(threshold=0.3)
    with pytest.raises(SettingsError, match="two classes"):
        MulticlassSVM().threshold = 0.3
