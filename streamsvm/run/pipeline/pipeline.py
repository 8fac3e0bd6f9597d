"""A pipeline's transformers, and when each of them learns."""

import pickle
from collections.abc import Iterable
from typing import Any

import cython

from streamsvm.errors import RecordError, StateError, quote
from streamsvm.run.pipeline.guards import unchanged
from streamsvm.run.pipeline.identity import keys_of
from streamsvm.run.pipeline.steps import Features
from streamsvm.store.packing import check_storable

if not cython.compiled:
    from streamsvm.run.pipeline.guards import Rehearsal
    from streamsvm.run.pipeline.steps import Chain, Context, Step, Visit

Inputs = list[tuple["Step", Features]]
"""Each step that learns, with what it was given to transform."""


def _rejection(error: Exception) -> RecordError:
    if isinstance(error, RecordError):
        return error
    return RecordError(
        f"the pipeline raised {type(error).__name__}: {quote(str(error))}", "pipeline"
    )


def _check_names(features: dict[Any, Any]) -> None:
    """A name that a checkpoint would turn into another loses its weight at the next start."""
    for name in features:
        if type(name) is not str:
            try:
                check_storable(name)
            except StateError as error:
                raise RecordError(f"the pipeline's names: {error}", "pipeline") from None


class _Transforming(Visit):
    def __init__(self) -> None:
        self.inputs: Inputs = []

    def at(self, step: Step, x: Features) -> Features:
        if step.learns:
            self.inputs.append((step, x))
        return step.transform(x)


class _Learning(Visit):
    """In river's order: an unsupervised step learns and then transforms, and a supervised one
    does so the other way round."""

    context: Context
    goes_on: bool
    """Whether no filter has stopped the sample."""

    def at(self, step: Step, x: Features) -> Features:
        if self.goes_on and step.learns and not step.needs_label:
            step.learn(x, self.context)
        output = step.output if step.input is x else step.transform(x)
        if self.goes_on and step.needs_label:
            self.goes_on = step.learn(x, self.context)
        return output


class Pipeline:
    """Whatever a step raises over a record comes out as a `RecordError`."""

    def __init__(self, transformers: Iterable[Any], name: str = "", source: int = 0) -> None:
        self.name, self.source = name, source
        """MODULE:FUNCTION, and a checksum of that module."""
        self._tree = Chain(transformers)
        self._steps = list(self._tree.leaves())
        keys = keys_of(step.transformer for step in self._steps)
        # A function has no state, and an edit to it should take effect.
        self.stateful = {
            key: step for key, step in zip(keys, self._steps, strict=True) if not step.is_function
        }
        self._keys = {step: key for key, step in self.stateful.items()}
        learning = [step for step in self._steps if step.learns]
        self._rehearsal = Rehearsal(learning if len(learning) > 1 else [])
        vectorizers = (step.transformer for step in self._steps if step.is_rivers)
        self.text_fields = [
            one.on for one in vectorizers if hasattr(one, "process_text") and one.on
        ]
        """Those that a step reads as text, even where that spells a number."""
        self.takes_time = any(step.takes_time for step in learning)

    def transform(self, x: Features) -> tuple[Features, Inputs]:
        visit = _Transforming()
        try:
            features = self._tree.apply(x, visit)
        except Exception as error:
            raise _rejection(error) from None
        if not isinstance(features, dict):
            raise RecordError(f"the pipeline gave {quote(features)}, and no dict", "pipeline")
        if self.name:  # a library's pipeline goes into no checkpoint
            _check_names(features)
        return features, visit.inputs

    def peek(self, x: Features) -> Features:
        """The features of a record that is no part of the stream. It leaves no trace."""
        with unchanged(self._steps):
            return self.transform(x)[0]

    def observe(self, inputs: Inputs, context: Context) -> bytes | None:
        """Teach the unsupervised steps. Returns what `teach` will need for the others."""
        kept, unsupervised = {}, []
        for step, x in inputs:
            if step.needs_label:
                kept[self._keys[step]] = x
            else:
                unsupervised.append((step, x))
        try:
            packed = pickle.dumps((context.time, kept)) if kept else None
        except Exception as error:
            raise _rejection(error) from None
        self._teach(unsupervised, context)
        return packed

    def teach(self, packed: bytes, context: Context) -> bool:
        """Teach the supervised steps. Returns whether the model is to learn the sample too."""
        context.time, kept = pickle.loads(packed)
        inputs = [(self.stateful[key], x) for key, x in kept.items() if key in self.stateful]
        return self._teach(inputs, context)

    def _teach(self, inputs: Inputs, context: Context) -> bool:
        try:
            self._rehearsal.hold(inputs, context)
            for is_rehearsed in (False, True):  # the user's own steps may yet raise
                for step, x in inputs:
                    if step.is_rivers == is_rehearsed and not step.learn(x, context):
                        return False
        except Exception as error:
            raise _rejection(error) from None
        return True

    def learn(self, x: Features, inputs: Inputs, context: Context) -> Features | None:
        """Teach all steps, and return the features for the model to learn, if it is to."""
        visit = _Learning()
        visit.context, visit.goes_on = context, True
        try:
            self._rehearsal.hold(inputs, context)
            features = self._tree.apply(x, visit)
        except Exception as error:
            raise _rejection(error) from None
        return features if visit.goes_on else None
