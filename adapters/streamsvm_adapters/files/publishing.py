"""The records of files as messages."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from streamsvm.records.table import Table

from streamsvm.errors import RecordError
from streamsvm.kinds import Kind
from streamsvm.protocols import Batch
from streamsvm.records.roles import Samples, respell
from streamsvm.records.rows import Rows
from streamsvm.records.values import interpret
from streamsvm.run.run import Run
from streamsvm.settings import Rules, RunSettings
from streamsvm_adapters.files.formats.jsonlines import JsonBatch
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, Context, Kinds
from streamsvm_adapters.files.formats.recording import RecordedBatch
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.sequence import FileSequence

Outgoing = tuple[bytes | None, bytes | None, int | None]
"""A key, a value, and a timestamp in milliseconds."""


def messages(options: FileOptions, rules: Rules) -> Iterator[Outgoing]:
    """Each record as JSON. Recordings, JSON Lines and unreadable rows stay as they are."""
    run = Run.of(RunSettings.of(rules.part(Rules)), learn=False)
    kinds: dict[Any, Kind] = {}

    def survey(head: Rows | Samples) -> Kinds:
        kinds.update(run.survey(head))
        return kinds

    context = Context(options, rules, frozenset(), survey, BLOCK_SIZE)
    for delivery in FileSequence(context, [], threading.Event()).deliveries():
        if delivery.batch:
            yield from _messages(delivery.batch, rules, kinds)


def _messages(batch: Batch, rules: Rules, kinds: Kinds) -> Iterator[Outgoing]:
    rows = batch.rows
    names = respell(rows, rules, ()) if isinstance(rows, Table) else {}
    for index in range(len(batch)):
        if isinstance(batch, RecordedBatch) and (message := batch.messages[index]):
            yield message.key, message.value, message.timestamp
        elif isinstance(batch, JsonBatch) or index in batch.errors:
            yield None, batch.raw(index), None
        elif isinstance(rows, Samples):
            yield None, to_json(_labelled(rows, index, rules)), None
        else:
            cells = rows.record(index).items()
            record = {names[name]: _typed(name, value, kinds) for name, value in cells}
            yield None, to_json(record, fallback=str), None


def _typed(name: str, value: Any, kinds: Kinds) -> Any:
    """A number as a number. What is none is sent as it is, for the consumer to reject."""
    if isinstance(value, str) and kinds.get(name) is Kind.NUMBER:
        with suppress(RecordError):
            return interpret(name, value, Kind.NUMBER)
    return value


def _labelled(samples: Samples, index: int, rules: Rules) -> dict[str, Any]:
    record: dict[str, Any] = samples.features.record(index)
    roles = {
        rules.label: samples.labels,
        rules.weight or "weight": samples.weights,
        rules.id or "id": samples.ids,
    }
    values = {name: column.get(index) for name, column in roles.items() if column is not None}
    return record | {name: value for name, value in values.items() if value is not None}
