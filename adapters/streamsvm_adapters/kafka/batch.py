"""Messages that were read together, as the run loop takes them."""

from dataclasses import dataclass, field
from typing import Any

from streamsvm.protocols import Batch
from streamsvm_adapters.messages.framing import framed_value
from streamsvm_adapters.messages.message import Message, origins_of


@dataclass
class MessageBatch(Batch):
    """Each row is the record in a message."""

    messages: list[Message] = field(default_factory=list)

    def place(self, index: int) -> dict[str, Any]:
        message = self.messages[index]
        return {"topic": message.topic, "partition": message.partition, "offset": message.offset}

    def origins(self) -> list[int]:
        return origins_of(self.messages)

    def label_rows(self) -> list[bool]:
        return [message.is_label for message in self.messages]

    def raw(self, index: int) -> bytes | None:
        return framed_value(self.messages[index])
