"""Whole-process `streamsvm replay`, beside Vowpal Wabbit and a river script, on the same rows.

Files are in the page cache. The river script is timed on a file's first rows and without its
start-up, which flatters it, except in the row of 1,000 records.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import file_data as data
from benchmarks.harness import STREAMSVM, Figure, Process, Row, process, race

RIVER_SCRIPT = Path(__file__).with_name("river_script.py")
RIVER_ROWS = 20_000
MOST_MB = 400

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
    river: tuple[str, ...] = ()
    """The formats that the river script reads too."""


WORKS = [
    Work(
        "20 numbers",
        data.numbers,
        5_000_000,
        {"csv": 2, "parquet": 2, "jsonl": 2, "libsvm": 1, "vw": 1},
        ("csv", "parquet", "jsonl", "libsvm"),
    ),
    Work("20 numbers", data.numbers, 2_000_000, {"csv.gz": 1, "nested.jsonl": 1}),
    Work(
        "20 categories",
        data.categories,
        2_000_000,
        {"csv": 1, "parquet": 1, "jsonl": 1, "vw": 1},
        ("csv",),
    ),
    Work("25 words", data.text, 1_000_000, {"csv": 1, "vw": 1}, ("csv",)),
    Work("50 sparse numbers", data.sparse, 1_000_000, {"libsvm": 1, "vw": 1}, ("libsvm",)),
    Work("16 mixed fields with gaps", data.mixed, 3_000_000, {"csv": 1, "parquet": 1}, ("csv",)),
    Work("8 numbers of 17 digits", data.precise, 5_000_000, {"csv": 1, "jsonl": 1}),
    Work("1,000 numbers", data.wide, 100_000, {"csv": 1, "parquet": 1}),
]


def rows(scale: float) -> Iterator[Row | Figure]:
    for work in WORKS:
        yield from _speed(work, int(work.rows * scale))
    yield _small()
    for form in ("csv", "csv.gz", "jsonl.zst", "parquet"):
        yield from _memory(form, int(5_000_000 * scale))


def _replay(path: Path) -> Process:
    return process(*STREAMSVM, "replay", path, "--json")


def _accuracy(replayed: Process, count: int) -> float:
    summary = json.loads(replayed.stdout)
    if summary["samples"] != count:
        raise RuntimeError(f"learned {summary['samples']} of {count} rows")
    return summary["accuracy"]


def _vw(*arguments: object) -> Process:
    return process(
        sys.executable, "-m", "vowpalwabbit", "--loss_function", "hinge", "--binary", *arguments
    )


def _vw_accuracy(learned: Process, count: int) -> float:
    report = dict(re.findall(r"(.+) = (\S+)", learned.stderr + learned.stdout))
    if int(report["number of examples"]) != count:
        raise RuntimeError(f"VW learned {report['number of examples']} of {count} rows")
    return 1 - float(report["average loss"])


def _vw_input(folder: Path, work: Work, count: int, form: str) -> list[object]:
    saved = "vw" if form == "cache" else form
    path = folder / f"{count}.{saved}"
    if not path.exists():
        data.save(folder, work.shape, count, saved)
    if form == "cache":
        _vw("--data", path, "--cache")
        return ["--data", path, "--cache"]
    return ["--data", path, *["--json"] * form.endswith("json")]


def _speed(work: Work, count: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for form, target in work.targets.items():
            path = data.save(folder, work.shape, count, form)
            peer_form = PEER_FORMS.get(form, "vw")
            arguments = _vw_input(folder, work, count, peer_form)
            ours, theirs = race(partial(_replay, path), partial(_vw, *arguments))
            title = f"replay {count:,} rows of {work.name}, {form}"
            peer = f"VW on {PEER_NAMES[peer_form.rpartition('.')[2]]}"
            rate, accuracy = count / ours.seconds, _accuracy(ours.result, count)
            their_rate, their_accuracy = count / theirs.seconds, _vw_accuracy(theirs.result, count)
            yield Row(title, peer, rate, their_rate, "rows/s", target, accuracy, their_accuracy)
            if form in work.river:
                done, seconds, right = _river(path, RIVER_ROWS).stdout.split()
                their_rate = int(done) / float(seconds)
                peer = f"river script, first {int(done):,} rows"
                yield Row(title, peer, rate, their_rate, "rows/s", 30, accuracy, float(right))
            if form != "vw":
                path.unlink()


def _river(path: Path, most: int) -> Process:
    return process(sys.executable, "-P", RIVER_SCRIPT, path, most)


def _small(count: int = 1000) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = data.save(Path(folder), data.numbers, count, "csv")
        ours, theirs = race(partial(_replay, path), partial(_river, path, count), rounds=5)
    rates = count / ours.seconds, count / theirs.seconds
    accuracies = _accuracy(ours.result, count), float(theirs.result.stdout.split()[-1])
    title = f"replay {count:,} rows of 20 numbers, csv"
    return Row(title, "river script", *rates, "rows/s", 2, *accuracies)


def _memory(form: str, count: int) -> Iterator[Figure]:
    for total in (count, 10 * count):
        with tempfile.TemporaryDirectory() as folder:
            replayed = _replay(data.save(Path(folder), data.numbers, total, form, count // 5))
        _accuracy(replayed, total)
        yield Figure(f"peak memory, {total:,} rows, {form}", replayed.peak_mb, "MB", MOST_MB)
