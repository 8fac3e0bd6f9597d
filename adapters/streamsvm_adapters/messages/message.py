"""A Kafka message, and a batch of them for the run loop."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from streamsvm.protocols import Batch
from streamsvm.records.decoding import parse_messages

NO_TIMESTAMP = -1


class Message(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970, or `NO_TIMESTAMP`."""
    key: bytes | None
    value: bytes | None


@dataclass
class MessageBatch(Batch):
    """Each row is the JSON value of a message."""

    messages: list[Message] = field(default_factory=list)

    @classmethod
    def of(cls, messages: list[Message]) -> "MessageBatch":
        records, errors = parse_messages([message.value for message in messages])
        return cls(records, errors, [message.timestamp / 1000 for message in messages], messages)

    def place(self, index: int) -> dict[str, Any]:
        message = self.messages[index]
        return {"topic": message.topic, "partition": message.partition, "offset": message.offset}

    def raw(self, index: int) -> bytes | None:
        return self.messages[index].value
