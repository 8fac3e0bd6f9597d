"""The driver's figures, from parts that the executors' own function makes here, without Spark."""

import copy
import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamsvm.metrics.history import MAX_POINTS
from streamsvm.protocols import Batch
from streamsvm.records.rows import Records
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm_adapters.spark.part import Part
from streamsvm_adapters.spark.partition import Layout, Task
from streamsvm_adapters.spark.run import MicroBatch, SparkRun
from tests.scaling.test_merge import samples

LAYOUT = Layout("value", {"offset": "offset"})


def records(count, seed, many=False):
    return [x | {"label": y} for x, y in samples(count, seed, many)]


def take(run, partitions):
    """One micro-batch."""
    task, parts = Task(run, LAYOUT, ["value"]), []
    for rows in partitions:
        values = pa.array([json.dumps(row).encode() for row in rows], pa.binary())
        batch = pa.record_batch({"value": values, "offset": range(len(rows))})
        for one in task([batch[:7], batch[7:]]):
            parts.append(Part.unpacked(one["part"][0].as_py(), run.settings.window))
    return run.process(MicroBatch.of(parts))


def answers(run, rows):
    """The truth, the guess and the hinge loss of each row, when a copy of the model learns them."""
    model = copy.deepcopy(run.model)
    for row in rows:
        x, y = {k: v for k, v in row.items() if k != "label"}, row["label"]
        score = model.decision_one(x)
        if score != {}:
            if isinstance(score, dict):
                rival = max((s for label, s in score.items() if label != y), default=-1e9)
                margin = score[y] - rival if y in score else min(0, -rival)
            else:
                margin = score if y else -score
            yield y, model.predict_one(x), max(0, 1 - margin)
        model.learn_one(x, y)


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 40), max_size=4), max_size=4), st.booleans())
def test_the_figures_are_a_recount_in_partition_order(sizes, many):
    run, seen = SparkRun.of(RunSettings.of({"multiclass": many, "window": 25})), []
    for number, batch in enumerate(sizes):
        partitions = [records(size, 10 * number + n, many) for n, size in enumerate(batch)]
        seen += [answer for rows in partitions for answer in answers(run, rows)]
        take(run, partitions)
    last = records(7, 99, many)  # one process goes on from the merged window
    seen += answers(run, last)
    run.process(Batch(Records(last)))

    summary = run.summary()
    assert summary.records == summary.samples == sum(map(sum, sizes)) + 7
    pairs, classes = [answer[:2] for answer in seen], summary.classes
    assert summary.confusion == [[pairs.count((y, guess)) for guess in classes] for y in classes]
    assert sum(count for *_, count in run.view.reliability()) == len(seen)
    for prefix, part in (("", seen), ("rolling_", seen[-25:])):
        recount = {
            "accuracy": sum(y == guess for y, guess, _ in part),
            "hinge_loss": sum(hinge for *_, hinge in part),
            "beyond_margin": sum(hinge == 0 for *_, hinge in part),
        }
        for name, total in recount.items():
            assert getattr(summary, prefix + name) == pytest.approx(total / len(part))


def test_one_partition_gives_what_one_process_does():
    ours, single = SparkRun.of(RunSettings.of({})), Run.of(RunSettings.of({}))
    for seed in range(3):
        take(ours, [records(900, seed)])
        single.process(Batch(Records(records(900, seed))))
    assert ours.model.weights == single.model.weights
    figures = [
        run.summary().model_dump(
            exclude={"confusion", "rejected_by_reason", "classes", "challengers"}
        )
        for run in (ours, single)
    ]
    assert figures[0] == pytest.approx(figures[1])


def test_the_history_runs_through_the_partitions_and_stays_short():
    run = SparkRun.of(RunSettings.of({"window": 100}))
    for number in range(3):
        take(run, [records(1500, 2 * number), records(1500, 2 * number + 1)])
    marks = [point["samples"] for point in run.view.history()]
    assert marks == sorted(set(marks))
    assert MAX_POINTS / 4 < len(marks) <= MAX_POINTS
    assert marks[-1] > 9000 - run.trainee.history.stride
    assert run.view.history()[-1]["accuracy"] == pytest.approx(run.summary().accuracy, abs=0.002)


def test_the_history_goes_on_when_micro_batches_are_small():
    run = SparkRun.of(RunSettings.of({}))
    for number in range(100):
        take(run, [records(10, 2 * number), records(10, 2 * number + 1)])
    assert len(run.view.history()) >= 100
    assert run.view.history()[-1]["samples"] == 2000
    assert run.view.history()[-1]["rolling_accuracy"] == run.summary().rolling_accuracy


def test_a_drift_that_every_partition_sees_is_reported_once():
    run = SparkRun.of(RunSettings.of({}))
    take(run, [records(3000, seed) for seed in range(3)])
    reversed_ = [[row | {"label": not row["label"]} for row in records(600, n)] for n in (4, 5, 6)]
    [drift] = take(run, reversed_).drifts
    assert 9000 < drift["samples"] < 9600
    assert run.summary().drift_events == 1


def test_what_is_not_learned_is_counted():
    run = SparkRun.of(RunSettings.of({}))
    results = take(run, [[{"a": 1, "label": 1}, [], {"a": 2}], [{"a": 1, "label": 7}]])
    summary = run.summary()
    assert (summary.records, summary.samples, summary.unlabelled) == (4, 1, 1)
    assert summary.rejected_by_reason == {"unreadable": 1, "label": 1}
    found = [(results.batch.place(i), results.batch.raw(i)) for i in results.errors]
    assert found == [({"offset": 1}, b"[]"), ({"offset": 0}, b'{"a": 1, "label": 7}')]
