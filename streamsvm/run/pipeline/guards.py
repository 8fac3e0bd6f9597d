"""Keep a question, and a record that is going to be rejected, from changing a pipeline."""

import copy
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import cython

from streamsvm.run.pipeline.steps import Features

if not cython.compiled:
    from streamsvm.run.pipeline.steps import Context, Step

MOST_SHAPES = 1000


@contextmanager
def unchanged(steps: Sequence[Step]) -> Iterator[None]:
    """Take back what the steps note while they transform. river's make an entry for each new key,
    and some fill it with random numbers."""
    states = [getattr(step.transformer, "__dict__", {}) for step in steps]
    before = [dict(state) for state in states]
    values = [value for state in states for value in state.values()]
    sizes = [(value, len(value)) for value in values if isinstance(value, (dict, list))]
    generators = [(one, one.getstate()) for one in values if isinstance(one, random.Random)]
    try:
        yield
    finally:
        for state, old in zip(states, before, strict=True):
            state.update(old)
        for entries, size in sizes:
            while len(entries) > size:
                entries.popitem() if isinstance(entries, dict) else entries.pop()
        for generator, old_state in generators:
            generator.setstate(old_state)


class Rehearsal:
    """A step that raises as it learns would leave those before it changed. river's do so over a
    field that is missing or of the wrong type. So copies learn each new shape of record first.

    A user's own steps are not copied, since they may act on the world.
    """

    def __init__(self, steps: Sequence[Step]) -> None:
        """The steps are copied as they are now, which is before they are given a stored state."""
        self._blanks = {
            step: copy.deepcopy(step.transformer)
            for step in steps
            if step.is_rivers and step.learns
        }
        self._understudies: dict[Any, Step] = {}
        self._passed: set[Any] = set()
        self._rehearsals = 0

    def hold(self, inputs: list[tuple[Step, Features]], context: Context) -> None:
        """Raise what teaching each of these steps its input would."""
        if self._blanks and (shape := self._shape(inputs, context)) not in self._passed:
            for step, x in inputs:
                if step in self._blanks:
                    self._understudy(step).learn(x, context)
            self._passed.add(shape)

    def _shape(self, inputs: list[tuple[Step, Features]], context: Context) -> tuple[Any, ...]:
        parts: list[Any] = [type(context.time), type(context.label)]
        last = None
        for step, x in inputs:
            parts.append(step)
            if x is not last and isinstance(x, dict):  # a first step may take bare text
                last = x
                parts += x
                parts += [type(value) for value in x.values()]
        return tuple(parts)

    def _understudy(self, step: Step) -> Step:
        self._rehearsals += 1
        if self._rehearsals % MOST_SHAPES == 0:
            self._passed.clear()
            self._understudies.clear()
        if step not in self._understudies:
            self._understudies[step] = Step(copy.deepcopy(self._blanks[step]))
        return self._understudies[step]
