"""A model's whole formula as plain values, for a scorer that has nothing of streamsvm."""

import math
from typing import Any

import numpy as np

from streamsvm.features.rules import Condition
from streamsvm.features.scaler import SHAPE
from streamsvm.model.explain import answering, grown_rules
from streamsvm.model.learner import Learner

CLIP, TAIL, LIMIT, _ = SHAPE


def formula(learner: Learner) -> dict[str, Any] | None:
    """docs/formula.md describes it. Poly and rbf have none, as their features have no names."""
    if learner.kernel is not None:
        return None
    names = learner.encoder.vocabulary.names
    outputs = [answering(learner, output) for output in range(len(learner.weights))]
    weights: list[dict[int, float]] = [{} for _ in names]
    for output, (w, _) in enumerate(outputs):
        for slot in np.flatnonzero(w[: len(names)]).tolist():
            weights[slot][output] = float(w[slot])
    scaling = [(0.0, 1.0)] * len(names)
    if learner.scaler is not None:
        scaling = learner.scaler.named()[["centre", "gain"]][: len(names)].tolist()
    return {
        "classes": list(learner.labels.classes),
        "intercepts": [b for _, b in outputs],
        "features": [
            {"name": name, "centre": centre, "gain": gain, "weights": list(map(list, w.items()))}
            for name, (centre, gain), w in zip(names, scaling, weights, strict=True)
        ],
        "rules": [
            {
                "conditions": [_condition(condition, names) for condition in rule],
                "weights": [[output, w] for output, w in enumerate(by_output.tolist()) if w],
            }
            for rule, by_output in grown_rules(learner).items()
        ],
        "squash": learner.scaler and {"clip": CLIP, "tail": TAIL, "limit": LIMIT},
        "absent_is_zero": learner.absent_is_zero,
        "slopes": list(learner.calibration.slopes)[: 1 if learner.many else None],
        "threshold": learner.threshold,
        "is_complete": not learner.encoder.vocabulary.is_full(),
    }


def _condition(condition: Condition, names: list[Any]) -> dict[str, Any]:
    slot, low, high = condition
    return {
        "name": names[slot] if slot < len(names) else None,
        "above": low if math.isfinite(low) else None,
        "at_most": high if math.isfinite(high) else None,
    }
