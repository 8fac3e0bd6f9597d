"""What the tests on Spark share."""

import os

import pyarrow as pa
from pyarrow import parquet

from tests.support import require, require_module

CLUSTER = "local-cluster[2,1,1024]"
# The quick compiler alone: these JVMs live for seconds.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
CONF = {f"spark.{role}.extraJavaOptions": QUICK_JVM for role in ("driver", "executor")}

STEP = 1e-9
# Steps this small never reach the margin, so a weight counts how often its name was learned.
COUNTING = {"adaptive": False, "learning_rate": STEP, "power": 0}


def require_spark():
    require("java")
    require_module("pyspark")


def named(numbers):
    """Records that each have a name of their own. It is a tag, as a plain word that never comes
    again would be taken for an id."""
    return [{"name": [f"n{number}"], "label": number % 3 == 0} for number in numbers]


def times_learned(run):
    """How often a `COUNTING` model has learned each of the `named` records."""
    weights = run.model.weights.items()
    return {int(name.removeprefix("name=n")): round(abs(w) / STEP, 6) for name, w in weights}


def add_file(folder, records):
    """Spark passes over names that start with a dot, and reads files in order of their times."""
    folder.mkdir(exist_ok=True)
    number = len(list(folder.iterdir()))
    table = records if isinstance(records, pa.Table) else pa.Table.from_pylist(records)
    parquet.write_table(table, folder / ".new")
    os.utime(folder / ".new", (1e9 + number, 1e9 + number))
    return (folder / ".new").rename(folder / f"{number:03}.parquet")
