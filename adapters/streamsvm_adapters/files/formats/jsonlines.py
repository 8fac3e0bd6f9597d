"""JSON Lines. Records of the file's usual shape are read as columns, all others one by one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json, to_json

from streamsvm.features.texts import TokenizedTexts
from streamsvm.records.batch import HEAD_RECORDS, Head
from streamsvm.records.columns import Texts
from streamsvm.records.decoding import decode_each, parse_messages
from streamsvm.records.rows import Table
from streamsvm.records.schema import Schema
from streamsvm.records.values import MAX_DEPTH, MAX_FIELDS, is_spark_vector
from streamsvm.settings import Rules
from streamsvm_adapters.files.formats.reading import (
    Context,
    LineBatch,
    Reading,
    batches,
    filled_lines,
)
from streamsvm_adapters.files.scanners.json_lines import JsonLines, plain_strings
from streamsvm_adapters.files.text import Block, Text
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.envelopes import Envelopes
from streamsvm_adapters.uses import Use, uses_of

_MOST_ADDED = 100

ColumnReader = Callable[[Block], LineBatch | None]
"""Gives a table, or None if some line does not fit."""


class JsonBatch(LineBatch):
    is_verbatim = True
    """Whether a row's `raw` form is its whole record, and so a message as it stands."""


class _Part(NamedTuple):
    name: str
    key: bytes
    """Empty for an element of a list."""
    role: str
    """As `JsonLines` has it, or `vector` for one of Spark's, which it cannot read."""
    has_role: bool = False
    """Whether it is the label, weight, id or time."""


def read(text: Text, start: Block, context: Context) -> Reading:
    lines = list(islice((line for line in start if line.strip()), HEAD_RECORDS))
    decode = Decoder(context.schema.rules, {}, "").value
    one_by_one = partial(_records, decode)
    rows, errors = parse_messages(lines)
    if any(map(Envelopes(context.schema.rules).holds_one, rows.records)):
        opened = Head(decode_each(lines, decode)[0])
        return Reading(opened, batches(text, context.block_size, one_by_one))
    head = Head(rows) if len(errors) < len(rows) else None
    in_bulk = column_reader(rows.records, context.schema)
    return Reading(head, batches(text, context.block_size, one_by_one, in_bulk))


def column_reader(records: list[Any], schema: Schema) -> ColumnReader | None:
    """For lines that have the shape of these records. None if columns cannot hold such."""
    shape = _joint_shape([list(_parts(record)) for record in records])
    uses = uses_of((part.name for part in shape), schema)
    if not _is_table(shape, uses, schema):
        return None
    for index, part in enumerate(shape):
        if part.role in "nv":
            use = uses[part.name]
            role = "n" if use is Use.FEATURE else "v"
            shape[index] = part._replace(role=role, has_role=use is Use.ROLE)
    return partial(_columns, shape, schema.rules)


def _parts(value: Any, name: str = "", key: bytes = b"", depth: int = 0) -> Iterator[_Part]:
    prefix = f"{name}." if depth else ""
    is_vector = depth and isinstance(value, dict) and is_spark_vector(value)
    if is_vector:
        yield _Part(name, key, "vector")
    elif not isinstance(value, (dict, list)) or depth >= MAX_DEPTH - 1:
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


def _joint_shape(shapes: list[list[_Part]]) -> list[_Part]:
    """The longest shape, with the outermost scalars that only other records have, such as a late
    label. Each goes as late as the order of its record allows."""
    joint = max(shapes, key=len).copy() if shapes else []
    names, most = {part.name for part in joint}, len(joint) + _MOST_ADDED
    for shape in shapes:
        following = len(joint) - 1
        is_new = len(joint) < most and not names.issuperset(part.name for part in shape)
        for part in reversed(shape) if is_new else ():
            if part.key != to_json(part.name) + b":":  # it lies within another
                continue
            if part.name in names:
                following = [one.name for one in joint].index(part.name)
            elif part.role in "nv":
                joint.insert(following, part)
                names.add(part.name)
    return joint


def _is_table(shape: list[_Part], uses: dict[str, Use], schema: Schema) -> bool:
    """Whether columns with dotted names mean what such records do. Tags and vectors do not."""
    scalars = [part for part in shape if part.role in "nv"]
    nests = {part.name for part in shape[1:] if part.role in "{["}
    elements = [part for part in scalars if not part.key]
    features = schema.rules.features
    return (
        0 < len({part.name for part in scalars} - nests) == len(scalars) <= MAX_FIELDS
        and (not features or (features in nests and features not in schema.kinds))
        and not any(part.role == "vector" for part in shape)
        and not any(uses[name] is Use.ROLE for name in nests)
        and not any(schema.feature_name(name) in schema.kinds for name in nests)
        and all(part.role == "n" and uses[part.name] is Use.FEATURE for part in elements)
    )


def _records(decode: Callable[[bytes], dict[str, Any] | None], block: Block) -> LineBatch:
    firsts, lines = filled_lines(block)
    rows, errors = decode_each(lines, decode)
    batch = JsonBatch(rows, errors, block=block, firsts=firsts)
    if errors:
        batch.reject_other_encodings()
    return batch


def _columns(shape: list[_Part], rules: Rules, block: Block) -> LineBatch | None:
    if len(shape) * len(block) > len(block.data):
        return None  # most fields are absent from most lines, so columns would be mostly gaps
    roles = "".join(part.role for part in shape).encode()
    # A record that lacks the field of the features is an error, unless it may be a late label.
    nests_are_optional = bool(rules.id or not rules.features)
    lines = JsonLines(
        block.data, len(block), [part.key for part in shape], roles, nests_are_optional
    )
    if not lines.scan():
        return None
    columns = {}
    for index, part in enumerate(shape):
        if part.role not in "nv":
            continue
        if not part.key and lines.grid.has_words[index]:
            return None  # a list with text in it may be one of tags
        try:
            columns[part.name] = lines.grid.column(index, partial(_distinct, part))
        except ValueError:
            return None
    return JsonBatch(Table(columns, len(block)), block=block)


def _distinct(part: _Part, scalars: Texts) -> Texts | list[Any]:
    """The values of a part's distinct scalars. Plain strings stay bytes."""
    if not part.has_role and (strings := plain_strings(scalars)) is not None:
        return TokenizedTexts(part.name, strings.offsets, strings.data)
    offsets = np.asarray(scalars.offsets)
    letters = np.asarray(scalars.data)[offsets[0] : offsets[-1]]
    listed = np.insert(letters, offsets[1:-1] - offsets[0], ord(","))
    values: list[Any] = from_json(b"[%b]" % listed.tobytes(), cache_strings=False)
    return values
