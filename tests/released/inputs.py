"""Samples as records, and records as files."""

import csv
import gzip
import json

import pyarrow as pa
from pyarrow import parquet


def records(rows, part, label="label"):
    return [x | {label: y} for x, y in rows(*part)]


def write_rows(path, rows):
    """The suffixes choose the format. CSV is the default."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pylist(rows), path)
        return
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as file:
        if ".jsonl" in path.suffixes:
            file.write(as_lines(rows))
        else:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
