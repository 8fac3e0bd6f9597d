"""The rules that turn a record into a sample."""

import json
import math
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamsvm import RecordError, SettingsError
from streamsvm.protocols import Batch
from streamsvm.records.batch import Head
from streamsvm.records.columns import Numbers, Values
from streamsvm.records.roles import parse_time
from streamsvm.records.rows import Records, Table
from streamsvm.records.values import MAX_DEPTH, MAX_FIELDS, MAX_RECORD_BYTES
from tests.library.support import messy, new_run, run_state, send, state


def features(record, **settings):
    """What the model makes of one record: a plain first step copies it into the weights."""
    run = new_run(adaptive=False, **settings)
    results = send(run, record | {"label": True})
    assert not results.errors
    return run.model.weights


def test_good_and_bad_messages():
    good = [{"a": 1, "label": True}, {"a": 2, "b": "x", "label": False}]
    run, clean = new_run(), new_run()
    results = send(run, good[0], b'{"x":', b"\xff\xfe", None, b"[]", good[1])
    send(clean, *good)
    summary = run.summary()
    assert (summary.samples, summary.rejected, summary.tombstones) == (2, 3, 1)
    assert list(results.errors) == [1, 2, 4]
    assert state(run.model) == state(clean.model)


@pytest.mark.parametrize(
    ("record", "settings", "expected"),
    [
        ({"a": {"b": {"c": 2}}, "v": [3, None, 4]}, {}, {"a.b.c": 2, "v.0": 3, "v.2": 4}),
        ({"tags": ["x", "y", "x"], "none": []}, {}, {"tags=x": 1, "tags=y": 1}),
        ({"a": " 1.5 ", "b": "TRUE", "c": "NA", "d": "2_0"}, {}, {"a": 1.5, "b": 1, "d=2_0": 1}),
        ({"x": {"a": 2}, "other": 5}, {"features": "x"}, {"a": 2}),
        ({"x": [2, 3]}, {"features": "x"}, {"x.0": 2, "x.1": 3}),
        ({"a": 2, "w": "3"}, {"weight": "w"}, {"a": 6}),
        ({"zip": 75001, "ids": [7]}, {"categorical": ["zip", "ids"]}, {"zip=75001": 1, "ids=7": 1}),
        ({"a": 1, "meta": {"b": 2}}, {"ignore": ["meta"]}, {"a": 1}),
        ({"at": "2024-05-06T07:08:09Z"}, {}, {"at.hour=7": 1, "at.weekday=Mon": 1}),
        ({"c": "e\u0301\u00a0\uff21"}, {}, {"c=é A": 1, "c=é": 1, "c=a": 1}),
        ({"a": math.nan, "b": 2}, {}, {"b": 2}),
    ],
)
def test_what_a_record_means(record, settings, expected):
    assert features(record, **settings) == expected


def test_a_nested_label_is_no_feature():
    run = new_run(label="outcome.paid")
    send(run, {"outcome": {"paid": "Yes", "days": 3}})
    assert list(run.model.weights) == ["outcome.days"]


@pytest.mark.parametrize("text", ["may", "1.2.3", "10.0.0.1", "10-19", "mon"])
def test_what_only_looks_like_a_date(text):
    assert features({"a": text}) == {f"a={text}": 1}


def test_a_stray_plain_value_does_not_shut_out_a_nested_field():
    good = {"of": {"n": 1}, "tags": ["a"], "label": 1}
    assert not send(new_run(), good, {"of": 7, "tags": 7, "label": 1}, good).errors


def nested(depth):
    return b'{"a":' * depth + b"1" + b"}" * depth


@pytest.mark.parametrize(
    "message",
    [
        nested(MAX_DEPTH + 1),
        nested(100_000),
        b'{"a":"' + b"x" * MAX_RECORD_BYTES + b'"}',
        json.dumps({"v": [0] * (MAX_FIELDS + 1)}).encode(),
        json.dumps({"n" * 2000: 1}).encode(),
    ],
    ids=["deep", "abyss", "long", "wide", "name"],
)
def test_limits(message):
    assert list(send(new_run(), message, nested(MAX_DEPTH)).errors) == [0]


@pytest.mark.parametrize(
    ("spelled", "answers"),
    [
        (["NO", "Yes"], ["no", "yes"]),
        (["False", "TRUE"], [False, True]),
        (["0", "1.0"], [0, 1]),
        (["-1", "+1"], [-1, 1]),
    ],
)
def test_labels_that_need_no_flag(spelled, answers):
    run = new_run()
    send(run, *({"a": 1, "label": label} for label in spelled * 2))
    assert run.summary().samples == 4
    assert repr(run.model.classes) == repr(answers)


def test_declared_labels_match_in_any_case_and_type():
    run = new_run(labels=("2", "Spam"))
    assert not send(run, *({"label": label} for label in (2, "2.0", " SPAM"))).errors
    assert run.summary().confusion == [[2, 0], [1, 0]]


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        ([{"a": 1, "Y": 1}], "The fields are 'a', 'Y'"),
        ([{"label": "ham"}, {"label": "ham"}, {"label": ">50K"}], "--labels 'ham,>50K'"),
        ([{"label": 1}, {"label": 1}, {"label": 2}] * 5, "--labels 1,2"),
        ([{"label": k} for k in (0, 1, 2)] * 5, "--multiclass"),
        ([{"label": k} for k in (-1, 0, 1)] * 5, "--multiclass"),
    ],
)
def test_labels_that_cannot_be_learned_get_advice(records, advice):
    with pytest.raises(SettingsError) as refusal:
        new_run().check(Head(Records(records)))
    assert advice in str(refusal.value)


def test_a_topic_that_teaches_nothing_is_diagnosed():
    run = new_run(label="lable")
    send(run, {"a": 1, "label": 1})
    assert "'lable'" in run.view.diagnosis()
    send(run, {"a": 1, "lable": 1})
    assert run.view.diagnosis() is None


@pytest.mark.parametrize("size", [1, 7, 400])
def test_tables_and_messages_agree_at_any_batch_size(size):
    records = [x | {"label": y} for x, y in messy(400)]
    reference, run = new_run(), new_run()
    send(reference, *records)
    for start in range(0, len(records), size):
        part = records[start : start + size]
        columns = {name: [record[name] for record in part] for name in records[0]}
        colours, codes = np.unique(columns["colour"], return_inverse=True)
        table = {name: Values(values) for name, values in columns.items()} | {
            "amount": Numbers(np.array(columns["amount"])),
            "tiny": Numbers(np.array(columns["tiny"], float)),
            "colour": Values(colours.tolist(), codes),
        }
        run.process(Batch(Table(table, len(part))))
    assert run_state(run) == run_state(reference)


@given(st.text(max_size=30))
def test_the_words_of_a_string(text):
    text = unicodedata.normalize("NFKC", f"x {text} y")
    words = {"".join(c.lower()[0] for c in word)[:100] for word in re.findall(r"\w+", text)}
    expected = {f"t={token}" for token in (*words, *[text] * (len(text) <= 100))}
    assert set(features({"t": text})) == expected


def test_predict_follows_the_rules_and_changes_nothing():
    run = new_run()
    send(run, *(x | {"label": y} for x, y in messy(100)))
    before = run_state(run)
    good, bad = run.view.predict(
        [{"amount": "1002000", "new": {"a": 1}, "label": 0}, {"amount": 1e300}]
    )
    assert good["score"] == run.model.decision_one({"amount": 1_002_000})
    assert isinstance(bad, RecordError)
    assert run_state(run) == before


@pytest.mark.parametrize(
    "value",
    [1_700_000_000, "1700000000000", 1.7e18, "2023-11-14T23:13:20+01:00", "2023-11-14 22:13:20"],
)
def test_times(value):
    assert parse_time(value) == pytest.approx(1.7e9)


@pytest.mark.parametrize("value", ["01/02/2024", "9999-12-31", math.inf, [1]])
def test_unclear_times_are_refused(value):
    with pytest.raises(RecordError):
        parse_time(value)


leaves = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8)
keys = st.sampled_from(["a", "b", "a.b", "label", "id", "t", "w"])
anything = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner))
options = [{}, {"multiclass": True, "weight": "w"}, {"id": "id", "time": "t", "features": "a"}]


@given(
    st.lists(st.dictionaries(keys, anything) | st.binary(), max_size=8), st.sampled_from(options)
)
def test_any_message_is_rejected_or_leaves_a_finite_model_that_can_be_saved(messages, settings):
    run = new_run(**settings)
    send(run, *messages)
    assert run.summary().records == len(messages)
    assert math.isfinite(run.summary().weight_norm)
    assert run_state(run)
