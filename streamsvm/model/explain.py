"""A model's weights and scores, in the user's names and units."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.model.learner import Learner

Array = NDArray[np.float64]


def _answering(learner: Learner, output: int) -> tuple[Array, float]:
    """An output's w by slot, and b, as they meet the standardised or expanded row."""
    weights = learner.weights[output]
    w, b = weights.blend(learner.blend.share())
    return weights.by_slot(w, learner.width()), b


def _names(learner: Learner) -> dict[int, Hashable]:
    if learner.kernel is not None:
        return learner.kernel.names()
    return dict(enumerate(learner.encoder.vocabulary.names))


def weight_norm(learner: Learner) -> float:
    blends = (weights.blend(learner.blend.share()) for weights in learner.weights)
    return math.sqrt(sum(float(np.square(w).sum()) for w, _ in blends))


def linear_forms(learner: Learner) -> list[tuple[dict[Hashable, float], float]]:
    """Each output's weights and intercept. Without a kernel, they apply to raw values.

    A class lists a slot that it keeps no place for only if that slot has a weight.
    """
    names = _names(learner)
    named = np.fromiter(names, np.intp, len(names))
    forms = []
    for output, weights in enumerate(learner.weights):
        all_weights, b = _answering(learner, output)
        slots = named
        if weights.places is not None:
            slots = named[(named < weights.places.direct) | (all_weights[named] != 0)]
        w = all_weights[slots]
        if learner.scaler is not None and learner.kernel is None:
            scaling = learner.scaler.named()[slots]
            w *= scaling["gain"]
            b -= float((w * scaling["centre"]).sum())
        forms.append((dict(zip(map(names.get, slots.tolist()), w.tolist(), strict=True)), b))
    return forms


def heaviest(learner: Learner, count: int) -> list[tuple[Hashable, Any, float]]:
    names = _names(learner)
    slots = np.fromiter(names, np.intp, len(names))
    found = []
    for output in range(len(learner.weights)):
        w, _ = _answering(learner, output)
        label = learner.labels.classes[output] if learner.many else None
        in_use = slots[w[slots] != 0]
        top = in_use[np.argsort(-abs(w[in_use]), kind="stable")[:count]]
        found += [(names[slot], label, float(w[slot])) for slot in top.tolist()]
    return sorted(found, key=lambda entry: -abs(entry[2]))[:count]


def breakdown(learner: Learner, x: Mapping[Any, Any], decimals: int) -> str:
    """A table of what each feature adds to the score; with many classes, to the winner's."""
    learner.score_one(x)
    if not learner.weights:
        return "No class is known yet."
    output = learner.labels.index(learner.guess()) if learner.many else 0
    w, b = _answering(learner, output)
    names, row = _names(learner), learner.expanded
    terms = [
        (str(names.get(slot, "(hashed)")), value, w[slot])
        for slot, value in zip(row.slots[: row.size], row.values[: row.size], strict=True)
    ]
    terms.append(("Intercept", 1.0, b))
    terms.sort(key=lambda term: -abs(term[1] * term[2]))
    value_title = "Value" if learner.scaler is None else "Scaled value"
    table = [("Name", value_title, "Weight", "Contribution")] + [
        (repr(name)[1:-1], *(f"{n:.{decimals}f}" for n in (value, weight, value * weight)))
        for name, value, weight in terms
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["   ".join(map(str.rjust, cells, widths)) for cells in table]
    score = learner.answer.as_list()[output]
    return "\n".join([*lines, f"Score {score:.{decimals}f}: {learner.guess()!r}"])
