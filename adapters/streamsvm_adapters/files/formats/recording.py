"""Recordings of a topic, as batches."""

from collections.abc import Iterable
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.records.decoding import decode_each
from streamsvm.settings import Rules
from streamsvm_adapters.files.formats.reading import (
    Context,
    LineBatch,
    Reading,
    batches,
    filled_lines,
)
from streamsvm_adapters.files.text import Block, Text
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.message import NO_TIMESTAMP, Message, origins_of
from streamsvm_adapters.messages.recording import SCHEMAS_MARK, parse, schemas_on
from streamsvm_adapters.messages.schemas import SchemaText

_UNKNOWN_SCHEMA = ", which the recording does not carry: record it with --schema-registry"


class RecordedBatch(LineBatch):
    messages: list[Message | None]

    def origins(self) -> list[int]:
        unreadable = Message("", 0, 0, NO_TIMESTAMP, None, None)
        return origins_of([message or unreadable for message in self.messages])

    def label_rows(self) -> list[bool]:
        return [message is not None and message.is_label for message in self.messages]


def read(text: Text, start: Block, context: Context, earlier: Iterable[Block] = ()) -> Reading:
    """As on a topic, the first records are not checked ahead.

    `earlier` is the part of the text that was learned before, which may carry schemas.
    """
    reader = _Reader(context.schema.rules)
    for block in earlier:
        for line in block if SCHEMAS_MARK in block.data else ():
            reader.take_schemas(line)
    return Reading(None, batches(text, context.block_size, reader.batch))


class _Reader:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._schemas: dict[str, SchemaText] = {}
        self._decoder = Decoder(rules, self._schemas, _UNKNOWN_SCHEMA)

    def take_schemas(self, line: bytes) -> None:
        carried = schemas_on(line)
        if any(self._schemas.get(name) != schema for name, schema in carried.items()):
            self._schemas = self._schemas | carried
            self._decoder = Decoder(self._rules, self._schemas, _UNKNOWN_SCHEMA)

    def batch(self, block: Block) -> LineBatch:
        firsts, lines = filled_lines(block)
        messages = list(map(parse, lines))
        carries_schemas = SCHEMAS_MARK in block.data

        def record(index: int) -> dict[str, Any] | None:
            if (message := messages[index]) is None:
                raise RecordError("not a line of a recording", "unreadable")
            if carries_schemas:
                self.take_schemas(lines[index])
            return self._decoder.record(message)

        rows, errors = decode_each(range(len(lines)), record)
        times = [message.timestamp / 1000 if message else 0.0 for message in messages]
        batch = RecordedBatch(rows, errors, times, block=block, firsts=firsts)
        batch.messages = messages
        return batch
