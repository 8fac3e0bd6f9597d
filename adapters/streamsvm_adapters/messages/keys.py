"""A message's key as the id that joins a late label to its record."""

from typing import Any

from pydantic_core import from_json, to_json

from streamsvm.records.roles import pop_path
from streamsvm_adapters.messages.envelopes import connect_payload, is_connect_envelope

KEY = "@key"
"""As `--id`, the whole key. `@key.order` is one of its fields."""


def is_key_path(path: str) -> bool:
    return path.partition(".")[0] == KEY


def read_unframed(key: bytes) -> Any:
    """A key as Kafka's usual serializers write it: JSON, text, or an integer of 4 or 8 bytes."""
    if key[:1] in (b"{", b'"'):
        try:
            value = from_json(key)
        except ValueError:
            pass
        else:
            enveloped = isinstance(value, dict) and is_connect_envelope(value)
            return connect_payload(value) if enveloped else value
    text = key.decode(errors="surrogateescape")
    if text.isprintable():
        return text
    return int.from_bytes(key, signed=True) if len(key) in (4, 8) else key.hex()


def id_in(key: Any, path: str) -> Any:
    """A key of one field stands for that field's value, so that `{"id": 7}` and `7` are joined."""
    if inner := path.partition(".")[2]:
        return pop_path(key, inner)
    if not isinstance(key, dict):
        return key
    return next(iter(key.values())) if len(key) == 1 else to_json(sorted(key.items())).decode()
