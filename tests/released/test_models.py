"""Models that the release saved or pickled score as they did, and go on learning."""

import copy
import pickle

import pytest

import streamsvm
from tests.released import answers, samples
from tests.released.stored import (
    ACCURACY_ALLOWANCE,
    FORMAT_1,
    assert_includes,
    assert_same_counts,
    expected,
)

FILES = sorted(path for path in (FORMAT_1 / "models").iterdir() if path.suffix != ".json")


@pytest.fixture(params=FILES, ids=lambda path: path.name)
def path(request):
    return request.param


@pytest.fixture
def model(path):
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    class_name, _, _ = samples.MODELS[path.stem]
    return getattr(streamsvm, class_name).load(path)


@pytest.fixture
def rows(path):
    return samples.MODELS[path.stem][2]


@pytest.fixture
def released(path):
    return expected(f"models/{path.stem}")


def test_every_model_has_a_file():
    assert {path.stem for path in FILES} == set(samples.MODELS)


def test_it_answers_as_it_did(model, rows, released):
    assert_includes(answers.of_model(model, rows), released["opened"])


def test_it_keeps_the_parameters_that_it_was_trained_under(model, path):
    class_name, parameters, _ = samples.MODELS[path.stem]
    svm = model[class_name] if path.stem == "pipeline" else model
    wanted = {"kernel": "linear"} | parameters
    assert type(svm) is getattr(streamsvm, class_name)
    assert {name: getattr(svm, name) for name in wanted} == wanted


def test_it_answers_the_same_once_stored_anew(model, rows, released, path, tmp_path):
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model))]
    if path.stem != "pipeline":
        model.save(tmp_path / "anew.svm")
        copies.append(type(model).load(tmp_path / "anew.svm"))
    for again in copies:
        assert_includes(answers.of_model(again, rows), released["opened"])


def test_it_goes_on_learning(model, rows, released, path):
    summary = streamsvm.replay(rows(*samples.MORE), model).model_dump()
    later = answers.of_model(model, rows)
    assert_same_counts(_with_lists(summary), released["later"]["summary"])
    assert later["probabilities"] != released["opened"]["probabilities"]
    # Class weights trade accuracy for one class's recall, and how much depends on the step.
    allowance = ACCURACY_ALLOWANCE * (2 if "class_weight" in samples.MODELS[path.stem][1] else 1)
    assert later["accuracy"] >= released["later"]["accuracy"] - allowance


def _with_lists(summary):
    """JSON has made lists of the labels that were tuples."""
    classes = [list(one) if isinstance(one, tuple) else one for one in summary["classes"]]
    return summary | {"classes": classes}


def test_it_can_be_the_base_of_a_merge():
    base = streamsvm.OnlineSVM.load(FORMAT_1 / "models/default.svm")
    more = list(samples.payments(*samples.MORE))
    parts = [copy.deepcopy(base), copy.deepcopy(base)]
    for index, (x, y) in enumerate(more):
        parts[index % 2].learn_one(x, y)
    merged = streamsvm.merge(base, parts)
    assert answers.of_model(merged, samples.payments)["accuracy"] > 0.9
    assert streamsvm.replay(more[:1], merged).model_version == 601
