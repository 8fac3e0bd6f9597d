"""A backlog of JSON messages as columns, which costs a fraction of a dict for each.

It is the short cut of JSON Lines files, and gives the model that the messages' records would.
"""

from typing import Any

import msgspec

from streamsvm.errors import RecordError
from streamsvm.records.decoding import parse_messages
from streamsvm.records.roles import parse_time
from streamsvm.records.rows import Table
from streamsvm.records.schema import Schema
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.formats.jsonlines import ColumnReader, column_reader
from streamsvm_adapters.files.text import Block
from streamsvm_adapters.messages.keys import is_key_path
from streamsvm_adapters.messages.message import Message

FEWEST = 200  # messages; for fewer, dicts are quicker
_SURVEYED = 50  # messages, from which the shape is taken
_LONGEST_REST = 64  # batches


class MessageTables:
    def __init__(self, schema: Schema) -> None:
        self.have_fitted = False
        """Whether the last batch that was large enough made a table."""
        self._schema = schema
        self._reader: ColumnReader | None = None
        self._rest = self._next_rest = 0
        """How many batches to pass over. It grows while none fits."""
        timed = msgspec.defstruct("Timed", [("time", Any)], rename=lambda _: schema.rules.time)
        self._decode_time: Any = msgspec.json.Decoder(timed).decode

    def table(self, messages: list[Message]) -> Table | None:
        """None unless all the messages are sound JSON, of one shape."""
        id_field = self._schema.rules.id
        if len(messages) < FEWEST or (id_field and is_key_path(id_field)):
            return None
        if self._rest:
            self._rest -= 1
            return None
        table = None
        if (block := _as_lines(messages)) is not None:
            table = self._read(block)
            if table is None:
                self._reader = self._reader_for(messages)
                table = self._read(block)
        self.have_fitted = table is not None
        self._rest = 0 if self.have_fitted else self._next_rest
        self._next_rest = 0 if self.have_fitted else min(2 * self._rest + 1, _LONGEST_REST)
        return table

    def time_of(self, message: Message) -> float | None:
        """That of its time field, read alone. None if it takes the whole record to tell."""
        try:
            return parse_time(self._decode_time(message.value or b"").time)
        except (RecordError, ValueError, RecursionError):
            return None

    def _read(self, block: Block) -> Table | None:
        batch = self._reader(block) if self._reader else None
        if batch is None or not isinstance(table := batch.rows, Table):
            return None
        # A table's columns are matched whatever their letter case, and a message's fields are not.
        spellings = self._schema.spellings(table.columns)
        return table if list(spellings) == list(spellings.values()) else None

    def _reader_for(self, messages: list[Message]) -> ColumnReader | None:
        stride = len(messages) // _SURVEYED | 1  # odd, as records and labels may take turns
        rows, errors = parse_messages(message.value for message in messages[::stride])
        may_hold_envelopes = any("op" in record or "payload" in record for record in rows.records)
        return None if errors or may_hold_envelopes else column_reader(rows.records, self._schema)


def _as_lines(messages: list[Message]) -> Block | None:
    values = [one.value for one in messages if one.value and one.value_schema_id is None]
    if len(values) < len(messages) or max(map(len, values)) > MAX_RECORD_BYTES:
        return None
    block = Block(b"\n".join([*values, b""]), 1)
    return block if len(block) == len(values) else None
