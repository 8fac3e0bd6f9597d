"""Parquet, a few thousand rows at a time however large its row groups are."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyarrow import parquet
from pydantic_core import to_json

from streamsvm.errors import StreamsvmError
from streamsvm.kinds import Kind
from streamsvm.protocols import Batch
from streamsvm.records.values import MAX_FIELDS, SURVEYED
from streamsvm_adapters import arrow
from streamsvm_adapters.files.formats.reading import MOST_ROWS, Context

_BUFFER = 2**16


@dataclass(kw_only=True)
class RowBatch(Batch):
    file: str
    first: int
    """How many of the file's rows come before it."""
    total: int
    stored: pa.RecordBatch

    def place(self, index: int) -> dict[str, Any]:
        return {"file": self.file, "row": self.first + index + 1}

    def raw(self, index: int) -> bytes | None:
        record = arrow.table(self.stored.slice(index, 1)).record(0)
        return to_json(record, fallback=str)


def read(name: str, path: str, done: int, context: Context) -> Iterator[RowBatch]:
    """The rows after the first `done`."""
    try:
        with pa.OSFile(os.fsencode(path)) as file:
            yield from _batches(name, file, done, context)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise StreamsvmError(f"{name} is not a sound Parquet file: {error}") from None


def _batches(name: str, file: pa.OSFile, done: int, context: Context) -> Iterator[RowBatch]:
    stored = parquet.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
    metadata, schema = stored.metadata, stored.schema_arrow
    if metadata.num_columns > MAX_FIELDS:
        limit = f"the limit is {MAX_FIELDS:,}"
        raise StreamsvmError(f"{name} has {metadata.num_columns:,} columns; {limit}")
    # pandas stores a frame's unnamed index under such a name.
    columns = [one for one in schema.names if not one.startswith("__index_level_")]
    head = next(stored.iter_batches(SURVEYED, columns=columns, use_threads=False), None)
    if not head:
        return
    ignored = dict.fromkeys(context.rules.ignore, Kind.IGNORED)
    kinds = {**ignored, **context.survey(arrow.table(head, ignored))}
    size = min(max(2 * context.block_size * len(head) // max(head.nbytes, 1), 1), MOST_ROWS)
    # Text that is stored as a dictionary stays one.
    words = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    words = [one for one in words if one in columns and 2 * len(head[one].unique()) < len(head)]
    stored = parquet.ParquetFile(
        file, metadata=metadata, read_dictionary=words, buffer_size=_BUFFER, pre_buffer=False
    )
    columns = [one for one in columns if kinds.get(one) is not Kind.IGNORED]

    first = 0
    for group in range(metadata.num_row_groups):
        if first + metadata.row_group(group).num_rows <= done:
            first += metadata.row_group(group).num_rows
            continue
        for batch in stored.iter_batches(size, [group], columns, use_threads=False):
            passed = min(max(done - first, 0), len(batch))
            if rest := batch.slice(passed):
                yield RowBatch(
                    arrow.table(rest, kinds),
                    file=name,
                    first=first + passed,
                    total=metadata.num_rows,
                    stored=rest,
                )
            first += len(batch)
