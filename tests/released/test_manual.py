"""A program that follows the release's manual still works: here, what needs no server."""

import json
import re
import signal
import tomllib
from pathlib import Path

import numpy as np
import pytest

from streamsvm import OnlineSVM
from tests.released.answers import samples_in
from tests.released.inputs import records, write_rows
from tests.released.manual import MANUAL, blocks, output_of, shell, start_shell
from tests.released.samples import FIRST, MORE, PROBES, payments
from tests.streaming.kit import eventually

ROOT = Path(__file__).parents[2]
ORDER = [
    {"order": "A17", "at": "2024-05-06T07:08:09Z", "amount": 12.5, "country": "FR"},
    {"order": "A17", "at": "2024-05-09T11:00:00Z", "label": True},
]


@pytest.mark.parametrize("page", ["readme", "library", "late-labels"])
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "day.jsonl", records(payments, (2000, 0), "fraud"))
    write_rows(tmp_path / "orders.jsonl", ORDER)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def test_merging_without_spark():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    y = X[:, 0] > X[:, 1]
    names = {"base": OnlineSVM(), "shards": [(X[:1000], y[:1000]), (X[1000:2000], y[1000:2000])]}
    exec(blocks("spark", "python")[2], names)
    assert np.mean(names["model"].predict_many(X[2000:]) == y[2000:]) > 0.95


def test_the_demo(tmp_path):
    [demo] = re.findall(r"streamsvm demo", blocks("readme", "sh")[0])
    assert "accuracy" in shell(demo, tmp_path)


def test_the_command_line(tmp_path):
    for day, part in {"monday": FIRST, "tuesday": MORE, "wednesday": PROBES}.items():
        write_rows(tmp_path / f"{day}.csv", records(payments, part, "fraud"))
    shell(*blocks("cli", "sh"), tmp_path)
    assert samples_in("model", tmp_path) == 600
    assert len((tmp_path / "answers.jsonl").read_text().splitlines()) == 200
    assert "<svg" in (tmp_path / "model.html").read_text()


def test_files(tmp_path):
    write_rows(tmp_path / "january.csv", records(payments, FIRST))
    write_rows(tmp_path / "february.jsonl.gz", records(payments, MORE))
    write_rows(tmp_path / "events/1.jsonl", records(payments, PROBES))
    adult = (f"{x['age']}, {x['shop']}, {'>50K' if y else '<=50K'}\n" for x, y in payments(*FIRST))
    (tmp_path / "adult.data").write_text("".join(adult))
    *ending, following = blocks("files", "sh")[0].splitlines()

    shell("\n".join(ending), tmp_path)
    assert samples_in("model", tmp_path) == 600

    process = start_shell(f"exec {following}", tmp_path, STREAMSVM_CHECKPOINT_RECORDS="1")
    try:
        eventually(lambda: process.poll() is not None or samples_in("model", tmp_path) == 800)
    finally:
        process.send_signal(signal.SIGTERM)
        output_of(process)
    assert samples_in("model", tmp_path) == 800


def test_late_labels(tmp_path):
    """Under --expired-label the two are joined, and are now held until --max-age."""
    write_rows(tmp_path / "orders.jsonl", ORDER)
    summary = json.loads(shell(*blocks("late-labels", "sh"), tmp_path, STREAMSVM_JSON="true"))
    assert (summary["records"], summary["held"], summary["pending"]) == (2, 1, 1)


def test_the_files_and_extras_that_its_commands_name_exist():
    """Docker, Kubernetes, systemd and pip are not run here, but what they are given is checked."""
    commands = "".join(
        block for page in MANUAL if "sh" in MANUAL[page] for block in blocks(page, "sh")
    )
    paths = set(re.findall(r"\b(?:deploy|scripts)/[\w.]+", commands))
    assert len(paths) == 6
    assert [path for path in paths if not (ROOT / path).exists()] == []
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(re.findall(r"'\.\[(\w+)\]'", commands)) <= set(project["optional-dependencies"])
