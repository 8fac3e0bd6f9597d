"""Parquet, a few megabytes at a time however large its row groups and its values are."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pyarrow as pa
from pydantic_core import to_json

from streamsvm.errors import StreamsvmError
from streamsvm.records.batch import Head
from streamsvm.records.rows import Table
from streamsvm.records.values import MAX_FIELDS
from streamsvm_adapters import arrow
from streamsvm_adapters.files.formats.parquet.groups import RowGroups
from streamsvm_adapters.files.formats.reading import Context, RowBatch


@dataclass(kw_only=True)
class ParquetBatch(RowBatch):
    table: Table
    """As the file has it, without the fields of its folders."""

    def raw(self, index: int) -> bytes | None:
        return to_json(self.table.record(index), fallback=str)


def read(name: str, path: str, done: int, context: Context) -> Iterator[RowBatch]:
    """The rows after the first `done`."""
    try:
        with pa.OSFile(os.fsencode(path)) as file:
            yield from _batches(name, file, done, context)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise StreamsvmError(f"{name} is not a sound Parquet file: {error}") from None


def _batches(name: str, file: pa.OSFile, done: int, context: Context) -> Iterator[RowBatch]:
    schema = context.schema
    groups = RowGroups(file, schema)
    if groups.metadata.num_columns > MAX_FIELDS:
        limit = f"the limit is {MAX_FIELDS:,}"
        raise StreamsvmError(f"{name} has {groups.metadata.num_columns:,} columns; {limit}")
    memory = arrow.Memory()
    head = None
    with closing(groups.parts(done, context.block_size)) as parts:
        for first, part in parts:
            if first == done and (start := groups.start(None if done else part)):
                stored = start.stored
                for ignored in groups.ignored:
                    stored = stored.append_column(ignored, pa.nulls(len(stored)))
                head = Head(arrow.table(stored, schema, memory, start.numbers))
                del start, stored
            table = arrow.table(part.stored, schema, memory, part.numbers)
            share = (first + len(table)) / groups.metadata.num_rows
            yield ParquetBatch(table, head=head, file=name, first=first, share=share, table=table)
            head = None
