"""One forest from several that have grown apart.

The merged model takes the trees of one part. Their leaves' weights are then fitted so that, on the
hard samples of all parts, they add to a score what the parts' own leaves add on average.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from streamsvm.features.alignment import Array, padded
from streamsvm.model.forest import Forest
from streamsvm.model.hard_samples import HardSamples
from streamsvm.model.learner import Learner
from streamsvm.store.merging import Parts
from streamsvm.store.parts import restore, snapshot

MOST_SAMPLES = 4096
PASSES = 4
DOUBT = 2.0  # samples that a leaf is taken to have, on which it fits already


def merge_forests(merged: Learner, parts: Parts, all_slots: Sequence[Array]) -> None:
    forest: Any = merged.forest
    forests = [_renumbered(*each) for each in zip(parts, all_slots, strict=True)]
    leader = _median(forests, parts.shares)
    restore(forest, snapshot(forests[leader]))
    forest.leaves.weights = []
    if not forest.trees.count:
        return
    nodes, outputs = len(forest.leaves.energy), len(merged.weights)
    samples = _pooled([each.grower.samples for each in forests])
    absent = 0.0 if merged.absent_is_zero else -np.inf

    wanted = np.zeros((samples.count, outputs, 2))
    for part, own, share in zip(parts, forests, parts.shares, strict=True):
        if own.trees.count and (own.is_serving() or not forest.is_serving()):
            table = _table(own, merged, part)
            wanted += share * _added(table, own.leaves_of(samples, absent), own.leaves.size)
    table = _table(forests[leader], merged, parts.members[leader])
    _fit(table, forest.leaves_of(samples, absent), wanted, forest.leaves.size)

    forest.leaves.make_room(outputs, nodes, False)
    for output, weights in enumerate(forest.leaves.weights):
        weights.assign(table[:, output, 0].copy(), table[:, output, 1].copy())
    numbers = np.array(merged.labels.numbers(parts.members[leader].labels), np.intc)
    kept = forest.grower.samples
    kept.truths, kept.rivals = numbers[kept.truths], numbers[kept.rivals]


def _renumbered(part: Learner, slots: Array) -> Forest:
    """A copy of the part's forest, which knows features by their slots in the merged model."""
    state, slots = snapshot(part.forest), padded(slots, len(slots) + 1).astype(np.intc)
    for holder in (state["trees"], state["grower"]["samples"]):
        holder["slots"] = slots[holder["slots"]]
    forest = Forest(part.encoder.vocabulary, part.many, part.averaged, 0)
    restore(forest, state)
    return forest


def _median(forests: list[Forest], shares: Array) -> int:
    """So trees are kept if the parts that saw most of the samples have kept theirs."""
    order = sorted(range(len(forests)), key=lambda k: forests[k].trial.standing())
    return order[int(np.searchsorted(np.cumsum(shares[order]), 0.5, "right"))]


def _pooled(all_samples: list[HardSamples]) -> HardSamples:
    """The newest rows of each."""
    lengths, slots, values = [], [], []
    for samples in all_samples:
        first = max(0, samples.count - MOST_SAMPLES // len(all_samples) - 1)
        starts = np.asarray(samples.starts)[first : samples.count + 1]
        lengths.append(np.diff(starts))
        slots.append(np.asarray(samples.slots)[starts[0] : starts[-1]])
        values.append(np.asarray(samples.values)[starts[0] : starts[-1]])
    pool = HardSamples()
    pool.starts = np.cumsum(np.concatenate([[0], *lengths])).astype(np.intc)
    pool.slots, pool.values = np.concatenate(slots), np.concatenate(values)
    pool.count = len(pool.starts) - 1
    return pool


def _table(forest: Forest, merged: Learner, part: Learner) -> Array:
    """Weights by node, by the merged model's output, and latest or mean. The bias comes last."""
    nodes = len(forest.leaves.energy)
    table = np.zeros((nodes + 1, len(merged.weights), 2))
    outputs = merged.labels.numbers(part.labels)
    for output, w in zip(outputs, forest.leaves.weights, strict=False):
        table[:, output, 0] = np.append(w.latest(nodes), w.bias)
        table[:, output, 1] = np.append(w.mean(nodes), w.mean_bias)
    return table


def _added(table: Array, leaves: Array, size: float) -> Array:
    """What the trees add to the scores of the samples that reach these leaves."""
    added: Array = table[-1] + size * sum(table[reached] for reached in leaves.T)
    return added


def _fit(table: Array, leaves: Array, wanted: Array, size: float) -> None:
    """Least squares, one tree at a time."""
    if not len(leaves):
        return
    missing = wanted - _added(table, leaves, size)
    table[-1] += missing.mean(axis=0)
    missing -= missing.mean(axis=0)
    for reached in [*leaves.T] * PASSES:
        change = np.zeros_like(table)
        np.add.at(change, reached, missing)
        change /= (np.bincount(reached, minlength=len(table)) + DOUBT)[:, None, None]
        table += change / size
        missing -= change[reached]
