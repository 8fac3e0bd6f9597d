"""`streamsvm replay` on other shapes and formats, beside a river script, and on long files.

The river script is timed on a file's first rows and without its start-up, which flatters it,
except in the row of 1,000 records.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import file_data as data
from benchmarks import files
from benchmarks.files import MOST_MB, Work, accuracy, replay
from benchmarks.harness import Figure, Process, Row, process, race

RIVER_SCRIPT = Path(__file__).with_name("river_script.py")
RIVER_ROWS = 20_000

WORKS = [
    # The kinds of rows in `files`, in other sizes, which nothing was tuned on.
    Work(
        "45 categories", partial(data.categories, width=45), 2_000_000, {"csv": 2, "parquet": 1.5}
    ),
    Work(
        "8 of 300,000 words",
        partial(data.text, words=8, vocabulary=300_000),
        5_000_000,
        {"csv": 1.5},
    ),
    Work(
        "120 sparse numbers", partial(data.sparse, entries=120, band=300), 800_000, {"libsvm": 1.5}
    ),
    Work(
        "60 numbers",
        partial(data.numbers, width=60, decimals=2),
        2_000_000,
        {"csv": 2.5, "parquet": 2},
    ),
    # Other formats and kinds.
    Work("20 numbers", data.numbers, 2_000_000, {"libsvm": 1, "vw": 1}),
    Work("20 numbers", data.numbers, 2_000_000, {"csv.gz": 1, "nested.jsonl": 1}),
    Work("20 categories", data.categories, 2_000_000, {"jsonl": 1, "vw": 1}),
    Work("16 mixed fields with gaps", data.mixed, 4_000_000, {"csv": 1, "parquet": 1}),
    Work("8 numbers of 17 digits", data.precise, 5_000_000, {"csv": 1, "jsonl": 1}),
    Work("1,000 numbers", data.wide, 100_000, {"csv": 1}),
]
RIVER_WORKS = [
    Work("20 numbers", data.numbers, 3_000_000, {"csv": 30, "parquet": 30, "jsonl": 30}),
    Work("20 categories", data.categories, 2_000_000, {"csv": 30}),
    Work("25 words", data.text, 1_000_000, {"csv": 30}),
    Work("50 sparse numbers", data.sparse, 1_000_000, {"libsvm": 30}),
]
"""Their targets are ratios to the river script."""


def rows(scale: float) -> Iterator[Row | Figure]:
    yield from files.rows(scale, WORKS)
    for work in RIVER_WORKS:
        for form in work.targets:
            yield _beside_river(work, int(work.rows * scale), form)
    yield _small()
    for form in ("csv", "csv.gz", "jsonl.zst", "parquet"):
        yield from _memory(form, int(5_000_000 * scale))


def _river(path: Path, most: int) -> Process:
    return process(sys.executable, "-P", RIVER_SCRIPT, path, most)


def _beside_river(work: Work, count: int, form: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = data.save(Path(folder), work.shape, count, form)
        ours, theirs = race(partial(replay, path), partial(_river, path, RIVER_ROWS), rounds=2)
    done, seconds, right = theirs.result.stdout.split()
    title = f"replay {count:,} rows of {work.name}, {form}"
    peer = f"river script, first {int(done):,} rows"
    rates = count / ours.seconds, int(done) / float(seconds)
    accuracies = accuracy(ours.result, count), float(right)
    return Row(title, peer, *rates, "rows/s", work.targets[form], *accuracies)


def _small(count: int = 1000) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = data.save(Path(folder), data.numbers, count, "csv")
        ours, theirs = race(partial(replay, path), partial(_river, path, count), rounds=5)
    rates = count / ours.seconds, count / theirs.seconds
    accuracies = accuracy(ours.result, count), float(theirs.result.stdout.split()[-1])
    title = f"replay {count:,} rows of 20 numbers, csv"
    return Row(title, "river script", *rates, "rows/s", 2, *accuracies)


def _memory(form: str, count: int) -> Iterator[Figure]:
    for total in (count, 10 * count):
        with tempfile.TemporaryDirectory() as folder:
            replayed = replay(data.save(Path(folder), data.numbers, total, form, count // 5))
        accuracy(replayed, total)
        yield Figure(f"peak memory, {total:,} rows, {form}", replayed.peak_mb, "MB", MOST_MB)
