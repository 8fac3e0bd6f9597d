"""`merge`, without Spark."""

import copy
import doctest
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamsvm import MulticlassSVM, OnlineSVM, StreamsvmError, merge, merging

PLAIN = {"adaptive": False, "learning_rate": 0.1, "power": 0}
VARIANTS = [
    {},
    {"average": False, "C": 0.1},
    {"class_weight": "balanced"},
    {"max_features": 4},
    {"kernel": "poly", "max_features": 1024},
    {"kernel": "rbf"},
    {"adaptive": False, "average": True, "l2": 1e-3},
    {"adaptive": False, "kernel": "rbf"},
]


def samples(count, seed, many=False):
    """Raw rows whose fields come in any order, so that no two models give them the same slots."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        a, b = random.normal(size=2)
        colour = ["red", "green", "blue"][random.integers(3)]
        score = a - b + (colour == "red")
        fields = [("a", 3 * a + 1), ("b", b / 2), ("colour", colour)]
        y = ("low", "mid", "high")[int(np.digitize(score, [-0.5, 1]))] if many else bool(score > 0)
        yield dict(fields[i] for i in random.permutation(3)), y


def taught(base, stream):
    model = copy.deepcopy(base)
    for x, y in stream:
        model.learn_one(x, y)
    return model


def accuracy(model, stream):
    return np.mean([model.predict_one(x) == y for x, y in stream])


def test_the_docstring_example():
    assert doctest.testmod(merging) == (0, 8)


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize("parameters", VARIANTS, ids=str)
class TestEveryVariant:
    @pytest.fixture
    def base(self, parameters, many):
        return taught((MulticlassSVM if many else OnlineSVM)(**parameters), samples(5, 0, many))

    def test_one_model_or_none_is_merged_to_itself(self, base, many):
        model = taught(base, samples(300, 1, many))
        assert pickle.dumps(merge(base, [model]).weights) == pickle.dumps(model.weights)
        assert merge(base, [base, model]).weights == model.weights
        assert merge(base, []).weights == base.weights

    def test_twins_answer_as_either_does(self, base, many):
        model = taught(base, samples(300, 1, many))
        merged = merge(base, [model, model])
        for x, _ in samples(20, 2):
            assert merged.decision_one(x) == pytest.approx(model.decision_one(x), abs=1e-9)
            assert merged.predict_proba_one(x) == pytest.approx(model.predict_proba_one(x))

    def test_it_is_as_good_as_its_parts_and_goes_on(self, base, many, tmp_path):
        parts = [taught(base, samples(600, seed, many)) for seed in (1, 2, 3)]
        before = [model.weights for model in (base, *parts)]
        merged = merge(base, parts)
        held_out = list(samples(1000, 9, many))
        usual = np.mean([accuracy(part, held_out) for part in parts])
        assert accuracy(merged, held_out) > usual - 0.01

        merged.save(tmp_path / "model")
        loaded = type(base).load(tmp_path / "model")
        for x, y in samples(300, 4, many):
            merged.learn_one(x | {"new": 1}, y)
            loaded.learn_one(x | {"new": 1}, y)
        assert loaded.weights == merged.weights
        assert accuracy(merged, held_out) > usual - 0.06
        assert [model.weights for model in (base, *parts)] == before


@settings(max_examples=30)
@given(st.integers(0, 30), st.lists(st.integers(0, 30), max_size=5))
def test_the_base_counts_once(first, sizes):
    base = taught(MulticlassSVM(), samples(first, 0, True))
    streams = [list(samples(size, 1 + seed, True)) for seed, size in enumerate(sizes)]
    merged = merge(base, [taught(base, stream) for stream in streams])._learner
    single = taught(base, [sample for stream in streams for sample in stream])._learner
    assert merged.step.t == merged.labels.total == merged.scaler.rows == first + sum(sizes)
    counts = [
        dict(zip(one.labels.classes, one.labels.counts, strict=False)) for one in (merged, single)
    ]
    assert counts[0] == counts[1]
    assert merged.encoder.vocabulary.names == single.encoder.vocabulary.names


def test_plain_weights_by_hand():
    base = taught(OnlineSVM(**PLAIN), [({"old": 1}, True)])
    one = taught(base, [({"both": 1, "rare": 2}, True)])
    three = taught(base, [({"both": 1}, False)] * 3)
    merged = merge(base, [one, three])
    assert merged.weights == pytest.approx({"old": 0.1, "rare": 0.2, "both": (0.1 - 3 * 0.3) / 4})
    assert merged.intercept == pytest.approx((0.2 - 3 * 0.2) / 4)


def test_what_one_part_alone_has_met_is_not_watered_down():
    base = OnlineSVM()
    common = [taught(base, samples(500, seed)) for seed in range(7)]
    tagged = [
        (x | {"vip": "yes"}, True) if i % 5 else (x, y) for i, (x, y) in enumerate(samples(500, 7))
    ]
    special = taught(base, tagged)
    merged = merge(base, [*common, special])
    assert merged.weights["vip=yes"] == pytest.approx(special.weights["vip=yes"], rel=0.1)


def test_parts_with_different_centres_agree_in_raw_units():
    def region(middle, seed, count=4000):
        random = np.random.default_rng(seed)
        rows = random.normal([1000 + middle, 0], [1, 1], (count, 2))
        return [({"a": a, "b": b}, bool(a - 1000 + b > 0)) for a, b in rows]

    base = OnlineSVM()
    parts = [taught(base, region(-1, 0)), taught(base, region(1, 1, 8000))]
    assert accuracy(merge(base, parts), region(0, 2)) > 0.97


def test_a_part_that_saw_one_absurd_value_does_no_harm():
    base = OnlineSVM()
    good = taught(base, samples(2000, 0))
    for absurd in (1e-90, 1e90):
        merged = merge(base, [taught(base, [({"a": absurd}, True)]), good])
        assert accuracy(merged, samples(500, 1)) > accuracy(good, samples(500, 1)) - 0.01


def test_classes_that_no_part_knows_all_of():
    sounds = {"dog": "woof", "cat": "meow", "cow": "moo", ("a", 1): "beep"}
    base, animals = MulticlassSVM(), list(sounds)
    parts = [
        taught(base, [({"sound": sounds[y]}, y) for y in pair] * 10)
        for pair in (animals[:2], animals[2:], animals[2:0:-1])
    ]
    merged = merge(base, parts)
    assert {y: merged.predict_one({"sound": sounds[y]}) for y in sounds} == {y: y for y in sounds}


def test_names_past_the_cap_keep_their_weights_in_the_hashed_table():
    base = OnlineSVM(max_features=64)
    streams = [[({f"{side}{i}": 1}, i % 2 == 0) for i in range(40)] * 5 for side in "lr"]
    merged = merge(base, [taught(base, stream) for stream in streams])
    assert len(merged.weights) == 64
    assert (
        accuracy(merged, [(x, y) for x, y in streams[1] if not x.keys() <= merged.weights.keys()])
        > 0.8
    )


def test_the_spelling_of_the_labels_comes_from_the_part_that_has_one():
    base = OnlineSVM()
    merged = merge(base, [taught(base, [({"a": 1}, 1)]), taught(base, [({"b": 1}, -1)])])
    assert merged.classes == [-1, 1]
    assert merged.predict_one({"b": 1}) == -1


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (({"a": 1}, 0), ({"a": 1}, -1), r"labels are \[0, 1\] in one model and \[-1, 1\]"),
    ],
)
def test_parts_that_disagree_are_refused(one, other, reason):
    base = OnlineSVM()
    with pytest.raises(StreamsvmError, match=reason):
        merge(base, [taught(base, [one]), taught(base, [other])])


@pytest.mark.parametrize(
    ("stranger", "reason"),
    [
        (MulticlassSVM(), "only one of them is a MulticlassSVM"),
        (OnlineSVM(C=1), "its C is 1.0, not None"),
        (OnlineSVM(), "fewer samples"),
        (taught(OnlineSVM(), [({"b": 1}, False)]), "first features"),
        (taught(OnlineSVM(), [({"a": 1}, -1)]), "first classes"),
    ],
)
def test_a_model_that_did_not_start_from_the_base_is_refused(stranger, reason):
    base = taught(OnlineSVM(), [({"a": 1}, False)])
    with pytest.raises(StreamsvmError, match=f"model 1 did not start from the base: .*{reason}"):
        merge(base, [base, stranger])


@pytest.mark.parametrize("count", [2, 8, 32])
def test_parts_of_a_generated_stream_come_within_half_a_point_of_one_learner(count):
    random = np.random.default_rng(0)
    z = random.normal(size=(250_000, 20))
    y = z @ random.normal(size=20) + random.normal(size=len(z)) > 1
    X = z * 10.0 ** random.uniform(-3, 3, 20) + random.normal(size=20) * 100
    base = OnlineSVM()

    def held_out_accuracy(parts):
        models = [copy.deepcopy(base) for _ in range(parts)]
        for model, rows in zip(models, np.split(np.arange(200_000), parts), strict=True):
            model.learn_many(X[rows], y[rows])
        return np.mean(merge(base, models).predict_many(X[200_000:]) == y[200_000:])

    assert held_out_accuracy(count) > held_out_accuracy(1) - 0.005 > 0.9


def test_a_field_of_words_in_one_part_and_of_numbers_in_another_has_both():
    base = OnlineSVM()
    parts = [taught(base, [({"a": value}, True)]) for value in ("x", 1.0)]
    assert set(merge(base, parts).weights) == {"a=x", "a"}
