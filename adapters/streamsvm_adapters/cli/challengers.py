"""The text of `--challenger`: NAME:key=value,key=value."""

import re
from typing import Any

from streamsvm.errors import SettingsError
from streamsvm.model.labels import canonical

FORM = "NAME:KEY=VALUE,..."


def read_challengers(items: list[Any], origin: str) -> dict[str, dict[str, Any]]:
    """`items` are split at the commas, so one that has no name belongs to the name before it."""
    challengers: dict[str, dict[str, Any]] = {}
    changes = None
    for item in () if items == ["off"] else items:
        match = re.fullmatch(r"(?:([^:=]+):)?\s*([\w-]+)=(.+)", str(item).strip())
        if not match or (changes is None and not match[1]):
            raise SettingsError(f"{origin}: should be {FORM}, such as small:C=0.1, or off")
        if match[1] in challengers:
            raise SettingsError(f"{origin}: two challengers have the same name")
        if match[1] or changes is None:
            changes = challengers[match[1]] = {}
        _set(changes, match[2].replace("-", "_"), match[3])
    return challengers


def _set(changes: dict[str, Any], key: str, text: str) -> None:
    """A class's weight is given as class_weight=LABEL=WEIGHT, once for each class."""
    if key == "class_weight" and "=" in text:
        label, weight = text.rsplit("=", 1)
        others = changes[key] if isinstance(changes.get(key), dict) else {}
        changes[key] = others | {canonical(label): weight}
    else:
        changes[key] = None if text.lower() == "none" else text
