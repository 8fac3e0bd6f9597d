"""From the format that a release stored to today's, one step for each version.

A step works on plain values and imports nothing that may change, so it holds for good. It gives a
new attribute the value that an old model behaves by, and a new parameter the value that the model
was trained under, which need not be the default.
"""

from typing import Any

from streamsvm.errors import StateError
from streamsvm.store.migrations import to_format_2

_STEPS = [to_format_2.migrate]
FORMAT = len(_STEPS) + 1


class NewerFormat(StateError):
    """What was stored is sound, but from a later release."""


def upgrade(stored: dict[str, Any], version: int, name: str) -> None:
    """Bring a saved model or a checkpoint of this format version up to date, in place."""
    if version > FORMAT:
        raise NewerFormat(f"{name} has the newer format {version}; upgrade streamsvm to open it")
    for step in _STEPS[version - 1 :]:
        step(stored)
    stored["model"]["format"] = FORMAT


def upgrade_pickled(model: dict[str, Any]) -> None:
    """A pickle has no header, so a model's state says its own format. Format 1 did not."""
    upgrade({"model": model}, model.get("format", 1), "the pickled model")
