"""Streaming DataFrames on a Spark cluster of two executor processes."""

import json
import shutil
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from streamsvm import OnlineSVM, SettingsError, StateError, StreamsvmError, replay
from streamsvm.protocols import Sink
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from streamsvm_adapters import read
from streamsvm_adapters.sinks.rejects import RejectsFile
from streamsvm_adapters.spark import learn
from streamsvm_adapters.spark.run import SparkRun
from tests.library.test_growth import curved
from tests.scaling.kit import CLUSTER, CONF, COUNTING, add_file, named, require_spark, times_learned
from tests.scaling.test_run import records
from tests.streaming.kit import json_lines


@pytest.fixture(scope="module")
def spark():
    require_spark()
    from streamsvm_adapters.spark import session

    with session.start(CLUSTER, CONF) as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "the state #1"


def stream(spark, folder, files=2):
    schema = spark.read.parquet(str(folder)).schema
    return spark.readStream.schema(schema).option("maxFilesPerTrigger", files).parquet(str(folder))


def learn_files(spark, folder, state, **settings):
    """What `streamsvm spark --input` does. Returns the run and its rejected rows."""
    from streamsvm_adapters.spark import files, query

    rejects = state.parent / "rejects.jsonl"
    with StateFolder(state) as held:
        run = SparkRun.resume(held, RunSettings.of(settings))
        source = query.FrameQuery(*files.stream(spark, str(folder), 2, {}), held, True, False)
        source.feed(run, [RejectsFile(rejects)], lambda: False)
    return run, json_lines(rejects)


def test_eight_partitions_learn_a_curve_nearly_as_one_learner_does(spark, folder, state):
    (X, y), (unseen, truths) = curved(80_000), curved(10_000, seed=1)
    for rows, labels in zip(np.split(X, 16), np.split(y, 16), strict=True):
        add_file(folder, pa.table(dict(zip("abcdef", rows.T, strict=True)) | {"label": labels}))
    learn(stream(spark, folder, files=8).repartition(8), state, until_end=True)
    merged, alone = OnlineSVM.load(state), OnlineSVM()
    alone.learn_many(X, y)
    ours = (merged.predict_many(pd.DataFrame(unseen, columns=list("abcdef"))) == truths).mean()
    assert ours > (alone.predict_many(unseen) == truths).mean() - 0.02 > 0.9


def test_one_partition_learns_exactly_what_replay_does(spark, folder, state):
    rows = [
        {
            "a.b": row["a"],
            "in": {"b": row["b"], "c": row["colour"]},
            "tags": ["x"],
            "y": row["label"],
        }
        for row in records(2000, 0)
    ]
    file = add_file(folder, rows)
    summary = learn(stream(spark, folder), state, label="y", until_end=True)
    ours = StateFolder(state).load().model
    single = ours.clone()
    assert summary.accuracy == replay(read(file, label="y"), single).accuracy
    assert ours.weights == single.weights


def test_a_state_and_a_spark_checkpoint_that_differ_neither_skip_nor_repeat(spark, folder, state):
    query = state / "spark-query"

    def go_on(**options):
        learn(stream(spark, folder), state, until_end=True, **COUNTING, **options)
        return times_learned(StateFolder(state).load())

    def once(count):
        return dict.fromkeys(range(count), 1)

    class Copy(Sink):
        name = "copy"

        def write(self, results):
            if len(results.batch) and StateFolder(state).load().samples == 20:
                shutil.copy(state / "checkpoint", state.parent / "early")

    for first in range(0, 80, 10):
        add_file(folder, named(range(first, first + 10)))
    assert go_on(sinks=[Copy()]) == once(80)

    # Spark runs a micro-batch again if it was killed between the state's checkpoint and its own.
    (query / "commits" / "3").unlink()
    (query / "commits" / ".3.crc").unlink()
    assert go_on() == once(80)

    # Spark is three micro-batches ahead of the previous checkpoint.
    shutil.copy(state.parent / "early", state / "checkpoint.previous")
    (state / "checkpoint").write_bytes(b"damaged")
    add_file(folder, named(range(80, 90)))
    assert go_on() == once(90)

    shutil.rmtree(query)
    with pytest.raises(StateError, match=r"does not hold micro-batch \d.*--start-over"):
        go_on()
    for file in folder.iterdir():
        file.unlink()
    add_file(folder, named(range(90, 100)))
    assert go_on(start_over=True) == once(100)
    assert go_on(start_over=True) == once(100)


def test_a_micro_batch_that_a_sink_fails_is_learned_at_the_next_start(spark, folder, state):
    class Full(Sink):
        name = "full"

        def write(self, results):
            if len(results.batch):
                raise OSError("the disk is full")

    stop = threading.Event()

    class Enough(Sink):
        name = "enough"

        def write(self, results):
            if len(results.batch):
                stop.set()

    for first in (0, 10):
        add_file(folder, named(range(first, first + 10)))
    frame = stream(spark, folder, files=1)
    assert learn(frame, state, sinks=[Enough()], stop=stop.is_set, **COUNTING).samples == 10
    with pytest.raises(OSError, match="disk is full"):
        learn(frame, state, sinks=[Full()])
    assert not spark.streams.active
    learn(frame, state, until_end=True)
    assert times_learned(StateFolder(state).load()) == dict.fromkeys(range(20), 1)


def test_partitions_agree_on_kinds_and_labels_and_rejects_keep_their_place(spark, folder, state):
    good = [json.dumps({"amount": n, "label": 1 if n % 2 else -1}).encode() for n in range(20)]
    stray = [b'{"amount": "many", "label": 1}', b'{"label": 0, "b": 1}']
    for key, bodies in (("a", [*good, b"\xff\xfe"]), ("b", stray + good)):
        add_file(folder, [{"key": f"{key}{n}", "body": body} for n, body in enumerate(bodies)])
    rejects = state.parent / "rejects.jsonl"
    frame, sinks = stream(spark, folder), [RejectsFile(rejects)]
    learn(frame, state, json="body", place=["key"], sinks=sinks, until_end=True, numeric=["amount"])
    run = StateFolder(state).load()
    assert (run.samples, run.view.kinds()["amount"], run.model.classes) == (40, "number", [-1, 1])
    found = {
        one["key"]: (one["reason"], one.get("raw") or one["raw_base64"])
        for one in json_lines(rejects)
    }
    assert found == {
        "a20": ("unreadable", "//4="),
        "b0": ("value", stray[0].decode()),
        "b1": ("label", stray[1].decode()),
    }


def test_files_are_read_as_replay_reads_them(spark, folder, state):
    (day := folder / "day 1%20[x]").mkdir(parents=True)
    (day / "a.csv").write_bytes(b"\xef\xbb\xbfa;label\r\n" + b"1,5;1\r\n2,5;0\r\n" * 9 + b"x;1\r\n")
    (day / "b.jsonl").write_text('{"a": 1, "new": "x", "label": 1}\n')
    (day / "c.parquet").write_text("damaged")
    with pytest.raises(StreamsvmError, match=r"c\.parquet is not a Parquet file"):
        learn_files(spark, folder, state, numeric=["a"])
    (day / "c.parquet").write_text("")
    run, [reject] = learn_files(spark, folder, state, numeric=["a"])
    assert (run.samples, run.view.kinds()) == (19, {"a": "number", "new": "string"})
    assert (reject["file"], reject["line"], reject["raw"].strip()) == (
        str(day / "a.csv"),
        20,
        "x;1",
    )


def test_the_settings_of_the_users_session_stay_as_they_were(spark, folder, state):
    add_file(folder, [{"a": n, "label": n % 2 == 0} for n in range(50)])
    before = spark.conf.getAll
    assert learn(stream(spark, folder), state, until_end=True).samples == 50
    assert spark.conf.getAll == before


def test_parquet_at_a_url_is_read_by_spark(spark, folder, state):
    file = add_file(folder, [*records(50, 0), {"a": float("inf"), "label": True}])
    run, [reject] = learn_files(spark, folder.as_uri(), state)
    assert (run.samples, reject["file"], reject["row"]) == (50, f"file:{file}", 51)


def test_partitions_of_one_class_each_are_mixed(spark, folder, state):
    rows = records(6000, 0)
    rows[5] = {"a": float("inf"), "b": 0.0, "colour": "red", "label": True}
    for label in (True, False):
        file = add_file(folder, [row for row in rows if row["label"] is label])
        if label:
            place = {
                "file": file.as_uri().replace("///", "/"),
                "row": sum(r["label"] for r in rows[:6]),
            }
    run, [reject] = learn_files(spark, folder, state)
    assert reject | place == reject
    assert run.samples == 5999
    assert run.summary().accuracy < 0.995  # not the perfect score of a model that sees one class
    held_out = records(1000, 1)
    assert sum(row.pop("label") == run.model.predict_one(row) for row in held_out) > 970


@pytest.mark.parametrize(("is_url", "count"), [(False, 40), (True, 40), (False, 6000)])
def test_folders_named_after_fields_give_those_fields(spark, folder, state, is_url, count):
    """With many rows of one class to a file, Spark reads the files itself, to mix them."""
    folder.mkdir()
    for shop, label in (("a", True), ("b", False)):
        add_file(folder / f"shop={shop}", [{"a": n % 7, "label": label} for n in range(count // 2)])
    run, _ = learn_files(spark, folder.as_uri() if is_url else folder, state)
    assert run.samples == count
    assert run.model.weights["shop=a"] > run.model.weights["shop=b"]


def test_ml_vectors_are_lists_of_numbers(spark, folder, state):
    from pyspark.ml.linalg import Vectors

    rows = [(Vectors.sparse(3, {2: 1.0}), 1), (Vectors.dense(1, 0, 0), 0)]
    spark.createDataFrame(rows, ["v", "label"]).coalesce(1).write.parquet(str(folder))
    learn(stream(spark, folder), state, until_end=True, **COUNTING)
    assert StateFolder(state).load().model.weights == {"v.0": -1e-9, "v.1": 0, "v.2": 1e-9}


def test_wrong_settings_stop_it_before_anything_is_lost(spark, folder, state):
    add_file(folder, [{"a": n, "label": ["ham", "spam"][n % 2]} for n in range(20)])
    frame = stream(spark, folder)
    with pytest.raises(SettingsError, match="--labels ham,spam"):
        learn(frame, state, until_end=True)
    with pytest.raises(SettingsError, match="one column must be named 'body'"):
        learn(frame, state, json="body", until_end=True)
    with pytest.raises(SettingsError, match="id: joining late labels needs one process"):
        learn(frame, state, id="a")
    with pytest.raises(SettingsError, match="not a stream"):
        learn(spark.range(1), state)
    failing = frame.selectExpr("1 / (a - a) AS a", "label")
    with pytest.raises(StreamsvmError, match=r"^Spark: [^\n]*DIVIDE_BY_ZERO[^\n]*$"):
        learn(failing, state, until_end=True)
    assert learn(frame, state, labels=("ham", "spam"), until_end=True).samples == 20
