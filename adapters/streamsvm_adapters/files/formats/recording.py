"""Recordings of a topic: one JSON line a message, with its place, time, key and raw value.

A key or value that is not UTF-8 stands in `key_base64` or `value_base64`.
"""

from collections.abc import Iterator

import msgspec

from streamsvm.errors import RecordError
from streamsvm.records.decoding import parse_messages
from streamsvm_adapters.files.formats.reading import Context, LineBatch, batches, filled_lines
from streamsvm_adapters.files.text import Block, Text


class RecordedMessage(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int | None
    """Milliseconds since the epoch."""
    key: str | None
    value: str | None
    key_base64: bytes | None = None
    value_base64: bytes | None = None

    def raw_key(self) -> bytes | None:
        return self.key_base64 if self.key is None else self.key.encode()

    def raw_value(self) -> bytes | None:
        return self.value_base64 if self.value is None else self.value.encode()


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(RecordedMessage).decode


def line(
    topic: str,
    partition: int,
    offset: int,
    timestamp_ms: int | None,
    key: bytes | None,
    value: bytes | None,
) -> bytes:
    """One message as a line of a recording, with its line end."""
    (key_text, key_bytes), (text, raw) = _text_or_bytes(key), _text_or_bytes(value)
    message = RecordedMessage(
        topic, partition, offset, timestamp_ms, key_text, text, key_bytes, raw
    )
    return _encode(message) + b"\n"


def _text_or_bytes(raw: bytes | None) -> tuple[str | None, bytes | None]:
    try:
        return None if raw is None else raw.decode(), None
    except UnicodeDecodeError:
        return None, raw


def parse(raw: bytes) -> RecordedMessage | None:
    """The message on a line, or None if it holds none."""
    try:
        message = _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return message if abs(message.timestamp or 0) < 2**63 else None


class RecordedBatch(LineBatch):
    messages: list[RecordedMessage | None]


def read(text: Text, head: Block, context: Context) -> Iterator[LineBatch]:
    """As on a topic, kinds come from each field's first value, so there is no survey."""
    return batches(text, context.block_size, _batch)


def _batch(block: Block) -> LineBatch:
    firsts, lines = filled_lines(block)
    messages = list(map(parse, lines))
    rows, errors = parse_messages(one.raw_value() if one else None for one in messages)
    for index, message in enumerate(messages):
        if message is None:
            errors[index] = RecordError("not a line of a recording", "unreadable")
    times = [((message and message.timestamp) or 0) / 1000 for message in messages]
    batch = RecordedBatch(rows, errors, times, block=block, firsts=firsts)
    batch.messages = messages
    return batch
