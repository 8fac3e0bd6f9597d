"""One model from several that started from the same base and learned different samples.

Counts add up, with the base's taken once. All else is a mean of the parts, weighted by the samples
that each added. A feature's weight and scaling are taken only from the parts that met it, and a
class's from those that know it, so that what is rare is not watered down.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import StreamsvmError, quote
from streamsvm.features.scaler import FEATURE, SHAPE
from streamsvm.features.vocabulary import Vocabulary
from streamsvm.kinds import Kind
from streamsvm.model.labels import MAX_CLASSES
from streamsvm.store.packing import frozen
from streamsvm.svm import SVM

Model = TypeVar("Model", bound=SVM)
State = dict[str, Any]
Array = NDArray[Any]

CLIP, CENTRED_SIZE = SHAPE
MOST_STRETCH = 4.0  # a part whose scale is further off than this saw too few values to be trusted
UNMET = 1e-30  # the say of a part in what it has not met: it counts only where none has


def merge(base: Model, models: Iterable[Model]) -> Model:
    """A new model that has learned what `base` had, and what each of `models` added to it.

    Each of `models` must be a copy of `base` that went on learning. None of them is changed.

    >>> import copy
    >>> from streamsvm import OnlineSVM
    >>> base = OnlineSVM()
    >>> east, west = copy.deepcopy(base), copy.deepcopy(base)
    >>> east.learn_one({"city": "Oslo"}, True)
    >>> west.learn_one({"city": "Lima"}, False)
    >>> model = merge(base, [east, west])
    >>> model.predict_one({"city": "Oslo"}), model.predict_one({"city": "Lima"})
    (True, False)
    """
    merged = type(base).__new__(type(base))
    merged.__setstate__(merge_states(base.__getstate__(), [m.__getstate__() for m in models]))
    return merged


def merge_states(base: State, models: Sequence[State]) -> State:
    """`merge`, on what `SVM.__getstate__` gives. The result may share values with the inputs."""
    for number, model in enumerate(models):
        if fault := _difference(base, model):
            raise StreamsvmError(f"model {number} did not start from the base: {fault}")
    old = base["learner"]
    learners = [model["learner"] for model in models]
    kinds = _kinds([old, *learners])
    learners = [new for new in learners if new["step"]["t"] > old["step"]["t"]]
    if len(learners) > 1:
        learner = _Merger(base, learners).learner()
    else:
        learner = learners[0] if learners else old
    return base | {"learner": learner | {"encoder": learner["encoder"] | {"kinds": kinds}}}


def _names(learner: State) -> list[Hashable]:
    names = learner["encoder"]["vocabulary"]["names"]
    return [name if type(name) is str else frozen(name) for name in names]


def _classes(learner: State) -> list[Any]:
    return list(map(frozen, learner["labels"]["classes"]))


def _difference(base: State, model: State) -> str | None:
    """What shows that `model` is not `base` after some more samples."""
    if model["multiclass"] != base["multiclass"]:
        return "only one of them is a MulticlassSVM"
    for name, value in base["parameters"].items():
        if frozen(model["parameters"][name]) != frozen(value):
            return f"its {name} is {quote(model['parameters'][name])}, not {quote(value)}"
    old, new = base["learner"], model["learner"]
    if new["step"]["t"] < old["step"]["t"]:
        return "it has learned fewer samples"
    if _names(new)[: len(_names(old))] != _names(old):
        return "its first features are not the base's"
    if old["labels"]["spelled"] and _classes(new)[: len(_classes(old))] != _classes(old):
        return "its first classes are not the base's"
    return None


def _kinds(learners: list[State]) -> dict[Hashable, Kind]:
    kinds: dict[Hashable, Kind] = {}
    for learner in learners:
        for name, kind in learner["encoder"]["kinds"].items():
            if kinds.setdefault(name, kind) != kind:
                if {kinds[name], kind} != {Kind.STRING, Kind.CATEGORY}:
                    raise _two_kinds(name, kinds[name], kind)
                kinds[name] = Kind.CATEGORY
    # A number is often marked only by having a slot.
    words = {name for name, kind in kinds.items() if kind != Kind.NUMBER}
    for learner in learners:
        for name in words.intersection(_names(learner)) if words else ():
            if name not in learner["encoder"]["kinds"]:
                raise _two_kinds(name, kinds[name], Kind.NUMBER)
    return kinds


def _two_kinds(name: Hashable, one: Kind, other: Kind) -> StreamsvmError:
    return StreamsvmError(f"the kind of {quote(name)} is {one} in one model and {other} in another")


def _padded(array: Array, size: int) -> Array:
    """The first `size` entries. Arrays have spare room, or are yet to grow."""
    if len(array) >= size:
        return array[:size]
    return np.concatenate([array, np.zeros((size - len(array), *array.shape[1:]), array.dtype)])


def _features(learner: State, size: int) -> Array:
    return _padded(learner["scaler"]["table"], size).view(FEATURE).ravel()


def _latest(weights: State, size: int) -> Array:
    latest: Array = weights["scale"] * _padded(weights["v"], size)
    return latest


def _average(weights: State, size: int) -> Array:
    v, u = _padded(weights["v"], size), _padded(weights["u"], size)
    average: Array = weights["v_share"] * v + weights["u_share"] * u
    return average


class _Mean:
    """A weighted mean for each slot, gathered part by part. It is 0 where no part has a say."""

    def __init__(self, width: int) -> None:
        self.sums, self.says = np.zeros(width), np.zeros(width)

    def add(self, slots: Array, values: Array, says: Array) -> None:
        self.sums += np.bincount(slots, says * values, len(self.sums))
        self.says += np.bincount(slots, says, len(self.sums))

    def result(self) -> Array:
        return self.sums / np.where(self.says > 0, self.says, 1.0)


class _Merger:
    """Merges learners that have each learned something."""

    def __init__(self, base: State, parts: list[State]) -> None:
        self.old, self.parts, self.many = base["learner"], parts, base["multiclass"]
        self.linear = base["parameters"]["kernel"] == "linear"
        added = np.array([part["step"]["t"] - self.old["step"]["t"] for part in parts])
        self.shares = added / added.sum()
        self.vocabulary = Vocabulary(base["parameters"]["max_features"])
        self.slots = [self._admit(part) for part in parts]
        """For each part, where each of its slots lies in the merged model."""
        self.width = max(self.vocabulary.width(), 1)
        self.classes = self._classes()

    def _admit(self, part: State) -> Array:
        names, limit = _names(part), self.vocabulary.limit
        own = list(map(self.vocabulary.admit, names))
        hashed = np.arange(limit, 2 * limit if len(names) == limit else limit)
        return np.concatenate([np.array(own, np.intp), hashed])

    def _classes(self) -> list[Any]:
        if self.many:
            classes = list({label: None for part in self.parts for label in _classes(part)})
            if len(classes) > MAX_CLASSES:
                raise StreamsvmError(f"together the models have over {MAX_CLASSES:,} classes")
            return classes
        spelled = [_classes(part) for part in self.parts if part["labels"]["spelled"]]
        for other in spelled:
            if other != spelled[0]:
                raise StreamsvmError(
                    f"the labels are {quote(spelled[0])} in one model and {quote(other)} in another"
                )
        return spelled[0] if spelled else _classes(self.old)

    def learner(self) -> State:
        scaler = self.old["scaler"] and self._scaler()
        return {
            "encoder": {"vocabulary": {"names": self.vocabulary.names}},
            "labels": self._labels(),
            "scaler": scaler,
            "kernel": self.old["kernel"] and self._means("kernel", "rows"),
            **self._weights_and_step(scaler),
            "blend": self._means("blend"),
            "calibration": self._means("calibration"),
            "hashed_values": _total(self.old, self.parts, "hashed_values"),
        }

    def _means(self, piece: str, count: str | None = None, apart_from: str = "") -> State:
        """The mean of each of a piece's fields, but the total of `count`."""
        states = [part[piece] for part in self.parts]
        names = self.old[piece].keys() - {count, apart_from}
        means = {name: self.shares @ np.array([state[name] for state in states]) for name in names}
        return means | ({count: _total(self.old[piece], states, count)} if count else {})

    def _outputs(self, learner: State) -> list[int]:
        """The merged model's number for each of a learner's classes."""
        numbers = {label: number for number, label in enumerate(self.classes)}
        return [numbers[label] for label in _classes(learner)] if self.many else [0, 1]

    def _labels(self) -> State:
        size = len(self.classes)
        counts = (1 - len(self.parts)) * _padded(self.old["labels"]["counts"], size)
        for part in self.parts:
            outputs = self._outputs(part)
            counts[outputs] += part["labels"]["counts"][: len(outputs)]
        return {
            "classes": self.classes,
            "spelled": any(part["labels"]["spelled"] for part in self.parts),
            "counts": counts,
            "total": counts.sum(),
        }

    def _scaler(self) -> State:
        """Each feature goes on from the part that knows it best, with the mean centre and gain of
        those that scale it the same way."""
        rows = _total(self.old["scaler"], [part["scaler"] for part in self.parts], "rows")
        table = _padded(self.old["scaler"]["table"], self.width).copy()
        merged, best = table.view(FEATURE).ravel(), np.zeros(self.width)
        met = []
        for part, slots, share in zip(self.parts, self.slots, self.shares, strict=True):
            own = _features(part, len(slots))
            changed = own != _features(self.old, len(slots))
            own, slots = own[changed], slots[changed]
            own["since"] += rows - part["scaler"]["rows"]
            say = share * (own["count"] + own["seen"])
            better = say > best[slots]
            merged[slots[better]], best[slots[better]] = own[better], say[better]
            met.append((own, slots, say))

        centre, spread = _Mean(self.width), _Mean(self.width)
        met = [(own, at, say * (own["centred"] == merged["centred"][at])) for own, at, say in met]
        for own, slots, say in met:
            centre.add(slots, own["centre"], say * own["gain"])
        merged["centre"] = np.where(best > 0, centre.result(), merged["centre"])
        for own, slots, say in met:  # a mean of logarithms, which one wild part cannot upset
            apart = (own["centre"] - merged["centre"][slots]) / CENTRED_SIZE
            spread.add(slots, np.log(np.hypot(1 / own["gain"], apart)), say)
        merged["gain"] = np.where(best > 0, np.exp(-spread.result()), merged["gain"])
        calm = min(part["scaler"]["calm"] for part in self.parts)
        return {"table": table, "rows": rows, "calm": calm}

    def _rescaling(self, part: State, slots: Array, scaler: State | None) -> tuple[Any, Any]:
        """A part's standardised value is about stretch·z + shift, where z is the merged one's."""
        if not (scaler and self.linear):  # behind a kernel, no change of weights makes up for it
            return 1.0, 0.0
        own, new = _features(part, len(slots)), scaler["table"].view(FEATURE).ravel()[slots]
        stretch = np.minimum(own["gain"], MOST_STRETCH * new["gain"])
        stretch /= np.where(new["gain"] > 0, new["gain"], 1.0)
        typical = np.where(own["centred"], own["centre"], new["centre"])
        z_own, z = (np.clip((typical - f["centre"]) * f["gain"], -CLIP, CLIP) for f in (own, new))
        return stretch, z_own - stretch * z

    def _met(self, part: State, size: int) -> Array:
        """Which of a part's slots its steps have reached."""
        if "energy" in part["step"]:
            energy, before = (_padded(one["step"]["energy"], size) for one in (part, self.old))
            met: Array = energy != before
            return met
        met = np.zeros(size, bool)
        for k, weights in enumerate(part["weights"]):
            known = k < len(self.old["weights"])
            met |= _latest(weights, size) != (_latest(self.old["weights"][k], size) if known else 0)
        return met

    def _weights_and_step(self, scaler: State | None) -> State:
        """The bias is merged as the weight of one more slot, which every part has met."""
        width = self.width if self.linear else len(self.parts[0]["weights"][0]["v"])
        outputs = range(len(self.classes) if self.many else 1)
        latest, average = ([_Mean(width + 1) for _ in outputs] for _ in range(2))
        energy = _Mean(width)
        for part, slots, share in zip(self.parts, self.slots, self.shares, strict=True):
            stretch, shift = self._rescaling(part, slots, scaler)
            slots = slots if self.linear else np.arange(width)
            size = len(slots)
            say = share * np.where(self._met(part, size), 1.0, UNMET)
            if "energy" in part["step"]:
                energy.add(slots, _padded(part["step"]["energy"], size), say)
            slots, say = np.append(slots, width), np.append(say, share)
            for k, weights in zip(self._outputs(part), part["weights"], strict=False):
                for mean, w, b in (
                    (latest[k], _latest(weights, size), weights["bias"]),
                    (average[k], _average(weights, size), weights["mean_bias"]),
                ):
                    mean.add(slots, np.append(w * stretch, b + np.sum(w * shift)), say)
        return {
            "weights": [_stored(latest[k].result(), average[k].result()) for k in outputs],
            "step": self._means("step", "t", apart_from="energy") | {"energy": energy.result()},
        }


def _total(old: State, parts: list[State], name: str) -> Any:
    return old[name] + sum(part[name] - old[name] for part in parts)


def _stored(latest: Array, average: Array) -> State:
    """The state of the `Weights` with this latest iterate and average, each ending in its bias."""
    return {
        "v": latest[:-1],
        "u": (average - latest)[:-1],
        **dict.fromkeys(["scale", "v_share", "u_share"], 1.0),
        "bias": latest[-1],
        "mean_bias": average[-1],
    }
