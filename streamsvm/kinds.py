"""The kinds of a field. Pickled models name this module, so it stays where it is."""

from enum import StrEnum


class Kind(StrEnum):
    """The user may declare a field a number, a category or ignored. Any other is described by
    what it has held so far, which changes nothing about how its next value is read."""

    NUMBER = "number"
    STRING = "string"
    MIXED = "mixed"
    CATEGORY = "category"
    IGNORED = "ignored"
    TIME = "time"
    """Of dates and times. If it is declared, as that of `time` is, its numbers are times too."""


NUMBER, STRING, MIXED, CATEGORY, IGNORED, TIME = Kind
