"""Recordings of a topic: one JSON line a message, with its place, time, key and raw value.

A key or value that is not UTF-8 stands in `key_base64` or `value_base64`. A schema stands in
`schemas` on the first line that needs it, or on an earlier one, so a recording is read without a
registry. A message from a topic of late labels has `"is_label": true`.
"""

from collections.abc import Mapping

import msgspec

from streamsvm_adapters.messages.framing import schemas_named
from streamsvm_adapters.messages.message import NO_TIMESTAMP, Message
from streamsvm_adapters.messages.schemas import GIVEN, SchemaText

SCHEMAS_MARK = b'"schemas":'
"""On every line that carries schemas. Within a key or a value, its quotes would be escaped."""


class _Line(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp: int | None
    key: str | None
    value: str | None
    key_base64: bytes | None = None
    value_base64: bytes | None = None
    key_schema_id: bytes | None = None
    value_schema_id: bytes | None = None
    schemas: dict[str, SchemaText] | None = None
    is_label: bool = False


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(_Line).decode


class Recorder:
    """Makes the lines of one recording. `schemas` may grow meanwhile."""

    def __init__(self, schemas: Mapping[str, SchemaText]) -> None:
        self._schemas = schemas
        self._written: set[str] = set()

    def lines(self, messages: list[Message]) -> bytes:
        if not messages:
            return b""
        unwritten = self._schemas.keys() - self._written
        needed = unwritten and unwritten & {GIVEN, *schemas_named(messages, of_keys=True)}
        self._written |= needed
        first = line(messages[0], {name: self._schemas[name] for name in sorted(needed)})
        return b"".join([first, *map(line, messages[1:])])


def line(message: Message, schemas: dict[str, SchemaText] | None = None) -> bytes:
    """One message, with its line end."""
    key, key_base64 = _text_or_bytes(message.key)
    value, value_base64 = _text_or_bytes(message.value)
    place = message.topic, message.partition, message.offset, message.timestamp
    headers = message.key_schema_id, message.value_schema_id
    fields = _Line(*place, key, value, key_base64, value_base64, *headers, schemas or None)
    fields.is_label = message.is_label
    return _encode(fields) + b"\n"


def parse(raw: bytes) -> Message | None:
    """The message on a line, or None if it holds none."""
    given = _fields(raw)
    if given is None or abs(given.timestamp or 0) >= 2**63:
        return None
    timestamp = NO_TIMESTAMP if given.timestamp is None else given.timestamp
    key = given.key_base64 if given.key is None else given.key.encode()
    value = given.value_base64 if given.value is None else given.value.encode()
    headers = given.key_schema_id, given.value_schema_id
    place = given.topic, given.partition, given.offset, timestamp
    return Message(*place, key, value, *headers, is_label=given.is_label)


def schemas_on(raw: bytes) -> dict[str, SchemaText]:
    """The schemas that a line carries."""
    given = _fields(raw) if SCHEMAS_MARK in raw else None
    return (given and given.schemas) or {}


def _fields(raw: bytes) -> _Line | None:
    try:
        return _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def _text_or_bytes(raw: bytes | None) -> tuple[str | None, bytes | None]:
    try:
        return None if raw is None else raw.decode(), None
    except UnicodeDecodeError:
        return None, raw
