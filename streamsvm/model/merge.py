"""One learner from several that started from the same base and learned different samples.

Counts add up, with the base's taken once. All else is a mean of the parts, weighted by the samples
that each added. A feature's weight and scaling are taken only from the parts that met it, and a
class's from those that know it, so that what is rare is not watered down.
"""

from collections.abc import Sequence

import numpy as np

from streamsvm.errors import StreamsvmError, quote
from streamsvm.features.alignment import Alignment, Array
from streamsvm.features.scaler_merging import merge_scalers, rescaling
from streamsvm.model.forest_merging import merge_forests
from streamsvm.model.learner import Learner
from streamsvm.model.weights import Weights
from streamsvm.store.merging import Parts
from streamsvm.store.parts import snapshot

UNMET = 1e-30  # the say of a part in what it has not met: it counts only where none has


def merge_learners(base: Learner, learners: Sequence[Learner]) -> Learner:
    """A new learner. None of the given ones is changed."""
    for number, learner in enumerate(learners):
        if fault := _difference(base, learner):
            raise StreamsvmError(f"model {number} did not start from the base: {fault}")
    taught = [learner for learner in learners if learner.step.t > base.step.t]
    if len(taught) < 2:
        return base.revived(snapshot(taught[0] if taught else base))
    added = np.array([learner.step.t - base.step.t for learner in taught])
    return _merged(base, Parts(taught, added / added.sum()))


def _difference(base: Learner, learner: Learner) -> str | None:
    """What shows that `learner` is not `base` after some more samples."""
    if learner.many != base.many:
        return "only one of them is a MulticlassSVM"
    for name, value in base.parameters:
        if getattr(learner.parameters, name) != value:
            return f"its {name} is {quote(getattr(learner.parameters, name))}, not {quote(value)}"
    if learner.step.t < base.step.t:
        return "it has learned fewer samples"
    names, classes = base.encoder.vocabulary.names, base.labels.classes
    if learner.encoder.vocabulary.names[: len(names)] != names:
        return "its first features are not the base's"
    if base.labels.spelled and learner.labels.classes[: len(classes)] != classes:
        return "its first classes are not the base's"
    return None


def _merged(base: Learner, parts: Parts) -> Learner:
    merged = Learner(base.parameters, base.many)
    vocabulary = merged.encoder.vocabulary
    slots = [vocabulary.take_in(part.encoder.vocabulary) for part in parts]
    merged.encoder.fields.merge(base.encoder.fields, parts.of("encoder").of("fields"))
    merged.labels.merge(base.labels, parts.of("labels"))
    merged.absent_is_zero = any(parts.of("absent_is_zero"))
    if merged.scaler and base.scaler:
        width = max(vocabulary.width(), 1)
        merge_scalers(merged.scaler, base.scaler, parts.of("scaler"), slots, width)
    if merged.kernel:
        merged.kernel.merge(base.kernel, parts.of("kernel"))

    alignments = [
        _alignment(merged, base, *each) for each in zip(parts, slots, parts.shares, strict=True)
    ]
    merged.step.merge(base.step, parts.of("step"), alignments, max(merged.width(), 1))
    _merge_weights(merged, parts, alignments)
    if merged.forest:
        merge_forests(merged, parts, slots)
    if merged.rarity:
        merged.rarity.merge(parts.of("rarity"))
    merged.blend.merge(parts.of("blend"))
    merged.calibration.merge(parts.of("calibration"))
    merged.hashed_values = parts.total("hashed_values", base)
    merged.restored()
    return merged


def _alignment(
    merged: Learner, base: Learner, part: Learner, slots: Array, share: float
) -> Alignment:
    if merged.kernel:  # its slots are the same in all, and no change of weights undoes a scale
        slots = np.arange(merged.width())
    met = part.step.reached(base.step, part.weights, base.weights, len(slots))
    says = share * np.where(met, 1.0, UNMET)
    if merged.scaler and part.scaler and not merged.kernel:
        return Alignment(slots, says, *rescaling(part.scaler, merged.scaler, slots))
    return Alignment(slots, says, 1.0, 0.0)


def _merge_weights(merged: Learner, parts: Parts, alignments: list[Alignment]) -> None:
    outputs = len(merged.labels.classes) if merged.many else 1
    sources: list[list[tuple[Weights, Alignment, float]]] = [[] for _ in range(outputs)]
    for part, alignment, share in zip(parts, alignments, parts.shares, strict=True):
        for number, weights in zip(merged.labels.numbers(part.labels), part.weights, strict=False):
            sources[number].append((weights, alignment, share))
    merged.weights = [merged.new_weights(number) for number in range(outputs)]
    for weights, of_class in zip(merged.weights, sources, strict=True):
        weights.merge(max(merged.width(), 1), of_class)
