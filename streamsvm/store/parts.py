"""A stateful part as plain values, and back. A part lists in STORED what it keeps."""

from collections import deque
from typing import Any

import numpy as np


def snapshot(part: Any) -> Any:
    """A copy of the attributes that `part` lists in STORED, and of theirs in turn."""
    if part is None or type(part) in (float, int):
        return part
    if hasattr(part, "STORED"):
        return {name: snapshot(getattr(part, name)) for name in part.STORED.split()}
    if _is_list_of_parts(part):
        return [snapshot(item) for item in part]
    if isinstance(part, (list, deque)):
        return list(part)
    if isinstance(part, dict):
        return dict(part)
    return np.array(part) if hasattr(part, "strides") and hasattr(part, "base") else part


def array_bytes(part: Any) -> int:
    if hasattr(part, "STORED"):
        return sum(array_bytes(getattr(part, name)) for name in part.STORED.split())
    if _is_list_of_parts(part):
        return sum(map(array_bytes, part))
    return getattr(part, "nbytes", 0)


def _is_list_of_parts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and hasattr(value[0], "STORED")


def restore(part: Any, state: dict[str, Any]) -> None:
    """Put a snapshot back, which is used up. Each part's `restored` rebuilds what was left out."""
    for name in part.STORED.split():
        if hasattr(getattr(part, name), "STORED"):
            restore(getattr(part, name), state[name])
        elif hasattr(part, f"new_{name}"):  # a list of parts, and the way to make the n-th
            items = [getattr(part, f"new_{name}")(number) for number in range(len(state[name]))]
            for item, item_state in zip(items, state[name], strict=True):
                restore(item, item_state)
            setattr(part, name, items)
        elif state[name] is not getattr(part, name):
            setattr(part, name, state[name])
    if hasattr(part, "restored"):
        part.restored()
