"""Good, bad and odd messages."""

import base64
import csv
import json
import random

import pyarrow
import pyarrow.parquet
import pytest

from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.recording import line
from tests.streaming.kit import consume, json_lines, learned, replayed, samples
from tests.support import streamsvm

GOOD = list(samples(2))


def keyed(index, value):
    return {"key": b"key-%d" % index}


def test_bad_messages_are_kept_and_change_nothing(topic, state, tmp_path):
    topic.send([GOOD[0], b'{"x":', b"\xff\xfe", None, b"[]", GOOD[1]], keyed)
    summary = json.loads(consume(topic, state).stdout)

    assert (summary["samples"], summary["rejected"], summary["tombstones"]) == (2, 3, 1)
    assert learned(state)[:2] == replayed(tmp_path / "good", GOOD)[:2]
    letters = json_lines(state / "dead-letters.jsonl")
    places = [(letter["topic"], letter["partition"], letter["offset"]) for letter in letters]
    assert places == [(topic.name, 0, offset) for offset in (1, 2, 4)]
    assert {letter["reason"] for letter in letters} == {"unreadable"}
    assert letters[0]["raw"] == '{"x":'
    assert base64.b64decode(letters[1]["raw_base64"]) == b"\xff\xfe"


def test_no_message_is_too_large_for_the_outputs(new_topic, state):
    topic, dead, predictions = new_topic(max_message_bytes=2**24), new_topic(), new_topic()
    oversize = {"text": "x" * MAX_RECORD_BYTES, "label": True}
    keys = [b"k", b"\xff" * 2**21, b"k", b"\0" * 2**21, b"k"]
    values = [*GOOD, {"a": 1, "label": "maybe"}, oversize, GOOD[0]]
    topic.send(values, lambda index, _: {"key": keys[index]}, max_request_size=2**24)
    outputs = ["--dead-letter-topic", dead.name, "--predictions-topic", predictions.name]
    consume(topic, state, *outputs)

    letters = [(d["offset"], d["reason"], d.get("truncated")) for d in dead.values()]
    assert letters == [(2, "label", None), (3, "too_large", True)]
    assert "maybe" in dead.values()[0]["error"]
    assert [answer["offset"] for answer in predictions.values()] == [0, 1, 4]
    assert not (state / "dead-letters.jsonl").exists()


def test_a_recording_keeps_the_largest_record(new_topic, state, tmp_path):
    """Escaping makes its line far longer than the limit on a record."""
    topic, recording = new_topic(max_message_bytes=2**24), tmp_path / "recording.jsonl"
    largest = b'{"a": 1, "label": true}'.ljust(MAX_RECORD_BYTES, b"\n")
    topic.send([*GOOD, largest, largest + b" "], max_request_size=2**24)
    consume(topic, state, "--record", recording)
    assert learned(state)[2].samples == 3
    assert learned(state) == replayed(tmp_path / "replayed", recording)


def test_every_codec_and_header_reads_as_the_client_reads_it(new_topic, tmp_path):
    """Our own unpacking, against kafka-python's."""
    rng = random.Random(0)

    def blob():
        return rng.choice([None, b"", rng.randbytes(rng.choice([1, 63, 64, 200, 20_000]))])

    def odd(index, value):
        headers = [("name", rng.randbytes(9))] * rng.randrange(3)
        when = rng.choice([1, 2**40, rng.randrange(2**40)])
        return {"key": blob() or b"k", "headers": headers, "timestamp_ms": when}

    for topic in (new_topic(3), new_topic(message_timestamp_type="LogAppendTime")):
        for codec in (None, "gzip", "snappy", "lz4", "zstd"):
            topic.send([blob() for _ in range(60)], odd, compression_type=codec, batch_size=2**17)
        out = tmp_path / f"{topic.name}.jsonl"
        assert streamsvm("record", *topic.flags(), "--out", out).returncode == 0
        expected = [
            line(Message(m.topic, m.partition, m.offset, m.timestamp, m.key, m.value))
            for m in topic.messages()
        ]
        assert len(expected) == 300
        assert sorted(out.read_bytes().splitlines(keepends=True)) == sorted(expected)


def test_a_header_name_that_is_not_utf8_is_harmless(topic, state):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    topic.send(GOOD, lambda *_: {"headers": [(Latin1("café"), b"")]})
    assert json.loads(consume(topic, state).stdout)["samples"] == 2


def test_arbitrary_bytes_and_json_never_stop_it(new_topic, state):
    rng = random.Random(0)
    scraps = (
        b'{ } [ ] , : "a" "id" "label" "t" "\\ud800" 1e999 NaN true null -0 1e308 "x" \xff'.split()
    )

    def value():
        if rng.random() < 0.3:
            return b"".join(rng.choices(scraps, k=rng.randrange(8)))
        names = rng.sample([b'"a"', b'"b"', b'"id"', b'"label"', b'"t"'], rng.randrange(5))
        return b"{%s}" % b",".join(b"%s:%s" % (name, rng.choice(scraps[6:])) for name in names)

    topic, outputs = new_topic(2), new_topic()
    topic.send([*samples(3000), *(value() for _ in range(2000))])
    flags = ["--predictions-topic", outputs.name, "--dead-letter-topic", outputs.name]
    summary = json.loads(consume(topic, state, "--id", "id", "--time", "t", *flags).stdout)
    assert summary["records"] == 5000
    assert summary["weight_norm"] < 1e6
    assert sum("reason" in output for output in outputs.values()) == summary["rejected"] > 500


def test_absent_values_and_new_fields(topic, state, tmp_path):
    records = [{"a": None, "b": 1, "label": 1}, {"a": 5, "label": 0}, {"a": 3, "b": 1}]
    table = tmp_path / "table.csv"
    table.write_text("a,b,label\n,1,1\n5,,0\n3,1,\n")
    topic.send(records)
    summary = json.loads(consume(topic, state).stdout)
    assert (summary["samples"], summary["unlabelled"]) == (2, 1)
    assert learned(state) == replayed(tmp_path / "table", table)

    topic.send([{"c": 2, "label": 1}, {"c": None, "label": 0}, {"a": "word", "label": 1}] * 2)
    summary = json.loads(consume(topic, state).stdout)
    assert (summary["samples"], summary["rejected"]) == (8, 0)
    assert set(learned(state)[0]) == {"a", "b", "c", "a=word"}


def test_mostly_rejected_records_fail_the_job(topic, state):
    topic.send([b"a,b", b"1,2", GOOD[0]])
    assert "2 of 3 records were rejected" in consume(topic, state, status=1).stderr


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_published_file_gives_the_model_of_its_replay(topic, state, tmp_path, suffix):
    records, file = list(samples(3000)), tmp_path / f"records.{suffix}"
    if suffix == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    elif suffix == "jsonl":
        file.write_text("\n".join(map(json.dumps, records)))
    else:
        with file.open("w", newline="") as text:
            csv.writer(text).writerows([records[0], *(record.values() for record in records)])

    assert "published 3,000 records" in streamsvm("publish", file, *topic.flags()).stderr
    consume(topic, state)
    assert learned(state) == replayed(tmp_path / "replayed", file)


def test_a_recording_can_be_published_again(new_topic, tmp_path):
    topic, copy, file = new_topic(), new_topic(), tmp_path / "recording.jsonl"
    topic.send([GOOD[0], b"\xff\xfe", None, b"", b'{"a":\n1}'], keyed)
    assert "saved 5 messages" in streamsvm("record", *topic.flags(), "--out", file).stderr
    assert streamsvm("publish", file, *copy.flags()).returncode == 0
    original, copied = (
        [(m.key, m.value, m.timestamp) for m in t.messages()] for t in (topic, copy)
    )
    assert copied == original


def test_publish_fails_on_a_message_that_the_broker_refuses(new_topic, tmp_path):
    topic, file = new_topic(max_message_bytes=1000), tmp_path / "large.jsonl"
    file.write_text(json.dumps({"text": "x" * 2000}))
    done = streamsvm("publish", file, *topic.flags())
    assert done.returncode == 1
    assert "published 0 records" in done.stderr
    assert "MessageSizeTooLarge" in done.stderr


def test_a_first_word_in_a_field_of_numbers_loses_nothing(topic, state, tmp_path):
    rng = random.Random(0)
    amounts = [round(rng.uniform(1, 200), 2) for _ in range(1999)]
    records = [{"amount": "unknown", "label": False}]
    records += [{"amount": amount, "label": amount > 100} for amount in amounts]
    topic.send(records)
    consume(topic, state)
    weights, _, summary = learned(state)
    assert (summary.samples, summary.rejected) == (2000, 0)
    assert set(weights) >= {"amount", "amount=unknown"}
    assert summary.rolling_accuracy > 0.95
    assert learned(state) == replayed(tmp_path / "file", records)


def test_a_published_column_of_numbers_and_words_gives_the_model_of_its_file(
    topic, state, tmp_path
):
    rng, file = random.Random(0), tmp_path / "cars.csv"
    doors = rng.choices(["2", "3", "4", "5more"], k=1000)
    file.write_text("doors,label\n" + "".join(f"{one},{one == '5more'}\n" for one in doors))
    assert streamsvm("publish", file, *topic.flags()).returncode == 0
    consume(topic, state)
    weights, _, summary = learned(state)
    assert (summary.samples, summary.rejected) == (1000, 0)
    assert weights["doors=5more"] > 0
    assert learned(state) == replayed(tmp_path / "file", file)
