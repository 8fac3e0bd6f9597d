"""A pipeline's transformers, and when each of them learns."""

import logging
import pickle
from collections.abc import Iterable
from typing import Any

from streamsvm.errors import RecordError, SettingsError, StateError, listed, quote
from streamsvm.run.pipeline.guards import Rehearsal, unchanged
from streamsvm.run.pipeline.identity import keys_of
from streamsvm.run.pipeline.steps import Chain, Context, Features, Step

Inputs = list[tuple[Step, Features]]
"""Each step that learns, with what it was given to transform."""

log = logging.getLogger("streamsvm")


def _rejection(error: Exception) -> RecordError:
    if isinstance(error, RecordError):
        return error
    return RecordError(
        f"the pipeline raised {type(error).__name__}: {quote(str(error))}", "pipeline"
    )


class Pipeline:
    """Whatever a step raises over a record comes out as a `RecordError`."""

    def __init__(self, transformers: Iterable[Any], name: str = "", source: int = 0) -> None:
        self.name, self.source = name, source
        """MODULE:FUNCTION, and a checksum of that module."""
        self._tree = Chain(transformers)
        self._steps = list(self._tree.leaves())
        keys = keys_of(step.transformer for step in self._steps)
        # A function has no state, and an edit to it should take effect.
        self._stateful = {
            key: step for key, step in zip(keys, self._steps, strict=True) if not step.is_function
        }
        self._keys = {step: key for key, step in self._stateful.items()}
        learning = [step for step in self._steps if step.learns]
        self._rehearsal = Rehearsal(learning if len(learning) > 1 else [])
        self.takes_time = any(step.takes_time for step in learning)

    def transform(self, x: Features) -> tuple[Features, Inputs]:
        inputs: Inputs = []

        def visit(step: Step, x: Features) -> Features:
            if step.learns:
                inputs.append((step, x))
            return step.transform(x)

        try:
            features = self._tree.apply(x, visit)
        except Exception as error:
            raise _rejection(error) from None
        if not isinstance(features, dict):
            raise RecordError(f"the pipeline gave {quote(features)}, and no dict", "pipeline")
        return features, inputs

    def peek(self, x: Features) -> Features:
        """The features of a record that is no part of the stream. It leaves no trace."""
        with unchanged(self._steps):
            return self.transform(x)[0]

    def observe(self, inputs: Inputs, context: Context) -> bytes | None:
        """Teach the unsupervised steps. Returns what `teach` will need for the others."""
        kept = {self._keys[step]: x for step, x in inputs if step.needs_label}
        try:
            packed = pickle.dumps((context.time, kept)) if kept else None
        except Exception as error:
            raise _rejection(error) from None
        self._teach([(step, x) for step, x in inputs if not step.needs_label], context)
        return packed

    def teach(self, packed: bytes, context: Context) -> bool:
        """Teach the supervised steps. Returns whether the model is to learn the sample too."""
        context.time, kept = pickle.loads(packed)
        inputs = [(self._stateful[key], x) for key, x in kept.items() if key in self._stateful]
        return self._teach(inputs, context)

    def _teach(self, inputs: Inputs, context: Context) -> bool:
        try:
            self._rehearsal.hold(inputs, context)
            # The user's own steps have not been rehearsed, so they go first.
            ordered = sorted(inputs, key=lambda one: one[0].is_rivers)
            return all(step.learn(x, context) for step, x in ordered)
        except Exception as error:
            raise _rejection(error) from None

    def learn(self, x: Features, inputs: Inputs, context: Context) -> Features | None:
        """Teach all steps in river's order, and return the features for the model to learn. An
        unsupervised step learns before it transforms, and a supervised one after."""
        goes_on = True

        def visit(step: Step, x: Features) -> Features:
            nonlocal goes_on
            if goes_on and step.learns and not step.needs_label:
                step.learn(x, context)
            output = step.transform(x)
            if goes_on and step.needs_label:
                goes_on = step.learn(x, context)
            return output

        try:
            self._rehearsal.hold(inputs, context)
            features = self._tree.apply(x, visit)
        except Exception as error:
            raise _rejection(error) from None
        return features if goes_on else None

    def stored(self) -> dict[str, Any]:
        """Each step is a pickle of its own, so that a rollback can put back those that learned
        from labels, and need load none."""
        import cloudpickle  # which, unlike pickle, takes a step that holds a lambda

        pickles: dict[str, Any] = {"supervised": {}, "unsupervised": {}}
        for key, step in self._stateful.items():
            try:
                pickled = cloudpickle.dumps(step.transformer)
            except Exception as error:
                message = f"--pipeline {self.name}: {key} cannot be pickled: {error}"
                raise SettingsError(message) from None
            pickles["supervised" if step.needs_label else "unsupervised"][key] = pickled
        return {"name": self.name, "source": self.source} | pickles

    def take_state(self, stored: dict[str, Any], may_differ: bool) -> None:
        """Give each step the state of the stored step that is the same. If the pipeline has been
        edited and that `may_differ`, the others start anew."""
        pickles = stored["supervised"] | stored["unsupervised"]
        new = [key for key in self._stateful if key not in pickles]
        gone = [key for key in pickles if key not in self._stateful]
        changes = [
            f"{what}: {listed(keys, 5)}" for what, keys in (("new", new), ("gone", gone)) if keys
        ]
        if changes:
            message = (
                f"the steps of {self.name} are not those that were stored ({'; '.join(changes)})"
            )
            if not may_differ:
                raise SettingsError(f"{message}: use the code that the model learns with")
            log.warning("%s; the others go on with their state", message)
        for key in self._stateful.keys() & pickles.keys():
            try:
                self._stateful[key].transformer = pickle.loads(pickles[key])
            except Exception as error:
                raise StateError(f"the state of {key} cannot be unpickled: {error!r}") from None
