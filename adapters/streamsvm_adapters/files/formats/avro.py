"""Avro container files, which carry their schema."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import fastavro
from fastavro import _read_py
from pydantic_core import to_json

from streamsvm.errors import StreamsvmError
from streamsvm.records.batch import HEAD_RECORDS, Head
from streamsvm.records.rows import Records
from streamsvm_adapters.files.formats.reading import Context, RowBatch
from streamsvm_adapters.messages.avro import converter, is_safe_to_compile

_RECORDS_PER_BYTE = 2**-10
"""A decoded record takes far more memory than its bytes, so a batch has few of them."""


@dataclass(kw_only=True)
class AvroBatch(RowBatch):
    rows: Records

    def raw(self, index: int) -> bytes | None:
        return to_json(self.rows.record(index), fallback=str)


def read(name: str, path: str, done: int, context: Context) -> Iterator[RowBatch]:
    """The records after the first `done`."""
    most = max(int(context.block_size * _RECORDS_PER_BYTE), 1)
    with open(path, "rb") as file:
        first_records = next(_groups(_records(name, file, 0), HEAD_RECORDS, 2**23), None)
        head = Head(Records(first_records)) if first_records else None
        file.seek(0)
        for records in _groups(_records(name, file, done), most, context.block_size):
            share = file.tell() / os.path.getsize(path)
            yield AvroBatch(rows=Records(records), head=head, file=name, first=done, share=share)
            head, done = None, done + len(records)


def _records(name: str, file: BinaryIO, done: int) -> Iterator[tuple[dict[str, Any], float]]:
    """Each record after the first `done`, with its share of the bytes of its block."""
    try:
        blocks: Any = fastavro.block_reader(file)
        schema: Any = fastavro.parse_schema(blocks.writer_schema)
        if not isinstance(schema, dict) or schema["type"] != "record":
            raise StreamsvmError(f"{name} holds Avro values that are not records")
        as_json = converter(schema)
        if not is_safe_to_compile(schema):
            file.seek(0)
            blocks = _read_py.block_reader(file)
        for block in blocks:
            if done < block.num_records:
                size = block.bytes_.getbuffer().nbytes / block.num_records
                yield from ((as_json(record), size) for record in islice(block, done, None))
            done = max(done - block.num_records, 0)
    except StreamsvmError:
        raise
    except Exception as error:  # fastavro and its codecs raise errors of many classes
        raise StreamsvmError(f"{name} is not a sound Avro file: {error}") from None


def _groups(
    records: Iterator[tuple[dict[str, Any], float]], most: int, size: int
) -> Iterator[list[dict[str, Any]]]:
    group, taken = [], 0.0
    for record, bytes_taken in records:
        group.append(record)
        taken += bytes_taken
        if len(group) == most or taken >= size:
            yield group
            group, taken = [], 0.0
    if group:
        yield group
