"""What each feature adds to one row's score."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from streamsvm.errors import name_as_text
from streamsvm.features.rules import rule_name, rules
from streamsvm.model.explain import answering, of_leaves, slot_names
from streamsvm.model.learner import Learner
from streamsvm.model.prediction import Explanation

LARGEST = 10
"""How many contributions an explanation names."""


class Explainer:
    """Explains the row that a learner scored last. It is good until that learner learns again."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._names = learner, slot_names(learner)
        forest = learner.forest
        self._forest = forest if forest is not None and forest.is_serving() else None
        paths = {} if self._forest is None else rules(self._forest.trees)
        names = learner.encoder.vocabulary.names
        self._rule_name = cache(lambda leaf: rule_name(paths[leaf], names))
        self._weights = cache(lambda k: (*answering(learner, k), of_leaves(learner, k)[0]))

    def output(self) -> int:
        """Whose score is explained: with many classes, the winner's."""
        learner = self._learner
        return learner.labels.index(learner.guess()) if learner.many else 0

    def terms(self) -> list[tuple[str, float, float]]:
        """Each term of that score: (name, value, weight). The last is the intercept."""
        w, b, by_leaf = self._weights(self.output())
        row, forest = self._learner.expanded, self._forest
        terms = [
            (name_as_text(self._names.get(slot, "(hashed)")), value, float(w[slot]))
            for slot, value in zip(row.slots[: row.size], row.values[: row.size], strict=True)
        ]
        grown = defaultdict[str, float](float)
        for leaf in () if forest is None else forest.leaves.row.slots[: forest.trees.count]:
            grown[self._rule_name(leaf)] += float(by_leaf[leaf])
        terms += [(name, 1.0, weight) for name, weight in grown.items()]
        return [*terms, ("Intercept", 1.0, b)]

    def explanation(self) -> Explanation:
        if not self._learner.weights:  # no class is known yet
            return {"contributions": {}, "remainder": 0.0}
        by_name = defaultdict[str, float](float)
        for name, value, weight in self.terms()[:-1]:
            by_name[name] += value * weight
        ranked = sorted(by_name.items(), key=lambda term: -abs(term[1]))
        largest = {name: share for name, share in ranked[:LARGEST] if share}
        score = self._learner.answer.as_list()[self.output()]
        return {"contributions": largest, "remainder": score - math.fsum(largest.values())}


def _adding_up(parts: list[float], total: float, decimals: int) -> list[float]:
    """The parts, each rounded up or down, so that they add up to the rounded total."""
    unit = 10.0**-decimals
    rounded = [round(part, decimals) for part in parts]
    short = round((round(total, decimals) - math.fsum(rounded)) / unit)
    by_loss = sorted(range(len(parts)), key=lambda k: (rounded[k] - parts[k]) * short)
    for k in by_loss[: abs(short)]:
        rounded[k] += math.copysign(unit, short)
    return rounded


def breakdown(learner: Learner, x: Mapping[Any, Any], decimals: int) -> str:
    """A table of what each feature adds to the score; with many classes, to the winner's."""
    learner.score_one(x)
    if not learner.weights:
        return "No class is known yet."
    explainer = Explainer(learner)
    output, terms = explainer.output(), explainer.terms()
    terms.sort(key=lambda term: -abs(term[1] * term[2]))
    score = learner.answer.as_list()[output]
    shares = _adding_up([value * weight for _, value, weight in terms], score, decimals)
    value_title = "Value" if learner.scaler is None else "Scaled value"
    table = [("Name", value_title, "Weight", "Contribution")] + [
        (repr(name)[1:-1], *(f"{n:.{decimals}f}" for n in (value, weight, share)))
        for (name, value, weight), share in zip(terms, shares, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["   ".join(map(str.rjust, cells, widths)) for cells in table]
    return "\n".join([*lines, f"Score {score:.{decimals}f}: {learner.guess()!r}"])
