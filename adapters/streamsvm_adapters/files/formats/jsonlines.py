"""JSON Lines. Records of the file's usual shape are read as columns, all others one by one."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json, to_json
from streamsvm.records.table import Table

from streamsvm.kinds import Kind
from streamsvm.records.columns import Column, Numbers, Values
from streamsvm.records.decoding import parse_messages
from streamsvm.records.roles import feature_name
from streamsvm.records.values import MAX_DEPTH, MAX_FIELDS, SURVEYED
from streamsvm.settings import Rules
from streamsvm_adapters.files.formats.reading import (
    Context,
    Kinds,
    LineBatch,
    batches,
    filled_lines,
)
from streamsvm_adapters.files.scanners.json_lines import UniformLines
from streamsvm_adapters.files.text import Block, Text


class JsonBatch(LineBatch):
    """Rows whose `raw` form is a message as it stands."""


class _Part(NamedTuple):
    name: str
    key: bytes
    role: str
    """As `UniformLines` has it."""


def read(text: Text, head: Block, context: Context) -> Iterator[LineBatch]:
    rows, errors = parse_messages(islice((line for line in head if line.strip()), SURVEYED))
    shape: list[_Part] = []
    texts = set()
    for index in range(len(rows)):
        parts = list(_parts(rows.record(index)))
        shape = max(shape, parts, key=len)
        texts |= {part.name for part in parts if part.role == "v"}
    kinds = context.survey(rows) if len(errors) < len(rows) else {}
    if not _is_table(shape, kinds, context.rules):
        return batches(text, context.block_size, _records)
    for index, part in enumerate(shape):
        is_number = kinds.get(feature_name(part.name, context.rules)) is Kind.NUMBER
        if part.role == "n" and part.key and (part.name in texts or not is_number):
            shape[index] = part._replace(role="v")
    return batches(text, context.block_size, _records, partial(_columns, shape))


def _parts(value: Any, name: str = "", key: bytes = b"", depth: int = 0) -> Iterator[_Part]:
    prefix = f"{name}." if depth else ""
    if not isinstance(value, (dict, list)) or depth >= MAX_DEPTH - 1:
        yield _Part(name, key, "n" if value is None or type(value) in (int, float) else "v")
    elif isinstance(value, dict):
        yield _Part(name, key, "{")
        for field, inner in value.items():
            yield from _parts(inner, prefix + field, to_json(field) + b":", depth + 1)
        yield _Part(name, b"", "}")
    else:
        yield _Part(name, key, "[")
        for index, inner in enumerate(value):
            yield from _parts(inner, f"{prefix}{index}", b"", depth + 1)
        yield _Part(name, b"", "]")


def _is_table(shape: list[_Part], kinds: Kinds, rules: Rules) -> bool:
    """Whether columns with dotted names mean what such records do. Lists of tags do not."""
    scalars = [part for part in shape if part.role in "nv"]
    nests = {part.name for part in shape[1:] if part.role in "{["}
    elements = [part for part in scalars if not part.key]
    return (
        0 < len({part.name for part in scalars} - nests) == len(scalars) <= MAX_FIELDS
        and (not rules.features or rules.features in nests)
        and not any(name in rules.roles() or feature_name(name, rules) in kinds for name in nests)
        and rules.features not in kinds
        and all(part.role == "n" for part in elements)
        and all(kinds.get(feature_name(part.name, rules)) is Kind.NUMBER for part in elements)
    )


def _records(block: Block) -> LineBatch:
    firsts, lines = filled_lines(block)
    rows, errors = parse_messages(lines)
    batch = JsonBatch(rows, errors, block=block, firsts=firsts)
    if errors:
        batch.reject_other_encodings()
    return batch


def _columns(shape: list[_Part], block: Block) -> LineBatch | None:
    if len(shape) * len(block) > len(block.data):
        return None  # most fields are absent from most lines, so columns would be mostly gaps
    roles = "".join(part.role for part in shape).encode()
    lines = UniformLines([part.key for part in shape], roles, len(block))
    if not lines.scan(block.data):
        return None
    try:
        values = from_json(b"[%b]" % b",".join(lines.tokens.since(0)), cache_strings=False)
    except ValueError:
        return None
    columns: dict[str, Column] = {
        part.name: Numbers(cells) if part.role == "n" else Values(*lines.coded(index, values))
        for index, (part, cells) in enumerate(zip(shape, np.asarray(lines.cells).T, strict=True))
        if part.role in "nv"
    }
    return JsonBatch(Table(columns, len(block)), block=block)
