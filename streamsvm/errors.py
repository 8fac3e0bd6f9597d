"""The errors that streamsvm raises on purpose. Each message names the place and the cause."""

import reprlib
from collections.abc import Iterable
from typing import Literal

Reason = Literal["unreadable", "too_large", "value", "label", "weight", "id", "time", "pipeline"]

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


class StreamsvmError(ValueError):
    """Something that the user can put right."""


class SettingsError(StreamsvmError):
    """A setting is invalid, or does not fit the stored model or the data."""


class FixedParameterError(SettingsError, AttributeError):
    """A parameter that cannot be changed on a live model was given a new value."""


class StateError(StreamsvmError):
    """A saved model or state folder is damaged, too new or in use."""


class RecordError(StreamsvmError):
    """One record cannot be learned. The model is as it was."""

    def __init__(self, message: str, reason: Reason = "value") -> None:
        super().__init__(message)
        self.reason = reason


def quote(value: object) -> str:
    """A user's value for a message: short, with control characters escaped."""
    return _brief.repr(value)


def name_as_text(name: object) -> str:
    """A feature's name for a person. river names a pair of words with a tuple."""
    return " ".join(map(name_as_text, name)) if isinstance(name, tuple) else str(name)


def listed(values: Iterable[object], most: int) -> str:
    """The first few of a user's values, and how many more there are."""
    names = list(values)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + rest
