"""`streamsvm spark` on two executor processes: from the broker and from Parquet, and killed."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from streamsvm.run.resuming import StateFolder
from tests.scaling.kit import CLUSTER, CONF, STEP, add_file, named, require_spark, times_learned
from tests.streaming.kit import Topic, consume, eventually, json_lines
from tests.streaming.test_security import PASSWORD, secured  # noqa: F401
from tests.support import COMMAND, streamsvm

COUNT, BATCHES = 60_000, 6
COUNTING = ["--no-adaptive", "--learning-rate", STEP, "--power", 0]
QUICK = [f"--conf={name}={value}" for name, value in CONF.items()]


class Job:
    """A running `streamsvm spark`, and the processes that it has started."""

    def __init__(self, state, *flags):
        self.state, self._family = state, set()
        self._out, self._log = state.with_suffix(".out"), state.with_suffix(".log")
        arguments = ["spark", "--master", CLUSTER, *QUICK, "--state", state, "--json", *flags]
        with self._out.open("w") as out, self._log.open("w") as log:
            self.process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=out, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def log(self):
        return self._log.read_text()

    def family(self):
        with suppress(psutil.NoSuchProcess):
            self._family.update(self.process.children(recursive=True))
        return self._family

    def running(self, text):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                if text in " ".join(process.cmdline()):
                    yield process

    def until(self, condition):
        def check():
            assert self.process.poll() is None, self.log()
            return condition()

        return eventually(check, self.log)

    def samples(self):
        saved = (self.state / "checkpoint").exists()
        return StateFolder(self.state).load().samples if saved else 0

    def hold_in_mid_batch(self):
        """Let it learn one more micro-batch, then freeze one partition's worker while the other
        partition goes on. Returns the executor that waits for the frozen one."""
        before = self.samples()
        self.until(lambda: self.samples() > before)
        executors = list(self.running("CoarseGrainedExecutorBackend"))
        assert len(executors) == 2

        def busy_worker():
            for executor in executors:
                for daemon in executor.children():
                    for worker in daemon.children():
                        if worker.status() == psutil.STATUS_RUNNING:
                            worker.suspend()
                            return executor

        executor = self.until(busy_worker)
        self.until(self.has_open_batch)
        return executor

    def has_open_batch(self):
        [query] = self.state.glob("*-query")
        planned, done = (len(list((query / log).glob("[0-9]*"))) for log in ("offsets", "commits"))
        return planned > done

    def summary(self):
        self.family()
        assert self.process.wait(300) == 0, self.log()
        assert "Traceback" not in self.log(), self.log()
        return json.loads(self._out.read_text())

    def kill(self):
        for process in [self.process, *self.family()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


def survive_kills(state, *flags):
    """Kill the driver, and in the next start an executor. Returns the summary."""
    with Job(state, *flags, *COUNTING, "--until-end") as job:
        job.hold_in_mid_batch()
        job.kill()
        assert job.has_open_batch()
        assert 0 < job.samples() < COUNT
    with Job(state, *flags, "--until-end") as job:
        executor = job.hold_in_mid_batch()
        assert job.samples() < COUNT
        job.family()
        executor.kill()
        summary = job.summary()
    assert times_learned(StateFolder(state).load()) == dict.fromkeys(range(COUNT), 1)
    assert summary["samples"] == sum(map(sum, summary["confusion"])) == COUNT
    return summary


def test_parquet_files_are_learned_once_through_kills(tmp_path):
    require_spark()
    folder, state, metrics = tmp_path / "in", tmp_path / "state", tmp_path / "metrics.jsonl"
    size = COUNT // BATCHES // 2
    for first in range(0, COUNT, size):
        file = add_file(folder, named(range(first, first + size)))
    flags = ["--input", folder, "--batch-files", 2, "--metrics", metrics]
    survive_kills(state, *flags, "--report", tmp_path / "report.html")

    lines = [line["samples"] for line in json_lines(metrics) if line["event"] == "metrics"]
    assert lines == [2 * size * (n + 1) for n in range(BATCHES)]
    assert (tmp_path / "report.html").exists()
    shown = json.loads(streamsvm("inspect", state, "--json").stdout)
    assert shown["position"]["spark"]["batch"] == BATCHES - 1
    assert len(streamsvm("predict", file, "--state", state).stdout.splitlines()) >= size


def test_a_topic_is_learned_once_through_kills_and_between_two_daemons(broker, tmp_path):
    require_spark()
    topic, reports, state = Topic(broker, partitions=2), Topic(broker), tmp_path / "state"

    def send(values):
        topic.send(values, lambda index, _: {"partition": index % 2, "key": b"k"})

    send(named(range(100)))
    consume(topic, state, *COUNTING)
    send([b'{"x":', None, *named(range(100, COUNT))])
    with topic.producer(transactional_id="aborted") as producer:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(topic.name, json.dumps(named([0])[0]).encode(), partition=0)
        producer.flush()
        producer.abort_transaction()

    flags = [*topic.flags(), "--batch-records", COUNT // BATCHES, "--metrics-topic", reports.name]
    summary = survive_kills(state, *flags)
    assert (summary["rejected"], summary["tombstones"]) == (1, 1)
    [letter] = json_lines(state / "dead-letters.jsonl")
    assert (letter["partition"], letter["offset"], letter["raw"]) == (0, 50, '{"x":')
    assert reports.values()[-1]["samples"] == COUNT

    send(named([COUNT]))
    consume(topic, state)
    assert times_learned(StateFolder(state).load()) == dict.fromkeys(range(COUNT + 1), 1)


@pytest.mark.parametrize("way", ["scram", "mutual"])
def test_a_secured_topic_is_followed_to_sigterm(secured, tmp_path, monkeypatch, way):  # noqa: F811
    require_spark()
    flags = [*getattr(secured, way), *secured.trust, "--master", "local[1]", "--http=127.0.0.1:0"]
    if way == "scram":
        monkeypatch.setenv("STREAMSVM_SASL_PASSWORD", PASSWORD)
    else:
        locked = secured.mutual[-1]
        flags += ["--ssl-keyfile", key := locked.with_suffix(".open")]
        unlock = ["openssl", "pkey", "-passin", f"pass:{PASSWORD}", "-in", locked, "-out", key]
        subprocess.run(unlock, check=True)
    events = {"enabled": "true", "dir": tmp_path, "compress": "false"}
    flags += [f"--conf=spark.eventLog.{name}={value}" for name, value in events.items()]
    with Job(tmp_path / "state", *flags, "--conf=spark.log.level=WARN") as job:
        job.until(lambda: job.samples() == 100)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(re.search(r"/predict at (\S+)", job.log())[1] + "/metrics") as page:
            assert re.search(r"^streamsvm_records_total 100\b", page.read().decode(), re.M)
        job.process.terminate()
        assert job.summary()["samples"] == 100
    assert any(b"KafkaV2" in path.read_bytes() for path in tmp_path.glob("eventlog*/events*"))
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not re.search(b"s3cret|PRIVATE KEY", written)


def test_the_launcher_in_the_docs_runs_under_spark_submit(tmp_path):
    require_spark()
    page = (Path(__file__).parents[2] / "docs" / "spark.md").read_text("utf-8")
    (tmp_path / "job.py").write_text(re.search(r"```python\n(# job.py.*?)```", page, re.S)[1])
    add_file(tmp_path / "in", named(range(10)))
    submit = [Path(sys.executable).with_name("spark-submit"), "--master", "local[1]", *QUICK]
    done = subprocess.run(
        [
            *submit,
            "--conf=spark.ui.enabled=false",
            "job.py",
            "--input=in",
            "--state=s",
            "--until-end",
        ],
        cwd=tmp_path,
        env=os.environ
        | {
            "PYSPARK_PYTHON": sys.executable,
            "PYSPARK_DRIVER_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
        },
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert StateFolder(tmp_path / "s").load().samples == 10


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--input=in", "--id=key"], "--id cannot work on Spark: late labels need one process"),
        (["--input=in", "--delay=5"], "--delay cannot work on Spark"),
        (["--input=in", "--predictions-topic=t"], "answers stay on the executors"),
        (["--input=in", "--checkpoint-seconds=5"], "every micro-batch ends in a checkpoint"),
        ([], "give either --input, or --brokers and --topic"),
        ([f"--input={__file__}"], "--input is a folder or a pattern"),
        (["--input=/"], "--state cannot be inside --input"),
        (["--topic=t"], "a topic needs --brokers"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, flags, reason):
    done = streamsvm("spark", "--state", tmp_path / "state", *flags)
    assert done.returncode == 2
    assert reason in done.stderr
    assert not (tmp_path / "state").exists()
