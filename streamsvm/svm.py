"""The classifiers, as river knows them. The step itself is in model/step.py."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import cython
import numpy as np
from river import base

from streamsvm.errors import FixedParameterError, StateError
from streamsvm.model import batches, contributions, explain, export
from streamsvm.records import frames
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Values
from streamsvm.settings import LIVE_PARAMETERS, Parameters
from streamsvm.store import file, migrations
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm.store.packing import check_storable, frozen
from streamsvm.store.parts import restore, snapshot

if not cython.compiled:
    from streamsvm.model.learner import Learner


class SVM(base.Classifier):
    """What `OnlineSVM` and `MulticlassSVM` share."""

    def __init__(
        self,
        C: float | None = None,
        l2: float | None = None,
        learning_rate: float = 1.0,
        power: float = 0.5,
        adaptive: bool = True,
        average: bool | None = None,
        labels: Sequence[Any] | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        max_features: int = 2**18,
        kernel: Literal["auto", "linear", "poly", "rbf"] = "auto",
        degree: int = 2,
        gamma: float | None = None,
        n_components: int = 256,
        seed: int = 0,
        threshold: float = 0.5,
    ) -> None:
        self.C = C
        self.l2 = l2
        self.learning_rate = learning_rate
        self.power = power
        self.adaptive = adaptive
        self.average = average
        self.labels = labels
        self.class_weight = class_weight
        self.max_features = max_features
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.n_components = n_components
        self.seed = seed
        self.threshold = threshold
        given = {name: getattr(self, name) for name in Parameters.model_fields}
        self._learner = Learner(Parameters.of(given), self._multiclass)

    def change(self, **parameters: Any) -> None:
        """Change the rate, the penalty, the class weights or the threshold, from the next call on.
        If one is refused, none is changed."""
        for name in parameters:
            if name not in LIVE_PARAMETERS:
                live = ", ".join(LIVE_PARAMETERS)
                raise FixedParameterError(f"{name} cannot be changed on a live model; {live} can")
        with self._learner as learner:
            learner.tune(Parameters.of(learner.parameters.part(Parameters) | parameters))
            vars(self).update(parameters)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Parameters.model_fields and "_learner" in vars(self):
            self.change(**{name: value})
        else:
            super().__setattr__(name, value)

    def mutate(self, new_attrs: dict[str, Any]) -> None:
        """river's name for `change`."""
        self.change(**new_attrs)

    @property
    def _mutable_attributes(self) -> set[str]:
        return set(LIVE_PARAMETERS)

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        """Take one step on a sample of weight `w`. A refused sample changes nothing."""
        cython.cast(Learner, self._learner).learn_one(x, y, w)

    def predict_one(self, x: dict[Any, Any], **kwargs: Any) -> Any:
        return cython.cast(Learner, self._learner).predict_one(x)

    def decision_one(self, x: dict[Any, Any]) -> Any:
        """The score w·x + b; with many classes, a dict of each one's."""
        return self._learner.decision_one(x)

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Calibrated probabilities. At the default threshold, `predict_one` gives the likeliest."""
        return self._learner.predict_proba_one(x)

    def debug_one(self, x: dict[Any, Any], decimals: int = 5) -> str:
        """A table of what each feature adds to the score."""
        with self._learner as learner:
            return contributions.breakdown(learner, x, decimals)

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """Learn the rows in order, as `learn_one` would. If one is refused, none is learned."""
        rows = frames.rows_of(X)
        labels = frames.column_of(y, len(rows), "y")
        if w is None or np.isscalar(w):
            weights = None if w is None else Values([w], np.zeros(len(rows)))
        else:
            weights = frames.column_of(w, len(rows), "w")
        samples = Samples(rows, labels, weights, exact_labels=True)
        with self._learner as learner:
            batches.learn(learner, samples, frames.categorical_columns(X, rows))

    def predict_many(self, X: Any) -> Any:
        _, guesses, classes = self._score_many(X, calibrated=False)
        alike = len(set(map(type, classes))) == 1 and not isinstance(classes[0], tuple)
        choices = np.array(classes) if alike else np.fromiter([*classes, None], object)
        return frames.series_like(X, choices[guesses])

    def decision_many(self, X: Any) -> Any:
        scores, _, classes = self._score_many(X, calibrated=False)
        if self._multiclass:
            return frames.frame_like(X, scores, classes)
        return frames.series_like(X, scores[:, 0])

    def predict_proba_many(self, X: Any) -> Any:
        """A column for each class, in the order of `classes`."""
        p, _, classes = self._score_many(X, calibrated=True)
        return frames.frame_like(X, p if self._multiclass else np.hstack([1 - p, p]), classes)

    def _score_many(self, X: Any, calibrated: bool) -> tuple[Any, Any, list[Any]]:
        rows = frames.rows_of(X)
        with self._learner as learner:
            return *batches.score(learner, rows, calibrated), self.classes

    @property
    def classes(self) -> list[Any]:
        """The labels, as answers spell them. Of two, the positive one is the second."""
        with self._learner as learner:
            return list(learner.labels.classes)

    @property
    def weights(self) -> dict[Any, Any]:
        """Each feature's weight, in its own units; with many classes, such a dict for each."""
        return self._by_class(0)  # type: ignore[no-any-return]

    @property
    def intercept(self) -> Any:
        """b, to go with `weights`; with many classes, a dict of each one's."""
        return self._by_class(1)

    def _by_class(self, part: int) -> Any:
        with self._learner as learner:
            parts = [form[part] for form in explain.linear_forms(learner)]
            return dict(zip(self.classes, parts, strict=True)) if self._multiclass else parts[0]

    def heaviest(self, count: int = 10) -> list[tuple[Hashable, Any, float]]:
        """The weights that matter most, on standardised features: (name, class or None, weight)."""
        with self._learner as learner:
            return explain.heaviest(learner, count)

    def formula(self) -> dict[str, Any] | None:
        """All that it takes to score a row elsewhere, as plain values. None for poly and rbf."""
        with self._learner as learner:
            return export.formula(learner)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, which is replaced whole or not at all."""
        with self._learner as learner:
            encoder = learner.encoder
            fields = (*encoder.fields.declared, *encoder.fields.words)
            for name in (*encoder.vocabulary.names, *fields, *self.classes):
                check_storable(name)
            state = self.__getstate__()
        file.write(Path(path), {"model": state})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read the model of a file that `save` wrote, or of a state folder."""
        path = Path(path)
        stored = CheckpointFiles(path).read_latest() if path.is_dir() else file.read(path)
        stored_type = model_type(stored["model"]["multiclass"])
        if not issubclass(cls, stored_type):
            raise StateError(f"{path} holds a model for {stored_type.__name__}.load")
        return cls.from_state(stored["model"])

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """A model from what `__getstate__` gave, which is used up."""
        model = cls.__new__(cls)
        model.__setstate__(state)
        return model

    def __getstate__(self) -> dict[str, Any]:
        with self._learner as learner:
            return {
                "format": migrations.FORMAT,
                "multiclass": self._multiclass,
                "parameters": learner.parameters.part(Parameters),
                "learner": snapshot(learner),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        migrations.upgrade_pickled(state)
        # Each is looked up, so that none that a migration forgot can silently take its default.
        parameters = {name: state["parameters"][name] for name in Parameters.model_fields}
        vars(self).pop("_learner", None)
        SVM.__init__(self, **parameters | {"labels": frozen(parameters["labels"])})
        restore(self._learner, state["learner"])


class OnlineSVM(SVM):
    """A soft-margin SVM for two classes that takes one hinge subgradient step a sample.

    Rows need no preparation: numbers of any scale, bools, strings (categories, or free text) and
    missing values are all welcome, and features may come and go.

    Parameters
    ----------
    C, l2
        The penalty on ‖w‖², as the price of slack or as a fixed strength. By default, none.
    learning_rate, power
        The size of the steps, and how fast it decays.
    adaptive
        Standardise features and give each its own rate. Off, the step is the textbook's.
    average
        Answer with the help of averaged weights. By default, when `adaptive`.
    labels
        `(negative, positive)`, unless the labels are bools, 0/1 or ±1.
    class_weight
        A weight for each label, or `"balanced"` to weigh the classes by their running counts.
    max_features
        How many names get a weight of their own. Later ones share a table, by hash.
    kernel
        `"auto"` grows features such as `amount>120 & country=FR` where the data calls for them,
        and `"linear"` grows none. `"poly"` takes products of up to `degree` features. `"rbf"`
        takes `n_components` random Fourier features of a Gaussian kernel whose inverse width is
        `gamma`. All that is random is drawn from `seed`.
    threshold
        The probability above which the answer is positive.

    `learning_rate`, `C`, `l2`, `class_weight` and `threshold` can be assigned at any time.

    Examples
    --------
    >>> model = OnlineSVM(labels=("ham", "spam"))
    >>> for _ in range(5):
    ...     model.learn_one({"text": "Win a free prize", "links": 3}, "spam")
    ...     model.learn_one({"text": "Lunch at noon?", "links": 0}, "ham")
    >>> model.predict_one({"text": "free prize inside", "links": 4})
    'spam'
    """


class MulticlassSVM(SVM):
    """An SVM for any number of classes, which may appear at any time.

    Each sample takes one hinge step: its class against the top rival. The parameters are those of
    `OnlineSVM`; `labels`, if given, lists all the classes that are allowed.

    Examples
    --------
    >>> model = MulticlassSVM()
    >>> for _ in range(3):
    ...     for sound, animal in [("woof", "dog"), ("meow", "cat"), ("moo", "cow")]:
    ...         model.learn_one({"sound": sound}, animal)
    >>> model.predict_one({"sound": "meow"})
    'cat'
    """

    @property
    def _multiclass(self) -> bool:
        return True


def model_type(multiclass: bool) -> type[SVM]:
    return MulticlassSVM if multiclass else OnlineSVM


def revive(state: dict[str, Any]) -> SVM:
    """A model, of whichever type, from what `__getstate__` gave."""
    return model_type(state["multiclass"]).from_state(state)
