"""The kinds of a field. Pickles name this module."""

from enum import StrEnum


class Kind(StrEnum):
    NUMBER = "number"
    STRING = "string"
    CATEGORY = "category"
    """A string field that also takes numbers, each as a category."""
    IGNORED = "ignored"


NUMBER, STRING, CATEGORY, IGNORED = Kind
