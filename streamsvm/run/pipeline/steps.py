"""A river transformer as a tree, whose leaves can be taught one by one."""

import inspect
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from river import base

from streamsvm.errors import RecordError

Features = Any
"""A dict, or whatever else a user's step has made of one."""


class Context:
    """What a step may learn from, beside a record's features."""

    def __init__(
        self, time: datetime | None, label: Any, is_positive: bool | None, weight: float
    ) -> None:
        """`is_positive` is None with many classes, and without a label."""
        self.time, self.label, self.is_positive, self.weight = time, label, is_positive, weight


class Visit:
    """What to do at each leaf, as a record goes through the tree."""

    def at(self, step: "Step", x: Features) -> Features:
        """Given the leaf's input, return its output."""
        raise NotImplementedError


class Node:
    def leaves(self) -> Iterator["Step"]:
        raise NotImplementedError

    def apply(self, x: Features, visit: Visit) -> Features:
        raise NotImplementedError


class Step(Node):
    """One transformer."""

    def __init__(self, transformer: Any) -> None:
        from river import compose, utils

        self.transformer = transformer
        self.is_rivers = type(transformer).__module__.startswith("river.")
        self.is_filter = isinstance(transformer, base.AnomalyFilter)
        self.is_function = type(transformer) is compose.FuncTransformer
        is_selection = type(transformer) is compose.Select
        self.selected = sorted(transformer.keys, key=repr) if is_selection else None
        """river keeps these in a set. Its order differs between processes, and would reach the
        model's sums and the features that it grows."""
        self.learns = hasattr(transformer, "learn_one")
        self.is_supervised = self.learns and getattr(transformer, "_supervised", False)
        self.needs_label = self.is_supervised or self.is_filter
        keywords = inspect.signature(transformer.learn_one).parameters if self.learns else ()
        self.takes_weight = "w" in keywords
        # river's aggregates all take a time, and hand it to a statistic that may not.
        statistic = getattr(transformer, "how", None) if self.is_rivers else None
        self.needs_time = isinstance(statistic, utils.TimeRolling)
        self.takes_time = self.needs_time or ("t" in keywords and statistic is None)
        self.input: Features | None = None
        self.output: Features = {}
        """What it last made of that input, if it has learned nothing since."""

    def leaves(self) -> Iterator["Step"]:
        yield self

    def apply(self, x: Features, visit: Visit) -> Features:
        return visit.at(self, x)

    def transform(self, x: Features) -> Features:
        if self.selected is not None:
            self.output = {name: x[name] for name in self.selected}
        else:
            self.output = x if self.is_filter else self.transformer.transform_one(x)
        self.input = x
        return self.output

    def learn(self, x: Features, context: Context) -> bool:
        """Returns whether the sample may go on, which an anomaly filter can deny."""
        transformer, keywords = self.transformer, self._keywords(context)
        arguments = (x, self._target(context)) if self.is_supervised else (x,)
        self.input = None
        transformer.learn_one(*arguments, **keywords)
        return not (self.is_filter and transformer.classify(transformer.score_one(*arguments)))

    def _keywords(self, context: Context) -> dict[str, Any]:
        keywords: dict[str, Any] = {}
        if self.takes_time and context.time is not None:
            keywords["t"] = context.time
        elif self.needs_time:
            raise RecordError(f"the record has no time, which {self.transformer} needs", "time")
        if self.takes_weight and context.weight != 1:
            keywords["w"] = context.weight
        return keywords

    def _target(self, context: Context) -> Any:
        """river's own steps do sums with the label, which they cannot with a word."""
        is_word = isinstance(context.label, str) and context.is_positive is not None
        return context.is_positive if self.is_rivers and is_word else context.label


class Group(Node):
    def __init__(self, members: Any) -> None:
        self.members = [tree_of(member) for member in members]

    def leaves(self) -> Iterator[Step]:
        for member in self.members:
            yield from member.leaves()


class Chain(Group):
    """river's `a | b`."""

    def apply(self, x: Features, visit: Visit) -> Features:
        for member in self.members:
            x = member.apply(x, visit)
        return x


class Union(Group):
    """river's `a + b`. Where two members give the same name, the first one's value stands."""

    def apply(self, x: Features, visit: Visit) -> Features:
        features: dict[Any, Any] = {}
        for at in range(len(self.members) - 1, -1, -1):
            member = self.members[at]
            features.update(member.apply(x, visit))
        return features


def tree_of(transformer: Any) -> Node:
    from river import compose

    if isinstance(transformer, compose.Pipeline):
        return Chain(transformer.steps.values())
    if type(transformer) is compose.TransformerUnion:
        return Union(transformer.transformers.values())
    return Step(transformer)
