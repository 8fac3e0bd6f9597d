"""The Spark session of `streamsvm spark`."""

import logging
import os
import shutil
import sys
import warnings
from collections.abc import Mapping

import pyspark
from pyspark.sql import SparkSession

from streamsvm.errors import SettingsError

KAFKA_CONNECTOR = f"org.apache.spark:spark-sql-kafka-0-10_2.13:{pyspark.__version__}"

_SECRET = "(?i)secret|password|token|access[.]?key|jaas|keystore"
# The checkpoint is on a local disk, where Spark's default manager starts a process for every look.
_CHECKPOINTS = (
    "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager"
)
_LOOPBACK = "127.0.0.1"


def start(master: str | None, given: Mapping[str, str], kafka: bool = False) -> SparkSession:
    """The session that `spark-submit` has set up; else one on `master`, or on the local cores."""
    settings = {"spark.redaction.regex": _SECRET, "spark.ui.showConsoleProgress": "false"}
    # These repeat, with a traceback, what reaches the user as an error.
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
            raise SettingsError("Spark needs Java 17 or later: install it, or set JAVA_HOME")
        master = master or given.get("spark.master", "local[*]")
        settings |= {"spark.app.name": "streamsvm", "spark.log.level": "OFF"}
        settings["spark.sql.streaming.checkpointFileManagerClass"] = _CHECKPOINTS
        if kafka:
            settings["spark.jars.packages"] = KAFKA_CONNECTOR
        if master.startswith("local"):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
            os.environ.setdefault("SPARK_LOCAL_HOSTNAME", _LOOPBACK)
            os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")  # local-cluster cannot find it
            settings["spark.ui.enabled"] = "false"
    if master:
        settings["spark.master"] = master
    if kafka and (more := given.get("spark.jars.packages")):
        given = {**given, "spark.jars.packages": f"{KAFKA_CONNECTOR},{more}"}
    return SparkSession.builder.config(map={**settings, **given}).getOrCreate()
