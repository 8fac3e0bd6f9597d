"""Raw rows and labels, as programs pass them."""

import math
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamsvm import MulticlassSVM, OnlineSVM, RecordError, replay
from streamsvm.kinds import Kind
from streamsvm.model import batches
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Values
from streamsvm.records.rows import Records, Sparse
from tests.library.support import hits, messy, state, stream, train


def test_raw_rows_need_no_preparation():
    assert hits(OnlineSVM(), messy(3000))[1000:].mean() > 0.96


def test_the_scale_of_a_feature_does_not_matter():
    samples = stream(2000)
    scales = [2.0**-200, 2.0**-20, 1, 2.0**20, 2.0**200]
    scaled = [({k: v * scales[k] for k, v in x.items()}, y) for x, y in samples]
    assert (hits(OnlineSVM(), samples) == hits(OnlineSVM(), scaled)).all()


def test_weights_are_in_the_users_units():
    model = train(OnlineSVM(kernel="linear"), messy(2000))
    x = {"amount": 1_000_500, "colour": "red", "tiny": 1e-9, "flag": True}
    w = model.weights
    score = w["amount"] * 1_000_500 + w["colour=red"] + w["tiny"] * 1e-9 + w["flag"]
    assert model.decision_one(x) == pytest.approx(score + model.intercept)
    assert model.heaviest(1)[0][0] == "amount"


def test_text_gives_its_category_and_each_word_once():
    model = OnlineSVM(adaptive=False)
    for _ in range(2):
        model.learn_one({"t": " Über, über 42! ", "c": "Never-married"}, True, w=0.01)
    assert set(model.weights) == {"t=Über, über 42!", "t=über", "t=42", "c=Never-married"}
    assert len(set(model.weights.values())) == 1


@pytest.mark.parametrize(
    "nothing",
    [None, math.nan, np.float32("nan"), pd.NA, pd.NaT, "", "N/A", np.datetime64("NaT")],
)
def test_a_missing_value_is_an_absent_feature(nothing):
    with_gaps = [(x | {"gap": nothing}, y) for x, y in stream(50)]
    assert train(OnlineSVM(), with_gaps).weights == train(OnlineSVM(), stream(50)).weights


@pytest.mark.parametrize("two", [2, np.int8(2), np.float32(2), np.float64(2), Decimal(2)])
def test_numbers_of_any_type(two):
    one, other = (train(OnlineSVM(), [(Counter(a=value), True)] * 2) for value in (two, 2.0))
    assert state(one) == state(other)


@pytest.mark.parametrize("bad", [math.inf, -math.inf, 1e300, 10**400, [1], {"a": 1}, b"x", 1j])
@pytest.mark.parametrize("name", ["amount", "unseen"])
def test_a_refused_value_changes_nothing(name, bad):
    model = train(OnlineSVM(), messy(50))
    before = state(model)
    with pytest.raises(RecordError, match=name):
        model.learn_one({"new": 1.0, "new_kind": "a b", "colour": "pink", name: bad}, True)
    assert state(model) == before


@pytest.mark.parametrize("absurd", [1e99, -1e30, 1e-300])
@pytest.mark.parametrize("place", [0, 1, 20, 6000])
def test_one_absurd_value_is_absorbed(place, absurd):
    samples = stream(9000, features=1, noise=0)
    samples[place] = ({0: absurd}, True)
    assert hits(OnlineSVM(), samples)[place + 1000 : place + 3000].mean() > 0.95


@pytest.mark.parametrize("change", [lambda v: v * 1e6, lambda v: v / 1e6, lambda v: v + 1e4])
def test_a_feature_may_change_its_units(change):
    samples = stream(14_000, features=1, noise=0)
    samples[10_000:] = [({0: change(x[0])}, y) for x, y in samples[10_000:]]
    assert hits(OnlineSVM(), samples)[-2000:].mean() > 0.95


def test_a_column_of_zeros_is_learned_once_it_wakes():
    model = train(OnlineSVM(), [(x | {"late": 0}, y) for x, y in stream(6000)])
    model.learn_one({"late": 5}, True)
    assert model.weights["late"] > 0


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_predicting_changes_nothing(kernel):
    model = train(OnlineSVM(kernel=kernel), messy(50))
    before = state(model)
    for method in (model.predict_one, model.predict_proba_one, model.decision_one, model.debug_one):
        method({"unseen": 3.0, "colour": "mauve", "kind": "new words"})
    assert state(model) == before


@pytest.mark.parametrize("weight", [-1, math.nan, math.inf, "heavy", None])
def test_a_wrong_sample_weight_is_refused(weight):
    with pytest.raises(RecordError, match="weight"):
        OnlineSVM().learn_one({"a": 1}, True, weight)


def test_one_absurd_sample_weight_does_not_mute_the_rest():
    model = OnlineSVM()
    model.learn_one({}, True, w=1e30)
    assert hits(model, stream(6000, noise=0))[-1000:].mean() > 0.95


def test_a_sample_of_weight_zero_changes_nothing():
    model = OnlineSVM()
    model.learn_one({"a": 1, "b": "c"}, -1, w=0)
    assert state(model) == state(OnlineSVM())


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(
    ("spelling", "labels"),
    [((0, 1), None), ((-1, 1), None), ((0.0, 1.0), None), (("ham", "spam"), ("ham", "spam"))],
)
def test_every_spelling_gives_the_same_model(spelling, labels, flipped):
    samples = [(x, y != flipped) for x, y in stream(200)]
    model, reference = OnlineSVM(labels=labels), OnlineSVM()
    summary = replay([(x, spelling[y]) for x, y in samples], model)
    assert summary.f1 == replay(samples, reference).f1
    assert model.weights == reference.weights
    assert {repr(model.predict_one(x)) for x, _ in samples} == set(map(repr, spelling))
    assert tuple(model.predict_proba_one({})) == spelling


@pytest.mark.parametrize("label", [2, -1, "spam", "no", "1", None, math.nan, [1]])
def test_a_third_label_is_refused(label):
    model = train(OnlineSVM(), [({"a": 1}, 1), ({"a": 2}, 0)])
    before = state(model)
    with pytest.raises(ValueError, match="label") as refusal:
        model.learn_one({"b": 1}, label)
    assert repr(label) in str(refusal.value)
    assert state(model) == before


values = st.one_of(st.none(), st.floats(), st.integers(), st.booleans(), st.text(max_size=12))


@given(
    st.lists(st.tuples(st.dictionaries(st.sampled_from("abc"), values), st.integers(0, 1))),
    st.sampled_from([OnlineSVM, MulticlassSVM]),
    st.sampled_from(["linear", "poly", "rbf"]),
    st.booleans(),
)
def test_any_rows_give_finite_probabilities_that_agree(samples, new, kernel, adaptive):
    model = new(kernel=kernel, adaptive=adaptive, max_features=4, n_components=8)
    for x, y in samples:
        before = state(model)
        try:
            model.learn_one(x, y)
        except RecordError:
            assert state(model) == before
        else:
            p = model.predict_proba_one(x)
            assert sum(p.values()) == pytest.approx(1)
            assert max(p, key=p.get) == model.predict_one(x)


def test_a_sparse_row_has_room_for_columns_that_each_give_two_features():
    names = [f"t{n}" for n in range(40)] + [f"x{n}" for n in range(20)]
    rows = Sparse(names, np.arange(4) * 60, np.tile(np.arange(60), 3), np.full(180, 1.7e9))
    models = OnlineSVM(), OnlineSVM()
    for model, shape in zip(models, (rows, Records([*map(rows.record, range(3))])), strict=True):
        model._learner.encoder.fields.declare(dict.fromkeys(names[:40], Kind.TIME))
        batches.learn(model._learner, Samples(shape, Values([True, False, True])), [])
    assert len(models[0].weights) == 100
    assert state(models[0]) == state(models[1])
