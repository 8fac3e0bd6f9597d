"""Avro, Protobuf and JSON Schema on the real broker, with Confluent's own serializers."""

import base64
import json
import os
import ssl
import struct
from io import BytesIO

import fastavro
import pytest
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from scripts.broker import free_port
from scripts.registry import Registry
from tests.scaling.kit import require_spark
from tests.streaming import formats
from tests.streaming.formats import Writers, as_json, avro_schema, payments
from tests.streaming.kit import certificate, consume, json_lines, learned, replayed, samples
from tests.support import contents, streamsvm

PAYMENTS = list(payments(600))
RULES = ["--id", "order", "--time", "at"]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    state = tmp_path_factory.mktemp("expected") / "state"
    weights, _, summary = found = replayed(state, [as_json(one) for one in PAYMENTS], *RULES)
    assert (summary.samples, summary.rejected) == (600, 0)
    assert {"amount", "risk", "shop.tills", "tags=web", "age"} <= set(weights)
    return found


@pytest.fixture
def writers(registry, tmp_path):
    return Writers(registry, tmp_path)


@pytest.mark.parametrize("form", ["avro", "protobuf", "json_schema", "connect"])
def test_each_format_gives_the_model_of_json(
    form, topic, writers, registry, state, tmp_path, expected
):
    """So do its recordings, with no registry."""
    topic.send(getattr(writers, form)(PAYMENTS))
    flags = ["--schema-registry", registry.url]
    consumed, recorded = tmp_path / "consumed.jsonl", tmp_path / "recorded.jsonl"
    consume(topic, state, *flags, *RULES, "--record", consumed)
    assert streamsvm("record", *topic.flags(), *flags, "--out", recorded).returncode == 0
    registry.down = True
    assert learned(state) == expected
    for recording in (consumed, recorded):
        assert replayed(recording.with_suffix(""), recording, *RULES) == expected


@pytest.mark.parametrize("form", ["avro", "protobuf"])
def test_a_kill_and_a_registry_outage_change_nothing(
    form, topic, writers, registry, state, start, tmp_path, expected
):
    values, recording = getattr(writers, form)(PAYMENTS), tmp_path / "recording.jsonl"
    flags = ["--schema-registry", registry.url, "--record", recording, *RULES]
    topic.send(values[:100])
    first = start(topic, state, *flags, "--checkpoint-records", 100)
    first.has_saved(100)
    topic.send(values[100:150])
    first.has_read(150)
    first.kill()

    second = start(topic, state, *flags)
    second.has_read(150)
    registry.down = True
    topic.send(values[150:])  # the schema changes at 300
    second.says("schema registry.*trying again")
    second.becomes("cut_off")
    assert second.metric("records_total") <= 300
    assert "model_version" in second.get("/predict", b'{"amount": 1}')
    registry.down = False
    second.has_read(600)
    second.becomes("learning", "idle")
    second.stop()
    assert learned(state) == expected == replayed(tmp_path / "replayed", recording, *RULES)


@pytest.mark.parametrize("form", ["avro", "protobuf"])
def test_the_framing_may_be_in_a_header(form, new_topic, registry, state, tmp_path, expected):
    """`publish` puts it before the value."""
    topic, copy, recording = new_topic(), new_topic(), tmp_path / "recording.jsonl"
    writers = Writers(registry, tmp_path, in_headers=True)
    values = getattr(writers, form)(PAYMENTS)
    topic.send(values, lambda index, _: {"headers": [("other", b"x"), *writers.headers[index]]})
    flags = ["--schema-registry", registry.url]
    assert streamsvm("record", *topic.flags(), *flags, "--out", recording).returncode == 0
    assert streamsvm("publish", recording, *copy.flags()).returncode == 0
    consume(copy, tmp_path / "copy", *flags, *RULES)
    consume(topic, state, *flags, *RULES)
    assert learned(tmp_path / "copy") == expected
    assert learned(state) == expected == replayed(tmp_path / "replayed", recording, *RULES)


def test_a_replay_that_goes_on_knows_the_schemas_of_earlier_lines(
    topic, writers, registry, state, tmp_path, expected
):
    whole, growing = tmp_path / "whole.jsonl", tmp_path / "growing.jsonl"
    topic.send(writers.avro(PAYMENTS))
    streamsvm("record", *topic.flags(), "--schema-registry", registry.url, "--out", whole)
    growing.write_bytes(b"".join(whole.read_bytes().splitlines(keepends=True)[:400]))
    assert replayed(state, growing, *RULES)[2].samples == 400
    growing.write_bytes(whole.read_bytes())
    assert replayed(state, growing, *RULES) == expected


def test_a_missing_flag_is_named_and_the_records_are_read_again_with_it(
    topic, writers, registry, state, expected
):
    topic.send(writers.avro(PAYMENTS))
    assert "give --schema-registry URL" in consume(topic, state, *RULES, status=1).stderr
    recording = state.with_suffix(".jsonl")
    assert (
        "give --schema-registry" in streamsvm("record", *topic.flags(), "--out", recording).stderr
    )
    assert "record it with --schema-registry" in streamsvm("replay", recording).stderr
    consume(topic, state, *RULES, "--schema-registry", registry.url)
    assert learned(state) == expected


def test_bad_framed_messages_are_rejected_alone(topic, writers, registry, state):
    [avro], [protobuf] = writers.avro(PAYMENTS[:1]), writers.protobuf(PAYMENTS[:1])
    bad = {
        b"\0\0\0\3\xe7abc": "ids/999, which --schema-registry does not have",
        b"\1" + b"x" * 20: "which --schema-registry does not have",
        b"\0\xff\xff\xff\xff": "which --schema-registry does not have",
        avro[:-9]: "cannot be read with schema",
        avro + b"more": "bytes are left over",
        protobuf[:-3]: "cannot be read with schema",
        protobuf[:5] + b"\2\x40": "no message type at [32]",
        b"\0\0": "not JSON",
    }
    topic.send([*bad, *writers.avro(PAYMENTS[:20]), *writers.json(PAYMENTS[20:30])])
    summary = json.loads(consume(topic, state, "--schema-registry", registry.url).stdout)
    assert (summary["samples"], summary["rejected"]) == (30, len(bad))
    for words, letter in zip(bad.values(), json_lines(state / "dead-letters.jsonl"), strict=True):
        assert words in letter["error"]


def test_a_registry_that_refuses_stops_the_daemon_and_loses_nothing(
    topic, writers, registry, state, tmp_path, expected
):
    topic.send(writers.avro(PAYMENTS))
    flags = [*RULES, "--schema-registry", registry.url]
    wrong_path = consume(topic, state, *RULES, "--schema-registry", f"{registry.url}/v9", status=1)
    assert "Check --schema-registry" in wrong_path.stderr

    registry.authorization = "Basic " + base64.b64encode(b"svm:right-s3cret").decode()
    login = [*flags, "--schema-registry-username", "svm"]
    for password, status in (("wrong-s3cret", 1), ("right-s3cret", 0)):
        environment = os.environ | {"STREAMSVM_SCHEMA_REGISTRY_PASSWORD": password}
        done = consume(topic, state, *login, status=status, env=environment)
        assert ("refuses the login" in done.stderr) == bool(status)
        saved = b"".join(contents(state).values())
        assert b"s3cret" not in saved + done.stderr.encode()
    assert learned(state) == expected


def test_a_registry_with_tls_a_token_and_a_dead_first_address(topic, state, tmp_path):
    server, client = (certificate(tmp_path, name, "-nodes") for name in ("server", "client"))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client[0])
    tls.verify_mode, tls.verify_flags = ssl.CERT_REQUIRED, ssl.VERIFY_DEFAULT
    tls.load_cert_chain(*server)
    (tmp_path / "token").write_text("t0ken\n")
    with Registry(tls) as registry:
        schema = {"schema": avro_schema({"a": "double", "label": "boolean"})}
        registry.answer("/subjects/t-value/versions", {}, json.dumps(schema).encode())
        registry.authorization = "Bearer t0ken"
        topic.send([b"\0\0\0\0\1" + struct.pack("<d?", 1.5, True)])
        flags = [
            *("--schema-registry", f"https://127.0.0.1:{free_port()},{registry.url}"),
            *("--schema-registry-token-file", tmp_path / "token"),
            *("--schema-registry-certfile", client[0], "--schema-registry-keyfile", client[1]),
        ]
        assert "certificate verify failed" in consume(topic, state, *flags, status=1).stderr
        consume(topic, state, *flags, "--schema-registry-cafile", server[0])
    assert learned(state)[2].samples == 1


@pytest.mark.parametrize("form", ["avsc", "proto", "binpb"])
def test_unframed_messages_are_read_with_a_schema_file(form, topic, state, tmp_path):
    some, recording = PAYMENTS[:200], tmp_path / "recording.jsonl"
    if form == "avsc":
        schema = tmp_path / "payment.avsc"
        schema.write_text(avro_schema(formats.AVRO_FIELDS | {"shop": formats.SHOP}))
        streams = [BytesIO() for _ in some]
        for stream, payment in zip(streams, some, strict=True):
            fastavro.schemaless_writer(stream, json.loads(schema.read_text()), payment)
        topic.send([stream.getvalue() for stream in streams])
    else:
        descriptors = formats.compiled(tmp_path, formats.PROTO, "payment.proto")
        kind = formats.message_class(descriptors, "pay.Events.Payment")
        topic.send([formats.as_protobuf(kind, payment).SerializeToString() for payment in some])
        file = descriptors if form == "binpb" else tmp_path / "payment.proto"
        assert "one of Other, Events" in consume(topic, state, "--schema", file, status=2).stderr
        schema = f"{file}:Events.Payment"
    consume(topic, state, "--schema", schema, "--record", recording, *RULES)
    from_json = replayed(tmp_path / "json", [as_json(payment) for payment in some], *RULES)
    assert learned(state) == from_json == replayed(tmp_path / "replayed", recording, *RULES)


def test_late_labels_are_joined_by_the_key(new_topic, writers, registry, state, tmp_path):
    """The records' keys are Avro, and those of the labels are plain text."""
    topic, labels, predictions = new_topic(), new_topic(), new_topic()
    records = list(samples(100))
    truths = [{"label": record.pop("label")} for record in records]
    key_of = AvroSerializer(writers.client, avro_schema({"order": "long"}, "Key"))
    context = SerializationContext("t", MessageField.KEY)
    topic.send(records, lambda n, _: {"key": key_of({"order": n}, context)})
    labels.send(truths, lambda n, _: {"key": b"%d" % n})
    flags = ["--label-topic", labels.name, "--predictions-topic", predictions.name]
    recording = tmp_path / "recording.jsonl"
    consume(
        topic,
        state,
        *flags,
        "--id",
        "@key",
        "--schema-registry",
        registry.url,
        "--record",
        recording,
    )

    weights, _, summary = learned(state)
    assert (summary.samples, summary.pending) == (100, 0)
    assert not any("key" in name for name in weights)
    assert [str(answer["id"]) for answer in predictions.values()] == [*map(str, range(100))]
    assert learned(state) == replayed(tmp_path / "replayed", recording, "--id", "@key")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--schema-registry https://svm:s3cret@127.0.0.1:1", "cannot hold a login"),
        ("--schema-registry 127.0.0.1:1", "begins with https://"),
        ("--schema-registry http://127.0.0.1:1 --schema a.avsc", "not both"),
        ("--schema-registry http://127.0.0.1:1 --schema-registry-username svm", "_PASSWORD"),
        ("--schema missing.avsc", "--schema missing.avsc: No such file"),
        (f"--schema {__file__}", "not an Avro schema, a .proto file"),
    ],
)
def test_wrong_settings_are_refused(state, flags, message):
    place = ["--brokers", f"127.0.0.1:{free_port()}", "--topic", "in", "--state", state]
    done = streamsvm("consume", *place, "--http=off", *flags.split())
    assert done.returncode == 2
    assert message in done.stderr
    assert "s3cret" not in done.stderr


def test_spark_decodes_alike_and_waits_for_the_registry(new_topic, registry, tmp_path, start):
    """With one partition, Spark's model is that of a replay."""
    require_spark()
    topic, state, writers = new_topic(), tmp_path / "spark", Writers(registry, tmp_path)
    in_headers = Writers(registry, tmp_path, in_headers=True)
    topic.send(writers.avro(PAYMENTS[:200]) + writers.protobuf(PAYMENTS[200:400]))
    values = in_headers.protobuf(PAYMENTS[400:500])
    topic.send(values, lambda index, _: {"headers": in_headers.headers[index]})
    topic.send([*writers.connect(PAYMENTS[500:]), b"\0\0\0\3\xe7abc"])
    registry.down = True
    flags = ["--schema-registry", registry.url, "--master", "local[1]", "--ignore", "order"]
    spark = start(topic, state, *flags, "--until-end", subcommand="spark")
    spark.says("schema registry.*trying again")
    spark.becomes("cut_off")
    registry.down = False
    spark.ends(0)

    weights, _, summary = learned(state)
    from_json = replayed(tmp_path / "json", [as_json(one) for one in PAYMENTS], "--ignore", "order")
    assert (summary.samples, summary.rejected) == (600, 1)
    assert weights == pytest.approx(from_json[0])
