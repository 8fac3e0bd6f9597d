"""A program that follows the release's manual still works: here, on Kafka, HTTP and Spark."""

import json
import os
import shutil
import signal
import sys
import uuid
from importlib.util import find_spec
from pathlib import Path

import pytest

from scripts.broker import free_port
from tests.released.answers import run, samples_in
from tests.released.inputs import records, write_rows
from tests.released.manual import blocks, localised, output_of, shell, start_shell
from tests.released.samples import FIRST, payments
from tests.scaling.kit import require_spark
from tests.streaming.kit import eventually
from tests.streaming.test_security import PASSWORD, secured  # noqa: F401
from tests.support import require

TO_THE_END = {"STREAMSVM_UNTIL_END": "true", "STREAMSVM_HTTP": "off"}

OWN_DATAFRAME = """
from pyspark.sql import SparkSession, functions

builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
spark = builder.getOrCreate()
rows = spark.read.parquet("payments").withColumn("payment_id", functions.expr("uuid()"))
rows.write.saveAsTable("payments")
{block}
assert summary.samples == 300
"""


@pytest.fixture
def folder(tmp_path):
    for name in ("orders.csv", "payments.csv", "payments/1.parquet"):
        write_rows(tmp_path / name, records(payments, FIRST, "fraud"))
    return tmp_path


@pytest.fixture
def topic():
    """The broker is shared, so each test has a name of its own for the manual's topic."""
    return f"--topic manual-{uuid.uuid4().hex}"


@pytest.fixture
def filled(topic, broker, folder):
    run(f"publish payments.csv --brokers {broker.address} {topic}", folder)
    return topic


@pytest.fixture
def spark_variables():
    require_spark()
    programs = Path(find_spec("pyspark").origin).with_name("bin")
    return TO_THE_END | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "SPARK_HOME": str(programs.parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }


def test_the_readme(broker, topic, folder):
    ours = {"127.0.0.1:9092": broker.address, "--topic orders": topic}
    shell(localised(blocks("readme", "sh")[1], ours), folder, **TO_THE_END)
    assert samples_in("model", folder) == samples_in("live", folder) == 300
    assert "<svg" in (folder / "report.html").read_text()


def test_the_daemon(broker, topic, folder):
    ours = {"127.0.0.1:9092": broker.address, "--topic payments": topic}
    shell(localised(blocks("operations", "sh")[0], ours), folder, **TO_THE_END)
    run(f"record --brokers {broker.address} --topic scores --out scores.jsonl", folder)
    assert samples_in("model", folder) == 300
    assert len((folder / "scores.jsonl").read_text().splitlines()) == 300


def test_logging_in(secured, folder):  # noqa: F811
    flags = dict(zip(secured.scram[::2], secured.scram[1::2], strict=True))
    shutil.copy(secured.trust[1], folder / "ca.pem")
    ours = {"kafka.example.com:9093": flags["--brokers"], "payments": flags["--topic"]}
    shell(localised(blocks("operations", "sh")[1], ours | {"...": PASSWORD}), folder, **TO_THE_END)
    assert samples_in("model", folder) == 100


def test_asking_for_a_prediction(broker, filled, folder):
    require("curl")
    address = f"127.0.0.1:{free_port()}"
    run("replay payments.csv --label fraud --state model", folder)
    consume = f"streamsvm consume --brokers {broker.address} {filled} --state model"
    daemon = start_shell(f"exec {consume} --http {address}", folder)
    try:
        ready = f"curl --fail {address}/readyz > /dev/null && echo ready || true"
        eventually(lambda: daemon.poll() is not None or shell(ready, folder, no_proxy="*"))
        request = localised(*blocks("serving", "sh"), {"127.0.0.1:9464": address})
        answer = json.loads(shell(request, folder, no_proxy="*"))
    finally:
        daemon.send_signal(signal.SIGTERM)
        output_of(daemon)
    assert answer["label"] == (answer["score"] > 0) == (answer["probability"] > 0.5)
    assert answer["model_version"] >= 300


def test_spark(broker, filled, folder, spark_variables):
    ours = {"localhost:9092": broker.address, "--topic payments": filled}
    shell(localised(blocks("spark", "sh")[0], ours), folder, **spark_variables)
    assert samples_in("model", folder) == samples_in("model2", folder) == 300


def test_spark_submit(broker, filled, folder, spark_variables):
    (folder / "job.py").write_text(blocks("spark", "python")[0])
    ours = {
        "spark://master:7077": "'local[1]' --conf spark.ui.enabled=false",
        "kafka:9092": broker.address,
        "--topic payments": filled,
        "/var/lib/streamsvm": "model",
    }
    shell(localised(blocks("spark", "sh")[1], ours), folder, **spark_variables)
    assert samples_in("model", folder) == 300


def test_a_dataframe_of_ones_own(folder, spark_variables):
    (folder / "own.py").write_text(OWN_DATAFRAME.format(block=blocks("spark", "python")[1]))
    shell('"$PYSPARK_PYTHON" own.py', folder, **spark_variables)
    assert samples_in("model", folder) == 300
