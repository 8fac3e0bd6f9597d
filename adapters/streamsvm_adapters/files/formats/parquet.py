"""Parquet, a few megabytes at a time however large its row groups and its values are."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyarrow import parquet
from pydantic_core import to_json

from streamsvm.errors import StreamsvmError
from streamsvm.records.batch import HEAD_RECORDS, Head
from streamsvm.records.schema import Schema
from streamsvm.records.values import MAX_FIELDS
from streamsvm_adapters import arrow
from streamsvm_adapters.files.formats.reading import (
    BLOCK_SIZE,
    MOST_ROWS,
    Context,
    RowBatch,
)
from streamsvm_adapters.uses import Use, uses_of

_BUFFER = 2**16
_HEAVY_BYTES = 2**24
_SIP = 32
"""How many rows of a heavy column are decoded at once."""


@dataclass(kw_only=True)
class ParquetBatch(RowBatch):
    stored: pa.RecordBatch
    schema: Schema

    def raw(self, index: int) -> bytes | None:
        record = arrow.table(self.stored.slice(index, 1), self.schema).record(0)
        return to_json(record, fallback=str)


def read(name: str, path: str, done: int, context: Context) -> Iterator[RowBatch]:
    """The rows after the first `done`."""
    try:
        with pa.OSFile(os.fsencode(path)) as file:
            yield from _batches(name, file, done, context)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise StreamsvmError(f"{name} is not a sound Parquet file: {error}") from None


def _batches(name: str, file: pa.OSFile, done: int, context: Context) -> Iterator[RowBatch]:
    schema = context.schema
    groups = _RowGroups(file, schema)
    if groups.metadata.num_columns > MAX_FIELDS:
        limit = f"the limit is {MAX_FIELDS:,}"
        raise StreamsvmError(f"{name} has {groups.metadata.num_columns:,} columns; {limit}")
    _, start = next(groups.parts(0, HEAD_RECORDS, 2 * BLOCK_SIZE), (0, None))
    noticed: set[str] = set()
    head = None
    if start:
        for ignored in groups.ignored:
            start = start.append_column(ignored, pa.nulls(len(start)))
        head = Head(arrow.table(start, schema, noticed))
    for first, stored in groups.parts(done, MOST_ROWS, 2 * context.block_size):
        yield ParquetBatch(
            arrow.table(stored, schema, noticed),
            head=head,
            file=name,
            first=first,
            share=(first + len(stored)) / groups.metadata.num_rows,
            stored=stored,
            schema=schema,
        )
        head = None


class _RowGroups:
    """Decodes a file in parts of bounded size.

    The metadata give the size of a column in a row group, but not how its values share it. So a
    column is heavy if its values differ in size and may be large together. Heavy columns are
    decoded a few rows at a time. In all others, text that is stored as a dictionary stays one.
    """

    def __init__(self, file: pa.OSFile, schema: Schema) -> None:
        self._file = file
        stored = parquet.ParquetFile(file)
        self.metadata = stored.metadata
        uses = uses_of(stored.schema_arrow.names, schema)
        self.ignored = [name for name, use in uses.items() if use is Use.IGNORED]
        self._fields, self._leaves = [], []
        """The columns that are read, and the places of each one's leaves in a row group."""
        first = 0
        for field in stored.schema_arrow:
            count = _count_leaves(field.type)
            # pandas stores a frame's unnamed index under such a name.
            if uses[field.name] is not Use.IGNORED and not field.name.startswith("__index_level_"):
                self._fields.append(field)
                self._leaves.append(range(first, first + count))
            first += count

    def parts(self, done: int, rows: int, size: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """The rows after `done`, at most `rows` or about `size` bytes a part, and each's place."""
        first = 0
        for group in range(self.metadata.num_row_groups):
            if first + self.metadata.row_group(group).num_rows <= done:
                first += self.metadata.row_group(group).num_rows
                continue
            for part in self._group(group, rows, size):
                passed = min(max(done - first, 0), len(part))
                if passed < len(part):
                    yield first + passed, part.slice(passed)
                first += len(part)

    def _group(self, group: int, rows: int, size: int) -> Iterator[pa.RecordBatch]:
        chunks = self.metadata.row_group(group)
        light, heavy, values = [], [], 0
        for field, leaves in zip(self._fields, self._leaves, strict=True):
            if pa.types.is_primitive(field.type):
                light.append(field.name)
                values += chunks.num_rows
            elif any(_is_heavy(chunks.column(leaf), field.type) for leaf in leaves):
                heavy.append(field.name)
            else:
                light.append(field.name)
                values += sum(chunks.column(leaf).num_values for leaf in leaves)
        rows = max(min(size * chunks.num_rows // max(8 * values, 1), rows), 1)
        texts = [one.name for one in self._fields if one.name in light and _is_text(one.type)]
        if not heavy:
            yield from self._decoded(group, light, rows, texts)
            return
        sip = min(rows, _SIP)
        sips = self._decoded(group, heavy, sip, [])
        for others in self._decoded(group, light, rows - rows % sip, texts):
            while len(others):
                part = _gathered(sips, len(others), size)
                columns = dict(zip(heavy, part.columns, strict=True))
                columns |= dict(zip(light, others.slice(0, len(part)).columns, strict=True))
                yield pa.record_batch({one.name: columns[one.name] for one in self._fields})
                others = others.slice(len(part))

    def _decoded(
        self, group: int, columns: list[str], rows: int, as_dictionary: list[str]
    ) -> Iterator[pa.RecordBatch]:
        stored = parquet.ParquetFile(
            self._file,
            metadata=self.metadata,
            read_dictionary=as_dictionary,
            buffer_size=_BUFFER,
            pre_buffer=False,
        )
        yield from stored.iter_batches(rows, [group], columns, use_threads=False)


def _count_leaves(kind: pa.DataType) -> int:
    kind = kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind
    return sum(_count_leaves(kind.field(i).type) for i in range(kind.num_fields)) or 1


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _is_heavy(chunk: Any, kind: pa.DataType) -> bool:
    """Nested text and text that is stored as differences may grow without bound when decoded."""
    if chunk.physical_type != "BYTE_ARRAY":
        is_list = pa.types.is_nested(kind) and not pa.types.is_struct(kind)
        return is_list and 8 * chunk.num_values > _HEAVY_BYTES
    return (
        chunk.total_uncompressed_size > _HEAVY_BYTES
        or not (_is_text(kind) or pa.types.is_dictionary(kind))
        or any(encoding.startswith("DELTA") for encoding in chunk.encodings)
    )


def _gathered(sips: Iterator[pa.RecordBatch], rows: int, size: int) -> pa.RecordBatch:
    """The next `sips` as one, until they have that many rows or bytes."""
    taken = []
    for sip in sips:
        taken.append(sip)
        rows, size = rows - len(sip), size - sip.get_total_buffer_size()
        if rows <= 0 or size <= 0:
            break
    return pa.concat_batches(taken)
