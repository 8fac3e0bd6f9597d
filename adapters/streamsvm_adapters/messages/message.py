"""A Kafka message, whether it comes from a topic or from a line of a recording."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

NO_TIMESTAMP = -1
KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER = b"__key_schema_id", b"__value_schema_id"


class Message(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970, or `NO_TIMESTAMP`."""
    key: bytes | None
    value: bytes | None
    key_schema_id: bytes | None = None
    value_schema_id: bytes | None = None
    """The framing, if it came in a header."""
    is_label: bool = False
    """Whether it came from a topic of late labels."""
    record: dict[str, Any] | None = None
    """What the value holds, if it had to be decoded early, for its time."""


def origins_of(messages: Sequence[Message]) -> list[int]:
    """For each message a number that stands for its partition, the same in every process."""
    topics = {name: zlib.crc32(name.encode()) << 20 for name in {one.topic for one in messages}}
    return [topics[one.topic] + one.partition % 2**20 for one in messages]
