"""The records of files as messages."""

import re
import threading
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pydantic_core import to_json

from streamsvm.records.batch import Batch, Samples
from streamsvm.records.rows import Table
from streamsvm.records.schema import Schema
from streamsvm.settings import Rules
from streamsvm_adapters.files.formats.jsonlines import JsonBatch
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, Context
from streamsvm_adapters.files.formats.recording import RecordedBatch
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.sequence import FileSequence
from streamsvm_adapters.files.shuffling import shuffled
from streamsvm_adapters.messages.framing import framed_key, framed_value
from streamsvm_adapters.uses import Use, uses_of

Outgoing = tuple[bytes | None, bytes | None, int | None]
"""A key, a value, and a timestamp in milliseconds."""

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})\.[0-9]+([eE][-+]?[0-7]?[0-9])?")


def messages(options: FileOptions, rules: Rules) -> Iterator[Outgoing]:
    """Each record as JSON. Recordings, JSON Lines and unreadable rows stay as they are."""
    schema = Schema(rules)
    context = Context(options, schema, numbers_as_text=True)
    deliveries = FileSequence(context, [], threading.Event()).deliveries()
    ordered = chain.from_iterable(_messages(one.batch, schema) for one in deliveries if one.batch)
    yield from chain.from_iterable(shuffled(ordered, BLOCK_SIZE)) if options.shuffle else ordered


def _messages(batch: Batch, schema: Schema) -> Iterator[Outgoing]:
    rows = batch.rows
    columns = rows.columns if isinstance(rows, Table) else {}
    names, uses = schema.spellings(columns), uses_of(columns, schema)
    for index in range(len(batch)):
        if isinstance(batch, RecordedBatch) and (message := batch.messages[index]):
            yield framed_key(message), framed_value(message), message.timestamp
        elif (isinstance(batch, JsonBatch) and batch.is_verbatim) or index in batch.errors:
            yield None, batch.raw(index), None
        elif isinstance(rows, Samples):
            yield None, to_json(_labelled(rows, index, schema.rules)), None
        elif not isinstance(rows, Table):
            yield None, to_json(rows.record(index), fallback=str), None
        else:
            cells = rows.record(index).items()
            record = {names[name]: _typed(value, uses[name]) for name, value in cells}
            yield None, to_json(record, fallback=str), None


def _typed(value: Any, use: Use) -> Any:
    """A number as a number. Text that could be a code, such as `007` or `12e345`, stays text."""
    if not (isinstance(value, str) and use is Use.FEATURE):
        return value
    text = value.strip()
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _FRACTION.fullmatch(text) else value


def _labelled(samples: Samples, index: int, rules: Rules) -> dict[str, Any]:
    record: dict[str, Any] = samples.features.record(index)
    roles = {
        rules.label: samples.labels,
        rules.weight or "weight": samples.weights,
        rules.id or "id": samples.ids,
    }
    values = {name: column.get(index) for name, column in roles.items() if column is not None}
    return record | {name: value for name, value in values.items() if value is not None}
