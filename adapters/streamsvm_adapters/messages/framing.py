"""Confluent's framing: the bytes before a value, or in a header, that say which schema it has."""

from uuid import UUID

from streamsvm_adapters.messages.message import Message

LAST_MAGIC_BYTE = 1
_ID_LENGTHS = {0: 5, 1: 17}
"""By its first byte, how long a schema's id is: 4 more bytes for a number, and 16 for a GUID."""


def framed_value(message: Message) -> bytes | None:
    """The value with its framing in front, also if that came in a header."""
    header, value = message.value_schema_id, message.value
    return header + value if header and value is not None else value


def framed_key(message: Message) -> bytes | None:
    header, key = message.key_schema_id, message.key
    return header + key if header and key is not None else key


def schema_id(framed: bytes | None) -> bytes | None:
    """The bytes that name the schema, or None if there is no framing. JSON never begins so."""
    if not framed or framed[0] > LAST_MAGIC_BYTE:
        return None
    length = _ID_LENGTHS[framed[0]]
    return framed[:length] if len(framed) >= length else None


def schema_name(schema_id: bytes) -> str:
    """As in the registry's path, such as `ids/7`."""
    if schema_id[0] == 0:
        return f"ids/{int.from_bytes(schema_id[1:])}"
    return f"guids/{UUID(bytes=schema_id[1:])}"


def schemas_named(messages: list[Message], of_keys: bool) -> set[str]:
    """The names of the schemas in the framing of the values, and if wanted of the keys."""
    ids = {schema_id(framed_value(message)) for message in messages}
    if of_keys:
        ids |= {schema_id(framed_key(message)) for message in messages}
    return {schema_name(one) for one in ids if one}


def split_message_indexes(raw: bytes) -> tuple[tuple[int, ...], bytes]:
    """Protobuf: where the value's type is among its schema's nested types, and the value itself."""
    if raw[:1] == b"\0":
        return (0,), raw[1:]
    numbers: list[int] = []  # zigzag varints: a count, and that many indexes
    bits = shift = 0
    for at, octet in enumerate(raw[:200], 1):
        bits, shift = bits | (octet & 0x7F) << shift, shift + 7
        if octet < 0x80:
            numbers.append(~(bits >> 1) if bits & 1 else bits >> 1)
            bits = shift = 0
            if len(numbers) - 1 == numbers[0] > 0:
                return tuple(numbers[1:]), raw[at:]
    raise ValueError("the framing does not say which message type it holds")
