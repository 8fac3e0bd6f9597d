"""`demo`, `replay`, `predict` and `inspect`, as whole processes."""

import json
import os
import pty
import subprocess
import sys
from importlib.metadata import version

import pytest

from streamsvm.metrics.summary import Summary
from streamsvm_adapters.cli import COMMANDS
from tests.cli.data import read_lines, records, summary_of, write_lines
from tests.support import COMMAND, contents, streamsvm


@pytest.fixture
def day(tmp_path):
    return write_lines(tmp_path / "day.jsonl", records(500))


@pytest.fixture
def dirty(tmp_path):
    rows = list(records(100))
    rows[10::10] = ['{"a":'] * 9
    return write_lines(tmp_path / "dirty.jsonl", rows)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data = write_lines(folder / "train.jsonl", records(2000))
    summary_of(streamsvm("replay", data, "--state", folder / "state", "--json"))
    return folder / "state"


def error_of(done):
    assert done.returncode in (1, 2)
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("error: ")
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    done = streamsvm(command, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"usage: streamsvm {command}")


def test_version_and_no_command():
    assert streamsvm("--version").stdout == f"streamsvm {version('streamsvm')}\n"
    done = streamsvm()
    assert done.returncode == 2
    assert all(command in done.stderr for command in COMMANDS)


def test_demo_beats_the_baseline_whatever_the_environment_holds(tmp_path):
    environment = os.environ | {"STREAMSVM_STATE": str(tmp_path / "live"), "STREAMSVM_LABEL": "y"}
    done = streamsvm("demo", "--json", env=environment)
    summary = summary_of(done)
    assert list(summary) == list(Summary.model_fields)
    assert summary["samples"] == 1250
    assert summary["accuracy"] > 0.85 > 0.6 > summary["baseline_accuracy"]
    assert "UCI" in done.stderr
    assert not (tmp_path / "live").exists()


def test_replay_imports_nothing_heavy(day):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "replay", day]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "streamsvm.run" in modules
    heavy = {"matplotlib", "scipy", "pandas", "narwhals", "pyarrow", "kafka", "river.metrics"}
    assert not modules & heavy


def test_progress_goes_to_stderr_and_the_summary_to_stdout(day):
    done = streamsvm("replay", day, "--C", "2")
    assert "C=2.0" in done.stderr.splitlines()[0]
    assert "shop" in done.stderr
    lines = [line.split()[0] for line in done.stdout.splitlines() if line]
    assert lines[lines.index("accuracy") + 1] == "baseline"
    assert streamsvm("replay", day, "--quiet").stderr == ""


def test_a_terminal_gets_a_bar_but_no_escape_from_the_data(tmp_path):
    data = write_lines(tmp_path / "a.jsonl", ({"\x1b[31mred": 1} | row for row in records(50)))
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, "replay", data], stderr=terminal, stdout=subprocess.DEVNULL, check=True
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert "50 records" in shown
    assert "\x1b[31m" not in shown
    assert r"\x1b[31mred" in shown


def test_bad_rows_are_counted_shown_and_kept(dirty, tmp_path):
    done = streamsvm("replay", dirty, "--json", "--rejects", tmp_path / "bad.jsonl")
    assert (summary_of(done)["rejected"], summary_of(done)["samples"]) == (9, 91)
    assert done.stderr.count("warning: rejected") == 5
    assert "dirty.jsonl, line 11: " in done.stderr
    kept = read_lines(tmp_path / "bad.jsonl")
    assert [(row["line"], row["raw"]) for row in kept] == [(n, '{"a":') for n in range(11, 92, 10)]


def test_strict_stops_at_the_first_bad_row(dirty):
    done = streamsvm("replay", dirty, "--strict")
    assert "dirty.jsonl, line 11: " in error_of(done)
    assert done.stdout == ""


def test_a_run_that_rejects_most_rows_fails_after_its_summary(tmp_path):
    data = write_lines(tmp_path / "a.jsonl", [*records(5), *["[]"] * 10])
    done = streamsvm("replay", data, "--json")
    assert "rejected" in error_of(done)
    assert json.loads(done.stdout)["rejected"] == 10


@pytest.mark.parametrize("flag", ["--predictions", "--metrics", "--rejects", "--report"])
def test_an_output_never_overwrites_an_input(day, tmp_path, flag):
    before = day.read_bytes()
    (tmp_path / "link").hardlink_to(day)
    assert "also an input" in error_of(streamsvm("replay", day, flag, tmp_path / "link"))
    assert day.read_bytes() == before


def test_other_outputs_that_are_refused(day, tmp_path):
    def refusal(*arguments, **options):
        return error_of(streamsvm("replay", *arguments, cwd=tmp_path, **options))

    with day.open() as stdin:
        assert "also an input" in refusal("-", "--metrics", day, stdin=stdin)
    assert "inside" in refusal(tmp_path, "--metrics", "m.jsonl")
    assert "--predictions" in refusal(day, "--metrics", "x", "--predictions", "./x")
    assert "state folder" in refusal(day, "--state", "s", "--metrics", "s/checkpoint")
    assert "no folder" in refusal(day, "--report", "missing/report.html")
    assert list(tmp_path.iterdir()) == [day]


@pytest.mark.parametrize("mistake", [["--label", "lable"], ["missing.csv"], ["--window", "0"]])
def test_a_failed_start_keeps_earlier_output(tmp_path, mistake):
    day = write_lines(tmp_path / "day.csv", ["a,label", "1,1", "2,0"])
    outputs = {
        flag: tmp_path / flag[2:]
        for flag in ("--predictions", "--metrics", "--rejects", "--report")
    }
    for path in outputs.values():
        path.write_text("earlier")
    done = streamsvm("replay", day, *mistake, *(f"{flag}={path}" for flag, path in outputs.items()))
    assert mistake[0] in error_of(done) or mistake[-1] in error_of(done)
    assert [path.read_text() for path in outputs.values()] == ["earlier"] * 4


def test_predictions_can_have_stdout_to_themselves(day):
    done = streamsvm("replay", day, "--predictions", "-")
    assert [json.loads(line)["line"] for line in done.stdout.splitlines()] == list(range(1, 501))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_need_not_be_utf_8(day, tmp_path):
    odd = day.rename(tmp_path / os.fsdecode(b"caf\xe9.jsonl"))
    outputs = ["--predictions=p.jsonl", "--report=r.html", "--json"]
    assert summary_of(streamsvm("replay", odd, *outputs, cwd=tmp_path))["samples"] == 500
    assert read_lines(tmp_path / "p.jsonl")[0]["file"] == str(odd)


def test_predict_carries_an_id_that_the_model_never_saw(trained, tmp_path):
    data = write_lines(tmp_path / "new.jsonl", [{"order": "A-7", "a": 3}, {"a": 1e300}])
    done = streamsvm("predict", data, "--state", trained, "--id", "order")
    assert json.loads(done.stdout)["id"] == "A-7"
    assert "line 2" in done.stderr


def test_predict_takes_another_threshold(trained, tmp_path):
    data = write_lines(tmp_path / "new.jsonl", records(200, seed=1))
    done = streamsvm("predict", data, "--state", trained, "--threshold", 0.05)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert any(0.05 < one["probability"] < 0.5 for one in answers)
    assert all(one["label"] == (one["probability"] > 0.05) for one in answers)


def test_predict_answers_by_the_stored_weights_and_changes_nothing(trained, tmp_path):
    rows = list(records(200, seed=1))
    unlabelled = [{name: row[name] for name in ("a", "b", "shop")} for row in rows]
    before = contents(trained)
    done = streamsvm("predict", write_lines(tmp_path / "new.jsonl", unlabelled), "--state", trained)
    assert done.returncode == 0, done.stderr
    assert contents(trained) == before

    stored = summary_of(streamsvm("inspect", trained, "--json"))
    w, answers = stored["weights"], [json.loads(line) for line in done.stdout.splitlines()]
    scores = [
        w["a"] * r["a"] + w["b"] * r["b"] + w[f"shop={r['shop']}"] + stored["intercept"]
        for r in rows
    ]
    assert [answer["score"] for answer in answers] == pytest.approx(scores)
    assert sum(a["label"] == r["label"] for a, r in zip(answers, rows, strict=True)) > 180
    assert {answer["model_version"] for answer in answers} == {2000}


def test_predict_reads_the_training_file_from_its_start(trained):
    done = streamsvm("predict", trained.parent / "train.jsonl", "--state", trained)
    assert len(done.stdout.splitlines()) == 2000


def test_a_closed_pipe_ends_quietly(trained):
    command = [*COMMAND, "predict", trained.parent / "train.jsonl", "--state", trained]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_inspect_shows_the_state(trained):
    stored = summary_of(streamsvm("inspect", trained, "--json"))
    assert stored["samples"] == 2000
    assert stored["kinds"] == {"a": "number", "b": "number", "shop": "string"}
    assert stored["settings"]["label"] == "label"
    assert "train.jsonl" in json.dumps(stored["position"])
    assert "shop=north" in streamsvm("inspect", trained).stdout


def test_a_missing_state_is_named_and_not_made(day, tmp_path):
    assert "nowhere" in error_of(streamsvm("inspect", tmp_path / "nowhere"))
    assert "nowhere" in error_of(streamsvm("predict", day, "--state", tmp_path / "nowhere"))
    assert not (tmp_path / "nowhere").exists()
