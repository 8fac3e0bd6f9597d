"""A migration brings all that today's code stores. See also tests/released."""

import pickle
from pathlib import Path

import pytest

from streamsvm import OnlineSVM, StateError
from streamsvm.run.resuming import StateFolder
from streamsvm.store import file, migrations
from streamsvm.store.parts import snapshot
from streamsvm.svm import revive

FORMAT_1 = Path(__file__).with_name("format1")


def names(stored, prefix=""):
    """The dotted names in a state, down to the dicts whose keys are the user's."""
    if isinstance(stored, list) and stored and prefix.endswith("weights."):
        return names(stored[0], prefix)
    if not isinstance(stored, dict) or prefix.endswith(("declared.", "words.", "positions.")):
        return {prefix}
    return {name for key, value in stored.items() for name in names(value, f"{prefix}{key}.")}


@pytest.mark.parametrize("name", ["default", "plain", "rbf", "multiclass"])
def test_a_migrated_model_has_the_names_that_are_stored_today(name):
    migrated = file.read(FORMAT_1 / f"{name}.svm")["model"]
    expected = names(migrated)
    assert names(revive(migrated).__getstate__()) == expected


def test_a_migrated_run_has_the_names_that_are_stored_today():
    migrated = file.read(FORMAT_1 / "checkpoint")
    assert names(snapshot(StateFolder(FORMAT_1).load())) == names(migrated["run"])


def test_an_old_model_goes_on_reading_values_as_it_did():
    model = OnlineSVM.load(FORMAT_1 / "default.svm")
    before = set(model.weights)
    assert model.decision_one({"colour": "RED"}) == model.decision_one({})
    assert model.decision_one({"colour": "red"}) != model.decision_one({})
    model = pickle.loads(pickle.dumps(model))
    for colour in ("RED", "NA"):
        model.learn_one({"colour": colour, "at": "2024-05-06"}, model.classes[1])
    assert set(model.weights) - before == {"colour=RED"}


def test_a_parameter_that_a_migration_forgot_never_takes_its_default():
    state = OnlineSVM().__getstate__()
    del state["parameters"]["kernel"]
    with pytest.raises(KeyError, match="kernel"):
        OnlineSVM.from_state(state)


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(migrations, "FORMAT", migrations.FORMAT + 1)
        pickled = pickle.dumps(OnlineSVM())
    with pytest.raises(StateError, match="upgrade streamsvm"):
        pickle.loads(pickled)
