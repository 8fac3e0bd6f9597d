"""Asking for an answer first, which spares `learn_one` some work, must change nothing."""

import json
from decimal import Decimal

import numpy as np
import pytest

from streamsvm import MulticlassSVM, OnlineSVM, RecordError
from tests.library.support import hits, matrix, messy, state, train


@pytest.mark.parametrize("model_type", [OnlineSVM, MulticlassSVM])
def test_a_model_that_answers_first_learns_the_same(model_type):
    samples, asked = list(messy(3000)), model_type()
    hits(asked, samples)
    assert state(asked) == state(train(model_type(), samples))


def refuse(model, x):
    with pytest.raises(RecordError):
        model.predict_one({"amount": 1e300})


def rename(model, x):
    x["other"] = x.pop("flag")


@pytest.mark.parametrize(
    "between",
    [
        lambda model, x: x.update(amount=x["amount"] + 500),
        lambda model, x: x.update(colour="pink"),
        lambda model, x: x.update(more=1.0),
        lambda model, x: x.pop("flag"),
        rename,
        lambda model, x: model.learn_one(x, True),
        lambda model, x: model.learn_many([{"amount": 3.0}], [False]),
        lambda model, x: model.predict_one({"amount": 3.0}),
        lambda model, x: model.predict_many([{"amount": 3.0}]),
        refuse,
    ],
)
def test_what_happens_between_the_answer_and_the_label_counts(between):
    asked, unasked = OnlineSVM(), OnlineSVM()
    for x, y in messy(100):
        copy = dict(x)
        asked.predict_one(x)
        between(asked, x)
        asked.learn_one(x, y)
        between(unasked, copy)
        unasked.learn_one(copy, y)
    assert state(asked) == state(unasked)


def test_numbers_of_other_types_are_learned_alike():
    samples = [({"a": Decimal(k % 7), "b": np.float32(k % 3)}, k % 7 > 3) for k in range(100)]
    asked = OnlineSVM()
    hits(asked, samples)
    assert state(asked) == state(train(OnlineSVM(), samples))


def test_thousands_of_names_keep_their_slots_in_fresh_dicts():
    X, y = matrix(2000, features=8)
    columns = np.random.default_rng(0).integers(5000, size=X.shape)
    rows = [{f"f{j}": v for j, v in zip(*row, strict=True)} for row in zip(columns, X, strict=True)]
    one_by_one, at_once = OnlineSVM(), OnlineSVM()
    hits(one_by_one, zip(json.loads(json.dumps(rows)), y.tolist(), strict=True))
    at_once.learn_many(rows, y)
    assert state(one_by_one) == state(at_once)
