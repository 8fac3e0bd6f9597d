"""What a value means: a number, a word, or nothing.

Each value stands alone. Only a kind that the user has declared for its field changes its meaning,
so a record means the same in a file, on a topic and on Spark, whatever came before it.
"""

import datetime
import re
from collections.abc import Hashable
from decimal import Decimal
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.kinds import CATEGORY, IGNORED, NUMBER, Kind

MAX_RECORD_BYTES = 4 * 2**20
MAX_DEPTH = 32
MAX_FIELDS = 100_000
MAX_NAME = 1000
LARGEST = 1e100
"""Squares and products of values up to this size cannot overflow."""

MISSING = frozenset(
    ["", "?", "-", "--", "–", "—", ".", "\\N", "<NA>", "#N/A", "#NA", "NA", "N/A", "n/a", "na"]
) | {"N.A.", "n.a.", "NaN", "NAN", "nan", "-nan", "NaT", "NULL", "Null", "null", "None", "NONE"}


_TRUTHS = {"true": 1.0, "false": 0.0}
_TIMES = (datetime.date, datetime.time, np.datetime64)
_NUMBERS = (float, int, np.bool_, Decimal, Real)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\3\d\d?|\d\d?[-/]\d\d?[-/](\d\d){1,2}|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- /]{_MONTH}[- /](\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}}"
)
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?"
_DATE_OR_TIME = (
    rf"(?i)((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({_DAY})([T ,:]+{_CLOCK})?|{_CLOCK}"
)
_CODE = r"(?i)\d\d+e\d+|\de\d{4,}|\d+"
"""What overflows and yet is no number that a program wrote, such as the hexadecimal 68e12345."""


def number(text: str) -> float | None:
    """The number that `text` spells, with true as 1 and false as 0."""
    if "_" in text:  # Python alone reads 2024_01 as a number
        return None
    try:
        return float(text)
    except ValueError:
        pass  # a handler that does more has Cython build a traceback, which takes longer
    return _TRUTHS.get(text.lower())


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in MISSING
    if type(value) is float or isinstance(value, _NUMBERS):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas has its own


def is_time(value: Any) -> bool:
    """Whether this is or spells a date or a time, which would be a new word on every row."""
    if isinstance(value, str):
        text = _normal(value)
        return len(text) < 50 and re.fullmatch(_DATE_OR_TIME, text) is not None
    return isinstance(value, _TIMES)


def interpret(
    name: Hashable, value: Any, kind: Kind | None, from_record: bool = True
) -> float | str | None:
    """`value` as a number or a word, or None if it gives no feature.

    A program's own text (not `from_record`) is never refused for what it seems to spell.
    """
    if kind is None and type(value) is float and -LARGEST <= value <= LARGEST:
        return value
    if kind is IGNORED or is_missing(value):
        return None
    if isinstance(value, str):
        return _interpret_text(name, _normal(value), kind, from_record)
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    elif isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]") / np.timedelta64(1, "s")
    elif not isinstance(value, _NUMBERS):
        if kind is not NUMBER and is_time(value):
            return None
        raise RecordError(f"{quote(name)} must be a number or a string, not {quote(value)}")
    if abs(value if isinstance(value, int) else float(value)) > LARGEST:
        raise _too_large(name)
    return str(value).lower().removesuffix(".0") if kind is CATEGORY else float(value)


def _interpret_text(
    name: Hashable, text: str, kind: Kind | None, from_record: bool
) -> float | str | None:
    if kind is CATEGORY:
        return text
    if kind is None and not (text.isascii() or text.lstrip("+-")[:1].isdecimal()):
        return text  # spared the tests below, which no such text passes
    spelled = number(text)
    if spelled is None and kind is NUMBER:
        raise RecordError(f"{quote(name)} holds numbers, not {quote(text)}")
    if spelled is None:
        return None if is_time(text) else text
    if abs(spelled) > LARGEST:
        if kind is NUMBER or (from_record and not re.fullmatch(_CODE, text)):
            raise _too_large(name)
        return text
    return spelled if spelled == spelled else None


def _normal(text: Any) -> str:
    """Systems differ in how they spell an accent, a digit or a space."""
    return normalize("NFKC", str(text)).strip()


def _too_large(name: Hashable) -> RecordError:
    return RecordError(f"{quote(name)} is infinite or beyond ±{LARGEST:g}")


def check_name(name: Hashable) -> None:
    if isinstance(name, str) and len(name) > MAX_NAME:
        raise RecordError(f"the name {quote(name)} is over {MAX_NAME:,} characters", "too_large")


def flatten(record: dict[Any, Any], kinds: dict[Hashable, Kind]) -> dict[Any, Any]:
    """Nested objects get dotted names, lists of numbers are vectors, and other lists are tags."""
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        _flatten(flat, name, value, kinds, 1)
    return flat


def _flatten(
    flat: dict[Any, Any], name: Any, value: Any, kinds: dict[Hashable, Kind], depth: int
) -> None:
    if not isinstance(value, (dict, list)):
        flat[name] = value
        if len(flat) > MAX_FIELDS:
            raise RecordError(f"the record has over {MAX_FIELDS:,} fields", "too_large")
        return
    kind = kinds.get(name)
    if kind is IGNORED:
        return
    if kind is NUMBER and value:
        raise RecordError(f"{quote(name)} holds numbers, not {quote(value)}")
    if depth >= MAX_DEPTH:
        raise RecordError(f"the record nests over {MAX_DEPTH} levels deep", "too_large")
    check_name(name)
    if isinstance(value, list) and (kind is CATEGORY or str in map(type, value[:1])):
        for tag in value:
            text = interpret(name, tag, CATEGORY)
            if text is not None:
                _flatten(flat, f"{name}={text}", 1.0, kinds, depth)
        return
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        _flatten(flat, f"{name}.{key}", part, kinds, depth + 1)


def typed(record: dict[Any, Any], kinds: dict[Hashable, Kind]) -> dict[Any, float | str]:
    """A record as a river transformer expects it: flat, with numbers and words alone."""
    sample = {}
    for name, value in flatten(record, kinds).items():
        meaning = interpret(name, value, kinds.get(name))
        if meaning is not None:
            sample[name] = meaning
    return sample
