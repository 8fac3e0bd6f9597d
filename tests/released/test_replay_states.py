"""State folders that the release's `replay` left open whole, and the same command goes on."""

import json

import pytest

from streamsvm import MulticlassSVM, OnlineSVM
from tests.released import answers
from tests.released.answers import run
from tests.released.stored import (
    LATER_ORDERS,
    assert_includes,
    assert_opens_whole,
    assert_same_counts,
    assert_went_on,
    expected,
    unpack,
    with_later_orders,
)

pytestmark = pytest.mark.slow

CASES = [
    "part-way-csv",
    "part-way-parquet",
    "delayed",
    "killed",
    "wrong-setting",
    "untrained",
    "declared-kinds",
    "inferred-kinds",
    "multiclass",
    "late-labels",
    "late-labels-without-clock",
]


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("name", CASES)
def test_it_opens_whole(name, tmp_path):
    released = expected(name)["state"]
    if name == "wrong-setting":  # the release showed the flag that failed, and predicted by it
        released["opened"]["inspect"]["settings"]["weight"] = None
    assert_opens_whole(answers.of_state(unpack(name, tmp_path)), released["opened"])


def test_what_waited_for_labels_is_joined_or_expires(tmp_path):
    released = expected("late-labels")["state"]
    unpack("late-labels", tmp_path)
    (tmp_path / "later.jsonl").write_text("".join(json.dumps(one) + "\n" for one in LATER_ORDERS))
    run(released["go_on"], tmp_path)
    run("replay later.jsonl --state state", tmp_path)
    assert_went_on(answers.of_state(tmp_path), with_later_orders(released["later"]))


@pytest.mark.parametrize("name", [name for name in CASES if name != "late-labels"])
def test_it_goes_on_and_learns_nothing_twice(name, tmp_path):
    released = expected(name)["state"]
    run(released["go_on"], unpack(name, tmp_path))
    assert_went_on(answers.of_state(tmp_path), released["later"])
    once_more = json.loads(run(f"{released['go_on']} --json", tmp_path))
    assert_same_counts(once_more, released["later"]["inspect"])


@pytest.mark.parametrize(("name", "svm"), [("killed", OnlineSVM), ("multiclass", MulticlassSVM)])
def test_the_library_loads_its_model(name, svm, tmp_path):
    model = svm.load(unpack(name, tmp_path) / "state")
    assert_includes(model.weights, expected(name)["state"]["opened"]["inspect"]["weights"])


@pytest.mark.parametrize("damaged", [False, True], ids=["latest", "previous"])
def test_output_files_are_cut_back_to_the_checkpoint_and_continued(damaged, tmp_path):
    released = expected("killed")["state"]
    unpack("killed", tmp_path)
    before = json_lines(tmp_path / "predictions.jsonl")
    assert before[-1]["line"] > released["opened"]["inspect"]["records"]
    if damaged:
        (tmp_path / "state/checkpoint").write_bytes(b"cut short")

    summary = json.loads(run(f"{released['go_on']} --json", tmp_path))

    assert_same_counts(summary, released["later"]["inspect"])
    predictions, rejects, metrics = (
        json_lines(tmp_path / f"{name}.jsonl") for name in ("predictions", "rejects", "metrics")
    )
    bad_lines = [21, 121, 261, 501]
    assert predictions[:99] == before[:99]
    assert [one["line"] for one in predictions] == [n for n in range(1, 601) if n not in bad_lines]
    assert [one["line"] for one in rejects] == bad_lines
    assert [one["samples"] for one in metrics if one["event"] == "metrics"] == [*range(50, 596, 50)]


def test_declared_kinds_still_hold_for_what_is_learned_next(tmp_path):
    run(expected("declared-kinds")["state"]["go_on"], unpack("declared-kinds", tmp_path))
    names = set(OnlineSVM.load(tmp_path / "state").weights)
    assert {"zip=75001", "stars"} <= names
    assert not {"zip", "leak"} & names


def test_its_report_can_be_drawn(tmp_path):
    run("inspect state --report report.html", unpack("multiclass", tmp_path))
    assert "<svg" in (tmp_path / "report.html").read_text()
