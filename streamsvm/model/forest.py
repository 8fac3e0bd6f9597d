"""`kernel="auto"`: the features that the model grows, and their part in a score and in a step."""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from streamsvm.features.trees import Trees
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import Vocabulary
    from streamsvm.model.grower import Grower
    from streamsvm.model.hard_samples import HardSamples
    from streamsvm.model.leaves import Leaves
    from streamsvm.model.scores import Scores
    from streamsvm.model.step import Step
    from streamsvm.model.trial import KEPT, RESTING, Trial
    from streamsvm.model.weights import Weights


class Forest:
    STORED = "trees leaves grower trial"

    def __init__(self, vocabulary: Vocabulary, many: bool, averaged: bool, seed: int) -> None:
        self.many = many
        self.trees = Trees()
        self.leaves = Leaves(averaged)
        self.grower = Grower(self.trees, self.leaves, vocabulary, many, seed)
        self.trial = Trial()
        self.linear_latest, self.linear_mean = Scores(many), Scores(many)
        self.grown_latest, self.grown_mean = Scores(many), Scores(many)
        """During a trial, the row's scores without the trees and with them."""
        self.mixed = Scores(many)

    def is_serving(self) -> bool:
        """Whether the trees have a part in the answer."""
        return self.trees.count > 0 and self.trial.serves_trees()

    def add_scores(self, row: SparseVector, absent: float, latest: Scores, mean: Scores) -> None:
        """Turn a raw row's linear scores into those that are served."""
        self.grower.search.absent = absent
        self.leaves.row.size = self.trees.count
        if self.trees.count:
            self.trees.route(row, absent, cython.address(self.leaves.row.slots[0]))
        if self.trial.state == KEPT:
            self.leaves.add_scores(latest, mean)
            return
        self.linear_latest.copy(latest)
        self.linear_mean.copy(mean)
        self.grown_latest.copy(latest)
        self.grown_mean.copy(mean)
        if self.trees.count:
            self.leaves.add_scores(self.grown_latest, self.grown_mean)
        if self.is_serving():
            latest.copy(self.grown_latest)
            mean.copy(self.grown_mean)

    def take_step(
        self,
        step: Step,
        weights: list[Weights],
        z: SparseVector,
        latest: Scores,
        truth: int,
        s: float,
    ) -> None:
        if self.trial.state == KEPT:
            step.take(weights, z, self.leaves, latest, truth, s)
        else:
            step.take(weights, z, None, self.linear_latest, truth, s)
            if self.trees.count:
                step.rehearse(z, self.leaves, self.grown_latest, truth, s)

    def judge(self, row: SparseVector, share: float, truth: int, rare_class: int, s: float) -> None:
        """On trial, compare the row's two answers, in which the average had this share."""
        self.mixed.mix(self.linear_latest, self.linear_mean, share, 0)
        linear_margin = self.mixed.margin(truth)
        self.mixed.mix(self.grown_latest, self.grown_mean, share, 0)
        grown_margin = self.mixed.margin(truth)
        if rare_class >= 0:
            self.trial.rank(linear_margin, grown_margin, truth == rare_class, s)
        self.trial.judge(linear_margin, grown_margin, self.grower.cost(row), s)
        if self.trial.state == RESTING:
            self.grower.fell_all()

    def grow(
        self,
        row: SparseVector,
        answer: Scores,
        margin: float,
        truth: int,
        s: float,
        weights: list[Weights],
    ) -> None:
        """Learn from the answer and the margin that the row had before the step."""
        if margin < 1 and self.trial.state != RESTING:
            rival = answer.top(truth) if self.many else 1 - truth
            self.grower.note(row, truth, rival, s, weights)
        if self.trial.watch(margin <= 0, s):
            self.grower.hurry()
            self.leaves.forget(self.trial.worth)

    def leaves_of(self, samples: HardSamples, absent: float) -> NDArray[np.intc]:
        """The leaf that each of these samples reaches in each tree."""
        found, row = np.zeros((samples.count, self.trees.count), np.intc), SparseVector()
        for sample in range(samples.count if self.trees.count else 0):
            samples.copy_to(sample, row)
            self.trees.route(row, absent, cython.address(found[sample, 0]))
        return np.asarray(found)
