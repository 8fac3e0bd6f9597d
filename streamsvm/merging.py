"""`merge`, for users. How models are merged is in model/merge.py."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import TypeVar

from streamsvm.model.merge import merge_learners
from streamsvm.settings import Parameters
from streamsvm.svm import SVM

Model = TypeVar("Model", bound=SVM)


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
    learners = [model._learner for model in models]
    with ExitStack() as turns:
        for learner in sorted([base._learner, *learners], key=id):  # one order, so no deadlock
            turns.enter_context(learner)
        learned = merge_learners(base._learner, learners)
    merged = type(base).__new__(type(base))
    SVM.__init__(merged, **learned.parameters.part(Parameters))
    merged._learner.become(learned)
    return merged
