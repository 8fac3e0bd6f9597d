"""What a value means: a number, a word, or nothing.

Each value stands alone. Only a kind that the user has declared for its field changes its meaning,
so a record means the same in a file, on a topic and on Spark, whatever came before it. The one
exception is the encoder's: it takes one of `ALSO_WORDS` for a word in a field of words.
"""

import datetime
import re
from collections.abc import Collection, Hashable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any
from unicodedata import normalize
from uuid import UUID

import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.kinds import CATEGORY, IGNORED, NUMBER, TIME, Kind
from streamsvm.records.times import is_time

MAX_RECORD_BYTES = 4 * 2**20
MAX_DEPTH = 32
MAX_FIELDS = 100_000
MAX_NAME = 1000
LARGEST = 1e100
"""Squares and products of values up to this size cannot overflow."""

MISSING = frozenset(
    [
        *("", "?", "-", "--", "–", "—", ".", "\\N", "<NA>", "NaT", "NULL", "Null", "null"),
        *("NA", "na", "N/A", "N/a", "n/a", "N.A.", "n.a.", "None", "NONE", "none"),
        *("NaN", "NAN", "nan", "-nan", "nan(ind)", "-nan(ind)", "nan(snan)", "-nan(snan)"),
        *("1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN", "#N/A", "#n/a", "#NA", "#N/A N/A"),
        *("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
    ]
)
ALSO_WORDS = frozenset(["NA", "na", "None", "NONE", "none"])
"""Among words, these are words too: a region, or a degree of damage."""

_TRUTHS = {"true": 1.0, "false": 0.0}
_NUMBERS = (float, int, np.bool_, Decimal, Real)
_MAY_BE_NAN = (*_NUMBERS, np.datetime64)
_SPARK_VECTOR = {"type", "size", "indices", "values"}
_CODE = r"(?i)\d\d+e\d+|\de\d{4,}|\d+"
"""What overflows and yet is no number that a program wrote, such as the hexadecimal 68e12345."""


def number(text: str) -> float | None:
    """The number that `text` spells, with true as 1 and false as 0."""
    if "_" in text:  # Python alone reads 2024_01 as a number
        return None
    if text and text[0].isalpha() and text[0] not in "iInN":  # spares a word the exception
        return _TRUTHS.get(text.lower())
    try:
        return float(text)
    except ValueError:
        pass  # a handler that does more has Cython build a traceback, which takes longer
    return None


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in MISSING
    if type(value) is float or isinstance(value, _MAY_BE_NAN):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas has its own


def interpret(
    name: Hashable, value: Any, kind: Kind | None, from_record: bool = True
) -> float | str | None:
    """`value` as a number or a word, or else None: it is missing, ignored or a time.

    A program's own text (not `from_record`) is never refused for what it seems to spell.
    """
    if kind is None and type(value) is float and -LARGEST <= value <= LARGEST:
        return value
    if kind is IGNORED or kind is TIME or is_missing(value):
        return None
    if isinstance(value, str):
        return _interpret_text(name, normal(value), kind, from_record)
    if type(value) is UUID and kind is not NUMBER:
        return str(value)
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
    if text in MISSING:
        return None
    if kind is CATEGORY:
        return text
    if kind is None and not (text.isascii() or text.lstrip("+-")[:1].isdecimal()):
        return text  # spared the tests below, which no such text passes
    spelled = number(text)
    if spelled is None and kind is NUMBER:
        raise RecordError(f"{quote(name)} holds numbers, not {quote(text)}")
    if spelled is None:
        return text if text.isalnum() or not is_time(text) else None
    if abs(spelled) > LARGEST:
        if kind is NUMBER or (from_record and not re.fullmatch(_CODE, text)):
            raise _too_large(name)
        return text
    return spelled if spelled == spelled else None


def whole_code(text: str) -> str:
    """A category such as 75001, which a table with gaps has saved as 75001.0."""
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def normal(text: Any) -> str:
    """Systems differ in how they spell an accent, a digit or a space."""
    plain: str = str(text)
    return (plain if plain.isascii() else normalize("NFKC", plain)).strip()


def _too_large(name: Hashable) -> RecordError:
    return RecordError(f"{quote(name)} is infinite or beyond ±{LARGEST:g}")


def check_name(name: Hashable) -> None:
    if isinstance(name, str) and len(name) > MAX_NAME:
        raise RecordError(f"the name {quote(name)} is over {MAX_NAME:,} characters", "too_large")


def is_spark_vector(keys: Collection[Any]) -> bool:
    """Whether an object with these keys is a vector as Spark ML stores one."""
    return "type" in keys and "values" in keys and _SPARK_VECTOR.issuperset(keys)


def _entries_of_vector(vector: dict[Any, Any]) -> Any:
    """Its values by their index. An object that only has the same keys stays as it is."""
    values, indices = vector["values"], vector.get("indices", [])
    if type(values) is list and vector["type"] == 1:
        return dict(enumerate(values))
    is_sparse = type(values) is type(indices) is list and vector["type"] == 0
    if is_sparse and len(indices) == len(values) and set(map(type, indices)) <= {int}:
        return dict(zip(indices, values, strict=True))
    return vector


def flatten(
    record: Mapping[Any, Any], kinds: dict[Hashable, Kind], spark_vectors: bool = True
) -> dict[Any, Any]:
    """Nested objects get dotted names, lists of numbers are vectors, and other lists are tags."""
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        _flatten(flat, name, value, kinds, spark_vectors, 1)
    return flat


def _flatten(
    flat: dict[Any, Any],
    name: Any,
    value: Any,
    kinds: dict[Hashable, Kind],
    spark_vectors: bool,
    depth: int,
) -> None:
    if not isinstance(value, (dict, list)):
        flat[name] = value
        if len(flat) > MAX_FIELDS:
            raise RecordError(f"the record has over {MAX_FIELDS:,} fields", "too_large")
        return
    kind = kinds.get(name)
    if kind is IGNORED or kind is TIME:
        return
    if kind is NUMBER and value:
        raise RecordError(f"{quote(name)} holds numbers, not {quote(value)}")
    if depth >= MAX_DEPTH:
        raise RecordError(f"the record nests over {MAX_DEPTH} levels deep", "too_large")
    check_name(name)
    if isinstance(value, list) and (kind is CATEGORY or (value and type(value[0]) in (str, UUID))):
        for tag in value:
            text = tag if type(tag) is str and tag in ALSO_WORDS else interpret(name, tag, CATEGORY)
            if text is not None:
                _flatten(flat, f"{name}={text}", 1.0, kinds, spark_vectors, depth)
        return
    if spark_vectors and isinstance(value, dict) and is_spark_vector(value):
        value = _entries_of_vector(value)
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        _flatten(flat, f"{name}.{key}", part, kinds, spark_vectors, depth + 1)


def typed(record: dict[Any, Any], kinds: dict[Hashable, Kind]) -> dict[Any, float | str]:
    """A record as a river transformer expects it: flat, with numbers and words alone."""
    sample = {}
    for name, value in flatten(record, kinds).items():
        kind = kinds.get(name)
        meaning = interpret(name, value, kind)
        if kind is CATEGORY and type(value) is str and value.strip() in ALSO_WORDS:
            meaning = value.strip()
        if meaning is not None:
            sample[name] = meaning
    return sample
