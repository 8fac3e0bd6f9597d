"""Life inside river."""

import doctest
import inspect

import pytest
from river import (
    checks,
    datasets,
    drift,
    ensemble,
    evaluate,
    feature_extraction,
    metrics,
    model_selection,
    multiclass,
    preprocessing,
)

from streamsvm import MulticlassSVM, OnlineSVM, replay, svm
from streamsvm.settings import Parameters
from tests.library.support import stream

MODELS = {
    "default": OnlineSVM(),
    "plain": OnlineSVM(adaptive=False, average=True, C=1.0),
    "rbf": OnlineSVM(kernel="rbf", n_components=16),
    "poly": OnlineSVM(kernel="poly"),
    "multiclass": MulticlassSVM(),
}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_estimator_check(model):
    assert not model._unit_test_skips()
    checks.check_estimator(model)


def test_the_docstrings_run():
    failed, attempted = doctest.testmod(svm)
    assert attempted
    assert not failed


def test_the_constructor_has_the_defaults_of_the_settings():
    signature = inspect.signature(OnlineSVM).parameters
    defaults = {name: parameter.default for name, parameter in signature.items()}
    assert defaults == Parameters().part(Parameters)


def accuracy(model, samples):
    return evaluate.progressive_val_score(samples, model, metrics.Accuracy()).get()


WRAPPED = {
    "alone": lambda: OnlineSVM(),
    "pipeline": lambda: preprocessing.StandardScaler() | OnlineSVM(adaptive=False),
    "bagging": lambda: ensemble.BaggingClassifier(OnlineSVM(), n_models=3, seed=1),
    "halving": lambda: model_selection.SuccessiveHalvingClassifier(
        [OnlineSVM(C=1e-6), OnlineSVM(C=1.0), OnlineSVM()], metrics.Accuracy(), budget=1000
    ),
}


@pytest.mark.parametrize("new", WRAPPED.values(), ids=WRAPPED)
def test_it_learns_inside(new):
    assert accuracy(new(), datasets.Phishing()) > 0.86


def test_one_versus_rest():
    assert accuracy(multiclass.OneVsRestClassifier(OnlineSVM()), datasets.ImageSegments()) > 0.8


def test_drift_retraining():
    samples = stream(4000, noise=0)
    samples[2000:] = [(x, not y) for x, y in samples[2000:]]
    stubborn = OnlineSVM(adaptive=False, power=1)
    retrained = drift.DriftRetrainingClassifier(stubborn.clone(), drift.binary.DDM())
    assert accuracy(retrained, samples) > accuracy(stubborn, samples) + 0.2


def test_a_pipeline_passes_the_weight_on():
    pipeline = preprocessing.MaxAbsScaler() | OnlineSVM(adaptive=False)
    pipeline.learn_one({"a": 4}, True, w=3)
    assert pipeline["OnlineSVM"].weights == {"a": 3}


@pytest.mark.parametrize("delay", [0, 30])
@pytest.mark.parametrize("new", [WRAPPED["alone"], WRAPPED["pipeline"]])
def test_replay_is_progressive_validation(new, delay):
    theirs = metrics.Accuracy()
    evaluate.progressive_val_score(datasets.Phishing(), new(), theirs, delay=delay + 1)
    ours = replay(datasets.Phishing(), new(), delay=delay).accuracy
    # With a delay, only `replay` can tell the model which scores were served.
    assert ours == pytest.approx(theirs.get(), abs=0.02 if delay else 1e-9)


def test_replay_takes_a_pipeline_on_raw_text():
    texts = [("win a prize", True), ("see you at lunch", False)] * 20
    assert replay(texts, feature_extraction.TFIDF() | OnlineSVM()).accuracy > 0.9
