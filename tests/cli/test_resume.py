"""A replay that is killed or stopped goes on, and ends as if nothing had happened."""

import json
import signal
import subprocess
import time

import pytest

from tests.cli.data import records, summary_of, write_lines
from tests.support import COMMAND, streamsvm

pytestmark = pytest.mark.slow

OUTPUTS = ("predictions", "metrics", "rejects")
COPIES = 60


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Many files, so many batches, whatever their size is."""
    folder = tmp_path_factory.mktemp("data")
    for n in range(COPIES):
        write_lines(folder / f"{n:02}.jsonl", [*records(1500, n, 0 if n >= 40 else None), "{"])
    return folder


def arguments(data):
    outputs = (f"--{name}={name}.jsonl" for name in OUTPUTS)
    return ["replay", data, "--state=state", "--checkpoint-records=4000", "--json", *outputs]


def outcome(data, folder):
    summary = summary_of(streamsvm(*arguments(data), cwd=folder))
    weights = summary_of(streamsvm("inspect", folder / "state", "--json"))["weights"]
    return summary, weights, [(folder / f"{name}.jsonl").read_bytes() for name in OUTPUTS]


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    return outcome(data, tmp_path_factory.mktemp("unbroken"))


def interrupt(data, folder, number, written):
    """Send a signal once so many bytes of predictions are out."""
    predictions = folder / "predictions.jsonl"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *arguments(data)], cwd=folder, **pipes) as process:
        while not predictions.exists() or predictions.stat().st_size < written:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.001)
        process.send_signal(number)
        output = process.communicate(timeout=60)
    return process.returncode, *output


def test_kill_9(data, tmp_path, unbroken):
    size = len(unbroken[2][0])
    for share in (0.01, 0.15, 0.3, 0.45, 0.6):
        assert interrupt(data, tmp_path, signal.SIGKILL, share * size)[0] == -signal.SIGKILL
    assert outcome(data, tmp_path) == unbroken
    assert (unbroken[0]["samples"], unbroken[0]["rejected"]) == (COPIES * 1500, COPIES)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_checkpoints(data, tmp_path, unbroken, number):
    status, stdout, stderr = interrupt(data, tmp_path, number, 1)
    assert status == 130
    assert "stopped before the end" in stderr
    stored = summary_of(streamsvm("inspect", tmp_path / "state", "--json"))
    assert 0 < stored["samples"] == json.loads(stdout)["samples"] < unbroken[0]["samples"]
    assert outcome(data, tmp_path) == unbroken


def test_a_new_file_continues_the_model(data, tmp_path):
    first, second = sorted(data.iterdir())[:2]
    summary_of(streamsvm("replay", first, "--state", tmp_path, "--json"))
    apart = summary_of(streamsvm("replay", second, "--state", tmp_path, "--json"))
    assert apart == summary_of(streamsvm("replay", first, second, "--json"))


def test_repeating_earlier_commands_keeps_their_output(data, tmp_path):
    def replay_each():
        for path in sorted(data.iterdir())[:2]:
            outputs = (f"--{name}={name}-{path.name}" for name in ("predictions", "rejects"))
            summary_of(streamsvm("replay", path, "--state=state", "--json", *outputs, cwd=tmp_path))
        return {path: path.read_bytes() for path in tmp_path.glob("*.jsonl")}

    first = replay_each()
    assert all(first.values())
    assert replay_each() == first
