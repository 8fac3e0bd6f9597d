"""From bytes to records: types, envelopes, keys and bad input. None needs a broker."""

import base64
import datetime
import json
import uuid
from contextlib import suppress
from decimal import Decimal
from io import BytesIO

import fastavro
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamsvm.errors import RecordError
from streamsvm.settings import Rules
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.schemas import GIVEN, SchemaText
from streamsvm_adapters.registry.file import read_schema
from tests.streaming import formats
from tests.streaming.formats import as_json, avro_schema, in_connects_envelope, payments
from tests.streaming.kit import replayed
from tests.support import streamsvm

NOON = datetime.datetime(2026, 3, 1, 12, 0, 1, 500_000, datetime.UTC)
NOON_TEXT, NOON_MICROS = "2026-03-01T12:00:01.500000+00:00", int(NOON.timestamp() * 10**6)


def decoded(value, schema=None, key=None, **rules):
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    decoder = Decoder(Rules.of(rules), {GIVEN: schema} if schema else {}, "")
    return decoder.record(Message("t", 0, 0, 0, key, value))


def avro(kind, value):
    text, stream = avro_schema({"x": kind}), BytesIO()
    fastavro.schemaless_writer(stream, json.loads(text), {"x": value})
    return stream.getvalue(), SchemaText("AVRO", text)


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


CENTS = logical("bytes", "decimal", precision=30, scale=2)
VARIABLE = json.loads(
    avro_schema({"scale": "int", "value": "bytes"}, "io.debezium.data.VariableScaleDecimal")
)


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [
        (CENTS, Decimal("-12.34"), -12.34),
        (CENTS | {"scale": 0}, Decimal(2**70 + 1), 2**70 + 1),
        (logical("fixed", "decimal", name="F", size=4, precision=8, scale=1), Decimal("0.5"), 0.5),
        (["null", CENTS], None, None),
        (["null", "string", CENTS], Decimal("1.25"), 1.25),
        ({"type": "array", "items": CENTS}, [Decimal("1.25")], [1.25]),
        ({"type": "map", "values": CENTS}, {"a": Decimal("1.25")}, {"a": 1.25}),
        (logical("long", "timestamp-micros"), NOON, NOON_TEXT),
        (logical("long", "timestamp-nanos"), NOON_MICROS * 1000, NOON_TEXT),
        (logical("int", "date"), NOON.date(), "2026-03-01"),
        (logical("int", "time-millis"), datetime.time(3, 4), "03:04:00"),
        (logical("string", "uuid"), uuid.UUID(int=1), str(uuid.UUID(int=1))),
        (
            {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"},
            NOON_MICROS,
            NOON_TEXT,
        ),
        ({"type": "long", "connect.name": "io.debezium.time.Timestamp"}, 2**63 - 1, None),
        (["null", VARIABLE], {"scale": 3, "value": b"\xfb\x2e"}, -1.234),
        ("bytes", b"\xff", None),
    ],
)
def test_avros_types(kind, written, read):
    assert decoded(*avro(kind, written)) == {"x": read}


def test_an_avro_union_of_records_at_the_top():
    kinds = [json.loads(avro_schema({name: "int"}, name.upper())) for name in "ab"]
    assert decoded(b"\2\6", SchemaText("AVRO", json.dumps(kinds))) == {"b": 3}


def test_avro_that_nests_or_repeats_without_end_is_refused():
    chain = SchemaText("AVRO", avro_schema({"next": ["null", "Link"]}, "Link"))
    assert decoded(b"\2\0", chain) == {"next": {"next": None}}
    with pytest.raises(RecordError, match="RecursionError"):
        decoded(b"\2" * 1_000_000 + b"\0", chain)
    nothings = SchemaText("AVRO", avro_schema({"x": {"type": "array", "items": "null"}}))
    with pytest.raises(RecordError, match="hold nothing"):
        decoded(b"\xfe" + b"\xff" * 7 + b"\1\0", nothings)


@pytest.fixture(scope="module")
def protobuf(tmp_path_factory):
    source = """
        syntax = "proto3";
        import "google/protobuf/duration.proto";
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";
        message All {
          enum Colour { RED = 0; BLUE = 1; }
          int64 count = 1;
          bool label = 2;
          optional bool checked = 3;
          Colour colour = 4;
          oneof paid { string card = 5; double cash = 6; }
          map<string, double> scores = 7;
          bytes photo = 8;
          google.protobuf.Timestamp at = 9;
          google.protobuf.Duration took = 10;
          google.protobuf.DoubleValue tip = 11;
          google.protobuf.Struct extra = 12;
          repeated All parts = 13;
        }
    """
    file = formats.compiled(tmp_path_factory.mktemp("proto"), {"a.proto": source}, "a.proto")
    return formats.message_class(file, "All"), read_schema(str(file))


def test_protobuf_keeps_zeros_and_tells_what_is_not_set(protobuf):
    kind, schema = protobuf
    empty = decoded(b"", schema)
    assert {name: value for name, value in empty.items() if value is not None} == {
        "count": 0,
        "label": False,
        "colour": "RED",
        "scores": {},
        "parts": [],
    }
    scores = dict.fromkeys("zebra", 1.0)
    full = kind(
        count=2**60,
        checked=False,
        colour=7,
        cash=0,
        scores=scores,
        photo=b"\xff",
        at=NOON,
        took=datetime.timedelta(seconds=1.5),
        tip={"value": 0},
        extra={"a": [1]},
        parts=[kind()],
    )
    record = decoded(full.SerializeToString(), schema)
    assert record == {
        "count": 2**60,
        "label": False,
        "checked": False,
        "colour": "unknown 7",
        "card": None,
        "cash": 0,
        "scores": scores,
        "photo": None,
        "at": NOON_TEXT,
        "took": 1.5,
        "tip": 0,
        "extra": {"a": [1]},
        "parts": [empty],
    }
    assert list(record["scores"]) == sorted(scores)


@given(st.binary(min_size=1, max_size=60))
def test_arbitrary_bytes_are_read_or_refused(protobuf, raw):
    payment = SchemaText("AVRO", avro_schema(formats.AVRO_FIELDS | {"shop": formats.SHOP}))
    for schema in (payment, protobuf[1]):
        with suppress(RecordError):
            assert isinstance(decoded(raw, schema, key=raw, id="@key"), dict)


def test_framed_avro_is_not_misread_with_a_schema_file():
    value, schema = avro("long", 7)
    with pytest.raises(RecordError, match="give --schema-registry instead"):
        decoded(b"\0\0\0\0\1" + value, schema)


@pytest.mark.parametrize(
    ("key", "path", "expected"),
    [
        (b"A-7", "@key", "A-7"),
        (b'"A-7"', "@key", "A-7"),
        ((7).to_bytes(8), "@key", 7),
        ((7).to_bytes(4), "@key", 7),
        (b"\xff\0", "@key", "ff00"),
        (b'{"id": 7}', "@key", 7),
        (b'{"schema": {"type": "struct", "fields": []}, "payload": {"id": 7}}', "@key", 7),
        (b'{"shop": 1, "id": 7}', "@key", '[["id",7],["shop",1]]'),
        (b'{"shop": 1, "id": 7}', "@key.id", 7),
        (None, "@key", None),
    ],
)
def test_the_id_in_a_key(key, path, expected):
    assert decoded({"a": 1}, key=key, id=path) == {"a": 1, path: expected}


def event(op, row):
    before, after = (row, None) if op == "d" else (None, row)
    return {"before": before, "after": after, "source": {"ts_ms": 5}, "op": op, "ts_ms": 9}


def test_a_change_event_within_connects_envelope():
    envelope = in_connects_envelope(payment := next(payments(2)))
    row = envelope["schema"] | {"field": "after"}
    schema = {"type": "struct", "fields": [row | {"field": "before"}, row]}
    change = {"schema": schema, "payload": event("u", envelope["payload"])}
    assert decoded(change) == as_json(payment)
    assert decoded(change, time="source.ts_ms") == as_json(payment) | {"source.ts_ms": 5}
    assert decoded({"schema": None, "payload": None}) is None


def test_connects_decimal_may_be_a_number_and_must_be_base64():
    envelope = in_connects_envelope(next(payments(2)))
    envelope["payload"]["amount"] = 1.5
    assert decoded(envelope)["amount"] == 1.5
    envelope["payload"]["amount"] = "1,5"
    with pytest.raises(RecordError, match="does not fit its Kafka Connect schema"):
        decoded(envelope)


@pytest.mark.parametrize(
    ("record", "rules"),
    [
        (event("c", {"a": 1}) | {"label": True}, {}),
        ({"op": "add", "after": 3}, {}),
        ({"op": ["c"], "after": 3}, {}),
        ({"schema": "v2", "payload": {"a": 1}}, {}),
        (event("c", {"fraud": 1}), {"label": "after.fraud"}),
        ({"schema": {"type": "struct"}, "payload": {"a": 1}}, {"features": "payload"}),
    ],
)
def test_what_only_resembles_an_envelope_or_is_looked_into_stays_whole(record, rules):
    assert decoded(record, **rules) == record


def test_files_of_envelopes_give_the_model_of_their_records(tmp_path):
    some = list(payments(200))
    rows = [{"amount": float(one["amount"]), "fraud": one["label"]} for one in some]
    plain = replayed(tmp_path / "plain", rows, "--label", "fraud")
    cents = {
        "type": "bytes",
        "name": "org.apache.kafka.connect.data.Decimal",
        "parameters": {"scale": "2"},
    }
    schema = {
        "type": "struct",
        "fields": [cents | {"field": "amount"}, {"field": "fraud", "type": "boolean"}],
    }
    amounts = (base64.b64encode(formats.unscaled(one["amount"])).decode() for one in some)
    connect = [
        {"schema": schema, "payload": row | {"amount": amount}}
        for row, amount in zip(rows, amounts, strict=True)
    ]
    assert replayed(tmp_path / "connect", connect, "--label", "fraud") == plain

    changes = [event("d", rows[0]), *(event("cur"[n % 3], row) for n, row in enumerate(rows))]
    *model, summary = replayed(tmp_path / "changes", changes, "--label", "fraud")
    assert tuple(model) == plain[:2]
    assert (summary.samples, summary.tombstones, summary.rejected) == (200, 1, 0)


def test_json_within_a_json_string_is_named(tmp_path):
    line = json.dumps(json.dumps({"amount": 1.5, "label": 1}))
    (tmp_path / "twice.jsonl").write_text(f"{line}\n" * 30)
    done = streamsvm("replay", tmp_path / "twice.jsonl")
    assert done.returncode == 1
    assert "encoded as JSON twice" in done.stderr
