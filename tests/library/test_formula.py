"""The exported formula and `debug_one` account for the whole score."""

import json
import math
from decimal import Decimal

import numpy as np
import pytest
from scipy import sparse

from streamsvm import MulticlassSVM, OnlineSVM
from tests.library.support import train
from tests.test_docs import blocks


def scores(formula, record):
    """By the manual's scorer."""
    names = {}
    exec(blocks("docs/formula.md", "python")[0], names)
    return names["scores"](formula, record)


def payments(rows, seed=0):
    """A far tail, gaps, categories in any case and text. Fraud is rare, and is not linear."""
    random = np.random.default_rng(seed)
    for _ in range(rows):
        x = {
            "amount": random.lognormal(3, 1.5),
            "age": random.normal(40, 10) if random.random() < 0.95 else None,
            "country": str(random.choice(["FR", "fr", "DE", "New Zealand"])),
            "note": f"Gift for no{random.integers(9)}!",
            "is_new": bool(random.random() < 0.3),
        }
        yield x, x["amount"] > (100 if x["country"] == "DE" else 600) or not x["age"]


def graded(rows, seed=0):
    return [(x, f"{y} {x['is_new']}") for x, y in payments(rows, seed)]


def exported(model):
    return json.loads(json.dumps(model.formula(), allow_nan=False))


@pytest.mark.parametrize(
    "parameters",
    [{}, {"C": 1}, {"average": False}, {"kernel": "linear"}, {"adaptive": False}],
    ids=str,
)
@pytest.mark.parametrize("rows", [0, 150, 4000])
def test_the_manuals_scorer_gives_the_score_and_the_probability(rows, parameters):
    model = train(OnlineSVM(**parameters), payments(rows))
    formula = exported(model)
    assert formula["rules"] or parameters or rows < 4000
    for x in [{}, {"amount": 1e30}, *(x for x, _ in payments(60, seed=1))]:
        (score,) = scores(formula, x)
        assert score == pytest.approx(model.decision_one(x), rel=1e-9, abs=1e-9)
        stretches = np.diff(np.minimum(abs(score), [0, 0.3, 1, np.inf])) * np.sign(score)
        chance = (1 + math.tanh(stretches @ formula["slopes"][score > 0 :: 2] / 2)) / 2
        assert chance == pytest.approx(model.predict_proba_one(x)[True], abs=1e-9)


def test_with_many_classes():
    model = train(MulticlassSVM(), graded(4000))
    formula = exported(model)
    assert formula["rules"]
    for x, _ in graded(40, seed=1):
        by_class = dict(zip(formula["classes"], scores(formula, x), strict=True))
        assert by_class == pytest.approx(model.decision_one(x), abs=1e-9)


def test_with_zeros_left_out():
    X = np.random.default_rng(0).integers(-8, 9, size=(3000, 3)) * 1.0
    model = OnlineSVM()
    model.learn_many(sparse.csr_matrix(X), X[:, 0] * X[:, 1] > 0)
    formula = exported(model)
    found = [scores(formula, {k: v for k, v in enumerate(x) if v})[0] for x in X[:60].tolist()]
    assert found == pytest.approx(model.decision_many(X[:60]), abs=1e-9)


def test_what_cannot_be_exported_is_not_passed_off_as_whole():
    assert OnlineSVM(kernel="rbf").formula() is None
    assert not train(OnlineSVM(max_features=4), payments(50)).formula()["is_complete"]


@pytest.mark.parametrize("decimals", [2, 5, 10])
@pytest.mark.parametrize(("new", "draw"), [(OnlineSVM, payments), (MulticlassSVM, graded)])
def test_debug_one_adds_up_to_the_score_digit_for_digit(new, draw, decimals):
    model = train(new(), draw(3000))
    for x, _ in draw(10, seed=1):
        _, *terms, verdict = model.debug_one(x, decimals).splitlines()
        score, label = model.decision_one(x), model.predict_one(x)
        score = score[label] if new is MulticlassSVM else score
        assert verdict == f"Score {score:.{decimals}f}: {label!r}"
        assert sum(Decimal(term.split()[-1]) for term in terms) == Decimal(f"{score:.{decimals}f}")
        assert any(" & " in term for term in terms)
        for term in terms:  # so no term has been made to fit
            value, weight, contribution = map(float, term.split()[-3:])
            assert contribution == pytest.approx(value * weight, abs=10 * 10**-decimals)
