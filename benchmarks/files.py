"""Whole-process `streamsvm replay`, beside Vowpal Wabbit at its best, on the same rows.

The files are in the page cache.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import file_data as data
from benchmarks.harness import STREAMSVM, Figure, Process, Row, process, race_at_best

MOST_MB = 400
VW = (sys.executable, "-m", "vowpalwabbit", "--loss_function", "hinge", "--binary")

PEER_FORMS = {
    "parquet": "cache",
    "jsonl": "vwjson",
    "nested.jsonl": "nested.vwjson",
    "csv.gz": "vw.gz",
}
"""How Vowpal Wabbit is given the rows of each format, where not as its own text."""
PEER_NAMES = {"cache": "its cache", "vwjson": "--json", "vw": "text", "gz": "gzipped text"}


class Work(NamedTuple):
    name: str
    shape: data.Shape
    rows: int
    targets: dict[str, float]
    """The least ratio to Vowpal Wabbit, by format."""


WORKS = [
    Work("20 categories", data.categories, 6_000_000, {"csv": 2, "parquet": 1.5}),
    Work("25 words", data.text, 4_000_000, {"csv": 1.5, "vw": 1.5}),
    Work("50 sparse numbers", data.sparse, 2_500_000, {"libsvm": 1.5, "vw": 1.5}),
    Work("20 numbers", data.numbers, 5_000_000, {"csv": 2.5, "jsonl": 2.5}),
    Work("20 numbers", data.numbers, 10_000_000, {"parquet": 2}),
    Work("1,000 numbers", data.wide, 300_000, {"parquet": 1}),
]


def rows(scale: float, works: Iterable[Work] = WORKS) -> Iterator[Row | Figure]:
    for work in works:
        with tempfile.TemporaryDirectory() as folder:
            for form in work.targets:
                yield from compare(Path(folder), work, int(work.rows * scale), form)


def compare(folder: Path, work: Work, count: int, form: str) -> Iterator[Row | Figure]:
    """The speed and the peak memory on one format. The inputs are kept in `folder`."""
    path, arguments = inputs(folder, work, count, form)
    _read_through(path)
    _read_through(Path(f"{arguments[1]}{'.cache' * ('--cache' in arguments)}"))
    ours, theirs, set_up = race_at_best(
        partial(replay, path), lambda *before: process(*before, *VW, *arguments), rounds=2
    )
    title = f"{count:,} rows of {work.name}, {form}"
    peer = f"VW on {PEER_NAMES[PEER_FORMS.get(form, 'vw').rpartition('.')[2]]}, {set_up}"
    rates = count / ours.seconds, count / theirs.seconds
    accuracies = accuracy(ours.result, count), _vw_accuracy(theirs.result, count)
    yield Row(f"replay {title}", peer, *rates, "rows/s", work.targets[form], *accuracies)
    yield Figure(f"peak memory, {title}", ours.result.peak_mb, "MB", MOST_MB)


def inputs(folder: Path, work: Work, count: int, form: str) -> tuple[Path, list[object]]:
    """Our file, and the arguments that give Vowpal Wabbit the same rows."""

    def saved(form: str) -> Path:
        path = folder / f"{count}.{form}"
        return path if path.exists() else data.save(folder, work.shape, count, form)

    peer_form = PEER_FORMS.get(form, "vw")
    if peer_form != "cache":
        return saved(form), ["--data", saved(peer_form), *["--json"] * peer_form.endswith("json")]
    arguments: list[object] = ["--data", saved("vw"), "--cache"]
    if not (folder / f"{count}.vw.cache").exists():
        process(*VW, *arguments)
    return saved(form), arguments


def _read_through(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(2**20):
            pass


def replay(path: Path) -> Process:
    return process(*STREAMSVM, "replay", path, "--json")


def accuracy(replayed: Process, count: int) -> float:
    summary = json.loads(replayed.stdout)
    if summary["samples"] != count:
        raise RuntimeError(f"learned {summary['samples']} of {count} rows")
    return summary["accuracy"]


def _vw_accuracy(learned: Process, count: int) -> float:
    report = dict(re.findall(r"(.+) = (\S+)", learned.stderr + learned.stdout))
    if int(report["number of examples"]) != count:
        raise RuntimeError(f"VW learned {report['number of examples']} of {count} rows")
    return 1 - float(report["average loss"])
