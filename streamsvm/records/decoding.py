"""From a message's bytes to a record."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import from_json

from streamsvm.errors import RecordError, quote
from streamsvm.records.rows import Records
from streamsvm.records.values import MAX_FIELDS, MAX_RECORD_BYTES


def parse_json(raw: bytes) -> dict[str, Any]:
    if len(raw) > MAX_RECORD_BYTES:
        raise RecordError(f"the record is over {MAX_RECORD_BYTES >> 20} MiB", "too_large")
    try:
        record = from_json(raw, cache_strings="keys")
    except ValueError as error:
        raise RecordError(f"not JSON in UTF-8: {error}", "unreadable") from None
    if type(record) is not dict:
        raise RecordError(f"a record is a JSON object, not {quote(record)}", "unreadable")
    if len(record) > MAX_FIELDS:
        raise RecordError(f"the record has over {MAX_FIELDS:,} fields", "too_large")
    return record


def parse_messages(values: Iterable[bytes | None]) -> tuple[Records, dict[int, RecordError]]:
    """The records, and the errors of those that are unreadable, by index."""
    records: list[dict[str, Any] | None] = []
    errors = {}
    for raw in values:
        try:
            records.append(None if raw is None else parse_json(raw))
        except RecordError as error:
            errors[len(records)] = error.with_traceback(None)
            records.append({})
    return Records(records), errors
