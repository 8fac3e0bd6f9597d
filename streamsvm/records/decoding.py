"""From JSON to a record, and from many messages to a batch's rows."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pydantic_core import from_json

from streamsvm.errors import RecordError, quote
from streamsvm.records.rows import Records
from streamsvm.records.values import MAX_FIELDS, MAX_RECORD_BYTES

Item = TypeVar("Item")
Decoded = tuple[Records, dict[int, RecordError]]
"""The records, and the errors of those that are unreadable, by index."""


def too_large() -> RecordError:
    return RecordError(f"the record is over {MAX_RECORD_BYTES >> 20} MiB", "too_large")


def parse_json(raw: bytes) -> dict[str, Any]:
    if len(raw) > MAX_RECORD_BYTES:
        raise too_large()
    try:
        record = from_json(raw, cache_strings="keys")
    except ValueError as error:
        raise RecordError(f"not JSON in UTF-8: {error}", "unreadable") from None
    if type(record) is not dict:
        twice = isinstance(record, str) and record.lstrip().startswith("{")
        advice = ": it was encoded as JSON twice, so have its writer do so once" if twice else ""
        raise RecordError(f"a record is a JSON object, not {quote(record)}{advice}", "unreadable")
    if len(record) > MAX_FIELDS:
        raise RecordError(f"the record has over {MAX_FIELDS:,} fields", "too_large")
    return record


def decode_each(items: Iterable[Item], decode: Callable[[Item], dict[str, Any] | None]) -> Decoded:
    """`decode` gives None for a tombstone, and raises `RecordError` for what it cannot read."""
    records: list[dict[str, Any] | None] = []
    errors = {}
    for item in items:
        try:
            records.append(decode(item))
        except RecordError as error:
            errors[len(records)] = error.with_traceback(None)
            records.append({})
    return Records(records), errors


def parse_messages(values: Iterable[bytes | None]) -> Decoded:
    """Plain JSON, in which None is a tombstone."""
    return decode_each(values, lambda raw: None if raw is None else parse_json(raw))
