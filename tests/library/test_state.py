"""The state folder, and the order of a commit."""

import json

import pytest

from streamsvm import OnlineSVM, SettingsError, StateError
from streamsvm.protocols import Batch, Sink, Source
from streamsvm.records.decoding import parse_messages
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from tests.library.support import messy, run_state, state, train

RECORDS = [json.dumps(x | {"label": y}).encode() for x, y in messy(100)]


class Messages(Source):
    name = "messages"

    def __init__(self, messages):
        self.messages = messages

    def open(self, position, run):
        self.at = position or 0

    def read(self):
        part = self.messages[self.at : self.at + 10]
        self.at += len(part)
        return Batch(*parse_messages(part)) if part else None

    def position(self):
        return self.at


def start(path, messages=RECORDS, sinks=(), **settings):
    with StateFolder(path) as folder:
        run = folder.resume(RunSettings(**settings))
        drive(run, Messages(messages), sinks, folder, Schedule(checkpoint_records=20))
    return run


def test_no_checkpoint_passes_a_failed_flush(tmp_path):
    class Failing(Sink):
        name, flushes = "failing", 0

        def flush(self):
            self.flushes += 1
            if self.flushes == 4:
                raise OSError("lost")

    with pytest.raises(OSError, match="lost"):
        start(tmp_path / "broken", sinks=[Failing()])
    assert StateFolder(tmp_path / "broken").load().positions == {"messages": 40}
    assert run_state(start(tmp_path / "broken")) == run_state(start(tmp_path / "whole"))


def test_a_damaged_checkpoint_gives_way_to_the_previous(tmp_path, caplog):
    whole = run_state(start(tmp_path))
    (tmp_path / "checkpoint").write_bytes(b"")
    assert StateFolder(tmp_path).load().samples == 80
    assert "previous checkpoint" in caplog.text
    assert run_state(start(tmp_path)) == whole


def test_two_damaged_checkpoints_never_give_a_blank_model(tmp_path):
    start(tmp_path)
    for name in ("checkpoint", "checkpoint.previous"):
        (tmp_path / name).write_bytes(b"")
    for _ in range(2):
        with pytest.raises(StateError, match="damaged"):
            start(tmp_path)


def test_one_process_at_a_time(tmp_path):
    with StateFolder(tmp_path), pytest.raises(StateError, match="in use"):
        start(tmp_path)


def test_the_library_opens_a_state_folder(tmp_path):
    assert start(tmp_path).model.weights == OnlineSVM.load(tmp_path).weights


def test_settings_that_are_left_out_stay(tmp_path):
    chosen = {"C": 2.0, "ignore": ("note",), "window": 50}
    start(tmp_path / "parts", RECORDS[:50], **chosen)
    assert run_state(start(tmp_path / "parts")) == run_state(start(tmp_path / "whole", **chosen))


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"power": 0.25}, "power is 0.25"),
        ({"multiclass": True}, "multiclass"),
        ({"categorical": ["amount"]}, "amount"),
        ({"ignore": ["colour"]}, "colour"),
    ],
)
def test_a_contradiction_is_refused_by_name(tmp_path, setting, named):
    start(tmp_path)
    with pytest.raises(SettingsError, match=named):
        start(tmp_path, **setting)


@pytest.mark.parametrize(
    "change",
    [{"learning_rate": 0.01}, {"l2": 0.1}, {"class_weight": {True: 9.0}}, {"threshold": 0.2}],
)
def test_a_live_setting_changes_a_stored_model_as_assignment_does(tmp_path, change):
    start(tmp_path, RECORDS[:50], C=2.0)
    start(tmp_path, RECORDS[:50], **change)  # it holds, though this start learns nothing
    model = train(OnlineSVM(C=2.0), messy(50))
    model.change(**({"C": None} if "l2" in change else {}) | change)
    assert state(start(tmp_path).model) == state(train(model, list(messy(100))[50:]))


@pytest.mark.parametrize("window", [10, 70])
def test_the_window_of_a_state_can_be_changed(tmp_path, window):
    start(tmp_path / "changed", RECORDS[:95], window=65)
    changed, whole = (start(tmp_path / name, window=window) for name in ("changed", "whole"))
    assert changed.trainee.scorecard.figures() == pytest.approx(whole.trainee.scorecard.figures())


@pytest.mark.parametrize("learned", [0, 50])
@pytest.mark.parametrize(
    "mistake", [{"label": "lable"}, {"features": "x"}, {"label": "y", "id": "amount"}]
)
def test_a_mistyped_setting_does_not_use_up_the_stream(tmp_path, mistake, learned):
    start(tmp_path / "mistyped", RECORDS[:learned])
    for _ in range(2):
        assert start(tmp_path / "mistyped", **mistake).samples == learned
    assert run_state(start(tmp_path / "mistyped")) == run_state(start(tmp_path / "right"))


def test_wrong_labels_can_be_corrected(tmp_path):
    start(tmp_path, labels=("ham", "spam"))
    summary = start(tmp_path).summary()
    assert (summary.samples, summary.rejected) == (100, 0)


def test_changed_rules_never_learn_a_record_twice(tmp_path):
    start(tmp_path)
    assert start(tmp_path, ignore=["other"]).samples == 100
