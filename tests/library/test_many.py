"""The batch methods learn and answer exactly as the loop does."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from streamsvm import MulticlassSVM, OnlineSVM, RecordError
from streamsvm.records.rows import NonZeros
from tests.library.support import matrix, messy, pairs, state, train


@pytest.mark.parametrize("parameters", [{}, {"adaptive": False, "l2": 0.01}, {"kernel": "poly"}])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame, np.ndarray.tolist])
@pytest.mark.parametrize("batch", [70, 6000])
def test_arrays(batch, form, parameters):
    X, y = matrix(6000, features=9)
    X[::7, 2] = X[:40, 0] = np.nan
    model = OnlineSVM(**parameters)
    for start in range(0, len(X), batch):
        model.learn_many(form(X[start : start + batch]), y[start : start + batch])
    assert state(model) == state(train(OnlineSVM(**parameters), pairs(X, y)))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_matrices(form):
    X, y = matrix(300, features=40)
    X[abs(X) < 1.5] = 0
    model = OnlineSVM()
    model.learn_many(form(X[:100]), y[:100])
    model.learn_many(form(X[100:]), y[100:])
    stored = [(NonZeros({k: v for k, v in x.items() if v}), label) for x, label in pairs(X, y)]
    assert state(model) == state(train(OnlineSVM(), stored))
    assert model.decision_many(form(X)).tolist() == [model.decision_one(x) for x, _ in stored]


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("new", [OnlineSVM, MulticlassSVM])
def test_frames_of_mixed_columns(new, library):
    samples = [(x, "yes" if y else "nay") for x, y in messy(300)]
    xs, ys = map(list, zip(*samples, strict=True))
    X, model = library.DataFrame(xs), new(labels=("nay", "yes"))
    model.learn_many(X, library.Series(ys))
    assert state(model) == state(train(model.clone(), samples))

    predictions, probabilities = model.predict_many(X), model.predict_proba_many(X)
    assert isinstance(predictions, library.Series)
    assert predictions.to_list() == [model.predict_one(x) for x in xs]
    assert probabilities["yes"].to_list() == [model.predict_proba_one(x)["yes"] for x in xs]


def test_answers_keep_the_index_of_pandas():
    X = pd.DataFrame({"a": [1.0, -1.0]}, index=["p", "q"])
    model = OnlineSVM()
    model.learn_many(X, [1, -1])
    assert model.predict_many(X).to_dict() == {"p": 1, "q": -1}
    assert list(model.decision_many(X).index) == ["p", "q"]


def test_sample_weights():
    X, y = matrix(50)
    weights, model, loop = np.arange(50) % 4, OnlineSVM(), OnlineSVM()
    model.learn_many(X, y, weights)
    for (x, label), w in zip(pairs(X, y), weights, strict=True):
        loop.learn_one(x, label, w)
    assert state(model) == state(loop)


@pytest.mark.parametrize("features", [5, 3000])
@pytest.mark.parametrize("fault", ["value", "label", "weight"])
def test_a_refused_row_undoes_its_batch(fault, features):
    model = OnlineSVM()
    model.learn_many(*matrix(10, features))
    before = state(model)
    X, y = matrix(10, features + 2)
    y, w = y.astype(int), np.ones(10)
    {"value": X, "label": y, "weight": w}[fault][7] = np.inf if fault == "value" else -5
    with pytest.raises(RecordError, match="row 7"):
        model.learn_many(X, y, w)
    assert state(model) == before


def test_lengths_must_agree():
    with pytest.raises(RecordError, match="3 rows, but y has 2"):
        OnlineSVM().learn_many(np.ones((3, 2)), [True, False])


def test_no_rows_and_no_classes():
    OnlineSVM().learn_many(np.ones((0, 2)), [])
    assert OnlineSVM().predict_proba_many(np.ones((0, 2))).shape == (0, 2)
    assert MulticlassSVM().predict_many(np.ones((2, 2))).tolist() == [None, None]
