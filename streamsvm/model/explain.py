"""A model's weights and scores, in the user's names and units."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.model.learner import Learner

Array = NDArray[np.float64]


def _answering(learner: Learner) -> list[tuple[Array, float]]:
    """Each output's w and b, as they meet the standardised or expanded row."""
    return [weights.blend(learner.blend.share()) for weights in learner.weights]


def _names(learner: Learner) -> dict[int, Hashable]:
    if learner.kernel is not None:
        return learner.kernel.names()
    return dict(enumerate(learner.encoder.vocabulary.names))


def weight_norm(learner: Learner) -> float:
    return math.sqrt(sum(float(np.square(w).sum()) for w, _ in _answering(learner)))


def linear_forms(learner: Learner) -> list[tuple[dict[Hashable, float], float]]:
    """Each output's weights and intercept. Without a kernel, they apply to raw values."""
    names = _names(learner)
    slots = np.fromiter(names, np.intp, len(names))
    forms = []
    for all_weights, b in _answering(learner):
        w = all_weights[slots]
        if learner.scaler is not None and learner.kernel is None:
            scaling = learner.scaler.named()[slots]
            w *= scaling["gain"]
            b -= float((w * scaling["centre"]).sum())
        forms.append((dict(zip(names.values(), w.tolist(), strict=True)), b))
    return forms


def heaviest(learner: Learner, count: int) -> list[tuple[Hashable, Any, float]]:
    names = _names(learner)
    slots = np.fromiter(names, np.intp, len(names))
    found = []
    for output, (w, _) in enumerate(_answering(learner)):
        label = learner.labels.classes[output] if learner.many else None
        top = slots[np.argsort(-abs(w[slots]), kind="stable")[:count]]
        found += [(names[slot], label, float(w[slot])) for slot in top.tolist() if w[slot]]
    return sorted(found, key=lambda entry: -abs(entry[2]))[:count]


def breakdown(learner: Learner, x: Mapping[Any, Any], decimals: int) -> str:
    """A table of what each feature adds to the score; with many classes, to the winner's."""
    learner.score_one(x)
    if not learner.weights:
        return "No class is known yet."
    output = learner.labels.index(learner.guess()) if learner.many else 0
    w, b = _answering(learner)[output]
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
