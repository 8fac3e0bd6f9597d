"""Fields that stand in the names of folders, as in `sales/shop=north/part-0.parquet`."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from streamsvm.records.batch import Samples
from streamsvm.records.columns import Values
from streamsvm.records.rows import Records, Rows, Table

Partition = dict[str, str | None]

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_of(path: str, folders: Iterable[str]) -> Partition:
    """The fields on the way to a file from the first of `folders` that holds it."""
    parent = Path(os.path.abspath(path)).parent
    for folder in map(os.path.abspath, folders):
        if parent.is_relative_to(folder):
            pairs = (part.partition("=") for part in parent.relative_to(folder).parts)
            return {
                unquote(name): None if value == _NULL else unquote(value)
                for name, sign, value in pairs
                if name and sign
            }
    return {}


def with_partition(rows: Rows | Samples, partition: Partition) -> Rows | Samples:
    """The rows with the partition's fields after their own, which take precedence."""
    if isinstance(rows, Table):
        codes = np.zeros(len(rows), np.intc)
        added = {name: Values([value], codes) for name, value in partition.items()}
        return Table(rows.columns | added | rows.columns, len(rows))
    if isinstance(rows, Records):
        return Records([record and record | partition | record for record in rows.records])
    return rows
