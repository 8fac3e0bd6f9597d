"""The fields of a record that are no features: finding them, and reading an id or a time."""

import math
from collections.abc import Sequence
from copy import copy
from datetime import UTC, date, datetime
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.records.columns import Column, Values
from streamsvm.records.values import MAX_NAME, is_missing, is_spark_vector, number
from streamsvm.settings import Rules

_YEAR_2200 = 7_258_118_400
_EPOCH = datetime(1970, 1, 1)
_EPOCH_IN_UTC = _EPOCH.replace(tzinfo=UTC)


def take_roles(
    records: list[Any], roles: Sequence[str | None]
) -> tuple[list[Any], list[Column | None]]:
    """The records without these fields, and a column for each. The given ones stay whole."""
    found = [role for role in roles if role and _occurs(role, records)]
    if found:
        records = [record.copy() if type(record) is dict else copy(record) for record in records]
    columns: list[Column | None] = []
    for role in roles:
        if role and role in found:
            columns.append(Values([pop_path(record, role) for record in records]))
        else:
            columns.append(Column() if role else None)
    return records, columns


def _occurs(path: str, records: list[Any]) -> bool:
    return "." in path or any(record and path in record for record in records)


def pop_path(record: Any, path: str) -> Any:
    """Take a field out of `record`. A dotted name may find it in an inner object, which is then
    replaced by a copy without it."""
    if not isinstance(record, dict):
        return None
    if path in record:
        return record.pop(path)
    outer, _, rest = path.partition(".")
    if not (rest and isinstance(record.get(outer), dict)):
        return None
    record[outer] = record[outer].copy()
    return pop_path(record[outer], rest)


def unwrap(
    records: list[Any], rules: Rules, errors: dict[int, RecordError], vectors: bool
) -> list[Any]:
    """What each record holds in the field of the features. With `vectors`, one of Spark's is a
    single field, as a list is."""
    unwrapped = []
    for index, record in enumerate(records):
        inner = None if record is None else pop_path(record.copy(), str(rules.features))
        has_fields = isinstance(inner, dict) and not (vectors and is_spark_vector(inner))
        if record is not None and not has_fields:
            if inner is None and not rules.id:  # a late label comes without features
                message = f"no field {quote(rules.features)} among {quote(list(record))}"
                errors.setdefault(index, RecordError(message))
            inner = {rules.features: inner}
        unwrapped.append(inner)
    return unwrapped


def parse_time(value: Any) -> float:
    """Seconds since 1970, from ISO 8601 (UTC unless it says otherwise) or from s, ms, µs or ns."""
    try:
        if type(value) is float or type(value) is int:
            seconds = _counted_seconds(value)
        elif isinstance(value, str):
            seconds = _spelled_seconds(value.strip())
        elif isinstance(value, date):
            seconds = _spelled_seconds(value.isoformat())
        else:
            seconds = _counted_seconds(float(value))
    except (TypeError, ValueError, OverflowError):
        seconds = math.nan
    if not -_YEAR_2200 < seconds < _YEAR_2200:  # one far date would expire all that waits
        message = f"{quote(value)} is no time before 2200, in ISO 8601 or since 1970"
        raise RecordError(message, "time")
    return seconds


def _counted_seconds(count: float) -> float:
    for _ in range(3):
        count /= 1000 if count > 1e11 else 1
    return count


def _spelled_seconds(text: str) -> float:
    count = None if ":" in text else number(text)
    if count is not None:
        return _counted_seconds(count)
    moment = datetime.fromisoformat(text.upper())
    return (moment - (_EPOCH if moment.tzinfo is None else _EPOCH_IN_UTC)).total_seconds()


def parse_id(value: Any) -> str | None:
    """An id as text, so that 7 and "7" are the same."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if is_missing(value):
        return None
    text = str(value).strip()
    if isinstance(value, (dict, list)) or len(text) > MAX_NAME:
        raise RecordError(f"{quote(value)} cannot be an id", "id")
    return text
