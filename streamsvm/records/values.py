"""What a field's values mean: a number, a category, or nothing."""

import datetime
import re
from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.kinds import CATEGORY, IGNORED, NUMBER, STRING, Kind

MAX_RECORD_BYTES = 4 * 2**20
MAX_DEPTH = 32
MAX_FIELDS = 100_000
MAX_NAME = 1000
LARGEST = 1e100
"""Squares and products of values up to this size cannot overflow."""
SURVEYED = 1000
"""How many of a file's first records decide its kinds."""

MISSING = frozenset(
    ["", "?", "-", "--", "–", "—", ".", "\\N", "<NA>", "#N/A", "#NA", "NA", "N/A", "n/a", "na"]
) | {"N.A.", "n.a.", "NaN", "NAN", "nan", "-nan", "NaT", "NULL", "Null", "null", "None", "NONE"}


_TRUTHS = {"true": 1.0, "false": 0.0}
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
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


def number(text: str) -> float | None:
    """The number that `text` spells, with true as 1 and false as 0."""
    if "_" in text:  # Python alone reads 2024_01 as a number
        return None
    try:
        return float(text)
    except ValueError:
        return _TRUTHS.get(text.lower())


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in MISSING
    if type(value) is float or isinstance(value, _NUMBERS):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas has its own


def kind_of(value: object, from_record: bool) -> Kind | None:
    """The kind that one value suggests, or None if it is missing.

    Files and messages spell numbers as text. A program that passes "12" means a category.
    """
    if is_missing(value):
        return None
    if isinstance(value, str):
        text = value.strip()
        if from_record and number(text) is not None:
            return NUMBER
        return IGNORED if len(text) < 50 and re.fullmatch(_DATE_OR_TIME, text) else STRING
    return IGNORED if type(value) is not float and isinstance(value, _TIMES) else NUMBER


def kind_of_many(values: list[Any]) -> Kind | None:
    """The kind that a column's first values suggest. A few stray words leave it a number."""
    with suppress(TypeError, ValueError, OverflowError):  # a wide table has many that are plain
        if kind_of(values[0], True) is NUMBER and len(list(map(float, values))):
            return NUMBER
    found: dict[Kind | None, list[object]] = {kind: [] for kind in (*Kind, None)}
    for value in values:
        found[kind_of(value, True)].append(value)
    numbers, strings, times = found[NUMBER], found[STRING], found[IGNORED]
    if len(times) > len(numbers) + len(strings):
        return IGNORED
    if not numbers:
        return STRING if strings else None
    # Words that are common among a few distinct numbers are levels, as in 2, 3, 4, "5more".
    levels = len(strings) > max(2, len(numbers) / 9) and len(set(map(str, numbers))) <= 20
    return NUMBER if len(numbers) >= len(strings) and not levels else CATEGORY


def interpret(name: Hashable, value: Any, kind: Kind) -> float | str | None:
    """`value` as its field's kind has it: a number, a category, or None for nothing."""
    if kind is NUMBER and type(value) is float and -LARGEST <= value <= LARGEST:
        return value
    if kind is IGNORED or is_missing(value):
        return None
    if isinstance(value, str):
        text = str(value).strip()
        if kind is not NUMBER:
            return text
        value = number(text)
        if value is None:
            raise RecordError(f"{quote(name)} holds numbers, not {quote(text)}")
    elif not isinstance(value, _NUMBERS):
        raise RecordError(f"{quote(name)} must be a number or a string, not {quote(value)}")
    elif kind is STRING:
        raise RecordError(f"{quote(name)} holds strings, not the number {quote(value)}")
    if abs(value) > LARGEST if isinstance(value, int) else abs(float(value)) > LARGEST:
        raise RecordError(f"{quote(name)} is infinite or beyond ±{LARGEST:g}")
    if kind is CATEGORY:
        return str(value).lower().removesuffix(".0")
    result = float(value)
    return result if result == result else None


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
    if depth >= MAX_DEPTH:
        raise RecordError(f"the record nests over {MAX_DEPTH} levels deep", "too_large")
    check_name(name)
    if isinstance(value, list) and (kind in (STRING, CATEGORY) or str in map(type, value[:1])):
        for tag in value:
            text = interpret(name, tag, CATEGORY)
            if text is not None:
                _flatten(flat, f"{name}={text}", 1.0, kinds, depth)
        return
    # Once its parts are known, one stray plain value under this name must not shut them out.
    if kind is not None and value and not _has_parts(name, kinds):
        raise RecordError(f"{quote(name)} holds {kind} values, not {quote(value)}")
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        _flatten(flat, f"{name}.{key}", part, kinds, depth + 1)


def _has_parts(name: Hashable, kinds: dict[Hashable, Kind]) -> bool:
    prefix = f"{name}."
    return any(isinstance(known, str) and known.startswith(prefix) for known in kinds)


def typed(record: dict[Any, Any], kinds: dict[Hashable, Kind]) -> dict[Any, float | str]:
    """A record as a river transformer expects it. Adds the kinds of new fields to `kinds`."""
    sample, new = {}, {}
    for name, value in flatten(record, kinds).items():
        kind = kinds.get(name) or kind_of(value, True)
        if kind is not None:
            new[name] = kind
            meaning = interpret(name, value, kind)
            if meaning is not None:
                sample[name] = meaning
    if len(kinds) < MAX_FIELDS:
        kinds.update(new)
    return sample
