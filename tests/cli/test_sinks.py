"""The contract that every sink keeps, then what is particular to each."""

import base64
import json
import os
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from streamsvm.protocols import Batch, Source
from streamsvm.records.decoding import parse_messages
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm_adapters.sinks.appending import AppendedFile
from streamsvm_adapters.sinks.metrics import MetricsFile
from streamsvm_adapters.sinks.predictions import PredictionsFile
from streamsvm_adapters.sinks.rejects import FirstRejects, RejectsFile
from streamsvm_adapters.sinks.terminal import Terminal
from tests.cli.data import read_lines, records

MESSAGES = [json.dumps(record).encode() for record in records(6000, flip_at=4000)]
MESSAGES[50::500] = [b"\xff\xfe", b'{"x":'] * 6
FILE_SINKS = [MetricsFile, PredictionsFile, RejectsFile]
SINKS = [*FILE_SINKS, lambda _: Terminal(), lambda _: FirstRejects("")]


class Crash(Exception):
    pass


class Slice(Batch):
    def place(self, index):
        return {"offset": self.start + index}

    def raw(self, index):
        return self.messages[index]


class Messages(Source):
    """Gives `size` messages at a time, with an idle turn after each batch."""

    name = "messages"

    def __init__(self, messages, size, crash_at):
        self.messages, self.size, self.crash_at = messages, size, crash_at

    def open(self, position, run):
        self.at, self.idle = position or 0, True

    def read(self):
        if self.crash_at is not None and self.at >= self.crash_at:
            raise Crash
        if self.at == len(self.messages):
            return None
        self.idle = not self.idle
        messages = [] if self.idle else self.messages[self.at : self.at + self.size]
        batch = Slice(*parse_messages(messages))
        batch.start, batch.messages = self.at, messages
        self.at += len(messages)
        return batch

    def position(self):
        return self.at


def feed(sink, state, messages=MESSAGES, size=250, crash_at=None, **settings):
    with StateFolder(state) as folder:
        run = folder.resume(RunSettings(**settings))
        run.report_every = 400
        source = Messages(messages, size, crash_at)
        drive(run, source, [sink], folder, Schedule(checkpoint_records=1000))
    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def unbroken(make, tmp_path):
    feed(make(tmp_path / "unbroken"), tmp_path / "unbroken-state")
    assert read_lines(tmp_path / "unbroken")
    return (tmp_path / "unbroken").read_bytes()


@pytest.mark.parametrize("make", SINKS)
class TestEverySink:
    def test_closes_without_having_been_opened(self, make, out):
        make(out).close()
        assert not out.exists()

    def test_takes_an_empty_stream(self, make, out, state):
        assert feed(make(out), state, []).summary().records == 0

    def test_leaves_the_run_alone(self, make, out, state):
        run = Run.of(RunSettings())
        drive(run, Messages(MESSAGES, 250, None))
        assert feed(make(out), state).summary() == run.summary()


@pytest.mark.parametrize("make", FILE_SINKS)
class TestEveryFileSink:
    @pytest.mark.parametrize("size", [7, 6000])
    def test_does_not_depend_on_batches(self, make, out, state, unbroken, size):
        feed(make(out), state, size=size)
        assert out.read_bytes() == unbroken

    def test_holds_each_result_once_after_crashes(self, make, out, state, unbroken):
        for crash_at in (750, 2000, 4750):
            with pytest.raises(Crash):
                feed(make(out), state, crash_at=crash_at)
            with out.open("ab") as file:
                file.write(b'{"half a li')
        for _ in range(2):
            feed(make(out), state)
            assert out.read_bytes() == unbroken

    def test_replaces_an_old_file_only_once_the_start_has_succeeded(
        self, make, out, state, unbroken
    ):
        out.write_bytes(b"earlier output\n")
        with pytest.raises(Crash):
            feed(make(out), state, crash_at=0)
        assert out.read_bytes() == b"earlier output\n"
        feed(make(out), state)
        assert out.read_bytes() == unbroken

    def test_writes_to_a_device_without_a_position(self, make, state):
        sink = make(os.devnull)
        assert sink.name not in feed(sink, state).positions

    @pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
    def test_lets_no_checkpoint_pass_a_full_disk(self, make, state):
        with pytest.raises(OSError, match="No space"):
            feed(make("/dev/full"), state)
        assert StateFolder(state).load().summary().records == 0


def append(path, position, data):
    with closing(AppendedFile(path)) as file:
        file.open(position)
        file.write(data)
        return file.flush()


@pytest.mark.parametrize("content", [b"x\n", b"somebody else's longer text\n"])
def test_a_file_that_was_changed_meanwhile_is_not_cut(out, content, caplog):
    position = append(out, None, b"first\n")
    out.write_bytes(content)
    append(out, position, b"second\n")
    assert out.read_bytes() == content + b"second\n"
    assert "has changed since the checkpoint" in caplog.text


def test_a_file_is_known_again_after_a_move(out):
    position = append(out, None, b"first\n")
    moved = out.rename(out.with_name("moved"))
    append(moved, position, b"second\n")
    append(out, position, b"third\n")
    assert (moved.read_bytes(), out.read_bytes()) == (b"first\nsecond\n", b"third\n")


def test_a_file_is_still_known_after_another_was_written(out):
    position = append(out.with_name("other"), append(out, None, b"first\n"), b"other\n")
    append(out, position, b"second\n")
    assert out.read_bytes() == b"first\nsecond\n"


def test_rejects_keep_their_place_and_bytes(out, state):
    feed(RejectsFile(out), state)
    binary, text, *others = read_lines(out)
    assert (binary["offset"], base64.b64decode(binary["raw_base64"])) == (50, b"\xff\xfe")
    assert (text["offset"], text["reason"], text["raw"]) == (550, "unreadable", '{"x":')
    assert len(others) == 10


def test_metrics_come_in_order_with_drift_among_them(out, state):
    summary = feed(MetricsFile(out), state).summary()
    *events, last = read_lines(out)
    assert last == {"event": "summary", **summary.model_dump()}
    assert events == sorted(events, key=lambda event: event["samples"])
    assert [e["samples"] for e in events if e["event"] == "metrics"] == list(range(400, 5988, 400))
    [drift] = [event for event in events if event["event"] == "drift"]
    assert 3990 < drift["samples"] < 4500


def test_predictions_are_those_of_the_four_samples_by_hand(out, state):
    rows = [
        {"a": 1, "label": True},
        {"a": 1, "b": 2, "label": False},
        {"b": 1, "label": False},
        {"a": 3, "label": True},
    ]
    messages = [json.dumps(row | {"key": f"k{n}"}).encode() for n, row in enumerate(rows)]
    plain = {"adaptive": False, "average": False, "learning_rate": 0.1, "power": 0, "l2": 0}
    feed(PredictionsFile(out), state, messages, id="key", **plain)
    lines = read_lines(out)
    assert [line["score"] for line in lines] == pytest.approx([0, 0.2, -0.2, -0.1])
    assert [line["label"] for line in lines] == [False, True, False, False]
    assert [(line["offset"], line["id"], line["model_version"]) for line in lines] == [
        (n, f"k{n}", n) for n in range(4)
    ]


def test_terminal_rows_give_the_loss_since_the_last_row(out, state, capsys):
    feed(Terminal(), state)
    text = capsys.readouterr().err
    rows = [
        line.replace(",", "").split()
        for line in text.splitlines()
        if line[:13].strip()[:1].isdigit()
    ]
    rows = [[float(cell) for cell in row] for row in rows if "drift:" not in row]
    assert [row[0] for row in rows] == [*(2**n for n in range(13)), 5988]
    for before, after in pairwise(rows[:-1]):
        assert after[1] == pytest.approx((before[1] + after[2]) / 2, abs=2e-4)
        assert after[3] == pytest.approx((before[3] + after[4]) / 2, abs=2e-4)
    assert text.count("drift:") == 1
    assert "\x1b" not in text
