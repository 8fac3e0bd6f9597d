"""A folder of files on Spark.

Spark finds the new files and deals them out. Where they lie on a file system, each executor reads
its own as `replay` would, which is several times faster than Spark's rows turned into Arrow.
"""

import logging
import os
import re
from typing import Any

from pyspark.sql import DataFrame, SparkSession, functions

from streamsvm.errors import SettingsError
from streamsvm_adapters.files.formats import detection
from streamsvm_adapters.files.partitions import partition_of
from streamsvm_adapters.spark.partition import Layout

# By default, Spark passes over a file that is a week older than the newest one that it has read.
_ANY_AGE = "36500d"
_LISTING = "path string, modificationTime timestamp, length long, content binary"
_FILE, _ROW = "streamsvm file", "streamsvm row"

log = logging.getLogger(__name__)


def stream(
    spark: SparkSession, path: str, most: int, options: dict[str, Any]
) -> tuple[DataFrame, Layout]:
    """The files in a folder or under a pattern, oldest first and `most` to a micro-batch."""
    reader = spark.readStream.options(
        maxFilesPerTrigger=most, maxFileAge=_ANY_AGE, recursiveFileLookup=True
    )
    if not re.match(r"\w+:/", path):
        folder = f"file:{os.path.abspath(path)}"  # whatever the cluster's default file system is
        paths = reader.load(folder, "binaryFile", _LISTING).select("path")
        return paths, Layout(files=options, folders=(os.path.abspath(path),))
    if options.get("format") not in (None, "parquet"):
        raise SettingsError("--format: from a URL, Spark reads only Parquet")
    # Spark takes fields from the names of folders only when it does not look into all of them.
    names = spark.read.parquet(path, recursiveFileLookup=True).inputFiles()
    below = os.path.basename(path.rstrip("/")) + "/"
    recursive = not any("=" in os.path.dirname(name.rpartition(below)[2]) for name in names)
    schema = spark.read.parquet(path, mergeSchema=True, recursiveFileLookup=recursive).schema
    return _placed(reader.option("recursiveFileLookup", recursive).schema(schema).parquet(path))


def opened(paths: DataFrame, layout: Layout) -> tuple[DataFrame, Layout]:
    """The rows of a micro-batch's files, so that Spark can shuffle them."""
    names = [row.path for row in paths.collect()]
    given = (layout.files or {}).get("format")
    if names and all((given or detection.by_name(name)) == "parquet" for name in names):
        reader = paths.sparkSession.read
        if any(partition_of(name.removeprefix("file:"), layout.folders) for name in names):
            reader = reader.option("basePath", f"file:{layout.folders[0]}")
        return _placed(reader.parquet(*names, mergeSchema=True))
    log.warning("only Parquet can be shuffled: text files are learned in their own order")
    return paths, layout


def _placed(rows: DataFrame) -> tuple[DataFrame, Layout]:
    file = functions.col("_metadata.file_path").alias(_FILE)
    row = (functions.col("_metadata.row_index") + 1).alias(_ROW)
    # pandas stores a frame's unnamed index under such a name.
    indexes = [name for name in rows.columns if name.startswith("__index_level_")]
    return rows.select("*", file, row).drop(*indexes), Layout(place={"file": _FILE, "row": _ROW})
