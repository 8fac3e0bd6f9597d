"""Saving, loading, pickling and copying."""

import copy
import os
import pickle

import pytest

from streamsvm import MulticlassSVM, OnlineSVM, StateError
from streamsvm.store import migrations
from tests.library.support import messy, state, stream, train

MODELS = {
    "default": OnlineSVM(),
    "plain": OnlineSVM(adaptive=False, average=True, l2=0.9, class_weight={True: 2}),
    "capped": OnlineSVM(max_features=5, class_weight="balanced"),
    "poly": OnlineSVM(kernel="poly", max_features=500),
    "rbf": MulticlassSVM(kernel="rbf", labels=(True, False, ("other", 1))),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.svm"


@pytest.mark.parametrize("blank", MODELS.values(), ids=MODELS)
def test_loading_after_every_sample_changes_nothing(blank, path):
    model = blank.clone()
    for x, y in messy(40):
        model.learn_one(x, y)
        model.save(path)
        model = type(blank).load(path)
    assert state(model) == state(train(blank.clone(), messy(40)))
    assert model._get_params() == blank._get_params()


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.deepcopy,
        lambda one: pickle.loads(pickle.dumps(one)),
        lambda one: one.clone(include_attributes=True),
    ],
)
def test_a_copy_goes_on_alone_and_alike(duplicate):
    samples = stream(7000)
    model = train(OnlineSVM(), samples[:6000])
    before = state(model)
    other = train(duplicate(model), samples[6000:])
    assert state(model) == before
    assert state(other) == state(train(model, samples[6000:]))


def test_river_sees_the_memory_of_the_arrays():
    assert OnlineSVM(kernel="poly", max_features=10**6)._raw_memory_usage > 8 * 10**6


def test_names_stay_distinct(path):
    x = {1: 1.0, "1": 2.0, "é": 3.0, ("a", 2): 4.0, ("a", (2,)): 5.0, -1: 6.0, -2: 7.0, 0.5: 8.0}
    model = train(OnlineSVM(adaptive=False), [(x, True)])
    model.save(path)
    assert OnlineSVM.load(path).weights == x
    assert OnlineSVM.load(path).decision_one(x) == model.decision_one(x)


def test_a_name_that_would_not_come_back_is_refused(path):
    model = train(OnlineSVM(), [({frozenset("a"): 1}, True)])
    with pytest.raises(StateError, match="frozenset"):
        model.save(path)
    assert pickle.loads(pickle.dumps(model)).weights == model.weights


def test_any_damage_is_noticed(path):
    train(OnlineSVM(), stream(3)).save(path)
    sound = path.read_bytes()
    for at in range(len(sound)):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(StateError, match="damaged"):
                OnlineSVM.load(path)


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(migrations, "FORMAT", migrations.FORMAT + 1)
        OnlineSVM().save(path)
    with pytest.raises(StateError, match="upgrade"):
        OnlineSVM.load(path)


def test_the_other_classifier_is_named(path):
    MulticlassSVM().save(path)
    with pytest.raises(StateError, match="MulticlassSVM"):
        OnlineSVM.load(path)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    OnlineSVM().save(path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        train(OnlineSVM(), stream(3)).save(path)
    assert OnlineSVM.load(path).weights == {}
    assert list(path.parent.iterdir()) == [path]
