"""Earlier models, and going back to one."""

import json
from itertools import pairwise

import pytest

from streamsvm import OnlineSVM, SettingsError, StateError
from streamsvm.run import versions
from streamsvm.run.resuming import StateFolder
from streamsvm.run.succession import promote, roll_back
from streamsvm.settings import Piping, RunSettings
from streamsvm.store.locking import FolderLock
from streamsvm_adapters.cli import borrowing
from streamsvm_adapters.cli.destinations import check_outputs
from tests.cli.data import read_lines, records
from tests.library.support import send
from tests.lifecycle.features import HERE, payments, with_late_labels
from tests.lifecycle.kit import JOINED, accuracy, answers, command, learn, models, summary

DAY = 86_400


def listed(state):
    return json.loads(command("versions", state, "--json").stdout)


def poisoned(events):
    return [event | {"label": not event["label"]} for event in events]


@pytest.mark.slow
def test_one_command_undoes_poisoned_labels_after_many_checkpoints(state, tmp_path):
    held_out = list(records(1000, seed=9))
    with StateFolder(state) as folder:
        run = folder.resume(RunSettings(challenger={"a": {"C": 1}}))
        for number in range(200):
            events = list(records(10 if number > 49 else 60, seed=100 + number))
            send(run, *(poisoned(events) if number > 49 else events))
            folder.save(run)
    assert accuracy(state, held_out) < 0.3
    assert len(listed(state)) == len([*(state / "versions").iterdir()]) == versions.MOST_MODELS
    before, weights = summary(state), models(state)

    said = command("rollback", state, "--to", 3000).stdout
    assert accuracy(state, held_out) > 0.93
    assert models(state)["a"][0]["a"] > 0 > weights["a"][0]["a"]
    after = summary(state)
    assert (after.records, after.samples) == (before.records, before.samples)
    assert answers(state, held_out[:1])[0]["model_version"] == 4501
    assert listed(state)[-1]["events"][0].startswith("rollback to ")

    command(*said.partition("streamsvm ")[2].split())
    assert models(state) == weights
    assert summary(state).model_version == 4502


@pytest.mark.slow
def test_the_stream_goes_on_where_it_was_and_a_target_mean_goes_back(state, tmp_path):
    flags, path = ("--pipeline", f"{HERE}:build"), tmp_path / "growing.jsonl"
    held_out = list(payments(500, seed=9))

    def grow(events, *more):
        with path.open("a") as file:
            file.writelines(json.dumps(event) + "\n" for event in events)
        command("replay", path, "--state", state, *JOINED, *flags, *more)

    grow(with_late_labels(payments(1000)))
    good = accuracy(state, held_out, *flags)
    events = with_late_labels([*poisoned(payments(2000, 1, 1100)), *payments(50, 2, 3100)])
    grow(events[:-50])
    assert accuracy(state, held_out, *flags) < good - 0.2
    assert summary(state).pending == 50

    command("rollback", state, "--to", 1000)
    assert accuracy(state, held_out, *flags) == pytest.approx(good, abs=0.02)
    grow([*events[-50:], *payments(1, 3, 3300)], "--predictions", tmp_path / "served.jsonl")
    found = summary(state)
    assert (found.samples, found.pending, found.duplicates) == (3051, 0, 0)
    assert read_lines(tmp_path / "served.jsonl")[0]["model_version"] == 3051


@pytest.mark.slow
def test_what_the_poisoned_model_served_does_not_sway_the_restored_one(state, tmp_path):
    """The same records wait in two states, which differ in what they have answered."""
    waiting = with_late_labels(payments(2000, 2, 5000), lag=3000)
    for folder, wrong in ((state, poisoned), (tmp_path / "sound", list)):
        learn(folder, payments(2000), *JOINED)
        learn(folder, [*wrong(payments(2000, 1, 2000)), *waiting[:2000]])
        command("rollback", folder, "--to", 2000)
        learn(folder, waiting[2000:])
    held_out = list(payments(50, seed=9))
    ours, sound = ([one["probability"] for one in answers(f, held_out)] for f in (state, folder))
    assert ours == sound


def test_classes_that_came_later_keep_their_place_in_the_metrics(state):
    def labelled(names, count):
        return [
            {"word": names[n % len(names)], "label": names[n % len(names)]} for n in range(count)
        ]

    learn(state, labelled(["ant", "bee"], 100), "--multiclass")
    learn(state, labelled(["cat"], 10))
    command("rollback", state, "--to", 100)
    assert accuracy(state, labelled(["ant", "bee"], 2)) == 1
    found = learn(state, labelled(["dog"], 7))
    assert found["classes"] == ["ant", "bee", "cat", "dog"]
    assert [sum(row) for row in found["confusion"]][2:] == [10, 7]


def test_the_list_has_each_runs_last_model_with_its_metrics(state):
    ends = [learn(state, records(200, seed)) for seed in range(3)]
    found = listed(state)
    assert [one["version"] for one in found] == [200, 400, 600]
    assert [one["rolling_accuracy"] for one in found] == [one["rolling_accuracy"] for one in ends]
    assert OnlineSVM.load(state / "versions" / "600.svm").weights == models(state)["champion"][0]
    assert command("versions", state).stdout.splitlines()[-1].split()[::9] == ["600", "current"]
    assert "the oldest is 200" in command("rollback", state, "--to", 199, status=2).stderr
    assert "the one that answers" in command("rollback", state, "--to", 600, status=2).stderr


def test_a_state_in_use_is_left_alone_with_advice(state, monkeypatch):
    monkeypatch.setattr(borrowing, "PATIENCE", 0.1)
    learn(state, records(100), "--challenger", "a:C=1")
    learn(state, records(100, 1))
    before = models(state)
    with StateFolder(state):
        with pytest.raises(StateError, match="Stop that process"), borrowing.borrowed_state(state):
            pass
        assert len(listed(state)) == 2
    assert models(state) == before


def after_checkpoints(count, seconds, size=1, ends=()):
    kept = []
    for number in range(1, count + 1):
        events = ["end of a run"] if number in ends else []
        new = {"version": number, "time": number * seconds, "bytes": size, "events": events}
        kept = versions.thinned([*kept, new])
    return kept


def test_recent_models_are_dense_and_old_ones_thin_out():
    kept = after_checkpoints(5000, seconds=600, ends=[1234, 4321])
    assert len(kept) == versions.MOST_MODELS
    numbers = [one["version"] for one in kept]
    assert {1, 1234, 4321, *range(4992, 5001)} <= set(numbers)
    assert all(new - old <= max(1, 0.2 * (5000 - old)) for old, new in pairwise(numbers))


def test_they_stay_within_their_size_and_age():
    assert len(after_checkpoints(50, 10, size=versions.MOST_BYTES // 5)) == 5
    assert len(after_checkpoints(50, 10, size=versions.MOST_BYTES)) == 2
    assert after_checkpoints(150, DAY)[0]["version"] == 60


@pytest.mark.slow
def test_a_supervised_step_that_came_after_the_restored_model_starts_anew(state):
    flags = ("--pipeline", f"{HERE}:build")
    learn(state, payments(100), *JOINED)
    learn(state, poisoned(payments(300, 1, 100)), *flags)

    def shops_known():
        steps = StateFolder(state).load(Piping(pipeline=flags[1])).pipeline.stateful.values()
        return [len(step.transformer._groups) for step in steps if step.is_supervised]

    command("rollback", state, "--to", 100)
    assert shops_known() == [0]
    command("rollback", state, "--to", 400)
    assert shops_known() == [40]


def test_a_rollback_names_the_settings_that_go_back_and_the_challengers_follow(state):
    learn(state, records(100))
    learn(state, records(100, 1), "--threshold", 0.1, "--challenger", "a:C=1")
    assert "threshold=0.5" in command("rollback", state, "--to", 100).stdout
    assert summary(state).challengers["a"].settings == {"C": 1}


def test_a_rollback_past_promotions_brings_back_the_challengers_of_that_time(state):
    rivals = {"a": {"C": 1, "threshold": 0.3}, "b": {"C": 1, "kernel": "linear"}}
    with StateFolder(state) as folder:
        run = folder.resume(RunSettings(challenger=rivals))
        send(run, *records(100))
        folder.save(run)
        first = models(state)
        promote(folder, "a")
        promote(folder, "b")
        promoted = models(state)

        assert roll_back(folder, 100).challengers == ["a", "b"]
        assert models(state) == first
        assert {name: one.settings for name, one in summary(state).challengers.items()} == rivals
        assert roll_back(folder, 102).challengers == ["previous", "previous-2"]
        assert models(state) == promoted


def test_a_later_challenger_outlasts_such_a_rollback_and_old_flags_bring_no_twin(state):
    later = RunSettings(challenger={"previous": {"C": 5}, "new": {"threshold": 0.2}})
    with StateFolder(state) as folder:
        run = folder.resume(RunSettings(C=5, challenger={"a": {"C": 1}}))
        send(run, *records(100))
        folder.save(run)
        promote(folder, "a")
        folder.save(folder.resume(later))
        roll_back(folder, 100)
        found = folder.resume(later).settings.challenger
    assert found == {"a": {"C": 1}, "new": {"threshold": 0.2}}


def test_what_a_delay_holds_of_the_poisoned_model_does_not_sway_the_restored_one(tmp_path):
    found = []
    for name, wrong in (("poisoned", poisoned), ("sound", list)):
        with StateFolder(tmp_path / name) as folder:
            for events, delay in (
                (records(500), 0),
                (wrong(records(1500, 1)), 0),
                (records(300, 2), 300),
            ):
                run = folder.resume(RunSettings(delay=delay))
                send(run, *events)
                folder.save(run)
            roll_back(folder, 500)
            run = folder.resume(RunSettings())
            run.finish()
            found.append(send(run, *records(20, 9)).probabilities.tolist())
    assert found[0] == found[1]


def test_a_saved_model_lists_the_versions_that_rollback_finds(tmp_path):
    path = tmp_path / "model.svm"
    OnlineSVM().save(path)
    for seed in range(2):
        learn(path, records(100, seed))
    assert [one["version"] for one in listed(path)] == [100, 200]
    assert f"what came since is in {path}.state" in command("inspect", path).stderr


def test_a_lender_waits_for_a_command_that_took_the_folder_before_it_could(tmp_path, monkeypatch):
    lender, quicker = FolderLock(tmp_path), FolderLock(tmp_path)
    turns = iter([quicker.acquire, quicker.release])
    monkeypatch.setattr(lender, "is_wanted", lambda: next(turns)())
    lender.acquire()
    assert lender.lend(stop=lambda: False)
    assert (lender.is_held, quicker.is_held) == (True, False)
    lender.release()


@pytest.mark.parametrize("name", ["waiting.sqlite", "versions/100.svm", "checkpoint.previous"])
def test_no_output_takes_the_place_of_a_file_of_the_state(state, name):
    (state / "versions").mkdir(parents=True)
    with pytest.raises(SettingsError, match="needs this name"):
        check_outputs({"--report": state / name}, state=state)
    check_outputs({"--report": state / "report.html"}, state=state)
