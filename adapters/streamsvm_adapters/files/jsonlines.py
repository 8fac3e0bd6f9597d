"""JSON Lines. Flat objects with the usual fields are read as columns, all others one by one."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from streamsvm.kinds import SURVEYED, Kind
from streamsvm.records import parse_messages
from streamsvm.rows import Column, Numbers, Table, Values
from streamsvm_adapters.files.flat import FlatObjects
from streamsvm_adapters.files.reading import Context, LineBatch, batches, filled_lines
from streamsvm_adapters.files.text import Block, Text


class JsonBatch(LineBatch):
    """Rows whose `raw` form is a message as it stands."""


def read(text: Text, head: Block, context: Context) -> Iterator[LineBatch]:
    rows, errors = parse_messages(islice((line for line in head if line.strip()), SURVEYED))
    types = _flat_fields([rows.record(i) for i in range(len(rows)) if i not in errors])
    kinds = context.survey(rows)
    if not types or context.rules.features:
        return batches(text, context.block_size, _records)
    numeric = {
        name: kinds.get(name) is Kind.NUMBER and not found & {str, bool}
        for name, found in types.items()
    }
    return batches(text, context.block_size, _records, partial(_columns, numeric))


def _flat_fields(records: list[dict[str, Any]]) -> dict[str, set[type]]:
    """The types of each field's values, in the order of the fullest record. Empty if one nests."""
    fullest = max(records, key=len, default={})
    types: dict[str, set[type]] = {name: set() for name in fullest}
    for record in records:
        for name, value in record.items():
            types.setdefault(name, set()).add(type(value))
    return {} if any(found & {dict, list} for found in types.values()) else types


def _records(block: Block) -> LineBatch:
    firsts, lines = filled_lines(block)
    rows, errors = parse_messages(lines)
    batch = JsonBatch(rows, errors, block=block, firsts=firsts)
    if errors:
        batch.reject_other_encodings()
    return batch


def _columns(numeric: dict[str, bool], block: Block) -> LineBatch | None:
    if len(numeric) * len(block) > len(block.data):
        return None  # most fields are absent from most lines, so columns would be mostly gaps
    objects = FlatObjects(list(map(to_json, numeric)), list(numeric.values()), len(block))
    if not objects.scan(block.data):
        return None
    try:
        values = from_json(b"[%b]" % b",".join(objects.tokens.since(0)), cache_strings=False)
    except ValueError:
        return None
    columns: dict[str, Column] = {}
    for index, (name, is_number) in enumerate(numeric.items()):
        cells = np.asarray(objects.cells)[:, index]
        columns[name] = Numbers(cells) if is_number else _coded(values, cells)
    return JsonBatch(Table(columns, len(block)), block=block)


def _coded(values: list[Any], cells: Any) -> Values:
    """A column of the values that `cells` point at, in which NaN points at none."""
    codes = np.where(np.isnan(cells), -1, cells).astype(np.int32)
    used = np.zeros(len(values) + 1, bool)
    used[codes] = True
    used[-1] = False
    renumbered = np.append(np.cumsum(used[:-1], dtype=np.int32) - 1, -1)
    return Values([values[code] for code in np.flatnonzero(used).tolist()], renumbered[codes])
