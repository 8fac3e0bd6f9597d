"""Recordings of a topic: one JSON line a message, with its place, time, key and raw value.

A key or value that is not UTF-8 stands in `key_base64` or `value_base64`.
"""

from collections.abc import Iterable

import msgspec

from streamsvm_adapters.messages.message import NO_TIMESTAMP, Message


class _Line(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int | None
    key: str | None
    value: str | None
    key_base64: bytes | None = None
    value_base64: bytes | None = None


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(_Line).decode


def lines(messages: Iterable[Message]) -> bytes:
    """The messages in the form that `replay` and `publish` read."""
    return b"".join(map(line, messages))


def line(message: Message) -> bytes:
    """One message, with its line end."""
    key, key_base64 = _text_or_bytes(message.key)
    value, value_base64 = _text_or_bytes(message.value)
    place = message.topic, message.partition, message.offset
    return _encode(_Line(*place, message.timestamp, key, value, key_base64, value_base64)) + b"\n"


def parse(raw: bytes) -> Message | None:
    """The message on a line, or None if it holds none."""
    try:
        given = _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    timestamp = NO_TIMESTAMP if given.timestamp is None else given.timestamp
    if abs(timestamp) >= 2**63:
        return None
    key = given.key_base64 if given.key is None else given.key.encode()
    value = given.value_base64 if given.value is None else given.value.encode()
    return Message(given.topic, given.partition, given.offset, timestamp, key, value)


def _text_or_bytes(raw: bytes | None) -> tuple[str | None, bytes | None]:
    try:
        return None if raw is None else raw.decode(), None
    except UnicodeDecodeError:
        return None, raw
