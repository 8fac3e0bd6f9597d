"""Recordings of a topic, as batches."""

from streamsvm.errors import RecordError
from streamsvm.records.decoding import parse_messages
from streamsvm_adapters.files.formats.reading import (
    Context,
    LineBatch,
    Reading,
    batches,
    filled_lines,
)
from streamsvm_adapters.files.text import Block, Text
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.recording import parse


class RecordedBatch(LineBatch):
    messages: list[Message | None]


def read(text: Text, start: Block, context: Context) -> Reading:
    """As on a topic, the first records are not checked ahead."""
    return Reading(None, batches(text, context.block_size, _batch))


def _batch(block: Block) -> LineBatch:
    firsts, lines = filled_lines(block)
    messages = list(map(parse, lines))
    rows, errors = parse_messages(one.value if one else None for one in messages)
    for index, message in enumerate(messages):
        if message is None:
            errors[index] = RecordError("not a line of a recording", "unreadable")
    times = [message.timestamp / 1000 if message else 0.0 for message in messages]
    batch = RecordedBatch(rows, errors, times, block=block, firsts=firsts)
    batch.messages = messages
    return batch
