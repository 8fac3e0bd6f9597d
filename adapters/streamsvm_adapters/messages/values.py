"""Typed values, such as decimals and timestamps, as the numbers and text that JSON would hold.

So a sample is the same record in every format.
"""

import datetime
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

ValueReader = Callable[[bytes], Any]
"""From a message's bytes to its value. Raises ValueError if they do not fit the schema."""

Converter = Callable[[Any], Any]

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_DAY_MICROSECONDS = 86_400 * 10**6
_LONGEST_DECIMAL = 512  # bytes; turning digits into a number takes quadratic time


def plain_value(value: Any) -> Any:
    """By its Python type. Raw bytes give no feature."""
    if isinstance(value, dict):
        return {name: plain_value(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [plain_value(inner) for inner in value]
    if isinstance(value, Decimal):
        whole = value.is_finite() and value.as_tuple().exponent == 0  # as an id may be
        return int(value) if whole else float(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    return None if isinstance(value, (bytes, tuple)) else value


def decimal(unscaled: bytes, scale: int) -> Any:
    """From a big-endian two's complement integer, and the number of digits after the point."""
    if len(unscaled) > _LONGEST_DECIMAL:
        raise ValueError(f"a decimal is over {_LONGEST_DECIMAL} bytes long")
    digits = int.from_bytes(unscaled, signed=True)
    return float(f"{digits}e{-scale}") if scale else digits


def timestamp(ticks: int, per_second: int) -> str | None:
    """From the time since 1970. A database's "infinity" is no time."""
    try:
        return (_EPOCH + datetime.timedelta(microseconds=ticks * 10**6 // per_second)).isoformat()
    except OverflowError:
        return None


def date(days: int) -> str | None:
    moment = timestamp(days * 86_400, 1)
    return moment and moment.partition("T")[0]


def time_of_day(ticks: int, per_second: int) -> str:
    microseconds = ticks * 10**6 // per_second % _DAY_MICROSECONDS
    return (_EPOCH + datetime.timedelta(microseconds=microseconds)).time().isoformat()


COUNTED_TIMES: dict[str, Converter] = {
    "org.apache.kafka.connect.data.Date": date,
    "org.apache.kafka.connect.data.Time": partial(time_of_day, per_second=10**3),
    "org.apache.kafka.connect.data.Timestamp": partial(timestamp, per_second=10**3),
    "io.debezium.time.Date": date,
    "io.debezium.time.Time": partial(time_of_day, per_second=10**3),
    "io.debezium.time.MicroTime": partial(time_of_day, per_second=10**6),
    "io.debezium.time.NanoTime": partial(time_of_day, per_second=10**9),
    "io.debezium.time.Timestamp": partial(timestamp, per_second=10**3),
    "io.debezium.time.MicroTimestamp": partial(timestamp, per_second=10**6),
    "io.debezium.time.NanoTimestamp": partial(timestamp, per_second=10**9),
    "timestamp-nanos": partial(timestamp, per_second=10**9),
    "local-timestamp-nanos": partial(timestamp, per_second=10**9),
}
"""Integers that count time, by the name of their type in Connect, Debezium or Avro."""

VARIABLE_SCALE_DECIMAL = "io.debezium.data.VariableScaleDecimal"
"""A record of a `scale` and an unscaled `value`."""
