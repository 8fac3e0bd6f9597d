"""What makes a step the same as one that was stored: its class, and what it was made with."""

import inspect
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from typing import Any

import numpy as np

DEEPEST = 8
_SPELLED_OUT = (str, bytes, Number, date, time, timedelta, range, Enum, PurePath, re.Pattern)


def keys_of(transformers: Iterable[Any]) -> list[str]:
    """A key for each of some transformers that have learned nothing. Like ones are numbered."""
    seen, keys = Counter[str](), []
    for transformer in transformers:
        description = _describe(transformer, 0)
        seen[description] += 1
        keys.append(description + (f" #{seen[description]}" if seen[description] > 1 else ""))
    return keys


def _describe(value: Any, depth: int) -> str:
    """The same in every process, which a repr is not: that has addresses, and sets in any order."""
    if value is None or isinstance(value, _SPELLED_OUT):
        return repr(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"array({zlib.crc32(value.tobytes()):08x})"
    if inspect.isroutine(value) or inspect.isclass(value):
        return str(value.__name__)
    if depth == DEEPEST:
        return "..."
    if isinstance(value, (list, tuple, set, frozenset, Mapping)):
        items = value.items() if isinstance(value, Mapping) else value
        parts = [_describe(item, depth + 1) for item in items]
        return f"[{', '.join(parts if isinstance(value, (list, tuple)) else sorted(parts))}]"
    parts = [f"{name}={_describe(one, depth + 1)}" for name, one in _arguments(value).items()]
    return f"{type(value).__name__}({', '.join(parts)})"


def _arguments(value: Any) -> dict[str, Any]:
    """river keeps each as an attribute. Defaults are left out, since a release may add some."""
    from river import utils

    arguments = {"of": value.obj} if isinstance(value, (utils.Rolling, utils.TimeRolling)) else {}
    for name, parameter in list(inspect.signature(type(value).__init__).parameters.items())[1:]:
        given = getattr(value, name, parameter.default)
        if _describe(given, DEEPEST - 1) != _describe(parameter.default, DEEPEST - 1):
            arguments[name] = given
    return arguments
