"""A model's weights, in the user's names and units."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.features.rules import Rule, rule_name, rules
from streamsvm.model.learner import Learner

Array = NDArray[np.float64]


def answering(learner: Learner, output: int) -> tuple[Array, float]:
    """An output's w by slot, as it meets the standardised or expanded row, and all of its b."""
    weights = learner.weights[output]
    w, b = weights.blend(learner.blend.share)
    b += of_leaves(learner, output)[1] + learner.calibration.offset
    return weights.by_slot(w, learner.width()), b


def of_leaves(learner: Learner, output: int) -> tuple[Array, float]:
    """What each leaf adds to an output's score, by its number, and what the trees add to b."""
    if learner.forest is None or not learner.forest.is_serving():
        return np.zeros(0), 0.0
    w, b = learner.forest.leaves.weights[output].blend(learner.blend.share)
    return w * learner.forest.leaves.size, b


def grown_rules(learner: Learner) -> dict[Rule, Array]:
    """What each rule adds to each output's score. Several trees may have the same rule."""
    if learner.forest is None or not learner.forest.is_serving():
        return {}
    by_leaf = np.array([of_leaves(learner, k)[0] for k in range(len(learner.weights))])
    found: dict[Rule, Array] = {}
    for leaf, rule in rules(learner.forest.trees).items():
        found[rule] = found.get(rule, 0) + by_leaf[:, leaf]
    return found


def _named_rules(learner: Learner) -> dict[Hashable, Array]:
    names, found = learner.encoder.vocabulary.names, dict[Hashable, Array]()
    for rule, weights in grown_rules(learner).items():
        name = rule_name(rule, names)
        found[name] = found.get(name, 0) + weights
    return found


def slot_names(learner: Learner) -> dict[int, Hashable]:
    if learner.kernel is not None:
        return learner.kernel.names()
    return dict(enumerate(learner.encoder.vocabulary.names))


def weight_norm(learner: Learner) -> float:
    vectors = [weights.blend(learner.blend.share)[0] for weights in learner.weights]
    vectors += [of_leaves(learner, output)[0] for output in range(len(vectors))]
    return math.sqrt(sum(float(np.square(w).sum()) for w in vectors))


def linear_forms(learner: Learner) -> list[tuple[dict[Hashable, float], float]]:
    """Each output's weights and intercept. Except for poly and rbf, they apply to raw values.

    A class lists a slot that it keeps no place for only if that slot has a weight.
    """
    names = slot_names(learner)
    named = np.fromiter(names, np.intp, len(names))
    forms, grown = [], _named_rules(learner)
    for output, weights in enumerate(learner.weights):
        all_weights, b = answering(learner, output)
        slots = named
        if weights.places is not None:
            slots = named[(named < weights.places.direct) | (all_weights[named] != 0)]
        w = all_weights[slots]
        if learner.scaler is not None and learner.kernel is None:
            scaling = learner.scaler.named()[slots]
            w *= scaling["gain"]
            b -= float((w * scaling["centre"]).sum())
        form = dict(zip(map(names.__getitem__, slots.tolist()), w.tolist(), strict=True))
        for name, by_output in grown.items():  # a rule can be a category's own name
            form[name] = form.get(name, 0.0) + float(by_output[output])
        forms.append((form, b))
    return forms


def heaviest(learner: Learner, count: int) -> list[tuple[Hashable, Any, float]]:
    """The words of a field of ids are left out: each was learned from one sample, and is done."""
    ids = tuple(f"{field}=" for field in learner.encoder.fields.seldom_repeating())
    named = slot_names(learner).items()
    names = {slot: name for slot, name in named if not str(name).startswith(ids)}
    slots = np.fromiter(names, np.intp, len(names))
    found, grown = [], _named_rules(learner)
    for output in range(len(learner.weights)):
        w, _ = answering(learner, output)
        label = learner.labels.classes[output] if learner.many else None
        in_use = slots[w[slots] != 0]
        top = in_use[np.argsort(-abs(w[in_use]), kind="stable")[:count]]
        heavy = {names[slot]: float(w[slot]) for slot in top.tolist()}
        for name, by_output in grown.items():
            heavy[name] = heavy.get(name, 0.0) + float(by_output[output])
        found += [(name, label, weight) for name, weight in heavy.items() if weight]
    return sorted(found, key=lambda entry: -abs(entry[2]))[:count]
