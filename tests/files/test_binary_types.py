"""The types that Parquet and Avro have and JSON lacks."""

import datetime
import io
import uuid
from decimal import Decimal

import fastavro
import pyarrow as pa
import pytest

from streamsvm.errors import StreamsvmError
from streamsvm_adapters import read
from tests.files.samples import LINEAR, as_avro, as_jsonl, as_parquet, learn, records

ID = uuid.UUID(int=2**100)


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_text_in_any_encoding(encoding, replayed):
    rows, how = records(), {"use_dictionary": False, "column_encoding": {"colour": encoding}}
    expected = replayed("a.jsonl", as_jsonl(rows)).model
    assert replayed("a.parquet", as_parquet(rows, **how)).model == expected


@pytest.mark.parametrize(
    ("array", "features"),
    [
        (pa.array([ID.bytes], pa.uuid()), {"a": str(ID)}),
        (pa.array([b"text"]), {"a": "text"}),
        (pa.array([b"FR"], pa.binary(2)), {"a": "FR"}),
        (pa.array(["text"], pa.large_string()), {"a": "text"}),
        (pa.array(["text"], pa.string_view()), {"a": "text"}),
        (pa.array([b"text"], pa.binary_view()), {"a": "text"}),
        (pa.array(['{"b": 1}'], pa.json_()), {"a": '{"b": 1}'}),
        (pa.array([1.5], pa.float16()), {"a": 1.5}),
        (pa.array([2**64 - 1], pa.uint64()), {"a": 2.0**64}),
        (pa.array([Decimal(12)], pa.decimal128(5, 0)), {"a": 12}),
        (pa.array([Decimal("1.25")], pa.decimal32(5, 2)), {"a": 1.25}),
        (pa.array([Decimal("1.25")], pa.decimal256(50, 2)), {"a": 1.25}),
        (pa.array([7]).dictionary_encode(), {"a": 7}),
        (pa.array([[1, 2]], pa.list_(pa.int8(), 2)), {"a.0": 1, "a.1": 2}),
        (pa.array([[1, 2]], pa.list_view(pa.int8())), {"a.0": 1, "a.1": 2}),
        (pa.array([[Decimal("1.5")]]), {"a.0": 1.5}),
        (pa.array([[{"b": b"x"}]]), {"a.0.b": "x"}),
        (pa.array([[(7, 1.5)]], pa.map_(pa.int32(), pa.float64())), {"a.7": 1.5}),
        (pa.ListArray.from_arrays([0, 1], pa.array([ID.bytes], pa.uuid())), {f"a={ID}": 1}),
        (pa.StructArray.from_arrays([pa.array([ID.bytes], pa.uuid())], ["b"]), {"a.b": str(ID)}),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_whatever_pyarrow_reads(array, features, save):
    path = save("a.parquet", as_parquet(pa.table({"a": array, "label": [1]})))
    assert list(read(path)) == [(features, 1)]


@pytest.mark.parametrize("blob", [b"\xff\xd8", [b"\xff\xd8"]])
def test_a_column_that_cannot_be_a_feature_is_left_out_with_one_notice(blob, save, caplog):
    rows = [{"image": blob, "a": n, "label": n % 2} for n in range(120)]
    outcome = learn(save("a.parquet", as_parquet(rows)), kernel="linear")
    assert (outcome.run.samples, list(outcome.run.model.weights)) == (120, ["a"])
    assert caplog.text.count("'image'") == caplog.text.count("is left out") == 1


def test_sparks_vectors_give_the_model_of_the_same_rows_as_libsvm(replayed):
    rows, lines = [], []
    for n, row in enumerate(records()):
        sparse = {"type": 0, "size": 9, "indices": [n % 3, 7], "values": [1.0, row["amount"]]}
        dense = {"type": 1, "size": None, "indices": None, "values": [row["amount"], 2.0]}
        vector = sparse if n % 4 else dense
        rows.append({"features": vector, "label": row["label"]})
        entries = zip(vector["indices"] or [0, 1], vector["values"], strict=True)
        lines.append(f"{row['label']} {' '.join(f'{i}:{value}' for i, value in entries)}\n")
    expected = replayed("a.svm", "".join(lines), **LINEAR).scores
    assert replayed("a.parquet", as_parquet(rows), **LINEAR).scores == expected
    assert replayed("a.jsonl", as_jsonl(rows), **LINEAR).scores == expected
    assert replayed("a.parquet", as_parquet(rows), features="features", **LINEAR).scores == expected


def test_avro_logical_types_are_read_as_json_would_spell_them(replayed):
    decimal = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
    types = {
        "price": ["null", decimal],
        "at": {"type": "long", "logicalType": "timestamp-millis"},
        "key": {"type": "string", "logicalType": "uuid"},
        "size": {"type": "enum", "name": "Size", "symbols": ["S", "L"]},
        "tags": {"type": "array", "items": "string"},
        "paid": {**decimal, "type": "fixed", "name": "Money", "size": 4},
        "owed": "Money",
        "label": "boolean",
    }
    at = datetime.datetime(2024, 5, 6, 7, tzinfo=datetime.UTC)
    rows = [
        {"price": Decimal("0.07"), "at": at, "key": ID, "size": "S", "tags": ["x"], "label": True},
        {"price": None, "at": at, "key": ID, "size": "L", "tags": [], "label": False},
    ]
    money = {"paid": Decimal("1.25"), "owed": Decimal("2.50")}
    rows = [row | money for row in rows]
    as_json = [
        row
        | {"price": row["price"] and 0.07, "at": at.isoformat(), "key": str(ID)}
        | {"paid": 1.25, "owed": 2.5}
        for row in rows
    ]
    expected = replayed("a.jsonl", as_jsonl(as_json)).model
    for codec in ("null", "deflate", "snappy", "zstandard", "bzip2", "xz"):
        assert replayed("a.avro", as_avro(rows, types, codec=codec)).model == expected


def test_avro_that_nests_without_end_is_an_error_and_no_crash(save):
    types = {"next": ["null", "Row"]}
    assert len(list(read(save("a.avro", as_avro([{"next": {"next": None}}], types))))) == 1
    empty = as_avro([{"next": None}], types)
    header, mark = empty[: empty.index(b"sixteen letters!") + 16], empty[-16:]
    deep = b"\x02" * 2**20 + b"\0"
    block = io.BytesIO()
    for count in (1, len(deep)):
        fastavro.schemaless_writer(block, "long", count)
    with pytest.raises(StreamsvmError, match="not a sound Avro file"):
        learn(save("b.avro", header + block.getvalue() + deep + mark))


def test_avro_that_is_cut_short_is_an_error(save):
    with pytest.raises(StreamsvmError, match=r"a\.avro is not a sound Avro file"):
        learn(save("a.avro", as_avro(records())[:-20]))
