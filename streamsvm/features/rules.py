"""The trees' leaves as people read them, such as `amount>120 & country=FR`."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from streamsvm.errors import name_as_text
from streamsvm.features.trees import Trees
from streamsvm.records.values import LARGEST


class Condition(NamedTuple):
    """That a feature's raw value is above `low` and at most `high`. A missing one is below all."""

    slot: int
    low: float = -math.inf
    high: float = math.inf


Rule = tuple[Condition, ...]


def rules(trees: Trees) -> dict[int, Rule]:
    """What leads to each leaf, by its number. A rule has one condition for each of its features."""
    found: dict[int, Rule] = {}
    open_nodes: list[tuple[int, dict[int, Condition]]] = [(root, {}) for root in range(trees.count)]
    while open_nodes:
        node, path = open_nodes.pop()
        if trees.is_leaf(node):
            found[node] = tuple(path.values())
            continue
        slot, threshold = trees.slots[node], trees.thresholds[node]
        _, low, high = path.get(slot, Condition(slot))
        open_nodes += [
            (trees.right(node), path | {slot: Condition(slot, max(low, threshold), high)}),
            (trees.lefts[node], path | {slot: Condition(slot, low, min(high, threshold))}),
        ]
    return found


def rule_name(rule: Rule, names: Sequence[Hashable]) -> str:
    return " & ".join(
        _condition_name(name_as_text(names[slot]) if slot < len(names) else "(hashed)", low, high)
        for slot, low, high in rule
    )


def _condition_name(name: str, low: float, high: float) -> str:
    if "=" in name and (low, high) == (0.5, math.inf):
        return name
    if "=" in name and (low, high) == (-math.inf, 0.5):
        return f"not {name}"
    if high < -LARGEST:
        return f"{name} is missing"
    if high == math.inf:
        return f"{name} is present" if low < -LARGEST else f"{name}>{_short(low)}"
    if low == -math.inf:
        return f"{name}<={_short(high)}"
    return f"{'-inf' if low < -LARGEST else _short(low)}<{name}<={_short(high)}"


def _short(threshold: float) -> str:
    """With five digits, or all that are before the point. The exported formula has the rest."""
    return f"{threshold:.0f}" if 1e5 <= abs(threshold) < 1e16 else f"{threshold:.5g}"
