"""One rule for fields: a number is `field`, a word is `field=word`, and each value stands alone."""

import datetime
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from river import stream

from streamsvm import OnlineSVM, RecordError, SettingsError, replay
from streamsvm.features.texts import TokenizedTexts
from streamsvm.protocols import Batch, Records
from streamsvm.records.columns import CodedTexts, Numbers, Texts, Values
from streamsvm.records.rows import Table
from streamsvm.records.values import interpret
from tests.library.support import new_run, run_state, send, state, train


def amounts(count):
    random = np.random.default_rng(0)
    return [{"amount": a, "label": a > 50} for a in random.uniform(0, 100, count).tolist()]


@pytest.mark.parametrize("place", [0, 1, 1500])
def test_a_word_among_numbers_loses_no_record(place, caplog):
    records = amounts(2000)
    records[place]["amount"] = "unknown"
    run = new_run()
    send(run, *records[:1600])
    send(run, *records[1600:], {"other": 1, "label": True})
    summary = run.summary()
    assert (summary.samples, summary.rejected, summary.stray_words) == (2001, 0, 1)
    assert [run.model.predict_one({"amount": a}) for a in (40, 60)] == [False, True]
    assert "amount=unknown" in run.model.weights
    assert run.view.kinds() == {"amount": "mixed", "other": "number"}
    assert caplog.text.count("'amount' holds both numbers and words") == 1


def test_a_number_in_a_field_of_words_is_no_cause_for_a_notice(caplog):
    run = new_run()
    send(run, *({"text": f"word{n}", "label": n % 2} for n in range(300)))
    send(run, {"text": "645", "label": 1}, {"text": "more", "label": 0})
    assert (run.summary().samples, run.summary().stray_words, caplog.text) == (302, 0, "")


@pytest.mark.parametrize(
    ("declared", "names", "rejected"),
    [
        ({}, {"doors", "doors=5more"}, 0),
        ({"categorical": ["doors"]}, {"doors=2", "doors=3", "doors=5more"}, 0),
        ({"numeric": ["doors"]}, {"doors"}, 1),
    ],
)
def test_only_a_declared_kind_changes_what_a_value_means(declared, names, rejected):
    run = new_run(**declared)
    send(run, *({"doors": doors, "label": 1} for doors in (2, "3", "5more", "2")))
    assert (set(run.model.weights), run.summary().rejected) == (names, rejected)


def test_a_mixed_field_can_be_made_strict_but_not_a_category():
    model = train(OnlineSVM(), [({"a": 1}, True), ({"a": "none yet"}, False)])
    with pytest.raises(SettingsError, match="'a' cannot be category"):
        replay([({"a": 2}, True)], model, categorical=["a"])
    assert replay([({"a": 2}, True), ({"a": "x"}, True)], model, numeric=["a"]).rejected == 1


@pytest.mark.parametrize("code", ["68e12345", "1e99999", "7" * 120])
def test_a_code_that_would_overflow_is_a_word(code):
    assert interpret("id", code, None) == code


@pytest.mark.parametrize("text", ["inf", "-Infinity", "1e999", "2.5e+200"])
def test_a_number_past_the_limit_is_refused_in_a_record_but_is_a_word_from_a_program(text):
    assert list(send(new_run(), {"a": text, "label": 1}).errors) == [0]
    assert set(train(OnlineSVM(), [({"a": text}, True)]).weights) == {f"a={text}"}


def test_numbers_that_a_program_passes_as_text_are_numbers():
    rows = amounts(1000)
    text = "amount,label\n" + "".join(f"{row['amount']!r},{row['label']}\n" for row in rows)
    read = stream.iter_csv(io.StringIO(text), "label", converters={"label": "True".__eq__})
    numbers = [({"amount": row["amount"]}, row["label"]) for row in rows]
    assert state(train(OnlineSVM(), read)) == state(train(OnlineSVM(), numbers))


def test_a_whole_number_that_a_program_passes_as_text_is_also_a_category():
    zips = ["75001", "75002", "75003", "75004"] * 50
    model = train(OnlineSVM(), [({"zip": zip_}, zip_ in ("75001", "75003")) for zip_ in zips])
    assert [model.predict_one({"zip": zip_}) for zip_ in zips[:4]] == [True, False, True, False]
    assert {"zip", "zip=75001"} <= set(model.weights)


@pytest.mark.parametrize(
    "frame_of",
    [
        lambda shops: pd.DataFrame({"shop": pd.Categorical(shops)}),
        lambda shops: pl.DataFrame({"shop": pl.Series([*map(str, shops)], dtype=pl.Categorical)}),
    ],
)
def test_a_categorical_column_of_integers_is_a_category(frame_of):
    shops, model = [1, 2, 3] * 50, OnlineSVM()
    model.learn_many(frame_of(shops), [shop == 2 for shop in shops])
    assert set(model.weights) == {"shop=1", "shop=2", "shop=3"}
    assert list(model.predict_many(frame_of([1, 2, 3]))) == [False, True, False]
    assert model.predict_one({"shop": 2})


def test_a_refused_batch_declares_no_category():
    model = OnlineSVM()
    with pytest.raises(RecordError):
        model.learn_many(pd.DataFrame({"shop": pd.Categorical([1, 2])}), [True, "what"])
    assert state(model) == state(OnlineSVM())


@pytest.mark.parametrize(
    "span", [datetime.timedelta(minutes=2), pd.Timedelta(minutes=2), np.timedelta64(2, "m")]
)
def test_a_time_span_is_its_seconds(span):
    one, other = (train(OnlineSVM(), [({"wait": wait}, True)] * 2) for wait in (span, 120))
    assert state(one) == state(other)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_time_spans_is_one_of_numbers(library):
    spans, model = [datetime.timedelta(seconds=n) for n in (1, 100)] * 20, OnlineSVM()
    model.learn_many(library.DataFrame({"wait": spans}), [False, True] * 20)
    assert [model.predict_one({"wait": seconds}) for seconds in (1, 100)] == [False, True]


def test_endless_new_fields_among_rejected_records():
    """Each of these once cost a search through all the fields before it."""
    records = [
        {f"field{n}": "word", "of": {"a": 1} if n % 2 else 7, "label": "x" if n % 4 == 3 else 1}
        for n in range(80_000)
    ]
    run = new_run()
    run.process(Batch(Records(records)))
    assert (run.summary().samples, run.summary().rejected_by_reason) == (60_000, {"label": 20_000})


pieces = st.sampled_from(
    [
        *[
            "0",
            "1",
            "12",
            "2024",
            "05",
            ".",
            ",",
            "-",
            "+",
            "/",
            ":",
            "e",
            "E",
            "T",
            "Z",
            "_",
            "a",
            "x",
            "é",
            "٣",
            "€",
            "?",
            "NA",
            "inf",
            "true",
            "Infinity",
            "nan",
            "pm",
        ],
        *(" ", " ", "\t", "\u00a0", "May", "Mon", "2024-05-06", "07:08", "6 May 2024", "5/6/24"),
        *("Sep 6, 2024", "GMT", "1e5", "a b" * 40),
    ]
)
cells = st.lists(pieces, max_size=5).map("".join)


@settings(max_examples=300)
@given(st.lists(cells, min_size=1, max_size=30))
def test_the_quick_look_at_a_string_never_changes_its_meaning(texts):
    """A field's first value is read in full, and later ones take the short cuts."""
    known = new_run(adaptive=False, learning_rate=1e-9, power=0)
    send(known, {"t": "word", "label": 1})
    expected = dict(known.model.weights)
    for text in texts:
        if text.strip().lower() == "na":  # which is a word only among others
            continue
        alone = new_run(adaptive=False, learning_rate=1e-9, power=0)
        record = json.dumps({"t": text, "label": 1}).encode()
        assert send(known, record).errors.keys() == send(alone, record).errors.keys()
        for name, weight in alone.model.weights.items():
            expected[name.lower()] = expected.get(name.lower(), 0) + weight
        if abs(expected.get("t", 0)) > 1e-6:  # so large a weight ends the steps
            break
    found = {name.lower(): weight for name, weight in known.model.weights.items()}
    assert found == pytest.approx(expected, abs=1e-15)


@given(
    st.lists(cells, min_size=1, max_size=70),
    st.sampled_from([{}, {"categorical": ["t"]}, {"numeric": ["t"]}]),
)
def test_every_sort_of_column_gives_what_its_strings_do(texts, declared):
    offsets = np.cumsum([0, *(len(text.encode()) for text in texts)], dtype=np.int32)
    data, (distinct, codes) = "".join(texts).encode(), np.unique(texts, return_inverse=True)
    columns = [
        Values(texts),
        Values(distinct.tolist(), codes),
        Texts(offsets, data),
        TokenizedTexts("t", offsets, data),
        TokenizedTexts("another name", offsets, data),
        CodedTexts(Texts(offsets, data), np.array([texts.index(text) for text in texts])),
    ]
    states = set()
    for column in columns:
        run = new_run(max_features=30, **declared)
        batch = Batch(Table({"t": column, "label": Numbers(np.arange(len(texts)) % 2)}, len(texts)))
        for _ in range(3):
            run.process(batch)
        states.add(run_state(run))
    assert len(states) == 1
