"""The same samples give the same model, bit for bit, however they arrive."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pytest

from streamsvm import OnlineSVM, replay
from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm.records.schema import Schema
from streamsvm.settings import Rules
from streamsvm_adapters import arrow, read
from streamsvm_adapters.messages import recording
from streamsvm_adapters.messages.message import Message
from tests.files.samples import (
    FORMATS,
    as_csv,
    as_jsonl,
    as_parquet,
    learn,
    learn_messages,
    published,
    records,
    state,
)

ROWS = records(1500)


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet", "avro", "arff", "recording"])
def test_files_and_messages_agree(form, replayed):
    expected = state(learn_messages(as_jsonl(ROWS).splitlines()))
    assert replayed(f"day.{form}", FORMATS[form](ROWS)).model == expected


@pytest.mark.parametrize(
    "form", ["csv", "jsonl", "parquet", "avro", "arff", "recording", "libsvm", "vw"]
)
def test_a_published_file_gives_the_files_model(form, save):
    path = save(f"day.{form}", FORMATS[form](ROWS))
    assert state(learn_messages(value for _, value, _ in published(path))) == learn(path).model


@pytest.mark.parametrize("form", ["csv", "numbers.csv", "jsonl"])
def test_a_well_formed_file_is_read_in_bulk_throughout(form, save, only_in_bulk):
    assert learn(save(f"a.{form}", FORMATS[form](ROWS)), block_size=4096).run.samples == len(ROWS)


def test_records_among_their_late_labels_are_read_in_bulk(save, only_in_bulk):
    lines = []
    for n, row in enumerate(ROWS):
        features = {"id": n, "amount": row["amount"], "of": {"colour": row["colour"]}, "at": n}
        lines += [features, {"id": n, "label": row["label"], "at": n}]
    outcome = learn(save("a.jsonl", as_jsonl(lines)), block_size=4096, id="id", time="at")
    expected = learn_messages(as_jsonl(lines).splitlines(), id="id", time="at")
    assert (outcome.model, outcome.run.samples) == (state(expected), len(ROWS))


def test_json_fields_keep_each_records_order_and_may_come_and_go(replayed):
    rng = random.Random(0)
    rows = [dict(row) for row in ROWS]
    for n, row in enumerate(rows):
        if n > 1200:
            row["added"] = None if n > 1400 else rng.random()
        if n % 7 == 0:
            del row["visits"]
        if n % 400 == 0:
            rows[n] = dict(reversed(row.items()))
    outcome = replayed("a.jsonl", as_jsonl(rows))
    assert outcome.model == state(learn_messages(as_jsonl(rows).splitlines()))
    assert outcome.run.samples == len(rows)
    assert "added" in outcome.run.model.weights


def test_nested_records_agree_in_json_and_parquet(replayed):
    rows = [
        {
            "x": {
                "money": {"amount": r["amount"]},
                "pair": [r["visits"] + 0.5, 2.0],
                "tags": [r["colour"], "t"],
            },
            "w": 1 + r["visits"],
            "y": bool(r["label"]),
        }
        for r in ROWS[:300]
    ]
    rules = {"features": "x", "label": "y", "weight": "w"}
    expected = state(learn_messages(as_jsonl(rows).splitlines(), **rules))
    assert {"money.amount", "pair.0", "tags=red"} <= set(expected[1])
    assert replayed("a.jsonl", as_jsonl(rows), **rules).model == expected
    assert replayed("a.parquet", as_parquet(rows), **rules).model == expected


def test_nested_records_of_one_shape_go_the_quick_way(save, only_in_bulk):
    rows = [
        {"x": {"pair": [r["amount"], r["rate"]], "of": {"colour": r["colour"]}}, "y": r["label"]}
        for r in ROWS
    ]
    rules = {"features": "x", "label": "y"}
    expected = state(learn_messages(as_jsonl(rows).splitlines(), **rules))
    assert learn(save("a.jsonl", as_jsonl(rows)), block_size=4096, **rules).model == expected


@pytest.mark.parametrize("rules", [{}, {"ignore": ["pair"]}, {"categorical": ["pair", "of.n"]}])
def test_nested_records_that_change_shape(rules, replayed):
    rows = [{"pair": [r["amount"], 1], "of": {"n": r["visits"]}, "label": r["label"]} for r in ROWS]
    odd = [[], [1], [1, 2, 3], ["a", "b"], None, 7, {"0": 1}, {}]
    for n, value in enumerate(odd):
        rows[1100 + 40 * n]["pair"] = rows[1120 + 40 * n]["of"] = value
    expected = state(learn_messages(as_jsonl(rows).splitlines(), **rules))
    assert replayed("a.jsonl", as_jsonl(rows), **rules).model == expected


def test_parquet_types_are_read_as_json_would_spell_them(replayed):
    day = datetime.date(2024, 1, 31)
    table = pa.table(
        {
            "price": pa.array([Decimal("0.07"), None, Decimal("1234.57")]),
            "small": pa.array([1, None, 200], pa.uint8()),
            "half": pa.array([0.5, 1.5, None], pa.float32()),
            "flag": [True, None, False],
            "city": pa.array(["Oslo", None, "Rome"]).dictionary_encode(),
            "day": [day, day, None],
            "at": pa.array([1, 2, 3], pa.timestamp("ns", "UTC")),
            "extra": pa.array([[("k", 1.5)], [], None], pa.map_(pa.string(), pa.float64())),
            "nothing": pa.nulls(3),
            "__index_level_0__": [7, 8, 9],
            "label": [1, 0, 1],
        }
    )
    rows = [
        {
            "price": 0.07,
            "small": 1,
            "half": 0.5,
            "flag": True,
            "city": "Oslo",
            "day": "2024-01-31",
            "extra": {"k": 1.5},
            "label": 1,
        },
        {"half": 1.5, "day": "2024-01-31", "label": 0},
        {"price": 1234.57, "small": 200, "flag": False, "city": "Rome", "label": 1},
    ]
    rows = [row | {"at": "1970-01-01T00:00Z"} for row in rows]
    expected = state(learn_messages(as_jsonl(rows).splitlines(), time="at"))
    assert replayed("a.parquet", as_parquet(table), time="at").model == expected


def test_arrow_slices_and_large_ids_are_exact():
    batch = pa.record_batch({"id": [0, 2**62 + 1, None], "x": [0.0, None, 2.5]}).slice(1)
    table = arrow.table(batch, Schema(Rules(id="id")))
    assert [table.record(0), table.record(1)] == [{"id": 2**62 + 1}, {"x": 2.5}]


def test_a_recording_keeps_every_byte(save):
    sent = [
        (b"k", b'{"a": 1, "label": 1}', 5),
        (b"\xff", b"\xff\xfe", 6),
        (None, None, -1),
        (b"", b"\r\n", 8),
    ]
    lines = [
        recording.line(Message("t", 0, n, at, key, value))
        for n, (key, value, at) in enumerate(sent)
    ]
    assert published(save("a.jsonl", b"".join(lines))) == sent


def test_read_serves_replay_and_iteration(save):
    path = save("a.csv", "a;c;y\n1,5;red;yes\n;blue;no\n")
    assert [x for x, _ in read(path, label="y")] == [{"a": 1.5, "c": "red"}, {"c": "blue"}]
    stream = read(save("b.csv", as_csv(ROWS)), encoding="utf-8")
    assert replay(stream, OnlineSVM()).samples == replay(stream).samples == len(ROWS)
    with pytest.raises(SettingsError, match="encoding"):
        read(path, encoding="klingon")
    with pytest.raises(StreamsvmError, match="no such file"):
        replay(read(path.with_name("absent.csv")))
