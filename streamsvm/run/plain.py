"""The values of a record that waits, in a form that outlasts a checkpoint."""

from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from streamsvm.errors import RecordError
from streamsvm.records.times import is_time
from streamsvm.records.values import interpret, is_missing

_AMOUNTS = (timedelta, np.timedelta64, Decimal, Fraction)


def plain(value: Any) -> Any:
    """A value that means the same to a model, and still does once it has been packed. A duration
    would come back as a word, and one of numpy's times as a number."""
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list):
        return [plain(part) for part in value]
    if is_missing(value):
        return None
    if is_time(value):
        return str(value)
    try:
        return interpret(None, value, None) if isinstance(value, _AMOUNTS) else value
    except RecordError:  # too large, so the record was answered only because the field is ignored
        return None
